"""The table for the paper: methods against the experts, and the experts against each other."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import outside_take, own_output, shared_help
from mocapsum_core.evaluation.coverage import COVERAGE_KEYS
from mocapsum_core.evaluation.paper_tables import paper_tables
from mocapsum_core.evaluation.trials import ComparisonSettings, Trial, Variant, references_of, run_trials
from mocapsum_core.study.agreement import annotated, timing_between
from mocapsum_core.study.entry import Entry, is_consensus
from mocapsum_core.study.experts import beyond_shared_stretch, expert_lanes, expert_pairs, experts_of
from mocapsum_core.study.folder import Study
from mocapsum_core.study.report import Report
from mocapsum_core.study.workers import Workers
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.version import __version__

ALL = "All"
EXPERTS = Variant("Experts against each other")


def study_table(
    study: Study,
    takes: Iterable[str] = (),
    *,
    by: str | None = None,
    reference: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Report:
    """Run every method on every annotated take, and pool the figures: overall, and by the tag `by`.

    `reference` names the one annotator, or `Consensus`, to score the methods against; without it, all
    annotators count. `settings` are the fields of `ComparisonSettings`. Where no take is annotated,
    the tables that need no marks are made.
    """
    comparison = ComparisonSettings(**settings)
    takes = [entry.name for entry in study.select(takes)]
    if by and by not in study.tag_names:
        raise MocapError(f"No take has the tag {by!r}; the tags are: {', '.join(study.tag_names) or 'none'}.")
    entries = annotated(study, takes)
    marked = any(entry.state.annotators for entry in entries)
    entries = entries if marked or reference else study.select(takes)
    work = partial(_trials_of, comparison, reference, marked)
    found, errors = Workers(jobs, scheduler).run(work, entries, progress)
    problems = {name: str(error) for name, error in errors.items()}
    scored = [entry for entry in entries if entry.name in found and found[entry.name][0]]
    if not scored:
        whose = f" by {reference}" if reference else ""
        raise MocapError(next(iter(problems.values()), f"No take has marks{whose} to score against."))
    groups: dict[str, list[Trial]] = {}
    for entry in sorted(scored, key=lambda each: each.tags.get(by or "", "")) if by else ():
        value = entry.tags.get(by or "", "(untagged)")
        groups.setdefault(f"“{value}”" if value == ALL else value, []).extend(found[entry.name][0])
    groups = {ALL: [trial for entry in scored for trial in found[entry.name][0]], **groups}
    return Report(
        f"{study.folder.name}: methods and experts",
        paper_tables(groups, "Group" if by in (None, "Method", "Features", "Takes") else str(by)),
        _method_note(comparison, reference, len(scored), len(takes)),
        [f"{name}: {warning}" for name, (_, warnings) in found.items() for warning in warnings],
        problems,
        study.input_files,
    )


def _trials_of(
    settings: ComparisonSettings, reference: str | None, needs_marks: bool, entry: Entry
) -> tuple[list[Trial], list[str]]:
    take = entry.open()
    recording, corrections = take.recording, take.project.corrections
    take.project.refuse_if_blind()
    experts = lanes = expert_lanes(take)
    if reference:
        named = (*experts, *filter(is_consensus, take.project.open_lanes()))
        lanes = [lane for lane in named if lane.name.casefold() == reference.casefold()][:1]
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
    form = "as published" if settings.as_published else "with mocapsum’s additions"
    return (
        f"{scored} of {chosen} takes, scored against {reference or 'every annotator'} over the stretch "
        f"that each marked. Over each whole take, every method picked "
        f"{f'{settings.count} key frames' if settings.count else count}; the tables count only those in the "
        "scored stretch, so their counts differ. "
        f"The tolerance is {tolerance if settings.tolerance is None else f'{settings.tolerance:g} s'}. "
        "Marks are pooled; the 95% intervals are jackknifed over takes. "
        f"The paper's methods ran {form}, with seed {settings.seed}, in mocapsum {__version__}."
    )
