"""What the feet and the body say about the counts: where in the beat they lie, and how they group."""

import numpy as np
from scipy import fft

from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import norms
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.rhythm.signals import DERIVATIVE_S, fluctuations, in_room, key_points
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.smoothing import smooth

FOOT_SMOOTHING_S = 0.04
"""Trackers see feet less steadily than the rest of the body."""
STEPPING_SPEED = 0.3
"""Body sizes a second. A foot at this speed is half way between resting and swinging."""
BRAKING_S = 0.07
"""A foot takes about this long to land, so it brakes hardest this long before the count."""
STEP_SMOOTHING_S = 0.1
"""Leaves the course of a step, without the jitter within it."""
FEWEST_STEPS = 18
"""Three rounds of six. Fewer may recur by chance."""
RECURS_IN_SIX = 0.25
"""By how much steps in threes correlate better after six steps than after four or eight."""
WALTZ_RISE = 0.04
"""Body sizes from the lowest to the highest of each bar: about 7 cm. Salsa rises about half as much."""
WALTZ_S = 3.0
"""The rise is measured over a few bars at a time, which a slip of the tempo does not blur."""


class Steps:
    """The steps of the dancers in some samples. It `has_feet` if some dancer has both."""

    def __init__(self, motion: Motion, samples: Array) -> None:
        self.motion = motion
        self.samples = samples
        self.rate = motion.sampling.rate
        self.speeds = _foot_speeds(motion, samples)

    @property
    def has_feet(self) -> bool:
        return bool(self.speeds)

    def per_second(self) -> float:
        """Changes of foot: twice the median frequency at which the feet take turns. 0 without feet."""
        if not self.has_feet:
            return 0.0
        spectra = fft.rfft([_swinging_side(speeds) for speeds in self.speeds.values()])[:, 1:]
        power = np.cumsum(np.abs(spectra) ** 2, axis=1).sum(axis=0)
        frequencies = fft.rfftfreq(len(self.samples), 1 / self.rate)[1:]
        return float(2 * frequencies[np.searchsorted(power, power[-1] / 2)])

    def come_in_threes(self, steps: Array) -> bool:
        """Whether the footwork and the travel come round in six steps, three from each foot.

        `steps` is the number gone by at each sample. Four and eight steps also end on the same foot, so a
        plain walk is no more like itself after six than after those.
        """
        if steps[-1] - steps[0] < FEWEST_STEPS:
            return False
        leads = []
        for dancer, speeds in self.speeds.items():
            footwork = smooth((speeds[0] - speeds[1])[:, None], STEP_SMOOTHING_S * self.rate)
            travel = self.motion.bodies[dancer].velocity[self.samples]
            for signals in (footwork, travel):
                four, six, eight = (_recurrence(signals, steps, lag) for lag in (4, 6, 8))
                leads.append(six - max(four, eight))
        return bool(np.mean(leads) > RECURS_IN_SIX)

    def rise_and_fall(self, bars: Array) -> bool:
        """Whether the body rises and falls once a bar, as in a waltz. `bars` is the number gone by."""
        heights = np.stack([body.height[self.samples] for body in self.motion.bodies.values()], axis=1)
        swings = heights - smooth(heights, WALTZ_S * self.rate)
        angles = 2 * np.pi * bars[:, None]
        waves = np.stack([swings * np.cos(angles), swings * np.sin(angles)], axis=2)
        # Such a mean is half of the wave's amplitude, and so a quarter of its range.
        rises = 4 * norms(smooth(waves, WALTZ_S * self.rate))
        return bool(np.median(rises) > WALTZ_RISE)

    def pauses(self) -> Array:
        """(samples,): high where both feet are at rest, between two steps."""
        return _summed([-speeds.sum(axis=0) for speeds in self.speeds.values()], self.rate)

    def accents(self) -> Array:
        """(samples,): high where a count is likely: the body sinks, a foot lands, and the limbs arrive."""
        sigma = DERIVATIVE_S * self.rate
        if not self.motion.bodies:
            channels = self.motion.standardized_channels()[self.samples]
            return _summed([-norms(smooth(channels, sigma, order=1))], self.rate)
        cues = []
        for body in self.motion.bodies.values():
            speed = norms(smooth(key_points(body, self.samples), sigma, order=1)).mean(axis=1)
            height = body.height[self.samples]
            cues += [-speed, -height, -smooth(height, sigma, order=1)]
        for speeds in self.speeds.values():
            cues += [-speeds.sum(axis=0), _landings(speeds, self.rate)]
        return _summed(cues, self.rate)


def _foot_speeds(motion: Motion, samples: Array) -> dict[str, Array]:
    """(2, samples) in body sizes a second, for each dancer who has both feet."""
    rate = motion.sampling.rate
    speeds = {}
    for dancer, body in motion.bodies.items():
        feet = [np.isin(body.points, foot.points) for foot in feet_of(motion.take, dancer).values()]
        if len(feet) == 2 and all(foot.any() for foot in feet):
            shares = np.array([foot / foot.sum() for foot in feet], np.float32)
            middles = in_room(body, (shares @ body.pose)[samples], samples)
            speeds[dancer] = rate * norms(smooth(middles, FOOT_SMOOTHING_S * rate, order=1)).T
    return speeds


def _swinging_side(speeds: Array) -> Array:
    """Towards 1 while the first foot swings and -1 while the second does, however large the step."""
    both = speeds.sum(axis=0)
    return np.asarray((speeds[0] - speeds[1]) / (both + both.mean() / 2 + 1e-9))


def _landings(speeds: Array, rate: float) -> Array:
    """High where a foot comes to rest and stays. One that only turns in the air, as in a kick, shows less."""
    swinging = speeds / (speeds + STEPPING_SPEED)
    braking = np.maximum(-smooth(swinging.T, BRAKING_S * rate, order=1), 0).sum(axis=1)
    samples = np.arange(len(braking))
    return np.asarray(np.interp(samples - BRAKING_S * rate, samples, braking))


def _recurrence(signals: Array, steps: Array, lag: int) -> float:
    """The correlation of (samples, signals) with themselves `lag` steps later."""
    centred = signals - signals.mean(axis=0)
    later = np.searchsorted(steps, steps + lag)
    inside = later < len(steps)
    before = centred[inside]
    after = centred[later[inside]]
    return float((before * after).sum() / (np.linalg.norm(before) * np.linalg.norm(after) + 1e-12))


def _summed(cues: list[Array], rate: float) -> Array:
    """Each has the same say."""
    return np.asarray(fluctuations(np.stack(cues, axis=1), rate).sum(axis=1))
