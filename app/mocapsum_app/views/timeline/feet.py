"""Draws a lane of footfalls: a slim row for each foot, with a bar for each contact."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QRect, QRectF
from PySide6.QtGui import QColor, QPainter

from mocapsum_app.session.footwork import FootRow, LaneFootwork
from mocapsum_app.session.session import Session
from mocapsum_app.theme import colours, tinted
from mocapsum_app.views.timeline.curves import draw_filled
from mocapsum_app.views.timeline.geometry import (
    FOOT_HEIGHT,
    FOOT_NAME_WIDTH,
    HEADER_WIDTH,
    MARGIN,
    Band,
    Scale,
    thinned,
)
from mocapsum_app.widgets.painting import RIGHT, paint_text
from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.colours import dancer_colour, mixed
from mocapsum_core.rhythm.contacts import Footing
from mocapsum_core.rhythm.feet import FOOT_SIDES
from mocapsum_core.util.arrays import Array

BAR_HEIGHT = FOOT_HEIGHT - 2
TOUCHING = 0.4
"""The thickness of a bar whose foot carries no weight, as a share of the whole."""
WEIGHT_STEP_S = 0.03
"""The weight is worked out this often, while that is about a pixel or more."""
END_SPACING = 5
"""The ends of a foot's bars are drawn while they lie this many pixels apart on average."""
INSTANTS = 4
"""Looked at in each pixel, so that short contacts fade away in place of flickering as the view widens."""


def draw_names(painter: QPainter, band: Band, feet: LaneFootwork) -> None:
    """Beside each row its side, and beside each pair its dancer where there are several."""
    letters = {
        "left": QCoreApplication.translate("Timeline", "L", "the left foot"),
        "right": QCoreApplication.translate("Timeline", "R", "the right foot"),
    }
    painter.save()
    font = painter.font()
    font.setPixelSize(FOOT_HEIGHT - 1)
    painter.setFont(font)
    left = HEADER_WIDTH - MARGIN - FOOT_NAME_WIDTH - 3
    for number, row in enumerate(feet.rows):
        area = QRectF(left, band.foot_top(number), FOOT_NAME_WIDTH, FOOT_HEIGHT)
        if row.side:
            paint_text(painter, area, letters[row.side], colours().muted, RIGHT)
        if row.side == "left" and len(feet.footings) > 1:
            paint_text(
                painter,
                area.adjusted(0, 0, -11, FOOT_HEIGHT),
                dancer_title(row.dancer),
                colours().muted,
                RIGHT,
            )
    painter.restore()


def draw_feet(painter: QPainter, band: Band, feet: LaneFootwork, scale: Scale, session: Session) -> None:
    thickness = {dancer: _thickness(footing, scale, session) for dancer, footing in feet.footings.items()}
    for number, row in enumerate(feet.rows):
        top = band.foot_top(number) + 1
        if row.side:
            colour = session.plain_colour or dancer_colour(number // 2)
            # The left side is the lighter one, as in the viewer, but must show on a white timeline too.
            shade = mixed(colour, "#ffffff", 0.3) if row.side == "left" else mixed(colour, "#000000", 0.2)
            area = QRectF(HEADER_WIDTH, top, scale.width, BAR_HEIGHT)
            heights = thickness[row.dancer][:, FOOT_SIDES.index(row.side)]
            draw_filled(painter, area, heights, QColor(shade), mirrored=True)
        _draw_ends(painter, row, top, scale, session)


def _thickness(footing: Footing, scale: Scale, session: Session) -> Array:
    """(pixels, 2): of the left and the right bar."""
    count = scale.width * INSTANTS
    positions = scale.start + (np.arange(count) + 0.5) * (scale.stop - scale.start) / count
    # A bar runs from mark to mark, and a mark sits in the middle of its row.
    rows = np.maximum(positions - 0.5, 0).astype(np.intp)
    thickness = footing.down(rows).astype(np.float32)
    motion = session.dancing.motion
    step = max(session.playback.clock.index_at_time(WEIGHT_STEP_S), 1)
    if motion and scale.pixels_a_row * step >= 0.5:
        sampled, places = np.unique(rows // step * step, return_inverse=True)
        unloaded = footing.down(sampled) & ~footing.carrying(motion, sampled)
        thickness[unloaded[places]] *= TOUCHING
    return np.asarray(sum(thickness[instant::INSTANTS] for instant in range(INSTANTS)) / INSTANTS)


def _draw_ends(painter: QPainter, row: FootRow, top: int, scale: Scale, session: Session) -> None:
    theme = colours()
    visible = row.lane.between(*scale.rows)

    def end(index: int, width: int) -> QRect:
        return QRect(round(scale.x_of(index + 0.5) - width / 2), top, width, BAR_HEIGHT)

    if row.side is None or len(visible) * END_SPACING <= scale.width:
        for mark in thinned(visible, scale, 2, row.lane):
            opacity = 0.25 if mark.verdict == "rejected" else 0.85
            painter.fillRect(end(mark.index, 1 if row.side else 3), tinted(theme.text, opacity))
    selection = session.selection
    if selection.lane and selection.lane.id == row.lane.id and selection.items:
        for mark in thinned([mark for mark in visible if selection.holds(mark)], scale, END_SPACING):
            painter.fillRect(end(mark.index, 5).adjusted(0, -1, 0, 1), QColor(theme.text))
