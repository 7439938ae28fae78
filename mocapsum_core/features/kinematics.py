"""Single poses as vectors, at the take's own rows: centred on each dancer, and free of heading if asked.

Saved auto-encoders depend on `poses`. What looks at movement over time starts from `features.motion`.
"""

from math import ceil

import numpy as np

from mocapsum_core.body.heading import facing, turned, upright, upright_matrix
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import RATE
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.smoothing import smooth

PARTS = {"legs": ("legs",), "arms": ("arms",), "upper": ("head", "torso", "arms")}
SMOOTHING_S = 0.04
SHORT_FRAMES = 10_000

_MEASURES: Memory[Array] = Memory(50_000_000, lambda measures: measures.nbytes)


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
        if wanted.any():
            chosen[name] = points[wanted]
        elif part == "all":  # a take of hands alone
            chosen[name] = points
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
        return _standardized(take, cleaned, rows)
    wanted = np.arange(len(take))[rows]
    bodies = {name: points for name, points in chosen_points(take, cleaned).items() if name in chosen}
    columns, signs, members = _layout(take, chosen)
    body_columns, _, body_members = _layout(take, bodies)
    counts = body_members.sum(0)
    # A lone point has no pose but its place, so it is not centred.
    averaging = np.where(counts > 1, body_members / counts, 0)
    whole = np.array_equal(columns, body_columns)
    angles = _take_headings(take, cleaned, chosen) if heading_free else None
    result = np.empty((len(wanted), len(columns)), np.float32)
    for block in blocks(len(wanted), progress, "Centring poses", 1024):
        flat = cleaned.values[wanted[block]]
        picked = flat.take(columns, axis=1)
        bodies_only = picked if whole else flat.take(body_columns, axis=1)
        centres = bodies_only @ averaging
        picked -= centres @ members.T
        np.multiply(picked, signs, out=result[block])
        if angles is not None:
            _turn(result[block], chosen, -angles[wanted[block]])
    return result


def placed(
    take: Recording, cleaned: Cleaned, pose: Array, chosen: dict[str, Array], index: int, heading_free: bool
) -> Array:
    """(points, 3): one row of `poses` put back where the dancers are at `index`. Other points are NaN."""
    pose = pose[None].copy()
    if heading_free:
        _turn(pose, chosen, _take_headings(take, cleaned, chosen)[[index]])
    columns, signs, _ = _layout(take, chosen)
    positions = np.full(take.positions.shape[1:], np.nan, np.float32)
    positions.ravel()[columns] = pose[0] * signs
    for name, points in chosen_points(take, cleaned).items():
        if name in chosen and len(points) > 1:
            positions[chosen[name]] += cleaned.positions[index, points].mean(0)
    return positions


def headings(take: Recording, positions: Array, chosen: dict[str, Array]) -> Array:
    """(frames, dancers): the way each chosen dancer faces, in radians about the vertical."""
    standing = upright(positions, take.up_axis)
    subjects = {subject.name: subject for subject in take.body.dancers}
    still = np.zeros(len(positions))
    return np.stack(
        [facing(standing, take.body, subjects[name]) if name in subjects else still for name in chosen], 1
    )


def _turn(centred: Array, chosen: dict[str, Array], angles: Array) -> None:
    """Turn each dancer of (frames, channels) poses about the vertical by (frames, dancers), in place."""
    edges = np.cumsum([3 * len(points) for points in chosen.values()])
    for channels, angle in zip(np.hsplit(centred, edges[:-1]), angles.T, strict=True):
        vectors = channels.reshape(len(channels), -1, 3)
        channels[:] = turned(vectors, angle).reshape(channels.shape)


def _take_headings(take: Recording, cleaned: Cleaned, chosen: dict[str, Array]) -> Array:
    """`headings` of every frame. Found in one go, since a part of a take may be judged by other points."""

    def compute() -> Array:
        step = thinning(take)
        frames = np.arange(len(take))
        angles = headings(take, cleaned.positions[::step], chosen)
        return np.stack([np.interp(frames, frames[::step], angle) for angle in angles.T], 1)

    return _MEASURES.get((cleaned.key, *chosen), compute)


def thinning(take: Recording) -> int:
    """The step in rows at which a take is looked at: 1 for a short one, and at most to about `RATE`."""
    return max(1, min(ceil(len(take) / SHORT_FRAMES), round(take.rate / RATE)))


def _layout(take: Recording, chosen: dict[str, Array]) -> tuple[Array, Array, Array]:
    """For each channel of a pose: its column of `Cleaned.values`, its sign, and (one-hot) its centre's."""
    rotation = upright_matrix(take.up_axis)
    points = np.concatenate(list(chosen.values()))
    owners = np.repeat(np.eye(len(chosen)), [len(each) for each in chosen.values()], axis=0)
    columns = (3 * points[:, None] + np.abs(rotation).argmax(1)).ravel()
    return columns, np.tile(rotation.sum(1), len(points)), np.kron(owners, np.eye(3)).astype(np.float32)


def _standardized(take: Recording, cleaned: Cleaned, rows: slice | Array) -> Array:
    def compute() -> Array:
        sample = cleaned.values[even_sample(len(take), 20_000)].astype(float)
        spread = sample.std(0) if take.kind == "features" else np.full(sample.shape[1], np.ptp(sample))
        return np.array([sample.mean(0), np.where(spread > 0, spread, 1)], np.float32)

    mean, spread = _MEASURES.get((cleaned.key, None), compute)
    standardized: Array = (cleaned.values[rows] - mean) / spread
    return standardized


def motion_curve(take: Recording, cleaned: Cleaned, progress: Progress = silent) -> Array:
    """(frames,): the root mean square speed of the pose's points, in metres a second."""
    speeds = np.empty(len(take), np.float32)
    sigma = SMOOTHING_S * take.rate
    margin = int(3 * sigma) + 1
    for rows in blocks(len(take), progress, "Measuring motion"):
        padded = np.arange(rows.start - margin, rows.stop + margin).clip(0, len(take) - 1)
        velocity = smooth(poses(take, cleaned, rows=padded), sigma, order=1)[margin:-margin]
        speeds[rows] = np.einsum("ij,ij->i", velocity, velocity) / velocity.shape[1]
    rates = take.rate if take.frame_times is None else 1 / np.diff(take.frame_times)
    return np.sqrt(speeds * (3 if take.kind == "points" else 1)) * np.asarray(rates, np.float32)
