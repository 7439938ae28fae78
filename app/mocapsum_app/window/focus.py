"""Who gets the keys: the focused widget keeps those that it needs, until Enter, Esc or a click elsewhere."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemDelegate,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDockWidget,
    QDoubleSpinBox,
    QLineEdit,
    QSpinBox,
    QTabBar,
    QWidget,
)

Key = Qt.Key
MOVING = {
    Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End, Key.Key_PageUp,
    Key.Key_PageDown,
}  # fmt: skip
ENTER = {Key.Key_Return, Key.Key_Enter}
LEAVING = ENTER | {Key.Key_Escape}
FIELDS = (QLineEdit, QAbstractSpinBox, QComboBox)
KEPT: tuple[tuple[type[QWidget], set[Qt.Key]], ...] = (
    (QLineEdit, MOVING | LEAVING),
    (QAbstractSpinBox, MOVING | LEAVING),
    (QComboBox, MOVING | LEAVING | {Key.Key_Space}),
    (QAbstractItemView, MOVING | ENTER),
    (QAbstractSlider, MOVING),
    (QTabBar, {Key.Key_Left, Key.Key_Right}),
    (QAbstractButton, ENTER | {Key.Key_Space}),
)


def keeps(widget: QObject, event: QKeyEvent) -> bool:
    if QApplication.activePopupWidget() is not None:
        # An open drop-down chooses on this very event.
        return False
    if event.modifiers() & (Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier):
        return False
    if isinstance(widget, QAbstractItemView) and event.key() == Key.Key_F2:
        return widget.editTriggers() != QAbstractItemView.EditTrigger.NoEditTriggers
    return any(isinstance(widget, kind) and event.key() in keys for kind, keys in KEPT)


class FocusGuard(QObject):
    """Watches the focused widget, and gives the keyboard back to `home` when the user is done with it."""

    def __init__(self, window: QWidget, home: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._home = home
        self._clicks = ClickWatcher(self, self._clicked)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        self._application = application
        application.focusChanged.connect(self._focus_changed)

    def _focus_changed(self, old: QWidget | None, new: QWidget | None) -> None:
        # A filter on the application sees every paint event too, so it is there only while it is needed.
        self._application.removeEventFilter(self._clicks)
        if new is not None and isinstance(new, tuple(kind for kind, _ in KEPT)):
            new.installEventFilter(self)
            if self._in_window(new):
                self._application.installEventFilter(self._clicks)

    def _in_window(self, widget: QWidget) -> bool:
        """In the window or one of its floating panels. In a dialog, Enter and Esc close the dialog."""
        top = widget.window()
        return top is self._window or (isinstance(top, QDockWidget) and top.parent() is self._window)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if keeps(watched, event):
                event.accept()
                return True
            return False
        if not isinstance(event, QKeyEvent | QFocusEvent):
            return False
        if not (isinstance(watched, FIELDS) and self._in_window(watched)):
            return False
        if isinstance(event, QFocusEvent):
            list_closed = event.gotFocus() and event.reason() == Qt.FocusReason.PopupFocusReason
            if list_closed and isinstance(watched, QComboBox):
                self._give_back(watched)
                return True
            return False
        if event.type() != QEvent.Type.KeyPress or event.key() not in LEAVING:
            return False
        if event.key() == Key.Key_Escape:
            _abandon(watched)
        elif _edited_table(watched) is None:
            # A cell's editor commits as it loses the focus; other fields may act on Enter itself.
            watched.event(event)
        self._give_back(watched)
        return True

    def _clicked(self, where: QPoint) -> None:
        focused = QApplication.focusWidget()
        if focused is None or QApplication.activePopupWidget() is not None:
            return
        if not focused.rect().contains(focused.mapFromGlobal(where)):
            self._give_back(focused)

    def _give_back(self, widget: QWidget) -> None:
        widget.clearFocus()
        # A closing cell editor hands the focus to its table, which would keep it in a floating panel.
        if table := _edited_table(widget):
            table.clearFocus()
        if self._home.isVisible():
            self._home.setFocus()


class ClickWatcher(QObject):
    """An event filter that reports where on the screen the mouse is pressed, before any widget acts on it."""

    def __init__(self, parent: QObject, pressed: Callable[[QPoint], None]) -> None:
        super().__init__(parent)
        self._pressed = pressed

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self._pressed(event.globalPosition().toPoint())
        return False


def _edited_table(widget: QWidget) -> QAbstractItemView | None:
    """The table or list in which `widget` edits a cell, if it does."""
    viewport = widget.parentWidget()
    view = viewport.parentWidget() if viewport else None
    return view if isinstance(view, QAbstractItemView) else None


def _abandon(field: QWidget) -> None:
    """Drop what was typed and has not taken effect yet."""
    if table := _edited_table(field):
        table.closeEditor(field, QAbstractItemDelegate.EndEditHint.RevertModelCache)
    elif isinstance(field, QSpinBox | QDoubleSpinBox):
        # Setting the value that it has puts that value's text back.
        field.setProperty("value", field.value())
