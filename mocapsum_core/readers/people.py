"""Several people in one file: following them from frame to frame, and setting their points side by side."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from mocapsum_core.body.geometry import extents
from mocapsum_core.body.names import letter, unique
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import MAX_POINTS, Capture, check_size
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, paced

MAX_PEOPLE = 100
"""In one frame."""
MAX_DANCERS = 20
_REACH = 0.5
"""How far someone may be from where they were last seen, in heights of their body."""
_REACH_PER_FRAME = 0.05
_COASTING_FRAMES = 10
_VELOCITY_WEIGHT = 0.3
"""Of the latest step, in a running mean."""
_DOUBT_PER_FRAME = 0.03
"""In heights, for each frame that someone was away: who is here goes on, before anyone returns."""
_BRIEF_FRAMES = 15
_FRAGMENT = 0.3
"""Of the fullest pose's points. Trackers list a stray arm as a person of its own."""
_SUSPECT_FRAMES = 500


def check_people(path: Path, count: int) -> None:
    if count > MAX_PEOPLE:
        raise MocapError(f"{path.name} has {count:,} people in a frame, more than the limit of {MAX_PEOPLE}.")


def follow(path: Path, frames: Sequence[Array], progress: Progress) -> tuple[Array, list[str]]:
    """(frames, people, points, axes) and warnings, from each frame's (people, points, axes) in any order.

    Unseen points are NaN, and someone must be seen. People are in the order in which they enter.
    """
    frames = [poses[np.isfinite(poses[..., 0]).any(axis=1)] for poses in frames]
    if max(map(len, frames)) == 1:
        owners = [np.zeros(len(poses), int) for poses in frames]
    else:
        owners = _owners(frames, progress)
    presence = np.bincount(np.concatenate(owners))
    points, axes = frames[0].shape[1:]
    counts = np.concatenate([np.isfinite(poses[..., 0]).sum(axis=1) for poses in frames])
    fuller = np.bincount(np.concatenate(owners), counts > _FRAGMENT * counts.max())
    lasting = fuller >= min(_BRIEF_FRAMES, fuller.max() / 4)
    kept = _most_seen(presence * lasting, points)
    check_size(path, len(frames), len(kept) * points)
    places = np.full(len(presence), -1)
    places[kept] = range(len(kept))
    followed = np.full((len(frames), len(kept), points, axes), np.nan, np.float32)
    for row, (poses, owner) in enumerate(zip(frames, owners, strict=True)):
        place = places[owner]
        followed[row, place[place >= 0]] = poses[place >= 0]
    warnings = _left_out(presence, kept)
    if len(kept) > 1:
        warnings.append(
            f"{len(kept)} people were followed from frame to frame by their poses. "
            "Check who is who where they cross, or leave and return."
        )
    return followed, warnings


def change_places(people: Array) -> bool:
    """Whether anyone of (frames, people, points, axes) jumps to where another was a frame before."""
    if people.shape[1] < 2:
        return False
    across = np.fmin.reduce(people[..., 0], axis=2)
    jumps = np.nan_to_num(np.abs(np.diff(across, axis=0))).max(axis=1)
    entrances = np.flatnonzero(np.diff(np.isnan(across), axis=0).any(axis=1))
    for row in (*np.argsort(-jumps)[:_SUSPECT_FRAMES], *entrances[:_SUSPECT_FRAMES]):
        apart = _apart(people[row], people[row + 1])
        stays = np.nan_to_num(apart.diagonal(), nan=np.inf)
        far = np.maximum(4 * apart, _REACH / 2 * _heights(people[row])[:, None])
        if (np.minimum.outer(stays, stays) > far).any():
            return True
    return False


def side_by_side(
    path: Path, people: Array, names: Sequence[str], titles: Sequence[str] = (), rate: float | None = None
) -> Capture:
    """A capture of (frames, people, points, axes), without those who are never seen."""
    presence = np.zeros(people.shape[1], int)
    for rows in blocks(len(people)):
        block = people[rows]
        # Several times faster than `any` over so short an axis.
        is_placed = reduce(np.logical_or, np.moveaxis(block != 0, 3, 0))
        presence += (np.isfinite(block[..., 0]) & is_placed).any(axis=2).sum(axis=0)
    kept = _most_seen(presence, len(names)) or [0]
    check_size(path, len(people), len(kept) * len(names))
    if len(kept) > 1:
        titles = unique(titles or map(letter, range(people.shape[1])))
        names = [f"{titles[person]}:{name}" for person in kept for name in names]
    if len(kept) < people.shape[1]:
        people = people[:, kept]
    positions = np.ascontiguousarray(people, np.float32).reshape(len(people), len(names), people.shape[3])
    return Capture(rate, positions, names=list(names), warnings=_left_out(presence, kept))


