"""What is asked before work on many takes, and what is shown after it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QCoreApplication, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from mocapsum_app.dialogs.tables import TablesDialog
from mocapsum_app.session.jobs import Jobs
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import button, column, configured, label, row
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.report import Report


class PathField(QWidget):
    def __init__(self, title: str, path: Path | None, kind: Literal["folder", "open", "save"]) -> None:
        super().__init__()
        self._title = title
        self._kind = kind
        self.line = configured(QLineEdit(str(path or "")), accessibleName=title)
        choose = button(self.tr("Choose…"), self._choose)
        self.setLayout(column(label(title), row(self.line, choose), spacing=2))

    def path(self, within: Path) -> Path | None:
        """What was typed; a relative path starts from `within`, and `~` is the home folder."""
        text = self.line.text().strip()
        return within / os.path.expanduser(text) if text else None  # noqa: PTH111 (never raises)

    def _choose(self) -> None:
        if self._kind == "folder":
            typed = Path(self.line.text())
            existing = (each for each in (typed, *typed.parents) if each.is_absolute() and each.is_dir())
            chosen = asking.folder(self, self._title, next(existing, None))
        elif self._kind == "open":
            chosen = asking.file_to_open(self, self._title, "*.npz")
        else:
            chosen = asking.file_to_save(self, self._title, Path(self.line.text()), "*.npz")
        if chosen:
            self.line.setText(str(chosen))


def show_outcome(parent: QWidget, jobs: Jobs, outcome: Outcome, inputs: Sequence[Path], folder: Path) -> None:
    buttons = []
    if outcome.path and (outcome.path.is_dir() or outcome.path.suffix == ".html"):
        address = QUrl.fromLocalFile(outcome.path)
        text = QCoreApplication.translate("Study", "Show the results")
        buttons.append(button(text, lambda: QDesktopServices.openUrl(address)))
    dialog = TablesDialog(
        parent,
        jobs,
        outcome.title,
        [*outcome.tables, outcome.table()],
        *buttons,
        notices=outcome.warnings,
        inputs=inputs,
        folder=folder,
    )
    dialog.resize(dialog.width(), 480)
    dialog.present()


def show_report(
    parent: QWidget,
    jobs: Jobs,
    report: Report,
    folder: Path,
    onward: tuple[str, Callable[[], object]] | None = None,
) -> TablesDialog:
    """`onward` is the title and the command of a button that closes the report and takes the next step."""
    dialog = TablesDialog(
        parent,
        jobs,
        report.title,
        report.tables,
        method=report.method,
        notices=report.notices,
        inputs=report.inputs,
        chart=report.chart,
        folder=folder,
    )
    if onward:
        title, command = onward
        step = dialog.buttons.addButton(title, QDialogButtonBox.ButtonRole.AcceptRole)
        step.setDefault(True)
        step.setFocus()
        dialog.accepted.connect(command)
    dialog.present()
    return dialog
