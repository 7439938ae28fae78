"""Works out the curves of one take under one set of repairs, each once."""

import threading
from collections.abc import Sequence

import numpy as np

from mocapsum_core.measures.catalog import Catalog
from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.tracks import Tracks
from mocapsum_core.project.model import Lane, Mark, Project
from mocapsum_core.project.settings import Corrections
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent


def marked_steps(lane: Lane | None, project: Project) -> list[Mark]:
    """The footfalls that `lane` holds, or else those on show in the project, with a person's corrections."""
    lanes = [*filter(None, [lane]), *(each for each in project.open_lanes() if not each.hidden)]
    return next((each.standing() for each in lanes if each.marks and is_footfall_lane(each)), [])


class Measurer:
    """Threads may share it."""

    def __init__(self, catalog: Catalog, corrections: Corrections, steps: Sequence[Mark] = ()) -> None:
        self.catalog = catalog
        self.basis = (catalog, corrections, steps)
        """Another with an equal one gives the same curves."""
        self._tracks = Tracks(catalog.take, corrections, steps)
        self._curves: dict[str, Array] = {}
        self._in_use = threading.Lock()

    def curve(self, measure: Measure, progress: Progress = silent) -> Array:
        """(rows,) and read-only, with NaN where there is no value."""
        progress(0.0, "Measuring")
        with self._in_use:
            if measure.name not in self._curves:
                self._tracks.progress = progress
                values = np.asarray(measure.compute(self._tracks), np.float32)
                values.flags.writeable = False
                self._curves[measure.name] = values
            return self._curves[measure.name]

    def mirrored(self, measure: Measure) -> Array | None:
        """Its curve in the take's mirror image, if the other side is known."""
        opposite = self.catalog.opposite(measure)
        if opposite is None:
            return None
        return -self.curve(opposite) if measure.is_signed_by_side else self.curve(opposite)
