"""Starting Qt and the window."""

import gc
import sys
from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QLibraryInfo, QLocale, QObject, QTranslator
from PySide6.QtGui import QFileOpenEvent, QIcon, QPixmap
from PySide6.QtWidgets import QApplication

from mocapsum_app import preferences, theme
from mocapsum_app.collector import Collector
from mocapsum_app.cores import spare_a_core
from mocapsum_app.views.viewer.surface import configure_surface
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.util.folders import data_folder

if TYPE_CHECKING:
    from mocapsum_app.window.main_window import MainWindow

SWITCH_SECONDS = 0.0002
"""How long the window may wait for the interpreter while a job runs Python code."""


class FileOpener(QObject):
    """macOS hands a double-clicked file over as an event, not as an argument."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.receive([Path(event.file())])
        return isinstance(event, QFileOpenEvent)


def create_application() -> QApplication:
    configure_surface()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("mocapsum")
    application.setDesktopFileName("mocapsum")
    application.setStyle("Fusion")
    with as_file(files("mocapsum_resources").joinpath("icon.png")) as icon:
        application.setWindowIcon(QIcon(QPixmap(icon)))
    for name, folder in (
        ("qtbase", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)),
        ("mocapsum", str(data_folder() / "translations")),
    ):
        translator = QTranslator(application)
        if translator.load(QLocale(), name, "_", folder):
            application.installTranslator(translator)
    theme.apply_theme(theme.LIGHT if preferences.recall("light_theme", False) else theme.DARK)
    spare_a_core()
    Collector(application)
    sys.setswitchinterval(SWITCH_SECONDS)
    return application


def run_window(paths: Sequence[Path], options: LoadOptions, demo: bool = False) -> int:
    application = create_application()
    from mocapsum_app.session.crashes import catch_unexpected_errors
    from mocapsum_app.session.warm_up import WarmUp
    from mocapsum_app.window.main_window import MainWindow

    window = MainWindow()
    catch_unexpected_errors(window.session)
    if sys.platform == "darwin":
        application.installEventFilter(FileOpener(window))
    window.show()
    application.processEvents()
    if demo:
        window.commands["open_demo"].trigger()
    elif paths:
        window.session.attempt(lambda: window.receive(paths, options))
    # What is loaded by now lives to the end, and scanning it again would stall the window.
    gc.freeze()
    WarmUp(window.session)
    return application.exec()
