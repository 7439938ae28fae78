"""Where in the beat the dancer is at each moment, once the tempo is roughly known.

A dancer has a habit: each signal tends to peak at its own point of the beat. The habit is learnt from the
take, the beats are shifted to fit it, and the two steps are repeated.
"""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.rhythm.paths import best_path
from mocapsum_core.rhythm.tempo import HOP_S, Tempo, hop_middles, hop_of
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, portions
from mocapsum_core.util.smoothing import kernel, smooth

SHIFTS_A_BEAT = 32
"""The steps in which the beats can be shifted."""
SLIP_COST = 0.5
"""Of a change of shift by one step in one hop."""
PASSES = 3
"""Of learning the habit and shifting the beats."""
MOMENT_S = 1.0
"""The shift is smoothed over about this long."""
HABIT_S = 20.0
"""The habit at a moment is learnt from about this long before and after, leaving out the moment itself."""


@dataclass(frozen=True, eq=False)
class Phase:
    beats: Array
    """(samples,): the beats gone by, with a fraction. It rises throughout."""
    fit: Array
    """(hops,): the share of the signals' power that keeps to the habit."""


def follow_phase(signals: Array, tempo: Tempo, rate: float, progress: Progress) -> Phase:
    """The phase of the (samples, signals) that `tempo` covers."""
    samples = np.arange(len(signals))
    rough = tempo.beats_gone_by(rate)
    cycles_a_beat = np.array(tempo.rhythm.harmonics) / tempo.rhythm.beats
    amplitudes = _demodulated(signals, _waves(rough, cycles_a_beat), hop_of(rate))

    steps = np.arange(SHIFTS_A_BEAT * tempo.rhythm.beats)
    apart = np.abs(steps[:, None] - steps)
    costs = SLIP_COST * np.minimum(apart, len(steps) - apart) ** 2
    shifted = _waves(steps / SHIFTS_A_BEAT, cycles_a_beat)
    habit = _first_habit(amplitudes)
    for stage in portions(progress, PASSES):
        scores = (np.vecdot(habit, amplitudes) @ shifted.T).real
        scores /= np.sqrt(np.mean(scores**2)) + 1e-12
        path = np.unwrap(best_path(scores, costs, stage), period=len(steps))
        shift = smooth(path / SHIFTS_A_BEAT, MOMENT_S / HOP_S)
        aligned = amplitudes * _waves(shift, cycles_a_beat)[:, :, None]
        habit = _sum_around(aligned, HABIT_S)
        habit -= _sum_around(aligned, MOMENT_S)
    neighbours = _sum_around(np.ones((len(amplitudes), 1, 1), np.complex64), HABIT_S).real.ravel()
    fit = np.vecdot(habit, aligned).real.sum(axis=1) / neighbours
    return Phase(rough + np.interp(samples, hop_middles(len(shift), rate), shift), fit)


def _waves(beats: Array, cycles_a_beat: Array) -> Array:
    return np.exp(-2j * np.pi * beats[:, None] * cycles_a_beat).astype(np.complex64)


def _demodulated(signals: Array, waves: Array, hop: int) -> Array:
    """(hops, harmonics, signals): the amplitude and phase of each signal against each of the `waves`."""

    def by_hop(values: Array) -> Array:
        return np.pad(values, ((0, -len(values) % hop), (0, 0))).reshape(-1, hop, values.shape[1])

    # As pairs of real numbers, which spares making the signals complex.
    pairs = by_hop(signals).transpose(0, 2, 1) @ by_hop(waves.view(np.float32) / np.float32(hop))
    return np.ascontiguousarray(pairs.view(np.complex64).transpose(0, 2, 1))


def _first_habit(amplitudes: Array) -> Array:
    """(harmonics, signals): the principal component of the strongest harmonic, which no drift can blur."""
    by_harmonic = _sum_around(amplitudes, MOMENT_S)[even_sample(len(amplitudes), 1000)].transpose(1, 2, 0)
    powers, axes = np.linalg.eigh(by_harmonic @ by_harmonic.conj().transpose(0, 2, 1))
    strongest = powers[:, -1].argmax()
    habit = np.zeros(amplitudes.shape[1:], np.complex64)
    habit[strongest] = axes[strongest, :, -1]
    return habit


def _sum_around(amplitudes: Array, seconds: float) -> Array:
    """The sum under a Gaussian of height 1 about each hop."""
    sigma = seconds / HOP_S
    # `smooth` would hold the first and last hops beyond the ends.
    padded = np.pad(amplitudes, ((1, 1), (0, 0), (0, 0)))
    means = smooth(padded.view(np.float32), sigma).view(np.complex64)[1:-1]
    means /= np.float32(kernel(sigma).max())
    return means
