"""The moments of a motion that could be key frames, and how much each matters."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.trajectory import SLOW, STILL, Trajectory, norms, peaks, window_mean
from mocapsum_core.keyframes.auto.resting import unrest
from mocapsum_core.keyframes.auto.simplifying import Chords, Removals, dots, simplify
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion
from mocapsum_core.util.smoothing import smooth

CLEAR_SIZE = 0.6
LONGEST_GAP_S = 0.4
"""A spin has no turning points, but needs key frames all the same."""
SHAPE_SHARE = 0.2
"""How far a corner is judged by its sharpness in space, rather than by the error in time that it saves."""
ARRIVAL_S = 0.45
"""People mark where a movement ends, not where one begins: speeds are compared over this time each way."""
ARRIVED = 0.19
"""A pose is reached once this share of the way to it is left."""
STOPPED = 0.05
"""The movement into a pose is over once this share of its fall in speed is left."""
APPROACH_S = 0.7
"""That fall begins at the top speed of this long before the pose is reached."""
SETTLING_S = 0.5
"""The longest from reaching a pose to its key frame, however the body drifts."""
RUSHED = 2
"""A corner passed at this many times the mean speed nearby is only a bend in one movement."""
RUSHED_WEIGHT = 0.1
LONGEST_HOLD_S = 6
NEARBY_S = 3


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Each array has one value a landmark."""

    samples: Array
    importance: Array
    size: Array
    """How far it stands out from the landmarks beside it, as a share of the spread of the poses nearby."""
    held: Array
    """The body holds the pose, or all but stops in it."""
    clear: Array
    """There are as many key frames as clear landmarks, unless a count is asked for."""


def find_landmarks(path: Trajectory, chords: Chords, kept: Array, progress: Progress) -> Landmarks:
    """Turning points and holds, other than those that the samples in `kept` already stand for."""
    progress(0, "Finding turning points")
    fixed = np.union1d(kept, [0, len(path) - 1]).astype(np.intp)
    corners = np.union1d(_corners(path), fixed)
    reach = path.samples(ARRIVAL_S)
    arriving = (window_mean(path.speed, reach, 0) + STILL) / (window_mean(path.speed, 0, reach) + STILL)

    def judge(before: Array, corner: Array, after: Array) -> tuple[Array, Array]:
        saving = chords.saving(before, corner, after).clip(0)
        sharpness, size = _standing_out(path.points, before, corner, after)
        # To rush through a pose on the straight way between two others is not to show it.
        size = np.where(path.speed[corner] > 1, np.minimum(size, 2 * sharpness), size)
        return saving ** (1 - SHAPE_SHARE) * sharpness ** (2 * SHAPE_SHARE) * arriving[corner], size

    removals = simplify(corners, np.isin(corners, fixed), judge, portion(progress, 0, 0.5))
    samples, held = _settle(path, removals, portion(progress, 0.5, 1))
    spread = _spread(path)
    nearby = path.samples(NEARBY_S)
    rushed = path.speed > RUSHED * window_mean(path.speed, nearby, nearby)
    importance = removals.losses * (np.where(rushed, RUSHED_WEIGHT, 1) * unrest(path) / spread)[samples]
    sizes = removals.sizes / spread[removals.corners]
    samples, importance, sizes = _with_ends(path, spread, samples, importance, sizes)
    held = np.r_[held, True, True]
    usable = path.usable[samples]
    clear = _without_repeats(path, spread, samples, kept, usable & (sizes >= CLEAR_SIZE)) & ~rushed[samples]
    return Landmarks(samples[usable], importance[usable], sizes[usable], held[usable], clear[usable])


def _without_repeats(path: Trajectory, spread: Array, samples: Array, kept: Array, clear: Array) -> Array:
    """`clear`, less those in the very pose of the clear or kept one before, as at a hold's far end."""
    shown = np.r_[samples, kept]
    numbers = np.flatnonzero(np.r_[clear, np.ones(len(kept), bool)])
    numbers = numbers[np.argsort(shown[numbers])]
    moved = norms(np.diff(path.points[shown[numbers]], axis=0)) / spread[shown[numbers[1:]]]
    return clear & ~np.isin(np.arange(len(clear)), numbers[1:][moved < CLEAR_SIZE / 2])


def _with_ends(
    path: Trajectory, spread: Array, samples: Array, importance: Array, sizes: Array
) -> tuple[Array, Array, Array]:
    """Add the opening and the closing pose. They count unless the take was cut in the midst of a movement."""
    ends = np.array([0, len(path) - 1])
    clear = sizes >= CLEAR_SIZE
    beside = np.array([samples[clear].min(initial=ends[1]), samples[clear].max(initial=0)])
    still = path.speed[np.add(ends, [1, -1]).clip(0, ends[1])] < SLOW
    size = still * norms(path.points[ends] - path.points[beside]) / spread[ends]
    modest = importance[clear].min() if clear.any() else 1.0
    return np.r_[samples, ends], np.r_[importance, modest * np.minimum(size, 1)], np.r_[sizes, size]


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
    # The far end of a hold is off the line too, but it shows nothing new. The take's end is no pose.
    onward = np.where(after == len(points) - 1, np.inf, norms(offset - chord))
    return sharpness, np.minimum(off_line, np.minimum(norms(offset), onward))


def _settle(path: Trajectory, removals: Removals, progress: Progress) -> tuple[Array, Array]:
    """Move corners to where a person would mark them: to the end of the movement into their pose."""
    samples, held = removals.corners.copy(), np.zeros(len(removals.corners), bool)
    approach, settling, longest = map(path.samples, (APPROACH_S, SETTLING_S, LONGEST_HOLD_S))
    for number, (before, corner, after) in enumerate(np.stack(removals[:3], 1).tolist()):
        if number % 1024 == 0:
            progress(number / len(samples), "Finding holds")
        first, last = max(before, corner - longest), min(after, corner + longest)
        distances = norms(path.points[first : last + 1] - path.points[corner])
        away = distances > ARRIVED * distances[: corner - first].max()
        away[[0, -1]] = True
        arrival = corner - 1 - int(away[corner - first - 1 :: -1].argmax())
        departure = corner + 1 + int(away[corner - first + 1 :].argmax())
        speeds = path.speed[arrival:departure]
        if (slowest := speeds.min()) < 1:
            fastest = path.speed[max(first, arrival - approach) : arrival + 1].max()
            stop = (speeds <= slowest + STOPPED * (fastest - slowest)).argmax()
            samples[number], held[number] = arrival + min(stop, settling), slowest < STILL
    return samples, held


def _spread(path: Trajectory) -> Array:
    """(samples,): how much the poses nearby differ, kept well above the noise of a still body."""
    half = path.samples(NEARBY_S)
    means = window_mean(path.points, half, half)
    spread = np.sqrt((window_mean(dots(path.points, path.points), half, half) - dots(means, means)).clip(0))
    return np.asarray(np.maximum(spread, 0.3 * spread.mean() + 1e-3))
