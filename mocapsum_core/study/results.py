"""The table for the paper: methods against the experts, and the experts against each other."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import outside_take, own_output, shared_help
from mocapsum_core.evaluation.coverage import COVERAGE_KEYS
from mocapsum_core.evaluation.own_selectors import Methods
from mocapsum_core.evaluation.paired import paired_tests, scores_by_take
from mocapsum_core.evaluation.paper_tables import FIGURE_10, paper_tables
from mocapsum_core.evaluation.trials import ComparisonSettings, Trial, Variant, references_of, run_trials
from mocapsum_core.keyframes.catalog import FEATURES
from mocapsum_core.study.agreement import annotated, timing_between
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.experts import beyond_shared_stretch, expert_lanes, expert_pairs, experts_of
from mocapsum_core.study.folder import Study
from mocapsum_core.study.report import Chart, Report
from mocapsum_core.study.workers import Workers, check_portable
from mocapsum_core.util.names import same_name
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.table import Table
from mocapsum_core.version import __version__

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

ALL = "All"
EXPERTS = Variant("Experts against each other")


def study_table(
    study: Study,
    takes: Iterable[str] = (),
    *,
    by: str | None = None,
    reference: str | None = None,
    methods: Methods = (),
    features: Sequence[str] = FEATURES.choices,
    count: int | None = None,
    keys_per_mark: float = 1.0,
    tolerance: float | None = None,
    as_published: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Report:
    """Run every method on every annotated take, and pool the figures.

    After the pooled tables come paired tests between the methods, and the scores for each take. Where no
    take is annotated, the tables that need no marks are made.

    Parameters
    ----------
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    by
        A tag: the figures are also pooled for each of its values.
    reference
        The one annotator, or "Consensus", to score the methods against. Without it, all annotators count.
    methods, features, count, keys_per_mark, tolerance, as_published, seed
        As for `compare_methods`. A function of your own is sent to other processes, and runs there.
    jobs, scheduler
        As for `run_batch`.

    Returns
    -------
    Report
        Its `tables`, the `method` in words for a paper, and the takes that were left out.
    """
    settings = ComparisonSettings(methods, features, count, keys_per_mark, tolerance, as_published, seed)
    for title, selector in settings.own_selectors().items():
        check_portable(selector.function, f"The selector “{title}”")
    names = [entry.name for entry in study.select(takes)]
    if by and by not in study.tag_names:
        raise MocapError(f"No take has the tag {by!r}; the tags are: {', '.join(study.tag_names) or 'none'}.")
    entries = annotated(study, names)
    has_marks = any(entry.state.annotators for entry in entries)
    if not (has_marks or reference):
        entries = study.select(names)

    work = partial(_trials_of, settings, reference, has_marks)
    found, errors = Workers(jobs, scheduler).run(work, entries, progress)
    problems = {name: str(error) for name, error in errors.items()}
    trials = {name: own for name, (own, _) in found.items() if own}
    if not trials:
        whose = f" by {reference}" if reference else ""
        raise MocapError(next(iter(problems.values()), f"No take has marks{whose} to score against."))

    groups = {ALL: [trial for own in trials.values() for trial in own]}
    if by:
        groups |= _by_tag(by, [entry for entry in entries if entry.name in trials], trials)
    # A tag's name must not be mistaken for one of the tables' own columns.
    heading = by if by and by not in ("Method", "Features", "Takes", "Take") else "Group"
    tables = paper_tables(groups, heading)
    if by:
        tables = [_with_all_as_totals(table) for table in tables]
    shifts = next((table for table in tables if table.title == FIGURE_10), None)
    if (tests := paired_tests(groups[ALL])).rows:
        tables.append(tests)
    tags = {entry.name: entry.tags.get(by, "") for entry in entries} if by else {}
    tables.append(scores_by_take(groups[ALL], heading, tags))
    return Report(
        title=f"{study.folder.name}: methods and experts",
        tables=tables,
        method=_method_note(settings, reference, len(trials), len(names)),
        warnings=[f"{name}: {warning}" for name, (_, warnings) in found.items() for warning in warnings],
        problems=problems,
        inputs=study.input_files,
        chart=Chart(FIGURE_10, partial(_draw_shifts, shifts)) if shifts else None,
    )


def _with_all_as_totals(table: Table) -> Table:
    return replace(table, totals=[place for place, row in enumerate(table.rows) if row[0] == ALL])


def _draw_shifts(table: Table) -> "PaperFigure":
    from mocapsum_core.study.chart import shift_chart

    return shift_chart(table)


def _by_tag(tag: str, entries: list[Entry], trials: dict[str, list[Trial]]) -> dict[str, list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for entry in sorted(entries, key=lambda each: each.tags.get(tag, "")):
        value = entry.tags.get(tag, "(untagged)")
        groups.setdefault(f"“{value}”" if value == ALL else value, []).extend(trials[entry.name])
    return groups


def _trials_of(
    settings: ComparisonSettings, reference: str | None, needs_marks: bool, entry: Entry
) -> tuple[list[Trial], list[str]]:
    take = entry.open()
    recording, corrections = take.recording, take.project.corrections
    take.project.refuse_if_blind()
    experts = lanes = expert_lanes(take)
    if reference:
        named = (*experts, *(lane for lane in take.project.open_lanes() if lane.is_consensus))
        lanes = [lane for lane in named if same_name(lane.name, reference)][:1]
    references, not_analysed = references_of(recording, lanes, corrections, settings.tolerance)
    unscored_marks = [*outside_take(lanes, len(recording)), *not_analysed]
    if needs_marks and not len(references[0].marks):
        return [], unscored_marks
    trials = run_trials(recording, entry.name, references, settings, corrections)
    methods = {trial.variant.method for trial in trials}
    unscored = np.full((len(COVERAGE_KEYS), 3), np.nan)
    annotators = experts_of(experts, recording.clock, settings.tolerance)
    for first, second, stretch in expert_pairs(annotators):
        for one, other in ((first, second), (second, first)):
            timing = timing_between(one, other, stretch)
            left_out = len(other.marks) - len(other.within(stretch))
            trials.append(
                replace(trials[0], variant=EXPERTS, timing=timing, coverage=unscored, left_out=left_out)
            )
    warnings = [text for lane in lanes for text in own_output(lane, methods)]
    warnings += [*shared_help(experts), *unscored_marks, *beyond_shared_stretch(annotators)]
    return trials, [*warnings, *take.notices]


def _method_note(settings: ComparisonSettings, reference: str | None, scored: int, chosen: int) -> str:
    count = f"the same number of key frames, {settings.keys_per_mark:g} for each mark where a take has marks"
    tolerance = "a sixth of the median gap between marks, and at most 1/3 s"
    if settings.count:
        count = f"{settings.count} key frames"
    if settings.tolerance is not None:
        tolerance = f"{settings.tolerance:g} s"
    form = "as published" if settings.as_published else "with mocapsum’s additions"
    return (
        f"{scored} of {chosen} takes, scored against {reference or 'every annotator'} over the stretch "
        f"that each marked. Over each whole take, every method picked {count}; the tables count only those "
        f"in the scored stretch, so their counts differ. The tolerance is {tolerance}. "
        "Marks are pooled; the 95% intervals are jackknifed over takes. "
        f"The paper's methods ran {form}, with seed {settings.seed}, in mocapsum {__version__}."
    )
