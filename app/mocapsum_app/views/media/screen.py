"""A frame of a video, with the skeletons of its keypoints, or a sentence in its place."""

from collections.abc import Callable
from math import ceil

from PySide6.QtCore import QLineF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mocapsum_app import theme
from mocapsum_app.widgets.frame_fetcher import FrameFetcher
from mocapsum_app.widgets.painting import fitted, paint_message, photograph
from mocapsum_core.figures.stills import Line
from mocapsum_core.recording import Video
from mocapsum_core.util.arrays import Array

SIDE_STEP = 64
"""Frames are decoded at a multiple of this, so that resizing the window asks for few."""
BONE_PX, JOINT_PX = 3, 7


class Screen(QWidget):
    """Until the frame that is wanted has been decoded, the last one stays, with its own skeletons."""

    def __init__(self) -> None:
        super().__init__(minimumHeight=90)
        self.setAccessibleName(self.tr("Video"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.message = ""
        self.row_shown: int | None = None
        self.lines_at: Callable[[int], list[Line]] = lambda row: []
        """What to draw over a row of the video."""
        self._video: Video | None = None
        self._row_wanted = 0
        self._image = QImage()
        self._frames = FrameFetcher(self, most_waiting=1)
        self._frames.arrived.connect(self._receive)
        self._frames.failed.connect(self._say)

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def show_frame(self, video: Video, row: int) -> None:
        if video is not self._video:
            self.show_message("")
        self._video, self._row_wanted = video, row
        self._fetch()

    def show_message(self, message: str) -> None:
        if self._video is not None or message != self.message:
            self._video = None
            self._frames.forget()
            self._say(message)

    def _say(self, message: str) -> None:
        self.message, self.row_shown = message, None
        self.setAccessibleDescription(message)
        self.update()

    def _place(self, video: Video) -> QRectF:
        return fitted(QSizeF(video.aspect, 1), QRectF(self.rect()))

    def _fetch(self) -> None:
        if self._video is None:
            return
        place = self._place(self._video)
        side = ceil(max(place.width(), place.height(), 1) * self.devicePixelRatioF() / SIDE_STEP) * SIDE_STEP
        pixels = self._frames.get(self._video, self._row_wanted, side)
        if pixels is not None:
            self._show(self._row_wanted, pixels)

    def _receive(self, video: Video, row: int, pixels: Array) -> None:
        # A late frame is better than none while scrubbing, but must not replace the right one.
        if video is self._video and (row == self._row_wanted or self.row_shown != self._row_wanted):
            self._show(row, pixels)

    def _show(self, row: int, pixels: Array) -> None:
        self._image, self.row_shown, self.message = photograph(pixels), row, ""
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fetch()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._video is None or self.row_shown is None:
                paint_message(painter, self.rect(), self.message)
                return
            painter.fillRect(self.rect(), QColor(theme.colours().stage))
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            place = self._place(self._video)
            painter.drawImage(place, self._image)
            painter.setClipRect(place)
            _paint_lines(painter, place, self.lines_at(self.row_shown))


def _paint_lines(painter: QPainter, place: QRectF, lines: list[Line]) -> None:
    painter.translate(place.topLeft())
    width, height = place.width(), place.height()
    for x1, y1, x2, y2, colour in lines:
        line = QLineF(x1 * width, y1 * height, x2 * width, y2 * height)
        thickness = JOINT_PX if line.isNull() else BONE_PX
        painter.setPen(QPen(QColor(colour), thickness, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        if line.isNull():
            painter.drawPoint(line.p1())
        else:
            painter.drawLine(line)
