"""The one table of actions, and the menus, shortcuts and buttons that are made from it."""
