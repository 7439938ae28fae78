"""Video and sound that follow the playhead."""
