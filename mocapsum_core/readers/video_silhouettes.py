"""What analysis sees of a video: small pictures of whatever differs from the still background."""

from contextlib import closing
from math import sqrt
from pathlib import Path

import numpy as np

from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.recording import Recording, Video
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import content_key, is_mapped, mapped
from mocapsum_core.util.progress import Progress, blocks, paced, portion, silent

SIDE = 128
MOST_BYTES = 400_000_000
"""The pictures of a long video are smaller, to fit in this much of the cache."""
BACKGROUND_FRAMES = 101
LEAST_NOISE, FULL_CONTRAST = 6, 24
"""In grey levels. All that differs by more counts alike, so that light and dark clothes weigh the same."""


def pictures_of(take: Recording, progress: Progress = silent) -> Array:
    """(frames, height, width): a take's own pictures, or its video's, which are decoded only once."""
    if take.images is not None:
        return take.images
    video = take.video
    assert video is not None
    shape = _shape(video)
    return mapped(_key(video), lambda path: _write(path, video, shape, progress), progress)


def is_decoded(video: Video) -> bool:
    return is_mapped(_key(video))


def picture_height(take: Recording) -> int:
    """That of `pictures_of`, without decoding."""
    return _shape(take.video)[1] if take.video else int(pictures_of(take).shape[1])


def _key(video: Video) -> str:
    return content_key("silhouettes", video.digest, _shape(video))


def _shape(video: Video) -> tuple[int, int, int]:
    elongation = max(video.aspect, 1 / video.aspect)
    width, height = video.size_within(min(SIDE, int(sqrt(MOST_BYTES / len(video) * elongation))))
    return len(video), height, width


def _write(path: Path, video: Video, shape: tuple[int, int, int], progress: Progress) -> None:
    stage = f"Looking through {video.path.name}"
    with closing(Decoder(video)) as decoder, path.open("w+b") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        start, frame_bytes = file.tell(), shape[1] * shape[2]
        moments = np.linspace(video.stamps[0], video.stamps[-1], BACKGROUND_FRAMES)
        sampled = set(map(video.row_of_stamp, moments))
        sample = []
        for row in paced(range(len(video)), portion(progress, 0, 0.95), stage, every=4):
            grey = decoder.picture(row, max(shape[1:]), grey=True)
            file.write(grey.tobytes())
            if row in sampled:
                sample.append(grey)
        background = _Background(np.array(sample))
        for rows in blocks(len(video), portion(progress, 0.95, 1), stage, 128):
            file.seek(start + rows.start * frame_bytes)
            greys = np.frombuffer(file.read((rows.stop - rows.start) * frame_bytes), np.uint8)
            file.seek(start + rows.start * frame_bytes)
            file.write(background.taken_from(greys.reshape(-1, *shape[1:])).tobytes())


class _Background:
    """Each pixel's median over time: a dancer who moves covers it for less than half of the video."""

    def __init__(self, sample: Array) -> None:
        self._picture = np.median(sample, axis=0).astype(np.float32)
        self._picture = np.median(self._evenly_lit(sample), axis=0)
        self._noise = max(4 * float(np.median(self._difference(sample))), LEAST_NOISE)

    def taken_from(self, greys: Array) -> Array:
        """uint8: 0 for the background and 255 for the figure."""
        figure = (self._difference(greys) - self._noise) / FULL_CONTRAST
        return np.asarray(255 * figure.clip(0, 1), np.uint8)

    def _difference(self, greys: Array) -> Array:
        return np.asarray(np.abs(self._evenly_lit(greys) - self._picture))

    def _evenly_lit(self, greys: Array) -> Array:
        """A phone keeps changing its exposure, which scales the whole picture."""
        lit = greys.astype(np.float32) + 1
        gain = np.median(lit[:, ::3, ::3] / (self._picture[::3, ::3] + 1), axis=(1, 2), keepdims=True)
        return np.asarray(lit / gain - 1)
