"""Dialogs only ask; the commands that open them do the work."""
