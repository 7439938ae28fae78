"""The Folder panel: a whole study in the window."""
