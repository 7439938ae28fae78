"""Saving a table about the open take."""

from PySide6.QtCore import QCoreApplication

from mocapsum_app.commands.base import Commands
from mocapsum_app.widgets import asking
from mocapsum_core.exchange.annotation_files import annotation_files
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.table import Table


def save_table(commands: Commands, table: Table) -> None:
    """Ask for a CSV, Excel or LaTeX file, and write it in the background."""
    sources = commands.recording.sources
    title = QCoreApplication.translate("Tables", "Save the table")
    kinds = QCoreApplication.translate("Tables", "CSV (*.csv);;Excel (*.xlsx);;LaTeX (*.tex)")
    suggestion = asking.suggested_path(sources[0], table.short_title or table.title, ".csv")
    path = asking.file_to_save(commands.window, title, suggestion, kinds)
    if path is None:
        return
    inputs = (*sources, *annotation_files(sources))
    output = Output(path, title, sources, inputs, force=[path])  # the dialog has asked
    saved = QCoreApplication.translate("Tables", "Saved as {0}").format(path)

    def write(progress: Progress) -> object:
        from mocapsum_core.exchange.table_files import write_tables

        return write_tables([table], output)

    commands.session.jobs.start(
        title,
        write,
        lambda written: commands.notices.exported.emit(saved, path),
        for_take=False,
    )
