"""Draws lanes: their headers, marks and segments, and the lines of a comparison."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from mocapsum_app.session.session import Session
from mocapsum_app.theme import colours, tinted
from mocapsum_app.views.timeline.geometry import (
    FOOT_NAME_WIDTH,
    HEADER_WIDTH,
    LANE_HEIGHT,
    SUBSTATE_HEIGHT,
    Band,
    Scale,
    thinned,
)
from mocapsum_app.widgets.painting import LEFT, blank_pixmap, paint_text
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.model import Lane, Mark, Project, Segment, caption_of, item_start
from mocapsum_core.project.vocabulary import Label

SPRITE = 18
MARK_SPACING = 9
"""Marks closer than this many pixels overlap, and only one of them is drawn."""
SEGMENT_SPACING = 4
MOST_COMPARED = 400
SHAPES = {
    "expert": ((9, 2), (15, 9), (9, 16), (3, 9)),
    "computed": ((9, 3), (15, 15), (3, 15)),
    "suggestions": ((9, 2), (15, 9), (9, 16), (3, 9)),
}
colour_of = lru_cache(maxsize=1024)(label_colour)


def lane_states(lane: Lane, project: Project) -> list[str]:
    states = (
        (lane.edited, QCoreApplication.translate("Timeline", "edited")),
        (is_stale(lane, project.take), QCoreApplication.translate("Timeline", "out of date")),
        (lane.locked, QCoreApplication.translate("Timeline", "locked")),
        (lane.done, QCoreApplication.translate("Timeline", "done")),
    )
    return [word for holds, word in states if holds]


def draw_header(painter: QPainter, band: Band, title: str, states: list[str], current: bool) -> None:
    theme = colours()
    area = QRectF(10, band.top, HEADER_WIDTH - 22, band.height)
    if band.feet:
        area.setRight(area.right() - FOOT_NAME_WIDTH)
    if current:
        painter.fillRect(QRectF(0, band.top, 3, band.height), QColor(theme.accent))
    if band.lane and band.lane.substates:
        _name_strip(painter, area)
    if states:
        small = painter.font()
        painter.save()
        small.setPointSizeF(small.pointSizeF() * 0.8)
        painter.setFont(small)
        painter.setPen(QColor(theme.warning))
        painter.drawText(area.translated(0, 6), LEFT, " · ".join(states))
        painter.restore()
        area.translate(0, -6)
    paint_text(painter, area, title, theme.text if current else theme.muted, LEFT)


def _name_strip(painter: QPainter, area: QRectF) -> None:
    painter.save()
    font = painter.font()
    font.setPixelSize(SUBSTATE_HEIGHT + 2)
    painter.setFont(font)
    painter.setPen(QColor(colours().muted))
    corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
    painter.drawText(area, corner, QCoreApplication.translate("Timeline", "steps"))
    painter.restore()


def _caption(item: Mark | Segment) -> str:
    text = caption_of(item)
    return f"{text} ✎" if item.note else text


@cache
def _sprite(role: str, colour: str, verdict: str, ring: str, density: float) -> QPixmap:
    sprite = blank_pixmap(QSize(SPRITE, SPRITE), density, QColor(Qt.GlobalColor.transparent))
    painter = QPainter(sprite)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(0.45 if verdict == "rejected" and not ring else 1)
    hollow = verdict == "rejected" or (role == "suggestions" and not verdict)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(colour))
    outline = QColor(colour) if hollow else QColor(colour).darker(135)
    painter.setPen(QPen(QColor(ring), 2) if ring else QPen(outline, 1.2))
    painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in SHAPES[role]]))
    if verdict == "rejected":
        painter.drawLine(2, 16, 16, 2)
    painter.end()
    return sprite


def draw_marks(painter: QPainter, band: Band, lane: Lane, scale: Scale, session: Session) -> None:
    theme = colours()
    vocabulary = session.project.vocabulary
    density = painter.device().devicePixelRatio()
    top = band.middle - SPRITE / 2

    def draw(mark: Mark, x: float, ring: str = "") -> None:
        role = "suggestions" if mark.disputed else lane.role
        sprite = _sprite(role, colour_of(mark.label, vocabulary), mark.verdict, ring, density)
        painter.drawPixmap(round(x - SPRITE / 2), round(top), sprite)

    marks = list(thinned(lane.marks, scale, MARK_SPACING, lane))
    places = [scale.x_of(mark.index + 0.5) for mark in marks]
    for mark, x, following in zip(marks, places, [*places[1:], 1e6], strict=False):
        draw(mark, x)
        room = min(following - x - SPRITE + 2, 200)
        text = _caption(mark) if room > 12 else ""
        # In little room, a caption is shown whole or not at all.
        if text and (room > 60 or painter.fontMetrics().horizontalAdvance(text) <= room):
            paint_text(painter, QRectF(x + 9, band.top, room + 1, band.height), text, theme.text, LEFT)
    if lane is session.selection.lane:
        for mark in thinned(session.selection.items, scale, MARK_SPACING):
            draw(mark, scale.x_of(mark.index + 0.5), theme.text)


def draw_segments(painter: QPainter, band: Band, lane: Lane, scale: Scale, session: Session) -> None:
    top = band.top + 3
    height = LANE_HEIGHT - 6
    segments = list(thinned(lane.segments, scale, SEGMENT_SPACING, lane))
    areas = _areas(segments, scale, top, height)
    opacities = [_opacity(segment, lane) for segment in segments]
    _fill(painter, segments, areas, opacities, session.project.vocabulary)
    for segment, area, opacity in zip(segments, areas, opacities, strict=True):
        if area.width() > 18:
            ink = "#10151b" if opacity > 0.9 else colours().text
            paint_text(painter, QRectF(area.adjusted(5, 0, -1, 0)), _caption(segment), ink, LEFT)

    # Sub-states too many to tell apart would be a strip of noise.
    first, last = (bisect_left(lane.substates, row, key=item_start) for row in scale.rows)
    if (last - first) * 2 <= scale.width:
        states = list(thinned(lane.substates, scale, SEGMENT_SPACING))
        areas = _areas(states, scale, band.top + LANE_HEIGHT - 2, SUBSTATE_HEIGHT - 2)
        _fill(painter, states, areas, [0.65] * len(states), ())
    if lane is session.selection.lane:
        selected = list(thinned(session.selection.items, scale, SEGMENT_SPACING))
        painter.setPen(QPen(QColor(colours().text), 2))
        painter.drawRects(_areas(selected, scale, top, height))


def _opacity(segment: Segment, lane: Lane) -> float:
    if segment.verdict == "rejected":
        return 0.15
    return 0.55 if lane.role == "suggestions" and not segment.verdict else 0.92


def _areas(segments: Sequence[Segment], scale: Scale, top: int, height: int) -> list[QRect]:
    """In whole pixels, which Qt fills fastest, and cut off just outside the view."""
    rows = np.reshape([(segment.start, segment.stop) for segment in segments], (-1, 2))
    edges = HEADER_WIDTH + (rows - scale.start) * scale.pixels_a_row
    lefts, rights = edges.clip(HEADER_WIDTH - 4, HEADER_WIDTH + scale.width + 4).T
    widths = np.where(rights > lefts, np.maximum(rights.round() - lefts.round() - 1, 3), 0)
    pixels = np.stack([lefts.round(), widths], axis=1).astype(int).tolist()
    return [QRect(left, top, width, height) for left, width in pixels]


def _fill(
    painter: QPainter,
    segments: Sequence[Segment],
    areas: Sequence[QRect],
    opacities: Sequence[float],
    vocabulary: tuple[Label, ...],
) -> None:
    """With one call for each colour."""
    alike: dict[tuple[str, float], list[QRect]] = {}
    for segment, area, opacity in zip(segments, areas, opacities, strict=True):
        alike.setdefault((segment.label, opacity), []).append(area)
    painter.setPen(Qt.PenStyle.NoPen)
    for (label, opacity), rectangles in alike.items():
        painter.setBrush(tinted(colour_of(label, vocabulary), opacity))
        painter.drawRects(rectangles)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_comparison(painter: QPainter, bands: list[Band], scale: Scale, session: Session) -> None:
    """Lines join matched pairs; a ring marks each miss and a cross each extra."""
    middles = {band.lane.id: band.middle for band in bands if band.lane}
    compared = session.overlays.compared
    theme = colours()
    if compared is None or not {compared.reference_id, compared.candidate_id} <= set(middles):
        return
    upper, lower = middles[compared.reference_id], middles[compared.candidate_id]
    comparison = compared.comparison
    inset = 8 if upper < lower else -8

    def visible(values: Any, key: Any = item_start) -> Any:
        first, last = (bisect_left(values, row, key=key) for row in scale.rows)
        return values[first : last : (last - first) // MOST_COMPARED + 1]

    def x_of(mark: Mark) -> float:
        return scale.x_of(mark.index + 0.5)

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme.good), 1))
    pairs = visible(comparison.pairs, lambda pair: pair[0].index)
    painter.drawLines([QLineF(x_of(one), upper + inset, x_of(other), lower - inset) for one, other in pairs])
    painter.setPen(QPen(QColor(theme.bad), 1.5))
    for mark in visible(comparison.misses):
        painter.drawEllipse(QPointF(x_of(mark), upper), 10, 10)
    for x in map(x_of, visible(comparison.extras)):
        painter.drawLines(
            [QLineF(x - 3, lower - 13, x + 3, lower - 7), QLineF(x - 3, lower - 7, x + 3, lower - 13)]
        )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
