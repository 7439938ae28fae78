"""Key poses to a tolerance, found a window at a time so that time and memory grow with the take's length."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.animation import spans_at
from mocapsum_core.features.rebuild import ShownError
from mocapsum_core.keyframes.request import Request
from mocapsum_core.keyframes.within.playback import Playback
from mocapsum_core.keyframes.within.spans import fewest_keys
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import blocks

WINDOW = 8192
"""Rows."""
UNSETTLED_KEYS = 16
"""A window's last keys were placed to reach its arbitrary end, so the next window finds them again."""


@dataclass(frozen=True, eq=False)
class Reduction:
    """A selection that has one count only, since every one of its keys is needed."""

    order: Array
    """The kept rows, and then the others in order of time."""
    error: ShownError
    """In world space."""

    @property
    def default_count(self) -> int:
        return len(self.order)

    @property
    def max_count(self) -> int:
        return len(self.order)

    def ranked(self, count: int) -> Array:
        return self.order

    def labels_at(self, count: int) -> list[str]:
        return [""] * count


def select(request: Request) -> Reduction:
    _check_settings(request)
    start, stop = _rows(request)
    keys = [start]
    errors: list[tuple[int, ShownError]] = []
    size = WINDOW
    while keys[-1] < stop - 1:
        first, end = keys[-1], min(keys[-1] + size, stop)
        playback = Playback(request, first, end)
        fixed = np.array([first, *(row for row in request.keep if first < row < end - 1), end - 1]) - first
        tick = partial(request.progress, (first - start) / (stop - start), "Finding the fewest key poses")
        found = fewest_keys(fixed, playback.errors, request.settings["within"], tick)
        settled = found if end == stop else found[:-UNSETTLED_KEYS]
        if end < stop and (len(settled) < 2 or settled[-1] < size // 2):
            size *= 2
            continue
        keys += (first + settled[1:]).tolist()
        errors += _errors(playback, settled)
        size = WINDOW
    order = list(dict.fromkeys([*request.keep, *keys]))
    return Reduction(np.array(order, np.intp), _pooled(errors))


def _check_settings(request: Request) -> None:
    take = request.take
    if take.kind != "points":
        raise MocapError(f"A distance in metres needs joints or markers, and {take.name} has {take.kind}.")
    for name in ("count", "distinct", "per_pattern"):
        if request.settings[name]:
            raise MocapError(f"With within, the distance decides the key poses: leave out {name}.")


def _rows(request: Request) -> tuple[int, int]:
    """An animation plays all of its range, so no frame is passed over as unusable or as mere waiting."""
    start, stop = analysed_rows(request.take, request.corrections)
    return max(start, request.settings["start"] or 0), min(stop, request.settings["stop"] or stop)


def _errors(playback: Playback, keys: Array) -> list[tuple[int, ShownError]]:
    """The error of each block of rows, with its length."""
    errors = []
    for block in blocks(int(keys[-1])):
        rows = np.arange(block.start, block.stop)
        before, after, _ = spans_at(keys, rows)
        distances = playback.joint_distances(keys[before], keys[after], rows)
        errors.append((len(rows), ShownError(float(distances.mean()), float(distances.max()))))
    return errors


def _pooled(errors: list[tuple[int, ShownError]]) -> ShownError:
    if not errors:
        return ShownError(0.0, 0.0)
    mean = np.average([error.mean for _, error in errors], weights=[length for length, _ in errors])
    return ShownError(float(mean), max(error.worst for _, error in errors))
