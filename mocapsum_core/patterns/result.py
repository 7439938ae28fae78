"""The patterns of one take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.catalog import METHODS, MOST_PATTERNS
from mocapsum_core.patterns.fit import Fit, ObservedTake
from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.structure import Structure, describe
from mocapsum_core.project.model import Lane, Provenance, Segment
from mocapsum_core.util.arrays import Array, nearest_true, stretches


@dataclass(frozen=True, eq=False, repr=False)
class Patterns:
    """The patterns of one take, as `discover` or `classify` found them.

    Attributes
    ----------
    segments : list of Segment
        In rows of the take, in order. They cover the analysed range, except where nobody was captured.
    substates : list of Segment
        The lower level, nested inside `segments`.
    model : PatternModel
        To save, or to classify other takes with.
    structure : Structure
        The patterns, sub-states, transitions, dendrogram and Isomap trajectory, for drawing.
    per_take : tuple of Patterns
        The result for each of the takes that were fitted together; this one is among them.
    pattern_count, max_patterns : int
        How many patterns there are, and the most that `regrouped` can give.
    provenance : Provenance
        The method, its settings and the take's hash.
    warnings : tuple of str
        What the user should know, in sentences.
    """

    _found: Fit
    _fit: Fit
    """`_found`, or a regrouping of it."""
    _number: int = 0

    def __repr__(self) -> str:
        name = self._take.sampling.take.name
        sizes = f"patterns={self.pattern_count}, segments={len(self.segments)}"
        return f"Patterns(take={name!r}, method={self.model.provenance.method!r}, {sizes})"

    @property
    def _take(self) -> ObservedTake:
        return self._fit.takes[self._number]

    @property
    def model(self) -> PatternModel:
        return self._fit.model

    @property
    def provenance(self) -> Provenance:
        return structs.replace(self.model.provenance, take_hash=self._take.sampling.take.content_hash)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._take.warnings

    @property
    def pattern_count(self) -> int:
        return len(self.model.labels)

    @property
    def max_patterns(self) -> int:
        """Named patterns can be merged, but not divided."""
        return max(min(self._found.labelling.tree.leaf_count, MOST_PATTERNS), len(self._found.model.labels))

    @cached_property
    def per_take(self) -> tuple["Patterns", ...]:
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
        """The same takes in more or fewer patterns, at once.

        Parameters
        ----------
        count : int
            From 1 to `max_patterns`. The original count gives the original result.

        Returns
        -------
        Patterns
        """
        if not 1 <= count <= self.max_patterns:
            raise MocapError(f"These patterns can be regrouped into 1 to {self.max_patterns}, not {count}.")
        found = self._found
        fit = found if count == len(found.model.labels) else found.regrouped(count)
        return Patterns(found, fit, self._number)

    def to_lane(self, name: str | None = None) -> Lane:
        """The segments and sub-states as a computed lane, named after the method unless `name` is given."""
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
        given = self._take.given
        owner = self.model.hhmm.owner
        states: Array = self._fit.labelling.paths[self._number][self._take.sampling.sample_of_each_row()]
        if given is None or self.model.provenance.parameters.get("variant") == "random-start":
            return states
        found = owner[states]
        for pattern in np.unique(given[(given != FREE) & (given != found)]):
            if pattern in found:
                nearest = states[nearest_true(found == pattern)]
            else:
                nearest = np.flatnonzero(owner == pattern)[:1]
            states = np.where((given == pattern) & (found != pattern), nearest, states)
        return states

    def _segments(self, numbers: Array, labels: tuple[str, ...]) -> list[Segment]:
        rows = self._take.sampling.rows
        per_row = np.full(rows[-1] + 1, FREE)
        per_row[rows] = numbers
        source = self.model.provenance.method
        return [
            Segment(int(start), int(stop), label=labels[per_row[start]], origin="computed", source=source)
            for start, stop in zip(*stretches(per_row), strict=True)
            if per_row[start] != FREE
        ]
