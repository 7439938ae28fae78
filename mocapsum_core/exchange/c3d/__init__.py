"""Writing C3D: a new file, or a copy of one, with marks as events."""
