"""The whole take in one bar, with the part that the timeline shows."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from mocapsum_app.theme import colours, tinted
from mocapsum_app.views.timeline.curves import draw_filled
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, Scale
from mocapsum_app.views.timeline.view import TimelineView
from mocapsum_app.widgets.painting import blank_pixmap


class Overview(QWidget):
    def __init__(self, view: TimelineView) -> None:
        super().__init__(accessibleName=self.tr("The whole take"))
        self.setFixedHeight(18)
        self._view = view
        self._playback = view.session.playback
        self._grab = 0.0
        self._playhead_x = 0
        self._backdrop = QPixmap()
        self._backdrop_of: object = None
        view.view_changed.connect(self.update)
        self._playback.moved.connect(self._playhead_moved)

    @property
    def _axis(self) -> Scale:
        return Scale(0, self._playback.clock.length, self._view.axis.width)

    def _playhead_moved(self, index: int) -> None:
        x = round(self._axis.x_of(index))
        if x != self._playhead_x:
            for at in (x, self._playhead_x):
                self.update(QRect(at - 1, 0, 3, self.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        axis = self._axis
        shown = self._view.axis
        theme = colours()
        state = (self._view.track, axis, self.size(), theme)
        if state != self._backdrop_of:
            self._backdrop = self._paint_backdrop(axis)
            self._backdrop_of = state
        self._playhead_x = round(axis.x_of(self._playback.index))
        left, right = axis.x_of(shown.start), axis.x_of(shown.stop)
        window = QRectF(left, 1, max(right - left - 1, 3), 15)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setPen(QColor(theme.accent))
            painter.setBrush(tinted(theme.accent, 0.15))
            painter.drawRect(window)
            painter.fillRect(self._playhead_x, 0, 1, self.height(), QColor(theme.playhead))

    def _paint_backdrop(self, axis: Scale) -> QPixmap:
        backdrop = blank_pixmap(self.size(), self.devicePixelRatioF(), QColor(colours().window))
        area = QRectF(HEADER_WIDTH, 1, axis.width, 16)
        with QPainter(backdrop) as painter:
            painter.fillRect(area, QColor(colours().base))
            if track := self._view.track:
                heights = track.height.columns(0, axis.stop, axis.width)
                draw_filled(painter, area, heights, tinted(colours().muted, 0.35))
        return backdrop

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._axis.position_at(event.position().x())
        shown = self._view.axis
        inside = shown.start <= position <= shown.stop
        self._grab = position - shown.start if inside else (shown.stop - shown.start) / 2
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._view.pan(self._axis.position_at(event.position().x()) - self._grab - self._view.axis.start)
