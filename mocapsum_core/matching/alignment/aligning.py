"""Match two performances in time."""

from collections.abc import Iterable, Sequence

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, make_room
from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.carrying import names_a_side
from mocapsum_core.matching.alignment.descriptor import Descriptor
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.alignment.path import Stretch, fine_path, search_bytes
from mocapsum_core.matching.alignment.pins import Pin, checked_pins, pins_from_marks, places_of_pins
from mocapsum_core.matching.alignment.reading import Reading, best_reading
from mocapsum_core.matching.alignment.result import Alignment
from mocapsum_core.matching.alignment.time_map import joined, likeness, time_map, without_chance_matches
from mocapsum_core.matching.signals import check_comparable
from mocapsum_core.project.model import Mark
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent

FAR_LONGER = 1.6
"""Where ours lasts this many times as long as theirs, the search runs from theirs to ours."""
DANCING = 0.8
"""The activity from which a sample counts as dancing."""
SAME_DANCE, CLEARLY_SAME = 0.38, 0.47
"""The least similarity of the same dance, and the least that needs no warning."""
LEAST_SHARE, ENOUGH_S = 0.4, 30
"""The same dance matches for this share of the shorter one's dancing, or for this long."""


def align(
    take: Recording,
    other: Recording | None = None,
    *,
    dancer: str = "",
    to_dancer: str = "",
    rows: tuple[int, int] | None = None,
    to_rows: tuple[int, int] | None = None,
    mirrored: bool | None = None,
    pins: Iterable[Pin] = (),
    marks: Sequence[Mark] = (),
    to_marks: Sequence[Mark] = (),
    corrections: Corrections = NO_CORRECTIONS,
    to_corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Alignment:
    """Match two takes in time, or two dancers or two repetitions of one take.

    Tempo, facing, body size, marker set and frame rate may differ, and either may wait or do only a part.

    Parameters
    ----------
    take, other : Recording
        Without `other`, give two dancers or two ranges of `take`.
    dancer, to_dancer : str, optional
        One dancer of each; by default all together.
    rows, to_rows : (int, int), optional
        The start and stop of a range of each; by default the range that is analysed.
    mirrored : bool, optional
        Whether the other dances to the other side. By default both ways are tried.
    pins : pairs of int, optional
        Rows of `take` and of `other` that are the same moment.
    marks, to_marks : sequence of Mark, optional
        Marks of each. Those with the same label become pins.
    corrections, to_corrections : Corrections, optional
        The user's repairs of each take.
    progress : callable, optional
        Called with the share done, from 0 to 1, and the stage.

    Returns
    -------
    Alignment
        Where they are not the same dance, no row has a counterpart, and a warning says so.
    """
    is_one_take = other is None
    if other is None:
        other, to_corrections, to_marks = take, corrections, to_marks or marks
    ours = Excerpt.of(take, dancer, rows, corrections, portion(progress, 0, 0.2))
    theirs = Excerpt.of(other, to_dancer, to_rows, to_corrections, portion(progress, 0.2, 0.4))
    check_comparable(ours.performance, theirs.performance)
    if is_one_take and ours.dancers == theirs.dancers and _one_holds_the_other(ours, theirs):
        raise MocapError(
            "Say what to align with: another take, another dancer, or a second range beside the first."
        )
    given = checked_pins(pins, ours, theirs)
    make_room(search_bytes(len(ours.performance), len(theirs.performance)))
    stage = portion(progress, 0.4, 1)
    # The search allows the other dancer more slowness than speed, so a far shorter performance goes first.
    if ours.seconds <= FAR_LONGER * theirs.seconds:
        return _align(ours, theirs, mirrored, given, marks, to_marks, stage)
    backwards = [(to_row, row) for row, to_row in given]
    return _align(theirs, ours, mirrored, backwards, to_marks, marks, stage).reversed()


def _one_holds_the_other(one: Excerpt, other: Excerpt) -> bool:
    return (one.start - other.start) * (one.stop - other.stop) <= 0


def _align(
    ours: Excerpt,
    theirs: Excerpt,
    mirrored: bool | None,
    given: Sequence[Pin],
    marks: Sequence[Mark],
    to_marks: Sequence[Mark],
    progress: Progress,
) -> Alignment:
    # "Left turn" may be named after the teacher's side or after the student's own.
    sideless = [mark for mark in marks if not names_a_side(mark.label)]
    certain = [*given, *pins_from_marks(sideless, to_marks, ours, theirs, None, given)]
    reading = best_reading(ours, theirs, mirrored, certain, portion(progress, 0, 0.6))
    alignment = _aligned(ours, reading, given, portion(progress, 0.6, 0.8))
    if alignment.mirrored:
        marks = sideless
    if shared := pins_from_marks(marks, to_marks, ours, theirs, alignment.to_positions, given):
        alignment = _aligned(ours, reading, sorted([*given, *shared]), portion(progress, 0.8, 1))
    progress(1.0, "Done")
    return alignment


def _aligned(ours: Excerpt, reading: Reading, pins: Sequence[Pin], progress: Progress) -> Alignment:
    theirs = reading.theirs
    descriptors = reading.our_descriptor, reading.their_descriptor
    our_first, their_first = ours.samples.start, theirs.samples.start
    places = places_of_pins(pins, ours, theirs)
    tempo = reading.tempo
    guide = _guide(reading, places, tempo)
    pinned_samples = [(max(round(one), 0), max(round(other), 0)) for one, other in places]
    found = fine_path(*descriptors, guide, tempo, pinned_samples, progress).stretches
    matched = without_chance_matches(found, *descriptors)
    similarity, seconds = likeness(matched, *descriptors)
    our_dancing, their_dancing = (float(each.activity.sum()) / RATE for each in descriptors)
    enough = min(LEAST_SHARE * min(our_dancing, their_dancing / tempo), ENOUGH_S)
    is_same = similarity >= SAME_DANCE and seconds > enough
    if not is_same:
        similarity = likeness(found, *descriptors).similarity
        matched = found if pins else []
    parts = time_map(matched, *descriptors, tempo, places)
    in_takes = tuple(Stretch(part.ours + our_first, part.theirs + their_first) for part in parts)
    warnings = _warnings(is_same, similarity, bool(pins))
    dancing = _dancing(ours, reading.our_descriptor), _dancing(theirs, reading.their_descriptor)
    is_mirrored = reading.mirrored and bool(parts)
    return Alignment(ours, theirs, in_takes, dancing, is_mirrored, similarity, is_same, tuple(pins), warnings)


def _dancing(excerpt: Excerpt, descriptor: Descriptor) -> Array:
    """For each sample of the whole performance."""
    flags = np.zeros(len(excerpt.performance), bool)
    flags[excerpt.samples] = descriptor.activity > DANCING
    return flags


def _guide(reading: Reading, pins: Sequence[tuple[float, float]], tempo: float) -> Stretch:
    """The rough path, moved to meet the pins, and continued to both ends of our performance."""
    path = joined(reading.path.stretches or [Stretch(np.zeros(1), np.zeros(1))])
    samples = np.arange(len(reading.our_descriptor.vectors))
    beyond = samples - samples.clip(path.ours[0], path.ours[-1])
    places = np.interp(samples, *path) + tempo * beyond
    if pins:
        ours, theirs = np.array(pins).T
        places += np.interp(samples, ours, theirs - np.interp(ours, samples, places))
        # Between two pins it stays between their counterparts.
        after = ours.searchsorted(samples)
        places = places.clip(np.r_[-np.inf, theirs][after], np.r_[theirs, np.inf][after])
    return Stretch(samples, np.maximum.accumulate(places))


def _warnings(is_same: bool, similarity: float, is_pinned: bool) -> tuple[str, ...]:
    if not is_same and is_pinned:
        return (
            "As pinned, these do not look like the same dance, so the match is only as good as its pins.",
        )
    if not is_same:
        return ("These do not look like the same dance, so nothing is matched. A pin aligns them anyway.",)
    if similarity < CLEARLY_SAME:
        return ("The two are only loosely alike: check the alignment, and pin it where it is wrong.",)
    return ()
