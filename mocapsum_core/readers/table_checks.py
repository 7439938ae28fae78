"""What holds of any body in motion, and so tells whether a table was read the right way."""

import numpy as np

from mocapsum_core.body.rigidity import Rigidity
from mocapsum_core.util.arrays import Array

FEWEST_POINTS = 8
"""With fewer, nothing can be said about bones."""
_FULL_TURN = 360
_FRAMES = 60
_POINTS = 100
_LONGEST_CYCLE = 600


def interleaving(values: Array) -> int:
    """How many (rows, columns) apart like rows stand: 1 where successive rows are successive moments.

    Rows that take turns between points or people jump about, and come back after a cycle.
    """
    values = values[:2000, :12]
    step = _mean_change(values, 1)
    if len(values) < 8 or not _is_rough(values):
        return 1
    lags = range(2, min(len(values) // 3, _LONGEST_CYCLE) + 1)
    return next((lag for lag in lags if _mean_change(values[: lag + 200], lag) < step / 3), 1)


def could_be_angles(positions: Array) -> bool:
    """Whether (frames, points, 3) move smoothly as degrees would, and most keep their distance to none."""
    sample = _sample(positions)
    # Small numbers may be shares of a picture, whose guessed depth keeps no length either.
    if not 2 * np.pi < np.nanmax(np.abs(sample), initial=0) <= _FULL_TURN:
        return False
    rigidity = Rigidity.of(sample)
    is_pair = np.isfinite(rigidity.length) & (rigidity.length > 0)
    shares = np.divide(rigidity.stretch, rigidity.length, out=np.full(is_pair.shape, np.inf), where=is_pair)
    steadiest = shares.min(axis=1)[is_pair.any(axis=1)]
    if len(steadiest) < FEWEST_POINTS or _is_rough(positions[:2000, :4].reshape(-1, 12)):
        return False
    return float(np.median(steadiest)) > 0.35


def has_bones(positions: Array) -> bool:
    """Whether the lines between neighbouring (frames, points, 3) turn, but keep their length."""
    sample = _sample(positions)
    sample = sample[np.isfinite(sample).all(axis=(1, 2))]
    if len(sample) < 10 or sample.shape[1] < FEWEST_POINTS:
        return False
    lengths = Rigidity.of(sample).length
    lines = sample - sample[:, np.where(lengths > 0, lengths, np.inf).argmin(axis=1)]
    stretching = np.linalg.norm(lines, axis=2).std(axis=0)
    moving = np.linalg.norm(lines.std(axis=0), axis=1)
    return bool((stretching < 0.1 * moving).mean() > 0.6)


def _sample(positions: Array) -> Array:
    return positions[:: len(positions) // _FRAMES + 1, :_POINTS].astype(float)


def _is_rough(values: Array) -> bool:
    """In motion a step is much like the one before it."""
    return _mean_change(np.diff(values, axis=0), 1) > _mean_change(values, 1)


def _mean_change(values: Array, lag: int) -> float:
    """NaN where there is nothing to compare."""
    changes = np.abs(values[lag:] - values[:-lag])
    changes = changes[np.isfinite(changes)]
    return float(changes.mean()) if len(changes) else np.nan
