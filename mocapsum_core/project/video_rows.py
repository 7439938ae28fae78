"""Where rows lie among the frames of a video, which need not be evenly spaced."""

import math
from dataclasses import dataclass, field

from mocapsum_core.project.linking import RowMap
from mocapsum_core.recording import Clock

SLACK_FRAMES = 2
"""Trackers often lose a frame or two at the end of a video."""
SAME_RATE = 0.02
SLACK_S = 0.25


@dataclass(frozen=True)
class ByTime(RowMap):
    """Even rows at `rate` keep their time on `clock`. The scale is only the mean."""

    rate: float = field(kw_only=True)
    clock: Clock = field(kw_only=True)

    def row(self, row: int) -> int:
        return self.clock.index_at_time(row / self.rate)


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
    if abs(keypoints.duration - film.duration) <= SLACK_S:
        return ByTime(film.rate / keypoints.rate, rate=keypoints.rate, clock=film)
    return None


def is_trimmed_and_uneven(old: Clock, film: Clock) -> bool:
    """Whether a video's rate differs from the `old` one only because it is a mean over other frames."""
    # A project keeps no times of frames, but an even video has a whole rate, or one such as 29.97.
    was_even = any(math.isclose(rate, round(rate)) for rate in (old.rate, old.rate * 1.001))
    return (film.times is not None or not was_even) and abs(old.duration - film.duration) > SLACK_S
