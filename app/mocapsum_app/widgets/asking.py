"""Questions to the user. Tests answer them by replacing these functions, so call them as `asking.name`."""

from collections.abc import Sequence
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from mocapsum_app import preferences
from mocapsum_app.widgets.basic import Child, choice, column, configured, label, menu_text
from mocapsum_core.util.files import is_writable


class Dialog(QDialog):
    """Some content above OK and Cancel, or above Close alone when `accept` is None."""

    def __init__(self, parent: QWidget | None, title: str, *content: Child, accept: str | None = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(400)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Close if accept is None else standard.Ok | standard.Cancel)
        if accept:
            self.buttons.button(standard.Ok).setText(accept)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(*content, self.buttons, margin=14, spacing=10))

    def present(self) -> None:
        """Show it beside the window, which stays usable."""
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.show()
        # Not every desktop gives a new window the keys, and Enter would then place a mark behind it.
        self.activateWindow()

    def ask(self) -> bool:
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted


def choose(parent: QWidget, title: str, question: str, answers: Sequence[str]) -> int | None:
    """The position of the chosen answer, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(menu_text(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((place for place, button in enumerate(buttons) if button is box.clickedButton()), None)


def confirm(parent: QWidget, title: str, question: str, answer: str) -> bool:
    return choose(parent, title, question, [answer]) == 0


def text(
    parent: QWidget, title: str, question: str, value: str = "", known: Sequence[str] = ()
) -> str | None:
    """`known` answers are offered in a list beside the field."""
    field = configured(QLineEdit(value), accessibleName=question)
    shown: QWidget = field
    if known:
        shown = box = choice(question)
        box.addItems(known)
        box.setLineEdit(field)
        box.setCompleter(QCompleter(list(known), box))
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.setText(value)
    field.selectAll()
    return field.text().strip() if Dialog(parent, title, label(question), shown).ask() else None


def pick(parent: QWidget, title: str, question: str, entries: Sequence[str]) -> int | None:
    """The position of the entry picked from a list, or None for Cancel."""
    box = choice(question)
    box.addItems(entries)
    return box.currentIndex() if Dialog(parent, title, label(question), box).ask() else None


def colour(parent: QWidget, start: str) -> str | None:
    chosen = QColorDialog.getColor(QColor(start), parent)
    return chosen.name() if chosen.isValid() else None


def files_to_open(parent: QWidget, title: str, filters: str = "") -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, preferences.recall("folder", ""), filters)
    if names:
        preferences.remember("folder", str(Path(names[0]).parent))
    return [Path(name) for name in names]


def file_to_open(parent: QWidget, title: str, filters: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, preferences.recall("folder", ""), filters)
    return Path(name) if name else None


def suggested_path(source: Path, what: str, suffix: str) -> Path:
    """Named after a take's file, and beside it where its folder can be written to."""
    folder = source.parent if is_writable(source.parent) else Path.home()
    name = sanitize_filename(f"{source.stem} {what}")
    return folder / f"{name}{suffix}"


def file_to_save(parent: QWidget, title: str, suggestion: Path, filters: str = "") -> Path | None:
    """A bare name gets the suffix of `suggestion` or the chosen filter, before any question of replacing."""
    dialog = QFileDialog(parent, title, str(suggestion), filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix.lstrip("."))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.rpartition(".")[2].rstrip(")")))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start or preferences.recall("folder", "")))
    return Path(name) if name else None
