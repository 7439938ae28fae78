"""The moments of a motion that could be key frames, and how much each matters."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.smoothing import smooth
from mocapsum_core.keyframes.auto.resting import unrest
from mocapsum_core.keyframes.auto.simplifying import Chords, Removals, dots, simplify
from mocapsum_core.keyframes.trajectory import Trajectory, norms, peaks, window_mean
from mocapsum_core.progress import Progress, portion
from mocapsum_core.recording import Array

STILL = 0.3
"""Added to speeds, in usual speeds, before dividing by them."""
LONGEST_GAP_S = 0.27
"""A spin has no turning points, but needs key frames all the same."""
SHAPE_SHARE = 0.3
"""How far a corner is judged by its sharpness in space, rather than by the error in time that it saves."""
ARRIVAL_S = 0.5
ARRIVAL_POWER = 0.6
ARRIVAL_AGAIN = 0.6
ARRIVED = 0.22
"""A pose is reached once this share of the way to it is left."""
SETTLING_S = 0.27
LONGEST_HOLD_S = 6
NEARBY_S = 3
CENTRING = 0.5


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Each array has one value a landmark."""

    samples: Array
    importance: Array
    size: Array
    """How far it stands out from the landmarks beside it, as a share of the spread of the poses nearby."""
    held: Array
    """The body holds the pose, or all but stops in it."""


def find_landmarks(path: Trajectory, chords: Chords, kept: Array, progress: Progress) -> Landmarks:
    """Turning points and holds, other than those that the samples in `kept` already stand for."""
    fixed = np.union1d(kept, [0, len(path) - 1]).astype(np.intp)
    corners = np.union1d(_corners(path), fixed)
    reach = path.samples(ARRIVAL_S)
    slowing = (window_mean(path.speed, reach, 0) + STILL) / (window_mean(path.speed, 0, reach) + STILL)
    arriving = slowing**ARRIVAL_POWER

    def judge(before: Array, corner: Array, after: Array) -> tuple[Array, Array]:
        saving = chords.saving(before, corner, after).clip(0)
        sharpness, size = _standing_out(path.points, before, corner, after)
        return saving ** (1 - SHAPE_SHARE) * sharpness ** (2 * SHAPE_SHARE) * arriving[corner], size

    removals = simplify(corners, np.isin(corners, fixed), judge, portion(progress, 0, 0.5))
    samples, held = _settle(path, removals, portion(progress, 0.5, 1))
    importance = removals.losses * (slowing**ARRIVAL_AGAIN * unrest(path))[removals.corners]
    sizes = removals.sizes / _spread(path)[removals.corners]
    usable = path.usable[samples]
    return Landmarks(
        samples[usable], importance[usable], sizes[usable], (held | (path.speed[samples] < STILL))[usable]
    )


def _corners(path: Trajectory) -> Array:
    """Where the velocity changes most for its size: the path turns, stops or starts."""
    change = norms(smooth(smooth(path.points, 0, order=1), 0, order=1)) / path.usual_speed
    turns = np.r_[0, peaks(change / (path.speed + STILL)), len(path) - 1]
    middles = (turns[1:] + turns[:-1]) // 2
    return np.union1d(turns, middles[np.diff(turns) >= path.samples(LONGEST_GAP_S)])


def _standing_out(points: Array, before: Array, corner: Array, after: Array) -> tuple[Array, Array]:
    """How far corners lie from the chord between their neighbours: in space alone, and in step with time."""
    offset, chord = points[corner] - points[before], points[after] - points[before]
    nearest = (dots(offset, chord) / (dots(chord, chord) + 1e-30)).clip(0, 1)
    in_step = (corner - before) / (after - before)
    sharpness, off_line = (norms(offset - share[:, None] * chord) for share in (nearest, in_step))
    # The far end of a hold is off the line too, but it shows nothing new.
    return sharpness, np.minimum(off_line, np.minimum(norms(offset), norms(offset - chord)))


def _settle(path: Trajectory, removals: Removals, progress: Progress) -> tuple[Array, Array]:
    """Move each corner to where a person would mark it: just after a hold begins, or the middle of a turn."""
    samples, held = removals.corners.copy(), np.zeros(len(removals.corners), bool)
    settling, longest = path.samples(SETTLING_S), path.samples(LONGEST_HOLD_S)
    for number, (before, corner, after) in enumerate(np.stack(removals[:3], 1).tolist()):
        if number % 1024 == 0:
            progress(number / len(samples), "Finding holds")
        first, last = max(before, corner - longest), min(after, corner + longest)
        distances = norms(path.points[first : last + 1] - path.points[corner])
        away = distances > ARRIVED * distances[: corner - first].max()
        away[[0, -1]] = True
        arrival = corner - 1 - int(away[corner - first - 1 :: -1].argmax())
        departure = corner + 1 + int(away[corner - first + 1 :].argmax())
        held[number] = departure - arrival > 2 * settling
        samples[number] = (
            arrival + settling
            if held[number]
            else round(corner + CENTRING * ((arrival + departure) / 2 - corner))
        )
    return samples, held


def _spread(path: Trajectory) -> Array:
    """(samples,): how much the poses nearby differ, kept well above the noise of a still body."""
    half = path.samples(NEARBY_S)
    means = window_mean(path.points, half, half)
    spread = np.sqrt((window_mean(dots(path.points, path.points), half, half) - dots(means, means)).clip(0))
    return np.asarray(np.maximum(spread, 0.3 * spread.mean() + 1e-3))
