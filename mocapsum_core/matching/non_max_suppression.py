"""Greedy non-maximum suppression: where several matches claim one place, the best one keeps it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocapsum_core.matching.search import LIKELY
from mocapsum_core.project.model import Mark, Segment, item_start
from mocapsum_core.util.progress import Progress, paced

MOST_TOGETHER = 8
"""Labels on one moment."""
LEAST_SHARE_KEPT = 0.7
"""A segment is dropped if better ones leave it less than this share of its length."""


class Candidate(NamedTuple):
    """A match, in rows of the take that was searched."""

    start: int
    stop: int
    label: str
    dancer: str
    cost: float
    confidence: float
    mirrored: bool = False
    is_example: bool = False
    """It holds its place, but is not suggested."""


def suppression_reach(examples: Sequence[Mark | Segment], least: float) -> float:
    """From `least` rows to twice that: marks that come a beat apart leave no room for another in between."""
    if len(examples) < 2:
        return least
    beat = np.quantile(np.diff(sorted(item.start for item in examples)), 0.1)
    return float(np.clip(0.4 * beat, least, 2 * least))


def labels_together(examples: Sequence[Mark | Segment], reach: float) -> set[frozenset[str]]:
    """The pairs of labels that the examples show within `reach` rows of each other."""
    ordered = sorted(examples, key=item_start)
    return {
        frozenset((first.label, second.label))
        for place, first in enumerate(ordered)
        for second in ordered[place + 1 : place + MOST_TOGETHER]
        if second.start - first.start <= reach and first.label != second.label
    }


def suppress_marks(
    candidates: list[Candidate], reach: int, together: set[frozenset[str]], progress: Progress
) -> list[Candidate]:
    """Keep one mark a dancer within `reach` rows, except for pairs of labels that go `together`."""
    kept: list[Candidate] = []
    for found in _best_first(candidates, progress):
        first = bisect_left(kept, found.start - reach, key=item_start)
        stop = bisect_left(kept, found.stop + reach, key=item_start)
        rivals = [other.label for other in kept[first:stop] if other.dancer == found.dancer]
        if found.is_example or all(frozenset((found.label, rival)) in together for rival in rivals):
            kept.insert(bisect_left(kept, found.start, key=item_start), found)
    return [found for found in kept if not found.is_example]


def suppress_segments(candidates: list[Candidate], progress: Progress) -> list[Candidate]:
    """Segments never overlap: each is trimmed to the room that better ones leave."""
    kept: list[Candidate] = []
    for found in _best_first(candidates, progress):
        place = bisect_left(kept, (found.start + found.stop) / 2, key=item_start)
        start = max(found.start, kept[place - 1].stop) if place else found.start
        stop = min(found.stop, kept[place].start) if place < len(kept) else found.stop
        if stop - start >= LEAST_SHARE_KEPT * (found.stop - found.start):
            kept.insert(place, found._replace(start=start, stop=stop))
    return [found for found in kept if not found.is_example]


def _best_first(candidates: list[Candidate], progress: Progress) -> Iterator[Candidate]:
    ordered = sorted(candidates, key=lambda found: (found.confidence < LIKELY, found.cost))
    return paced(ordered, progress, "Choosing among matches", every=4096)
