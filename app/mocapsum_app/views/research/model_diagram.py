"""The two-level model, as in Figure 6 of the pattern paper: the patterns, then each one's sub-states."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QScrollArea

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.diagram import Diagram, Spot
from mocapsum_app.views.storyboard.thumbnails import artist_for, paint_frame
from mocapsum_app.views.viewer.painting import LEFT, paint_text
from mocapsum_app.widgets.basic import configured
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

LEFT_PX, GAP_PX, ARCH_PX = 72, 18, 24
NODE_PX, CARD_WIDTH, CARD_HEIGHT = 28, 80, 96
TOP_BAND, BAND = NODE_PX + 3 * ARCH_PX + 8, CARD_HEIGHT + 2 * ARCH_PX + 6
FAINTEST = 0.02


def take_of(recording: Recording, frames: Array) -> Recording:
    """The recording with other frames in place of its own, so that they can be drawn alike."""
    if recording.kind == "points":
        return replace(recording, positions=frames)
    pointless = replace(recording, positions=np.zeros((len(frames), 0, 3), np.float32))
    return (
        replace(pointless, features=frames)
        if recording.kind == "features"
        else replace(pointless, images=frames)
    )


def draw_moves(painter: QPainter, boxes: list[QRectF], odds: Array, highest: float) -> None:
    """Arrows to the right arch over the boxes, and those to the left under. Likelier ones are heavier."""
    for source, target in np.argwhere(odds >= FAINTEST).tolist():
        if source == target:
            continue
        way = 1 if target > source else -1
        y = boxes[source].top() - 2 if way > 0 else boxes[source].bottom() + 2
        far = (abs(target - source) - 1) / max(len(boxes) - 2, 1)
        inset = way * boxes[source].width() * 0.3 * (1 - far)
        start, end = (
            QPointF(boxes[source].center().x() + inset, y),
            QPointF(boxes[target].center().x() - inset, y),
        )
        lift = QPointF(0, -way * highest * (0.6 + 0.65 * far**0.5))
        arch = QPainterPath(start)
        arch.cubicTo(start + lift, end + lift, end)
        colour = theme.tinted(theme.colours().text, min(0.3 + 0.6 * odds[source, target], 1))
        painter.strokePath(arch, QPen(colour, 1 + 1.6 * odds[source, target]))
        back = QLineF(end, arch.pointAtPercent(0.9)).angle()
        barbs = [end + QLineF.fromPolar(8, back + turn).p2() for turn in (-26, 26)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([end, *barbs]))
    painter.setBrush(Qt.BrushStyle.NoBrush)


class ModelDiagram(Diagram):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Patterns, their sub-states and the transitions between them"))
        self.scroller = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(self)
        self.structure: Structure | None = None
        self._means: Recording | None = None
        self._cards: dict[int, QRectF] = {}
        self._starts = self._states = np.zeros(0, int)

    def show_structure(self, structure: "Structure", starts: Array, states: Array) -> None:
        """Sub-state `states[i]` begins at row `starts[i]`."""
        assert self.session.recording
        blank = np.nan * next(state.pose for state in structure.substates if state.pose is not None)
        means = np.stack([blank if state.pose is None else state.pose for state in structure.substates])
        self.structure, self._means = structure, take_of(self.session.recording, means)
        self._starts, self._states = starts, states
        widest = max(len(pattern.substates) for pattern in structure.patterns)
        width = max(widest * (CARD_WIDTH + GAP_PX), len(structure.patterns) * (NODE_PX + GAP_PX))
        self.setMinimumSize(LEFT_PX + width, TOP_BAND + BAND * len(structure.patterns))
        self.redraw()

    def reveal(self, spot: Spot) -> None:
        centre = spot.area.center().toPoint()
        self.scroller.ensureVisible(centre.x(), centre.y(), CARD_WIDTH, CARD_HEIGHT)

    def draw(self, painter: QPainter, in_sight: QRect) -> None:
        if self.structure is None or self._means is None:
            return
        self._cards = {}
        self._draw_patterns(painter, self.structure)
        artist = artist_for(self._means, None)
        for number in range(len(self.structure.patterns)):
            self._draw_pattern(painter, self.structure, number, artist, QRectF(in_sight))

    def _colour(self, label: str) -> QColor:
        return QColor(label_colour(label, self.session.project.vocabulary))

    def _moves(self, labels: list[str], odds: Array) -> str:
        return (
            ", ".join(f"{labels[to]} {odds[to]:.0%}" for to in np.argsort(-odds) if odds[to] >= FAINTEST)
            or "–"
        )

    def _draw_patterns(self, painter: QPainter, structure: "Structure") -> None:
        patterns = structure.patterns
        pitch = min((self.width() - LEFT_PX) / len(patterns), CARD_WIDTH + GAP_PX)
        boxes = [
            QRectF(LEFT_PX + n * pitch, (TOP_BAND - NODE_PX) / 2, pitch - GAP_PX, NODE_PX)
            for n in range(len(patterns))
        ]
        paint_text(
            painter, QRectF(12, 0, LEFT_PX - 14, TOP_BAND), self.tr("Patterns"), theme.colours().muted, LEFT
        )
        draw_moves(painter, boxes, structure.pattern_transitions, 1.5 * ARCH_PX)
        for pattern, box, odds in zip(patterns, boxes, structure.pattern_transitions, strict=True):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour := self._colour(pattern.label))
            painter.drawRoundedRect(box, NODE_PX / 2, NODE_PX / 2)
            paint_text(
                painter,
                box.adjusted(4, 0, -4, 0),
                pattern.label,
                "#10151b" if colour.lightness() > 75 else "#ffffff",
            )
            if pattern.row is not None:
                moves = self._moves([each.label for each in patterns], odds)
                text = self.tr("{0}: {1:.0%} of the time\nThen: {2}").format(
                    pattern.label, pattern.share, moves
                )
                self.spots.append(Spot(box, pattern.row, text))

    def _draw_pattern(
        self, painter: QPainter, structure: "Structure", number: int, artist: FrameArtist, in_sight: QRectF
    ) -> None:
        pattern, colours, line = structure.patterns[number], theme.colours(), self.fontMetrics().height() + 2
        band, own = QRectF(0, TOP_BAND + number * BAND, self.width(), BAND), list(pattern.substates)
        top, colour = band.center().y() - CARD_HEIGHT / 2, self._colour(pattern.label)
        cards = [
            QRectF(LEFT_PX + n * (CARD_WIDTH + GAP_PX), top, CARD_WIDTH, CARD_HEIGHT) for n in range(len(own))
        ]
        if band.intersects(in_sight):
            painter.fillRect(QRectF(0, band.top(), band.width(), 1), QColor(colours.raised))
            painter.fillRect(QRectF(0, band.top() + 1, 4, BAND - 1), colour)
            words = QRectF(12, band.center().y() - line, LEFT_PX - 16, line)
            paint_text(painter, words, pattern.label, colours.text, LEFT)
            paint_text(painter, words.translated(0, line), f"{pattern.share:.0%}", colours.muted, LEFT)
            draw_moves(painter, cards, structure.substate_transitions[np.ix_(own, own)], ARCH_PX)
        for place, card in zip(own, cards, strict=True):
            state, self._cards[place] = structure.substates[place], card
            if state.row is not None:
                moves = self._moves(
                    [each.label for each in structure.substates], structure.substate_transitions[place]
                )
                text = self.tr(
                    "{0}: {1:.0%} of the time\nEnters the pattern: {2:.0%}\nThen: {3}\nLeaves it: {4:.0%}"
                )
                self.spots.append(
                    Spot(
                        card, state.row, text.format(state.label, state.share, state.entry, moves, state.exit)
                    )
                )
            if card.intersects(in_sight):
                if state.pose is not None:
                    paint_frame(painter, artist, place, card.adjusted(3, 3, -3, -line))
                marks = ("→ " if state.entry >= FAINTEST else "", " →" if state.exit >= FAINTEST else "")
                paint_text(
                    painter,
                    card.adjusted(2, CARD_HEIGHT - line - 2, -2, 0),
                    state.label.join(marks),
                    colours.text,
                )
                painter.setPen(colour)
                painter.drawRoundedRect(card, 6, 6)

    def draw_playhead(self, painter: QPainter) -> None:
        at = int(np.searchsorted(self._starts, self.session.playback.index, side="right")) - 1
        if at >= 0 and (card := self._cards.get(int(self._states[at]))):
            painter.drawRoundedRect(card.adjusted(-2.5, -2.5, 2.5, 2.5), 8, 8)
