"""Evenly spaced frames: the baseline."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.keyframes.request import Request
from mocapsum_core.util.arrays import Array, even_sample


@dataclass(frozen=True, eq=False)
class EvenSpacing:
    keep: Array
    free_rows: Array
    default_count: int
    max_count: int

    def labels_at(self, count: int) -> list[str]:
        return [""] * count

    def ranked(self, count: int) -> Array:
        rows = self.free_rows[even_sample(len(self.free_rows), count - len(self.keep))]
        # Every other frame ranks above those between, and so on up, so the best few are spread out too.
        places = np.arange(1, len(rows) + 1)
        return np.concatenate([self.keep, rows[np.argsort(-(places & -places), kind="stable")]])


def select(request: Request) -> EvenSpacing:
    """One key frame a second by default, evenly spaced among the usable frames."""
    limit = request.count_limit
    default_count = min(max(round(request.seconds), len(request.keep), 1), limit)
    return EvenSpacing(np.array(request.keep, np.intp), request.free_rows, default_count, limit)
