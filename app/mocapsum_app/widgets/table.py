"""The core's plain tables on the screen."""

from collections.abc import Sequence
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import (
    STRETCH,
    Child,
    Tone,
    boxed,
    button,
    column,
    configured,
    label,
    menu_text,
    row,
    scrolling,
    set_tone,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.study.report import Report
from mocapsum_core.util.table import Table, cell_text

WIDEST_COLUMN = 420
GUTTER = 14
MARGINS = 40
NOTICE_LINES = 5


class TableView(QTableWidget):
    def __init__(self, table: Table) -> None:
        super().__init__(len(table.rows), len(table.columns))
        self.setAccessibleName(table.title)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.setHorizontalHeaderLabels([_two_lines(title) for title in table.columns])
        for line, cells in enumerate(table.rows):
            for place, cell in enumerate(cells):
                item = QTableWidgetItem(cell_text(cell))
                if not isinstance(cell, str):
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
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


def _two_lines(title: str) -> str:
    if ": " in title:
        return title.replace(": ", ":\n", 1)
    spaces = [place for place, letter in enumerate(title) if letter == " "]
    if len(title) < 10 or not spaces:
        return title
    middle = min(spaces, key=lambda place: abs(place - len(title) / 2))
    return f"{title[:middle]}\n{title[middle + 1 :]}"


class TablesDialog(asking.Dialog):
    """A tab for each table, above how they were made, any warnings, and buttons that save them all.

    Saving never overwrites `inputs`, and starts in `folder`, or else beside the first of them.
    """

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        tables: Sequence[Table],
        *buttons: Child,
        method: str = "",
        notices: Sequence[str] = (),
        inputs: Sequence[Path] = (),
        folder: Path | None = None,
    ) -> None:
        tabs = configured(QTabWidget(), accessibleName=title, tabBarAutoHide=True)
        views = [TableView(table) for table in tables]
        for table, view in zip(tables, views, strict=True):
            page = column(label(table.title, "heading"), view, label(table.note, "muted"), margin=4)
            tabs.addTab(boxed(page), menu_text(table.short_title or table.title))
        about = label(method, "muted")
        warnings = scrolling(label("\n".join(notices), "warning"))
        saving = row()
        saved = label()
        super().__init__(parent, title, tabs, about, warnings, saved, saving, accept=None)
        self._report = Report(title, list(tables), method, list(notices), {}, tuple(inputs))
        self._folder = folder or (inputs[0].parent if inputs else Path.home())
        self.saved = saved
        self.save_page = button(self.tr("Save as a web page…"), lambda: self._save(".html"))
        self.save_csv = button(self.tr("Save as CSV…"), lambda: self._save(".csv"))
        saving.addLayout(row(self.save_page, self.save_csv, *buttons, STRETCH, self.buttons))
        for part, needed in ((about, method), (warnings, notices), (saved, False)):
            part.setVisible(bool(needed))
        self.ensurePolished()
        wanted = max(720, tabs.tabBar().sizeHint().width(), *(view.full_width() for view in views))
        room = self.screen().availableSize() * 0.95
        self.resize(min(wanted + MARGINS, room.width()), min(640, room.height()))
        if text := warnings.widget():
            tallest = NOTICE_LINES * self.fontMetrics().lineSpacing()
            warnings.setFixedHeight(min(text.heightForWidth(self.width() - MARGINS), tallest) + 2)

    def _save(self, suffix: str) -> None:
        suggestion = self._folder / sanitize_filename(self._report.title + suffix)
        if path := asking.file_to_save(self, self.tr("Save the tables"), suggestion, f"*{suffix}"):
            try:
                self._report.save(path, force=True)  # the dialog has asked
            except MocapError as error:
                self._tell(str(error), "bad")
            else:
                self._folder = path.parent
                self._tell(self.tr("Saved as {0}").format(path), "muted")

    def _tell(self, text: str, tone: Tone) -> None:
        self.saved.setText(text)
        set_tone(self.saved, tone)
        self.saved.show()
