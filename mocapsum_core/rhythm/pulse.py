"""The beat of a dance, from its motion alone: its tempo, then its phase, and whether to believe them."""

from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import Motion
from mocapsum_core.project.beats import is_uneven
from mocapsum_core.rhythm.clarity import clarity_of
from mocapsum_core.rhythm.phase import follow_phase
from mocapsum_core.rhythm.signals import pulse_signals
from mocapsum_core.rhythm.steps import Steps
from mocapsum_core.rhythm.tempo import (
    Rhythm,
    Tempo,
    count_places,
    follow_tempo,
    uneven_rhythm,
)
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

EVEN = Rhythm({0.25: 0.3, 0.5: 0.5, 1: 1.0, 2: 1.0})
"""Something happens on every beat or half beat, and whole moves come round after two beats or four."""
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
"""Nobody counts faster than this, about 210 a minute."""
ON_THE_BEAT = 0.07
"""Steps keep to the beat if their rate is within this share of two, three or four to two beats."""
OFFSETS_A_COUNT = 32
"""The places that are tried for the counts."""


@dataclass(frozen=True, eq=False)
class Pulse:
    rows: Array
    """The take's rows of the counts, rising and read-only."""
    clear_rows: Array
    """Those of them that are plain to see. The rest are the likeliest in a dance that hardly shows them."""
    count_one: int | None
    """The row of a count that begins a bar, where the rhythm tells."""


_MEMORY: Memory[Pulse] = Memory(10_000_000, lambda pulse: pulse.rows.nbytes + pulse.clear_rows.nbytes)


def find_pulse(motion: Motion, progress: Progress = silent) -> Array:
    """The take's rows of the beats, rising. There are none where there is no clear pulse, or no dancing."""
    return likeliest_pulse(motion, None, progress).clear_rows


def likeliest_pulse(motion: Motion, bar: tuple[int, ...] | None, progress: Progress) -> Pulse:
    """The counts of all the dancing, clear or faint. `bar` is the length of each count, if that is known."""
    # Other bars say nothing about the rhythm, so they share the search that is made without one.
    telling = bar if bar and (is_uneven(bar) or len(bar) % 3 == 0) else ()
    return _MEMORY.get((motion.cleaned.key, telling), lambda: _search(motion, telling, progress), progress)


def _search(motion: Motion, bar: tuple[int, ...], progress: Progress) -> Pulse:
    pieces = []
    for (stretch, rows), stage in in_turn(_danced_stretches(motion), progress):
        signals = pulse_signals(motion, stretch, rows, portion(stage, 0, 0.5))
        tempi = _tempi(motion, stretch, signals, bar, portion(stage, 0.5, 0.75))
        for tempo, part in in_turn(tempi, portion(stage, 0.75, 1)):
            kept = tempo.samples
            if kept.stop - kept.start < SHORTEST_S * motion.sampling.rate:
                continue
            steps = Steps(motion, stretch[kept])
            grouped = tempo if bar else _regrouped(tempo, steps)
            pieces.append(_piece(steps, signals[kept], rows[kept], grouped, part))
    firsts = [piece.count_one for piece in pieces if piece.count_one is not None]
    return Pulse(
        _joined([piece.rows for piece in pieces]),
        _joined([piece.clear_rows for piece in pieces]),
        firsts[0] if firsts else None,
    )


def _piece(steps: Steps, signals: Array, rows: Array, tempo: Tempo, progress: Progress) -> Pulse:
    """The pulse of samples that keep one tempo, and lie at `rows`."""
    phase = follow_phase(signals, tempo, steps.rate, portion(progress, 0, 0.5))
    clarity = clarity_of(steps, signals, tempo, phase)
    nothing = _joined([])
    if clarity is None:
        return Pulse(nothing, nothing, None)
    if clarity == "faint":
        tempo = replace(tempo, periods_s=tempo.steady_periods_s)
        phase = follow_phase(signals, tempo, steps.rate, portion(progress, 0.5, 1))
    counts, count_one = _counted(steps, rows, tempo, phase.beats)
    return Pulse(counts, counts if clarity == "clear" else nothing, count_one)


def _joined(pieces: list[Array]) -> Array:
    rows = np.unique(np.concatenate([np.empty(0, np.intp), *pieces]))
    rows.flags.writeable = False
    return rows


def _danced_stretches(motion: Motion) -> list[tuple[Array, Array]]:
    """The samples of each stretch of dancing at even steps of time, and their rows with fractions.

    The music goes on through a short gap in the capture, so the sample before it is repeated to fill it.
    """
    if motion.take.rate < LEAST_RATE:
        return []
    sampling = motion.sampling
    edges = [each.start + each.rows_at(np.arange(each.samples + 1)) for each in sampling.passages]
    rows = np.concatenate([(each[:-1] + each[1:]) / 2 - 0.5 for each in edges])
    start, stop = dancing_range(motion)
    danced = np.flatnonzero((rows >= start - 0.5) & (rows < stop - 0.5))
    times = motion.take.clock.times_at(rows + 0.5)
    long_gaps = np.flatnonzero(np.diff(times[danced]) > SHORTEST_S)
    stretches = []
    for samples in np.split(danced, long_gaps + 1):
        lasting = np.round(np.diff(times[samples]) * sampling.rate).clip(1).astype(np.intp)
        places = np.r_[0, lasting.cumsum()]
        if places[-1] >= SHORTEST_S * sampling.rate:
            filled = np.r_[samples[:-1].repeat(lasting), samples[-1]]
            stretches.append((filled, np.interp(np.arange(len(filled)), places, rows[samples])))
    return stretches


