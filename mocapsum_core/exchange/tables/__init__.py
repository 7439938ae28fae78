"""Lanes as CSV, TSV, xlsx and JSON: one layout of rows out, and tables as people type them in."""
