"""Learning the annotators' marking from a study, and suggesting it in the takes that have none."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from mocapsum_core.evaluation.table import Table
from mocapsum_core.learning.learner import learn
from mocapsum_core.learning.lessons import Kind, Lesson
from mocapsum_core.learning.suggestions import suggest
from mocapsum_core.project.lanes import land_result, replaceable
from mocapsum_core.project.model import LEARNED
from mocapsum_core.project.vocabulary import Label, shared_vocabulary
from mocapsum_core.study.entry import Entry, doubt_in
from mocapsum_core.study.folder import Study
from mocapsum_core.study.lessons import lessons_in
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.study.report import Report
from mocapsum_core.study.together import open_together
from mocapsum_core.util.progress import Progress, portion, silent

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
        Names, wildcards or `tag=value`; all the takes without any.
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

    def land(entry: Entry, share: Progress) -> str:
        take = study.open(entry, portion(share, 0, 0.4))
        project = take.project
        project.refuse_if_blind()
        earlier = [lane for lane in project.lanes if (lane.method, lane.kind) == (LEARNED, model.kind)]
        if not all(map(replaceable, earlier)):
            return "The earlier suggestions are being reviewed, and are kept."
        found = suggest(take.recording, model, project.corrections, portion(share, 0.4, 1))
        if found.lane.items or earlier:
            lane = structs.replace(found.lane, author=project.annotator)
            edit, _ = land_result(project, lane, earlier[0] if earlier else None)
            edit.apply(project)
            project.vocabulary = shared_vocabulary(project.vocabulary, vocabulary)
            take.save()
        doubts[entry.name] = doubt_in(found.lane)
        count = len(found.lane.standing())
        return " ".join([f"{count} suggestions.", *found.warnings] if count else found.warnings)

    try:
        outcome = for_each(TITLE, targets, land, portion(progress, 0.9, 1))
    finally:
        study.refresh()
    return Report(
        TITLE,
        [*model.quality.tables(), _takes_table(outcome, doubts)],
        model.quality.method,
        list(model.warnings),
        reading.problems | model.left_out | outcome.problems,
        study.input_files,
    )


def read_lessons(
    study: Study, entries: Sequence[Entry], kind: Kind | None, annotator: str | None, progress: Progress
) -> tuple[list[Lesson], tuple[Label, ...], Outcome]:
    """The lessons among the takes, the labels' full names, and which annotated takes could not be read."""
    worked_on = [entry for entry in entries if entry.state.annotators or entry.state.reviewed]
    opened, outcome = open_together(study, worked_on, progress) if worked_on else ({}, Outcome(TITLE))
    lessons = lessons_in(opened, kind, annotator)
    vocabulary: tuple[Label, ...] = ()
    for lesson in lessons:
        vocabulary = shared_vocabulary(vocabulary, opened[lesson.name].project.vocabulary)
    return lessons, vocabulary, outcome


def _takes_table(outcome: Outcome, doubts: dict[str, float]) -> Table:
    names = sorted(outcome.results, key=lambda name: -doubts.get(name, 0))
    rows = [(name, outcome.results[name], doubts.get(name)) for name in names]
    note = "Doubt is the number of mistakes to expect. Reviewing the first take would teach the model most."
    if not rows:
        note = "No take got suggestions: only those without marks do."
    return Table("Suggestions", ("Take", "Result", "Doubt"), rows, note, "Takes")
