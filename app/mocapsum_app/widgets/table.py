"""The core's plain tables on the screen."""

import textwrap

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from mocapsum_core.util.table import Table, cell_text

WIDEST_COLUMN = 420
GUTTER = 14
HEADING_LETTERS = 9


class TableView(QTableWidget):
    def __init__(self, table: Table) -> None:
        super().__init__(len(table.rows), len(table.columns))
        self.setAccessibleName(table.title)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.setHorizontalHeaderLabels([_wrapped(title) for title in table.columns])
        bold = self.font()
        bold.setBold(True)
        for line, cells in enumerate(table.rows):
            for place, cell in enumerate(cells):
                item = QTableWidgetItem(cell_text(cell))
                if not isinstance(cell, str):
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if line in table.totals:
                    item.setFont(bold)
                self.setItem(line, place, item)
        self.horizontalHeader().setMaximumSectionSize(WIDEST_COLUMN)
        self.resizeColumnsToContents()
        for place in range(self.columnCount()):
            self.setColumnWidth(place, max(self.columnWidth(place), self.sizeHintForColumn(place) + GUTTER))
        self.resizeRowsToContents()

    def full_width(self) -> int:
        """What shows every column without scrolling."""
        bar = self.verticalScrollBar().sizeHint().width()
        return self.horizontalHeader().length() + bar + 2 * self.frameWidth()


def _wrapped(title: str) -> str:
    """Narrow headings let a wide table fit a small screen."""
    parts = title.replace(": ", ":\n").splitlines()
    width = max(HEADING_LETTERS, len(title) // 3)
    return "\n".join(textwrap.fill(part, width, break_long_words=False) for part in parts)
