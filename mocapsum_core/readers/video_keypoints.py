"""2D keypoints and the video that they were found in, as one take with the video's frames and times."""

from dataclasses import replace

import numpy as np

from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.project.linking import ByTime
from mocapsum_core.project.own_video import NotItsVideo
from mocapsum_core.project.video_rows import SLACK_FRAMES, keypoints_to_frames
from mocapsum_core.recording import Recording, Video
from mocapsum_core.util.arrays import Array

LARGEST_SHARE = 2
"""Keypoints that stay below this are shares of the picture's width and height, not pixels."""


def on_video(keypoints: Recording, film: Recording) -> Recording:
    if not keypoints.is_flat:
        raise NotItsVideo(
            f"{keypoints.name} holds no 2D keypoints, so it is not one take with {film.name}: "
            "open it alone, and attach the video."
        )
    rows = _rows_of_keypoints(keypoints, film)
    is_known = (rows >= 0) & (rows < len(keypoints))

    def spread(values: Array) -> Array:
        result = values.take(rows, axis=0, mode="clip")
        result[~is_known] = np.nan
        return result

    warnings = [*keypoints.warnings, *film.warnings]
    if (~is_known).sum() > SLACK_FRAMES:
        warnings.append(
            f"{keypoints.name} covers only {is_known.sum():,} of the video's {len(film):,} frames, "
            f"and is taken to start at frame {is_known.argmax():,}."
        )
    return replace(
        keypoints,
        rate=film.rate,
        first_frame=0,
        positions=spread(keypoints.positions),
        channels=None if keypoints.channels is None else spread(keypoints.channels),
        events=tuple(replace(each, index=int(rows.searchsorted(each.index))) for each in keypoints.events),
        sources=(*keypoints.sources, *film.sources),
        warnings=tuple(warnings),
        video=film.video,
        frame_times=film.frame_times,
    )


def _rows_of_keypoints(keypoints: Recording, film: Recording) -> Array:
    """For each frame of the video. They may lie outside the keypoints."""
    frames = np.arange(len(film))
    placing = keypoints_to_frames(keypoints.clock, film.clock)
    if isinstance(placing, ByTime):
        rows = np.round(film.clock.times_at(frames) * keypoints.rate).astype(int)
        return np.asarray(rows.clip(0, len(keypoints) - 1))
    if placing:
        return frames - placing.row(0)
    raise NotItsVideo(
        f"{keypoints.name} has {len(keypoints):,} frames at {keypoints.rate:g} Hz and {film.name} has "
        f"{len(film):,} at {film.rate:g}, so these are not the keypoints of that video."
    )


class PicturePlaces:
    """Where a flat take's points lie in a video's picture."""

    def __init__(self, take: Recording, video: Video) -> None:
        self._take = take
        metres = metres_per_unit(take.units)
        sample = take.positions[:: len(take) // 500 + 1, :, :2] / metres
        are_shares = not (np.abs(sample) > LARGEST_SHARE).any()
        self._size = metres * np.array([1, 1] if are_shares else [video.width, video.height])

    def at(self, row: int) -> Array:
        """(points, 2): shares of the width from the left and of the height from the top; NaN if unseen."""
        places: Array = self._take.positions[row, :, :2] / self._size
        if self._take.up_axis == "+Y":
            places[:, 1] = 1 - places[:, 1]
        return places
