"""The two-level model, as in Figure 6 of the pattern paper: the patterns, then each one's sub-states."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QScrollArea, QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.spots import Spot, SpotNavigator
from mocapsum_app.views.storyboard.thumbnails import artist_for, paint_absence, paint_frame
from mocapsum_app.widgets.basic import configured
from mocapsum_app.widgets.painting import LEFT, blank_pixmap, paint_text
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.layouts import model_diagram as sizes
from mocapsum_core.figures.layouts.model_diagram import (
    FAINTEST,
    Arrow,
    ModelLayout,
    arrow_weight,
    share_text,
    substate_caption,
)
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

NO_STATE = -1


def _draw_arrows(painter: QPainter, arrows: Iterable[Arrow]) -> None:
    for arrow in arrows:
        start, *others = (QPointF(*point) for point in arrow.curve)
        curve = QPainterPath(start)
        curve.cubicTo(*others)
        width, opacity = arrow_weight(arrow.probability)
        colour = theme.tinted(theme.colours().text, opacity)
        painter.strokePath(curve, QPen(colour, width))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([QPointF(*point) for point in arrow.head]))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def _successors(labels: list[str], probabilities: Array) -> str:
    likely = [place for place in np.argsort(-probabilities) if probabilities[place] >= FAINTEST]
    return ", ".join(f"{labels[place]} {probabilities[place]:.0%}" for place in likely) or "–"


class ModelDiagram(QWidget):
    """The part in sight is drawn once and kept, so that a moving playhead costs little."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Patterns, their sub-states and the transitions between them"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.scroller = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(self)
        self.structure: Structure | None = None
        self._session = session
        self._plan: ModelLayout | None = None
        self._cards: dict[int, QRectF] = {}
        self._starts = self._states = np.zeros(0, int)
        self._picture = QPixmap()
        self._pictured: object = None
        self._navigator = SpotNavigator(self, session, self.spots)
        self._navigator.stepped.connect(self._reveal)
        theme.notifier.changed.connect(self._redraw)
        session.playback.moved.connect(self._show_playhead)

    def show_structure(self, structure: "Structure", starts: Array, states: Array) -> None:
        """Sub-state `states[i]` begins at row `starts[i]`; it may be `NO_STATE`."""
        self.structure = structure
        self._plan = plan = ModelLayout(structure)
        self._cards = {place: QRectF(*card) for place, card in plan.cards.items()}
        self._starts, self._states = starts, states
        self.setMinimumSize(plan.width, plan.height)
        self._redraw()

    def spots(self) -> list[Spot]:
        if self._plan is None:
            return []
        structure = self._plan.structure
        spots = []
        labels = [pattern.label for pattern in structure.patterns]
        template = self.tr("{0}: {1:.0%} of the time\nThen: {2}")
        for number, box in enumerate(self._pattern_boxes(self._plan)):
            pattern = structure.patterns[number]
            if pattern.row is not None:
                following = _successors(labels, structure.pattern_transitions[number])
                spots.append(Spot(box, pattern.row, template.format(pattern.label, pattern.share, following)))
        labels = [state.label for state in structure.substates]
        template = self.tr(
            "{0}: {1:.0%} of the time\nEnters the pattern: {2:.0%}\nThen: {3}\nLeaves it: {4:.0%}"
        )
        for place, card in self._cards.items():
            state = structure.substates[place]
            if state.row is not None:
                following = _successors(labels, structure.substate_transitions[place])
                text = template.format(state.label, state.share, state.entry, following, state.exit)
                spots.append(Spot(card, state.row, text))
        return spots

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if spot := self._navigator.spot_under(event.position()):
            self._session.playback.seek(spot.row)

    def _reveal(self, area: QRectF) -> None:
        centre = area.center().toPoint()
        self.scroller.ensureVisible(centre.x(), centre.y(), sizes.CARD_WIDTH, sizes.CARD_HEIGHT)
        self.update()

    def _redraw(self) -> None:
        self._pictured = None
        self.update()

    def _show_playhead(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        in_sight = self.visibleRegion().boundingRect().united(event.rect())
        ratio = self.devicePixelRatioF()
        if self._pictured != (in_sight, self.size(), ratio):
            self._pictured = (in_sight, self.size(), ratio)
            self._picture = blank_pixmap(in_sight.size(), ratio, QColor(theme.colours().base))
            self._draw_picture(QRectF(in_sight))
        with QPainter(self) as painter:
            painter.drawPixmap(in_sight.topLeft(), self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            run = int(np.searchsorted(self._starts, self._session.playback.index, side="right")) - 1
            if run >= 0 and (card := self._cards.get(int(self._states[run]))):
                painter.setPen(QPen(QColor(theme.colours().playhead), 1.5))
                painter.drawRoundedRect(card.adjusted(-2.5, -2.5, 2.5, 2.5), 8, 8)
            self._navigator.paint_focus(painter)

    def _draw_picture(self, in_sight: QRectF) -> None:
        plan = self._plan
        if plan is None:
            return
        artist = artist_for(plan.means, None)
        with QPainter(self._picture) as painter:
            painter.setFont(self.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-in_sight.topLeft())
            self._draw_patterns(painter, plan)
            for number, (_, top, _, height) in enumerate(plan.bands):
                band = QRectF(0, top, self.width(), height)
                if band.intersects(in_sight):
                    self._draw_substates(painter, plan, number, band, artist)

    def _colour(self, label: str) -> QColor:
        return QColor(label_colour(label, self._session.project.vocabulary))

    def _pattern_boxes(self, plan: ModelLayout) -> list[QRectF]:
        return [QRectF(*box) for box in plan.pattern_boxes(self.width())]

    def _draw_patterns(self, painter: QPainter, plan: ModelLayout) -> None:
        heading = QRectF(12, 0, sizes.LEFT - 14, sizes.TOP_BAND)
        paint_text(painter, heading, self.tr("Patterns"), theme.colours().muted, LEFT)
        _draw_arrows(painter, plan.pattern_arrows(self.width()))
        for pattern, box in zip(plan.structure.patterns, self._pattern_boxes(plan), strict=True):
            colour = self._colour(pattern.label)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(box, sizes.NODE / 2, sizes.NODE / 2)
            ink = "#10151b" if colour.lightness() > 75 else "#ffffff"
            paint_text(painter, box.adjusted(4, 0, -4, 0), pattern.label, ink)

    def _draw_substates(
        self, painter: QPainter, plan: ModelLayout, number: int, band: QRectF, artist: FrameArtist
    ) -> None:
        pattern = plan.structure.patterns[number]
        colours = theme.colours()
        colour = self._colour(pattern.label)
        line = self.fontMetrics().height() + 2
        painter.fillRect(QRectF(0, band.top(), band.width(), 1), QColor(colours.raised))
        painter.fillRect(QRectF(0, band.top() + 1, 4, band.height() - 1), colour)
        words = QRectF(12, band.center().y() - line, sizes.LEFT - 16, line)
        paint_text(painter, words, pattern.label, colours.text, LEFT)
        paint_text(painter, words.translated(0, line), share_text(pattern.share), colours.muted, LEFT)
        _draw_arrows(painter, plan.substate_arrows(number))
        for place in pattern.substates:
            state, card = plan.structure.substates[place], self._cards[place]
            picture = card.adjusted(3, 3, -3, -line)
            if state.pose is None:
                paint_absence(painter, picture, self.tr("not in this take"))
            else:
                paint_frame(painter, artist, place, picture)
            caption = card.adjusted(2, card.height() - line - 2, -2, 0)
            paint_text(painter, caption, substate_caption(state, state.label), colours.text)
            painter.setPen(colour)
            painter.drawRoundedRect(card, 6, 6)
