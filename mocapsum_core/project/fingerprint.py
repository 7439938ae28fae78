"""Recognising a take: by a signature of its files' bytes, and by a fingerprint that survives a crop."""

import math
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import xxhash
from msgspec import Struct

from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

SIGNATURE_BYTES = 2**16
MOMENTS = 64
MEASURES = 8
CANDIDATE_POINTS = 24
IMAGE_BANDS = 4
TOLERANCE = 0.1
"""Two poses are the same if they differ by less than this share of how much the measures vary in the take."""


class Fingerprint(Struct, frozen=True):
    """A few measures of the pose, at moments spread evenly from a take's first row to its last."""

    measures: tuple[tuple[str, ...], ...]
    """Two points, whose distance does not depend on the axes or on where the dancer stands, or a channel."""
    values: bytes
    """(moments, measures), as little-endian float32."""


def file_signature(path: Path) -> str:
    """A file's size with a digest of its start, middle and end. Empty for a folder or an unreadable file."""
    try:
        size = path.stat().st_size
        digest = xxhash.xxh3_64()
        with path.open("rb") as file:
            for start in (0, size // 2, max(size - SIGNATURE_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(SIGNATURE_BYTES))
    except OSError:
        return ""
    return f"{size}-{digest.hexdigest()}"


def size_in(signature: str) -> str:
    return signature.partition("-")[0]


def fingerprint_of(take: Recording) -> Fingerprint:
    """Of the measures that the take offers, those that vary most. A video offers none without decoding."""
    if take.is_video_alone:
        return Fingerprint((), b"")
    candidates = _candidate_measures(take)
    values = _measured(take, candidates, _moments(len(take)))
    known_share = np.isfinite(values).mean(axis=0)
    chosen = np.argsort(-_spread(values) * known_share**2, kind="stable")[:MEASURES]
    return Fingerprint(tuple(candidates[each] for each in chosen), values[:, chosen].astype("<f4").tobytes())


def find_starts(fingerprint: Fingerprint, length: int, take: Recording, step: float) -> Array:
    """The rows of the fingerprinted take, of `length` rows, at which `take` may start; the best comes first.

    One row of that take is `step` rows of `take`. The answer is empty if the motion is not found.
    """
    rows = _moments(length)
    if take.is_video_alone:
        return np.empty(0, int)
    if len(fingerprint.values) != 4 * len(rows) * len(fingerprint.measures) or not fingerprint.values:
        return np.empty(0, int)
    poses = np.frombuffer(fingerprint.values, "<f4").reshape(len(rows), -1)
    curves = _resampled(_measured(take, fingerprint.measures, slice(None)), step)
    tolerance = TOLERANCE * np.sqrt(np.mean(_spread(poses) ** 2))

    # Each moment votes for the starts that would put it on a like pose.
    starts = np.arange(-len(curves) + 1, length)
    compared, matched, error = np.zeros((3, len(starts)))
    for row, pose in zip(rows, poses, strict=True):
        distance = _distances(curves, pose)[::-1]
        votes = slice(row, row + len(curves))
        compared[votes] += np.isfinite(distance)
        matched[votes] += distance < tolerance
        error[votes] += np.nan_to_num(np.minimum(distance, tolerance))

    plausible = (matched >= max(2, matched.max() / 2)) & (matched > compared / 2)
    mean_error = error[plausible] / compared[plausible]
    # Motion that repeats exactly, or stands still, fits about as well in several places.
    as_good = mean_error <= 2 * mean_error.min(initial=np.inf) + tolerance / 1000
    best_first = np.argsort(mean_error[as_good], kind="stable")
    return np.asarray(starts[plausible][as_good][best_first])


def _moments(length: int) -> Array:
    return np.unique(np.linspace(0, max(length - 1, 0), MOMENTS).round().astype(int))


def _candidate_measures(take: Recording) -> list[tuple[str, ...]]:
    if take.kind == "features":
        return [(name,) for name in take.feature_names]
    if take.kind == "images":
        return [(name,) for name in _band_names()]
    stride = math.ceil(len(take.point_names) / CANDIDATE_POINTS)
    names = take.point_names[::stride]
    return list(combinations(names, 2)) or [(name,) for name in names]


def _band_names() -> list[str]:
    return [f"{direction} {band}" for direction in ("rows", "columns") for band in range(IMAGE_BANDS)]


def _measured(take: Recording, measures: Sequence[tuple[str, ...]], rows: Array | slice) -> Array:
    """(rows, measures), NaN where the take lacks a point or a channel."""
    if take.features is not None:
        names, channels = list(take.feature_names), take.features[rows][:, :, None]
    elif take.images is not None:
        names, channels = _band_names(), _band_sums(take.images[rows])[:, :, None]
    else:
        names, channels = list(take.point_names), take.positions[rows]
    values = np.full((len(channels), len(measures)), np.nan, np.float32)
    for column, measure in enumerate(measures):
        if len(measure) in (1, 2) and set(measure) <= set(names):
            first, *second = (channels[:, names.index(name)] for name in measure)
            values[:, column] = np.linalg.norm(first - second[0], axis=1) if second else first.sum(axis=1)
    return values


def _band_sums(images: Array) -> Array:
    bands = [band for axis in (1, 2) for band in np.array_split(images, IMAGE_BANDS, axis)]
    return np.stack([band.sum(axis=(1, 2), dtype=np.float32) for band in bands], axis=1)


def _spread(values: Array) -> Array:
    """The standard deviation of each column's known values, or 0 if it has none."""
    return np.asarray(np.ma.masked_invalid(values).std(axis=0).filled(0))


def _resampled(curves: Array, step: float) -> Array:
    if step == 1:
        return curves
    rows = np.arange(len(curves))
    wanted = np.arange(0, len(curves) - 1 + step / 2, step)
    return np.stack([np.interp(wanted, rows, curve) for curve in curves.T], axis=1)


def _distances(curves: Array, pose: Array) -> Array:
    """Each row's root mean square difference from `pose`; NaN where under half the measures are known."""
    squares = (curves - pose) ** 2
    known = np.isfinite(squares).sum(axis=1)
    distance = np.sqrt(np.nansum(squares, axis=1) / np.maximum(known, 1))
    return np.where(2 * known >= len(pose), distance, np.nan)
