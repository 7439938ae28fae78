"""The mocapsum window and command line."""
