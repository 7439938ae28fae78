"""What each research view shows, and where. The window and the saved figure both draw from these."""
