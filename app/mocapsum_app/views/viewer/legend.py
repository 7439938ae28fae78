"""What the viewer's colours mean, in its corner."""

from collections.abc import Collection

from PySide6.QtCore import QCoreApplication, QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from mocapsum_app import theme
from mocapsum_core.body.model import Body
from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.colours import dancer_colour

MOST_NAMED = 4
MARGIN = 10
DOT = 4


def legend_of(body: Body, hidden: Collection[str]) -> list[tuple[str, str]]:
    """Each line's words, and the colour of its dot if it has one."""
    named = body.dancers[:MOST_NAMED] if len(body.dancers) > 1 else ()
    lines = [
        (dancer_title(dancer.name), dancer_colour(number))
        for number, dancer in enumerate(named)
        if dancer.name not in hidden
    ]
    if "left" in body.sides:
        lines.append((QCoreApplication.translate("Viewer", "The left side is lighter"), ""))
    return lines


def paint_legend(painter: QPainter, lines: list[tuple[str, str]]) -> None:
    metrics = painter.fontMetrics()
    painter.save()
    for number, (words, colour) in enumerate(lines):
        baseline = MARGIN + metrics.ascent() + number * metrics.lineSpacing()
        if colour:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(MARGIN + DOT, baseline - metrics.capHeight() / 2), DOT, DOT)
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(MARGIN + (3 * DOT if colour else 0), baseline, words)
    painter.restore()
