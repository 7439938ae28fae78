"""The timeline's picture. It is drawn once for each zoom or edit; scrubbing moves only the playhead."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGraphicsView

from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.theme import colours, notifier, tinted
from mocapsum_app.views.timeline import feet, lanes, tracks
from mocapsum_app.views.timeline.curve_rows import CurveRows
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, MARGIN, RULER_HEIGHT, Band, Scale, lay_out
from mocapsum_app.views.timeline.ruler import Ruler, ticks
from mocapsum_app.widgets.painting import blank_pixmap

FEWEST_ROWS = 8


class TimelineView(pg.GraphicsView):  # type: ignore[misc]
    view_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(background=None)
        self.session = session
        self.setAccessibleName(self.tr("Timeline"))
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.MinimalViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.ruler = Ruler()
        self.ruler.linkToView(self.box)
        self.addItem(self.box)
        self.addItem(self.ruler)
        self.scrolled = 0
        self.track: tracks.MotionTrack | None = None
        self.curve_rows = CurveRows()
        self.swept: tuple[float, float] | None = None
        self.holds_still = False
        """Set during a drag, when the view must not chase the playhead."""
        self._picture: QPixmap | None = None
        self._playhead_x = 0
        self.box.sigXRangeChanged.connect(self._range_changed)
        for signal in (
            session.project_changed,
            session.curves.changed,
            session.dancing.changed,
            session.selection.lane_changed,
            session.selection.changed,
            session.overlays.compared_changed,
            session.overlays.waveform_changed,
            session.playback.range_changed,
        ):
            signal.connect(self.redraw)
        session.project_changed.connect(self._rule)
        notifier.changed.connect(self._range_changed)
        session.take_changed.connect(self._take_changed)
        session.cleaning.changed.connect(self._cleaned_changed)
        session.playback.moved.connect(self._playhead_moved)
        self._take_changed()

    @property
    def axis(self) -> Scale:
        start, stop = self.box.viewRange()[0]
        return Scale(start, stop, max(self.viewport().width() - HEADER_WIDTH - MARGIN, 1))

    @property
    def bands(self) -> list[Band]:
        return lay_out(self.session, self.scrolled)

    def show_rows(self, start: float, stop: float) -> None:
        self.box.setXRange(start, stop, padding=0)

    def show_all(self) -> None:
        self.show_rows(0, self.session.playback.clock.length)

    def zoom(self, factor: float, about: float) -> None:
        """Magnify, keeping the row `about` where it is."""
        axis = self.axis
        factor = min(factor, max((axis.stop - axis.start) / FEWEST_ROWS, 1))
        self.show_rows(about - (about - axis.start) / factor, about + (axis.stop - about) / factor)

    def pan(self, rows: float) -> None:
        self.show_rows(self.axis.start + rows, self.axis.stop + rows)

    def scroll_to(self, pixels: int) -> None:
        self.scrolled = pixels
        self.redraw()

    def redraw(self) -> None:
        self._picture = None
        self.viewport().update()

    def _take_changed(self) -> None:
        self.box.setLimits(xMin=0, xMax=self.session.playback.clock.length)
        self.show_all()
        self._range_changed()

    def _cleaned_changed(self) -> None:
        self.track = tracks.motion_track(self.session)
        self.redraw()
        self.view_changed.emit()

    def _rule(self) -> None:
        axis = self.axis
        session = self.session
        self._ticks = ticks(session.playback.clock, axis.start, axis.stop, axis.width, session.project.beats)
        self.ruler.show_ticks(self._ticks, colours().muted)

    def _range_changed(self) -> None:
        self._rule()
        self.redraw()
        self.view_changed.emit()

    def _playhead_moved(self, index: int) -> None:
        axis = self.axis
        if not (self.holds_still or axis.start <= index + 0.5 <= axis.stop):
            playback = self.session.playback
            # How far across the view the playhead is put.
            share = 0.5
            if playback.playing:
                share = 0.05 if playback.speed > 0 else 0.95
            self.pan(index - axis.start - share * (axis.stop - axis.start))
        for x in (self._playhead_x, round(axis.x_of(index + 0.5))):
            self.viewport().update(QRect(x - 6, 0, 13, self.height()))
        self.viewport().update(self.curve_rows.readouts())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            width = self.axis.width
            self.box.setGeometry(QRectF(HEADER_WIDTH, RULER_HEIGHT, width, self.height() - RULER_HEIGHT))
            self.ruler.setGeometry(QRectF(HEADER_WIDTH, 0, width, RULER_HEIGHT))
            self._range_changed()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None:
            self._picture = self._paint_picture()
        x = self._playhead_x = round(self.axis.x_of(self.session.playback.index + 0.5))
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)
            self.curve_rows.draw_readouts(painter, self.session.playback.index)
            if x >= HEADER_WIDTH:
                painter.fillRect(x - 1, RULER_HEIGHT - 6, 2, self.height(), QColor(colours().playhead))
                painter.fillRect(x - 4, RULER_HEIGHT - 7, 8, 6, QColor(colours().playhead))

    def _paint_picture(self) -> QPixmap:
        size = self.viewport().size()
        picture = blank_pixmap(size, self.devicePixelRatioF(), QColor(colours().base))
        axis = self.axis
        bands = self.bands
        self.curve_rows.follow([band for band in bands if band.top < size.height()])
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            painter.fillRect(0, 0, HEADER_WIDTH - MARGIN, size.height(), QColor(colours().window))
            painter.setClipRect(0, RULER_HEIGHT, size.width(), size.height())
            for band in bands:
                self._paint_frame(painter, band)
            painter.setClipRect(HEADER_WIDTH - MARGIN, RULER_HEIGHT, axis.width + 2 * MARGIN, size.height())
            painter.setPen(tinted(colours().border, 0.45))
            places = [axis.x_of(row) for row, _ in self._ticks]
            painter.drawLines([QLineF(x, 0, x, size.height()) for x in places])
            for band in bands:
                if band.bottom > RULER_HEIGHT and band.top < size.height():
                    self._paint_band(painter, band, axis)
            lanes.draw_comparison(painter, bands, axis, self.session)
            painter.setClipRect(HEADER_WIDTH, 0, axis.width, size.height())
            self._paint_ranges(painter, axis)
            painter.setClipping(False)
            self.scene().prepareForPaint()
            strip = QRectF(0, 0, size.width(), RULER_HEIGHT + 1)
            self.scene().render(painter, strip, strip)
        return picture

    def _paint_frame(self, painter: QPainter, band: Band) -> None:
        current = band.lane is not None and band.lane is self.session.selection.lane
        if current:
            painter.fillRect(0, band.top, self.width(), band.height, tinted(colours().accent, 0.1))
        painter.fillRect(0, band.bottom - 1, self.width(), 1, QColor(colours().raised))
        if band.lane:
            states = lanes.lane_states(band.lane, self.session.project)
            lanes.draw_header(painter, band, shown_name(band.lane), states, current)
            if band.feet:
                feet.draw_names(painter, band, band.feet)
        elif band.curve:
            self.curve_rows.draw_header(painter, band)
        else:
            titles = {"motion": self.tr("Motion"), "sound": self.tr("Sound"), "beats": self.tr("Counts")}
            lanes.draw_header(painter, band, titles[band.kind], [], False)

    def _paint_band(self, painter: QPainter, band: Band, axis: Scale) -> None:
        if band.feet:
            feet.draw_feet(painter, band, band.feet, axis, self.session)
        elif band.lane:
            draw: Callable[..., None] = lanes.draw_marks if band.lane.kind == "marks" else lanes.draw_segments
            draw(painter, band, band.lane, axis, self.session)
        elif band.curve:
            self.curve_rows.draw_curve(painter, band, axis)
        elif band.kind == "sound":
            tracks.draw_sound(painter, band, axis, self.session)
        elif band.kind == "beats":
            tracks.draw_beats(painter, band, axis, self.session)
        elif self.track:
            tracks.draw_motion(painter, band, axis, self.track)
            tracks.draw_waits(painter, band, axis, self.session)

    def _paint_ranges(self, painter: QPainter, axis: Scale) -> None:
        theme = colours()
        corrections = self.session.project.corrections

        def shade(span: tuple[float, float], colour: QColor, top: int = 0, height: int = 0) -> None:
            left, right = (min(max(axis.x_of(row), 0), self.width()) for row in sorted(span))
            painter.fillRect(QRectF(left, top, right - left, height or self.height()), colour)

        if corrections.analysed:
            shade((0, corrections.analysed[0]), tinted(theme.window, 0.6))
            shade((corrections.analysed[1], self.session.playback.clock.length), tinted(theme.window, 0.6))
        for span in corrections.trusted:
            shade(span, QColor(theme.good), RULER_HEIGHT + 1, 3)
        if played := self.session.playback.range:
            shade(played, tinted(theme.accent, 0.08))
            shade(played, tinted(theme.accent, 0.35), 0, RULER_HEIGHT)
        if self.swept:
            shade(self.swept, tinted(theme.text, 0.12), RULER_HEIGHT)
