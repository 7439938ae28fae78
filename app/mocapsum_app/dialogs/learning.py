"""Questions before a model is made: whose marking to learn, and of which kind."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QComboBox, QWidget

from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import check_box, choice, column, label, named_rows, offer
from mocapsum_app.widgets.form import ParameterForm
from mocapsum_core.exchange.annotation_files import FILE_ANNOTATOR
from mocapsum_core.patterns.catalog import LEVEL, PATTERNS
from mocapsum_core.rhythm.contacts import key_lanes
from mocapsum_core.util.progress import Progress, paced

if TYPE_CHECKING:
    from mocapsum_core.study.entry import Entry


@dataclass
class Annotations:
    """What there is to learn from in some takes."""

    annotators: set[str] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)
    has_consensus: bool = False
    has_shared_take: bool = False
    """Several annotators have marked the same take."""

    @property
    def has_rivals(self) -> bool:
        """Files beside some takes and one person's marks in others are taken for one person's work."""
        return self.has_shared_take or len(self.annotators - {FILE_ANNOTATOR}) > 1


def annotations_in(entries: Sequence["Entry"], progress: Progress) -> Annotations:
    """From the takes' projects and the names of their annotation files; no recording is read."""
    from mocapsum_core.study.entry import annotated_lanes, annotators_in, read_project

    found = Annotations(set(annotators_in(entries)))
    for entry in paced([each for each in entries if each.state.annotators], progress, ""):
        project, _ = read_project(entry.project_file)
        found.kinds.update(lane.kind for lane in key_lanes(annotated_lanes(project)) if lane.items)
        # They are called NAME.marks.csv and NAME.segments.csv.
        found.kinds.update(path.suffixes[-2].lstrip(".") for path in entry.annotation_files)
        found.has_consensus |= any(lane.is_consensus for lane in project.open_lanes())
        found.has_shared_take |= len(entry.state.annotators) > 1
    return found


def ask_what_to_learn(parent: QWidget, found: Annotations, last: Mapping[str, Any]) -> dict[str, Any] | None:
    """Keywords for `learn_marking`, or None for Cancel. The `last` answers are offered first.

    Nothing is asked unless the takes leave a choice.
    """
    boxes: dict[str, QComboBox] = {}
    if found.has_rivals:
        boxes["annotator"] = _annotator_choice(found)
    if len(found.kinds) > 1:
        boxes["kind"] = _kind_choice()
    if not boxes:
        return {}
    for name, box in boxes.items():
        box.setCurrentIndex(max(box.findData(last.get(name)), 0))
    title = QCoreApplication.translate("Learning", "Learn my marking")
    about = QCoreApplication.translate("Learning", "Each take without marks gets suggestions to review.")
    accept = QCoreApplication.translate("Learning", "Learn")
    if not asking.Dialog(parent, title, label(about), named_rows(*boxes.values()), accept=accept).ask():
        return None
    return {name: box.currentData() for name, box in boxes.items()}


class FitChoice(QWidget):
    """Whether one model finds patterns or learns a marking, with the settings of each."""

    def __init__(self, annotators: Collection[str]) -> None:
        super().__init__()
        self._patterns = ParameterForm([PATTERNS, LEVEL])
        self._labelled = check_box(self.tr("Learn the annotators' marking, in place of finding patterns"))
        # No project is read for this dialog, so a consensus is offered wherever there could be one.
        self._annotator = _annotator_choice(Annotations(set(annotators), has_consensus=len(annotators) > 1))
        self._kind = _kind_choice()
        self._kind.insertItem(0, self.tr("Marks or segments, whichever more takes have"), None)
        self._kind.setCurrentIndex(0)
        self._labelled.toggled.connect(self._enable)
        self._enable(False)
        self.setLayout(column(self._patterns, self._labelled, named_rows(self._annotator, self._kind)))

    def _enable(self, labelled: bool) -> None:
        self._patterns.setEnabled(not labelled)
        self._annotator.setEnabled(labelled)
        self._kind.setEnabled(labelled)

    def settings(self) -> dict[str, Any]:
        """Keywords for `fit_model`, which refuses those of the other sort of model."""
        if not self._labelled.isChecked():
            return self._patterns.values()
        return {
            "labelled": True,
            "annotator": self._annotator.currentData(),
            "kind": self._kind.currentData(),
        }


def _annotator_choice(found: Annotations) -> QComboBox:
    box = choice(QCoreApplication.translate("Learning", "Learn from"))
    anyone = QCoreApplication.translate("Learning", "Whoever marked each take")
    if found.has_consensus:
        anyone = QCoreApplication.translate("Learning", "The consensus, or whoever marked the take")
    entries: list[tuple[str, object]] = [(anyone, None), *((name, name) for name in sorted(found.annotators))]
    if found.has_consensus:
        from mocapsum_core.study.consensus import NAME

        entries.append((QCoreApplication.translate("Learning", "Only the consensus"), NAME))
    offer(box, entries)
    return box


def _kind_choice() -> QComboBox:
    box = choice(QCoreApplication.translate("Learning", "What to learn"))
    marks = QCoreApplication.translate("Learning", "Marks")
    segments = QCoreApplication.translate("Learning", "Segments")
    offer(box, [(marks, "marks"), (segments, "segments")])
    return box
