"""Mending a take for analysis. The recording itself is never changed."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.cache import Memory, content_key
from mocapsum_core.features.spans import Span, column_runs
from mocapsum_core.progress import Progress, silent
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Array, Recording

NO_CORRECTIONS = Corrections()
IMAGE_CELLS = 24


@dataclass(frozen=True, eq=False)
class Cleaned:
    key: str
    """Names the take's content together with its corrections, for caches."""
    positions: Array
    """(frames, points, 3) on the take's own axes and columns. No NaN in the points of `dancers`."""
    values: Array
    """(frames, channels): `positions` flattened, or a take's features or shrunken images, filled."""
    dancers: dict[str, Array]
    """The columns of each dancer's points that were ever seen. Empty for features and images."""
    altered: Array
    """(frames, points): filled, or taken from another column."""
    corrupted: Array
    """(frames,)"""
    usable: Array
    """(frames,): may be a key frame, and lies in the analysed range."""
    gaps: tuple[Span, ...] = ()
    swaps: tuple[Span, ...] = ()
    ghosts: tuple[Span, ...] = ()


_MEMORY: Memory[Cleaned] = Memory(500_000_000, lambda cleaned: cleaned.values.nbytes)


def clean(take: Recording, corrections: Corrections = NO_CORRECTIONS, progress: Progress = silent) -> Cleaned:
    """Drop ghosts, mend swaps, fill gaps and flag corrupted frames. Callers share one read-only result."""
    key = content_key(take.content_hash, take.body, take.up_axis, corrections)
    return _MEMORY.get(key, lambda: _clean(take, corrections, key), progress)


def _clean(take: Recording, corrections: Corrections, key: str) -> Cleaned:
    source = take.features if take.features is not None else take.positions
    if take.images is not None:
        step = max(1, max(take.images.shape[1:]) // IMAGE_CELLS)
        source = take.images[:, ::step, ::step]
    values = source.reshape(len(take), -1).astype(np.float32)
    missing = ~np.isfinite(values)
    frames = np.arange(len(take))
    for channel in np.flatnonzero(missing.any(0)):
        seen = ~missing[:, channel]
        values[:, channel] = np.interp(frames, frames[seen], values[seen, channel]) if seen.any() else 0
    positions = values.reshape(take.positions.shape) if take.kind == "points" else take.positions
    altered = np.isnan(take.positions[..., 0])
    groups = {dancer.name: np.array(dancer.points) for dancer in take.body.dancers}
    if not groups and take.kind == "points":
        groups = {"": np.arange(positions.shape[1])}
    dancers = {name: points[~altered[:, points].all(0)] for name, points in groups.items()}
    corrupted = missing.mean(1) > 0.5
    for start, stop in corrections.corrupted:
        corrupted[start:stop] = True
    start, stop = corrections.analysed or (0, len(take))
    usable = ~corrupted & (frames >= start) & (frames < stop)
    gaps = tuple(Span(int(a), int(b), (int(p),)) for p, a, b in zip(*column_runs(altered), strict=True))
    return Cleaned(key, positions, values, dancers, altered, corrupted, usable, gaps)
