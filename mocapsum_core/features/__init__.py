"""From a cleaned take to numbers that methods can use: its motion at 30 Hz, poses and the auto-encoder."""
