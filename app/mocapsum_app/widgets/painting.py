"""Small pieces of flat painting that the views share. Text is drawn as it is, never as markup."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from mocapsum_app import theme
from mocapsum_core.recording import Clock, format_time
from mocapsum_core.util.arrays import Array

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def moment_text(clock: Clock, index: int) -> str:
    text = QCoreApplication.translate("Views", "frame {0} · {1}")
    return text.format(clock.frame_at(index), format_time(clock.time_at(index)))


def paint_text(
    painter: QPainter, area: QRectF, text: str, colour: str, alignment: Qt.AlignmentFlag = CENTRED
) -> None:
    """One line, shortened to fit."""
    painter.setPen(QColor(colour))
    line = " ".join(text[:300].split())
    elided = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    painter.drawText(area, alignment, elided)


def paint_message(painter: QPainter, area: QRect, text: str, background: str = "") -> None:
    """What a view says in place of a picture."""
    painter.fillRect(area, QColor(background or theme.colours().stage))
    painter.setPen(QColor(theme.colours().muted))
    painter.drawText(area.adjusted(16, 0, -16, 0), CENTRED | Qt.TextFlag.TextWordWrap, text)


def paint_tag(painter: QPainter, text: str, centre: QPointF, within: QRectF) -> None:
    """A few words on a plate, moved if need be to stay `within`."""
    metrics = painter.fontMetrics()
    width = min(metrics.horizontalAdvance(text) + 16, within.width() - 8)
    height = metrics.height() + 6
    left = max(min(centre.x() - width / 2, within.right() - width - 4), within.left() + 4)
    top = max(min(centre.y() - height / 2, within.bottom() - height - 4), within.top() + 4)
    plate = QRectF(left, top, width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.tinted(theme.colours().raised, 0.88))
    painter.drawRoundedRect(plate, 5, 5)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    paint_text(painter, plate, text, theme.colours().text)


def blank_pixmap(size: QSize, ratio: float, colour: QColor) -> QPixmap:
    """`size` is in the widget's pixels, each of which is `ratio` of the screen's."""
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(colour)
    return pixmap


def silhouette(levels: Array, colour: str) -> QImage:
    """(height, width) values from 0 to 1, as that much of a colour."""
    tint = QColor(colour)
    pixels = np.empty((*levels.shape, 4), np.uint8)
    pixels[..., :3] = tint.red(), tint.green(), tint.blue()
    pixels[..., 3] = 255 * np.nan_to_num(levels).clip(0, 1)
    height, width = levels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def photograph(pixels: Array) -> QImage:
    """(height, width, 3) uint8, in the form that Qt paints fastest."""
    height, width = pixels.shape[:2]
    image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def fitted(size: QSize | QSizeF, area: QRectF) -> QRectF:
    """The largest rectangle of that shape in the middle of `area`."""
    place = QRectF(area.topLeft(), QSizeF(size).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(area.center())
    return place
