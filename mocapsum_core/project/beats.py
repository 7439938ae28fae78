"""The counts of the music: laid out from a tempo, corrected, and read back as bar and count."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, log2

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Segment, shown_row
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import Clock
from mocapsum_core.util.arrays import Array

MAX_COUNTS_IN_BAR = 64
MOST_COUNTED = 12
"""Dancers count a longer figure in eights."""
UNEVEN_RATIO = 1.15
"""Counts that differ by less than this in length are danced evenly."""
BREAK_COUNTS = 4.5
"""A wait of more than this many counts is a break in the dance, and no long count."""


def parse_grouping(bar: str | Sequence[int]) -> tuple[int, ...]:
    """The counts of a bar in pulses: `3+2+2` is three uneven counts; `4` and `4/4` are four even ones."""
    grouping: tuple[int, ...] = ()
    if not isinstance(bar, str):
        grouping = tuple(map(int, bar))
    elif even := re.fullmatch(r"\s*(\d{1,2})\s*(?:/\s*\d{1,2}\s*)?", bar):
        grouping = (1,) * int(even[1])
    elif re.fullmatch(r"\s*\d{1,2}(?:[\s+,-]+\d{1,2})+\s*", bar):
        grouping = tuple(map(int, re.findall(r"\d+", bar)))
    if not 0 < len(grouping) <= MAX_COUNTS_IN_BAR or min(grouping) < 1:
        raise MocapError(f"{bar!r} is not a bar: give its counts as 4, or their lengths as 3+2+2.")
    return grouping


def is_uneven(grouping: tuple[int, ...]) -> bool:
    return len(set(grouping)) > 1


def uneven_bar(beats: Beats) -> tuple[int, ...] | None:
    """The bar if it is uneven, and so says where to look for counts. An even one may be only the default."""
    return beats.grouping if is_uneven(beats.grouping) else None


def format_grouping(grouping: tuple[int, ...]) -> str:
    """What `parse_grouping` reads."""
    if len(grouping) == 1 or set(grouping) == {1}:
        return str(len(grouping))
    return "+".join(map(str, grouping))


def beats_from_tempo(
    clock: Clock, first_index: int, pulses_per_minute: float, grouping: tuple[int, ...] = (1, 1, 1, 1)
) -> Beats:
    """Every count from `first_index`, which is count 1 of bar 1, to the end of the take."""
    fastest = 60 * clock.rate
    if not 0 < pulses_per_minute <= fastest:
        raise MocapError(f"The tempo must be above 0 and at most {fastest:g} pulses a minute.")
    if not grouping or min(grouping) < 1:
        raise MocapError("A bar needs at least one count, and each count at least one pulse.")
    frames_per_pulse = fastest / pulses_per_minute
    first_s = clock.time_at(first_index)
    bars = int(max(clock.duration - first_s, 0) * clock.rate / frames_per_pulse / sum(grouping)) + 1
    pulses = np.concatenate([[0], np.cumsum(np.tile(grouping, bars))])
    # Each count is rounded by itself, so the error never builds up.
    indices = first_index + np.floor(pulses * frames_per_pulse + 0.5)
    if clock.times is not None:
        indices = np.unique(np.floor(clock.positions_at(first_s + pulses * 60 / pulses_per_minute) + 0.5))
    return Beats(tuple(indices[indices < clock.length].astype(int).tolist()), tuple(grouping))


def counts_a_minute(beats: Beats, clock: Clock) -> float:
    """The usual tempo, leaving out breaks; 0 for fewer than two counts."""
    counts = beats.indices
    lengths = [
        clock.time_at(stop) - clock.time_at(start)
        for number, (start, stop) in enumerate(pairwise(counts))
        if not _is_break(counts, number)
    ]
    return 60 * len(lengths) / sum(lengths) if lengths else 0.0


def carrying_beats(media: Sequence[MediaLink], path: str | None) -> tuple[MediaLink, ...]:
    """The links, with the beats tied to the file at `path` alone. With None they are tied to the motion."""
    return tuple(structs.replace(link, carries_beats=link.path == path) for link in media)


def beat_carrier(media: Sequence[MediaLink]) -> MediaLink | None:
    """The file that the beats were set against.

    Where that is not recorded, it is taken to be the only file that it can have been.
    """
    recorded = [link for link in media if link.carries_beats]
    if recorded:
        return recorded[0]
    possible = [link for link in media if link.carries_beats is None]
    return possible[0] if len(possible) == 1 else None


def moved_beats(beats: Beats, old: MediaLink, new: MediaLink, clock: Clock) -> Beats:
    """The beats at the same moments of a file that was lined up anew.

    Those that leave the take are kept, so that bars keep their numbers and moving back restores them.
    """

    def moved(row: int) -> int:
        return clock.index_at_time(new.take_time(old.media_time(clock.time_at(row))))

    return mapped_beats(beats, moved)


def mapped_beats(beats: Beats, new_row: Callable[[int], int]) -> Beats:
    """The beats on other rows. Two that land on one row become one."""
    indices = tuple(dict.fromkeys(map(new_row, beats.indices)))
    count_one = None if beats.count_one is None else new_row(beats.count_one)
    return Beats(indices, beats.grouping, count_one)


def with_count_one(beats: Beats, row: int, *, shift: bool) -> Beats:
    """Number the counts from the one nearest to `row`, keeping those before it.

    With `shift` they all move, so that this one lies on `row`. In a break, or far outside them, none moves.
    """
    if not beats.indices:
        return Beats((row,), beats.grouping, row)
    number = _nearest(beats.indices, row)
    grouping = _as_danced(beats, number)
    numbered = Beats(beats.indices, grouping, beats.indices[number])
    if not shift or _position(beats, row) is None:
        return numbered
    offset = row - beats.indices[number]
    return mapped_beats(numbered, lambda each: each + offset)


def counted_by_figures(beats: Beats, figures: Sequence[Segment]) -> Beats:
    """Even counts, numbered so that most figures begin on 1, in a bar that most of them fill."""
    counted = [each for each in figures if _position(beats, shown_row(each)) is not None]
    if not counted or is_uneven(beats.grouping):
        return beats
    starts = np.array([_nearest(beats.indices, figure.start) for figure in counted])
    bar = _bar_filled(counted, np.diff(starts)) or len(beats.grouping)
    places = starts % bar
    first = starts[places == np.bincount(places).argmax()][0]
    return Beats(beats.indices, (1,) * bar, beats.indices[first])


def _bar_filled(figures: Sequence[Segment], lengths: Array) -> int | None:
    """One round of the most danced figure or eight counts, whichever more lengths fill; or else four."""
    if len(lengths) < 2:
        return None
    danced: Counter[int] = Counter()
    for figure, length in zip(figures, lengths.tolist(), strict=False):
        if figure.repeats:
            danced[length // figure.repeats] += length

    def filled(bar: int) -> float:
        return float(np.mean(lengths % bar == 0))

    # Four fits wherever eight does, so it would always win.
    rounds = [bar for bar, _ in danced.most_common(1) if 2 < bar <= MOST_COUNTED and bar != 4]
    best = max([*rounds, 8], key=filled)
    return next((bar for bar in (best, 4) if filled(bar) > 0.5), None)


def _as_danced(beats: Beats, first: int) -> tuple[int, ...]:
    """The rotation of the bar that fits the counts' lengths, if a bar begins at count number `first`."""
    grouping = beats.grouping
    if not _has_an_uneven_bar(beats) or belies_its_bar(beats):
        return grouping
    usual = _usual_lengths(beats, first)
    rotations = [grouping[turn:] + grouping[:turn] for turn in range(len(grouping))]
    return max(rotations, key=lambda rotation: float(usual @ rotation))


