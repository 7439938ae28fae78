"""A table's layout over its first rows, where each column's role can be changed."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from mocapsum_app import theme
from mocapsum_app.widgets.basic import STRETCH, check_box, choice, column, label, offer, row, tooltip
from mocapsum_core.readers.known_layouts import AXES, ROLES, Role
from mocapsum_core.readers.table_head import Head
from mocapsum_core.util.cells import cell_at

_ROWS = 40
_Index = QModelIndex | QPersistentModelIndex
_Data = Qt.ItemDataRole


class _Preview(QAbstractTableModel):
    """The first row holds the roles, and the others the file's."""

    def __init__(self, head: Head, parent: QWidget) -> None:
        super().__init__(parent)
        self.head = head
        self.roles: list[Role] = ["skip"] * len(head.headings)

    def rowCount(self, parent: _Index | None = None) -> int:
        return 1 + min(len(self.head.rows), _ROWS)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.roles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> object:
        is_column = orientation == Qt.Orientation.Horizontal
        if role == _Data.DisplayRole:
            return self.head.title(section) if is_column else str(section or self.tr("Role"))
        return tooltip(self.head.title(section)) if is_column and role == _Data.ToolTipRole else None

    def data(self, index: _Index, role: int = _Data.DisplayRole) -> object:
        own, is_role = self.roles[index.column()], index.row() == 0
        colours = theme.colours()
        if role == _Data.DisplayRole:
            return ROLES[own] if is_role else cell_at(self.head.rows[index.row() - 1], index.column())[:80]
        if role == _Data.ForegroundRole and own == "skip":
            return QColor(colours.muted)
        if role == _Data.BackgroundRole and is_role and own != "skip":
            is_measured = own in ("confidence", "feature")
            tint = colours.accent if own in AXES else colours.good if is_measured else colours.warning
            return theme.tinted(tint, 0.3)
        return None


class LayoutEditor(QWidget):
    edited = Signal()

    def __init__(self, head: Head) -> None:
        super().__init__()
        self._preview = _Preview(head, self)
        self.table = QTableView()
        self.table.setAccessibleName(self.tr("The start of the table"))
        self.table.setModel(self._preview)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectColumns)
        self.table.horizontalHeader().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("n" * 14))
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.role = choice(self.tr("The selected columns hold"))
        self.role.setMinimumContentsLength(16)
        offer(self.role, [(title, role) for role, title in ROLES.items()])
        self.remember = check_box(self.tr("Remember for tables like this"))
        self.remember.setChecked(True)
        chooser = row(label(self.role.accessibleName(), wrap=False), self.role, STRETCH, self.remember)
        self.setLayout(column(self.table, chooser))
        self.table.selectionModel().selectionChanged.connect(self._show_role)
        self.role.activated.connect(self._assign)
        self.table.selectColumn(0)

    @property
    def roles(self) -> list[Role]:
        return self._preview.roles

    def show_roles(self, roles: list[Role]) -> None:
        preview = self._preview
        preview.roles = list(roles)
        preview.dataChanged.emit(preview.index(0, 0), preview.index(preview.rowCount() - 1, len(roles) - 1))
        self._show_role()

    def _selected(self) -> set[int]:
        return {index.column() for index in self.table.selectionModel().selectedColumns()}

    def _show_role(self) -> None:
        held = {self.roles[place] for place in self._selected()}
        self.role.setEnabled(bool(held))
        self.role.setCurrentIndex(self.role.findData(held.pop()) if len(held) == 1 else -1)

    def _assign(self) -> None:
        selected, chosen = self._selected(), self.role.currentData()
        self.show_roles([chosen if place in selected else role for place, role in enumerate(self.roles)])
        self.edited.emit()
