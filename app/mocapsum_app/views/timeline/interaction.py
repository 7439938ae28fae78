"""The timeline under the mouse."""

from collections.abc import Callable

from msgspec import structs
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from mocapsum_app.session.describing import describe_faults, describe_item, describe_lane, describe_step
from mocapsum_app.session.footwork import FootRow
from mocapsum_app.session.session import Session
from mocapsum_app.views.timeline import drags
from mocapsum_app.views.timeline.curve_rows import cross_of, describe_curve
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, LANE_HEIGHT, RULER_HEIGHT, Band, Hit, hit_test
from mocapsum_app.views.timeline.view import TimelineView
from mocapsum_app.widgets.basic import tooltip
from mocapsum_core.errors import MocapError
from mocapsum_core.project import items
from mocapsum_core.project.lanes import move_lane
from mocapsum_core.project.model import Lane, Mark

Modifier = Qt.KeyboardModifier


class InteractiveTimeline(TimelineView):
    action_wanted = Signal(str)
    menu_wanted = Signal(str, QPoint)
    """`lane`, `item` or `capture`, and where on the screen."""
    scroll_wanted = Signal(int)
    _drag: drags.Drag | None = None

    def __init__(self, session: Session, snap: Callable[[int], int]) -> None:
        super().__init__(session)
        self._snap = snap
        self._pressed = QPointF()
        self._moved = False
        self._carried: Lane | None = None
        session.take_changed.connect(self._end_drag)

    def under(self, point: QPointF) -> tuple[Band | None, Hit | None]:
        y = point.y()
        band = next((band for band in self.bands if max(band.top, RULER_HEIGHT) <= y < band.bottom), None)
        if band and band.lane and point.x() >= HEADER_WIDTH:
            foot = band.foot_at(y)
            return band, hit_test(foot.lane if foot else band.lane, self.axis, point.x())
        return band, None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._pressed = event.position()
        self._moved = False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        band, hit = self.under(event.position())
        lane = band.lane if band else None
        if band and band.curve and cross_of(band).contains(event.position()):
            self.session.curves.remove(band.curve.key)
            return
        if event.position().x() < HEADER_WIDTH:
            self._carried = lane
            self.session.selection.set_lane(lane or self.session.selection.lane)
            return
        self.holds_still = True
        foot = band.foot_at(event.position().y()) if band else None
        position = self.axis.position_at(event.position().x())
        self._drag = self._begin(lane, foot, hit, position, event.modifiers())

    def _begin(
        self, lane: Lane | None, foot: FootRow | None, hit: Hit | None, position: float, keys: Modifier
    ) -> drags.Drag | None:
        session = self.session
        extending = bool(keys & (Modifier.ShiftModifier | Modifier.ControlModifier))
        if lane is None:
            session.playback.seek(int(position))
            return drags.RangeDrag(session, position) if extending else drags.Scrub(session, position)
        session.selection.set_lane(lane)
        if extending:
            kept = session.selection.items
            if hit:
                others = [item for item in kept if item.id != hit.item.id]
                toggled = others if session.selection.holds(hit.item) else [*others, hit.item]
                session.selection.select(lane, toggled)
            return drags.RubberBand(session, position, lane, kept, foot)
        if hit is None:
            session.selection.select(lane)
            session.playback.seek(int(position))
            if lane.kind == "segments" and not lane.locked:
                return drags.DrawDrag(session, position, lane)
            return drags.RubberBand(session, position, lane, [], foot)
        if hit.edge or not session.selection.holds(hit.item):
            session.selection.select(lane, [hit.item])
        session.playback.pause()
        session.playback.seek(hit.item.index if lane.kind == "marks" else int(position))
        if hit.edge:
            return drags.EdgeDrag(session, position, lane, hit.edge)
        # A footfall is when the foot lands, on the beat or off it, and must not snap back to itself.
        return drags.MoveDrag(session, position, lane, hit.item, None if foot else self._snap)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        axis = self.axis
        if event.buttons() & Qt.MouseButton.MiddleButton:
            self.pan((self._pressed.x() - point.x()) / axis.pixels_a_row)
            self._pressed = point
        elif self._drag is None:
            self._show_cursor(self.under(point)[1])
        elif self._moved or abs(point.x() - self._pressed.x()) >= self._drag.slack:
            self._moved = True
            inside = min(max(point.x(), HEADER_WIDTH), HEADER_WIDTH + axis.width - 1)
            if inside != point.x():
                self.pan((point.x() - inside) / axis.pixels_a_row / 4)
            try:
                self._drag.move(self.axis.position_at(inside))
            except MocapError as error:
                self.session.notices.said.emit(str(error))
            self._show_swept(self._drag.swept)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and self._moved:
            self._drag.finish()
        band, _ = self.under(event.position())
        carried = self._carried
        lanes = self.session.project.lanes
        if carried and carried in lanes and band and band.lane and band.lane is not carried:
            self.session.edit(move_lane(carried, lanes.index(band.lane)), self.tr("Reorder lanes"))
        self._end_drag()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        band, hit = self.under(event.position())
        lane = band.lane if band else None
        session = self.session
        if lane is None:
            # The first click may have removed a curve, and the next one has moved up under the pointer.
            if event.position().x() >= HEADER_WIDTH:
                self.mousePressEvent(event)
        elif event.position().x() < HEADER_WIDTH:
            self.action_wanted.emit("rename_lane")
        elif hit:
            self.action_wanted.emit("edit_label")
        elif band and (foot := band.foot_at(event.position().y())) and foot.side and not lane.locked:
            mark = foot.mark_at(session.playback.clock.clamp(self.axis.row_at(event.position().x())))
            signed = structs.replace(mark, author=session.author)
            session.change(items.replace_items(lane, [], [signed]), self.tr("Mark"))
        elif lane.kind == "marks" and not lane.locked:
            row = session.playback.clock.clamp(self._snap(self.axis.row_at(event.position().x())))
            mark = Mark(row, author=session.author, dancer=session.selection.dancer)
            session.change(items.place_mark(lane, mark), self.tr("Mark"))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        axis = self.axis
        if event.position().x() < HEADER_WIDTH:
            self.scroll_wanted.emit(self.scrolled - turn.y() // 4)
        elif event.modifiers() & Modifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            self.pan(-(turn.x() or turn.y()) / axis.pixels_a_row)
        else:
            self.zoom(1.3 ** (turn.y() / 120), axis.position_at(event.position().x()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.menu_wanted.emit("item" if self.session.selection.items else "lane", event.globalPos())
            return
        band, hit = self.under(QPointF(event.pos()))
        if band is None or band.lane is None:
            self.menu_wanted.emit("capture", event.globalPos())
            return
        self.session.selection.set_lane(band.lane)
        if hit and not self.session.selection.holds(hit.item):
            self.session.selection.select(band.lane, [hit.item])
        self.menu_wanted.emit("item" if hit else "lane", event.globalPos())

    def event(self, event: QEvent) -> bool:
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if escape and self._drag:
            # Taken before the window's own Escape shortcut sees it.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._drag.abandon()
                self._end_drag()
            return True
        return bool(super().event(event))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = self.describe(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text) if text else "", self)
            return True
        return bool(super().viewportEvent(event))

    def describe(self, point: QPointF) -> str:
        band, hit = self.under(point)
        is_on_strip = band and point.x() >= HEADER_WIDTH and point.y() >= band.top + LANE_HEIGHT - 2
        if is_on_strip and band and band.lane and band.lane.substates:
            return describe_step(band.lane, self.axis.row_at(point.x()))
        if hit:
            return describe_item(hit.item, self.session)
        if band and band.lane and point.x() < HEADER_WIDTH:
            return describe_lane(band.lane, self.session)
        if band and band.curve:
            return describe_curve(band, self.axis, point)
        if band and band.feet:
            return QCoreApplication.translate(
                "Timeline",
                "A bar is a foot on the floor, and is thick while it carries weight. "
                "Drag its ends, or double-click to land or lift the foot.",
            )
        if band and band.kind == "motion":
            row = self.axis.row_at(point.x())
            faults = describe_faults(row, self.session)
            if any(start <= row < stop for start, stop in self.session.dancing.waits):
                waiting = QCoreApplication.translate(
                    "Timeline", "Not dancing: the dancers are standing about."
                )
                return f"{waiting}\n{faults}"
            return faults
        return ""

    def _show_cursor(self, hit: Hit | None) -> None:
        if hit is None:
            shape = Qt.CursorShape.ArrowCursor
        elif hit.edge:
            shape = Qt.CursorShape.SplitHCursor
        else:
            shape = Qt.CursorShape.OpenHandCursor
        self.viewport().setCursor(shape)

    def _show_swept(self, swept: tuple[float, float] | None) -> None:
        if swept != self.swept:
            self.swept = swept
            self.redraw()

    def _end_drag(self) -> None:
        self._drag = None
        self._carried = None
        self.holds_still = False
        self._show_swept(None)
