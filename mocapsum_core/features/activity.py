"""Where the dancing begins and ends: the standing about before and after it is not dancing.

A performer waits when standing at ease and moving little. Any other pose is a stance, however long it is
held, and a movement that is repeated is dancing, however small. Where the take does not show arms and legs,
only stillness can tell.
"""

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.features.motion import BodyMotion, Motion
from mocapsum_core.features.small_movements import first_repeated, pose_velocities
from mocapsum_core.features.trajectory import norms, window_mean
from mocapsum_core.util.arrays import Array, runs
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.smoothing import smooth

STEP = 3
"""Every third sample is enough: ten instants a second."""
SMOOTHING_S = 0.13
FIDGET_S = 1.0
"""Speeds are averaged over this time, so that one fidget does not end a wait."""
SHORTEST_WAIT_S = 0.5
FIDGET_SPEED, STANDING_SPEED = 0.2, 0.12
"""Body sizes a second. Anything faster than the first is dancing, and every wait gets below the second."""
GATHERING = 0.9
"""A movement is gathering speed while each instant's is under this share of the next one's."""
FIDGETING, STILL = 0.6, 0.15
"""A wait is slower than this share of the dance's typical speed: if the body is seen at ease, and if not."""
SEARCHED_WAIT_S, SEARCHED_DANCE_S = 60, 180
"""Repeated movements are sought in this much of a wait, and this much of the dance beside it."""

# Standing at ease, in body sizes.
LEAST_HEIGHT = 0.9
ARM_REACH, LEG_REACH = 0.27, 0.22
"""From the body's upright axis."""
ARM_HEIGHT, ARM_HEIGHT_IN_HOLD = 0.73, 0.82
"""Of the arms' middle, above the feet. Partners wait with their hands on each other's shoulders."""
FOOT_LIFT = 0.08

_MEMORY: Memory[tuple[int, int]] = Memory(1, lambda _: 0)


def dancing_range(motion: Motion) -> tuple[int, int]:
    """The rows (stop excluded) that are left when the standing about before and after is taken off.

    A range that the user chose to analyse is left whole, and so is a take in which nobody dances.
    """
    return _MEMORY.get(motion.cleaned.key, lambda: _find_range(motion))


def _find_range(motion: Motion) -> tuple[int, int]:
    sampling = motion.sampling
    start, stop = analysed_rows(motion.take, sampling.corrections)
    if sampling.corrections.analysed is not None:
        return start, stop
    rate = sampling.rate / STEP
    speed = _speed(motion)
    half = round(FIDGET_S * rate / 2)
    sustained = window_mean(speed, half, half)
    waiting = _is_waiting(motion, sustained)
    if waiting.all():
        return start, stop
    before = _length_of_wait(waiting, speed, sustained, rate)
    after = _length_of_wait(waiting[::-1], speed[::-1], sustained[::-1], rate)
    before = _without_small_dancing(motion, before, at_end=False)
    after = _without_small_dancing(motion, after, at_end=True)
    first, last = sampling.rows_at(STEP * np.array([before, len(speed) - 1 - after])).tolist()
    return (first if before else start), (last + 1 if after else stop)


def _speed(motion: Motion) -> Array:
    """(instants,): the root mean square speed of the channels, or of the fastest dancer's points."""
    rate = motion.sampling.rate

    def change(values: Array) -> Array:
        velocities = smooth(values, SMOOTHING_S * rate, order=1, step=STEP) * rate
        return np.asarray(norms(velocities.reshape(len(velocities), -1)) / np.sqrt(values.shape[1]))

    if not motion.bodies:
        return change(motion.standardized_channels())
    speeds = []
    for body in motion.bodies.values():
        radius = np.sqrt(np.mean(body.pose[::STEP, :, :2] ** 2, axis=1).sum(1))
        turning = radius * body.turning[::STEP]
        travel = norms(body.velocity[::STEP])
        speeds.append(np.sqrt(change(body.pose) ** 2 + turning**2 + travel**2))
    return np.asarray(np.max(speeds, axis=0))


