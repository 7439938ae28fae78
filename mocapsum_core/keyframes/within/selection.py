"""Key poses to a tolerance, found a window at a time so that time and memory grow with the take's length."""

from functools import partial

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.request import Ranking, Request
from mocapsum_core.keyframes.within.playback import Playback, watched_points
from mocapsum_core.keyframes.within.spans import fewest_keys
from mocapsum_core.util.arrays import Array

WINDOW = 8192
"""Rows."""
UNSETTLED_KEYS = 16
"""A window's last keys were placed to reach its arbitrary end, so the next window finds them again."""


def select(request: Request) -> Ranking:
    """Every key is needed, so the selection has one count only, and its order says nothing."""
    take, settings = request.take, request.settings
    if take.kind != "points":
        raise MocapError(f"A distance in metres needs joints or markers, and {take.name} has {take.kind}.")
    points = watched_points(take, request.cleaned, settings["dancer"], settings["part"])
    fixed = _fixed_rows(request)
    start, stop = int(fixed[0]), int(fixed[-1]) + 1
    keys = [start]
    while keys[-1] < stop - 1:
        first = keys[-1]
        rows = np.arange(first, min(first + WINDOW, stop))
        playback = Playback(request.take, request.cleaned, points, rows)
        fixed_here = np.union1d(np.intersect1d(fixed, rows), rows[[0, -1]]) - first
        tick = partial(request.progress, (first - start) / (stop - start), "Finding the fewest key poses")
        found = fewest_keys(fixed_here, playback.errors, settings["within"], tick)
        settled = found if rows[-1] == stop - 1 else _settled(found)
        keys += rows[settled[1:]].tolist()
    order = list(dict.fromkeys([*request.keep, *keys]))
    return Ranking(np.array(order, np.intp), len(order))


def _fixed_rows(request: Request) -> Array:
    """The ends of the range, and the kept rows.

    An animation plays every frame from its first key to its last. So none is passed over as unusable or as
    mere waiting, and the way to a kept row outside the range is keyed too.
    """
    start, stop = analysed_rows(request.take, request.corrections)
    start, stop = max(start, request.settings["start"] or 0), min(stop, request.settings["stop"] or stop)
    return np.unique([start, stop - 1, *request.keep])


def _settled(keys: Array) -> Array:
    """The keys of a window that stay. They reach at least its middle, so two windows at most search a row."""
    past_middle = int(keys.searchsorted(keys[-1] // 2)) + 1
    return keys[: max(len(keys) - UNSETTLED_KEYS, past_middle)]
