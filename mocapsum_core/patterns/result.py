"""The patterns of one take."""

from collections.abc import Iterator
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

ORDERLY = 0.85  # of its steps follow in order, in a figure that is called repeated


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
        hhmm = self.model.hhmm
        mirrored = hhmm.cycles.mirrored if hhmm.cycles else np.zeros(len(hhmm.owner), bool)
        segments = []
        for start, stop, states in self._stretches(2 * hhmm.owner + mirrored):
            segment = self._segment(start, stop, self.model.labels[hhmm.owner[states[0]]], states[0])
            segments.append(structs.replace(segment, repeats=self._repeats(states)))
        return segments

    @cached_property
    def substates(self) -> list[Segment]:
        labels = self.model.substate_labels
        return [
            self._segment(start, stop, labels[states[0]], states[0])
            for start, stop, states in self._stretches(np.arange(len(labels)))
        ]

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
            substates=list(self.substates) if len(self.model.hhmm.owner) > self.pattern_count else [],
        )

    @cached_property
    def _states(self) -> Array:
        """The sub-state of each sampled row. Figures change on counts, or exactly where a user's labels do."""
        take = self._take
        hhmm = self.model.hhmm
        states: Array = self._fit.labelling.paths[self._number][take.sampling.sample_of_each_row()]
        if take.given is not None and self.model.provenance.parameters.get("variant") != "random-start":
            return _held_to(states, hhmm.owner, take.given)
        if take.counts and hhmm.cycles:
            sides = 2 * hhmm.owner + hhmm.cycles.mirrored
            snapped = take.counts.snapped(sides[states], take.sampling.rows)
            # A figure that is briefer than a count would be lost.
            if len(np.unique(snapped)) == len(np.unique(sides[states])):
                return _held_to(states, sides, snapped)
        return states

    def _stretches(self, kinds: Array) -> Iterator[tuple[int, int, Array]]:
        """The start, the stop and the sub-states of each run of rows whose sub-states are of one kind."""
        rows = self._take.sampling.rows
        states = np.full(rows[-1] + 1, FREE)
        states[rows] = self._states
        starts, stops = stretches(np.where(states == FREE, FREE, kinds[states]))
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            if states[start] != FREE:
                yield start, stop, states[start:stop]

    def _segment(self, start: int, stop: int, label: str, state: int) -> Segment:
        cycles = self.model.hhmm.cycles
        mirrored = True if cycles and cycles.mirrored[state] else None
        source = self.model.provenance.method
        return Segment(start, stop, mirrored=mirrored, label=label, origin="computed", source=source)

    def _repeats(self, states: Array) -> int | None:
        """How often a segment goes round its figure's steps, if more than once and in their order."""
        hhmm = self.model.hhmm
        if hhmm.cycles is None:
            return None
        size = hhmm.cycles.steps[hhmm.owner == hhmm.owner[states[0]]].max() + 1
        advances = np.diff(hhmm.cycles.steps[states[stretches(states)[0]]]) % size
        in_order = np.isin(advances, (1, 2))  # a step may be slurred over
        repeats = round((1 + advances[in_order].sum()) / size)
        return int(repeats) if repeats > 1 and in_order.mean() >= ORDERLY else None


def _held_to(states: Array, kinds: Array, wanted: Array) -> Array:
    """Rows whose sub-state is not of the kind `wanted` there get that of the nearest row whose is."""
    found = kinds[states]
    for kind in np.unique(wanted[(wanted != FREE) & (wanted != found)]):
        nearest = states[nearest_true(found == kind)] if kind in found else np.flatnonzero(kinds == kind)[:1]
        states = np.where((wanted == kind) & (found != kind), nearest, states)
    return states
