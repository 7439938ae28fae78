"""Learning the annotators' marking from a study, and suggesting it in the takes that have none."""

from collections.abc import Iterable, Sequence
from math import ceil

from msgspec import structs

from mocapsum_core.learning.learner import learn
from mocapsum_core.learning.lessons import Lesson
from mocapsum_core.learning.model import MarkingModel
from mocapsum_core.learning.suggestions import suggest
from mocapsum_core.project.lanes import earlier_run, kept_suggestions, land_result
from mocapsum_core.project.model import Kind
from mocapsum_core.project.vocabulary import Label, shared_vocabulary
from mocapsum_core.study.entry import Entry, doubt_in
from mocapsum_core.study.experts import is_marked
from mocapsum_core.study.folder import Study
from mocapsum_core.study.lessons import lessons_in
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.study.report import Report
from mocapsum_core.study.together import open_together
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.table import Table

TITLE = "Learned marking"


def learn_marking(
    study: Study,
    takes: Iterable[str] = (),
    *,
    annotator: str | None = None,
    kind: Kind | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Learn from the annotated takes, and save a lane of suggestions in each of the others.

    No one's marks or verdicts are changed. A run replaces only suggestions whose review has not begun.

    Parameters
    ----------
    takes
        Names, wildcards or `tag=value`; all the takes without any. Only these teach, and get suggestions.
    annotator
        Whose marking to learn, or "Consensus". By default each take's consensus, or else the lane of whoever
        marked most of it.
    kind
        "marks" or "segments"; by default what more takes have.
    seed
        The same annotations and seed give the same suggestions.

    Returns
    -------
    Report
        How the model did on takes that it left out, and what it suggested in each take.
    """
    entries = study.select(takes)
    lessons, vocabulary, reading = read_lessons(study, entries, kind, annotator, portion(progress, 0, 0.05))
    model = learn(lessons, vocabulary=vocabulary, seed=seed, progress=portion(progress, 0.05, 0.9))
    passed_over = {lesson.name for lesson in lessons} | set(reading.problems)
    targets = [entry for entry in entries if entry.name not in passed_over]
    doubts: dict[str, float] = {}
    counts: dict[str, int] = {}

    def land(entry: Entry, share: Progress) -> str:
        take = study.open(entry, portion(share, 0, 0.4))
        project = take.project
        project.refuse_if_blind()
        if kept := kept_suggestions(project, model.kind):
            return (
                f"The earlier suggestions are {'locked' if kept.locked else 'being reviewed'}, and are kept."
            )
        if is_marked(take, model.kind):
            return "Someone has marked it already."
        found = suggest(take.recording, model, project.corrections, portion(share, 0.4, 1))
        lane = structs.replace(found.lane, author=project.annotator)
        if earlier := earlier_run(project, lane):
            lane.threshold = earlier.threshold
        if lane.items or earlier:
            edit, _ = land_result(project, lane, earlier)
            edit.apply(project)
            project.vocabulary = shared_vocabulary(project.vocabulary, vocabulary)
            take.save()
        doubts[entry.name] = doubt_in(lane)
        count = counts[entry.name] = len(lane.standing())
        return " ".join([f"{count} suggestions.", *found.warnings] if count else found.warnings)

    try:
        outcome = for_each(TITLE, targets, land, portion(progress, 0.9, 1))
    finally:
        study.refresh()
    outcome.results |= what_they_taught(lessons, model)
    warnings = list(model.warnings)
    if not targets:
        warnings.append("No take is left to suggest marks in. Add unmarked takes, and learn again.")
    elif counts and not any(counts.values()):
        warnings.append("It has no suggestions for the other takes. Mark one of them, and learn again.")
    return Report(
        TITLE,
        [*model.quality.tables(), _takes_table(outcome, doubts, counts)],
        model.quality.method,
        warnings,
        reading.problems | model.left_out | outcome.problems,
        study.input_files,
    )


def read_lessons(
    study: Study, entries: Sequence[Entry], kind: Kind | None, annotator: str | None, progress: Progress
) -> tuple[list[Lesson], tuple[Label, ...], Outcome]:
    """The lessons among the takes, the labels' full names, and which annotated takes could not be read."""
    worked_on = [
        entry for entry in entries if entry.state.annotators or entry.state.reviewed or entry.state.problem
    ]
    opened, outcome = open_together(study, worked_on, progress) if worked_on else ({}, Outcome(TITLE))
    lessons = lessons_in(opened, kind, annotator)
    vocabulary: tuple[Label, ...] = ()
    for lesson in lessons:
        vocabulary = shared_vocabulary(vocabulary, opened[lesson.name].project.vocabulary)
    return lessons, vocabulary, outcome


def what_they_taught(lessons: Sequence[Lesson], model: MarkingModel) -> dict[str, str]:
    """A sentence for each take that the model learned from."""
    return {
        lesson.name: f"Learned from: {len(lesson.items)} {model.kind}, {len(lesson.rejected)} rejected."
        for lesson in lessons
        if lesson.name not in model.left_out
    }


def _takes_table(outcome: Outcome, doubts: dict[str, float], counts: dict[str, int]) -> Table:
    names = sorted(outcome.results, key=lambda name: -doubts.get(name, -1))
    rows = [(name, outcome.results[name], ceil(doubts[name]) if name in doubts else None) for name in names]
    note = "No take has new suggestions. Only those without marks get any."
    if any(doubts.values()):
        note = (
            "Doubt is the number of mistakes to expect. Reviewing the first take would teach the model most."
        )
    columns = ("Take", "Result", "Doubt")
    as_data = Table("Suggestions", (*columns, "Suggestions"), [(*row, counts.get(row[0])) for row in rows])
    return Table("Suggestions", columns, rows, note, "Takes", as_data=as_data)
