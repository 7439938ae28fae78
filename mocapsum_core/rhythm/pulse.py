"""The beat of a dance, from its motion alone: its tempo, then its phase, and whether to believe them."""

from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import Motion
from mocapsum_core.rhythm.clarity import Clarity, clarity_of
from mocapsum_core.rhythm.phase import follow_phase
from mocapsum_core.rhythm.signals import accents, landings, pulse_signals, step_rate
from mocapsum_core.rhythm.tempo import Rhythm, Tempo, count_places, follow_tempo, uneven_rhythm
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

EVEN = Rhythm({0.5: 0.5, 1: 1.0, 2: 1.0})
"""Something happens on every beat, on every other one, or on the half beats too."""
QUICK_QUICK_SLOW = Rhythm(
    {0.25: 0.45, 0.5: 0.9, 0.75: 0.9, 1: 0.45, 1.5: 0.45},
    periods_s=(0.52, 0.9),
    beats=4,
    harmonics=(2, 3, 4, 6, 8),
    handicap=0.3,
)
"""Three steps to two beats, first from one foot and then from the other, as in salsa and rumba."""
STEPS_IN_EIGHT = [0, 1, 2, 4, 5, 6]
"""Those steps fall on counts 1, 2, 3 and 5, 6, 7."""
SHORTEST_S = 4.0
"""A shorter stretch has too few beats to tell a pulse from chance."""
LEAST_RATE = 6.0
"""Fewer frames a second cannot show a beat."""
QUICK_STEPS = (1.25, 1.75)
"""About three changes of foot to two beats. From there up, a dancer counts twice as fast."""
QUICKEST_COUNT_S = 0.29
OFFSETS_A_BEAT = 32


@dataclass(frozen=True, eq=False)
class Pulse:
    rows: Array
    """The take's rows of the counts, rising and read-only."""
    is_faint: bool = False
    """They are only the likeliest counts of a dance that hardly shows them."""
    count_one: int | None = None
    """The row of a count that begins a bar, where the rhythm tells."""


_MEMORY: Memory[Pulse] = Memory(10_000_000, lambda pulse: pulse.rows.nbytes)


def find_pulse(motion: Motion, progress: Progress = silent) -> Array:
    """The take's rows of the beats, rising. There are none where there is no clear pulse, or no dancing."""
    pulse = likeliest_pulse(motion, (), progress)
    return pulse.rows[:0] if pulse.is_faint else pulse.rows


def likeliest_pulse(motion: Motion, uneven: tuple[int, ...], progress: Progress) -> Pulse:
    """The clear pulse, or failing that a faint one. `uneven` is the bar, or empty if that is even."""
    return _MEMORY.get((motion.cleaned.key, uneven), lambda: _search(motion, uneven, progress), progress)


def _search(motion: Motion, uneven: tuple[int, ...], progress: Progress) -> Pulse:
    rate = motion.sampling.rate
    found: dict[Clarity, list[Pulse]] = {"clear": [], "faint": []}
    for (stretch, rows), stage in in_turn(_danced_stretches(motion), progress):
        signals = pulse_signals(motion, stretch, rows, portion(stage, 0, 0.5))
        tempi = _tempi(motion, stretch, signals, uneven, portion(stage, 0.5, 0.75))
        for tempo, part in in_turn(tempi, portion(stage, 0.75, 1)):
            samples = stretch[tempo.samples]
            if len(samples) < SHORTEST_S * rate:
                continue
            phase = follow_phase(signals[tempo.samples], tempo, rate, part)
            if clarity := clarity_of(motion, samples, signals[tempo.samples], tempo, phase):
                found[clarity].append(_counted(motion, samples, rows[tempo.samples], tempo, phase.beats))
    pieces = found["clear"] or found["faint"]
    beats = np.unique(np.concatenate([np.empty(0, np.intp), *(piece.rows for piece in pieces)]))
    beats.flags.writeable = False
    is_faint = bool(pieces) and not found["clear"]
    return Pulse(beats, is_faint, pieces[0].count_one if pieces else None)


