"""Takes, lanes and results as DataFrames, pictures and tables. They reach this through `util/shown.py`."""
