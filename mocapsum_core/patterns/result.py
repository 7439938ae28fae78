"""The patterns of one take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.catalog import METHODS, MOST_PATTERNS
from mocapsum_core.patterns.describing import describe
from mocapsum_core.patterns.fit import Fit
from mocapsum_core.patterns.hhmm import FREE
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.structure import Structure
from mocapsum_core.project.model import Lane, Provenance, Segment
from mocapsum_core.util.arrays import Array, nearest_true, stretches


@dataclass(frozen=True, eq=False)
class Patterns:
    """Segments cover the analysed range, except where nobody was captured. Sub-states nest inside them."""

    _found: Fit
    _fit: Fit
    """`_found`, or a regrouping of it."""
    _number: int = 0

    @property
    def model(self) -> PatternModel:
        return self._fit.model

    @property
    def provenance(self) -> Provenance:
        take = self._fit.takes[self._number].sampling.take
        return structs.replace(self.model.provenance, take_hash=take.content_hash)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._fit.takes[self._number].warnings

    @property
    def pattern_count(self) -> int:
        return len(self.model.labels)

    @property
    def max_patterns(self) -> int:
        """The most that `regrouped` can give. Named patterns can be merged, but not divided."""
        return max(min(self._found.grouping.leaf_count, MOST_PATTERNS), len(self._found.model.labels))

    @cached_property
    def per_take(self) -> tuple["Patterns", ...]:
        """The result for each of the takes that were fitted together; this one is among them."""
        return tuple(
            self if number == self._number else Patterns(self._found, self._fit, number)
            for number in range(len(self._fit.takes))
        )

    @cached_property
    def segments(self) -> list[Segment]:
        return self._segments(self.model.hhmm.owner[self._states], self.model.labels)

    @cached_property
    def substates(self) -> list[Segment]:
        return self._segments(self._states, self.model.substate_labels)

    @cached_property
    def structure(self) -> Structure:
        """Computed on first use, which can take half a second: ask for it on a worker thread."""
        return describe(self._fit, self._found, self._number, self._states)

    def regrouped(self, count: int) -> "Patterns":
        """The same takes in `count` patterns, at once. The original count gives the original result."""
        if not 1 <= count <= self.max_patterns:
            raise MocapError(f"These patterns can be regrouped into 1 to {self.max_patterns}, not {count}.")
        found = self._found
        return Patterns(
            found, found if count == len(found.model.labels) else found.regrouped(count), self._number
        )

    def to_lane(self, name: str | None = None) -> Lane:
        provenance = self.provenance
        title = METHODS[provenance.method].title
        if provenance.parameters.get("level") == "steps":
            title = title.replace("Patterns", "Steps").replace("patterns", "steps")
        return Lane(
            name=name or title,
            kind="segments",
            role="computed",
            provenance=provenance,
            segments=list(self.segments),
            substates=list(self.substates),
        )

    @cached_property
    def _states(self) -> Array:
        """The sub-state of each sampled row. A user's labels keep their exact edges, which samples blur."""
        take, owner = self._fit.takes[self._number], self.model.hhmm.owner
        states: Array = self._fit.paths[self._number][take.sampling.sample_of_each_row()]
        if take.given is not None and self.model.provenance.parameters.get("variant") != "random-start":
            found = owner[states]
            for pattern in np.unique(take.given[(take.given != FREE) & (take.given != found)]):
                own = (
                    states[nearest_true(found == pattern)]
                    if pattern in found
                    else (owner == pattern).argmax()
                )
                states = np.where((take.given == pattern) & (found != pattern), own, states)
        return states

    def _segments(self, numbers: Array, labels: tuple[str, ...]) -> list[Segment]:
        rows, source = self._fit.takes[self._number].sampling.rows, self.model.provenance.method
        per_row = np.full(rows[-1] + 1, FREE)
        per_row[rows] = numbers
        starts, stops = stretches(per_row)
        return [
            Segment(start, stop, label=labels[number], origin="computed", source=source)
            for start, stop, number in zip(
                starts.tolist(), stops.tolist(), per_row[starts].tolist(), strict=True
            )
            if number != FREE
        ]