def _tempi(
    motion: Motion, stretch: Array, signals: Array, bar: tuple[int, ...], progress: Progress
) -> list[Tempo]:
    """The tempi in the given `bar`, or else in an even beat or in quick-quick-slow."""
    rate = motion.sampling.rate
    if bar:
        rhythm = uneven_rhythm(bar, EVEN.periods_s) if is_uneven(bar) else EVEN
        return follow_tempo(signals, rate, [rhythm], progress)
    tempi = []
    for tempo in follow_tempo(signals, rate, [EVEN, QUICK_QUICK_SLOW], progress):
        if tempo.rhythm is EVEN or _may_be_quick_steps(tempo, Steps(motion, stretch[tempo.samples])):
            tempi.append(tempo)
            continue
        start = tempo.samples.start
        for even in follow_tempo(signals[tempo.samples], rate, [EVEN], portion(progress, 1, 1)):
            tempi.append(replace(even, samples=slice(start + even.samples.start, start + even.samples.stop)))
    return tempi


def _may_be_quick_steps(tempo: Tempo, steps: Steps) -> bool:
    """The feet, where they are seen, must take three steps to two beats."""
    steps_a_beat = steps.per_second() * float(tempo.periods_s.mean())
    return not steps.has_feet or QUICK_STEPS[0] < steps_a_beat < QUICK_STEPS[1]


def _regrouped(tempo: Tempo, steps: Steps) -> Tempo:
    """The tempo as a dancer counts it where the steps come in threes, from one foot and then the other.

    A waltz rises and falls with each three, and has a count for each step. Level threes are quick-quick-slow
    and take four counts, although many dancers spread them almost evenly.
    """
    period = float(tempo.periods_s.mean())
    measured = steps.per_second() * period
    steps_a_beat = min((1, 1.5, 2), key=lambda even: abs(measured - even))
    # Quick-quick-slow has two beats to three steps.
    to_quick_beat = 1.5 / steps_a_beat
    shortest, longest = QUICK_QUICK_SLOW.periods_s
    if abs(measured / steps_a_beat - 1) > ON_THE_BEAT or not shortest < to_quick_beat * period < longest:
        return tempo
    gone_by = steps_a_beat * tempo.beats_gone_by(steps.rate)
    if not steps.come_in_threes(gone_by):
        return tempo
    if steps.rise_and_fall(gone_by / 3):
        return tempo.recounted(EVEN, 1 / steps_a_beat)
    return tempo.recounted(QUICK_QUICK_SLOW, to_quick_beat)


def _counted(steps: Steps, rows: Array, tempo: Tempo, beats: Array) -> tuple[Array, int | None]:
    """The rows of the counts, and of one known to begin a bar. The samples lie at `rows` and `beats`."""
    rhythm = tempo.rhythm
    rounds = beats / rhythm.beats
    if rhythm.grouping:
        places = count_places(rhythm.grouping)
        first = _accent_offset(steps.accents(), rounds, places, rhythm.harmonics)
    elif rhythm is QUICK_QUICK_SLOW:
        places = np.arange(8) / 8
        accents = steps.pauses() if steps.has_feet else steps.accents()
        # Both halves of the eight are alike, so only even harmonics tell.
        first = _accent_offset(accents, rounds, places[STEPS_IN_EIGHT], (2, 4, 6, 8))
    else:
        places = np.array([0, 0.5] if _counts_half_beats(tempo, steps) else [0])
        first = _accent_offset(steps.accents(), rounds, np.zeros(1), rhythm.harmonics)
    starts = first + np.arange(np.floor(rounds[0]) - 1, rounds[-1])

    def rows_of(moments: Array) -> Array:
        inside = moments[(moments >= rounds[0]) & (moments <= rounds[-1])]
        return np.asarray(np.floor(np.interp(inside, rounds, rows) + 0.5), np.intp)

    bars = rows_of(starts).tolist() if rhythm.beats > 1 else []
    return rows_of(np.ravel(starts[:, None] + places)), bars[0] if bars else None


def _accent_offset(accented: Array, rounds: Array, places: Array, harmonics: tuple[int, ...]) -> float:
    """The share of a round by which counts at these `places` in it must be moved to lie on the accents."""

    def waves(shares: Array) -> Array:
        return np.asarray(np.exp(2j * np.pi * shares[:, None] * harmonics))

    offsets = np.linspace(0, 1, OFFSETS_A_COUNT * len(places), endpoint=False)
    amplitudes = accented @ waves(-rounds)
    on_the_counts = waves(offsets) @ (amplitudes * waves(places).sum(axis=0))
    return float(offsets[on_the_counts.real.argmax()])


def _counts_half_beats(tempo: Tempo, steps: Steps) -> bool:
    """Dancers count their changes of weight, so where those outrun the beat, each half beat is a count."""
    period = float(tempo.periods_s.mean())
    return period / 2 >= QUICKEST_COUNT_S and steps.per_second() * period > QUICK_STEPS[0]
