"""How a model did on what it left out, as figures to keep and as tables to read."""

from collections.abc import Sequence
from itertools import pairwise

import msgspec
import numpy as np

from mocapsum_core.project.model import Kind
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Cell, Table

BANDS = (0.1, 0.3, 0.5, 0.7, 0.85, 1.0)
"""The edges of the reliability table's rows."""
RIGHT_MEANS = {
    "marks": "has the annotator's label and lies within a sixth of the usual gap, or 1/3 s at most",
    "segments": "has the annotator's label and over half of their joint time in common",
}


class LabelScore(msgspec.Struct, frozen=True):
    """`taught` items in so many `takes`; of those `tried`, how many were `suggested` and `right`."""

    label: str
    takes: int
    taught: int
    tried: int
    suggested: int
    right: int


class Band(msgspec.Struct, frozen=True):
    """The suggestions with a confidence from `low` to `high`."""

    low: float
    high: float
    suggested: int
    mean_confidence: float
    right: int


class Quality(msgspec.Struct, frozen=True):
    """How a model did on annotated takes that it left out. `tables()` shows it."""

    kind: Kind
    labels: tuple[LabelScore, ...]
    bands: tuple[Band, ...]
    takes_in_parts: int
    """Those that were left out a part at a time, because no other take has their labels."""

    def __repr__(self) -> str:
        return f"<Quality: {self.verdict}>"

    @property
    def total(self) -> LabelScore:
        counts = np.sum([msgspec.structs.astuple(each)[2:] for each in self.labels], 0).tolist()
        return LabelScore("All", 0, *counts)

    @property
    def verdict(self) -> str:
        """The whole of it in a sentence or two."""
        total = self.total
        if not total.tried:
            return f"There were too few {self.kind} to leave any out, so how good it is was not measured."
        wrong = total.suggested - total.right
        verb = "was" if wrong == 1 else "were"
        right = f"{total.right} of {total.tried} {self.kind}"
        found = f"On what it left out, it found {right}, and {wrong} of its suggestions {verb} wrong."
        if not self.takes_in_parts:
            return found
        return f"{found} A label that only one take has was tried in that take, and will do worse in others."

    @property
    def method(self) -> str:
        """How the figures were made."""
        return (
            "Each annotated take was left out in turn, in up to four groups, and marked by a network that "
            f"had not seen it. A suggestion is right if it {RIGHT_MEANS[self.kind]}. The model itself has "
            "gone on to learn from all the takes."
        )

    def tables(self) -> list[Table]:
        """The scores label by label, and how far the confidences can be trusted."""
        columns = (
            "Label",
            "Takes",
            "Taught",
            "Tried",
            "Found",
            "Missed",
            "Wrong",
            "Precision",
            "Recall",
            "F1",
        )
        rows = [
            _label_row(score) for score in (*self.labels, *([self.total] if len(self.labels) > 1 else []))
        ]
        meaning = (
            "Precision is the share of suggestions that were right, and recall the share that was found."
        )
        scores = Table(
            "How it did on takes that it left out",
            columns,
            rows,
            f"{self.verdict}\n{meaning}",
            "By label",
            totals=range(len(self.labels), len(rows)),
        )
        return [scores, self._confidence_table()]

    def _confidence_table(self) -> Table:
        title = "How far a confidence can be trusted"
        columns = ("Suggestions", "Mean confidence", "Share right")
        bands = [
            (band.low, band.high, band.suggested, band.mean_confidence, band.right / band.suggested)
            for band in self.bands
        ]
        return Table(
            title,
            ("Confidence", *columns),
            [(f"{low:.2f} to {high:.2f}", *figures) for low, high, *figures in bands],
            "The last two columns should agree. The confidences were fitted on these same suggestions.",
            "Confidence",
            as_data=Table(title, ("Confidence from", "Confidence to", *columns), bands),
        )


def _label_row(score: LabelScore) -> list[Cell]:
    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    return [
        score.label,
        score.takes or None,
        score.taught,
        score.tried,
        score.right,
        score.tried - score.right,
        score.suggested - score.right,
        share(score.right, score.suggested),
        share(score.right, score.tried),
        share(2 * score.right, score.suggested + score.tried),
    ]


def reliability_bands(confidences: Array, right: Array) -> tuple[Band, ...]:
    """Those of the `BANDS` that hold any suggestion."""
    bands = []
    for low, high in pairwise(BANDS):
        inside = (confidences > low) & (confidences <= high)
        if inside.any():
            bands.append(
                Band(
                    low, high, int(inside.sum()), float(confidences[inside].mean()), int(right[inside].sum())
                )
            )
    return tuple(bands)


def label_scores(
    titles: Sequence[str], taught: Sequence[Array], tried: Array, suggested: Array, right: Array
) -> tuple[LabelScore, ...]:
    """From the category of each item: `taught` in each take, `tried`, `suggested` and suggested `right`."""
    in_each_take = np.array([np.bincount(own, minlength=len(titles)) for own in taught])
    counts = [np.bincount(own, minlength=len(titles)) for own in (tried, suggested, right)]
    # A right suggestion may lie just inside a part that was left out, and its mark just outside.
    counts[0] = np.maximum(counts[0], counts[2])
    columns = np.array([(in_each_take > 0).sum(0), in_each_take.sum(0), *counts])
    return tuple(LabelScore(title, *row) for title, row in zip(titles, columns.T.tolist(), strict=True))
