"""The one way for the window to save a figure for a paper."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.figures.plots.saving import SUFFIXES, check_figure_output, save_figure
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

Draw = Callable[[Progress], "PaperFigure"]
"""Runs in a job, so it touches neither widgets nor the live project. It imports matplotlib there too."""
FILTERS = ";;".join(f"{suffix[1:].upper()} (*{suffix})" for suffix in SUFFIXES)


def save_figure_as(parent: QWidget, session: Session, subject: str, draw: Draw) -> None:
    """Ask for a file, suggesting one that is named after the take and `subject`; then draw and save."""
    sources = session.recording.sources if session.recording else ()
    if sources:
        suggestion = asking.suggested_path(sources[0], subject, ".pdf")
    else:
        study = session.folder.study
        suggestion = (study.folder if study else Path.home()) / f"{subject}.pdf"
    title = QCoreApplication.translate("Figures", "Save the figure")
    path = asking.file_to_save(parent, title, suggestion, FILTERS)
    if path is None:
        return
    # The save dialog has asked about replacing.
    output = Output(path, "plot", sources, sources, force=True)

    def work(progress: Progress) -> list[str]:
        check_figure_output(output)
        figure = draw(progress)
        progress(0.8, "Writing the figure")
        return save_figure(figure, output)

    def done(warnings: list[str]) -> None:
        session.notices.exported.emit(QCoreApplication.translate("Figures", "Saved {0}").format(path), path)
        session.notices.warn(*warnings)

    saving = QCoreApplication.translate("Figures", "Saving {0}").format(path.name)
    session.jobs.start(saving, work, done, for_take=False)
