"""The Summary, shown large."""
