"""One of the two things that are aligned: some dancers of a take, over some of its rows."""

from dataclasses import dataclass, replace

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.matching.performance import Performance
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress

SHORTEST_S = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Excerpt:
    """The rows `start` to `stop` (excluded) of a take, as its `performance`'s dancers do them."""

    take: Recording
    corrections: Corrections
    performance: Performance
    start: int
    stop: int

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
        performance = Performance.of(take, corrections, progress).only(dancer)
        if performance.lost[start:stop].all():
            raise MocapError(f"Nobody was captured in the part of {take.name} that is to be aligned.")
        return Excerpt(take, corrections, performance, start, stop)

    @property
    def dancers(self) -> list[str]:
        """In the order in which they are compared. Empty for features and images."""
        return [body.name for body in self.performance.bodies]

    @property
    def samples(self) -> slice:
        first, last = self.performance.places[[self.start, self.stop - 1]].round().clip(0).astype(int)
        return slice(int(first), min(int(last) + 1, len(self.performance)))

    @property
    def seconds(self) -> float:
        return self.take.clock.time_at(self.stop) - self.take.clock.time_at(self.start)

    def holds(self, index: int) -> bool:
        return self.start <= index < self.stop

    def with_dancers(self, names: list[str]) -> "Excerpt":
        """The same dancers in another order."""
        return replace(self, performance=self.performance.with_order(names))
