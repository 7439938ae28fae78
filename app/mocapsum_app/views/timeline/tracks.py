"""Draws the bands that are not lanes: motion with its faults, sound, and beats."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QCoreApplication, QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from mocapsum_app.session.session import Session
from mocapsum_app.theme import colours, tinted
from mocapsum_app.views.timeline.curves import Curve, columns, draw_filled
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH, Band, Scale
from mocapsum_app.widgets.painting import paint_text
from mocapsum_core.project.beats import place_of, ruled_counts
from mocapsum_core.util.arrays import Span

COUNT_LINE_PIXELS, COUNT_NUMBER_PIXELS = 6, 15


@dataclass(frozen=True)
class MotionTrack:
    """One value a row, worked out once for each cleaning."""

    height: Curve
    gaps: Curve
    swaps: Curve
    corrupted: Curve


def motion_track(session: Session) -> MotionTrack | None:
    cleaned = session.cleaning.cleaned
    motion = session.cleaning.motion
    if cleaned is None or motion is None:
        return None

    def covered(spans: Iterable[Span]) -> Curve:
        flags = np.zeros(len(motion), bool)
        for span in spans:
            flags[span.start : span.stop] = True
        return Curve(flags)

    sample = motion[:: len(motion) // 20_000 + 1]
    top = float(np.percentile(sample, 99)) or 1.0
    return MotionTrack(
        Curve(np.clip(motion / top, 0, 1).astype(np.float32)),
        covered((*cleaned.gaps, *cleaned.ghosts)),
        covered(cleaned.swaps),
        Curve(cleaned.corrupted),
    )


def draw_motion(painter: QPainter, band: Band, scale: Scale, track: MotionTrack) -> None:
    theme = colours()

    def draw(curve: Curve, top: int, height: int, colour: QColor, smooth: bool = False) -> None:
        heights = curve.columns(scale.start, scale.stop, scale.width, smooth)
        if heights.any():
            draw_filled(painter, QRectF(HEADER_WIDTH, top, scale.width, height), heights, colour)

    draw(track.height, band.top + 6, band.height - 10, tinted(theme.muted, 0.5), smooth=True)
    draw(track.corrupted, band.top, band.height, tinted(theme.bad, 0.45))
    draw(track.gaps, band.bottom - 4, 3, tinted(theme.warning, 0.85))
    draw(track.swaps, band.top + 1, 3, tinted(theme.accent, 1))


def draw_waits(painter: QPainter, band: Band, scale: Scale, session: Session) -> None:
    """Shade and name the standing about before and after the dance."""
    theme = colours()
    name = QCoreApplication.translate("Timeline", "not dancing")
    for start, stop in session.dancing.waits:
        left = scale.x_of(max(start, scale.start))
        right = scale.x_of(min(stop, scale.stop))
        if left < right:
            area = QRectF(left, band.top, right - left, band.height - 1)
            painter.fillRect(area, tinted(theme.muted, 0.2))
            if painter.fontMetrics().horizontalAdvance(name) <= area.width():
                paint_text(painter, area, name, theme.text)


def draw_sound(painter: QPainter, band: Band, scale: Scale, session: Session) -> None:
    waveform = session.overlays.waveform
    clock = session.playback.clock
    for link in session.project.media:
        if waveform and link.path == waveform.path:
            start, stop = (
                link.media_time(clock.time_at(row)) * waveform.rate for row in (scale.start, scale.stop)
            )
            area = QRectF(HEADER_WIDTH, band.top + 1, scale.width, band.height - 2)
            heights = columns(waveform.peaks, start, stop, scale.width)
            if clock.times is not None:
                # The columns are even in time, and the timeline is even in rows.
                times = clock.times_at(np.linspace(scale.start, scale.stop, len(heights)))
                heights = np.interp(times, np.linspace(times[0], times[-1], len(heights)), heights)
            draw_filled(painter, area, heights, tinted(colours().good, 0.8), mirrored=True)


def draw_beats(painter: QPainter, band: Band, scale: Scale, session: Session) -> None:
    """A line for each count, with its number if there is room. Zoomed out, only some have one."""
    beats = session.project.beats
    rows_a_pixel = (scale.stop - scale.start) / scale.width
    numbered = ruled_counts(beats, *scale.rows, COUNT_NUMBER_PIXELS * rows_a_pixel)
    # A row of nothing but ones would say no more than the bar lines do.
    has_numbers = numbered.step < max(len(beats.grouping), 2)
    lined = numbered if has_numbers else ruled_counts(beats, *scale.rows, COUNT_LINE_PIXELS * rows_a_pixel)
    for number in lined:
        x = scale.x_of(beats.indices[number] + 0.5)
        _, count = place_of(beats, number)
        painter.setPen(QColor(colours().text if count == 1 else colours().muted))
        painter.drawLine(QLineF(x, band.top + (2 if count == 1 else 11), x, band.bottom - 2))
        if has_numbers:
            painter.drawText(QPointF(x + 3, band.bottom - 6), str(count))
