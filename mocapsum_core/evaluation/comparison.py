"""Comparing any two lanes of a take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.evaluation.cautions import cautions, estimated_lengths
from mocapsum_core.evaluation.coverage import COVERAGE_KEYS, CorrelationCurve, Coverage
from mocapsum_core.evaluation.matching import match
from mocapsum_core.evaluation.metrics import Metric, metric
from mocapsum_core.evaluation.segments import boundaries, score_labels
from mocapsum_core.evaluation.stretch import (
    WIDEST_FOR_BOUNDARIES_S,
    Stretch,
    median_gap,
    stretch_of_marks,
    tolerance_in_frames,
)
from mocapsum_core.evaluation.timing import Timing, score_timing, shift_p, with_matches_of
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.pose_labels import pose_number
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording, format_time
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.shown import Shown
from mocapsum_core.util.table import Table, cell_text


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """How a candidate lane agrees with a reference lane. ``comparison["f1"]`` gives one `Metric`.

    For lanes of segments, the marks in `pairs`, `misses` and `extras` stand for their boundaries.

    Attributes
    ----------
    reference, candidate : str
        The lanes' names.
    stretch : Stretch
        The rows that were scored, and the tolerance in frames.
    metrics : list of Metric
        The most telling first.
    pairs : list of (Mark, Mark)
        The reference's marks with their partners, in order of time.
    misses, extras : list of Mark
        The reference's marks, and the candidate's in the stretch, that have no partner.
    warnings : list of str
        What a reader must know before believing the metrics.
    correlation : CorrelationCurve or None
        For marks, each frame's best correlation with a key pose.
    confusion : Table or None
        For segments, the seconds that each pair of labels shares.
    """

    reference: str
    candidate: str
    stretch: Stretch
    metrics: list[Metric]
    pairs: list[tuple[Mark, Mark]]
    misses: list[Mark]
    extras: list[Mark]
    warnings: list[str]
    correlation: CorrelationCurve | None = None
    confusion: Table | None = None

    def __repr__(self) -> str:
        first = self.metrics[0]
        return (
            f"<Comparison of {self.candidate!r} against {self.reference!r}: "
            f"{first.key} {cell_text(first.value)}, {len(self.pairs)} matched, "
            f"{len(self.misses)} missed, {len(self.extras)} extra>"
        )

    @property
    def tolerance_s(self) -> float:
        return self.stretch.tolerance_s

    def __getitem__(self, key: str) -> Metric:
        return {each.key: each for each in self.metrics}[key]

    def disagreements(self) -> list[int]:
        """The sorted rows of misses, extras and, where labels are compared, pairs labelled differently."""
        rows = {mark.index for mark in (*self.misses, *self.extras)}
        if any(each.key in ("same_label", "label_accuracy") for each in self.metrics):
            rows |= {mark.index for mark, partner in self.pairs if mark.label != partner.label}
        return sorted(rows)

    def table(self) -> Table:
        """A row for each metric, with its baselines and its meaning."""
        start = format_time(self.stretch.start / self.stretch.rate)
        stop = format_time(self.stretch.stop / self.stretch.rate)
        title = f"“{self.candidate}” against “{self.reference}”"
        by_key = [
            (each.key, each.value, each.even, each.chance, each.unit, each.meaning) for each in self.metrics
        ]
        return Table(
            title,
            ("Figure", "Value", "Evenly spaced", "Chance", "Meaning"),
            [(each.heading, each.value, each.even, each.chance, each.meaning) for each in self.metrics],
            f"{len(self.pairs)} matched within {self.tolerance_s:.2f} s, {len(self.misses)} missed and "
            f"{len(self.extras)} extra, from {start} to {stop}.",
            as_data=Table(title, ("Figure", "Value", "Even", "Chance", "Unit", "Meaning"), by_key),
        )

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with each metric's value also under its key. Positions are rows."""
        return {
            "reference": self.reference,
            "candidate": self.candidate,
            "tolerance_s": self.tolerance_s,
            "start_index": self.stretch.start,
            "stop_index": self.stretch.stop,
            **{each.key: each.value for each in self.metrics},
            "figures": [asdict(each) for each in self.metrics],
            "pairs": [[mark.index, partner.index] for mark, partner in self.pairs],
            "misses": [mark.index for mark in self.misses],
            "extras": [mark.index for mark in self.extras],
            "confusion": self.confusion.as_dict() if self.confusion else None,
            "warnings": self.warnings,
        }


