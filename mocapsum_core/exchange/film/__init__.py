"""Clips for a phone: MP4 and GIF."""
