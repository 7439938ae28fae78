"""Where rows lie among the frames of a video, which need not be evenly spaced."""

from mocapsum_core.project.linking import SAME_DURATION_S, ByTime, RowMap
from mocapsum_core.recording import Clock

SLACK_FRAMES = 2
"""Trackers often lose a frame or two at the end of a video."""
SAME_RATE = 0.02


def is_frame_for_frame(keypoints: Clock, film: Clock) -> bool:
    return abs(keypoints.length - film.length) <= SLACK_FRAMES


def keypoints_to_frames(keypoints: Clock, film: Clock) -> RowMap | None:
    """None if they cannot be the keypoints of that video."""
    first, spare = keypoints.first_frame, film.length - keypoints.length
    if is_frame_for_frame(keypoints, film):
        # Numbers that would not fit count from 1.
        return RowMap(shift=first if 0 <= first <= spare else 0)
    if abs(keypoints.rate / film.rate - 1) <= SAME_RATE:
        return RowMap(shift=first) if 0 <= first <= spare + SLACK_FRAMES else None
    if abs(keypoints.duration - film.duration) <= SAME_DURATION_S:
        return ByTime(film.rate / keypoints.rate, old=keypoints, new=film)
    return None
