"""A dancer's latest footprints on the floor, with their numbers, and the path of the body over them."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mocapsum_app import theme
from mocapsum_app.views.viewer import solids
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_app.widgets.painting import CENTRED
from mocapsum_core.figures.colours import dancer_colour, mixed, side_colour
from mocapsum_core.figures.footprints import BALL_RADIUS, HEEL_RADIUS, footprint_of
from mocapsum_core.rhythm.contacts import Contact, Footing, Support
from mocapsum_core.rhythm.feet import FOOT_SIDES
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.features.motion import Motion

MOST_PRINTS = 8
PATH_S, PATH_STEPS = 5.0, 60
FLAT = (0, 0, 3)
"""Ten times thinner upwards."""


@dataclass(frozen=True)
class Trail:
    dancer: str
    colour: str
    support: Support
    solids: Array
    numbers: range
    """Of the prints, oldest first. The dancer's first strike is number 1."""
    places: Array
    """(prints, 3)"""
    opacities: Array


def trail_at(
    model: SceneModel, motion: "Motion", footing: Footing, index: int, plain_colour: str = ""
) -> Trail:
    """What lies behind a dancer at a row. Its cost does not grow with the take."""
    dancer = footing.dancer
    landed = bisect_right(footing.landings, index, key=lambda contact: contact.start)
    first = max(landed - MOST_PRINTS, 0)
    contacts = footing.landings[first:landed]
    colour = plain_colour or dancer_colour([each.name for each in model.dancers].index(dancer))
    soles = _soles(motion, contacts, dancer)
    by_side = {side: solids.rgb(side_colour(colour, side)) for side in FOOT_SIDES}
    paints = np.reshape([by_side[contact.side] for contact in contacts], (-1, 3))
    opacities = np.linspace(0.25, 0.9, MOST_PRINTS)[MOST_PRINTS - len(contacts) :]
    prints = solids.capsules(soles[:, 0], soles[:, 1], HEEL_RADIUS, paints, opacities)
    prints[:, solids.END_RADIUS] = BALL_RADIUS
    prints[:, solids.THIN] = FLAT
    table = np.concatenate([_path(motion, dancer, index, colour), prints])
    numbers = range(first + 1, landed + 1)
    support = footing.support(motion, index)
    return Trail(dancer, colour, support, table, numbers, soles.mean(axis=1), opacities)


def _soles(motion: "Motion", contacts: Sequence[Contact], dancer: str) -> Array:
    """(prints, 2, 3): the heel and the ball of each; NaN where the take has no such foot."""
    soles = np.zeros((len(contacts), 2, 3))
    for sole, contact in zip(soles, contacts, strict=True):
        footprint = footprint_of(motion, contact, dancer)
        sole[:, :2] = footprint.sole if footprint else np.nan
    return soles


def _path(motion: "Motion", dancer: str, index: int, colour: str) -> Array:
    rows = index - np.linspace(PATH_S * motion.take.rate, 0, PATH_STEPS + 1)
    places = motion.bodies[dancer].centre[motion.sampling.samples_at(rows)] * (1, 1, 0)
    places[motion.cleaned.uncaptured(dancer)[rows.astype(np.intp).clip(0)]] = np.nan
    moving = (places[:-1] != places[1:]).any(axis=1)
    fresh = np.linspace(0.1, 0.7, PATH_STEPS)
    return np.asarray(solids.capsules(places[:-1], places[1:], 0.005, solids.rgb(colour), fresh)[moving])


def paint_numbers(painter: QPainter, trails: Sequence[Trail], on_screen: Callable[[Array], Array]) -> None:
    """Each print's number, in its dancer's colour. Where steps fall on one spot, the latest is named."""
    inks = {trail.dancer: mixed(trail.colour, theme.colours().text, 0.55) for trail in trails}
    prints = [
        (opacity, number, x, y, inks[trail.dancer])
        for trail in trails
        for opacity, number, (x, y) in zip(
            trail.opacities.tolist(), trail.numbers, on_screen(trail.places).tolist(), strict=True
        )
        if math.isfinite(x)
    ]
    metrics = painter.fontMetrics()
    taken: list[QRectF] = []
    for opacity, number, x, y, ink in sorted(prints, reverse=True):
        width = metrics.horizontalAdvance(str(number)) + 8
        area = QRectF(x - width / 2, y + 4, width, metrics.ascent())
        if not any(area.intersects(other) for other in taken):
            taken.append(area)
            painter.setPen(theme.tinted(ink, min(opacity + 0.25, 1)))
            painter.drawText(area, CENTRED | Qt.TextFlag.TextDontClip, str(number))
