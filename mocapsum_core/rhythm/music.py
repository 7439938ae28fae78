"""The counts of a piece of music.

librosa finds the onsets, and lays the beats on them. Its own tempo estimate knows no uneven
bar, so the drifting tempo and the kind of bar come from the same tempogram as a dancer's.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import librosa
import numpy as np

from mocapsum_core.project.beats import is_uneven
from mocapsum_core.rhythm.paths import best_path
from mocapsum_core.rhythm.signals import fluctuations
from mocapsum_core.rhythm.tempo import Rhythm, Tempo, follow_tempo, uneven_rhythm
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion
from mocapsum_core.util.smoothing import smooth

SAMPLE_RATE = 16_000
WINDOW, HOP = 512, 128
FRAME_RATE = SAMPLE_RATE / HOP
MEL_BANDS = 48
REGISTERS = (0, 4, 24, MEL_BANDS)
"""The edges of the bass, the middle and the treble, in mel bands."""

THINNING = 4
"""The tempo is found from every fourth frame."""
BLUR_S = 0.03
LOUDNESS = 0.4
"""Music repeats far more exactly than a dancer, and is scaled down to the same costs of a change of tempo."""
PERIODS_S = (0.28, 0.95)
EVEN = Rhythm({1: 1.0, 2: 1.0}, PERIODS_S)
USUAL_UNEVEN_BARS = ((3, 2, 2), (2, 2, 2, 3), (2, 2, 3, 2, 2))
"""Of 7, 9 and 11 pulses, each for its rotations too. Syncopation in an even bar would pass for 3+2."""
UNEVEN_WEIGHT = 1.2
SHORTEST_S = 4.0
LEAST_STRENGTH = 0.6
"""Random knocks get to about 0.45."""
MISCOUNT_COST = 8.0
"""Of losing one's place in the bar, in standard deviations of the accents."""
STAGE = "Listening to the music"
PREPARING = "Preparing to listen, which takes up to a minute the first time"
"""librosa compiles itself when it is first used, and reports nothing meanwhile."""


@dataclass(frozen=True, eq=False)
class MusicCounts:
    times: Array
    """Seconds from the start of the sound. There are none if it has no clear beat."""
    grouping: tuple[int, ...] = ()
    """The bar, if it is uneven."""
    count_one_s: float | None = None
    """The time of a count that is likely to begin a bar."""


def find_music_counts(
    sound: Iterable[Array], seconds: float, bar: tuple[int, ...] | None, progress: Progress
) -> MusicCounts:
    """The counts in about `seconds` of mono `sound` at `SAMPLE_RATE`. Without `bar`, it is listened for."""
    onsets = _onsets(sound, seconds, portion(progress, 0, 0.6))
    if len(onsets) < SHORTEST_S * FRAME_RATE:
        return MusicCounts(np.empty(0))
    rate = FRAME_RATE / THINNING
    blurred = smooth(onsets, BLUR_S * FRAME_RATE, step=THINNING)
    signals = LOUDNESS * fluctuations(blurred, rate) / np.sqrt(onsets.shape[1])
    tempi = follow_tempo(signals, rate, _rhythms(bar), portion(progress, 0.6, 0.8))
    clear = [
        tempo
        for tempo in tempi
        if tempo.strength > LEAST_STRENGTH and tempo.samples.stop - tempo.samples.start >= SHORTEST_S * rate
    ]
    pieces = [
        _counts(onsets, tempo, bar, stage) for tempo, stage in in_turn(clear, portion(progress, 0.8, 1))
    ]
    if not pieces:
        return MusicCounts(np.empty(0))
    # A take has one kind of bar: that of its longest piece.
    longest = max(pieces, key=lambda piece: len(piece.times))
    return replace(longest, times=np.concatenate([piece.times for piece in pieces]))


