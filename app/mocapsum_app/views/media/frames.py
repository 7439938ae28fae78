"""Turning a video frame into an image. Importing this loads QtMultimedia."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QTransform
from PySide6.QtMultimedia import QVideoFrame, QVideoFrameFormat

from mocapsum_core.util.arrays import Array

FEWEST_PIXELS = 16


def image_of(frame: QVideoFrame, room: QSize) -> QImage:
    """The frame upright, and perhaps smaller, but never too small to fill `room`."""
    # A phone stores an upright video on its side, with the turn that puts it right.
    turn = frame.rotation().value
    room = room.transposed() if turn % 180 else room
    step = max(frame.width() // max(room.width(), 1), frame.height() // max(room.height(), 1))
    step = min(step, min(frame.width(), frame.height()) // FEWEST_PIXELS)
    if step > 1 and frame.pixelFormat() == QVideoFrameFormat.PixelFormat.Format_YUV420P:
        frame = _thinned(frame, step)
    return frame.toImage().transformed(QTransform().rotate(turn))


def _thinned(frame: QVideoFrame, step: int) -> QVideoFrame:
    """Every few pixels. Without a graphics card, converting all the colours of HD video stalls the window."""
    form = QVideoFrameFormat(frame.surfaceFormat())
    width, height = (side // (2 * step) * 2 for side in (frame.width(), frame.height()))
    form.setFrameSize(width, height)
    small = QVideoFrame(form)
    if not (small.map(QVideoFrame.MapMode.WriteOnly) and frame.map(QVideoFrame.MapMode.ReadOnly)):
        return frame
    for plane, share in enumerate((1, 2, 2)):
        rows, columns = height // share, width // share
        source = _plane(frame, plane, rows * step)
        _plane(small, plane, rows)[:, :columns] = source[::step, : columns * step : step]
    frame.unmap()
    small.unmap()
    return small


def _plane(frame: QVideoFrame, plane: int, rows: int) -> Array:
    return np.frombuffer(frame.bits(plane), np.uint8, rows * frame.bytesPerLine(plane)).reshape(rows, -1)
