"""One take of a study, and its state as far as that is known without reading the recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import FILE_ANNOTATOR
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.model import LEARNED, Lane, Mark, Project
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.vocabulary import Label, shared_vocabulary
from mocapsum_core.readers.loading import read_take
from mocapsum_core.takes import OpenTake, Reader, open_take
from mocapsum_core.util.names import name_key, usual_spellings
from mocapsum_core.util.progress import Progress, silent


@dataclass(frozen=True)
class State:
    analysed: bool = False
    stale: bool = False
    """A computed lane was made from motion that has since changed."""
    annotators: dict[str, bool] = field(default_factory=dict)
    """For each, whether they are done."""
    reviewed: int = 0
    to_review: int = 0
    """Proposed marks, disputes, and what is left of a computed lane whose review has begun."""
    disputes: int = 0
    doubt: float = 0.0
    """Of its learned suggestions, by `doubt_in`. The take with most would teach the model most."""
    blind: bool = False
    problem: str = ""


@dataclass(frozen=True)
class Entry:
    name: str
    files: tuple[Path, ...]
    project_file: Path
    """It need not exist yet."""
    tags: dict[str, str]
    state: State
    annotation_files: tuple[Path, ...]
    """`NAME.marks.csv` and `NAME.segments.csv` beside the take."""
    vocabulary: tuple[Label, ...]
    retired_labels: tuple[str, ...]
    options: LoadOptions

    def __repr__(self) -> str:
        return f"<Entry {self.title}>"

    @property
    def title(self) -> str:
        """Its name, and the files of the other dancers."""
        return " + ".join([self.name, *(path.name for path in self.files[1:])])

    @property
    def paths(self) -> tuple[Path, ...]:
        """What `open_take` is given."""
        # A batch's results lie in another folder than their takes, which would not lead to them.
        lies_apart = self.project_file.exists() and self.project_file.parent != self.files[0].parent
        return (self.project_file, *self.files) if lies_apart else self.files

    def labels_with(self, own: tuple[Label, ...]) -> tuple[Label, ...]:
        """The study's vocabulary, and then what only this take's has."""
        return shared_vocabulary(
            self.vocabulary, tuple(each for each in own if each.code not in self.retired_labels)
        )

    def open(self, progress: Progress = silent, reader: Reader = read_take) -> OpenTake:
        """The take with the study's tags and vocabulary. Nothing is written."""
        take = open_take(*self.paths, options=self.options, progress=progress, reader=reader)
        take.project.tags = dict(self.tags)
        take.project.vocabulary = self.labels_with(take.project.vocabulary)
        return take


def annotators_in(entries: Iterable[Entry]) -> list[str]:
    """Everyone who marked any of these takes, each once."""
    spellings = usual_spellings(name for entry in entries for name in entry.state.annotators)
    return sorted(set(spellings.values()), key=name_key)


def disputes(lane: Lane | None) -> list[Mark]:
    """The marks of a consensus lane that are still to settle; each one's note says who gave what."""
    return [mark for mark in lane.marks if mark.disputed and not mark.verdict] if lane else []


def doubt_in(lane: Lane) -> float:
    """How many mistakes to expect among the suggestions without a verdict, those held back included.

    It is 0 once none is left to review.
    """
    if all(item.verdict for item in lane.standing()):
        return 0.0
    confidences = [item.confidence or 0 for item in lane.items if not item.verdict]
    return float(sum(min(confidence, 1 - confidence) for confidence in confidences))


def by_annotator(lanes: Sequence[Lane]) -> dict[str, list[Lane]]:
    """The lanes of each annotator, under one spelling of their name. A lane's name stands in for none."""
    names = [lane.author or lane.name for lane in lanes]
    spellings = usual_spellings(names)
    groups: dict[str, list[Lane]] = {}
    for name, lane in zip(names, lanes, strict=True):
        groups.setdefault(spellings[name], []).append(lane)
    return groups


def annotated_lanes(project: Project) -> list[Lane]:
    """People's own lanes, apart from empty ones that nobody has called done."""
    return [
        lane
        for lane in project.open_lanes()
        if lane.role == "expert" and not lane.is_consensus and (lane.items or lane.done)
    ]


def read_project(path: Path) -> tuple[Project, str]:
    """The saved project or an empty one, and why it could not be read."""
    try:
        return ProjectFile(path).read() or Project(), ""
    except MocapError as error:
        return Project(), str(error)


def state_of(project: Project, has_annotation_files: bool, problem: str) -> State:
    annotators = {
        name: all(lane.done for lane in own) for name, own in by_annotator(annotated_lanes(project)).items()
    }
    if has_annotation_files and not project.is_blind:
        annotators.setdefault(FILE_ANNOTATOR, False)
    reviewed = to_review = disputed = 0
    for lane in project.open_lanes():
        judged = sum(bool(item.verdict) for item in lane.items)
        reviewed += judged
        if lane.is_consensus:
            disputed += len(disputes(lane))
        elif not lane.hidden and (lane.role == "suggestions" or (judged and lane.role == "computed")):
            to_review += sum(not item.verdict for item in lane.standing())
    learned = [lane for lane in project.open_lanes() if lane.method == LEARNED and not lane.hidden]
    computed = [lane for lane in project.open_lanes() if lane.role == "computed"]
    return State(
        analysed=bool(computed),
        stale=any(is_stale(lane, project.take) for lane in computed),
        annotators=annotators,
        reviewed=reviewed,
        to_review=to_review + disputed,
        disputes=disputed,
        doubt=sum(map(doubt_in, learned)),
        blind=project.is_blind,
        problem=problem,
    )
