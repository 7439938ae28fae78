"""The page of the Measures panel with a row for each mark or segment of the current lane."""

import textwrap
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.session.curves import ShownCurve
from mocapsum_app.session.naming import shown_name, with_dancer_titles
from mocapsum_app.views.panels.marks_table import ROOT, ModelIndex, Role
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.widgets.basic import STRETCH, boxed, column, configured, row
from mocapsum_app.widgets.painting import RIGHT
from mocapsum_core.body.names import dancer_title
from mocapsum_core.measures.item_table import BEAT_OFFSET
from mocapsum_core.measures.result import Measurements
from mocapsum_core.measures.units import DEGREES
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.table import Table, cell_text

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

HEADING_LETTERS = 13
SIZED_BY_ROWS = 30


class TableModel(QAbstractTableModel):
    """Only the cells in sight are put into words, so a lane may be as long as it likes."""

    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", (), ())

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: ModelIndex = ROOT) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        heading = with_dancer_titles(self.table.columns[section])
        return textwrap.fill(heading, HEADING_LETTERS, max_lines=4, placeholder="…")

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        cell = self.table.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole and not isinstance(cell, str):
            return RIGHT
        if role != Role.DisplayRole:
            return None
        if isinstance(cell, str) and self.table.columns[index.column()].lower() in ("dancer", "partner"):
            return dancer_title(cell)
        is_angle = isinstance(cell, float) and DEGREES in self.table.columns[index.column()]
        return f"{cell:z.1f}" if is_angle else cell_text(cell)


class MeasuresView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        configured(
            self, accessibleName=name, tabKeyNavigation=False, wordWrap=False, alternatingRowColors=True
        )
        self.cells = TableModel()
        self.setModel(self.cells)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setResizeContentsPrecision(SIZED_BY_ROWS)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)

    def sizeHint(self) -> QSize:
        # It scrolls by itself, and so need not push the buttons below it out of a low panel.
        return QSize(240, 80)

    def show_table(self, table: Table) -> None:
        scrolled = self.verticalScrollBar().value()
        has_new_columns = table.columns != self.cells.table.columns
        self.cells.show(table)
        if has_new_columns:
            self.resizeColumnsToContents()
        self.verticalScrollBar().setValue(scrolled)


def _for_reading(table: Table) -> Table:
    """The frame, label and dancer, then the measures, and then the timing. A file has every column."""

    def filled(start: int, stop: int) -> list[int]:
        return [at for at in range(start, stop) if any(cells[at] not in (None, "") for cells in table.rows)]

    label = table.columns.index("label")
    timing = table.columns.index("dancer") + 1
    measures = table.columns.index(BEAT_OFFSET) + 1
    places = [0, *filled(label, timing), *range(measures, len(table.columns)), *filled(timing, measures)]
    return table.with_columns(places)


class TablePage(ResearchPanel):
    def __init__(self, measuring: Measuring, actions: Actions) -> None:
        self.view = MeasuresView(self.tr("Measures of the current lane"))
        saving = row(STRETCH, actions.button("save_measures", self.tr("Save table…")))
        super().__init__(measuring.session, boxed(column(self.view, saving)), measuring.measures.changed)
        self._measures = measuring.measures
        self._shown: Measurements | None = None
        self._items: list[Any] = []
        self.view.clicked.connect(self._go_to)
        self.view.selectionModel().selectionChanged.connect(lambda: self._go_to(self.view.currentIndex()))

    def forget(self) -> None:
        self._shown = None
        super().forget()

    def refresh(self) -> None:
        lane = self.session.selection.lane
        if self.session.recording is None or lane is None or not lane.standing():
            self.advise(self.tr("Choose a lane that has marks or segments, to see the measures at each."))
            return
        inputs, measure = self._measures.request(lane)

        def work(progress: Progress) -> tuple[Measurements, Table]:
            found = measure(progress)
            return found, _for_reading(found.table())

        self.compute(inputs, self.tr("Measuring"), work, lambda result: self._show(*result))

    def figure(self) -> tuple[str, Draw]:
        found = self._shown
        assert found
        rows, vocabulary = self.session.playback.range, self.session.project.vocabulary

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.curves import curves_figure

            curves = [
                ShownCurve(each.name, with_dancer_titles(each.title), each.unit, found.curves[each.name])
                for each in found.measures
            ]
            return curves_figure(curves, found.take.clock, found.lane, rows, vocabulary)

        return "measures", draw

    def _show(self, found: Measurements, table: Table) -> None:
        assert found.lane
        self._shown = found
        self._items = found.lane.standing()
        self.view.show_table(table)
        if self._measures.chosen:
            caption = self.tr("The chosen measures in “{0}”. Click a row to go there.")
        else:
            caption = self.tr(
                "The usual measures in “{0}”, until you choose others. Click a row to go there."
            )
        self.present(" ".join([caption.format(shown_name(found.lane)), *found.warnings]))

    def _go_to(self, index: QModelIndex) -> None:
        if index.isValid():
            self.session.playback.pause_at(self._items[index.row()].start)
