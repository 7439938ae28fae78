"""Query by example: the best matches of one pose or stretch in any take, on one scale of similarity."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.matching.performance import Performance
from mocapsum_core.matching.search import LEAST_PROMINENCE, MIRROR_HANDICAP, prominent_minima, warp
from mocapsum_core.matching.signals import Names, Space, shared_names
from mocapsum_core.matching.templates import LEAD_IN, TemplateShape, mean_template
from mocapsum_core.matching.warping import median_distance
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn

LEAST_SCALE = 0.05
"""In body sizes, over all points. It keeps similarities apart when the example's own take hardly moves."""
APART_S = 0.5
"""Two poses of a take that are nearer in time than this are one match."""
MOST_OVERLAP = 0.3
"""So are two stretches that share more than this of the shorter one."""


class Hit(NamedTuple):
    """A match, in rows of the take that was searched."""

    start: int
    stop: int
    dancer: str
    mirrored: bool
    similarity: float


class _Prepared(NamedTuple):
    """The example, for the takes that share certain points with its own."""

    space: Space
    shape: TemplateShape
    templates: list[Array]
    """As it is, and then mirrored if that is asked for."""
    median: float
    """Its `median_distance` in its own take, which sets the penalties of warping in every take."""
    ordinary: float
    """The cost of an ordinary moment of its own take."""


class Query:
    """The example at rows `start` to `stop` of `source`.

    Its space and its scale come from its own take alone, so a match's similarity does not depend on which
    other takes are searched.
    """

    def __init__(self, source: Performance, start: int, stop: int, mirrored: bool) -> None:
        if source.lost[start:stop].all():
            raise MocapError("The example lies where the dancer was not captured.")
        self.example = Hit(start, stop, source.dancer, False, 1.0)
        self._source, self._mirrored = source, mirrored
        self._prepared: dict[Names, _Prepared] = {}
        # Whatever is wrong with the example is said once, and not for each take.
        self._prepared_for(source)

    def best_in(self, take: Performance, count: int, is_own: bool, progress: Progress) -> list[Hit]:
        """Up to `count` matches at different places, best first. Its own take leaves the example out."""
        found = [
            hit
            for target, stage in in_turn(self._counterparts(take.ordered_like(self._source)), progress)
            for hit in self._hits(target, stage)
        ]
        kept = [self.example] if is_own else []
        for hit in sorted(found, key=lambda each: -each.similarity):
            if len(kept) == count + is_own:
                break
            if not any(_coincide(hit, other, take.clock.rate) for other in kept):
                kept.append(hit)
        return kept[is_own:]

    def _counterparts(self, take: Performance) -> list[Performance]:
        """One dancer's example is sought in the dancer of that name, or else in each."""
        if len(self._source.bodies) != 1 or len(take.everyone) < 2:
            return [take]
        (body,) = self._source.bodies
        names = [body.name] if body.name in take.dancer_names else take.dancer_names
        return [take.only(name) for name in names]

    def _hits(self, target: Performance, progress: Progress) -> Iterator[Hit]:
        space, shape, templates, median, ordinary = self._prepared_for(target)
        if not target.usable.any():
            return
        signal = space.signal(target, between=False)
        for (number, template), stage in in_turn(list(enumerate(templates)), progress):
            is_mirrored = number == 1
            costs, starts = warp(template, shape, signal, LEAD_IN, stage, median)
            costs *= (MIRROR_HANDICAP if is_mirrored else 1) / ordinary
            ends = prominent_minima(costs, LEAST_PROMINENCE)
            for span, cost in zip(shape.decimation * np.c_[starts[ends], ends], costs[ends], strict=True):
                if rows := target.usable_rows(span):
                    yield Hit(*rows, target.dancer, is_mirrored, float(1 / (1 + cost**2)))

    def _prepared_for(self, target: Performance) -> _Prepared:
        names = shared_names(self._source, target)
        if names not in self._prepared:
            space = Space.fit([self._source], names, self._mirrored)
            spans = self._source.spans(np.array([self.example[:2]]))
            signal = space.signal(self._source, between=False)
            template, shape = mean_template(signal, spans)
            templates = [template]
            if self._mirrored:
                image = space.signal(self._source, between=False, mirrored=True)
                templates.append(mean_template(image, spans)[0])
            median = max(median_distance(template, signal), LEAST_SCALE)
            costs = warp(template, shape, signal, LEAD_IN, median=median).costs
            ordinary = max(float(np.median(costs)), LEAST_SCALE)
            self._prepared[names] = _Prepared(space, shape, templates, median, ordinary)
        return self._prepared[names]


def _coincide(first: Hit, second: Hit, rate: float) -> bool:
    shorter = min(first.stop - first.start, second.stop - second.start)
    if shorter == 1:
        return abs(first.start - second.start) < APART_S * rate
    shared = min(first.stop, second.stop) - max(first.start, second.start)
    return shared > MOST_OVERLAP * shorter
