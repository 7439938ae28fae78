"""What the actions do. A method is named after the action that it serves."""
