"""The sheet of keyboard shortcuts, where they are also changed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import button, configured, label, row


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        self.search = QLineEdit()
        self.sheet = QTreeWidget()
        self.note = label(tone="warning")
        changing = row()
        super().__init__(parent, "", self.search, self.sheet, changing, self.note, accept=None)
        self.setWindowTitle(self.tr("Keyboard shortcuts"))
        self._actions = actions
        self.search.setPlaceholderText(self.tr("Search"))
        self.search.setAccessibleName(self.tr("Search"))
        self.search.textChanged.connect(self._refresh)
        self.sheet.setAccessibleName(self.windowTitle())
        self.sheet.setHeaderLabels([self.tr("Menu"), self.tr("Action"), self.tr("Keys")])
        self.sheet.setRootIsDecorated(False)
        self.sheet.setAlternatingRowColors(True)
        self.rows = {
            name: QTreeWidgetItem(self.sheet, [actions.places[name], actions.title(name)])
            for name in actions.table
        }
        self.key = configured(QKeySequenceEdit(), maximumSequenceLength=1, accessibleName=self.tr("New key"))
        self.add = button(self.tr("Add this key"), self._add)
        remove = button(self.tr("Remove its keys"), lambda: self._remap([]))
        for widget in (self.key, self.add, remove, button(self.tr("Reset all"), self._reset)):
            changing.addWidget(widget)
        self._refresh()
        self.sheet.resizeColumnToContents(0)
        self.sheet.resizeColumnToContents(1)
        self.sheet.setCurrentItem(next(iter(self.rows.values())))
        self.sheet.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.resize(760, 600)

    def _chosen(self) -> str:
        return next(name for name, item in self.rows.items() if item is self.sheet.currentItem())

    def _add(self) -> None:
        key = self.key.keySequence()
        keys = self._actions[self._chosen()].shortcuts()
        if not key.isEmpty():
            self._remap([key, *(other for other in keys if other != key)])
            self.key.clear()

    def _remap(self, keys: list[QKeySequence]) -> None:
        losers = self._actions.remap(self._chosen(), keys)
        titles = ", ".join(self._actions.title(loser) for loser in losers)
        self.note.setText(self.tr("The key was taken from: {0}").format(titles) if losers else "")
        self._refresh()

    def _reset(self) -> None:
        self._actions.reset_keys()
        self._refresh()

    def _refresh(self) -> None:
        wanted = self.search.text().casefold()
        for name, item in self.rows.items():
            keys = self._actions[name].shortcuts()
            item.setText(2, "   ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys))
            item.setHidden(all(wanted not in item.text(place).casefold() for place in range(3)))
