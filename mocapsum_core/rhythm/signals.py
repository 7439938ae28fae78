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
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks
from mocapsum_core.util.smoothing import smooth
from mocapsum_core.util.threads import in_parallel

MOST_POINTS = 12
"""Of each dancer."""
MOST_CHANNELS = 48
DERIVATIVE_S = 0.023
"""Derivatives are smoothed this much: under a frame at 30 Hz, so that a sharp accent stays sharp."""
TREND_S = 0.5
"""What survives this much smoothing is slower than any beat, and is taken off."""
LOUDNESS_S = 0.7
"""A signal's loudness is measured over about a beat before and after."""
QUIET = 0.05
"""A stretch with less than this share of a signal's mean power is not magnified to the level of the rest."""
BAND_HZ = 0.5
"""A spectrum is evened out over bands this wide, which leaves the narrow peaks of a pulse standing."""
BANDS = 60
"""A spectrum's level is measured in so many bands."""
HIGHEST_HZ = 6.0
"""Faster motion is mostly jitter, and is rolled off."""
RIPPLE_HARMONICS = 2
"""Of the frame rate."""
STAGE = "Looking for the pulse"


def pulse_signals(motion: Motion, samples: Array, rows: Array, progress: Progress) -> Array:
    """(samples, signals), with a power of about 1 in all at each sample. The samples lie at `rows`."""
    rate = motion.sampling.rate
    if motion.bodies:
        kinds = [kind for body in motion.bodies.values() for kind in _of_body(body, samples, rate)]
    else:
        kinds = _of_channels(motion.standardized_channels()[samples], rate)

    def whiten(kind: Array, progress: Progress) -> Array:
        progress(0, STAGE)
        return _whitened(kind, rate)

    signals = np.hstack(in_parallel(whiten, kinds, progress))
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


def key_points(body: BodyMotion, samples: Array) -> Array:
    """(samples, points, 3) of a few points from all over the body. Their neighbours would say the same."""
    poses = body.pose[even_sample(len(body.pose), 50)]
    tracks = poses.transpose(1, 0, 2).reshape(poses.shape[1], -1)
    outermost = int(norms(tracks).argmax())
    others, _ = farthest_points(tracks, MOST_POINTS - 1, [outermost])
    return np.asarray(body.pose.take([outermost, *others], axis=1).take(samples, axis=0))


def in_room(body: BodyMotion, poses: Array, samples: Array) -> Array:
    """Points of the dancer's own frame along the room's axes, still in body sizes."""
    places = turned(poses, body.heading[samples])
    places += (body.centre[samples, None] / body.size).astype(np.float32)
    return places


def _of_body(body: BodyMotion, samples: Array, rate: float) -> list[Array]:
    sigma = DERIVATIVE_S * rate
    pose = key_points(body, samples)
    places = in_room(body, pose, samples)
    velocity = smooth(places, sigma, order=1)
    own_velocity = smooth(pose, sigma, order=1)
    return [
        velocity[:, :, 2],
        norms(velocity),
        norms(smooth(places, sigma, order=2)),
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
    signals = fluctuations(signals, rate)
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


def fluctuations(signals: Array, rate: float) -> Array:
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