def belies_its_bar(beats: Beats) -> bool:
    """Whether the bar is uneven, but its counts are evenly spaced."""
    if not _has_an_uneven_bar(beats):
        return False
    usual = _usual_lengths(beats, 0)
    return bool(usual.max() < UNEVEN_RATIO * usual.min())


def _has_an_uneven_bar(beats: Beats) -> bool:
    """With enough counts to measure a whole one."""
    return is_uneven(beats.grouping) and len(beats.indices) > len(beats.grouping)


def _usual_lengths(beats: Beats, first: int) -> Array:
    """Of each count of a bar, if one begins at count number `first`."""
    lengths = np.diff(beats.indices)
    places = (np.arange(len(lengths)) - first) % len(beats.grouping)
    return np.array([np.median(lengths[places == place]) for place in range(len(beats.grouping))])


def halved(beats: Beats) -> Beats:
    """Every other count, count 1 among them."""
    if is_uneven(beats.grouping):
        raise MocapError("The counts of an uneven bar cannot be halved. Make the bar even first.")
    first = _chosen_one(beats)
    return Beats(beats.indices[first % 2 :: 2], beats.grouping, beats.indices[first])


def doubled(beats: Beats) -> Beats:
    """A new count halfway through each. The counts of an uneven bar are split into its pulses instead."""
    uneven = is_uneven(beats.grouping)
    counts = beats.indices
    rows = set(counts)
    for number, (start, stop) in enumerate(pairwise(counts)):
        parts = beats.grouping[place_of(beats, number)[1] - 1] if uneven else 2
        if not _is_break(counts, number):
            rows.update(start + round((stop - start) * part / parts) for part in range(1, parts))
    grouping = (1,) * sum(beats.grouping) if uneven else beats.grouping
    return Beats(tuple(sorted(rows)), grouping, counts[_chosen_one(beats)])


def with_bar(beats: Beats, grouping: tuple[int, ...]) -> Beats:
    """The counts in another bar. Even ones, 7 to a bar, are gathered into an uneven bar of 7 pulses."""
    if not (beats.indices and is_uneven(grouping) and beats.grouping == (1,) * sum(grouping)):
        return structs.replace(beats, grouping=grouping)
    starts = set(accumulate(grouping[:-1], initial=1))
    kept = [row for number, row in enumerate(beats.indices) if place_of(beats, number)[1] in starts]
    return Beats(tuple(kept), grouping, beats.indices[_chosen_one(beats)])


