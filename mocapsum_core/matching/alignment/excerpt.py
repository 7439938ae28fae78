"""One of the two things that are aligned: some dancers of a take, over some of its rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from mocapsum_core.body.joints import Joints, main_joints
from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.mirror import mirror_of_points
from mocapsum_core.features.motion import BodyMotion, Motion, describe_motion
from mocapsum_core.matching.performance import Performance
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent

SHORTEST_S = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Excerpt:
    """The rows `start` to `stop` (excluded) of a take, as its `performance`'s dancers do them."""

    take: Recording
    corrections: Corrections
    performance: Performance
    start: int
    stop: int
    joints: dict[str, Joints]
    """The main joints of each dancer."""
    bodies: dict[str, BodyMotion]
    altered: Array
    """(frames, points): made up by cleaning. The cleaned take itself is too large to keep."""

    @staticmethod
    def of(
        take: Recording,
        dancer: str,
        rows: tuple[int, int] | None,
        corrections: Corrections,
        progress: Progress,
    ) -> "Excerpt":
        """Without `rows`, the range that the user chose to analyse."""
        start, stop = rows or analysed_rows(take, corrections)
        if not 0 <= start < stop <= len(take):
            raise MocapError(f"Rows {start} to {stop} are not a range of {take.name}, which has {len(take)}.")
        if take.clock.time_at(stop) - take.clock.time_at(start) < SHORTEST_S:
            raise MocapError(f"Less than {SHORTEST_S:g} s of {take.name} is too little to align.")
        # A range that is given may lie outside the one that is analysed.
        whole = structs.replace(corrections, analysed=None)
        motion = describe_motion(take, whole, progress)
        performance = Performance.of(take, whole, silent).only(dancer)
        if performance.lost[start:stop].all():
            raise MocapError(f"Nobody was captured in the part of {take.name} that is to be aligned.")
        joints = {body.name: _main_joints(motion, body.name) for body in performance.bodies}
        return Excerpt(
            take, corrections, performance, start, stop, joints, motion.bodies, motion.cleaned.altered
        )

    @property
    def dancers(self) -> list[str]:
        """In the order in which they are compared. Empty for features and images."""
        return [body.name for body in self.performance.bodies]

    @property
    def has_sides(self) -> bool:
        """Whether every dancer has a left and a right to exchange."""
        bodies = self.performance.bodies
        return bool(bodies) and all(mirror_of_points(body.point_names) for body in bodies)

    @property
    def samples(self) -> slice:
        first, last = self.performance.places[[self.start, self.stop - 1]].round().clip(0).astype(int)
        return slice(int(first), min(int(last) + 1, len(self.performance)))

    @property
    def seconds(self) -> float:
        return self.take.clock.time_at(self.stop) - self.take.clock.time_at(self.start)

    @cached_property
    def captured_rows(self) -> Array:
        return self.start + np.flatnonzero(~self.performance.lost[self.start : self.stop])

    def at_rows(self, values: Array, rows: Array) -> Array:
        """(samples, ...) `values`, interpolated at rows that may have fractions."""
        places = self.performance.places
        below = np.floor(rows).astype(np.intp)
        between = places[below] + (rows - below) * (places.take(below + 1, mode="clip") - places[below])
        between = between.clip(0, len(values) - 1)
        before, after = values[np.floor(between).astype(np.intp)], values[np.ceil(between).astype(np.intp)]
        return np.asarray(before + ((after - before).T * (between % 1).astype(np.float32)).T)

    def holds(self, index: int) -> bool:
        return self.start <= index < self.stop

    def with_dancers(self, names: list[str]) -> "Excerpt":
        """The same dancers in another order."""
        return replace(self, performance=self.performance.with_order(names))


def _main_joints(motion: Motion, dancer: str) -> Joints:
    """Only of the points that the motion describes: not of fingers, nor of markers that were never seen."""
    take = motion.take
    subject = next((each for each in take.body.dancers if each.name == dancer), None)
    joints = main_joints(take.body, subject, take.point_names, take.positions) if subject else {}
    described = set(motion.bodies[dancer].points.tolist())
    kept = {joint: tuple(point for point in anchor if point in described) for joint, anchor in joints.items()}
    return {joint: anchor for joint, anchor in kept.items() if anchor}
