"""The table of actions made real: menus, remappable shortcuts, and the commands that serve them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject, QPoint, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from mocapsum_app import preferences
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import button, tooltip
from mocapsum_app.window.action_table import CONTEXT_MENUS, MENUS, Action, Submenu


def _title(entry: Action | Submenu) -> str:
    return QCoreApplication.translate("Actions", str(entry.title)).format(entry.id[-1])


class Actions(QObject):
    triggered = Signal(str)

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.table: dict[str, Action] = {}
        self.groups: dict[str, str] = {}
        """The title of each action's menu."""
        self.menus: dict[str, QMenu] = {}
        self.served: set[str] = set()
        self._actions: dict[str, QAction] = {}
        for menu in MENUS:
            window.menuBar().addMenu(self._menu(menu, _title(menu).replace("&", "")))
        session.take_changed.connect(self._enable)
        self._enable()

    def __getitem__(self, action_id: str) -> QAction:
        return self._actions[action_id]

    def title(self, action_id: str) -> str:
        return _title(self.table[action_id])

    def serve(self, commands: object) -> None:
        """Connect each action to the method of its name that `commands`'s own class defines."""
        for action_id in self.table.keys() & vars(type(commands)).keys():
            self.bind(action_id, getattr(commands, action_id))

    def bind(self, action_id: str, handler: Callable[..., object]) -> None:
        """A checkable action's handler is told its new state."""
        checkable = self.table[action_id].checkable
        self[action_id].triggered.connect(lambda: self.triggered.emit(action_id))
        self[action_id].triggered.connect(
            lambda checked: self._session.attempt(partial(handler, checked) if checkable else handler)
        )
        self.served.add(action_id)

    def button(self, action_id: str, text: str = "", primary: bool = False) -> QPushButton:
        action = self[action_id]
        made = button(text or self.title(action_id), action.trigger, primary)
        made.setToolTip(action.toolTip())
        made.setEnabled(action.isEnabled())
        action.enabledChanged.connect(made.setEnabled)
        if action.isCheckable():
            made.setCheckable(True)
            action.toggled.connect(made.setChecked)
            made.clicked.connect(lambda: made.setChecked(action.isChecked()))
        return made

    def pop_up(self, name: str, where: QPoint) -> None:
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        for action_id in CONTEXT_MENUS[name]:
            menu.addAction(self[action_id]) if action_id else menu.addSeparator()
        menu.popup(where)

    def key_text(self, action_id: str) -> str:
        return self[action_id].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def remap(self, action_id: str, keys: Sequence[QKeySequence]) -> list[str]:
        """Give an action these keys for good. Returns the actions that had to give one up."""
        robbed = [
            other
            for other, action in self._actions.items()
            if other != action_id and any(key in keys for key in action.shortcuts())
        ]
        wanted = {other: [key for key in self[other].shortcuts() if key not in keys] for other in robbed}
        for each, sequences in (wanted | {action_id: list(keys)}).items():
            preferences.remember(f"keys/{each}", " ".join(sequence.toString() for sequence in sequences))
            self._load_keys(each)
        return robbed

    def reset_keys(self) -> None:
        preferences.forget("keys")
        for action_id in self.table:
            self._load_keys(action_id)

    def _load_keys(self, action_id: str) -> None:
        keys = preferences.recall(f"keys/{action_id}", self.table[action_id].keys).split()
        self[action_id].setShortcuts([QKeySequence(key) for key in keys])
        self[action_id].setToolTip(
            tooltip(self.title(action_id) + f"  ({self.key_text(action_id)})" * bool(keys))
        )

    def _menu(self, submenu: Submenu, group: str) -> QMenu:
        menu = self.menus[submenu.id] = QMenu(_title(submenu), self._window)
        for entry in submenu.entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                menu.addMenu(self._menu(entry, group))
            else:
                action = self._actions[entry.id] = QAction(_title(entry), self, checkable=entry.checkable)
                self.table[entry.id], self.groups[entry.id] = entry, group
                self._load_keys(entry.id)
                menu.addAction(action)
                self._window.addAction(action)
        return menu

    def _enable(self) -> None:
        for action_id, entry in self.table.items():
            self[action_id].setEnabled(self._session.take is not None or not entry.needs_take)
