"""Takes without points: features as curves around the playhead, and silhouettes as pictures."""

import math

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import Aligned
from mocapsum_app.widgets.painting import RIGHT, fitted, paint_tag, paint_text, silhouette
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
    is_features = recording.features is not None
    rows = even_sample(len(values), 2000 if is_features else 40)
    sample = np.ma.masked_invalid(values[rows].astype(float))
    axis = 0 if is_features else None
    low = np.ma.filled(sample.min(axis), 0)
    high = np.ma.filled(sample.max(axis), 0)
    return low, np.where(high > low, high - low, 1)


def _cells(area: QRectF, channels: int) -> list[QRectF]:
    """A cell for each of the first channels that fit, column by column."""
    fit = max(int(area.height() // ROW_PX), 1)
    columns = min(math.ceil(channels / fit), max(int(area.width() // COLUMN_PX), 1))
    count = min(channels, columns * fit)
    down = math.ceil(count / columns)
    width, height = area.width() / columns, area.height() / down
    first = QRectF(area.left(), area.top(), width, height)
    return [first.translated(place // down * width, place % down * height) for place in range(count)]


class ChannelView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The take at the playhead"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session = session
        self._low = self._spread = np.zeros(0)
        self._their_range = self._low, self._spread
        beside = session.side_by_side
        for signal in (
            session.playback.moved,
            session.overlays.poses_changed,
            beside.look_changed,
            theme.notifier.changed,
        ):
            signal.connect(self._redraw)
        beside.changed.connect(self._show_other)

    def _show_other(self) -> None:
        shown = self._session.side_by_side.shown
        if shown and shown.alignment.theirs.take.images is not None and not shown.alignment.ours.take.video:
            self._their_range = value_ranges(shown.alignment.theirs.take)
        self.update()

    def _redraw(self) -> None:
        self.update()

    def show_take(self) -> None:
        recording = self._session.recording
        if recording is not None and recording.kind != "points" and not recording.video:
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

    def _levels(self, values: Array) -> Array:
        return np.asarray(((values - self._low) / self._spread).clip(0, 1))

    def _paint_pictures(self, painter: QPainter, images: Array) -> None:
        colours = theme.colours()
        index = self._session.playback.index
        compared = self._session.overlays.compared_index
        keys = self._session.overlays.summary_keys
        shown = {self.tr("Original"): self._levels(images[index])}
        if keys is not None:
            title = self.tr("Rebuilt from {0} key poses").format(len(keys))
            shown[title] = self._levels(between_keys(images, keys, np.array([index]))[0])
        if aligned := self._session.shown_beside:
            shown[""] = self._their_picture(aligned)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        width = self.width() / len(shown)
        for place, (title, levels) in enumerate(shown.items()):
            area = QRectF(place * width, 0, width, self.height()).adjusted(12, 12, -12, -12)
            picture = silhouette(levels, colours.accent)
            frame = fitted(picture.size(), area)
            painter.fillRect(frame, QColor(colours.window))
            painter.drawImage(frame, picture)
            if place == 0 and compared is not None and 0 <= compared < len(images):
                painter.drawImage(frame, silhouette(0.4 * self._levels(images[compared]), colours.text))
            if keys is not None:
                paint_tag(painter, title, QPointF(area.center().x(), 20), area)

    def _their_picture(self, aligned: Aligned) -> Array:
        """Blank where there is no counterpart."""
        images, to_index = aligned.alignment.theirs.take.images, self._session.side_by_side.to_index
        if images is None or to_index is None:
            return np.zeros((1, 1))
        low, spread = self._their_range
        return np.asarray((images[to_index] - low) / spread)

    def _their_curves(self, aligned: Aligned, rows: Array) -> Array:
        """(rows, channels) in the order of ours, and NaN where there is no counterpart."""
        ours, theirs = aligned.alignment.ours.take, aligned.alignment.theirs.take
        assert theirs.features is not None
        to_rows = aligned.alignment.to_positions[rows]
        if (nudged := self._session.side_by_side.nudged) is not None:
            to_rows = nudged + (rows - self._session.playback.index) * theirs.rate / ours.rate
        is_shown = (to_rows >= 0) & (to_rows <= len(theirs) - 1)
        values = np.full((len(rows), theirs.features.shape[1]), np.nan)
        values[is_shown] = theirs.features[to_rows[is_shown].round().astype(int)]
        our_names, their_names = ([name.casefold() for name in each.feature_names] for each in (ours, theirs))
        if our_names != their_names:
            values = values[:, [their_names.index(name) for name in our_names]]
        return self._levels(values)

    def _paint_curves(self, painter: QPainter, recording: Recording, features: Array) -> None:
        colours = theme.colours()
        index = self._session.playback.index
        overlays = self._session.overlays
        half = max(HALF_SPAN_S * recording.rate, 8)
        # Rows on a fixed lattice, or thinned curves would shimmer as they slide.
        step = math.ceil(2 * half / CURVE_SAMPLES)
        first = max(math.ceil((index - half) / step) * step, 0)
        rows = np.arange(first, min(math.ceil(index + half), len(features)), step)
        captured = self._levels(features[rows])
        keys = overlays.summary_keys
        second = None if keys is None else self._levels(between_keys(features, keys, rows))
        if aligned := self._session.shown_beside:
            second = self._their_curves(aligned, rows)
        area = QRectF(self.rect()).adjusted(6, 8, -10, -8)
        cells = _cells(area, features.shape[1])
        pixels_a_row = (cells[0].width() - NAME_PX) / (2 * half)
        across = NAME_PX + (rows - index + half) * pixels_a_row
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for channel, cell in enumerate(cells):
            name = recording.feature_names[channel] if recording.feature_names else str(channel + 1)
            name_area = QRectF(cell.left(), cell.top(), NAME_PX - 8, cell.height())
            paint_text(painter, name_area, name, colours.muted, RIGHT)
            _paint_curve(painter, cell, across, captured[:, channel], LABEL_COLOURS[channel % 4])
            if second is not None:
                _paint_curve(painter, cell, across, second[:, channel], colours.text)
        for row, colour in ((overlays.compared_index, colours.muted), (index, colours.playhead)):
            if row is not None and abs(row - index) <= half:
                painter.setPen(QPen(QColor(colour), 0))
                for left in {cell.left() for cell in cells}:
                    x = left + NAME_PX + (row - index + half) * pixels_a_row
                    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if len(cells) < features.shape[1]:
            note = self.tr("The first {0} of {1} channels").format(len(cells), features.shape[1])
            paint_tag(painter, note, area.bottomRight(), area)


def _paint_curve(painter: QPainter, cell: QRectF, across: Array, levels: Array, colour: str) -> None:
    # Qt draws lines one pixel wide many times faster than any other.
    painter.setPen(QPen(QColor(colour), 0))
    x = cell.left() + across
    y = cell.top() + cell.height() * (0.92 - 0.84 * levels)
    # A curve breaks off where nothing was captured.
    for start, stop in runs(np.isfinite(y)):
        painter.drawPolyline(arrayToQPolygonF(x[start:stop], y[start:stop]))
