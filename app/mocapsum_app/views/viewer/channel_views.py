"""Takes without points: features as curves around the playhead, and silhouettes as pictures."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.viewer.painting import RIGHT, fitted, paint_tag, paint_text, polyline, silhouette
from mocapsum_core.features.rebuild import between_keys
from mocapsum_core.figures.colours import LABEL_COLOURS
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample, runs

HALF_SPAN_S = 3.0
CURVE_SAMPLES = 160
ROW_PX, NAME_PX, COLUMN_PX = 20, 96, 230


def value_ranges(recording: Recording) -> tuple[Array, Array]:
    """The least value and the spread: of each channel of features, or of all the pixels of images."""
    values = recording.images if recording.features is None else recording.features
    assert values is not None
    sample = np.ma.masked_invalid(values[even_sample(len(values), 2000 if values.ndim == 2 else 40)] * 1.0)
    axis = 0 if values.ndim == 2 else None
    low, high = (np.ma.filled(end(axis), 0) for end in (sample.min, sample.max))
    return low, np.where(high > low, high - low, 1)


class ChannelView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The take at the playhead"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session = session
        self._low = self._spread = np.zeros(0)
        for signal in (session.playback.moved, session.overlays.poses_changed, theme.notifier.changed):
            signal.connect(self._redraw)

    def _redraw(self) -> None:
        self.update()

    def show_take(self) -> None:
        recording = self._session.recording
        if recording is not None and recording.kind != "points":
            self._low, self._spread = value_ranges(recording)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        recording = self._session.recording
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().stage))
            if recording is not None and recording.images is not None:
                self._paint_pictures(painter, recording.images)
            elif recording is not None and recording.features is not None:
                self._paint_curves(painter, recording, recording.features)

    def _paint_pictures(self, painter: QPainter, images: Array) -> None:
        session, colours = self._session, theme.colours()
        index, compared = session.playback.index, session.overlays.compared_index
        shown = {self.tr("Original"): images[index]}
        if session.overlays.summary_keys is not None:
            title = self.tr("Rebuilt from {0} key poses").format(len(session.overlays.summary_keys))
            shown[title] = between_keys(images, session.overlays.summary_keys, np.array([index]))[0]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        width = self.width() / len(shown)
        for place, (title, values) in enumerate(shown.items()):
            area = QRectF(place * width, 0, width, self.height()).adjusted(12, 12, -12, -12)
            picture = silhouette((values - self._low) / self._spread, colours.accent)
            frame = fitted(picture.size(), area)
            painter.fillRect(frame, QColor(colours.window))
            painter.drawImage(frame, picture)
            if not place and compared is not None and 0 <= compared < len(images):
                painter.drawImage(
                    frame, silhouette(0.4 * (images[compared] - self._low) / self._spread, colours.text)
                )
            if len(shown) > 1:
                paint_tag(painter, title, QRectF(area.left(), 20, area.width(), 0).center(), area)

    def _paint_curves(self, painter: QPainter, recording: Recording, features: Array) -> None:
        session, colours = self._session, theme.colours()
        index, half = session.playback.index, max(HALF_SPAN_S * recording.rate, 8)
        # Rows on a fixed lattice, or thinned curves would shimmer as they slide.
        step = math.ceil(2 * half / CURVE_SAMPLES)
        rows = np.arange(
            max(math.ceil((index - half) / step) * step, 0), min(index + half, len(features)), step
        )
        rows = rows.astype(int)
        area = QRectF(self.rect()).adjusted(6, 8, -10, -8)
        fit = max(int(area.height() // ROW_PX), 1)
        columns = min(math.ceil(features.shape[1] / fit), max(int(area.width() // COLUMN_PX), 1))
        count = min(features.shape[1], columns * fit)
        down = math.ceil(count / columns)
        width, height = area.width() / columns, area.height() / down
        layers = [(features[rows], "")]
        if session.overlays.summary_keys is not None:
            layers.append((between_keys(features, session.overlays.summary_keys, rows), colours.text))
        levels = [(((values - self._low) / self._spread).clip(0, 1), c) for values, c in layers]
        across = (width - NAME_PX) * ((rows - index) / (2 * half) + 0.5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for channel in range(count):
            left, top = area.left() + channel // down * width, area.top() + channel % down * height
            name = recording.feature_names[channel] if recording.feature_names else str(channel + 1)
            paint_text(painter, QRectF(left, top, NAME_PX - 8, height), name, colours.muted, RIGHT)
            for level, colour in levels:
                # Qt draws lines one pixel wide many times faster than any other.
                painter.setPen(QPen(QColor(colour or LABEL_COLOURS[channel % 4]), 0))
                x, y = left + NAME_PX + across, top + height * (0.92 - 0.84 * level[:, channel])
                # A curve breaks off where nothing was captured.
                for start, stop in runs(np.isfinite(y)):
                    painter.drawPolyline(polyline(x[start:stop], y[start:stop]))
        for row, colour in ((session.overlays.compared_index, colours.muted), (index, colours.playhead)):
            if row is not None and abs(row - index) <= half:
                painter.setPen(QPen(QColor(colour), 0))
                for column in range(columns):
                    x = (
                        area.left()
                        + column * width
                        + NAME_PX
                        + (width - NAME_PX) * ((row - index) / (2 * half) + 0.5)
                    )
                    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if count < features.shape[1]:
            note = self.tr("The first {0} of {1} channels").format(count, features.shape[1])
            paint_tag(painter, note, area.bottomRight(), area)
