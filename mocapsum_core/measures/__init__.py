"""Angles, heights, speeds and distances, as curves and as tables."""
