"""The Labels panel: the vocabulary, and whose the new marks are."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.labelling import LabelEditing
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import (
    choice,
    column,
    configured,
    label,
    menu_button,
    named_rows,
    offer_dancers,
    row,
)
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.vocabulary import Label

FIELDS = ("key", "code", "name")


class LabelsPanel(Panel):
    def __init__(self, labelling: LabelEditing, actions: Actions) -> None:
        session = self._session = labelling.session
        super().__init__(session.project_changed)
        self._labelling = labelling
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
        self.table.currentCellChanged.connect(self._note_chosen)
        self.sets = actions.menus["vocabulary"]
        self.dancer = choice(self.tr("New marks belong to"))
        self.dancer.activated.connect(self._choose_dancer)
        form = named_rows(self.dancer)
        self.hint = label(
            self.tr("Keys 1–9 place a labelled mark. Choose the labels of a dance above, or add your own."),
            "muted",
        )
        buttons = row(
            actions.button("add_label", self.tr("Add")),
            actions.button("remove_label", self.tr("Remove")),
            actions.button("colour_label", self.tr("Colour…")),
        )
        self.setLayout(column(menu_button(self.sets), self.hint, self.table, buttons, form, margin=8))

    @property
    def _labels(self) -> tuple[Label, ...]:
        return self._session.project.vocabulary

    def refresh(self) -> None:
        offer_dancers(self.dancer, self._session.recording, self.tr("all dancers"))
        self.dancer.setCurrentIndex(max(self.dancer.findData(self._session.selection.dancer), 0))
        self.hint.setVisible(not self._labels)
        if self._shown is not self._labels:
            self._fill()

    def _fill(self) -> None:
        self._shown = self._labels
        model = self.table.model()
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(self._labels))
            for place, entry in enumerate(self._labels):
                for at, field in enumerate(FIELDS):
                    model.setData(model.index(place, at), getattr(entry, field))
                colour = QColor(label_colour(entry.code, self._labels))
                code_cell = model.index(place, FIELDS.index("code"))
                model.setData(code_cell, colour, Qt.ItemDataRole.DecorationRole)
        self._note_chosen()

    def _note_chosen(self) -> None:
        self._labelling.chosen_place = self.table.currentRow()

    def _choose_dancer(self) -> None:
        self._session.selection.dancer = self.dancer.currentData()

    def _edited(self, item: QTableWidgetItem) -> None:
        if self._shown is not None and self._shown is not self._labels:
            # The cell was opened on other labels, such as those of the take before.
            return
        # Whatever comes of it, the table is shown again as the project has it.
        self._shown = None
        self.invalidate()
        self._labelling.amend(self._labels[item.row()], **{FIELDS[item.column()]: item.text().strip()})
