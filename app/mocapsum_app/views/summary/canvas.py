"""The Summary's bands in a scrolling view, of which only those in sight are drawn."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from mocapsum_app import theme
from mocapsum_app.session.playback import Playback
from mocapsum_app.widgets.basic import configured, tooltip
from mocapsum_app.widgets.painting import blank_pixmap, paint_message
from mocapsum_app.widgets.shapes import paint_shape

if TYPE_CHECKING:
    from mocapsum_core.figures.bands import Band, Spot
    from mocapsum_core.figures.summary import SummaryBoard

MARGIN_PX = 8
LEAST_POSE_HEIGHT = 62
NARROWEST = 240
"""Points: a heading and one wide pose."""


class SummaryCanvas(QAbstractScrollArea):
    play_wanted = Signal(int, int)
    """The start and stop of a repetition."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        configured(self, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(self.tr("Summary"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setMouseTracking(True)
        self.bands: list[Band] = []
        self.message = ""
        """Shown while there is no board."""
        self._playback = playback
        self._board: SummaryBoard | None = None
        self._zoom = self._scale = 1.0
        """Pixels to a point: as wanted, and as far as the width allows."""
        self._tops = [0]
        self._pictures: dict[int, QPixmap] = {}
        playback.moved.connect(self._note_move)

    def show_board(self, board: "SummaryBoard | None") -> None:
        self._board = board
        self._lay_out()

    def set_message(self, message: str) -> None:
        self.message = message
        self.viewport().update()

    def set_zoom(self, zoom: float) -> None:
        self._zoom = zoom
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()

    def _note_move(self) -> None:
        self.viewport().update()

    def _lay_out(self) -> None:
        width = max(self.viewport().width() - 2 * MARGIN_PX, 1)
        height = self.viewport().height()
        self._scale = scale = min(self._zoom, width / NARROWEST)
        room = width / scale, (height - MARGIN_PX) / scale
        self.bands = self._board.bands(*room, LEAST_POSE_HEIGHT) if self._board else []
        self._tops = [
            round(top * scale) for top in accumulate((band.height for band in self.bands), initial=0.0)
        ]
        self._pictures = {}
        bar = self.verticalScrollBar()
        bar.setRange(0, self._tops[-1] - height)
        bar.setPageStep(height)
        bar.setSingleStep(30)
        self.viewport().update()

    def _top_of(self, place: int) -> int:
        return self._tops[place] - self.verticalScrollBar().value()

    def _places_in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        first, last = (bisect_right(self._tops, y) for y in (top, top + self.viewport().height()))
        return range(max(first - 1, 0), min(last, len(self.bands)))

    def spots_in_sight(self) -> Iterator[tuple["Spot", QRectF]]:
        """Each with its place in the viewport."""
        scale = self._scale
        for place in self._places_in_sight():
            for spot in self.bands[place].spots:
                left = MARGIN_PX + spot.x * scale
                yield spot, QRectF(left, self._top_of(place), spot.width * scale, spot.height * scale)

    def _spot_at(self, point: QPointF) -> "Spot | None":
        return next((spot for spot, area in self.spots_in_sight() if area.contains(point)), None)

    def _picture(self, place: int) -> QPixmap:
        ratio = self.devicePixelRatioF()
        if place in self._pictures and self._pictures[place].devicePixelRatio() == ratio:
            return self._pictures[place]
        band = self.bands[place]
        size = QSize(self.viewport().width(), ceil(band.height * self._scale))
        picture = blank_pixmap(size, ratio, QColor(theme.colours().window))
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            painter.translate(MARGIN_PX, 0)
            painter.scale(self._scale, self._scale)
            for shape in band.draw(0, 0):
                paint_shape(painter, shape)
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self.viewport()) as painter:
            if not self.bands:
                paint_message(painter, self.viewport().rect(), self.message, colours.window)
                return
            painter.fillRect(event.rect(), QColor(colours.window))
            self._pictures = {place: self._picture(place) for place in self._places_in_sight()}
            for place, picture in self._pictures.items():
                painter.drawPixmap(0, self._top_of(place), picture)
            painter.setPen(QPen(QColor(colours.playhead), 2))
            for spot, area in self.spots_in_sight():
                if self._playback.index in spot.rows:
                    painter.drawRect(area.adjusted(1, 1, -1, -1))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (spot := self._spot_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(spot.description), self)
            return True
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_over = self._spot_at(event.position()) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self._spot_at(event.position())):
            self._playback.pause_at(spot.row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self._spot_at(event.position())):
            self.play_wanted.emit(*spot.span)
