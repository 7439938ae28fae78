"""A report's tables and figure, with the buttons that save them."""

from collections.abc import Sequence
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QTabWidget, QWidget
from shiboken6 import isValid

from mocapsum_app.session.jobs import Jobs
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import (
    STRETCH,
    Child,
    Tone,
    boxed,
    button,
    column,
    configured,
    label,
    menu_text,
    row,
    scrolling,
    set_tone,
)
from mocapsum_app.widgets.replacing import may_replace
from mocapsum_app.widgets.table import TableView
from mocapsum_core.errors import MocapError
from mocapsum_core.study.report import Chart, Report
from mocapsum_core.util.outputs import InTheWay, Output
from mocapsum_core.util.table import Table

MARGINS = 40
NOTICE_LINES = 3
CHART_WIDTH = 900


def _picture(chart: Chart) -> QLabel:
    pixmap = QPixmap()
    pixmap.loadFromData(chart.png)
    shown = configured(QLabel(), accessibleName=chart.above, alignment=Qt.AlignmentFlag.AlignCenter)
    density = shown.devicePixelRatio()
    pixmap = pixmap.scaledToWidth(round(CHART_WIDTH * density), Qt.TransformationMode.SmoothTransformation)
    pixmap.setDevicePixelRatio(density)
    shown.setPixmap(pixmap)
    return shown


class TablesDialog(asking.Dialog):
    """A tab for each table, above how they were made, any warnings, and buttons that save them all.

    Saving never overwrites `inputs`, and starts in `folder`, or else beside the first of them.
    """

    def __init__(
        self,
        parent: QWidget | None,
        jobs: Jobs,
        title: str,
        tables: Sequence[Table],
        *buttons: Child,
        method: str = "",
        notices: Sequence[str] = (),
        inputs: Sequence[Path] = (),
        folder: Path | None = None,
        chart: Chart | None = None,
    ) -> None:
        tabs = configured(QTabWidget(), accessibleName=title, tabBarAutoHide=True)
        views = [TableView(table) for table in tables]
        for table, view in zip(tables, views, strict=True):
            page = column(label(table.title, "heading"), view, label(table.note, "muted"), margin=4)
            tabs.addTab(boxed(page), menu_text(table.short_title or table.title))
        if chart:
            tabs.addTab(scrolling(_picture(chart)), QCoreApplication.translate("Tables", "Figure"))
        about = label(method, "muted")
        warnings = scrolling(label("\n".join(notices), "warning"))
        saving = row()
        saved = label()
        super().__init__(parent, title, tabs, about, warnings, saved, saving, accept=None)
        self._jobs = jobs
        self._report = Report(title, list(tables), method, list(notices), {}, tuple(inputs), chart)
        self._folder = folder or (inputs[0].parent if inputs else Path.home())
        self.saved = saved
        self.save_page = button(self.tr("Web page…"), lambda: self._save(".html"))
        self.save_csv = button(self.tr("CSV…"), lambda: self._save(".csv"))
        self.save_workbook = button(self.tr("Excel…"), lambda: self._save(".xlsx"))
        self.save_latex = button(self.tr("LaTeX…"), lambda: self._save(".tex"))
        self.save_figure = button(self.tr("Figure…"), lambda: self._save(".pdf", ".svg", ".png"))
        savers = (self.save_page, self.save_csv, self.save_workbook, self.save_latex, self.save_figure)
        save_as = configured(label(self.tr("Save as")), wordWrap=False)
        saving.addLayout(row(save_as, *savers, *buttons, STRETCH, self.buttons))
        for part, needed in ((about, method), (warnings, notices), (saved, False), (self.save_figure, chart)):
            part.setVisible(bool(needed))
        self.ensurePolished()
        wanted = max(
            CHART_WIDTH + MARGINS if chart else 720,
            tabs.tabBar().sizeHint().width(),
            *(view.full_width() for view in views),
        )
        room = self.screen().availableSize() * 0.95
        self.resize(min(wanted + MARGINS, room.width()), min(640, room.height()))
        if text := warnings.widget():
            tallest = NOTICE_LINES * self.fontMetrics().lineSpacing()
            warnings.setFixedHeight(min(text.heightForWidth(self.width() - MARGINS), tallest) + 2)

    def _save(self, *suffixes: str) -> None:
        suggestion = self._folder / sanitize_filename(self._report.title + suffixes[0])
        kinds = ";;".join(f"*{suffix}" for suffix in suffixes)
        if path := asking.file_to_save(self, self.tr("Save"), suggestion, kinds):
            self._write(path, [path])  # the dialog has asked about this one

    def _write(self, path: Path, may_go: Sequence[Path]) -> None:
        report = self._report
        output = Output(path, report.title, inputs=report.inputs, force=may_go)
        warnings: list[str] = []

        def done(written: list[Path]) -> None:
            if not isValid(self):
                return
            self._folder = path.parent
            beside = len(written) - 1
            text = self.tr("Saved as {0}, with {1} more beside it.") if beside else self.tr("Saved as {0}")
            self._tell("\n".join([text.format(path, beside), *warnings]), "warning" if warnings else "muted")

        def failed(error: MocapError) -> None:
            if not isValid(self):
                # The dialog has been closed meanwhile, so the window says it.
                raise error
            self.saved.hide()
            if not isinstance(error, InTheWay):
                self._tell(str(error), "bad")
            elif may_replace(self, error.paths):
                self._write(path, [*may_go, *error.paths])

        saving = self.tr("Saving {0}…").format(path.name)
        self._tell(saving, "muted")
        self._jobs.start(
            saving,
            lambda progress: report.save_to(output, warnings.append),
            done,
            failed=failed,
            for_take=False,
            quiet=True,
        )

    def _tell(self, text: str, tone: Tone) -> None:
        self.saved.setText(text)
        set_tone(self.saved, tone)
        self.saved.show()
