"""Reading what a widget has painted."""

import numpy as np
from PySide6.QtGui import QImage

BLUE, ORANGE = (2, 0), (0, 2)
"""The strongest and the weakest channel of the first two dancers' colours."""


def pixels(widget):
    """(height, width, 3) red, green and blue."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    flat = np.frombuffer(image.constBits(), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def hue_mask(picture, hue):
    return picture[..., hue[0]] - picture[..., hue[1]] > 35


def differing(picture, other):
    """How many pixels differ visibly."""
    return int((np.abs(picture - other).max(2) > 12).sum())


def centre_of(mask):
    """(x, y)"""
    return np.argwhere(mask).mean(0)[::-1]


def show_recording(qtbot, session, recording):
    session.show_recording(recording)
    qtbot.waitUntil(lambda: session.jobs.idle, timeout=60_000)
