"""Hierarchical SMRS: representatives cut the take into intervals, and SMRS runs again inside an interval.

The paper gives no stopping rule. Ours always splits the interval that is worst rebuilt from its ends.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocapsum_core.features.rebuild import rebuild_errors
from mocapsum_core.keyframes.request import Split
from mocapsum_core.keyframes.smrs import representatives, row_norms
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

HUGGING_SHARE = 0.15
STAGE = "Splitting intervals"


@dataclass(frozen=True)
class Rules:
    """Lengths are in samples."""

    alpha: float = 5.0
    error: float = 0.7
    """The count is enough once the rebuild error is this share of the samples' own spread."""
    shortest: int = 2
    """No shorter interval is split."""
    margin: int = 1
    """Representatives stay this far from an interval's ends and from each other; less in a short interval."""


@dataclass(frozen=True)
class SplitTree:
    splits: tuple[Split, ...]
    """In the order in which they were made, with positions among the samples."""
    enough: int
    """How many keys had been found when the error level was reached."""

    @property
    def order(self) -> list[int]:
        return [key for split in self.splits for key in split.keys]


def hierarchy(
    samples: Array, count: int, rules: Rules, cuts: Sequence[int] = (), progress: Progress = silent
) -> SplitTree:
    """Split the interval that is worst rebuilt from its ends, until there are `count` keys besides `cuts`."""
    waiting: list[tuple[float, int, int, int, int, int]] = []
    splits: list[Split] = []
    found = 0
    enough = None
    done = 0.0

    def tick(_: float, stage: str) -> None:
        progress(done, STAGE)

    def add_intervals(ends: Sequence[int], depth: int, parent: int) -> float:
        total = 0.0
        for start, end in pairwise(ends):
            errors = rebuild_errors(samples[start : end + 1], np.array([0]), progress=tick)
            error = float(errors.sum())
            total += error
            if end - start >= max(rules.shortest, 2) and error > 0:
                worst = start + 1 + int(errors[1:-1].argmax())
                heapq.heappush(waiting, (-error, start, end, worst, depth, parent))
        return total

    level = rules.error**2 * len(samples) * samples[:: 1 + len(samples) // 5000].var(0, dtype=float).sum()
    remaining = add_intervals(sorted({0, *cuts, len(samples) - 1}), 0, -1)
    while waiting and found < count:
        if enough is None and remaining <= level and (found or cuts):
            enough = found
        negated_error, start, end, worst, depth, parent = heapq.heappop(waiting)
        keys = [start + key for key in _inner_keys(samples[start : end + 1], rules, tick)] or [worst]
        remaining += negated_error + add_intervals(sorted([start, *keys, end]), depth + 1, len(splits))
        splits.append(Split(start, end, tuple(keys), depth, parent))
        found += len(keys)
        # Each level of the tree costs about the same, and multiplies the keys.
        done = min(float(np.log1p(found) / np.log1p(count) + found / count) / 2, 1.0)
    return SplitTree(tuple(splits), found if enough is None else enough)


def _inner_keys(interval: Array, rules: Rules, progress: Progress) -> list[int]:
    margin = max(1, min(rules.margin, round(HUGGING_SHARE * len(interval))))
    taken = [0, len(interval) - 1]
    for key in representatives(interval, row_norms(interval, rules.alpha, progress)).tolist():
        if all(abs(key - other) >= margin for other in taken):
            taken.append(key)
    return taken[2:]
