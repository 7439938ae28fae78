"""How like its nearest key frame each frame is, as in Figure 8 of the summarization paper."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison
    from mocapsum_core.evaluation.coverage import CorrelationCurve, Coverage

LONGEST_STEP = 3
"""In usual steps of the curve. A longer one leaps over frames in which nobody was captured."""


@dataclass(frozen=True, eq=False)
class CorrelationLayout:
    """The curve of the lane called `name`, and its mean without corrupted frames beside two baselines."""

    curve: "CorrelationCurve"
    keys: Array
    name: str
    mean: float
    even: float
    """Of as many evenly spaced frames."""
    chance: float

    @classmethod
    def of_comparison(cls, comparison: "Comparison") -> "CorrelationLayout":
        assert comparison.correlation
        keys = np.unique([key.index for key in (*comparison.extras, *(pair[1] for pair in comparison.pairs))])
        score = comparison["correlation"]
        means = np.array([score.value, score.even, score.chance], float)
        return cls(comparison.correlation, keys, comparison.candidate, *means.tolist())

    @classmethod
    def of_keys(cls, coverage: "Coverage", keys: Array, name: str, progress: Progress) -> "CorrelationLayout":
        """`keys` are from `analysed_keys`, and there is at least one."""
        scores, curve = coverage.score(keys, coverage.stretch.evenly_spaced(len(keys)), progress)
        assert curve
        return cls(curve, keys, name, *scores[0].tolist())

    @property
    def line(self) -> tuple[Array, Array]:
        """Rows and values, with NaN where nobody was captured."""
        rows, values = self.curve.indices, self.curve.values
        steps = np.diff(rows)
        leaps = np.flatnonzero(steps > LONGEST_STEP * np.median(steps)) + 1 if len(steps) else steps
        return np.insert(rows, leaps, rows[leaps - 1] + 1), np.insert(values, leaps, np.nan)

    @property
    def crosses(self) -> tuple[Array, Array]:
        """The rows and values of the corrupted frames."""
        return self.curve.indices[self.curve.corrupted], self.curve.values[self.curve.corrupted]

    @property
    def y_range(self) -> tuple[float, float]:
        lowest = float(np.nan_to_num(self.curve.values).min())
        return min(np.floor(2 * lowest) / 2, 0), 1


def analysed_keys(lane: Lane, take: Recording, corrections: Corrections) -> Array:
    """The rows of the lane's marks within the analysed range."""
    start, stop = analysed_rows(take, corrections)
    marks = lane.standing() if lane.kind == "marks" else []
    return np.unique([mark.index for mark in marks if start <= mark.index < stop]).astype(int)


def analysed_coverage(take: Recording, corrections: Corrections, progress: Progress) -> "Coverage":
    """The long part of the work, which serves any lane."""
    from mocapsum_core.evaluation.coverage import Coverage
    from mocapsum_core.evaluation.stretch import Stretch

    return Coverage(take, corrections, Stretch(*analysed_rows(take, corrections), 0, take.rate), progress)