def _danced_stretches(motion: Motion) -> list[tuple[Array, Array]]:
    """The samples of each stretch of dancing at even steps of time, and their rows with fractions.

    The music goes on through a short gap in the capture, so the sample before it is repeated to fill it.
    """
    if motion.take.rate < LEAST_RATE:
        return []
    sampling = motion.sampling
    rows_a_sample = motion.take.rate / sampling.rate
    edges = [np.linspace(each.start, each.stop, each.samples + 1) for each in sampling.passages]
    rows = np.concatenate([(each[:-1] + each[1:]) / 2 - 0.5 for each in edges])
    start, stop = dancing_range(motion)
    danced = np.flatnonzero((rows >= start - 0.5) & (rows < stop - 0.5))
    long_gaps = np.flatnonzero(np.diff(rows[danced]) > SHORTEST_S * motion.take.rate)
    stretches = []
    for samples in np.split(danced, long_gaps + 1):
        lasting = np.round(np.diff(rows[samples]) / rows_a_sample).clip(1).astype(np.intp)
        places = np.r_[0, lasting.cumsum()]
        if places[-1] >= SHORTEST_S * sampling.rate:
            filled = np.r_[samples[:-1].repeat(lasting), samples[-1]]
            stretches.append((filled, np.interp(np.arange(len(filled)), places, rows[samples])))
    return stretches


def _tempi(
    motion: Motion, stretch: Array, signals: Array, uneven: tuple[int, ...], progress: Progress
) -> list[Tempo]:
    """Quick-quick-slow is believed only if the feet, where they are seen, take three steps to two beats."""
    rate = motion.sampling.rate
    if uneven:
        return follow_tempo(signals, rate, [uneven_rhythm(uneven, EVEN.periods_s)], progress)
    tempi = []
    for tempo in follow_tempo(signals, rate, [EVEN, QUICK_QUICK_SLOW], progress):
        steps = step_rate(motion, stretch[tempo.samples]) if tempo.rhythm is QUICK_QUICK_SLOW else None
        if steps is None or QUICK_STEPS[0] < steps * tempo.periods_s.mean() < QUICK_STEPS[1]:
            tempi.append(tempo)
            continue
        start = tempo.samples.start
        for even in follow_tempo(signals[tempo.samples], rate, [EVEN], portion(progress, 1, 1)):
            tempi.append(replace(even, samples=slice(start + even.samples.start, start + even.samples.stop)))
    return tempi


def _counted(motion: Motion, samples: Array, rows: Array, tempo: Tempo, beats: Array) -> Pulse:
    """The counts of some samples that lie at `rows`, and whose phase is `beats`."""
    rhythm = tempo.rhythm
    rounds = beats / rhythm.beats
    if rhythm.grouping:
        places = count_places(rhythm.grouping)
        first = _accent_offset(accents(motion, samples), rounds, places, rhythm.harmonics)
    elif rhythm is QUICK_QUICK_SLOW:
        places = np.arange(8) / 8
        feet = landings(motion, samples)
        steps = accents(motion, samples) if feet is None else feet
        first = _accent_offset(steps, rounds, places[STEPS_IN_EIGHT], (2, 4, 6, 8))
    else:
        places = np.array([0, 0.5] if _counts_half_beats(tempo, step_rate(motion, samples)) else [0])
        first = _accent_offset(accents(motion, samples), rounds, np.zeros(1), rhythm.harmonics)
    starts = first + np.arange(np.floor(rounds[0]) - 1, rounds[-1])

    def rows_of(moments: Array) -> Array:
        inside = moments[(moments >= rounds[0]) & (moments <= rounds[-1])]
        return np.asarray(np.floor(np.interp(inside, rounds, rows) + 0.5), np.intp)

    bars = rows_of(starts).tolist() if rhythm.beats > 1 else []
    return Pulse(rows_of(np.ravel(starts[:, None] + places)), count_one=bars[0] if bars else None)


def _accent_offset(accented: Array, rounds: Array, places: Array, harmonics: tuple[int, ...]) -> float:
    """The share of a round by which counts at these `places` in it must be moved to lie on the accents."""

    def waves(shares: Array) -> Array:
        return np.asarray(np.exp(2j * np.pi * shares[:, None] * harmonics))

    offsets = np.linspace(0, 1, OFFSETS_A_BEAT * len(places), endpoint=False)
    amplitudes = accented @ waves(-rounds)
    on_the_counts = waves(offsets) @ (amplitudes * waves(places).sum(axis=0))
    return float(offsets[on_the_counts.real.argmax()])


def _counts_half_beats(tempo: Tempo, steps_a_second: float | None) -> bool:
    """Dancers count their changes of weight, so where those outrun the beat, each half beat is a count."""
    period = float(tempo.periods_s.mean())
    return period / 2 >= QUICKEST_COUNT_S and (steps_a_second or 0) * period > QUICK_STEPS[0]
