"""Footfalls and beats: the weight changes and the counts of a dance."""
