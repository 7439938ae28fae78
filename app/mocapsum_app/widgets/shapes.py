"""The shapes of a sheet, painted by Qt as the exports draw them."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from mocapsum_app import theme
from mocapsum_app.widgets.painting import photograph, silhouette
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Polygon, Shape, Text
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.util.text import one_line

FONT_PX = 64
"""A font's size is whole pixels, so text is set large and scaled down."""


def paint_shape(painter: QPainter, shape: Shape) -> None:
    """Silhouettes are painted as amounts of the accent colour, as in the viewer."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    match shape:
        case Box():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shape.colour))
            painter.drawRoundedRect(QRectF(*shape[:4]), shape.radius, shape.radius)
        case Text():
            _paint_text(painter, shape)
        case Drawing():
            _paint_strokes(painter, shape)
        case Polygon():
            pen = QPen(QColor(shape.edge), shape.edge_width)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.setBrush(QColor(shape.colour))
            painter.drawPolygon([QPointF(x, y) for x, y in shape.corners.tolist()])
        case Picture() if shape.is_photograph:
            painter.drawImage(QRectF(*shape[:4]), photograph(shape.pixels))
        case Picture():
            painter.drawImage(QRectF(*shape[:4]), silhouette(shape.pixels / 255, theme.colours().accent))
    painter.restore()


def _paint_text(painter: QPainter, text: Text) -> None:
    line = one_line(text.text)
    font = QFont(painter.font())
    font.setPixelSize(FONT_PX)
    font.setBold(text.bold)
    advance = max(QFontMetricsF(font).horizontalAdvance(line), 1)
    # The room was measured in the exports' font, and the window's may be wider.
    scale = min(text.size / FONT_PX, text_width(line, text.size, text.bold) / advance)
    share = {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    painter.translate(text.x, text.y)
    painter.scale(scale, scale)
    painter.setFont(font)
    painter.setPen(QColor(text.colour))
    painter.drawText(QPointF(-share * advance, 0), line)


def _paint_strokes(painter: QPainter, drawing: Drawing) -> None:
    painter.translate(drawing.x, drawing.y)
    size = drawing.scale
    pen = QPen(Qt.PenStyle.SolidLine)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    for x1, y1, x2, y2, width, colour in drawing.strokes:
        pen.setColor(colour)
        pen.setWidthF(width * size)
        painter.setPen(pen)
        if (x1, y1) == (x2, y2):
            painter.drawPoint(QPointF(x1 * size, y1 * size))
        else:
            painter.drawLine(QLineF(x1 * size, y1 * size, x2 * size, y2 * size))
