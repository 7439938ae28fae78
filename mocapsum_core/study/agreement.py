"""How well annotators agree, on time and on label, pair by pair and overall."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import outside_take, shared_help
from mocapsum_core.evaluation.comparison import label_agreement, pair_up, score_marks
from mocapsum_core.evaluation.metrics import number
from mocapsum_core.evaluation.paper_tables import full_columns
from mocapsum_core.evaluation.pooling import Pool, interval, summed_by_take
from mocapsum_core.evaluation.stretch import Stretch
from mocapsum_core.evaluation.timing import KEYS, MARKS, Timing
from mocapsum_core.project.model import Kind
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.experts import (
    Expert,
    beyond_shared_stretch,
    expert_lanes,
    expert_pairs,
    experts_of,
)
from mocapsum_core.study.folder import Study
from mocapsum_core.study.meetings import Meeting, bias_table, kappa_table, pair_table
from mocapsum_core.study.outcome import for_each
from mocapsum_core.study.report import Chart, Report
from mocapsum_core.util.names import usual_spellings
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.table import Cell, Table

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure


def agreement(
    study: Study,
    takes: Iterable[str] = (),
    *,
    tolerance: float | None = None,
    kind: Kind = "marks",
    progress: Progress = silent,
) -> Report:
    """How well the annotators agree, on time and on label.

    Parameters
    ----------
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    tolerance
        How far apart marks may be and still match, in seconds. By default a sixth of the gap between marks.
    kind
        With "segments", the boundaries of segments are compared.

    Returns
    -------
    Report
        A table by pair of annotators, with the overall figures last, and one by take. Then the timing
        kappa, whose last row is the one figure for all annotators, and each annotator's bias.
    """
    meetings: list[Meeting] = []
    warnings: list[str] = []

    def meet(entry: Entry, share: Progress) -> str:
        take = study.open(entry, share)
        lanes = expert_lanes(take, kind)
        clock = take.recording.clock
        experts = experts_of(lanes, clock, tolerance)
        cautions = [
            *shared_help(lanes),
            *beyond_shared_stretch(experts),
            *outside_take(lanes, len(take.recording)),
        ]
        warnings.extend(f"{entry.name}: {caution}" for caution in cautions)
        for first, second, stretch in expert_pairs(experts):
            pairs = pair_up(first.within(stretch), second.within(stretch), stretch.tolerance)[0]
            timing = timing_between(first, second, stretch, share)
            left_out = sum(len(each.marks) - len(each.within(stretch)) for each in (first, second))
            later = [clock.time_at(other.index) - clock.time_at(one.index) for one, other in pairs]
            names = (first.name, second.name)
            meetings.append(Meeting(entry.name, names, timing, pairs, later, stretch, left_out))
        return ""

    problems = for_each("Agreement", annotated(study, takes), meet, progress).problems
    if not meetings:
        nothing = f"No take has {kind} by two annotators over the same stretch yet."
        raise MocapError(next(iter(problems.values()), nothing))
    meetings = _with_usual_spellings(meetings)
    by_take = [
        [name, *_cells([each for each in meetings if each.take == name])]
        for name in dict.fromkeys(each.take for each in meetings)
    ]
    tolerances = sorted({f"{each.stretch.tolerance_s:.2f}" for each in meetings}, key=float)
    within = " to ".join(dict.fromkeys((tolerances[0], tolerances[-1])))
    method = (
        f"Marks match one to one within {within} s, over the stretch that both annotators covered. "
        "Marks are pooled; the 95% intervals are jackknifed over takes."
    )
    note = (
        "F1 is for time, and Kappa for labels: both are 1 when perfect. Marks counts both annotators' "
        "marks in the stretch that both covered, and Left out those beyond it. F1 is Matched over Marks, and "
        "its chance is the mean F1 with one annotator's marks slid round by a random time. Same label is "
        "the share of the matched pairs that agree, and its chance is that share if each annotator dealt "
        "out their labels at random. Cohen's kappa is (same label − chance) / (1 − chance)."
    )
    columns = [
        *("Takes", "Marks", "Matched", *full_columns("F1")[:3], "F1: chance", "Mean distance (s)"),
        *(*full_columns("Same label")[:3], "Same label: chance", "Kappa", "Left out"),
    ]
    kappas, biases = kappa_table(meetings), bias_table(meetings).without_empty_columns()
    tables = [
        pair_table("Agreement between annotators", "By pair", columns, _cells, meetings, note),
        Table(
            "Agreement by take", ["Take", *columns], by_take, short_title="By take"
        ).without_empty_columns(),
        kappas,
        biases,
    ]
    return Report(
        f"{study.folder.name}: agreement",
        tables,
        method,
        warnings,
        problems,
        study.input_files,
        Chart(kappas.title, partial(_draw_agreement, kappas, biases)),
    )


def _draw_agreement(kappas: Table, biases: Table) -> "PaperFigure":
    from mocapsum_core.study.chart import agreement_chart

    return agreement_chart(kappas, biases)


def annotated(study: Study, takes: Iterable[str]) -> list[Entry]:
    """The chosen takes that have annotations, or whose project cannot say."""
    # Marks may have been made since the study was opened.
    study.refresh()
    return [entry for entry in study.select(takes) if entry.state.annotators or entry.state.problem]


def timing_between(first: Expert, second: Expert, stretch: Stretch, progress: Progress = silent) -> Timing:
    marks, keys = first.within(stretch), second.within(stretch)
    return score_marks(marks, keys, stretch.evenly_spaced(len(keys)), stretch, progress)


def _with_usual_spellings(meetings: Sequence[Meeting]) -> list[Meeting]:
    """A name may be spelled differently from take to take."""
    usual = usual_spellings(name for each in meetings for name in each.annotators)
    return [
        replace(each, annotators=(usual[each.annotators[0]], usual[each.annotators[1]])) for each in meetings
    ]


def _cells(meetings: Sequence[Meeting]) -> list[Cell]:
    takes = [each.take for each in meetings]
    pool = Pool([each.timing for each in meetings], takes)
    apart = [abs(seconds) for each in meetings for seconds in each.later_s]
    f1, low, high, _, chance = pool.in_full("f1")
    marks = int(pool.timing.found[MARKS] + pool.timing.found[KEYS])
    counts = (len(pool.by_take), marks, 2 * len(apart))
    row: list[Cell] = [*counts, f1, low, high, chance, float(np.mean(apart)) if apart else None]
    return [*row, *_label_cells(meetings), sum(each.left_out for each in meetings)]


def _label_cells(meetings: Sequence[Meeting]) -> list[Cell]:
    """The share of equal labels, its interval, its chance level, and kappa."""
    takes = [each.take for each in meetings]
    pairs = [pair for each in meetings for pair in each.pairs]
    if not all(any(pair[side].label for pair in pairs) for side in (0, 1)):
        return [None] * 5
    same, guessed = label_agreement(pairs)
    alike = [
        [sum(one.label == other.label for one, other in each.pairs), len(each.pairs)] for each in meetings
    ]
    ends = interval(summed_by_take(np.array(alike), takes), lambda sums: sums[..., 0] / sums[..., 1], high=1)
    return [same, *ends, guessed, number((same - guessed) / (1 - guessed)) if guessed < 1 else None]
