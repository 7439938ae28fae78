"""Poses as vectors: centred on each dancer, limited to a dancer or a body part, and free of heading if asked."""

import numpy as np

from mocapsum_core.body.heading import facing, upright
from mocapsum_core.errors import MocapError
from mocapsum_core.features.cleaning import Cleaned
from mocapsum_core.features.smoothing import smooth
from mocapsum_core.features.spans import blocks, even_sample
from mocapsum_core.progress import Progress, silent
from mocapsum_core.recording import Array, Recording

__all__ = ["chosen_points", "motion_curve", "poses", "smooth"]

PARTS = {"legs": ("legs",), "arms": ("arms",), "upper": ("head", "torso", "arms")}
SMOOTHING_S = 0.04


def chosen_points(take: Recording, cleaned: Cleaned, dancer: str = "", part: str = "all") -> dict[str, Array]:
    """The columns that make up each dancer's pose, in the order of `poses`. Fingers and eyes are left out."""
    if take.kind != "points":
        if dancer or part != "all":
            raise MocapError(f"A take of {take.kind} has no dancers or body parts to choose from.")
        return {}
    if dancer and dancer not in cleaned.dancers:
        names = ", ".join(repr(name) for name in cleaned.dancers)
        raise MocapError(f"There is no dancer {dancer!r}; this take's dancers are: {names}.")
    parts = np.array(take.body.parts or ("unknown",) * take.positions.shape[1])
    chosen = {}
    for name in [dancer] if dancer else cleaned.dancers:
        points = cleaned.dancers[name]
        wanted = parts[points] != "detail" if part == "all" else np.isin(parts[points], PARTS[part])
        if wanted.any() or part == "all":
            chosen[name] = points[wanted] if wanted.any() else points
    if not chosen:
        raise MocapError(f"No point of this take is known to belong to the body part {part!r}.")
    return chosen


def poses(
    take: Recording,
    cleaned: Cleaned,
    dancer: str = "",
    part: str = "all",
    heading_free: bool = False,
    rows: slice | Array = slice(None),
    progress: Progress = silent,
) -> Array:
    """(rows, channels) float32: x, y, z in metres of each chosen point from its dancer's centre, Z up.

    A take of features gives each channel in its own standard deviations; one of images gives brightness.
    """
    chosen = chosen_points(take, cleaned, dancer, part)
    if not chosen:
        return _levelled(take, cleaned, rows)
    wanted = np.arange(len(take))[rows]
    result = np.empty((len(wanted), 3 * sum(map(len, chosen.values()))), np.float32)
    centred = _centring(take, cleaned, chosen)
    for block in blocks(len(wanted), progress, "Centring poses"):
        positions = cleaned.positions[wanted[block]]
        result[block] = np.nan_to_num(positions.reshape(len(positions), -1), copy=False) @ centred
        if heading_free:
            turn(result[block], chosen, -headings(take, positions, chosen))
    return result


def headings(take: Recording, positions: Array, chosen: dict[str, Array]) -> Array:
    """(frames, dancers): the way each chosen dancer faces, in radians about the vertical."""
    standing = upright(positions, take.up_axis)
    subjects = {subject.name: subject for subject in take.body.dancers}
    still = np.zeros(len(positions))
    return np.stack(
        [facing(standing, take.body, subjects[name]) if name in subjects else still for name in chosen], 1
    )


def turn(centred: Array, chosen: dict[str, Array], angles: Array) -> None:
    """Turn each dancer of (frames, channels) poses about the vertical, in place."""
    stops = 3 * np.cumsum([len(points) for points in chosen.values()])
    for start, stop, angle in zip([0, *stops], stops, angles.T, strict=False):
        cos, sin = (wave(angle).astype(np.float32)[:, None] for wave in (np.cos, np.sin))
        x, y = centred[:, start:stop:3], centred[:, start + 1 : stop : 3]
        x[:], y[:] = cos * x - sin * y, sin * x + cos * y


def _centring(take: Recording, cleaned: Cleaned, chosen: dict[str, Array]) -> Array:
    """The matrix that picks, centres and stands up the chosen points of flattened positions."""
    bodies = chosen_points(take, cleaned)
    columns = []
    for name, points in chosen.items():
        picking = np.eye(take.positions.shape[1])[:, points]
        # A lone point has no pose but its place.
        picking[bodies[name]] -= (len(bodies[name]) > 1) / len(bodies[name])
        columns.append(picking)
    rotation = upright(np.eye(3, dtype=np.float32)[None], take.up_axis)[0]
    return np.kron(np.hstack(columns), rotation).astype(np.float32)


def _levelled(take: Recording, cleaned: Cleaned, rows: slice | Array) -> Array:
    sample = cleaned.values[even_sample(len(take), 20_000)]
    spread = sample.std(0) if take.kind == "features" else np.ptp(sample)
    levelled: Array = (cleaned.values[rows] - sample.mean(0)) / np.where(spread > 0, spread, np.float32(1))
    return levelled


def motion_curve(take: Recording, cleaned: Cleaned, progress: Progress = silent) -> Array:
    """(frames,): how fast the pose changes, as the root mean square speed of its points in metres a second."""
    speeds = np.empty(len(take), np.float32)
    sigma = SMOOTHING_S * take.rate
    margin = int(3 * sigma) + 1
    for rows in blocks(len(take), progress, "Measuring motion"):
        padded = np.arange(rows.start - margin, rows.stop + margin).clip(0, len(take) - 1)
        velocity = smooth(poses(take, cleaned, rows=padded), sigma, order=1)[margin:-margin]
        speeds[rows] = np.einsum("ij,ij->i", velocity, velocity) / velocity.shape[1]
    return np.sqrt(speeds * (3 if take.kind == "points" else 1)) * np.float32(take.rate)
