"""Whether a pulse is really there. Some tempo always fits best, even in noise."""

from typing import Literal

import numpy as np

from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.rhythm.phase import Phase
from mocapsum_core.rhythm.signals import pace, variety
from mocapsum_core.rhythm.tempo import Tempo
from mocapsum_core.util.arrays import Array, even_sample

Clarity = Literal["clear", "faint"]

STANDING_PACE = 0.05
"""Body sizes a second."""
CLEAR_FIT, FAINT_FIT = 0.006, 0.002
"""Shares of the signals' power that keep time. A body moving without a pulse gets to about 0.005."""
CHANCE_FIT = 1.2
"""What noise reaches in one signal of one second. It falls with more signals, and with the root of time."""
DANCING_VARIETY = 0.09
"""Body sizes. Somebody who stays nearer than this to one pose is mostly standing or walking."""
THROUGHOUT = 1.5
"""A fit whose mean is this many times its spread holds all the way through."""
WANDERING = 0.038
"""The spread of the tempo, as a share of it, beyond which it is likelier to be several tempi."""
RIVALRY = 0.6


def clarity_of(motion: Motion, samples: Array, signals: Array, tempo: Tempo, phase: Phase) -> Clarity | None:
    """None if there is no pulse in these samples, whose `signals` gave `tempo` and `phase`."""
    fit = phase.fit.mean()
    if _is_several(tempo, phase):
        return None
    if not motion.bodies:
        return "clear" if fit > max(CLEAR_FIT, _chance_fit(signals, motion.sampling.rate)) else None
    if pace(motion, samples) < STANDING_PACE:
        return None
    if fit > CLEAR_FIT:
        return "clear"
    is_person = any(feet_of(motion.take, dancer) for dancer in motion.bodies)
    is_dancing = is_person and variety(motion, samples) > DANCING_VARIETY
    return "faint" if is_dancing and fit > FAINT_FIT else None


def _is_several(tempo: Tempo, phase: Phase) -> bool:
    """Whether the beats only string together actions that each have a tempo of their own."""
    if phase.fit.mean() > THROUGHOUT * phase.fit.std():
        return False
    wandering = np.log(np.diff(phase.beats)).std()
    return bool(wandering > WANDERING or tempo.rivalry > RIVALRY)


def _chance_fit(signals: Array, rate: float) -> float:
    """Features may be few, or all say the same, and then chance alone fits well."""
    some = signals[even_sample(len(signals), 5000)]
    covariance = some.T @ some / len(some)
    independent_signals = 1 / max(float((covariance**2).sum()), 1e-9)
    return float(CHANCE_FIT / independent_signals / np.sqrt(len(signals) / rate))
