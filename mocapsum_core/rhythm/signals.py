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
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, paced
from mocapsum_core.util.smoothing import smooth

MOST_POINTS = 12
"""Of each dancer."""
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
RIPPLE_HARMONICS = 2
STAGE = "Looking for the pulse"


def pulse_signals(motion: Motion, samples: Array, rows: Array, progress: Progress) -> Array:
    """(samples, signals), with a power of about 1 in all at each sample. The samples lie at `rows`."""
    rate = motion.sampling.rate
    if motion.bodies:
        kinds = [kind for body in motion.bodies.values() for kind in _of_body(body, samples, rate)]
    else:
        kinds = _of_channels(motion.standardized_channels()[samples], rate)
    signals = np.hstack([_whitened(kind, rate) for kind in paced(kinds, progress, STAGE)])
    widths = np.array([kind.shape[1] for kind in kinds])
    signals /= np.sqrt(len(kinds) * widths.repeat(widths), dtype=np.float32)
    _remove_ripple(signals, rows)
    return signals


def _remove_ripple(signals: Array, rows: Array) -> None:
    """A sample between two frames is smoother than one on a frame, which would pass for a steady pulse."""
    angles = 2 * np.pi * rows[:, None] * np.arange(1, RIPPLE_HARMONICS + 1)
    waves = np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)
    amounts = np.linalg.pinv(waves, rtol=1e-3) @ signals
    for block in blocks(len(signals)):
        signals[block] -= waves[block] @ amounts


def accents(motion: Motion, samples: Array) -> Array:
    """(samples,): high where a count is likely, which is where the body sinks and the limbs arrive."""
    rate = motion.sampling.rate
    sigma = DERIVATIVE_S * rate
    lows = [left + right for left, right in _foot_speeds(motion, samples)]
    for body in motion.bodies.values():
        speed = norms(smooth(_poses(body, samples), sigma, order=1)).mean(axis=1)
        height = body.height[samples]
        lows += [speed, height, smooth(height, sigma, order=1)]
    if not lows:
        lows.append(norms(smooth(motion.standardized_channels()[samples], sigma, order=1)))
    return _at_their_lowest(lows, rate)


def landings(motion: Motion, samples: Array) -> Array | None:
    """(samples,): high where both feet are at rest, between two steps. None without feet."""
    speeds = [left + right for left, right in _foot_speeds(motion, samples)]
    return _at_their_lowest(speeds, motion.sampling.rate) if speeds else None


def _at_their_lowest(signals: list[Array], rate: float) -> Array:
    columns = np.stack(signals, axis=1)
    return np.asarray(-swings_of(columns, rate).sum(axis=1))


def step_rate(motion: Motion, samples: Array) -> float | None:
    """Changes of foot a second: twice the median frequency of the feet's turns. None without feet."""
    turns = []
    for left, right in _foot_speeds(motion, samples):
        both = left + right
        turns.append((left - right) / (both + both.mean() / 2 + 1e-9))
    if not turns:
        return None
    power = np.cumsum(np.abs(fft.rfft(turns)[:, 1:]) ** 2, axis=1).sum(axis=0)
    frequencies = fft.rfftfreq(len(samples), 1 / motion.sampling.rate)[1:]
    return float(2 * frequencies[np.searchsorted(power, power[-1] / 2)])


def _foot_speeds(motion: Motion, samples: Array) -> list[Array]:
    """(2, samples) for each dancer who has both feet."""
    sigma = FOOT_SMOOTHING_S * motion.sampling.rate
    speeds = []
    for dancer, body in motion.bodies.items():
        feet = [np.isin(body.points, foot.points) for foot in feet_of(motion.take, dancer).values()]
        if len(feet) == 2 and all(foot.any() for foot in feet):
            shares = np.array([foot / foot.sum() for foot in feet], np.float32)
            middles = (shares @ body.pose)[samples]
            speeds.append(norms(smooth(_in_room(body, middles, samples), sigma, order=1)).T)
    return speeds


def pace(motion: Motion, samples: Array) -> float:
    """The mean speed of the liveliest dancer's points, in body sizes a second, with jitter smoothed away."""
    rate = motion.sampling.rate
    speeds = []
    for body in motion.bodies.values():
        pose = _poses(body, samples)
        own = norms(smooth(pose, JITTER_S * rate, order=1, step=4)).mean() * rate
        speeds.append(own + norms(body.velocity[samples]).mean())
    return float(max(speeds))


def variety(motion: Motion, samples: Array) -> float:
    """How far the liveliest dancer's points usually are from their usual places, in body sizes."""
    spreads = []
    for body in motion.bodies.values():
        poses = _poses(body, samples[even_sample(len(samples), 1000)])
        spreads.append(np.median(norms(poses - np.median(poses, axis=0)).mean(axis=1)))
    return float(max(spreads))


def _poses(body: BodyMotion, samples: Array) -> Array:
    """(samples, points, 3) of a few points from all over the body. Their neighbours would say the same."""
    poses = body.pose[even_sample(len(body.pose), 50)]
    tracks = poses.transpose(1, 0, 2).reshape(poses.shape[1], -1)
    outermost = int(norms(tracks).argmax())
    others, _ = farthest_points(tracks, MOST_POINTS - 1, [outermost])
    return np.asarray(body.pose.take([outermost, *others], axis=1).take(samples, axis=0))


def _in_room(body: BodyMotion, poses: Array, samples: Array) -> Array:
    """Points of the dancer's own frame along the room's axes, still in body sizes."""
    places = turned(poses, body.heading[samples])
    places += (body.centre[samples, None] / body.size).astype(np.float32)
    return places


def _of_body(body: BodyMotion, samples: Array, rate: float) -> list[Array]:
    sigma = DERIVATIVE_S * rate
    pose = _poses(body, samples)
    in_room = _in_room(body, pose, samples)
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
    signals = swings_of(signals, rate)
    padded = fft.next_fast_len(len(signals) + 2 * BANDS, real=True)
    spectra = fft.rfft(signals, padded, axis=0)
    bands = np.arange(len(spectra)) * BANDS // len(spectra)
    starts = np.searchsorted(bands, np.arange(BANDS))
    power = np.add.reduceat(spectra.real**2 + spectra.imag**2, starts) / np.bincount(bands)[:, None]
    gains = 1 / np.sqrt(smooth(power, BAND_HZ * BANDS / (rate / 2)) + 1e-9)
    roll_off = np.exp(-0.5 * (fft.rfftfreq(padded, 1 / rate) / HIGHEST_HZ) ** 2)
    spectra *= gains[bands]
    spectra *= roll_off[:, None].astype(np.float32)
    return _levelled(fft.irfft(spectra, padded, axis=0)[: len(signals)], rate)


def swings_of(signals: Array, rate: float) -> Array:
    """Each column less its trend, and equally loud at all times."""
    return _levelled(signals - smooth(signals, TREND_S * rate), rate)


def _levelled(signals: Array, rate: float) -> Array:
    """Each column divided by its loudness at the time."""
    step = max(round(LOUDNESS_S * rate / 4), 1)
    power = smooth(signals**2, LOUDNESS_S * rate, step=step)
    gains = 1 / np.sqrt(power + QUIET * power.mean(0) + 1e-14)
    levelled: Array = gains.repeat(step, axis=0)[: len(signals)]
    levelled *= signals
    return levelled
