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
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.project.settings import Beats, Corrections, MediaLink
from mocapsum_core.readers.sound import NoSound, read_sound
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.pulse import Pulse, likeliest_pulse
from mocapsum_core.util.progress import Progress, in_turn, portion, silent
from mocapsum_core.util.shown import Shown, public_method

METHOD = "beats"
LANE_NAME = "Beats"
DANCERS_BAR = (1,) * 8
"""Dancers count in eights."""
TWICE_AS_FAST = (0.4, 0.6)
"""A count of the motion that lasts such a share of the music's is half of it."""

Sound = str | os.PathLike[str] | MediaLink


@dataclass(frozen=True, repr=False)
class FoundBeats(Shown):
    """The counts of a take.

    Attributes
    ----------
    counts : Beats
        Their rows, the bar and count 1, as a project holds them.
    sound : MediaLink or None
        The file that they were heard in; None if they come from the motion.
    is_faint : bool
        Most of them are only the likeliest counts of a dance that hardly shows them.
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

    @public_method
    def to_lane(self, name: str = LANE_NAME) -> Lane:
        """A computed lane of the marks."""
        lane = Lane(name=name, role="computed", provenance=self.provenance, marks=list(self.marks))
        return self._hand_on(lane)


def beats(
    take: Recording,
    *,
    sound: Sound | None = None,
    media: Sequence[MediaLink] = (),
    bar: str | Sequence[int] | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> FoundBeats:
    """Find the counts, following a drifting tempo. A warning says if the pulse is faint, or there is none.

    Parameters
    ----------
    take : Recording
        Points, features, silhouettes or a video.
    sound : path or MediaLink, optional
        An audio or video file to find the beat in. It starts with the take, unless it is among `media`.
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
    request = _Request(take, grouping, corrections)
    media = media or with_own_video((), take)
    warnings: list[str] = []
    listening = portion(progress, 0, 0.6)
    if sound is None:
        link, counts = _first_with_a_beat(request, media, warnings, listening)
    else:
        link = sound if isinstance(sound, MediaLink) else _as_attached(Path(sound), media)
        counts = _from_music(request, link, warnings, listening)

    watching = portion(progress, 0.6 if media or sound else 0, 1)
    is_faint = False
    if link is None:
        pulse = _from_motion(request, watching)
        counts = Beats(tuple(pulse.rows.tolist()), grouping or DANCERS_BAR, pulse.count_one)
        is_faint = len(pulse.clear_rows) < len(pulse.rows) / 2
        if not counts.indices:
            warnings.append(f"The motion of {take.name} has no clear pulse.")
        elif is_faint:
            warnings.append(f"The pulse of {take.name} is faint, so these counts are a guess: check them.")
        elif len(pulse.clear_rows) < len(pulse.rows):
            warnings.append(f"The pulse of {take.name} is faint in places, so check these counts.")
        elif warnings:
            warnings.append("The counts come from the motion instead.")
    elif _is_danced_twice_as_fast(request, counts, watching):
        counts = doubled(counts)
    progress(1.0, "Done")
    parameters = {"sound": Path(link.path).name} if link else {}
    provenance = Provenance(METHOD, parameters, take_hash=take.content_hash)
    return FoundBeats(counts, link, is_faint, tuple(warnings), provenance)


@dataclass(frozen=True)
class _Request:
    take: Recording
    bar: tuple[int, ...] | None
    corrections: Corrections


def _from_motion(request: _Request, progress: Progress) -> Pulse:
    motion = describe_motion(request.take, request.corrections, portion(progress, 0, 0.4))
    return likeliest_pulse(motion, request.bar, portion(progress, 0.4, 1))


def _as_attached(sound: Path, media: Sequence[MediaLink]) -> MediaLink:
    """A file that the project has is lined up as it is there."""
    attached = (link for link in media if Path(link.path).resolve() == sound.resolve())
    return next(attached, MediaLink(str(sound)))


def _first_with_a_beat(
    request: _Request, media: Sequence[MediaLink], warnings: list[str], progress: Progress
) -> tuple[MediaLink | None, Beats]:
    """A file that cannot be read is passed over with a warning, and a silent video without one."""
    for link, stage in in_turn(media, progress):
        try:
            counts = _from_music(request, link, warnings, stage)
        except NoSound:
            continue
        except MocapError as error:
            warnings.append(str(error))
            continue
        if counts.indices:
            return link, counts
    return None, Beats()


def _from_music(request: _Request, link: MediaLink, warnings: list[str], progress: Progress) -> Beats:
    # librosa takes seconds to load, and most takes have no music.
    from mocapsum_core.rhythm.music import SAMPLE_RATE, find_music_counts

    clock = request.take.clock
    start, stop = analysed_rows(request.take, request.corrections)
    start_s, stop_s = (max(link.media_time(clock.time_at(row)), 0) for row in (start, stop))
    samples = read_sound(Path(link.path), SAMPLE_RATE, start_s, stop_s)
    heard = find_music_counts(samples, stop_s - start_s, request.bar, progress)

    def row_at(seconds: float) -> int:
        return clock.index_at_time(link.take_time(start_s + seconds))

    rows = [row for row in dict.fromkeys(map(row_at, heard.times.tolist())) if start <= row < stop]
    if not rows:
        warnings.append(f"{Path(link.path).name} has no clear beat during the take.")
    count_one = None if heard.count_one_s is None else row_at(heard.count_one_s)
    return Beats(tuple(rows), heard.grouping or request.bar or DANCERS_BAR, count_one)


def _is_danced_twice_as_fast(request: _Request, heard: Beats, progress: Progress) -> bool:
    """Whether the dancer counts two to each beat of the music, as in salsa."""
    if is_uneven(heard.grouping) or len(heard.indices) < 2:
        return False
    danced = _from_motion(request, progress).clear_rows
    if len(danced) < 2:
        return False
    share = np.median(np.diff(danced)) / np.median(np.diff(heard.indices))
    return bool(TWICE_AS_FAST[0] < share < TWICE_AS_FAST[1])