def compare(
    take: Recording,
    reference: Lane,
    candidate: Lane,
    tolerance: float | None = None,
    *,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Comparison:
    """Score `candidate` over the stretch that `reference` covers.

    Parameters
    ----------
    take : Recording
        The take that both lanes belong to.
    reference, candidate : Lane
        Of marks or of segments. Against a lane of marks, a lane of segments counts as its boundaries.
    tolerance : float, optional
        How many seconds apart a match may be. Without it, a sixth of the median gap between the
        reference's marks, and at most 1/3 s (1 s for the boundaries of segments).
    corrections : Corrections, optional
        A project's corrections to the cleaning of the take.
    progress : callable, optional
        Called with the share done and the stage.

    Returns
    -------
    Comparison
        Each metric beside what evenly spaced frames and chance score, and the marks that differ.
    """
    warnings = cautions(take, reference, candidate)
    if reference.kind == candidate.kind == "segments":
        return _compare_segments(take, reference, candidate, tolerance, warnings, progress)
    if reference.kind != candidate.kind:
        warnings.append("One lane holds segments, so their boundaries are compared with the other's marks.")
    marks = moments_of(reference, len(take))
    all_keys = moments_of(candidate, len(take))
    stretch = stretch_of_marks(rows_of(marks), take.clock, tolerance)
    keys = [key for key in all_keys if stretch.start <= key.index < stretch.stop]
    warnings += _unscored(len(all_keys) - len(keys), str(len(all_keys)), reference, candidate)
    coverage = Coverage(take, corrections, stretch, portion(progress, 0, 0.6))
    rows = rows_of(keys)
    even = stretch.even_rival(rows_of(all_keys), coverage.usable)
    timing = score_marks(marks, keys, even, stretch, portion(progress, 0.6, 0.8))
    pairs, misses, extras = pair_up(marks, keys, stretch.tolerance)
    metrics = [metric(key, *values) for key, values in timing.metrics().items()]
    metrics.insert(3, metric("shift_p", *shift_p(timing)))  # after F1, recall and precision
    if _has_names(marks) and _has_names(keys):
        same, by_chance = label_agreement(pairs)
        metrics.insert(4, metric("same_label", same, None, by_chance))
    covered, curve = coverage.score(rows, even, portion(progress, 0.8, 1))
    for key, (value, evenly, chance) in zip(COVERAGE_KEYS, covered, strict=True):
        metrics.append(metric(key, value, evenly, chance, coverage.has_joints))
    if coverage.has_joints:
        metrics.append(metric("rebuild_error_worst", *coverage.worst_errors(rows, even)))
        warnings += estimated_lengths(take)
    return Comparison(
        reference.name, candidate.name, stretch, metrics, pairs, misses, extras, warnings, curve
    )


def _has_names(marks: Sequence[Mark]) -> bool:
    """Whether any mark is labelled. A computed "pose 3" means nothing in another lane, and does not count."""
    return any(mark.label and pose_number(mark.label) is None for mark in marks)


def _unscored(count: int, total: str, reference: Lane, candidate: Lane) -> list[str]:
    if not count:
        return []
    return [
        f"{count} of the {total} in “{candidate.name}” lie beyond the stretch "
        f"that “{reference.name}” covers, and are not scored."
    ]


def moments_of(lane: Lane, length: int) -> list[Mark]:
    """A lane's standing marks inside the take, in an order that does not depend on their ids."""
    if lane.kind == "segments":
        return boundaries(lane.standing(), 0, length)
    marks = [mark for mark in lane.standing() if 0 <= mark.index < length]
    return sorted(marks, key=lambda mark: (mark.index, mark.dancer, mark.label))


def rows_of(marks: Sequence[Mark]) -> Array:
    return np.array([mark.index for mark in marks], dtype=np.int64)


def by_dancer(*lanes: Sequence[Mark]) -> list[list[Array]]:
    """For each dancer, the places of their marks in each lane; marks match only within such a group.

    It is all one group if a mark belongs to all dancers, or if no lane tells dancers apart: a lane of
    the leader's marks may well be compared with one of the follower's.
    """
    dancers = [{mark.dancer for mark in lane} for lane in lanes]
    if any("" in names for names in dancers) or all(len(names) < 2 for names in dancers):
        return [[np.arange(len(lane)) for lane in lanes]]
    return [
        [np.flatnonzero([mark.dancer == name for mark in lane]) for lane in lanes]
        for name in sorted(set().union(*dancers))
    ]


def score_marks(
    marks: Sequence[Mark], keys: Sequence[Mark], even: Array, stretch: Stretch, progress: Progress = silent
) -> Timing:
    """`score_timing`, with the matches that `pair_up` makes."""
    mark_rows, key_rows = rows_of(marks), rows_of(keys)
    groups = by_dancer(marks, keys)
    timing = score_timing(mark_rows, key_rows, even, stretch, progress)
    if len(groups) == 1:
        return timing
    parts = [score_timing(mark_rows[ours], key_rows[theirs], even, stretch) for ours, theirs in groups]
    return with_matches_of(timing, parts)


def pair_up(
    marks: Sequence[Mark], keys: Sequence[Mark], tolerance: int
) -> tuple[list[tuple[Mark, Mark]], list[Mark], list[Mark]]:
    """The matched pairs, the marks left over, and the keys left over."""
    mark_rows, key_rows = rows_of(marks), rows_of(keys)
    places: dict[int, int] = {}
    for ours, theirs in by_dancer(marks, keys):
        for mark, key in match(mark_rows[ours], key_rows[theirs], tolerance):
            places[int(ours[mark])] = int(theirs[key])
    taken = set(places.values())
    return (
        [(marks[mark], keys[key]) for mark, key in sorted(places.items())],
        [mark for place, mark in enumerate(marks) if place not in places],
        [key for place, key in enumerate(keys) if place not in taken],
    )


def label_agreement(pairs: Sequence[tuple[Mark, Mark]]) -> tuple[float, float]:
    """The share of pairs with one label, and that share if each side dealt its labels out at random."""
    if not pairs:
        return np.nan, np.nan
    ours = Counter(mark.label for mark, _ in pairs)
    theirs = Counter(partner.label for _, partner in pairs)
    same = sum(mark.label == partner.label for mark, partner in pairs)
    by_chance = sum(count * theirs[label] for label, count in ours.items()) / len(pairs)
    return same / len(pairs), by_chance / len(pairs)


def _compare_segments(
    take: Recording,
    reference: Lane,
    candidate: Lane,
    tolerance: float | None,
    warnings: list[str],
    progress: Progress,
) -> Comparison:
    truth = [each for each in reference.standing() if each.stop > 0 and each.start < len(take)]
    start = max(truth[0].start, 0) if truth else 0
    stop = min(truth[-1].stop, len(take)) if truth else len(take)
    gap = median_gap(np.array([*(each.start for each in truth), stop]))
    frames = tolerance_in_frames(tolerance, gap, take.clock, WIDEST_FOR_BOUNDARIES_S)
    stretch = Stretch(start, stop, frames, take.rate)
    metrics, confusion = score_labels(truth, candidate.standing(), stretch, portion(progress, 0, 0.8))

    cuts = boundaries(truth, start, stop)
    pairs, misses, extras = pair_up(cuts, boundaries(candidate.standing(), start, stop), frames)
    # A reference that begins or ends within the take says nothing of a boundary just there.
    first = start + frames if start else 0
    last = stop - frames if stop < len(take) else stop
    extras = [cut for cut in extras if first < cut.index < last]
    found = np.sort(rows_of([*extras, *(cut for _, cut in pairs)]))
    all_cuts = moments_of(candidate, len(take))
    # A boundary at the reference's own start or end is no loss: it is neither right nor wrong.
    beyond = sum(not start - frames <= cut.index <= stop + frames for cut in all_cuts)
    warnings = [*warnings, *_unscored(beyond, f"{len(all_cuts)} boundaries", reference, candidate)]
    equal_parts = start + np.arange(1, len(found) + 1) * stretch.length // (len(found) + 1)
    timing = score_timing(rows_of(cuts), found, equal_parts, stretch, portion(progress, 0.8, 1))
    metrics.append(metric("boundary_f1", *timing.metrics()["f1"]))
    return Comparison(
        reference.name, candidate.name, stretch, metrics, pairs, misses, extras, warnings, confusion=confusion
    )
