"""Exports of the motion itself: key poses, clips, and the whole take with its marks."""
