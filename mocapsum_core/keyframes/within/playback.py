"""How far a take strays from its capture when it is played straight from one row to another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mocapsum_core.features.animation import LocalPoses, on_lines
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.keyframes.request import Request
from mocapsum_core.recording import Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import blocks

END_SITE_WEIGHT = 0.5
"""A BVH file's end sites are no joints, only the tips of the last bones. They may stray twice as far."""
SAMPLES_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class _Track:
    """Some points, and how they move between two poses."""

    captured: Array
    """(3, points, rows)"""
    played: Callable[[Array, Array, Array], Array]
    """From the rows before and after, and the shares of the way, to (3, points, samples)."""
    weights: Array


class Playback:
    """The rows `start` to `stop` of a request's take. Its own rows count from `start`."""

    def __init__(self, request: Request, start: int, stop: int) -> None:
        take = request.take
        rows = slice(start, stop)
        points = _watched_points(request)
        self._times = take.clock.times_at(np.arange(start, stop))
        self._tracks = [_rig_track(rig, rows, points) for rig in take.rigs if points & rig.joints.keys()]
        if loose := sorted(points.difference(*(rig.joints for rig in take.rigs))):
            self._tracks += _point_tracks(request, rows, loose)

    def errors(self, before: Array, after: Array, rows: Array) -> Array:
        """The distance of the worst point at each of `rows`, between keys at `before` and `after`."""
        worst = np.zeros(len(rows), np.float32)
        for block in blocks(len(rows), size=SAMPLES_AT_ONCE):
            for track in self._tracks:
                squares = self._squares(track, before[block], after[block], rows[block])
                worst[block] = np.maximum(worst[block], (squares * track.weights[:, None] ** 2).max(0))
        return np.sqrt(worst)

    def joint_distances(self, before: Array, after: Array, rows: Array) -> Array:
        """(joints, rows): the same for every joint, for showing."""
        squares = [self._squares(track, before, after, rows)[track.weights == 1] for track in self._tracks]
        return np.asarray(np.sqrt(np.concatenate(squares)))

    def _squares(self, track: _Track, before: Array, after: Array, rows: Array) -> Array:
        lengths = np.where(after > before, self._times[after] - self._times[before], np.inf)
        shares = ((self._times[rows] - self._times[before]) / lengths).astype(np.float32)
        misses = track.played(before, after, shares) - track.captured.take(rows, 2)
        return np.asarray(np.einsum("ijk,ijk->jk", misses, misses))


def _watched_points(request: Request) -> set[int]:
    """A whole dancer is watched down to the fingers, which the other methods leave out of a pose."""
    dancer, part = request.settings["dancer"], request.settings["part"]
    chosen = chosen_points(request.take, request.cleaned, dancer, part)
    if part == "all":
        chosen = {name: request.cleaned.dancers[name] for name in chosen}
    return set(np.concatenate(list(chosen.values())).tolist())


def _rig_track(rig: Rig, rows: slice, points: set[int]) -> _Track:
    joints = sorted({joint for point, joint in rig.joints.items() if point in points})
    poses = LocalPoses.of(rig, rows)

    def played(before: Array, after: Array, shares: Array) -> Array:
        return poses.between(before, after, shares).positions().take(joints, 1)

    weights = [END_SITE_WEIGHT if joint in rig.end_sites else 1 for joint in joints]
    return _Track(poses.positions().take(joints, 1), played, np.array(weights, np.float32))


def _point_tracks(request: Request, rows: slice, points: list[int]) -> list[_Track]:
    """Poses can be exported as captured or repaired, so where the two differ the distance holds for both."""
    repaired = request.cleaned.positions[rows][:, points]
    captured = request.take.positions[rows][:, points]
    captured = np.where(np.isnan(captured), repaired, captured)
    differing = (captured != repaired).any(axis=(0, 2))
    versions = [np.ascontiguousarray(each.T) for each in (repaired, captured[:, differing]) if each.size]
    return [_Track(each, partial(on_lines, each), np.ones(each.shape[1], np.float32)) for each in versions]
