"""The signals in which a dancer's pulse may show, made alike so that each has the same say.

Styles keep time differently: by a bounce, by stops, by sharp accents or by a swing to and fro. So there is a
kind of signal for each of these, and none is preferred.
"""

import numpy as np
from scipy import fft

from mocapsum_core.body.heading import turned
from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.features.motion import BodyMotion, Motion
from mocapsum_core.features.trajectory import norms
from mocapsum_core.rhythm.feet import feet_of, foot_positions
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.smoothing import smooth

MOST_POINTS = 12
MOST_CHANNELS = 48
DERIVATIVE_S = 0.023
FOOT_SMOOTHING_S = 0.04
JITTER_S = 0.1
TREND_S = 0.5
LOUDNESS_S = 0.7
QUIET = 0.05
"""A stretch with less than this share of a signal's mean power is not magnified to the level of the rest."""
BAND_HZ = 0.5
"""A spectrum is evened out over bands this wide, which leaves the narrow peaks of a pulse standing."""
HIGHEST_HZ = 6.0
BANDS = 60
STAGE = "Looking for the pulse"


def pulse_signals(motion: Motion, samples: Array, progress: Progress) -> Array:
    """(samples, signals), with a power of about 1 in all at each sample."""
    rate = motion.sampling.rate
    if motion.bodies:
        kinds = [kind for body in motion.bodies.values() for kind in _of_body(body, samples, rate)]
    else:
        kinds = _of_channels(motion.standardized_channels()[samples], rate)
    evened = [
        _whitened(kind, rate) / np.float32(np.sqrt(kind.shape[1])) for kind in paced(kinds, progress, STAGE)
    ]
    return np.hstack(evened) / np.float32(np.sqrt(len(kinds)))


def accents(motion: Motion, samples: Array) -> Array:
    """(samples,): high where a count is likely, which is where the body sinks and the limbs arrive."""
    rate = motion.sampling.rate
    sigma = DERIVATIVE_S * rate
    cues = []
    for body in motion.bodies.values():
        pose = body.pose[:, _spread_points(body)][samples]
        height = body.height[samples]
        cues += [norms(smooth(pose, sigma, order=1)).mean(axis=1), height, smooth(height, sigma, order=1)]
    if not cues:
        cues.append(norms(smooth(motion.standardized_channels()[samples], sigma, order=1)))
    lows = -np.stack(cues, axis=1)
    return np.asarray(levelled(lows - smooth(lows, TREND_S * rate), rate).sum(axis=1))


def step_rate(motion: Motion, samples: Array) -> float | None:
    """Changes of foot a second: twice the median frequency at which the feet take turns. None without feet."""
    take, rate = motion.take, motion.sampling.rate
    rows = motion.sampling.row_of_each_sample()[samples]
    turns = []
    for dancer in motion.bodies:
        feet = feet_of(take, dancer).values()
        places = [foot_positions(take, motion.cleaned.positions, foot, rows).mean(axis=1) for foot in feet]
        if len(places) == 2:
            left, right = (norms(smooth(place, FOOT_SMOOTHING_S * rate, order=1)) for place in places)
            both = left + right
            turns.append((left - right) / (both + both.mean() / 2 + 1e-9))
    if not turns:
        return None
    power = np.cumsum(np.abs(fft.rfft(turns)[:, 1:]) ** 2, axis=1).sum(axis=0)
    frequencies = fft.rfftfreq(len(rows), 1 / rate)[1:]
    return float(2 * frequencies[np.searchsorted(power, power[-1] / 2)])


def pace(motion: Motion, samples: Array) -> float:
    """The usual speed of the liveliest dancer's points, in body sizes a second, with jitter smoothed away."""
    rate = motion.sampling.rate
    speeds = []
    for body in motion.bodies.values():
        pose = body.pose[:, _spread_points(body)][samples]
        own = norms(smooth(pose, JITTER_S * rate, order=1, step=4)).mean() * rate
        speeds.append(own + norms(body.velocity[samples]).mean())
    return float(max(speeds))


def variety(motion: Motion, samples: Array) -> float:
    """How far the liveliest dancer's points usually are from their usual places, in body sizes."""
    spreads = []
    for body in motion.bodies.values():
        poses = body.pose[samples[even_sample(len(samples), 1000)]][:, _spread_points(body)]
        spreads.append(np.median(norms(poses - np.median(poses, axis=0)).mean(axis=1)))
    return float(max(spreads))


def _spread_points(body: BodyMotion) -> list[int]:
    """A few points from all over the body. Their neighbours would only say the same again."""
    poses = body.pose[even_sample(len(body.pose), 50)]
    tracks = poses.transpose(1, 0, 2).reshape(poses.shape[1], -1)
    outermost = int(norms(tracks).argmax())
    others, _ = farthest_points(tracks, MOST_POINTS - 1, [outermost])
    return [outermost, *others]


def _of_body(body: BodyMotion, samples: Array, rate: float) -> list[Array]:
    sigma = DERIVATIVE_S * rate
    pose = body.pose[:, _spread_points(body)][samples]
    in_room = turned(pose, body.heading[samples])
    in_room += (body.centre[samples, None] / body.size).astype(np.float32)
    velocity = smooth(in_room, sigma, order=1)
    own_velocity = smooth(pose, sigma, order=1)
    return [
        velocity[:, :, 2],
        norms(velocity),
        norms(smooth(in_room, sigma, order=2)),
        own_velocity.reshape(len(pose), -1),
        norms(own_velocity),
        norms(smooth(pose, sigma, order=2)),
    ]


def _of_channels(channels: Array, rate: float) -> list[Array]:
    sigma = DERIVATIVE_S * rate
    liveliest = np.argsort(-channels[even_sample(len(channels), 2000)].std(0), kind="stable")
    channels = channels[:, liveliest[:MOST_CHANNELS]]
    velocity = smooth(channels, sigma, order=1)
    acceleration = smooth(channels, sigma, order=2)
    return [velocity, np.abs(velocity), np.c_[norms(velocity), norms(acceleration)]]


def _whitened(signals: Array, rate: float) -> Array:
    """Each column equally loud at all times, and at all frequencies that a body can keep up."""
    signals = levelled(signals - smooth(signals, TREND_S * rate), rate)
    padded = fft.next_fast_len(len(signals) + 2 * BANDS, real=True)
    spectra = fft.rfft(signals, padded, axis=0)
    bands = np.arange(len(spectra)) * BANDS // len(spectra)
    starts = np.searchsorted(bands, np.arange(BANDS))
    power = np.add.reduceat(np.abs(spectra) ** 2, starts) / np.bincount(bands)[:, None]
    gains = 1 / np.sqrt(smooth(power, BAND_HZ * BANDS / (rate / 2)) + 1e-9)
    roll_off = np.exp(-0.5 * (fft.rfftfreq(padded, 1 / rate) / HIGHEST_HZ) ** 2)
    spectra *= gains[bands]
    spectra *= roll_off[:, None].astype(np.float32)
    return levelled(fft.irfft(spectra, padded, axis=0)[: len(signals)], rate)


def levelled(signals: Array, rate: float) -> Array:
    """Each column divided by its loudness at the time."""
    step = max(round(LOUDNESS_S * rate / 4), 1)
    power = smooth(signals**2, LOUDNESS_S * rate, step=step)
    loudness = np.sqrt(power + QUIET * power.mean(0) + 1e-14)
    return np.asarray(signals / loudness.repeat(step, axis=0)[: len(signals)])
