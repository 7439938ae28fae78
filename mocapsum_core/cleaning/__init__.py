"""Mending a take for analysis: gaps, swapped labels, ghost markers and corrupted frames."""
