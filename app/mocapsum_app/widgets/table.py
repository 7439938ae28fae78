"""The core's plain tables on the screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import Child, boxed, column, configured, label, menu_text
from mocapsum_core.evaluation.table import Table, cell_text

WIDEST_COLUMN = 420


class TableView(QTableWidget):
    def __init__(self, table: Table) -> None:
        super().__init__(len(table.rows), len(table.columns))
        self.setAccessibleName(table.title)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.setHorizontalHeaderLabels([_two_lines(title) for title in table.columns])
        for row, cells in enumerate(table.rows):
            for place, cell in enumerate(cells):
                item = QTableWidgetItem(cell_text(cell))
                if not isinstance(cell, str):
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(row, place, item)
        self.horizontalHeader().setMaximumSectionSize(WIDEST_COLUMN)
        self.resizeColumnsToContents()
        self.resizeRowsToContents()


def _two_lines(title: str) -> str:
    spaces = [place for place, letter in enumerate(title) if letter == " "]
    if len(title) < 14 or not spaces:
        return title
    middle = min(spaces, key=lambda place: abs(place - len(title) / 2))
    return f"{title[:middle]}\n{title[middle + 1 :]}"


class TablesDialog(Dialog):
    """A tab for each table, above any further content."""

    def __init__(self, parent: QWidget | None, title: str, tables: Sequence[Table], *more: Child) -> None:
        tabs = configured(QTabWidget(), accessibleName=title)
        for table in tables:
            page = column(
                label(table.title, "heading"), TableView(table), label(table.note, "muted"), margin=4
            )
            short = tabs.fontMetrics().elidedText(table.title, Qt.TextElideMode.ElideRight, 200)
            tabs.addTab(boxed(page), menu_text(short))
        tabs.setTabBarAutoHide(True)
        super().__init__(parent, title, tabs, *more, accept=None)
        self.resize(1000, 600)
