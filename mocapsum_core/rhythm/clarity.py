"""Whether a pulse is really there. Some tempo always fits best, even in noise."""

from typing import Literal

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import norms
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.rhythm.phase import Phase
from mocapsum_core.rhythm.signals import key_points
from mocapsum_core.rhythm.steps import STEPPING_SPEED, Steps
from mocapsum_core.rhythm.tempo import Tempo
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.smoothing import smooth

Clarity = Literal["clear", "faint"]

STANDING_PACE = 0.05
"""Body sizes a second. Somebody who moves more slowly is standing."""
SWEEPING_PACE = 0.7
"""Body sizes a second. Ballet keeps up about 0.9, and a mixture of exercises 0.4 to 0.6."""
JITTER_S = 0.1
"""Smoothing by this much leaves a standing person still."""
CLEAR_FIT = 0.006
"""The share of the signals' power that keeps time. A body moving without a pulse gets to about 0.005."""
CHANCE_FIT = 1.2
"""What noise reaches in one signal of one second. It falls with more signals, and with the root of time."""
PLANTED_FIT = 0.5
"""The share of the chance fit that a body must reach without stepping. One swing on the spot gets less."""
DANCING_VARIETY = 0.09
"""Body sizes. Somebody who stays nearer than this to one pose is mostly standing or walking."""
THROUGHOUT = 1.5
"""A fit whose mean is this many times its spread holds all the way through."""
WANDERING = 0.038
"""The spread of the tempo, as a share of it, beyond which it is likelier to be several tempi."""
RIVALLED = 0.6
"""Where other tempi lead by this much on average, each action has a tempo of its own."""
UNRIVALLED = 5.0
"""A tempo so many times as strong as its rivals' lead shows a dance, however small. Exercises get to 3."""


def clarity_of(steps: Steps, signals: Array, tempo: Tempo, phase: Phase) -> Clarity | None:
    """None if there is no pulse in the samples of `steps`, whose `signals` gave `tempo` and `phase`."""
    motion, samples = steps.motion, steps.samples
    fit = phase.fit.mean()
    is_several = _is_several(tempo, phase)
    if not motion.bodies:
        least = max(CLEAR_FIT, _chance_fit(signals, motion.sampling.rate))
        return "clear" if fit > least and not is_several else None
    pace = _pace(motion, samples)
    if pace < STANDING_PACE:
        return None
    is_planted = steps.has_feet and all(feet.mean() < STEPPING_SPEED for feet in steps.speeds.values())
    may_be_chance = is_planted and fit < PLANTED_FIT * _chance_fit(signals, motion.sampling.rate)
    if fit > CLEAR_FIT and not (is_several or may_be_chance):
        return "clear"
    is_person = any(feet_of(motion.take, dancer) for dancer in motion.bodies)
    if not is_person:
        return None
    is_varied = _variety(motion, samples) > DANCING_VARIETY
    if is_several:
        is_dancing = is_varied and pace > SWEEPING_PACE
    else:
        is_dancing = fit > 0 and (is_varied or tempo.strength > UNRIVALLED * tempo.rivalry)
    return "faint" if is_dancing else None


def _is_several(tempo: Tempo, phase: Phase) -> bool:
    """Whether the beats only string together actions that each have a tempo of their own."""
    if phase.fit.mean() > THROUGHOUT * phase.fit.std():
        return False
    wandering = np.log(np.diff(phase.beats)).std()
    return bool(wandering > WANDERING or tempo.rivalry > RIVALLED)


def _chance_fit(signals: Array, rate: float) -> float:
    """Features may be few, or all say the same, and then chance alone fits well."""
    some = signals[even_sample(len(signals), 5000)]
    covariance = some.T @ some / len(some)
    independent_signals = 1 / max(float((covariance**2).sum()), 1e-9)
    return float(CHANCE_FIT / independent_signals / np.sqrt(len(signals) / rate))


def _pace(motion: Motion, samples: Array) -> float:
    """The mean speed of the liveliest dancer's points, in body sizes a second, with jitter smoothed away."""
    rate = motion.sampling.rate
    speeds = []
    for body in motion.bodies.values():
        pose = key_points(body, samples)
        own = norms(smooth(pose, JITTER_S * rate, order=1, step=4)).mean() * rate
        speeds.append(own + norms(body.velocity[samples]).mean())
    return float(max(speeds))


def _variety(motion: Motion, samples: Array) -> float:
    """How far the liveliest dancer's points usually are from their usual places, in body sizes."""
    spreads = []
    for body in motion.bodies.values():
        poses = key_points(body, samples[even_sample(len(samples), 1000)])
        spreads.append(np.median(norms(poses - np.median(poses, axis=0)).mean(axis=1)))
    return float(max(spreads))