def only(beats: Beats, kept: Callable[[int], bool]) -> Beats:
    """Only the counts whose rows are `kept`. If the chosen count 1 goes, the next count 1 takes over."""
    numbers = [number for number, row in enumerate(beats.indices) if kept(row)]
    ones = (beats.indices[number] for number in numbers if place_of(beats, number)[1] == 1)
    stays = beats.count_one is None or (bool(numbers) and kept(beats.indices[_chosen_one(beats)]))
    count_one = beats.count_one if stays else next(ones, None)
    return Beats(tuple(beats.indices[number] for number in numbers), beats.grouping, count_one)


def _chosen_one(beats: Beats) -> int:
    """The number of the count that was chosen as a count 1."""
    if beats.count_one is None or not beats.indices:
        return 0
    return _nearest(beats.indices, beats.count_one)


def pickup(beats: Beats) -> int:
    """How many counts come before bar 1, which is the first whole bar wherever count 1 was chosen."""
    return _chosen_one(beats) % (len(beats.grouping) or 1)


def place_of(beats: Beats, number: int) -> tuple[int, int]:
    """The bar and count of `beats.indices[number]`. The bar before bar 1 is bar 0."""
    bar, count = divmod(number - pickup(beats), len(beats.grouping) or 1)
    return bar + 1, count + 1


def count_spans(beats: Beats) -> list[tuple[int, int]]:
    """The start and stop of each count. The last, and one before a break, last as long as the one before."""
    counts = beats.indices
    spans = []
    length = 1
    for number, start in enumerate(counts):
        if number + 1 < len(counts):
            wait = counts[number + 1] - start
            length = min(length, wait) if _is_break(counts, number) else wait
        spans.append((start, start + length))
    return spans


def ruled_counts(beats: Beats, start: float, stop: float, least_rows: float) -> range:
    """The numbers of the counts between two rows that a ruler marks, if marks must lie `least_rows` apart.

    They are a whole part of a bar apart, or a power of two of bars, in step with count 1 of bar 1.
    """
    first, last = bisect_left(beats.indices, start), bisect_left(beats.indices, stop)
    around = beats.indices[max(first - 1, 0) : last + 1]
    if len(around) < 2:
        return range(first, last)
    least = least_rows / max(float(np.median(np.diff(around))), 1)
    bar = len(beats.grouping) or 1
    parts = (step for step in range(1, bar) if bar % step == 0 and step >= least)
    step = next(parts, None) or bar * 2 ** max(ceil(log2(least / bar)), 0)
    return range(first + (pickup(beats) - first) % step, last, step)


def bar_and_count(beats: Beats, index: int) -> tuple[int, int] | None:
    """The bar and count nearest to `index`; None over half a count outside the beats, or in a break."""
    position = _position(beats, index)
    return None if position is None else place_of(beats, _nearest(beats.indices, index))


def nearest_count(beats: Beats, index: int) -> int | None:
    """The row of the count that `bar_and_count` names."""
    return None if _position(beats, index) is None else beats.indices[_nearest(beats.indices, index)]


def count_text(beats: Beats, row: int) -> str:
    """The nearest count or half count as a dancer says it: "3", "3 &", or "" where there are no counts."""
    said = said_at(beats, row)
    return said[1] if said else ""


def said_at(beats: Beats, row: int) -> tuple[int, str] | None:
    """The bar of `row`, and its `count_text`."""
    position = _position(beats, row)
    if position is None:
        return None
    number, is_half = divmod(floor(2 * position + 0.5), 2)
    bar, count = place_of(beats, number)
    return bar, f"{count} &" if is_half else str(count)


def _position(beats: Beats, row: int) -> float | None:
    """How many counts `row` lies after the first, with a fraction."""
    counts = beats.indices
    if not counts:
        return None
    number = _nearest(counts, row)
    offset = row - counts[number]
    if offset == 0:
        return number
    # Beyond an end, or in a break, a count is taken to last as long as the one on its other side.
    this_side, other_side = (number - 1, number) if offset < 0 else (number, number - 1)
    for side in (this_side, other_side):
        if 0 <= side < len(counts) - 1 and not _is_break(counts, side):
            share = offset / (counts[side + 1] - counts[side])
            return number + share if abs(share) <= 0.5 else None
    return None


def _is_break(counts: tuple[int, ...], number: int) -> bool:
    """Whether the dance pauses after this count."""
    around = counts[max(number - 1, 0) : number + 3]
    shortest = min(after - before for before, after in pairwise(around))
    return counts[number + 1] - counts[number] > BREAK_COUNTS * shortest


def _nearest(counts: tuple[int, ...], index: int) -> int:
    after = min(bisect_left(counts, index), len(counts) - 1)
    return after - 1 if after and index - counts[after - 1] <= abs(counts[after] - index) else after
