"""Where several examples claim the same place, the one whose surroundings fit best keeps it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mocapsum_core.matching.confidence import LIKELY
from mocapsum_core.project.model import Mark, Segment, item_start
from mocapsum_core.util.progress import Progress, blocks

MOST_TOGETHER = 8
"""Labels on one moment."""
LEAST_LEFT = 0.7
"""A segment that would lose more than the rest of its length to better ones is dropped."""


class Candidate(NamedTuple):
    start: int
    stop: int
    label: str
    dancer: str
    cost: float
    confidence: float
    mirrored: bool = False
    given: bool = False
    """An example itself, which holds its place but is not suggested."""

    def fields(self, source: str) -> dict[str, Any]:
        """What its mark or segment records."""
        return {
            "label": self.label,
            "dancer": self.dancer,
            "note": "mirrored" if self.mirrored else "",
            "confidence": round(self.confidence, 3),
            "origin": "computed",
            "source": source,
        }


def _strongest_first(candidates: list[Candidate], progress: Progress) -> Iterator[Candidate]:
    ordered = sorted(candidates, key=lambda found: (found.confidence < LIKELY, found.cost))
    for block in blocks(len(ordered), progress, "Settling rival matches"):
        yield from ordered[block]


def settle_marks(
    candidates: list[Candidate],
    examples: Sequence[Mark | Segment],
    reach: int,
    scale: float,
    progress: Progress,
) -> list[Candidate]:
    """One mark a dancer within `reach` rows, but for labels that the examples show to come closer together.

    `scale` turns the examples' rows into the candidates'.
    """
    ordered = sorted(examples, key=item_start)
    if len(ordered) > 1:
        # Marks that come a beat apart leave no room for another between them.
        beat = scale * np.quantile(np.diff([item.start for item in ordered]), 0.1)
        reach = int(np.clip(0.4 * beat, reach, 2 * reach))
    companions = {
        frozenset((first.label, second.label))
        for place, first in enumerate(ordered)
        for second in ordered[place + 1 : place + MOST_TOGETHER]
        if (second.start - first.start) * scale <= 2 * reach and first.label != second.label
    }
    kept: list[Candidate] = []
    for found in _strongest_first(candidates, progress):
        near = kept[
            bisect_left(kept, found.start - reach, key=item_start) : bisect_left(
                kept, found.stop + reach, key=item_start
            )
        ]
        if found.given or all(
            other.dancer != found.dancer or frozenset((found.label, other.label)) in companions
            for other in near
        ):
            kept.insert(bisect_left(kept, found.start, key=item_start), found)
    return [found for found in kept if not found.given]


def settle_segments(candidates: list[Candidate], progress: Progress) -> list[Candidate]:
    """Segments never overlap: each is trimmed to the room that better ones leave."""
    kept: list[Candidate] = []
    for found in _strongest_first(candidates, progress):
        place = bisect_left(kept, (found.start + found.stop) / 2, key=item_start)
        start = max(found.start, kept[place - 1].stop) if place else found.start
        stop = min(found.stop, kept[place].start) if place < len(kept) else found.stop
        if stop - start >= LEAST_LEFT * (found.stop - found.start):
            kept.insert(place, found._replace(start=start, stop=stop))
    return [found for found in kept if not found.given]
