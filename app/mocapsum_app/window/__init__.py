"""The main window and its frame: actions, menus, transport and messages."""
