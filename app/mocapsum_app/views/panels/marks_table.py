"""The Marks panel: a searchable table of every mark and segment."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTableView

from mocapsum_app.session.describing import describe_item, describe_origin
from mocapsum_app.session.naming import shown_name, shown_note
from mocapsum_app.session.session import Session
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import column, configured, label, tooltip
from mocapsum_core.body.names import dancer_title
from mocapsum_core.project.model import Lane, caption_of
from mocapsum_core.recording import format_time

ModelIndex = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole


class MarksModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[tuple[Lane, Any]] = []
        self._titles = (
            self.tr("Frame"),
            self.tr("Label"),
            self.tr("Lane"),
            self.tr("Time"),
            self.tr("Note"),
            self.tr("Dancer"),
            self.tr("By"),
            self.tr("How"),
        )

    def search(self, text: str) -> None:
        """Keep the rows that hold every word."""
        words = text.casefold().split()
        names = {entry.code: entry.name for entry in self._session.project.vocabulary}
        rows = [(lane, item) for lane in self._session.project.open_lanes() for item in lane.standing()]

        def matches(lane: Lane, item: Any) -> bool:
            frame = self._session.playback.clock.frame_at(item.start)
            said = f"{frame} {caption_of(item)} {names.get(item.label, '')} {shown_name(lane)} {item.note}"
            said = f"{said} {dancer_title(item.dancer)} {item.author} {item.origin}".casefold()
            return all(word in said for word in words)

        self.beginResetModel()
        self.rows = sorted((row for row in rows if not words or matches(*row)), key=lambda row: row[1].start)
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: ModelIndex = ROOT) -> int:
        return len(self._titles)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if is_title else None

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        lane, item = self.rows[index.row()]
        clock = self._session.playback.clock
        if role == Role.ToolTipRole:
            return tooltip(describe_item(item, self._session))
        frame = str(clock.frame_at(item.start))
        frame = frame if clock.holds(item.start) else self.tr("{0} (outside)").format(frame)
        time = format_time(clock.time_at(item.start))
        cells = (
            frame,
            caption_of(item),
            shown_name(lane),
            time,
            shown_note(item),
            dancer_title(item.dancer),
            item.author,
            describe_origin(item),
        )
        return str(cells[index.column()])


class MarksPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session.project_changed, delay_ms=150)
        self._session = session
        self.search = QLineEdit(
            placeholderText=self.tr("Search labels, notes, lanes, people"), clearButtonEnabled=True
        )
        self.search.setAccessibleName(self.tr("Search the marks"))
        self.search.textChanged.connect(self.invalidate)
        self.model = MarksModel(session)
        self.table = configured(
            QTableView(), accessibleName=self.tr("All marks"), tabKeyNavigation=False, wordWrap=False
        )
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        for place, width in enumerate((54, 130, 104, 66, 160)):
            self.table.setColumnWidth(place, width)
        self.table.selectionModel().selectionChanged.connect(self._go_to_selected)
        self.search.returnPressed.connect(self._go_to_first)
        self.count = label(tone="muted")
        self.setLayout(column(self.search, self.table, self.count, margin=8))

    def refresh(self) -> None:
        scrolled = self.table.verticalScrollBar().value()
        self.model.search(self.search.text())
        self.table.verticalScrollBar().setValue(scrolled)
        self.count.setText(self.tr("{0} found").format(len(self.model.rows)))

    def _go_to_first(self) -> None:
        self.refresh()
        self.table.selectRow(0)

    def _go_to_selected(self) -> None:
        chosen = [self.model.rows[index.row()] for index in self.table.selectionModel().selectedRows()]
        if chosen:
            lane, first = chosen[0]
            if lane in self._session.shown_lanes():
                self._session.selection.select(lane, [item for owner, item in chosen if owner is lane])
            self._session.playback.pause_at(first.start)
