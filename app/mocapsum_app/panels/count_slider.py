"""The live count of key frames or patterns."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSlider, QSpinBox, QWidget

from mocapsum_app.commands.analysing import Analysing, Kind
from mocapsum_app.theme import colours
from mocapsum_app.widgets.basic import column, configured, label, row
from mocapsum_core.project.model import Lane
from mocapsum_core.recording import Array

SLIDER_REACH = 4
"""The slider goes to this many times the method's own count; the box beside it goes further."""


class ErrorCurve(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName=self.tr("Error against count"))
        self.setToolTip(self.tr("How far the motion rebuilt from the key poses is from the original."))
        self.setFixedHeight(74)
        self.curve: tuple[Array, Array] | None = None
        self.count, self.counts, self.in_metres = 0, (1, 2), True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().base))
            painter.setPen(QColor(colours().muted))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
            if self.curve is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.accessibleName())
                return
            (counts, errors), (low, high) = self.curve, self.counts

            def point(count: float) -> QPointF:
                height = np.interp(count, counts, errors) / (errors.max() or 1)
                return QPointF(7 + (count - low) / max(high - low, 1) * (self.width() - 14), 68 - 62 * height)

            error = float(np.interp(self.count, counts, errors))
            amount = self.tr("{0:.1f} cm").format(100 * error) if self.in_metres else f"{error:.3g}"
            painter.drawText(self.rect().adjusted(0, 4, -6, 0), corner, self.tr("error {0}").format(amount))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().muted), 1.5))
            painter.drawPolyline(QPolygonF([point(count) for count in np.linspace(low, high, 60)]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent))
            painter.drawEllipse(point(min(self.count, high)), 4, 4)


class CountSlider(QWidget):
    def __init__(self, analysing: Analysing, kind: Kind, name: str, ends: tuple[str, str]) -> None:
        super().__init__()
        self._analysing, self._session, self._kind, self._name = analysing, analysing.session, kind, name
        self._gesture = object()
        self._curve_of: object = None
        self.heading = label(name, "heading")
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self.box = configured(QSpinBox(), accessibleName=name, keyboardTracking=False, minimumWidth=64)
        self.curve = ErrorCurve()
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.slider.valueChanged.connect(self._recount)
        self.box.valueChanged.connect(self._recount)
        least, most = (label(text, "muted", wrap=False) for text in ends)
        self.setLayout(column(row(self.heading, None, self.box), row(least, self.slider, most), self.curve))
        self.heading.setWordWrap(False)
        self.curve.setVisible(kind == "marks")

    def refresh(self) -> None:
        lane = self._analysing.adjustable(self._kind)
        result = self._session.result_of(lane) if lane else None
        self.heading.setText(
            self.fontMetrics().elidedText(lane.name if lane else self._name, Qt.TextElideMode.ElideRight, 190)
        )
        low, reach, high, count = self._limits(lane, result) if lane and result is not None else (0, 0, 0, 0)
        for control, top in ((self.slider, reach), (self.box, high)):
            control.blockSignals(True)
            control.setEnabled(high > low)
            control.setRange(low, top)
            control.setValue(count)
            control.blockSignals(False)
        self.box.setSpecialValueText("" if high else "–")
        self.curve.count, self.curve.counts = count, (low, reach)
        if self._kind == "marks":
            self._fetch_curve(result)
        self.curve.update()

    def _limits(self, lane: Lane, result: Any) -> tuple[int, int, int, int]:
        if self._kind == "marks":
            reach = min(max(SLIDER_REACH * result.default_count, len(lane.marks)), result.max_count)
            if self.slider.isSliderDown():
                reach = self.slider.maximum()
            return result.min_count, reach, result.max_count, len(lane.marks)
        count = len({segment.label for segment in lane.segments})
        # A regrouping can leave a pattern without a segment, and the handle must not jump back then.
        count = result.pattern_count if result.segments == lane.segments else count
        return 1, min(result.max_patterns, 24), result.max_patterns, count

    def _fetch_curve(self, result: Any) -> None:
        run = None if result is None else result.run
        if run is self._curve_of:
            return
        self._curve_of, self.curve.curve = run, None
        self._session.jobs.cancel("error curve")

        def done(curve: tuple[Array, Array]) -> None:
            self.curve.curve, self.curve.in_metres = curve, self._analysing.recording.kind == "points"
            self.curve.update()

        if result is not None:
            title = self.curve.accessibleName()
            self._session.jobs.start(
                title, lambda progress: result.error_curve, done, key="error curve", quiet=True
            )

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def _recount(self, count: int) -> None:
        lane = self._analysing.adjustable(self._kind)
        if lane and self._session.result_of(lane) is not None:
            self._analysing.recount(lane, count, self._gesture)
            self.refresh()
