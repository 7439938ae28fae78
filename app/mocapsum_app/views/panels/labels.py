"""The Labels panel: the vocabulary, and how marks are placed."""

from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QFormLayout,
    QHeaderView,
    QMenu,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
)

from mocapsum_app.commands.marking import Marking
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import button, choice, column, configured, label, offer, row
from mocapsum_app.window.action_table import LABEL_KEYS
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import LABEL_COLOURS, label_colour
from mocapsum_core.project import items
from mocapsum_core.project.edits import Edit, SetProject, Together
from mocapsum_core.project.vocabulary import (
    VOCABULARY_SUFFIX,
    Label,
    built_in_vocabularies,
    check_vocabulary,
    read_vocabulary,
    write_vocabulary,
)

FIELDS = ("key", "code", "name")


class LabelsPanel(Panel):
    def __init__(self, marking: Marking) -> None:
        session = self._session = marking.session
        super().__init__(session.project_changed)
        self._shown: tuple[Label, ...] | None = None
        self.table = configured(
            QTableWidget(0, len(FIELDS)), accessibleName=self.tr("Labels"), tabKeyNavigation=False
        )
        self.table.setHorizontalHeaderLabels([self.tr("Key"), self.tr("Code"), self.tr("Name")])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.itemChanged.connect(lambda item: session.attempt(partial(self._edited, item)))
        self.sets = QMenu(self)
        for name, labels in built_in_vocabularies().items():
            self.sets.addAction(name, partial(self._set, labels))
        self.sets.addSeparator()
        self.sets.addAction(self.tr("From a file…"), partial(session.attempt, self._load))
        self.sets.addAction(self.tr("Save to a file…"), partial(session.attempt, self._save))
        sets = button(self.tr("Dances and files"), lambda: None)
        sets.setMenu(self.sets)
        verbs = (
            (self.tr("Add"), self._add),
            (self.tr("Remove"), self._remove),
            (self.tr("Colour…"), self._colour),
        )
        self.dancer, self.snapping = choice(self.tr("Marks belong to")), choice(self.tr("Snap to"))
        offer(
            self.snapping,
            [(self.tr("nothing"), ""), (self.tr("holds and turns"), "holds"), (self.tr("beats"), "beats")],
        )
        self.snapping.setCurrentIndex(self.snapping.findData(marking.snapping))
        self.snapping.activated.connect(lambda: marking.set_snapping(self.snapping.currentData()))
        self.dancer.activated.connect(lambda: setattr(session.selection, "dancer", self.dancer.currentData()))
        self.reaction = configured(
            QSpinBox(), maximum=1000, singleStep=25, suffix=" ms", accessibleName=self.tr("Reaction time")
        )
        self.reaction.setToolTip(self.tr("A mark made during playback is put this much earlier."))
        self.reaction.setValue(marking.reaction_ms)
        self.reaction.valueChanged.connect(marking.set_reaction)
        form = QFormLayout()
        for field in (self.dancer, self.snapping, self.reaction):
            form.addRow(field.accessibleName(), field)
        self.hint = label(self.tr("Keys 1–9 place a labelled mark. Choose a dance, or add labels."), "muted")
        buttons = row(*(button(text, partial(session.attempt, verb)) for text, verb in verbs))
        self.setLayout(column(sets, self.hint, self.table, buttons, form, margin=8))

    @property
    def _labels(self) -> tuple[Label, ...]:
        return self._session.project.vocabulary

    def refresh(self) -> None:
        take = self._session.recording
        names = [dancer.name for dancer in take.body.dancers] if take else []
        offer(
            self.dancer, [(self.tr("all dancers"), ""), *((name, name) for name in names if len(names) > 1)]
        )
        self.dancer.setCurrentIndex(max(self.dancer.findData(self._session.selection.dancer), 0))
        self.hint.setVisible(not self._labels)
        if self._shown is not self._labels:
            self._fill()

    def _fill(self) -> None:
        self._shown = self._labels
        self.table.blockSignals(True)
        self.table.setRowCount(len(self._labels))
        for place, entry in enumerate(self._labels):
            for at, field in enumerate(FIELDS):
                if self.table.item(place, at) is None:
                    self.table.setItem(place, at, QTableWidgetItem())
                self.table.model().setData(self.table.model().index(place, at), getattr(entry, field))
            colour = QColor(label_colour(entry.code, self._labels))
            self.table.model().setData(
                self.table.model().index(place, 1), colour, Qt.ItemDataRole.DecorationRole
            )
        self.table.blockSignals(False)

    def _set(self, labels: tuple[Label, ...], *also: Edit) -> None:
        check_vocabulary(labels)
        self._session.edit(
            Together([SetProject({"vocabulary": labels}), *also]), self.tr("Change the labels")
        )

    def _with(self, place: int, **changes: str) -> tuple[Label, ...]:
        return tuple(
            structs.replace(entry, **changes) if at == place else entry
            for at, entry in enumerate(self._labels)
        )

    def _edited(self, item: QTableWidgetItem) -> None:
        if self._shown is not None and self._shown is not self._labels:
            # The cell was opened on other labels, such as those of the take before.
            return
        field, text, old = FIELDS[item.column()], item.text().strip(), self._labels[item.row()]
        # Whatever comes of it, the table is shown again as the project has it.
        self._shown = None
        self.invalidate()
        if field == "key" and text not in ("", *LABEL_KEYS):
            raise MocapError(
                self.tr("A label's key is one of 1 to 9; Help › Keyboard shortcuts moves those keys.")
            )
        renames = [
            items.rename(lane, old.code, text).edit
            for lane in self._session.project.open_lanes()
            if field == "code" and not lane.locked and any(each.label == old.code for each in lane.items)
        ]
        self._set(self._with(item.row(), **{field: text}), *renames)

    def _chosen(self) -> int:
        if not 0 <= self.table.currentRow() < len(self._labels):
            raise MocapError(self.tr("Click a label first."))
        return self.table.currentRow()

    def _add(self) -> None:
        question = self.tr("A short code, and its name after a colon, as in IP: Initial Posture")
        if typed := asking.text(self, self.tr("New label"), question):
            code, _, name = (part.strip() for part in typed.partition(":"))
            key = next((key for key in LABEL_KEYS if all(entry.key != key for entry in self._labels)), "")
            self._set(
                (*self._labels, Label(code, name, LABEL_COLOURS[len(self._labels) % len(LABEL_COLOURS)], key))
            )

    def _remove(self) -> None:
        place = self._chosen()
        self._set(self._labels[:place] + self._labels[place + 1 :])

    def _colour(self) -> None:
        place = self._chosen()
        colour = QColorDialog.getColor(QColor(label_colour(self._labels[place].code, self._labels)), self)
        if colour.isValid():
            self._set(self._with(place, colour=colour.name()))

    def _load(self) -> None:
        if path := asking.file_to_open(self, self.tr("Labels from a file"), f"*{VOCABULARY_SUFFIX}"):
            self._set(read_vocabulary(path))

    def _save(self) -> None:
        sources = [Path(name) for name in self._session.project.take.paths]
        suggestion = sources[0].with_name(f"labels{VOCABULARY_SUFFIX}")
        if path := asking.file_to_save(self, self.tr("Save the labels"), suggestion, f"*{VOCABULARY_SUFFIX}"):
            write_vocabulary(path, self._labels, sources, force=True)  # the dialog has asked
