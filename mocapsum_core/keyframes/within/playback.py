"""How far a take strays from its capture when it is played straight from one key pose to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.features.animation import LocalPoses, on_lines, shares_of_the_way, spans_at
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.features.rebuild import ShownError
from mocapsum_core.recording import Recording, Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

END_SITE_WEIGHT = 0.5
"""A BVH file's end sites are no joints, only the tips of the last bones. They may stray twice as far."""
SAMPLES_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class _Track:
    """Some points, and how they move between two poses."""

    points: Array
    """Their columns in the take."""
    captured: Array
    """(3, points, poses)"""
    played: Callable[[Array, Array, Array], Array]
    """From the poses before and after, and the shares of the way, to (3, points, samples)."""
    weights: Array


class Playback:
    """The poses of some `points` at some rising `rows`. Its methods take places in `rows`."""

    def __init__(self, take: Recording, cleaned: Cleaned, points: set[int], rows: Array) -> None:
        self._point_count = take.positions.shape[1]
        self._times = take.clock.times_at(rows)
        self._tracks = [_rig_track(rig, rows, points) for rig in take.rigs if points & rig.joints.keys()]
        if loose := sorted(points.difference(*(rig.joints for rig in take.rigs))):
            self._tracks += _point_tracks(take, cleaned, rows, np.array(loose))

    def errors(self, before: Array, after: Array, poses: Array) -> Array:
        """The distance of the worst point in each of `poses`, between keys at `before` and `after`."""
        worst = np.zeros(len(poses), np.float32)
        for block in blocks(len(poses), size=SAMPLES_AT_ONCE):
            for track in self._tracks:
                squares = self._squares(track, before[block], after[block], poses[block])
                worst[block] = np.maximum(worst[block], (squares * track.weights[:, None] ** 2).max(0))
        return np.sqrt(worst)

    def joint_distances(self, before: Array, after: Array, poses: Array) -> Array:
        """(the take's points, poses): the same for each. NaN for end sites, and for points not watched."""
        squares = np.full((self._point_count, len(poses)), np.nan, np.float32)
        for track in self._tracks:
            is_joint = track.weights == 1
            joints = track.points[is_joint]
            squares[joints] = np.fmax(squares[joints], self._squares(track, before, after, poses)[is_joint])
        return np.sqrt(squares)

    def _squares(self, track: _Track, before: Array, after: Array, poses: Array) -> Array:
        shares = shares_of_the_way(self._times[before], self._times[after], self._times[poses])
        misses = track.played(before, after, shares) - track.captured.take(poses, 2)
        return np.asarray(np.einsum("ijk,ijk->jk", misses, misses))


def watched_points(take: Recording, cleaned: Cleaned, dancer: str, part: str) -> set[int]:
    """A whole dancer is watched down to the fingers, which the other methods leave out of a pose."""
    chosen = chosen_points(take, cleaned, dancer, part)
    if part == "all":
        chosen = {name: cleaned.dancers[name] for name in chosen}
    points = set(np.concatenate(list(chosen.values())).tolist())
    if part == "all" and not dancer:
        # A skeleton is exported whole, even where the user's layout gives some of its joints to no dancer.
        points.update(*(rig.joints for rig in take.rigs))
    return points


def played_error(
    take: Recording, cleaned: Cleaned, points: set[int], keys: Array, progress: Progress = silent
) -> ShownError:
    """The error of the joints among `points`, in every row from the first of the rising `keys` to the last.

    The mean leaves out gaps, or a dancer who is not there yet would count as played perfectly.
    """
    total, count, worst = 0.0, 0, 0.0
    all_rows = np.arange(keys[0], keys[-1] + 1)
    for block in blocks(len(all_rows), progress, "Playing the key poses", SAMPLES_AT_ONCE):
        rows = all_rows[block]
        before, after, _ = spans_at(keys, rows)
        needed, places = np.unique([keys[before], keys[after], rows], return_inverse=True)
        distances = Playback(take, cleaned, points, needed).joint_distances(*places.reshape(3, -1))
        is_watched = ~np.isnan(distances)
        is_seen = is_watched & ~np.isnan(take.positions[rows, :, 0].T)
        total += distances.sum(dtype=float, where=is_seen)
        count += is_seen.sum()
        worst = distances.max(initial=worst, where=is_watched)
    return ShownError(float(total / max(count, 1)), float(worst))


def _rig_track(rig: Rig, rows: Array, watched: set[int]) -> _Track:
    """Repairs move points and leave rotations alone, so a skeleton is played as it was captured."""
    points = sorted(watched & rig.joints.keys())
    joints = [rig.joints[point] for point in points]
    poses = LocalPoses.of(rig, rows)

    def played(before: Array, after: Array, shares: Array) -> Array:
        return poses.between(before, after, shares).positions().take(joints, 1)

    weights = [END_SITE_WEIGHT if joint in rig.end_sites else 1 for joint in joints]
    return _Track(np.array(points), poses.positions().take(joints, 1), played, np.array(weights, np.float32))


def _point_tracks(take: Recording, cleaned: Cleaned, rows: Array, points: Array) -> list[_Track]:
    """Poses can be exported as captured or repaired, so where the two differ the distance holds for both."""
    repaired = cleaned.positions[rows][:, points]
    captured = take.positions[rows][:, points]
    captured = np.where(np.isfinite(captured), captured, repaired)
    differs = (captured != repaired).any(axis=(0, 2))
    tracks = [_straight_track(points, repaired)]
    if differs.any():
        tracks.append(_straight_track(points[differs], captured[:, differs]))
    return tracks


def _straight_track(points: Array, positions: Array) -> _Track:
    by_axis = np.ascontiguousarray(positions.T)
    return _Track(points, by_axis, partial(on_lines, by_axis), np.ones(len(points), np.float32))
