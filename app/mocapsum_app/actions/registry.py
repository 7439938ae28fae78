"""The table of actions made real: menus, remappable shortcuts, and the commands that serve them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject, QPoint, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from mocapsum_app import preferences
from mocapsum_app.actions.entries import Action, Submenu
from mocapsum_app.actions.hints import HINTS
from mocapsum_app.actions.panels import PANELS
from mocapsum_app.actions.table import CONTEXT_MENUS, MENU_BAR
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import button, check_box, tooltip


def _title(entry: Action | Submenu) -> str:
    return QCoreApplication.translate("Actions", str(entry.title))


class Actions(QObject):
    triggered = Signal(Action)
    """Sent just before the action's handler runs."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._window = window
        self.table: dict[str, Action] = {}
        self.handlers: dict[str, Callable[..., object]] = {}
        self.menus: dict[str, QMenu] = {}
        self.places: dict[str, str] = {}
        """The title of the menu or panel that offers each action."""
        self._actions: dict[str, QAction] = {}
        for menu in (*MENU_BAR, *PANELS):
            self._add_menu(menu, place=_title(menu).replace("&", ""))
        session.take_changed.connect(self._follow_take)
        self._follow_take()

    def __getitem__(self, action_id: str) -> QAction:
        return self._actions[action_id]

    def title(self, action_id: str) -> str:
        entry = self.table[action_id]
        return _title(entry).format(entry.title_argument)

    def hint(self, action_id: str) -> str:
        """Empty for an action whose title says all."""
        return QCoreApplication.translate("Hints", str(HINTS.get(action_id, "")))

    def serve(self, commands: object) -> None:
        """Connect each action to the method of its name that `commands`'s own class defines."""
        for action_id in self.table.keys() & vars(type(commands)).keys():
            self.bind(action_id, getattr(commands, action_id))

    def bind(self, action_id: str, handler: Callable[..., object]) -> None:
        """A checkable action's handler is told its new state."""
        if action_id not in self.table or action_id in self.handlers:
            raise ValueError(f"{action_id} is not an action in need of a handler")
        self.handlers[action_id] = handler

    def button(self, action_id: str, text: str = "", primary: bool = False) -> QPushButton:
        action = self[action_id]
        made = button(text or self.title(action_id), action.trigger, primary)
        self._explain(made, action_id)
        made.setEnabled(action.isEnabled())
        action.enabledChanged.connect(made.setEnabled)
        if action.isCheckable():
            made.setCheckable(True)
            action.toggled.connect(made.setChecked)
            made.clicked.connect(lambda: made.setChecked(action.isChecked()))
        return made

    def check_box(self, action_id: str, text: str = "") -> QCheckBox:
        """For a checkable action."""
        action = self[action_id]
        made = check_box(text or self.title(action_id))
        made.setChecked(action.isChecked())
        self._explain(made, action_id)
        made.clicked.connect(action.trigger)
        action.toggled.connect(made.setChecked)
        return made

    def _explain(self, widget: QWidget, action_id: str) -> None:
        # Without a hint, Qt gives an action's title for its tooltip.
        if action_id in HINTS:
            widget.setToolTip(self[action_id].toolTip())

    def pop_up(self, name: str, where: QPoint) -> None:
        menu = QMenu(self._window, toolTipsVisible=True)
        menu.aboutToHide.connect(menu.deleteLater)
        for group in CONTEXT_MENUS[name]:
            if not menu.isEmpty():
                menu.addSeparator()
            menu.addActions([self[action_id] for action_id in group])
        menu.popup(where)

    def key_text(self, action_id: str) -> str:
        return self[action_id].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def remap(self, action_id: str, keys: Sequence[QKeySequence]) -> list[str]:
        """Give an action these keys for good. Returns the actions that had to give one up."""
        losers = []
        for other, action in self._actions.items():
            kept = [key for key in action.shortcuts() if key not in keys]
            if other != action_id and kept != action.shortcuts():
                self._store_keys(other, kept)
                losers.append(other)
        self._store_keys(action_id, keys)
        return losers

    def reset_keys(self) -> None:
        preferences.forget("keys")
        for action_id in self.table:
            self._load_keys(action_id)

    def _store_keys(self, action_id: str, keys: Sequence[QKeySequence]) -> None:
        preferences.remember(f"keys/{action_id}", " ".join(key.toString() for key in keys))
        self._load_keys(action_id)

    def _load_keys(self, action_id: str) -> None:
        keys = preferences.recall(f"keys/{action_id}", self.table[action_id].keys).split()
        self[action_id].setShortcuts([QKeySequence(key) for key in keys])
        if hint := self.hint(action_id):
            self[action_id].setToolTip(tooltip(f"{hint}  ({self.key_text(action_id)})" if keys else hint))

    def _add_menu(self, submenu: Submenu, place: str) -> QMenu:
        menu = QMenu(_title(submenu), self._window, toolTipsVisible=True)
        self.menus[submenu.id] = menu
        for entry in submenu.entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                menu.addMenu(self._add_menu(entry, place))
            else:
                menu.addAction(self._add_action(entry, place))
        return menu

    def _add_action(self, entry: Action, place: str) -> QAction:
        self.table[entry.id] = entry
        self.places[entry.id] = place
        action = QAction(self.title(entry.id), self, checkable=entry.checkable)
        action.triggered.connect(lambda: self._run(entry))
        self._actions[entry.id] = action
        self._load_keys(entry.id)
        self._window.addAction(action)
        return action

    def _run(self, entry: Action) -> None:
        self.triggered.emit(entry)
        handler = self.handlers[entry.id]
        if entry.checkable:
            handler = partial(handler, self[entry.id].isChecked())
        self._session.attempt(handler)

    def _follow_take(self) -> None:
        for entry in self.table.values():
            if entry.needs_take:
                self[entry.id].setEnabled(self._session.take is not None)
