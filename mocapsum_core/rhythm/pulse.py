"""The beat of a dance, from its motion alone."""

from itertools import pairwise

import numpy as np

from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.phase import Phase, follow_phase
from mocapsum_core.rhythm.signals import accents, pulse_signals, step_rate
from mocapsum_core.rhythm.tempo import HOP_S, QUICK_QUICK_SLOW, Tempo, follow_tempo
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, in_turn, portion, silent
from mocapsum_core.util.smoothing import smooth

SHORTEST_S = 4.0
"""A shorter stretch has too few beats to tell a pulse from chance."""
LEAST_FIT = 0.0055
WANDERING = 0.038
THROUGHOUT = 1.5
RIVAL = 0.55
RIVAL_S = 1.5
QUICK_STEPS = 1.25
"""With more changes of foot to a beat than this, a dancer counts twice as fast."""
QUICKEST_COUNT_S = 0.29
OFFSETS = 32

_MEMORY: Memory[Array] = Memory(10_000_000, lambda rows: rows.nbytes)


def find_pulse(motion: Motion, progress: Progress = silent) -> Array:
    """The take's rows of the beats, rising. There are none where there is no clear pulse, or no dancing."""
    return _MEMORY.get(motion.cleaned.key, lambda: _find_pulse(motion, progress), progress)


def _find_pulse(motion: Motion, progress: Progress) -> Array:
    beats = [np.empty(0)]
    for samples, stage in in_turn(_danced_passages(motion), progress):
        beats += _beats_in(motion, samples, stage)
    rows = np.unique(motion.sampling.rows_at(np.concatenate(beats)))
    rows.flags.writeable = False
    return rows


def _danced_passages(motion: Motion) -> list[slice]:
    """The samples of each stretch of dancing that was captured throughout."""
    sampling = motion.sampling
    start, stop = dancing_range(motion)
    first, last = sampling.samples_at(np.array([start, stop - 1]))
    edges = sampling.sample_edges.clip(first, last + 1).tolist()
    return [slice(begin, end) for begin, end in pairwise(edges) if end - begin >= SHORTEST_S * sampling.rate]


def _beats_in(motion: Motion, passage: slice, progress: Progress) -> list[Array]:
    """The beats of each clear tempo in a passage, in samples with fractions."""
    rate = motion.sampling.rate
    signals = pulse_signals(motion, passage, portion(progress, 0, 0.5))
    tempi = follow_tempo(signals, rate, portion(progress, 0.5, 0.75))
    found = []
    for tempo, stage in in_turn(tempi, portion(progress, 0.75, 1)):
        samples = slice(passage.start + tempo.samples.start, passage.start + tempo.samples.stop)
        if samples.stop - samples.start < SHORTEST_S * rate:
            continue
        phase = follow_phase(signals[tempo.samples], tempo, rate, stage)
        if _is_clear(tempo, phase, signals[tempo.samples]):
            counts = phase.beats - _accent_offset(accents(motion, samples), phase.beats)
            counts *= _counts_a_beat(tempo, step_rate(motion, samples))
            whole = np.arange(np.ceil(counts[0]), counts[-1])
            found.append(np.interp(whole, counts, np.arange(samples.start, samples.stop)))
    return found


def _is_clear(tempo: Tempo, phase: Phase, signals) -> bool:
    if phase.fit.mean() < LEAST_FIT:
        return False
    if phase.fit.mean() > THROUGHOUT * phase.fit.std():
        return True
    wandering = np.log(np.diff(phase.beats)).std()
    rival = smooth(tempo.tempogram, RIVAL_S / HOP_S).max(axis=1).mean() - tempo.strengths.mean()
    return bool(wandering < WANDERING and rival < RIVAL)


def _accent_offset(accented: Array, beats: Array) -> float:
    """The share of a beat at which the accents fall, judged by their first two harmonics."""
    offsets = np.arange(OFFSETS) / OFFSETS
    harmonics = np.array([1, 2])
    amplitudes = accented @ np.exp(-2j * np.pi * beats[:, None] * harmonics)
    mean_beat = (np.exp(2j * np.pi * offsets[:, None] * harmonics) @ amplitudes).real
    return float(offsets[mean_beat.argmax()])


def _counts_a_beat(tempo: Tempo, steps_a_second: float | None) -> int:
    """Dancers count their changes of weight, so where those outrun the beat, each half beat is a count."""
    period = tempo.periods_s.mean()
    if period / 2 < QUICKEST_COUNT_S:
        return 1
    if steps_a_second is None:
        return 2 if tempo.rhythm is QUICK_QUICK_SLOW else 1
    return 2 if steps_a_second * period > QUICK_STEPS else 1
