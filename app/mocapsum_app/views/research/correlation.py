"""How like its nearest key frame each frame is, as in Figure 8 of the summarization paper."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.diagram import spot_at
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.time_plot import TimePlot
from mocapsum_app.views.viewer.painting import RIGHT, paint_text, polyline
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison
    from mocapsum_core.evaluation.coverage import CorrelationCurve, Coverage


class CurvePlot(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Each frame's correlation with its nearest key frame"))
        self.curve: CorrelationCurve | None = None
        self.keys: Array = np.zeros(0, int)
        self.mean = 0.0

    def plot(self, painter: QPainter, area: QRectF) -> None:
        if (curve := self.curve) is None:
            return
        colours, lowest = theme.colours(), min(np.floor(2 * np.nanmin(curve.values)) / 2, 0)
        scale = area.height() / (1 - lowest)
        for level in np.arange(lowest, 1.01, 0.5):
            y = area.top() + (1 - level) * scale
            paint_text(painter, QRectF(0, y - 10, area.left() - 8, 20), f"{level:.1f}", colours.muted, RIGHT)
            painter.setPen(QPen(QColor(colours.raised), 0))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
        painter.setClipRect(area.adjusted(0, -8, 0, 0))
        first, last = np.searchsorted(curve.indices, [self.start, self.stop])
        shown = slice(max(first - 1, 0), last + 1)
        x, y = self.x_of(curve.indices[shown]), area.top() + (1 - np.nan_to_num(curve.values[shown])) * scale
        painter.setPen(QPen(QColor(colours.accent), 0))
        painter.drawPolyline(polyline(x, y))
        painter.setPen(QPen(QColor(colours.bad), 0))
        crosses = np.unique(np.column_stack([x, y])[curve.corrupted[shown]] // 3, axis=0) * 3 + 1.5
        painter.drawLines([QLineF(a - 3, b - d, a + 3, b + d) for a, b in crosses.tolist() for d in (3, -3)])
        painter.setPen(QPen(QColor(colours.text), 0, Qt.PenStyle.DashLine))
        level = area.top() + (1 - self.mean) * scale
        painter.drawLine(QLineF(area.left(), level, area.right(), level))
        self._draw_keys(painter, area.top())

    def _draw_keys(self, painter: QPainter, y: float) -> None:
        keys = self.keys[(self.keys >= self.start) & (self.keys < self.stop)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colours().good))
        for key in keys[np.unique(self.x_of(keys) // 3, return_index=True)[1]].tolist():
            centre = QPointF(self.x_of(key), y)
            painter.drawEllipse(centre, 3, 3)
            self.spots.append(spot_at(centre, 7, key, self.moment(key)))


class CorrelationPanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.plot = CurvePlot(session)
        super().__init__(session, self.plot, session.overlays.compared_changed)
        self.setAccessibleName(self.tr("Correlation curve"))
        self._coverage: tuple[Recording, Corrections, Coverage] | None = None

    def forget(self) -> None:
        self._coverage = None
        super().forget()

    def refresh(self) -> None:
        compared = self.session.overlays.compared
        if compared and compared.comparison.correlation:
            self._show_comparison(compared.comparison)
        else:
            self._measure_lane()

    def _show_comparison(self, comparison: "Comparison") -> None:
        self._stop()
        keys = np.unique([key.index for key in (*comparison.extras, *(pair[1] for pair in comparison.pairs))])
        figure = comparison["correlation"]
        scores = np.array([figure.value, figure.even, figure.chance], float)
        whose = self.tr("“{0}”, where it is compared with “{1}”").format(
            comparison.candidate, comparison.reference
        )
        self._show_curve(comparison.correlation, keys, whose, scores)

    def _show_curve(self, curve: "CorrelationCurve | None", keys: Array, whose: str, scores: Array) -> None:
        """`scores` are the means of the keys, of evenly spaced frames and of chance."""
        self.plot.curve, self.plot.keys, self.plot.mean = curve, keys, float(np.nan_to_num(scores[0]))
        self.plot.redraw()
        caption = self.tr(
            "Each frame's best correlation with one of the {0} key frames (dots) of {1}. Without the "
            "corrupted frames (crosses) the mean is {2:.2f} (dashes); evenly spaced frames score "
            "{3:.2f}, and chance {4:.2f}. A dip is a pose that no key frame stands for."
        )
        self.present(caption.format(len(keys), whose, *scores))

    def _measure_lane(self) -> None:
        take, lane, corrections = (
            self.session.recording,
            self.session.selection.lane,
            self.session.project.corrections,
        )
        marks = lane.standing() if lane and lane.kind == "marks" else []
        start, stop = corrections.analysed or (0, self.session.playback.clock.length)
        keys = np.unique([mark.index for mark in marks if start <= mark.index < stop]).astype(int)
        if take is None or lane is None or not len(keys):
            self.advise(
                self.tr("Choose a lane that has key frames or marks, to see how well they cover the take.")
            )
            return
        kept, name = self._coverage, lane.name

        def work(progress: Progress) -> tuple["Coverage", Array, "CorrelationCurve | None"]:
            from mocapsum_core.evaluation.coverage import Coverage
            from mocapsum_core.evaluation.stretch import Stretch

            if kept and kept[:2] == (take, corrections):
                coverage = kept[2]
            else:
                stretch = Stretch(0, len(take), 0, take.rate).within(start, stop)
                coverage = Coverage(take, corrections, stretch, progress)
            inside = coverage.stretch.inside(keys)
            return coverage, *coverage.score(inside, coverage.stretch.evenly_spaced(len(inside)), progress)

        def done(result: tuple["Coverage", Array, "CorrelationCurve | None"]) -> None:
            coverage, scores, curve = result
            self._coverage = (take, corrections, coverage)
            self._show_curve(curve, keys, f"“{name}”", scores[0])

        self.compute((take, corrections, name, keys.tobytes()), self.tr("Measuring correlation"), work, done)
