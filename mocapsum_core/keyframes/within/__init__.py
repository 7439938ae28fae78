"""The fewest key poses from which the motion plays back within a distance of the capture."""
