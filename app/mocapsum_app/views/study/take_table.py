"""The takes of a folder, each with its state and its editable tags."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from mocapsum_app.theme import colours
from mocapsum_app.widgets.basic import tooltip
from mocapsum_core.study.entry import Entry, State

USUAL_TAGS = ("dance", "performer")
TAG_WIDTH = 78
NAME_WIDTH = 130
PADDING = 4
NAME_ROLE, STATE_ROLE, NOTABLE_ROLE = (Qt.ItemDataRole.UserRole + place for place in range(3))


class _TwoLines(QStyledItemDelegate):
    """The name and the tags above, and the state below them across the whole row."""

    def __init__(self, table: QTableWidget) -> None:
        super().__init__(table)
        self._table = table

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        theme = colours()
        selected = QStyle.StateFlag.State_Selected in option.state
        cell = option.rect
        take = index.sibling(index.row(), 0)
        painter.save()
        painter.setClipRect(cell)
        if selected:
            painter.fillRect(cell, QColor(theme.accent))
        painter.setPen(QColor(theme.raised))
        painter.drawLine(cell.bottomLeft(), cell.bottomRight())
        if index.column():
            painter.drawLine(cell.left(), cell.top() + PADDING, cell.left(), cell.center().y())
            if QStyle.StateFlag.State_HasFocus in option.state:
                painter.setPen(QColor(theme.on_accent if selected else theme.accent))
                painter.drawRect(cell.adjusted(1, 1, -2, -cell.height() // 2))

        def write(text: str, box: QRect, colour: str, place: Qt.AlignmentFlag, cut: Qt.TextElideMode) -> None:
            box = box.adjusted(PADDING, PADDING, -PADDING, -PADDING)
            painter.setPen(QColor(theme.on_accent if selected else colour))
            painter.drawText(box, place, painter.fontMetrics().elidedText(text or "", cut, box.width()))

        whole = QRect(
            self._table.columnViewportPosition(0), cell.top(), self._table.viewport().width(), cell.height()
        )
        tone = theme.warning if take.data(NOTABLE_ROLE) else theme.muted
        painter.setFont(option.font)
        write(take.data(STATE_ROLE), whole, tone, Qt.AlignmentFlag.AlignBottom, Qt.TextElideMode.ElideRight)
        painter.setFont(index.data(Qt.ItemDataRole.FontRole) or option.font)
        write(index.data(), cell, theme.text, Qt.AlignmentFlag.AlignTop, Qt.TextElideMode.ElideMiddle)
        painter.restore()


class TakeTable(QTableWidget):
    opened = Signal(str)
    tagged = Signal(list, str, str)
    """The takes, the tag and its value."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Takes"))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setItemDelegate(_TwoLines(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * (self.fontMetrics().height() + PADDING) + 2)
        self.horizontalHeader().setDefaultSectionSize(TAG_WIDTH)
        self.horizontalHeader().setHighlightSections(False)
        self._tags: list[str] = []
        self.most_doubtful = ""
        """The name of the take whose review would teach most."""
        self.itemChanged.connect(self._tag_typed)
        self.cellDoubleClicked.connect(self._double_clicked)

    def show_entries(self, entries: Sequence[Entry], tags: Sequence[str], current: str) -> None:
        """Cells are changed in place, so that the selection and a tag being typed survive."""
        with QSignalBlocker(self):
            if [entry.name for entry in entries] != self._names():
                self.setRowCount(0)
            self._tags = list(dict.fromkeys((*USUAL_TAGS, *tags)))
            self.setRowCount(len(entries))
            self.setColumnCount(1 + len(self._tags))
            self.setHorizontalHeaderLabels([self.tr("Take"), *self._tags])
            for row, entry in enumerate(entries):
                self._show_entry(row, entry, entry.name == current)
        self.viewport().update()
        wanted_width = NAME_WIDTH + TAG_WIDTH * len(self._tags)
        fits = wanted_width < self.viewport().width() or len(self._tags) == len(USUAL_TAGS)
        mode = QHeaderView.ResizeMode
        self.horizontalHeader().setSectionResizeMode(0, mode.Stretch if fits else mode.Interactive)
        if not fits and self.columnWidth(0) < NAME_WIDTH:
            self.setColumnWidth(0, NAME_WIDTH)

    def chosen(self) -> list[str]:
        """The selected takes, from the top."""
        return [self._name(row) for row in sorted({index.row() for index in self.selectedIndexes()})]

    def choose_only(self, name: str | None) -> None:
        """Select one take, whichever keys are held, or none."""
        if name is None:
            self.clearSelection()
            return
        flags = QItemSelectionModel.SelectionFlag
        self.setCurrentCell(self._names().index(name), 0, flags.ClearAndSelect | flags.Rows)

    def event(self, event: QEvent) -> bool:
        # On a tag, a letter starts typing; elsewhere it stays the window's shortcut.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            typing = event.text().isalnum() and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
            if typing and self.currentColumn() > 0:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QAbstractItemView.State.EditingState
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing and self.currentRow() >= 0:
            self.opened.emit(self._name(self.currentRow()))
        else:
            super().keyPressEvent(event)

    def _names(self) -> list[str]:
        return [self._name(row) for row in range(self.rowCount())]

    def _name(self, row: int) -> str:
        return str(self._cell(row, 0).data(NAME_ROLE))

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        if item is None:
            item = QTableWidgetItem()
            self.setItem(row, column, item)
        return item

    def _show_entry(self, row: int, entry: Entry, is_open: bool) -> None:
        name = entry.title
        item = self._cell(row, 0)
        state = self._in_words(entry.state)
        teaches_most = entry.name == self.most_doubtful
        if teaches_most:
            state = self.tr("would teach it most · {0}").format(state)
        font = self.font()
        font.setBold(is_open)
        item.setFont(font)
        item.setText(name)
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        item.setToolTip(tooltip(f"{name}\n{state}"))
        item.setData(NAME_ROLE, entry.name)
        item.setData(STATE_ROLE, state)
        item.setData(NOTABLE_ROLE, bool(entry.state.problem or entry.state.stale or teaches_most))
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{name}, {state}")
        for column, tag in enumerate(self._tags, 1):
            value = entry.tags.get(tag, "")
            cell = self._cell(row, column)
            cell.setText(value)
            cell.setToolTip(tooltip(value or self.tr("Type to tag the selected takes")))

    def _in_words(self, state: State) -> str:
        if state.problem:
            return state.problem
        words = []
        if state.stale:
            words.append(self.tr("out of date"))
        elif state.analysed:
            words.append(self.tr("analysed"))
        if state.to_review:
            words.append(self.tr("{0} to review").format(state.to_review))
        elif state.reviewed:
            words.append(self.tr("reviewed"))
        if state.annotators:
            words.append(", ".join(f"{name} ✓" if done else name for name, done in state.annotators.items()))
        return " · ".join(words) or self.tr("new")

    def _double_clicked(self, row: int, column: int) -> None:
        if column == 0:
            self.opened.emit(self._name(row))

    def _tag_typed(self, item: QTableWidgetItem) -> None:
        name = self._name(item.row())
        chosen = self.chosen()
        self.tagged.emit(chosen if name in chosen else [name], self._tags[item.column() - 1], item.text())