def _most_seen(presence: Array, points: int) -> list[int]:
    most = min(MAX_DANCERS, max(MAX_POINTS // points, 1))
    return sorted(int(person) for person in np.argsort(-presence, kind="stable")[:most] if presence[person])


def _left_out(presence: Array, kept: list[int]) -> list[str]:
    others = np.delete(presence, kept)
    if not others.any():
        return []
    return [
        f"{np.count_nonzero(others):,} of {np.count_nonzero(presence):,} people are left out: "
        f"those seen least, in at most {others.max():,} frames."
    ]


def _owners(frames: Sequence[Array], progress: Progress) -> list[Array]:
    """For each frame, the number of the person whom each pose continues."""
    from scipy.optimize import linear_sum_assignment

    last_poses = frames[0][:0]
    last_rows = np.empty(0, int)
    velocities = np.empty((0, last_poses.shape[2]))
    owners = []
    for row, poses in enumerate(paced(frames, progress, "Following the people", 256)):
        # Those who have been away longest are forgotten, so that a passing crowd stays quick to follow.
        recent = np.argsort(-last_rows, kind="stable")[:MAX_PEOPLE]
        ago = row - last_rows[recent]
        # People who pass each other look alike for a moment, but each carries on the way they were going.
        travel = velocities[recent] * np.minimum(ago, _COASTING_FRAMES)[:, None]
        likeness = _likeness(last_poses[recent] + travel[:, None], poses, ago)
        earlier, later = linear_sum_assignment(likeness, maximize=True)
        is_match = likeness[earlier, later] > 0
        owner = np.full(len(poses), -1)
        owner[later[is_match]] = recent[earlier[is_match]]
        if len(new := np.flatnonzero(owner < 0)):
            from_left = new[np.argsort(np.nanmean(poses[new, :, 0], axis=1))]
            owner[from_left] = len(last_rows) + np.arange(len(new))
            last_poses = np.concatenate([last_poses, poses[from_left]])
            last_rows = np.append(last_rows, [row] * len(new))
            velocities = np.pad(velocities, ((0, len(new)), (0, 0)))
        steps = _mean_shift(last_poses[owner], poses) / np.maximum(row - last_rows[owner], 1)[:, None]
        velocities[owner] += _VELOCITY_WEIGHT * (steps - velocities[owner])
        last_poses[owner] = poses
        last_rows[owner] = row
        owners.append(owner)
    return owners


def _likeness(earlier: Array, later: Array, frames_ago: Array) -> Array:
    """(earlier, later): higher for nearer, fuller and more recent poses, and 0 beyond reach."""
    heights = np.maximum.outer(_heights(earlier), _heights(later))
    apart = _apart(earlier, later) / np.maximum(heights, 1e-9)
    ago = frames_ago[:, None]
    is_in_reach = apart < _REACH + _REACH_PER_FRAME * ago
    doubt = 0.1 + _DOUBT_PER_FRAME * np.minimum(ago, _COASTING_FRAMES)
    # A few points that agree show less than a whole body does.
    shared = (np.isfinite(earlier[:, None, :, 0]) & np.isfinite(later[..., 0])).sum(axis=2)
    return np.where(is_in_reach, np.sqrt(1 + shared) / (apart + doubt), 0)


def _mean_shift(earlier: Array, later: Array) -> Array:
    """(people, axes), by the points that are seen both times."""
    shifts = later - earlier
    return np.asarray(np.nansum(shifts, axis=1) / np.maximum(np.isfinite(shifts).sum(axis=1), 1))


def _heights(poses: Array) -> Array:
    return np.asarray(extents(poses).max(axis=1))


def _apart(earlier: Array, later: Array) -> Array:
    """(earlier, later): the mean distance between like points, or between the middles if none are shared."""
    distances = np.linalg.norm(earlier[:, None] - later, axis=3)
    shared = np.isfinite(distances).sum(axis=2)
    apart: Array = np.nansum(distances, axis=2) / np.maximum(shared, 1)
    if not shared.all():
        middles = [np.fmin.reduce(poses, axis=1) + extents(poses) / 2 for poses in (earlier, later)]
        apart = np.where(shared, apart, np.linalg.norm(middles[0][:, None] - middles[1], axis=2))
    return apart
