"""The counts of a take: from its music if it has some, and otherwise from its motion."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.project.beats import doubled, is_uneven, parse_grouping, place_of
from mocapsum_core.project.model import Lane, Mark, Provenance
from mocapsum_core.project.settings import Beats, Corrections, MediaLink
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.pulse import Pulse, likeliest_pulse
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

METHOD = "beats"
LANE_NAME = "Beats"
DANCERS_BAR = (1,) * 8
TWICE_AS_FAST = (0.4, 0.6)
"""A count of the motion that lasts such a share of the music's is half of it."""

Sound = str | os.PathLike[str] | MediaLink


@dataclass(frozen=True, repr=False)
class FoundBeats:
    """The counts of a take.

    Attributes
    ----------
    counts : Beats
        Their rows, the bar and count 1, as a project holds them.
    sound : MediaLink or None
        The file that they were heard in; None if they come from the motion.
    is_faint : bool
        They are only the likeliest counts of a dance that hardly shows them.
    warnings : tuple of str
        Why there are none, or why they should be checked.
    provenance : Provenance
        How they were found.
    """

    counts: Beats
    sound: MediaLink | None
    is_faint: bool
    warnings: tuple[str, ...]
    provenance: Provenance

    def __repr__(self) -> str:
        return f"<FoundBeats: {len(self.indices)} counts>"

    @property
    def indices(self) -> tuple[int, ...]:
        """The row of each count."""
        return self.counts.indices

    @property
    def marks(self) -> tuple[Mark, ...]:
        """A mark for each count, labelled with its number in the bar."""
        return tuple(
            Mark(row, label=str(place_of(self.counts, number)[1]), origin="computed", source=METHOD)
            for number, row in enumerate(self.indices)
        )

    def to_lane(self, name: str = LANE_NAME) -> Lane:
        """A computed lane of the marks."""
        return Lane(name=name, role="computed", provenance=self.provenance, marks=list(self.marks))


def beats(
    take: Recording,
    *,
    sound: Sound | None = None,
    media: Sequence[MediaLink] = (),
    bar: str | Sequence[int] | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> FoundBeats:
    """Find the counts, following a drifting tempo. Without a clear pulse there are none, and a warning.

    Parameters
    ----------
    take : Recording
        Points, features or silhouettes.
    sound : path or MediaLink, optional
        An audio or video file to find the beat in. It starts with the take, unless a link says otherwise.
    media : sequence of MediaLink, optional
        A project's media. Without `sound`, the first that has a beat is used, and failing that the motion.
    bar : str or sequence of int, optional
        Such as "4" or "3+2+2", or the length of each count. Without it, a bar has eight even counts unless
        the music is heard to be uneven.
    corrections : Corrections, optional
        A project's corrections to the cleaning of the take, and its analysed range.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    FoundBeats

    Raises
    ------
    MocapError
        If `sound` cannot be read, or `bar` is not a bar.
    """
    grouping = None if bar is None else parse_grouping(bar)
    told = grouping or ()
    uneven = told if is_uneven(told) else ()

    def pulse_of_motion(stage: Progress) -> Pulse:
        motion = describe_motion(take, corrections, portion(stage, 0, 0.4))
        return likeliest_pulse(motion, uneven, portion(stage, 0.4, 1))

    def found(counts: Beats, link: MediaLink | None, is_faint: bool = False) -> FoundBeats:
        progress(1.0, "Done")
        parameters = {"sound": Path(link.path).name} if link else {}
        provenance = Provenance(METHOD, parameters, take_hash=take.content_hash)
        return FoundBeats(counts, link, is_faint, tuple(warnings), provenance)

    warnings: list[str] = []
    links = list(media)
    if sound is not None:
        links = [sound if isinstance(sound, MediaLink) else MediaLink(os.fspath(sound))]
    listening = 0.7 if links else 0.0
    for link, stage in in_turn(links, portion(progress, 0, listening)):
        from mocapsum_core.readers.sound import NoSound

        try:
            counts = _from_music(take, link, grouping, corrections, stage)
        except MocapError as error:
            if sound is not None:
                raise
            if not isinstance(error, NoSound):
                warnings.append(str(error))
            continue
        if counts.indices:
            if not is_uneven(counts.grouping) and _is_twice_as_fast(
                pulse_of_motion(portion(progress, listening, 1)), counts
            ):
                counts = doubled(counts)
            return found(counts, link)
        warnings.append(f"{Path(link.path).name} has no clear beat during the take.")
        if sound is not None:
            return found(counts, None)

    pulse = pulse_of_motion(portion(progress, listening, 1))
    if not len(pulse.rows):
        warnings.append(f"The motion of {take.name} has no clear pulse.")
    elif pulse.is_faint:
        warnings.append(f"The pulse of {take.name} is faint, so these counts are a guess: check them.")
    elif warnings:
        warnings.append("The counts come from the motion instead.")
    return found(
        Beats(tuple(pulse.rows.tolist()), grouping or DANCERS_BAR, pulse.count_one), None, pulse.is_faint
    )


def _from_music(
    take: Recording,
    link: MediaLink,
    bar: tuple[int, ...] | None,
    corrections: Corrections,
    progress: Progress,
) -> Beats:
    # PyAV and librosa take seconds to load, and most takes have no music.
    from mocapsum_core.readers.sound import read_sound
    from mocapsum_core.rhythm.music import SAMPLE_RATE, find_music_counts

    clock = take.clock
    start, stop = analysed_rows(take, corrections)
    start_s, stop_s = (max(link.media_time(clock.time_at(row)), 0) for row in (start, stop))
    samples = read_sound(Path(link.path), SAMPLE_RATE, start_s, stop_s)
    heard = find_music_counts(samples, stop_s - start_s, bar, progress)

    def row_at(seconds: float) -> int:
        return clock.index_at_time(link.take_time(start_s + seconds))

    rows = [row for row in dict.fromkeys(map(row_at, heard.times.tolist())) if start <= row < stop]
    count_one = None if heard.count_one_s is None else row_at(heard.count_one_s)
    return Beats(tuple(rows), heard.grouping or bar or DANCERS_BAR, count_one)


def _is_twice_as_fast(danced: Pulse, heard: Beats) -> bool:
    """Whether the dancer counts two to each beat of the music, as in salsa."""
    if danced.is_faint or min(len(danced.rows), len(heard.indices)) < 2:
        return False
    share = np.median(np.diff(danced.rows)) / np.median(np.diff(heard.indices))
    return bool(TWICE_AS_FAST[0] < share < TWICE_AS_FAST[1])
