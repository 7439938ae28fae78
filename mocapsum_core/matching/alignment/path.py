"""The warping path between two descriptors: local alignment with gaps (Smith and Waterman, 1981).

The steps are those of `warping.py`. A stretch of the path earns its similarity above `PAR`, and may end and
begin anywhere at a price, so that one dancer can wait, start late or leave a part out. Long takes are first
aligned coarsely, and then finely within a band around that path (Müller, Mattes and Kurth, 2006).
"""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.descriptor import Descriptor
from mocapsum_core.matching.warping import STRIDE, arrivals, warp_penalties
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

LONGEST_STEP = 3 * STRIDE
"""The other dancer may take from half to three times as long."""
PAR = 0.1
"""A row earns its similarity less this. Two dancers who both keep still earn a little."""
BEGINNING = 6.0
"""The price of each stretch, which is what about a second of good matches earns."""
LOOSE, FIRM = 0.1, 0.24
"""The price of a row at half or twice the usual tempo: before that tempo is known, and after."""
PIN = 1000.0
"""What a path earns by meeting a pin."""
BAND_S = 10
"""The fine path keeps within this time of the rough one."""
FEW_CELLS, MOST_CELLS = 2e6, 48e6
"""The rough search is pooled down to the first where that is harmless, and to the second in any case."""
HARMLESS_FACTOR = 3
"""Pooling this many samples still shows each beat."""


class Stretch(NamedTuple):
    """Our samples and theirs, both rising."""

    ours: Array
    theirs: Array


class Path(NamedTuple):
    stretches: list[Stretch]
    gain: float


def search_bytes(our_samples: int, their_samples: int) -> int:
    """About the most memory that a search takes: a total and a flag for each cell."""
    return 9 * int(min(our_samples * their_samples / STRIDE / HARMLESS_FACTOR**2, MOST_CELLS))


def rough_path(ours: Descriptor, theirs: Descriptor, progress: Progress) -> Path:
    """Over all pairs of moments, pooled as much as their number demands."""
    cells = len(ours.vectors) * len(theirs.vectors) / STRIDE
    factor = max(min(ceil(sqrt(cells / FEW_CELLS)), HARMLESS_FACTOR), ceil(sqrt(cells / MOST_CELLS)))
    ours, theirs = ours.pooled(factor), theirs.pooled(factor)
    lows = np.zeros(len(ours.vectors[::STRIDE]), np.intp)
    penalties = LOOSE * warp_penalties(LONGEST_STEP)
    path = _Search(ours, theirs, lows, len(theirs.vectors), penalties, ()).best(progress)
    return Path([Stretch(factor * each.ours, factor * each.theirs) for each in path.stretches], path.gain)


def fine_path(
    ours: Descriptor,
    theirs: Descriptor,
    guide: Stretch,
    tempo: float,
    pins: Sequence[tuple[int, int]],
    progress: Progress,
) -> Path:
    """Sample by sample, near the `guide` and through the `pins`. `tempo` is their samples to one of ours."""
    width = min(2 * BAND_S * RATE, len(theirs.vectors))
    centres = np.interp(np.arange(0, len(ours.vectors), STRIDE), *guide)
    lows = (centres - width / 2).clip(0, len(theirs.vectors) - width).astype(np.intp)
    penalties = FIRM * warp_penalties(LONGEST_STEP, tempo)
    return _Search(ours, theirs, lows, width, penalties, pins).best(progress)


class _Search:
    """Row `r` is our sample `STRIDE * r`, and is tried at `width` of their samples from `lows[r]`."""

    def __init__(
        self,
        ours: Descriptor,
        theirs: Descriptor,
        lows: Array,
        width: int,
        penalties: Array,
        pins: Sequence[tuple[int, int]],
    ) -> None:
        self._ours = _with_stillness(ours)[::STRIDE]
        self._theirs = _with_stillness(theirs)
        self._lows = lows
        self._width = width
        self._penalties = penalties
        self._pins = {sample // STRIDE: place for sample, place in pins}
        self._totals = np.empty((len(lows), width))
        """The least cost of a path that ends in each cell. An hour's sum is too large for float32."""
        self._begins = np.empty((len(lows), width), bool)
        """Whether that path's last stretch begins there."""

    def best(self, progress: Progress) -> Path:
        self._accumulate(progress)
        least = self._totals.min(axis=1)
        stretches = []
        row, place = len(self._lows), len(self._theirs)
        while end := self._best_before(row, place, least):
            stretches.append(self._trace_back(*end))
            row, place = stretches[-1].ours[0] // STRIDE, stretches[-1].theirs[0]
        return Path(stretches[::-1], -min(float(least.min()), 0))

    def _accumulate(self, progress: Progress) -> None:
        width = self._width
        previous = np.full(LONGEST_STEP + len(self._theirs), np.inf)
        # The least cost of whole stretches that end before each of their samples, in the rows so far.
        finished = np.zeros(len(self._theirs) + 1)
        options = np.empty((LONGEST_STEP, width))
        low = 0
        for block in blocks(len(self._lows), progress, "Aligning", 64):
            offset = self._lows[block.start]
            costs = PAR - self._ours[block] @ self._theirs[offset : self._lows[block.stop - 1] + width].T
            for row in range(block.start, block.stop):
                last_low, low = low, int(self._lows[row])
                high = low + width
                finished[last_low + width + 1 : high + 1] = finished[last_low + width]
                arrivals(previous[low : high + LONGEST_STEP], self._penalties, options)
                continued, begun = options.min(0), finished[low:high] + BEGINNING
                np.less(begun, continued, out=self._begins[row])
                totals = np.minimum(begun, continued, out=self._totals[row])
                totals += costs[row - block.start, low - offset : high - offset]
                if low <= self._pins.get(row, -1) < high:
                    totals[self._pins[row] - low] -= PIN
                previous[LONGEST_STEP + last_low : LONGEST_STEP + low] = np.inf
                previous[LONGEST_STEP + low : LONGEST_STEP + high] = totals
                ended = finished[low + 1 : high + 1]
                np.minimum(ended, np.minimum.accumulate(totals), out=ended)

    def _trace_back(self, last_row: int, place: int) -> Stretch:
        row = last_row
        places = [place]
        steps = np.arange(1, LONGEST_STEP + 1)
        while not self._begins[row, place - self._lows[row]]:
            row -= 1
            columns = place - steps - self._lows[row]
            options = self._totals[row].take(columns, mode="clip") + self._penalties
            options[(columns < 0) | (columns >= self._width)] = np.inf
            place -= int(steps[options.argmin()])
            places.append(place)
        return Stretch(STRIDE * np.arange(row, last_row + 1), np.array(places[::-1]))

    def _best_before(self, row: int, place: int, least: Array) -> tuple[int, int] | None:
        """The cheapest cell before this one in both takes, if any is better than no path at all."""
        cell, cost = None, 0.0
        bounds = least[:row].copy()
        # A row's least cost bounds that of any part of it, so few rows need a look.
        while row and bounds[earlier := int(bounds.argmin())] < cost:
            bounds[earlier] = np.inf
            totals = self._totals[earlier, : max(place - self._lows[earlier], 0)]
            if len(totals) and totals.min() < cost:
                cell, cost = (earlier, int(self._lows[earlier] + totals.argmin())), float(totals.min())
        return cell


def _with_stillness(descriptor: Descriptor) -> Array:
    stillness = np.float32(sqrt(1.1 * PAR)) * (1 - descriptor.activity)
    return np.asarray(np.c_[descriptor.vectors, stillness], np.float32)
