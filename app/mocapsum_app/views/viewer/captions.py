"""Above and below two performances: who is who, and what there is to say about this moment."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import ALIKE_COLOUR, APART_COLOUR, THEIR_COLOUR, Aligned
from mocapsum_app.views.viewer.counterpart import APART_M
from mocapsum_app.widgets.painting import CENTRED, LEFT, RIGHT, paint_text

MARGIN_PX, SWATCH_PX, SCALE_PX = 10, 12, 64


class _Caption(QWidget):
    """A line of text that is there only while two performances are."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self._session = session
        self._beside = beside = session.side_by_side
        for signal in (beside.changed, session.overlays.poses_changed):
            signal.connect(self._show_if_needed)
        for signal in (session.playback.moved, beside.changed, beside.look_changed, theme.notifier.changed):
            signal.connect(self._redraw)
        self.hide()

    def _show_if_needed(self) -> None:
        self.setVisible(self._session.shown_beside is not None)

    def _redraw(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().stage))
            if shown := self._beside.shown:
                self._paint(painter, shown, QRectF(self.rect()).adjusted(MARGIN_PX, 0, -MARGIN_PX, 0))

    def _paint(self, painter: QPainter, shown: Aligned, area: QRectF) -> None:
        raise NotImplementedError


class Names(_Caption):
    def their_text(self, shown: Aligned) -> str:
        to_index = self._beside.to_index
        words = [shown.names[1]]
        if shown.alignment.mirrored:
            words.append(self.tr("mirrored") if shown.has_figures else self.tr("dances to the other side"))
        if to_index is None:
            words.append(self.tr("no counterpart"))
        else:
            words.append(self.tr("frame {0}").format(shown.alignment.theirs.take.clock.frame_at(to_index)))
        return " · ".join(words)

    def _paint(self, painter: QPainter, shown: Aligned, area: QRectF) -> None:
        colours = theme.colours()
        middle = area.center()
        swatches = [ALIKE_COLOUR, THEIR_COLOUR] if shown.has_figures else []
        for side, colour in zip((-1, 1), swatches, strict=False):
            swatch = QRectF(0, 0, SWATCH_PX, SWATCH_PX)
            swatch.moveCenter(middle + QPointF(side * (SWATCH_PX + 2), 0))
            painter.fillRect(swatch, QColor(colour))
        indent = area.width() / 2 + 2 * SWATCH_PX + 4
        paint_text(painter, area.adjusted(0, 0, -indent, 0), shown.names[0], colours.text, RIGHT)
        # A long name must not push out what is said after it.
        room = area.adjusted(indent, 0, 0, 0)
        text = self.fontMetrics().elidedText(
            self.their_text(shown), Qt.TextElideMode.ElideLeft, int(room.width())
        )
        paint_text(
            painter, room, text, colours.warning if self._beside.to_index is None else colours.text, LEFT
        )


class Remark(_Caption):
    def text(self, shown: Aligned) -> str:
        """Empty if there is nothing to say but what the colours mean."""
        beside, index = self._beside, self._session.playback.index
        if beside.nudged is not None:
            return self.tr("Moved by hand. Pin it if the two now show the same moment.")
        if difference := beside.difference:
            return difference.sentence
        if not shown.alignment.parts:
            return self.tr("These do not look like the same dance.")
        if not shown.alignment.ours.holds(index):
            return self.tr("This moment is outside the part that is aligned.")
        if beside.to_index is None:
            return self.tr("Nothing in {0} corresponds to this moment.").format(shown.names[1])
        if shown.alignment.ours.take.features is not None:
            return self.tr("The plain curves are those of {0}.").format(shown.names[1])
        return ""

    def _paint(self, painter: QPainter, shown: Aligned, area: QRectF) -> None:
        if text := self.text(shown):
            paint_text(painter, area, text, theme.colours().text, CENTRED)
        elif shown.has_figures:
            self._paint_scale(painter, area, shown.alignment.ours.take.is_flat)

    def _paint_scale(self, painter: QPainter, area: QRectF, is_flat: bool) -> None:
        scale = QRectF(0, 0, SCALE_PX, SWATCH_PX - 4)
        scale.moveCenter(area.center())
        gradient = QLinearGradient(scale.topLeft(), scale.topRight())
        gradient.setColorAt(0, QColor(ALIKE_COLOUR))
        gradient.setColorAt(1, QColor(APART_COLOUR))
        painter.fillRect(scale, gradient)
        indent = (area.width() + SCALE_PX) / 2 + 6
        apart = self.tr("{0:.0f} cm or more from the other's").format(100 * APART_M)
        if is_flat:
            apart = self.tr("about {0}").format(apart)
        muted = theme.colours().muted
        paint_text(
            painter, area.adjusted(0, 0, -indent, 0), self.tr("A limb in the same place"), muted, RIGHT
        )
        paint_text(painter, area.adjusted(indent, 0, 0, 0), apart, muted, LEFT)
