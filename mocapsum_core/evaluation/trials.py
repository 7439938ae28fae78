"""Running every key-frame method on one take at one count, and scoring each against its references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import analysed_rows, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.comparison import moments_of, rows_of
from mocapsum_core.evaluation.coverage import Coverage
from mocapsum_core.evaluation.own_selectors import Methods, OwnSelector, named_methods
from mocapsum_core.evaluation.stretch import Stretch, stretch_of_marks
from mocapsum_core.evaluation.timing import Timing, score_timing
from mocapsum_core.keyframes.catalog import FEATURES, METHODS, PAPER_METHODS
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

WITH_SAE, WITHOUT_SAE = "sae", "raw"
DEFAULT_TITLE = "Default (auto)"
OWN = "own selector"
"""The method of every variant that is a user's function."""
KEYS_A_SECOND = 2
"""The count where there are no marks to set it."""


@dataclass(frozen=True)
class Variant:
    """A row of the tables: a method, with the features that it runs on if it is one of the paper's."""

    title: str
    method: str = ""
    features: str = ""

    @property
    def name(self) -> str:
        return f"{self.title}, {self.features}" if self.features else self.title


@dataclass(frozen=True)
class Trial:
    """One variant against one reference of one take."""

    take: str
    dancers: int
    rate: float
    variant: Variant
    keys: Array
    """The rows that it picked, in the whole take."""
    timing: Timing
    coverage: Array
    """(`COVERAGE_KEYS`, 3), as `Coverage.score` gives it."""
    left_out: int = 0
    """How many key frames lie beyond the reference's stretch, and are not scored."""


@dataclass(frozen=True)
class ComparisonSettings:
    """What all the methods are held to."""

    methods: Methods = ()
    """Empty for all."""
    features: Sequence[str] = FEATURES.choices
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
        names = [variant.name for variant in self.variants()]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise MocapError(f"Two methods are called “{repeated[0]}”: give yours as (title, function).")

    def own_selectors(self) -> dict[str, OwnSelector]:
        """By title."""
        return {each.title: each for each in named_methods(self.methods) if isinstance(each, OwnSelector)}

    def variants(self) -> list[Variant]:
        variants = []
        for method in named_methods(self.methods) or list(METHODS):
            if isinstance(method, OwnSelector):
                variants.append(Variant(method.title, OWN))
                continue
            title = DEFAULT_TITLE if method == "auto" else find_method(METHODS, method).title
            all_features = self.features if method in PAPER_METHODS else [""]
            variants += [Variant(title, method, features) for features in dict.fromkeys(all_features)]
        return variants


@dataclass(frozen=True)
class Reference:
    """The rows of one lane's marks, and the stretch over which key frames are scored against them."""

    marks: Array
    stretch: Stretch


def references_of(
    take: Recording, lanes: Sequence[Lane], corrections: Corrections, tolerance: float | None
) -> tuple[list[Reference], list[str]]:
    """The marks of each lane that has any where the methods may look; or else one reference without marks.

    Also returns a warning for each lane that has marks elsewhere.
    """
    start, stop = analysed_rows(take, corrections)
    marked, warnings = [], []
    for lane in lanes:
        rows = rows_of(moments_of(lane, len(take)))
        inside = rows[(rows >= start) & (rows < stop)]
        if len(inside):
            marked.append(inside)
        if len(inside) < len(rows):
            warnings.append(
                f"{len(rows) - len(inside)} of the {len(rows)} marks in “{lane.name}” lie outside the "
                "analysed range, and the methods are not scored against them."
            )
    references = [
        Reference(marks, stretch_of_marks(marks, take.clock, tolerance).within(start, stop))
        for marks in marked or [rows_of([])]
    ]
    return references, warnings


def run_trials(
    take: Recording,
    name: str,
    references: Sequence[Reference],
    settings: ComparisonSettings,
    corrections: Corrections,
    progress: Progress = silent,
    damaged: Recording | None = None,
) -> list[Trial]:
    """A trial for each variant and reference. No method is told where the marks are, only how dense.

    Given a `damaged` copy of the take, the methods run on that, and are scored on the motion as it was.
    """
    whole = Stretch(*analysed_rows(take, corrections), 0, take.rate)
    coverage = Coverage(take, corrections, whole, portion(progress, 0, 0.1))
    count = settings.count
    if count is None:
        marks_a_frame = np.mean([len(each.marks) / each.stretch.length for each in references])
        keys_a_frame = marks_a_frame * settings.keys_per_mark or KEYS_A_SECOND / take.rate
        count = max(1, min(round(keys_a_frame * whole.length), int(coverage.usable.sum())))
    even = whole.evenly_spaced(count, coverage.usable)

    def pick(variant: Variant, share: Progress) -> Array:
        shown = take if damaged is None else damaged
        if variant.method == OWN:
            usable = clean(shown, corrections, share).usable
            selector = settings.own_selectors()[variant.title]
            return selector.pick(shown, count, usable, settings.seed, range(whole.start, whole.stop))
        return summarize(
            shown,
            variant.method,
            count=count,
            seed=settings.seed,
            features=variant.features or None,
            as_published=settings.as_published if variant.features else None,
            corrections=corrections,
            progress=share,
        ).indices

    trials = []
    for variant, share in in_turn(settings.variants(), portion(progress, 0.1, 1)):
        keys = pick(variant, portion(share, 0, 0.8))
        covered, _ = coverage.score(keys, even, portion(share, 0.8, 1))
        for each in references:
            scored = each.stretch.inside(keys)
            timing = score_timing(each.marks, scored, each.stretch.inside(even), each.stretch)
            left_out = count - len(scored)
            trials.append(
                Trial(name, len(take.body.dancers), take.rate, variant, keys, timing, covered, left_out)
            )
    return trials
