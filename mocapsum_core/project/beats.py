"""The counts of the music: laid out from a tempo, and read back as bar and count."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import floor

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import Clock

MAX_COUNTS_IN_BAR = 64
BREAK_COUNTS = 3.5
"""A wait of more than this many counts is a break in the dance, and no long count."""


def parse_grouping(text: str) -> tuple[int, ...]:
    """The counts of a bar in pulses: `3+2+2` is three uneven counts; `4` and `4/4` are four even ones."""
    grouping: tuple[int, ...] = ()
    if even := re.fullmatch(r"\s*(\d{1,2})\s*(?:/\s*\d{1,2}\s*)?", text):
        grouping = (1,) * int(even[1])
    elif re.fullmatch(r"\s*\d{1,2}(?:[\s+,-]+\d{1,2})+\s*", text):
        grouping = tuple(map(int, re.findall(r"\d+", text)))
    if not 0 < len(grouping) <= MAX_COUNTS_IN_BAR or 0 in grouping:
        raise MocapError(f"{text!r} is not a bar: give its counts as 4, or their lengths as 3+2+2.")
    return grouping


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
    bars = int(max(clock.length - first_index, 0) / frames_per_pulse / sum(grouping)) + 1
    pulses = np.concatenate([[0], np.cumsum(np.tile(grouping, bars))])
    # Each count is rounded by itself, so the error never builds up.
    indices = first_index + np.floor(pulses * frames_per_pulse + 0.5)
    return Beats(tuple(indices[indices < clock.length].astype(int).tolist()), tuple(grouping))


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


def pickup(beats: Beats) -> int:
    """How many counts come before count 1 of bar 1."""
    if beats.count_one is None or not beats.indices:
        return 0
    return _nearest(beats.indices, beats.count_one)


def place_of(beats: Beats, number: int) -> tuple[int, int]:
    """The bar and count of `beats.indices[number]`. The bar before bar 1 is bar 0."""
    bar, count = divmod(number - pickup(beats), len(beats.grouping) or 1)
    return bar + 1, count + 1


def bar_and_count(beats: Beats, index: int) -> tuple[int, int] | None:
    """The bar and count nearest to `index`; None over half a count outside the beats, or in a break."""
    position = _position(beats, index)
    return None if position is None else place_of(beats, _nearest(beats.indices, index))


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
    around = counts[max(number - 1, 0) : number + 2]
    lengths = [after - before for before, after in pairwise(around)]
    if not lengths:
        return None
    length = lengths[0] if offset < 0 else lengths[-1]
    if length > BREAK_COUNTS * min(lengths):
        length = min(lengths)
    return number + offset / length if abs(offset) <= length / 2 else None


def _nearest(counts: tuple[int, ...], index: int) -> int:
    after = min(bisect_left(counts, index), len(counts) - 1)
    return after - 1 if after and index - counts[after - 1] <= abs(counts[after] - index) else after
