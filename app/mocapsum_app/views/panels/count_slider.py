"""The live count of key frames or patterns."""

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QLabel, QSpinBox, QWidget

from mocapsum_app.commands.analysing import Analysing
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Kind
from mocapsum_app.theme import colours
from mocapsum_app.widgets.basic import STRETCH, column, configured, label, row, slider, tooltip
from mocapsum_core.project.model import Lane
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.features.rebuild import ShownError
    from mocapsum_core.keyframes.result import KeyFrames

SLIDER_REACH = 4
"""The slider goes to this many times the method's own count; the box beside it goes further."""
MANY_KEYS = 1000
REST_MS = 150
"""With many key frames, measuring the error would slow the drag, so it waits for the handle to rest."""


def show_name(heading: QLabel, name: str) -> None:
    """A lane's name, cut short so that it does not widen the panel."""
    heading.setText(heading.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 190))


class ErrorCurve(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName=self.tr("How well the key frames keep the dance"))
        explanation = self.tr(
            "How far joints are from their real places when the poses between the key poses are filled in "
            "by straight lines. Travel over the floor does not count. "
            "The curve shows the average, which falls as key frames are added."
        )
        self.setToolTip(tooltip(explanation))
        self.setFixedHeight(74)
        self.curve: tuple[Array, Array] | None = None
        self.error: ShownError | None = None
        self.is_estimated = False
        """The take's lengths were not measured."""
        self.count = 0
        self.counts = (1, 2)

    def caption(self) -> str:
        if self.error is None:
            return ""
        mean, worst = self.error
        if np.isnan(worst):
            return self.tr("typically {0:.3g} off").format(mean)
        text = self.tr("average joint {0:.1f} cm off\nworst joint {1:.0f} cm off")
        if self.is_estimated:
            text = self.tr("average joint about {0:.0f} cm off\nworst joint about {1:.0f} cm off")
        return text.format(100 * mean, 100 * worst)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().base))
            painter.setPen(QColor(colours().muted))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
            if self.curve is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.accessibleName())
                return
            counts, errors = self.curve
            low, high = self.counts

            def point(count: float) -> QPointF:
                height = np.interp(count, counts, errors) / (errors.max() or 1)
                return QPointF(7 + (count - low) / max(high - low, 1) * (self.width() - 14), 68 - 62 * height)

            painter.drawText(self.rect().adjusted(0, 4, -6, 0), corner, self.caption())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().muted), 1.5))
            painter.drawPolyline(QPolygonF([point(count) for count in np.linspace(low, high, 60)]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent))
            painter.drawEllipse(point(min(self.count, high)), 4, 4)


class CountSlider(QWidget):
    def __init__(self, analysing: Analysing, kind: Kind, name: str, ends: tuple[str, str]) -> None:
        super().__init__()
        self._analysing = analysing
        self._session = analysing.session
        self._kind = kind
        self._name = name
        self._gesture = object()
        self._curve_of: object = None
        self._keys: KeyFrames | None = None
        """Those whose error is shown, or is being measured."""
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._measure_error)
        self._session.closing.connect(self._rest.stop)
        self.heading = label(name, "heading", wrap=False)
        self.slider = slider(name)
        self.box = configured(QSpinBox(), accessibleName=name, keyboardTracking=False, minimumWidth=64)
        self.curve = ErrorCurve()
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.slider.valueChanged.connect(self._recount)
        self.box.valueChanged.connect(self._recount)
        least, most = (label(text, "muted", wrap=False) for text in ends)
        self.setLayout(
            column(row(self.heading, STRETCH, self.box), row(least, self.slider, most), self.curve)
        )
        self.curve.setVisible(kind == "marks")

    def refresh(self) -> None:
        lane = self._analysing.adjustable(self._kind)
        result = self._session.results.get(lane) if lane else None
        show_name(self.heading, shown_name(lane) if lane else self._name)
        low, reach, high, count = self._limits(lane, result) if lane and result is not None else (0, 0, 0, 0)
        for control, top in ((self.slider, reach), (self.box, high)):
            with QSignalBlocker(control):
                control.setEnabled(high > low)
                control.setRange(low, top)
                control.setValue(count)
        self.box.setSpecialValueText("" if high else "–")
        self.curve.count = count
        self.curve.counts = (low, reach)
        if self._kind == "marks":
            self._fetch_curve(result)
            self._fetch_error(result, count)
        self.curve.update()

    def _limits(self, lane: Lane, result: Any) -> tuple[int, int, int, int]:
        """The least count, the slider's greatest, the box's greatest, and the present one."""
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
        self._curve_of = run
        self.curve.curve = None
        self._session.jobs.cancel("error curve")

        def done(curve: tuple[Array, Array]) -> None:
            self.curve.curve = curve
            self.curve.update()

        if result is not None:
            title = self.curve.accessibleName()
            self._session.jobs.start(
                title, lambda progress: result.error_curve, done, key="error curve", quiet=True
            )

    def _fetch_error(self, result: Any, count: int) -> None:
        """Measured at this very count, since the worst joint's error jumps between the curve's points."""
        possible = result is not None and result.min_count <= count <= result.max_count
        old = self._keys
        if possible and old is not None and old.run is result.run and old.count == count:
            return
        self._keys = result.with_count(count) if possible else None
        self.curve.error = None
        self._session.jobs.cancel("error")
        self._rest.start(REST_MS if count > MANY_KEYS else 0)

    def _measure_error(self) -> None:
        keys = self._keys

        def done(error: "ShownError") -> None:
            take = self._session.recording
            self.curve.is_estimated = take is not None and take.is_flat
            self.curve.error = error
            self.curve.update()

        if keys is not None:
            title = self.curve.accessibleName()
            self._session.jobs.start(title, lambda progress: keys.error, done, key="error", quiet=True)

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def _recount(self, count: int) -> None:
        lane = self._analysing.adjustable(self._kind)
        if lane and self._session.results.get(lane) is not None:
            self._analysing.recount(lane, count, self._gesture)
            self.refresh()
