"""Lets the focused widget keep the keys that it needs from the window's shortcuts."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QTabBar,
    QWidget,
)

Key = Qt.Key
MOVING = {
    Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End, Key.Key_PageUp,
    Key.Key_PageDown,
}  # fmt: skip
ENTER = {Key.Key_Return, Key.Key_Enter}
KEPT: tuple[tuple[type[QWidget], set[Qt.Key]], ...] = (
    (QLineEdit, MOVING | ENTER),
    (QAbstractSpinBox, MOVING | ENTER),
    (QComboBox, MOVING | ENTER | {Key.Key_Space}),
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
    if isinstance(widget, QWidget) and event.key() == Key.Key_Escape:
        # A cell's editor closes on Escape.
        viewport = widget.parentWidget()
        return viewport is not None and isinstance(viewport.parentWidget(), QAbstractItemView)
    return any(isinstance(widget, kind) and event.key() in keys for kind, keys in KEPT)


class FocusGuard(QObject):
    """Watches the focused widget alone: a filter on the application would see every paint event too."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_changed)

    def _focus_changed(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and isinstance(new, tuple(kind for kind, _ in KEPT)):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and keeps(watched, event)
        ):
            event.accept()
            return True
        return False
