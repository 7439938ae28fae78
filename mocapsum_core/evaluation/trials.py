"""Running every key-frame method on one take at one count, and scoring each against its references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.comparison import moments_of, rows_of
from mocapsum_core.evaluation.coverage import Coverage
from mocapsum_core.evaluation.stretch import Stretch, stretch_of_marks
from mocapsum_core.evaluation.timing import Timing, score_timing
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

WITH_SAE, WITHOUT_SAE = "sae", "raw"
PAPER_METHODS = ("kennard-stone", "k-optics", "smrs", "hsmrs")
DEFAULT_TITLE = "Default (auto)"
KEYS_A_SECOND = 2
"""The count where there are no marks to set it."""


@dataclass(frozen=True)
class Variant:
    title: str
    method: str = ""
    features: str = ""


@dataclass(frozen=True)
class Trial:
    """One variant against one reference of one take."""

    take: str
    dancers: int
    rate: float
    variant: Variant
    timing: Timing
    coverage: Array
    """(`COVERAGE_KEYS`, 3), as `Coverage.score` gives it."""
    left_out: int = 0
    """How many key frames lie beyond the reference's stretch, and are not scored."""


@dataclass(frozen=True)
class ComparisonSettings:
    """What all the methods are held to."""

    methods: Sequence[str] = ()
    """Empty for all."""
    features: Sequence[str] = (WITH_SAE, "pca", WITHOUT_SAE)
    count: int | None = None
    keys_per_mark: float = 1.0
    """Sets the count where none is given."""
    tolerance: float | None = None
    as_published: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.keys_per_mark <= 100:
            raise MocapError(
                f"There can be over 0 and up to 100 key frames a mark, not {self.keys_per_mark}."
            )

    def variants(self) -> list[Variant]:
        methods = [find_method(METHODS, name) for name in dict.fromkeys(self.methods or METHODS)]
        return [
            Variant(DEFAULT_TITLE if method.name == "auto" else method.title, method.name, features)
            for method in methods
            for features in (dict.fromkeys(self.features) if method.name in PAPER_METHODS else ("",))
        ]


@dataclass(frozen=True)
class Reference:
    marks: Array
    stretch: Stretch


def references_of(
    take: Recording, lanes: Sequence[Lane], corrections: Corrections, tolerance: float | None
) -> list[Reference]:
    """The marks of each lane that has any where the methods may look; or else one reference without marks."""
    start, stop = analysed_rows(take, corrections)
    rows = [rows_of(moments_of(lane, len(take))) for lane in lanes]
    rows = [marks for each in rows if len(marks := each[(each >= start) & (each < stop)])]
    return [
        Reference(marks, stretch_of_marks(marks, take.clock, tolerance).within(start, stop))
        for marks in rows or [rows_of([])]
    ]


def marks_not_analysed(take: Recording, lanes: Sequence[Lane], corrections: Corrections) -> list[str]:
    """A warning for each lane with marks that `references_of` leaves out."""
    start, stop = analysed_rows(take, corrections)
    warnings = []
    for lane in lanes:
        marks = moments_of(lane, len(take))
        if count := sum(not start <= mark.index < stop for mark in marks):
            warnings.append(
                f"{count} of the {len(marks)} marks in “{lane.name}” lie outside the analysed range, "
                "and the methods are not scored against them."
            )
    return warnings


def pick_keys(
    take: Recording,
    references: Sequence[Reference],
    contest: ComparisonSettings,
    corrections: Corrections,
    progress: Progress = silent,
) -> dict[Variant, Array]:
    """Each variant's key frames. No method is told where the marks begin or end, only how dense they are."""
    start, stop = analysed_rows(take, corrections)
    density = np.mean([len(each.marks) / each.stretch.length for each in references]) * contest.keys_per_mark
    usable = int(clean(take, corrections, portion(progress, 0, 0.1)).usable.sum())
    wanted = round((density or KEYS_A_SECOND / take.rate) * (stop - start))
    count = max(1, min(wanted, usable)) if contest.count is None else contest.count
    keys = {}
    for variant, share in in_turn(contest.variants(), portion(progress, 0.1, 1)):
        paper = (
            {"features": variant.features, "as_published": contest.as_published} if variant.features else {}
        )
        keys[variant] = summarize(
            take,
            variant.method,
            corrections=corrections,
            keep=(),
            progress=share,
            count=count,
            seed=contest.seed,
            **paper,
        ).indices
    return keys


def score_keys(
    take: Recording,
    name: str,
    references: Sequence[Reference],
    keys: dict[Variant, Array],
    corrections: Corrections,
    progress: Progress = silent,
) -> list[Trial]:
    start, stop = analysed_rows(take, corrections)
    whole = Stretch(start, stop, 0, take.rate)
    coverage = Coverage(take, corrections, whole, portion(progress, 0, 0.1))
    trials = []
    for (variant, rows), share in in_turn(list(keys.items()), portion(progress, 0.1, 1)):
        even = whole.evenly_spaced(len(rows), coverage.usable)
        covered, _ = coverage.score(rows, even, share)
        for each in references:
            scored = each.stretch.inside(rows)
            timing = score_timing(each.marks, scored, each.stretch.inside(even), each.stretch)
            left_out = len(rows) - len(scored)
            trials.append(Trial(name, len(take.body.dancers), take.rate, variant, timing, covered, left_out))
    return trials
