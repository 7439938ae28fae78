"""What aligning gives: each row's counterpart in the other performance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocapsum_core.matching.alignment.carrying import SOURCE, carried
from mocapsum_core.matching.alignment.differences import Differences, find_differences
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.alignment.lateness import lateness
from mocapsum_core.matching.alignment.pairing import Pair, pairs_of
from mocapsum_core.matching.alignment.path import Stretch
from mocapsum_core.matching.alignment.pins import Pin
from mocapsum_core.project.context import Context
from mocapsum_core.project.model import Lane, Provenance
from mocapsum_core.project.settings import Beats
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.table import Cell, Table


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Shown):
    """Two performances matched in time.

    Attributes
    ----------
    ours, theirs
        What was aligned: each has its `take`, its `dancers` in the order compared, `start` and `stop`.
    mirrored : bool
        Whether they dance it to the other side.
    similarity : float
        Of the movement in the matched parts: 1 for a copy, and about 0.25 for unrelated dances.
    is_same_dance : bool
        If not, no row has a counterpart unless there are pins.
    pins : tuple of (int, int)
        The pairs of rows that it passes through: those given, and those of shared marks.
    warnings : tuple of str
    """

    ours: Excerpt
    theirs: Excerpt
    parts: tuple[Stretch, ...]
    """Knots of the map, in samples from the start of each performance."""
    dancing: tuple[Array, Array]
    """For each sample of our performance, and of theirs: it is no standing still."""
    mirrored: bool
    similarity: float
    is_same_dance: bool
    pins: tuple[Pin, ...] = ()
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        matched = np.isfinite(self.to_positions).sum()
        return f"<Alignment of {self.ours.take.name} to {self.theirs.take.name}: {matched:,} frames matched>"

    @cached_property
    def to_positions(self) -> Array:
        """(frames,): each row's place among the other take's rows, with a fraction; NaN where it has none."""
        places = self.ours.performance.places
        to_places = np.full(len(places), np.nan)
        for part in self.parts:
            rows = slice(places.searchsorted(part.ours[0] - 1e-6), places.searchsorted(part.ours[-1] + 1e-6))
            to_places[rows] = np.interp(places[rows], *part)
        their_rows = self.theirs.captured_rows
        their_places = self.theirs.performance.places[their_rows]
        is_inside = (to_places > their_places[0] - 0.5) & (to_places < their_places[-1] + 0.5)
        matched = np.intersect1d(np.flatnonzero(is_inside), self.ours.captured_rows, assume_unique=True)
        positions = np.full(len(places), np.nan)
        positions[matched] = np.interp(to_places[matched], their_places, their_rows)
        positions[matched[self.theirs.performance.lost[np.rint(positions[matched]).astype(int)]]] = np.nan
        return positions

    def to_index(self, index: int) -> int | None:
        """The other take's row for one of ours, if it has one."""
        position = self.to_positions[index] if self.ours.holds(index) else np.nan
        return None if np.isnan(position) else round(float(position))

    def reversed(self) -> "Alignment":
        """The same match, from their rows to ours."""
        parts = tuple(Stretch(part.theirs, part.ours) for part in self.parts)
        pins = tuple((other, one) for one, other in self.pins)
        dancing = self.dancing[1], self.dancing[0]
        return replace(self, ours=self.theirs, theirs=self.ours, parts=parts, dancing=dancing, pins=pins)

    @public_method
    def differences(self, beats: Beats | None = None) -> Differences:
        """Where and by how much our performance differs from theirs. `beats` are by default our project's."""
        beats = beats or (self._context.beats if self._context else None)
        late = lateness(self.parts, *self.dancing)
        return find_differences(
            self.ours, self.theirs, self._pairs, self.to_positions, late, self.dancing, beats
        )

    def placed(self, index: int, to_index: int, points: Array | None = None) -> Array:
        """Their dancers at `to_index`, each turned, scaled and mirrored to stand on ours at `index`.

        `points` is their frame as (points, 3), by default the recorded one. The result has the same columns,
        on our take's axes. Props and dancers who are not compared are NaN.
        """
        if points is None:
            points = self.theirs.take.positions[to_index]
        placed = np.full(points.shape, np.nan, np.float32)
        for pair in self._pairs:
            columns = pair.theirs.columns
            placed[columns] = pair.placed(points[columns], index, to_index)
        return placed

    @cached_property
    def _pairs(self) -> list[Pair]:
        return pairs_of(self.ours, self.theirs, self.mirrored)

    def table(self) -> Table:
        """A row for each frame of the first take. The `to_` cells are empty where it has no counterpart."""
        clock, their_clock = self.ours.take.clock, self.theirs.take.clock
        indices = np.arange(clock.length)
        to_indices = np.rint(np.nan_to_num(self.to_positions, nan=-1)).astype(int)
        times, to_times = clock.times_at(indices).round(6), their_clock.times_at(to_indices).round(6)
        rows: list[tuple[Cell, ...]] = [
            (clock.frame_at(index), index, time)
            + ((their_clock.frame_at(other), other, to_time) if other >= 0 else (None, None, None))
            for index, time, other, to_time in zip(
                indices.tolist(), times.tolist(), to_indices.tolist(), to_times.tolist(), strict=True
            )
        ]
        return Table("Alignment", ("frame", "index", "time_s", "to_frame", "to_index", "to_time_s"), rows)

    @public_method
    def carry(self, lane: Lane) -> Lane:
        """A lane of ours on the other take's rows, as suggestions. What has no counterpart is left out.

        Where they dance to the other side, "left" and "right" in a label are exchanged.
        """
        dancers = dict(zip(self.ours.dancers, self.theirs.dancers, strict=True))
        dancers[""] = self.theirs.performance.dancer
        items = carried(lane.standing(), self.to_positions, dancers, self.mirrored)
        settings = {"from": self.ours.take.name, "lane": lane.name, "mirrored": self.mirrored}
        provenance = Provenance(SOURCE, settings, self.theirs.take.content_hash)
        name = f"{lane.name}, carried over"
        moved = Lane(name=name, kind=lane.kind, role="suggestions", provenance=provenance).with_items(items)
        moved._remember(Context(self.theirs.take))
        return moved
