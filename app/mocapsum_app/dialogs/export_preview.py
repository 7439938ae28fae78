"""The beginning of what an export would write, with the names of its files."""

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QWidget

from mocapsum_app import theme
from mocapsum_app.session.jobs import Job
from mocapsum_app.widgets.basic import Tone, column, configured, label
from mocapsum_app.widgets.painting import photograph
from mocapsum_app.widgets.table import TableView
from mocapsum_core.exchange.previews import Preview
from mocapsum_core.exchange.workbook import PICTURE, IllustratedTable
from mocapsum_core.util.table import Table

NAMES_SHOWN = 3
NAMES_LISTED = 1000
"""Below a summary in words, which leaves room for them."""
WARNINGS_SHOWN = 3
STAGE_MS = 700
POSE_HEIGHT = 84
NARROWEST_PAGE = 0.6
"""A page that is narrower than this share of its height is shown from the top, and cut off."""


class PreviewPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.content: QWidget = QWidget()
        self.note = label(tone="muted")
        self.files = label()
        self.warnings = label(tone="warning")
        self._column = column(self.content, self.note, self.files, self.warnings)
        self.setLayout(self._column)

    def say(self, text: str, tone: Tone = "muted") -> None:
        """In place of a preview."""
        message = configured(label(text, tone), alignment=Qt.AlignmentFlag.AlignCenter, margin=24)
        message.setFrameShape(QFrame.Shape.StyledPanel)
        self._fill(message)

    def wait(self) -> None:
        self.say(self.tr("Making the preview…"))

    def follow(self, job: Job) -> None:
        """Name the stages of a preview that takes a while, as the Summary of a long take does."""
        message = self.content
        assert isinstance(message, QLabel)
        waiting = message.text()
        timer = QTimer(message, interval=STAGE_MS)
        timer.timeout.connect(lambda: message.setText(f"{waiting}\n{job.stage}"))
        timer.start()

    def present(self, preview: Preview) -> None:
        content = preview.content
        note = ""
        view: QWidget
        if isinstance(content, Table):
            view = _table_view(content)
            note = content.note
        elif isinstance(content, str):
            listed = preview.files if len(preview.files) > 1 else ()
            text = "\n".join([content, "", *listed[:NAMES_LISTED]])
            view = configured(QPlainTextEdit(text), readOnly=True, tabChangesFocus=True)
        else:
            view = PictureView(photograph(content))
        view.setAccessibleName(self.tr("Preview"))
        self._fill(view, note, self._files_text(preview), "\n".join(preview.warnings[:WARNINGS_SHOWN]))

    def _files_text(self, preview: Preview) -> str:
        names = ", ".join(preview.files[:NAMES_SHOWN])
        if len(preview.files) == 1:
            return self.tr("One file: {0}").format(names)
        more = ", …" if len(preview.files) > NAMES_SHOWN else ""
        return self.tr("{0} files: {1}").format(len(preview.files), names + more)

    def _fill(self, content: QWidget, note: str = "", files: str = "", warnings: str = "") -> None:
        self._column.removeWidget(self.content)
        self.content.hide()
        self.content.deleteLater()
        self.content = content
        self._column.insertWidget(0, content, 1)
        for line, text in ((self.note, note), (self.files, files), (self.warnings, warnings)):
            line.setText(text)
            line.setVisible(bool(text))


class PictureView(QWidget):
    """A page or a frame, as large as fits."""

    def __init__(self, image: QImage) -> None:
        super().__init__()
        self.image = image.copy(0, 0, image.width(), min(image.height(), int(image.width() / NARROWEST_PAGE)))

    def paintEvent(self, event: QPaintEvent) -> None:
        density = self.devicePixelRatio()
        # A painter's own scaling drops thin lines.
        scaled = self.image.scaled(
            self.size() * density,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        scaled.setDevicePixelRatio(density)
        area = QRectF(0, 0, scaled.width() / density, scaled.height() / density)
        area.moveLeft((self.width() - area.width()) // 2)
        with QPainter(self) as painter:
            painter.drawImage(area.topLeft(), scaled)
            painter.setPen(QColor(theme.colours().border))
            painter.drawRect(area.adjusted(0, 0, -1, -1))


def _table_view(table: Table) -> TableView:
    view = TableView(table)
    for row, png in enumerate(table.pictures if isinstance(table, IllustratedTable) else ()):
        place = table.columns.index(PICTURE)
        pose = QPixmap()
        pose.loadFromData(png)
        pose.setDevicePixelRatio(pose.height() / POSE_HEIGHT)
        cell = configured(QLabel(), pixmap=pose, alignment=Qt.AlignmentFlag.AlignCenter)
        # The picture is clear, and drawn for a spreadsheet's white cells.
        cell.setStyleSheet("background: white")
        view.setCellWidget(row, place, cell)
        view.setRowHeight(row, POSE_HEIGHT + 1)
        view.setColumnWidth(place, round(pose.deviceIndependentSize().width()) + 1)
    return view
