"""Scoring one lane of segments against another."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.metrics import Metric, metric
from mocapsum_core.evaluation.stretch import Stretch
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.table import Table

MOST_LABELS = 300


def boundaries(segments: Sequence[Segment], start: int, stop: int) -> list[Mark]:
    """The edges of segments strictly between rows `start` and `stop`, labelled by what begins there."""
    edges = {segment.stop: Mark(segment.stop, id=f"{segment.id}-end") for segment in segments}
    edges |= {segment.start: Mark(segment.start, label=segment.label, id=segment.id) for segment in segments}
    return [edges[row] for row in sorted(edges) if start < row < stop]


def score_labels(
    reference: Sequence[Segment], candidate: Sequence[Segment], stretch: Stretch, progress: Progress
) -> tuple[list[Metric], Table]:
    """Accuracy, ARI and the confusion table, over the frames that the reference labels."""
    candidate = [each for each in candidate if each.start < stretch.stop and each.stop > stretch.start]
    names = sorted({each.label for each in reference})
    found_names = sorted({each.label for each in candidate})
    if max(len(names), len(found_names)) > MOST_LABELS:
        raise MocapError(f"Lanes of segments can be compared with up to {MOST_LABELS} different labels.")
    truth = _frame_labels(reference, names, stretch)
    found = _frame_labels(candidate, found_names, stretch)
    shape = (len(names) + 1, len(found_names) + 1)
    same = [(row, found_names.index(name)) for row, name in enumerate(names) if name in found_names]

    def counted(labels: Array) -> Array:
        """(reference labels, candidate labels and then unlabelled), in frames."""
        return np.bincount(truth * shape[1] + labels, minlength=shape[0] * shape[1]).reshape(shape)[:-1]

    def scores(labels: Array) -> list[float]:
        counts = counted(labels)
        if not counts.any():
            return [np.nan] * 3
        by_name = sum(counts[place] for place in same) / counts.sum()
        return [_paired_frames(counts[:, :-1]) / counts.sum(), adjusted_rand_index(counts), by_name]

    sequence = np.array([found_names.index(each.label) for each in candidate] or [0])
    even = scores(sequence[np.arange(stretch.length) * len(sequence) // stretch.length])
    shifts = paced(stretch.shifts().tolist(), progress, "Finding chance levels")
    shifted = [scores(np.roll(found, shift)) for shift in shifts]
    keys = ("accuracy", "ari", "label_accuracy") if same else ("accuracy", "ari")
    metrics = [metric(*values) for values in zip(keys, shifted[0], even, np.mean(shifted, 0), strict=False)]
    return metrics, _confusion(counted(found) / stretch.rate, names, found_names)


def adjusted_rand_index(counts: Array) -> float:
    """Hubert and Arabie's (1985), from a table of how many frames each pair of labels shares.

    scikit-learn's takes the frames' labels, and would sort them again for each of the 200 shifts.
    """

    def pairs(sizes: Array) -> int:
        return int((sizes * (sizes - 1) // 2).sum())

    both, rows, columns = pairs(counts), pairs(counts.sum(1)), pairs(counts.sum(0))
    if both == rows == columns:
        return 1.0
    expected = rows * columns / pairs(counts.sum(keepdims=True))
    return (both - expected) / ((rows + columns) / 2 - expected)


def _paired_frames(counts: Array) -> int:
    from scipy.optimize import linear_sum_assignment

    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())


def _frame_labels(segments: Sequence[Segment], names: list[str], stretch: Stretch) -> Array:
    """For each frame of the stretch its label's place in `names`, or one past the last."""
    places = {name: place for place, name in enumerate(names)}
    labels = np.full(stretch.length, len(names))
    for each in segments:
        labels[max(each.start - stretch.start, 0) : each.stop - stretch.start] = places[each.label]
    return labels


def _confusion(seconds: Array, names: list[str], found_names: list[str]) -> Table:
    columns = [name or "(no label)" for name in found_names]
    if seconds[:, -1].any():
        columns.append("(no segment)")
    rows = [
        [name or "(no label)", *row[: len(columns)].tolist()]
        for name, row in zip(names, seconds, strict=True)
    ]
    shared = [(row[0], column, cell) for row in rows for column, cell in zip(columns, row[1:], strict=True)]
    return Table(
        "Confusion",
        ["Reference", *columns],
        rows,
        "Seconds of each reference label (rows) under each of the candidate's (columns).",
        as_data=Table("Confusion", ("Reference", "Candidate", "Shared (s)"), shared),
    )
