"""The Help menu, and the theme."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from mocapsum_app import preferences, theme
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.base import Commands
from mocapsum_app.session.crashes import log_path
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import label
from mocapsum_core.version import __version__


class Helping(Commands):
    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        super().__init__(session, window)
        self._actions = actions
        actions["light_theme"].setChecked(theme.colours() is theme.LIGHT)

    def light_theme(self, light: bool) -> None:
        preferences.remember("light_theme", light)
        theme.apply_theme(theme.LIGHT if light else theme.DARK)

    def manual(self) -> None:
        from mocapsum_app.dialogs.manual import ManualDialog

        shown = self.window.findChild(ManualDialog) or ManualDialog(self.window)
        shown.present()

    def shortcuts(self) -> None:
        from mocapsum_app.dialogs.shortcuts import ShortcutsDialog

        ShortcutsDialog(self.window, self._actions).ask()

    def show_log(self) -> None:
        self.notices.said.emit(str(log_path()))
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_path().parent))

    def about(self) -> None:
        credit = self.tr(
            "Key frames follow “Unsupervised 3D Motion Summarization Using Stacked Auto-Encoders”. "
            "Patterns follow Samko, Marshall and Rosin, “Automatic Construction of Hierarchical Hidden "
            "Markov Model Structure for Discovering Semantic Patterns in Motion Data” (VISAPP 2010)."
        )
        content = label("mocapsum", "title"), label(self.tr("Version {0}, MIT licence.").format(__version__))
        Dialog(self.window, self.tr("About mocapsum"), *content, label(credit, "muted"), accept=None).ask()
