"""The two-level model, as in Figure 6 of the pattern paper: the patterns, then each one's sub-states."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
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
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

NO_STATE = -1
LEFT_PX, GAP_PX, ARCH_PX = 72, 18, 24
NODE_PX, CARD_WIDTH, CARD_HEIGHT = 28, 80, 96
TOP_BAND, BAND = NODE_PX + 3 * ARCH_PX + 8, CARD_HEIGHT + 2 * ARCH_PX + 6
FAINTEST = 0.02


def take_of(recording: Recording, frames: Array) -> Recording:
    """The recording with other frames in place of its own, so that they can be drawn alike."""
    unfilmed = replace(recording, video=None, frame_times=None)
    if recording.kind == "points":
        return replace(unfilmed, positions=frames)
    pointless = replace(unfilmed, positions=np.zeros((len(frames), 0, 3), np.float32))
    if recording.kind == "features":
        return replace(pointless, features=frames)
    return replace(pointless, images=frames)


def draw_transitions(painter: QPainter, boxes: list[QRectF], probabilities: Array, highest: float) -> None:
    """Arrows to the right arch over the boxes, and those to the left under. Likelier ones are heavier."""
    for source, target in np.argwhere(probabilities >= FAINTEST).tolist():
        if source == target:
            continue
        way = 1 if target > source else -1
        y = boxes[source].top() - 2 if way > 0 else boxes[source].bottom() + 2
        far = (abs(target - source) - 1) / max(len(boxes) - 2, 1)
        inset = way * boxes[source].width() * 0.3 * (1 - far)
        start = QPointF(boxes[source].center().x() + inset, y)
        end = QPointF(boxes[target].center().x() - inset, y)
        lift = QPointF(0, -way * highest * (0.6 + 0.65 * far**0.5))
        arch = QPainterPath(start)
        arch.cubicTo(start + lift, end + lift, end)
        probability = probabilities[source, target]
        colour = theme.tinted(theme.colours().text, min(0.3 + 0.6 * probability, 1))
        painter.strokePath(arch, QPen(colour, 1 + 1.6 * probability))
        back = QLineF(end, arch.pointAtPercent(0.9)).angle()
        barbs = [end + QLineF.fromPolar(8, back + turn).p2() for turn in (-26, 26)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([end, *barbs]))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def _successors(labels: list[str], probabilities: Array) -> str:
    likely = [place for place in np.argsort(-probabilities) if probabilities[place] >= FAINTEST]
    return ", ".join(f"{labels[place]} {probabilities[place]:.0%}" for place in likely) or "–"


def _card_boxes(structure: "Structure") -> dict[int, QRectF]:
    """By place in `structure.substates`: a band of cards for each pattern."""
    boxes = {}
    for band, pattern in enumerate(structure.patterns):
        top = TOP_BAND + band * BAND + (BAND - CARD_HEIGHT) / 2
        for column, place in enumerate(pattern.substates):
            boxes[place] = QRectF(LEFT_PX + column * (CARD_WIDTH + GAP_PX), top, CARD_WIDTH, CARD_HEIGHT)
    return boxes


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
        self._means: Recording | None = None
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
        assert self._session.recording
        blank = np.nan * next(state.pose for state in structure.substates if state.pose is not None)
        means = np.stack([blank if state.pose is None else state.pose for state in structure.substates])
        self.structure = structure
        self._means = take_of(self._session.recording, means)
        self._cards = _card_boxes(structure)
        self._starts, self._states = starts, states
        widest = max(len(pattern.substates) for pattern in structure.patterns)
        width = max(widest * (CARD_WIDTH + GAP_PX), len(structure.patterns) * (NODE_PX + GAP_PX))
        self.setMinimumSize(LEFT_PX + width, TOP_BAND + BAND * len(structure.patterns))
        self._redraw()

    def spots(self) -> list[Spot]:
        structure = self.structure
        if structure is None:
            return []
        spots = []
        labels = [pattern.label for pattern in structure.patterns]
        template = self.tr("{0}: {1:.0%} of the time\nThen: {2}")
        for number, box in enumerate(self._pattern_boxes(structure)):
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
        self.scroller.ensureVisible(centre.x(), centre.y(), CARD_WIDTH, CARD_HEIGHT)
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
        if self.structure is None or self._means is None:
            return
        artist = artist_for(self._means, None)
        with QPainter(self._picture) as painter:
            painter.setFont(self.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-in_sight.topLeft())
            self._draw_patterns(painter, self.structure)
            for number in range(len(self.structure.patterns)):
                band = QRectF(0, TOP_BAND + number * BAND, self.width(), BAND)
                if band.intersects(in_sight):
                    self._draw_substates(painter, self.structure, number, band, artist)

    def _colour(self, label: str) -> QColor:
        return QColor(label_colour(label, self._session.project.vocabulary))

    def _pattern_boxes(self, structure: "Structure") -> list[QRectF]:
        count = len(structure.patterns)
        pitch = min((self.width() - LEFT_PX) / count, CARD_WIDTH + GAP_PX)
        first = QRectF(LEFT_PX, (TOP_BAND - NODE_PX) / 2, pitch - GAP_PX, NODE_PX)
        return [first.translated(number * pitch, 0) for number in range(count)]

    def _draw_patterns(self, painter: QPainter, structure: "Structure") -> None:
        boxes = self._pattern_boxes(structure)
        heading = QRectF(12, 0, LEFT_PX - 14, TOP_BAND)
        paint_text(painter, heading, self.tr("Patterns"), theme.colours().muted, LEFT)
        draw_transitions(painter, boxes, structure.pattern_transitions, 1.5 * ARCH_PX)
        for pattern, box in zip(structure.patterns, boxes, strict=True):
            colour = self._colour(pattern.label)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(box, NODE_PX / 2, NODE_PX / 2)
            ink = "#10151b" if colour.lightness() > 75 else "#ffffff"
            paint_text(painter, box.adjusted(4, 0, -4, 0), pattern.label, ink)

    def _draw_substates(
        self, painter: QPainter, structure: "Structure", number: int, band: QRectF, artist: FrameArtist
    ) -> None:
        pattern = structure.patterns[number]
        colours = theme.colours()
        colour = self._colour(pattern.label)
        line = self.fontMetrics().height() + 2
        painter.fillRect(QRectF(0, band.top(), band.width(), 1), QColor(colours.raised))
        painter.fillRect(QRectF(0, band.top() + 1, 4, BAND - 1), colour)
        words = QRectF(12, band.center().y() - line, LEFT_PX - 16, line)
        paint_text(painter, words, pattern.label, colours.text, LEFT)
        paint_text(painter, words.translated(0, line), f"{pattern.share:.0%}", colours.muted, LEFT)
        places = list(pattern.substates)
        cards = [self._cards[place] for place in places]
        draw_transitions(painter, cards, structure.substate_transitions[np.ix_(places, places)], ARCH_PX)
        for place, card in zip(places, cards, strict=True):
            state = structure.substates[place]
            picture = card.adjusted(3, 3, -3, -line)
            if state.pose is None:
                paint_absence(painter, picture, self.tr("not in this take"))
            else:
                paint_frame(painter, artist, place, picture)
            enters = "→ " if state.entry >= FAINTEST else ""
            leaves = " →" if state.exit >= FAINTEST else ""
            caption = card.adjusted(2, CARD_HEIGHT - line - 2, -2, 0)
            paint_text(painter, caption, enters + state.label + leaves, colours.text)
            painter.setPen(colour)
            painter.drawRoundedRect(card, 6, 6)