def typical_speed(speed: Array) -> float:
    """Half of the way is covered above this speed, so neither a long wait nor a brief dash sets it."""
    ordered = np.sort(speed)
    covered = ordered.cumsum(dtype=float)
    return float(ordered[np.searchsorted(covered, covered[-1] / 2)])


def _is_waiting(motion: Motion, speed: Array) -> Array:
    """(instants,): nobody dances."""
    typical = typical_speed(speed)
    postures = [_is_at_ease(motion, body) for body in motion.bodies.values()]
    known = [posture for posture in postures if posture is not None]
    if not known:
        return np.asarray(speed <= STILL * typical)
    at_ease: Array = np.all(known, axis=0)
    if at_ease.all() and speed.max() < STANDING_SPEED:
        return at_ease
    waiting = at_ease & (speed <= min(FIDGETING * typical, FIDGET_SPEED))
    for start, stop in runs(waiting):
        # Somebody who never comes to a stand is moving slowly, not waiting.
        waiting[start:stop] = speed[start:stop].min() < STANDING_SPEED
    return np.asarray(waiting)


def _is_at_ease(motion: Motion, body: BodyMotion) -> Array | None:
    """(instants,): upright on both feet, with the arms low. None without known arms and legs."""
    model = motion.take.body
    if not model.parts or not model.sides:
        return None
    parts = np.array(model.parts)[body.points]
    sides = np.array(model.sides)[body.points]
    arms = parts == "arms"
    left_leg = (parts == "legs") & (sides == "left")
    right_leg = (parts == "legs") & (sides == "right")
    if not (arms.any() and left_leg.any() and right_leg.any()):
        return None
    pose = smooth(body.pose, SMOOTHING_S * motion.sampling.rate, step=STEP)
    reach = norms(pose[:, :, :2])
    heights = pose[:, :, 2] - pose[:, :, 2].min(1, keepdims=True)
    lift = np.abs(heights[:, left_leg].min(1) - heights[:, right_leg].min(1))
    upright = heights.max(1) > LEAST_HEIGHT
    on_both_feet = (reach[:, left_leg | right_leg].max(1) < LEG_REACH) & (lift < FOOT_LIFT)
    highest = ARM_HEIGHT_IN_HOLD if len(motion.bodies) > 1 else ARM_HEIGHT
    arms_low = (reach[:, arms].max(1) < ARM_REACH) & (heights[:, arms].mean(1) < highest)
    return np.asarray(upright & on_both_feet & arms_low)


def _length_of_wait(waiting: Array, speed: Array, sustained: Array, rate: float) -> int:
    """The instants before the first movement sets off."""
    length = int(waiting.argmin())
    earliest = max(length - round(FIDGET_S * rate), 0)
    # By now the first movement is under way. Go back over its peak, and then down to where it began.
    while length > earliest and speed[length] > sustained[length]:
        length -= 1
    while length > earliest and speed[length - 1] < GATHERING * speed[length]:
        length -= 1
    return length


def _without_small_dancing(motion: Motion, wait: int, at_end: bool) -> int:
    """What is left of a wait of so many instants once it stops at a repeated movement; 0 if too little is."""
    rate = motion.sampling.rate / STEP
    if wait and motion.bodies:
        instants = range(0, len(motion), STEP)
        inwards = instants[::-1] if at_end else instants
        skipped = max(wait - round(SEARCHED_WAIT_S * rate), 0)
        searched = inwards[skipped : wait + round(SEARCHED_DANCE_S * rate)]
        samples = slice(min(searched), max(searched) + 1, STEP)
        velocities = pose_velocities(motion.bodies.values(), samples, motion.sampling.rate)
        wait = skipped + first_repeated(velocities[::-1] if at_end else velocities, wait - skipped, rate)
    return wait if wait >= SHORTEST_WAIT_S * rate else 0