def _onsets(sound: Iterable[Array], seconds: float, progress: Progress) -> Array:
    """(frames, registers): how much louder each frame is than the one before."""
    progress(0.0, PREPARING)
    # Each frame ends at its own time, so an onset shows in the first frame after it.
    pending = np.zeros(WINDOW - HOP, np.float32)
    spectra = []
    frames = 0
    for piece in sound:
        pending = np.concatenate([pending, piece])
        if len(pending) < WINDOW:
            continue
        spectrum = librosa.feature.melspectrogram(
            y=np.nan_to_num(pending),
            sr=SAMPLE_RATE,
            n_fft=WINDOW,
            hop_length=HOP,
            center=False,
            n_mels=MEL_BANDS,
        )
        spectra.append(spectrum)
        pending = pending[spectrum.shape[1] * HOP :]
        frames += spectrum.shape[1]
        progress(min(frames / FRAME_RATE / seconds, 1), STAGE)
    if not spectra:
        return np.empty((0, len(REGISTERS) - 1), np.float32)
    decibels = librosa.power_to_db(np.hstack(spectra), top_db=60)
    return np.asarray(librosa.onset.onset_strength_multi(S=decibels, channels=REGISTERS, center=False).T)


def _rhythms(bar: tuple[int, ...] | None) -> list[Rhythm]:
    if bar is not None:
        return [uneven_rhythm(bar, PERIODS_S) if is_uneven(bar) else EVEN]
    rhythms = [EVEN]
    for grouping in USUAL_UNEVEN_BARS:
        rhythm = uneven_rhythm(grouping, PERIODS_S)
        # A rhythm must not win only because it listens at more frequencies.
        scale = UNEVEN_WEIGHT / float(np.linalg.norm(list(rhythm.weights.values())))
        rhythms.append(
            replace(rhythm, weights={times: scale * weight for times, weight in rhythm.weights.items()})
        )
    return rhythms


def _counts(onsets: Array, tempo: Tempo, bar: tuple[int, ...] | None, progress: Progress) -> MusicCounts:
    """Track the even pulses that a bar is made of, and then pick out those that are counts."""
    first = tempo.samples.start * THINNING
    onsets = onsets[first : tempo.samples.stop * THINNING]
    grouping = tempo.rhythm.grouping
    pulses_a_count = float(np.mean(grouping)) if grouping else 1.0
    periods_s = tempo.periods_at(np.arange(len(onsets)) / THINNING, FRAME_RATE / THINNING)
    progress(0.0, PREPARING)
    _, pulses = librosa.beat.beat_track(
        onset_envelope=onsets.mean(axis=1),
        sr=SAMPLE_RATE,
        hop_length=HOP,
        bpm=60 * pulses_a_count / periods_s,
        trim=False,
    )
    pulses = _while_sounding(pulses, onsets.mean(axis=1))
    times = (first + pulses) / FRAME_RATE
    if len(pulses) < 2:
        return MusicCounts(np.empty(0))
    accents = smooth(onsets, BLUR_S * FRAME_RATE)[pulses]
    if grouping:
        is_count, grouping, one = _uneven_counts(accents.mean(axis=1), grouping, bar is None, progress)
        return MusicCounts(times[is_count], grouping, float(times[one]))
    counts_a_bar = min(len(bar) if bar else 4, len(pulses))
    bass = [accents[place::counts_a_bar, 0].mean() for place in range(counts_a_bar)]
    return MusicCounts(times, (), float(times[np.argmax(bass)]))


def _while_sounding(pulses: Array, envelope: Array) -> Array:
    """The pulses from the first to the last that is heard: the tracker counts on through silence."""
    strengths = envelope[pulses]
    heard = np.flatnonzero(strengths > 0.3 * np.quantile(strengths, 0.75)) if len(pulses) else pulses
    return pulses[heard[0] : heard[-1] + 1] if len(heard) else pulses[:0]


def _uneven_counts(
    accents: Array, grouping: tuple[int, ...], may_rotate: bool, progress: Progress
) -> tuple[Array, tuple[int, ...], int]:
    """Which pulses are counts, by their accents; the bar; and a pulse that begins it.

    If the bar `may_rotate`, it is made to begin on the count with the strongest accent.
    """
    starts = np.cumsum([0, *grouping[:-1]])
    in_bar = np.arange(sum(grouping))
    is_start = np.isin(in_bar, starts)
    standard = (accents - accents.mean()) / (accents.std() + 1e-9)
    costs = np.where(in_bar[:, None] == (in_bar + 1) % len(in_bar), 0, MISCOUNT_COST)
    places = best_path(standard[:, None] * is_start, costs, progress)
    turn = 0
    if may_rotate:
        turn = int(np.argmax([standard[places == start].sum() for start in starts]))
    return is_start[places], grouping[turn:] + grouping[:turn], int(np.argmax(places == starts[turn]))
