"""The counts of the music: laid out from a tempo, and read back as bar and count."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import Clock

MAX_COUNTS_IN_BAR = 64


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
    in_file = [old.media_time(clock.time_at(index)) for index in beats.indices]
    indices = tuple(clock.index_at_time(new.take_time(seconds)) for seconds in in_file)
    return structs.replace(beats, indices=indices)


def bar_and_count(beats: Beats, index: int) -> tuple[int, int] | None:
    """The bar and count, both from 1, nearest to `index`; None over half a count outside the beats."""
    counts = beats.indices
    if not counts:
        return None
    lead_in, run_out = (counts[1] - counts[0], counts[-1] - counts[-2]) if len(counts) > 1 else (0, 0)
    if not counts[0] - lead_in / 2 <= index <= counts[-1] + run_out / 2:
        return None
    bar, count = divmod(_nearest(counts, index), len(beats.grouping) or 1)
    return bar + 1, count + 1


def _nearest(counts: tuple[int, ...], index: int) -> int:
    after = min(bisect_left(counts, index), len(counts) - 1)
    return after - 1 if after and index - counts[after - 1] <= abs(counts[after] - index) else after
