"""The patterns of one take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.catalog import METHODS, MOST_PATTERNS
from mocapsum_core.patterns.fit import Fit, ObservedTake
from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.paths import moved_with
from mocapsum_core.patterns.rounds import repeats, sides
from mocapsum_core.patterns.structure import Structure, describe
from mocapsum_core.project.model import Lane, Provenance, Segment
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.shown import Shown, public_method


@dataclass(frozen=True, eq=False, repr=False)
class Patterns(Shown):
    """The patterns of one take, as `discover` or `classify` found them.

    Attributes
    ----------
    segments : list of Segment
        In rows of the take, in order. They cover the dancing, except where nobody was captured and where a
        model or the given labels know nothing like it, so there may be none. Each says how often its figure
        `repeats`, and whether it is `mirrored`.
    labelled_segments : list of Segment
        The same, only where the given labels lie.
    substates : list of Segment
        The lower level, nested inside `segments`: with the default method, each figure's steps.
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
        return self._figures(self._take.recognised())

    @property
    def labelled_segments(self) -> list[Segment]:
        given = self._take.given
        return [] if given is None else self._figures(given != FREE)

    def _figures(self, wanted: Array) -> list[Segment]:
        """Those of the sampled rows that are `wanted`."""
        hhmm = self.model.hhmm
        patterns = hhmm.owner[self._states]
        mirrored = sides(hhmm, self._path)[self._sample_of_each_row]
        return [
            structs.replace(
                self._segment(start, stop, self.model.labels[patterns[run.start]]),
                repeats=repeats(hhmm, self._states[run]),
                mirrored=True if mirrored[run.start] else None,
            )
            for start, stop, run in self._stretches(np.where(wanted, 2 * patterns + mirrored, FREE))
            if wanted[run.start]
        ]

    @cached_property
    def substates(self) -> list[Segment]:
        labels = self.model.substate_labels
        states = np.where(self._take.recognised(), self._states, FREE)
        return [
            self._segment(start, stop, labels[states[run.start]])
            for start, stop, run in self._stretches(states)
            if states[run.start] != FREE
        ]

    @cached_property
    def structure(self) -> Structure:
        """Computed on first use, which can take half a second: ask for it on a worker thread."""
        return describe(self._fit, self._found, self._number, self._states)

    @public_method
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
        return self._hand_on(Patterns(found, fit, self._number))

    @public_method
    def to_lane(self, name: str | None = None) -> Lane:
        """The segments and sub-states as a computed lane, named after the method unless `name` is given."""
        provenance = self.provenance
        title = METHODS[provenance.method].title
        if provenance.parameters.get("level") == "steps":
            title = title.replace("Patterns", "Steps").replace("patterns", "steps")
        lane = Lane(
            name=name or title,
            kind="segments",
            role="computed",
            provenance=provenance,
            segments=list(self.segments),
            substates=list(self.substates) if len(self.model.hhmm.owner) > self.pattern_count else [],
        )
        return self._hand_on(lane)

    @property
    def _path(self) -> Array:
        return self._fit.labelling.paths[self._number]

    @cached_property
    def _sample_of_each_row(self) -> Array:
        """A sample in which a given count lies begins on that very row, so that a figure can."""
        sampling = self._take.sampling
        samples = sampling.sample_of_each_row()
        counts = self._take.counts
        if counts is None or not counts.are_given:
            return samples
        firsts = np.searchsorted(samples, np.arange(len(sampling)))
        rows_of_counts = np.searchsorted(sampling.rows, sampling.rows_at(counts.places))
        firsts[counts.places.round().astype(np.intp)] = rows_of_counts
        firsts[0] = 0
        return np.searchsorted(np.maximum.accumulate(firsts), np.arange(len(samples)), "right") - 1

    @cached_property
    def _states(self) -> Array:
        """The sub-state of each sampled row. A user's labels keep their exact edges, which samples blur."""
        take = self._take
        hhmm = self.model.hhmm
        states: Array = self._path[self._sample_of_each_row]
        if take.given is not None and self.model.provenance.parameters.get("variant") != "random-start":
            # A label may be too brief for any sample of this take, and then gets its pattern's first step.
            lost = ~np.isin(take.given, [FREE, *hhmm.owner[np.unique(states)]])
            _, first_states = np.unique(hhmm.owner, return_index=True)
            states[lost] = first_states[take.given[lost]]
            return moved_with(states, hhmm.owner[states], take.given)
        return states

    def _stretches(self, kinds: Array) -> Iterator[tuple[int, int, slice]]:
        """Each unbroken run of sampled rows of one kind: its start and stop, and its place among them."""
        rows = self._take.sampling.rows
        changes = np.flatnonzero((np.diff(kinds) != 0) | (np.diff(rows) > 1)) + 1
        for first, last in pairwise([0, *changes.tolist(), len(rows)]):
            yield int(rows[first]), int(rows[last - 1]) + 1, slice(first, last)

    def _segment(self, start: int, stop: int, label: str) -> Segment:
        return Segment(start, stop, label=label, origin="computed", source=self.model.provenance.method)
