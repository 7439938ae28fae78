"""Whose point is whose, how points join into bones, and which way is up."""
