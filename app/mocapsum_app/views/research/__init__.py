"""Views of how the methods work, for researchers."""
