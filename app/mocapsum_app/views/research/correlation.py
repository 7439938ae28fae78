"""How like its nearest key frame each frame is, as in Figure 8 of the summarization paper."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.plots import TimePlot
from mocapsum_app.views.research.spots import Spot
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
        self.showGrid(y=True)
        self.getAxis("left").setTickSpacing(levels=[(0.5, 0)])

    def draw(self) -> None:
        if self.curve is None:
            return
        colours = theme.colours()
        rows = self.curve.indices
        values = np.nan_to_num(self.curve.values)
        corrupted = self.curve.corrupted
        self.add_cached(pg.PlotCurveItem(rows, values, pen=colours.accent, antialias=True))
        crosses = pg.ScatterPlotItem(
            rows[corrupted], values[corrupted], symbol="x", pen=None, brush=colours.bad
        )
        self.add_cached(crosses)
        self.addLine(y=self.mean, pen=pg.mkPen(colours.text, style=Qt.PenStyle.DashLine))
        self.add_cached(pg.ScatterPlotItem(self.keys, np.ones(len(self.keys)), pen=None, brush=colours.good))
        lowest = min(np.floor(2 * values.min()) / 2, 0)
        self.box.setYRange(lowest, 1, padding=0.04)

    def find_spots(self) -> list[Spot]:
        return self.key_spots(self.keys, np.ones(len(self.keys)))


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
        self.plot.curve = curve
        self.plot.keys = keys
        self.plot.mean = float(np.nan_to_num(scores[0]))
        self.plot.redraw()
        caption = self.tr(
            "Each frame's best correlation with one of the {0} key frames (dots) of {1}. Without the "
            "corrupted frames (crosses) the mean is {2:.2f} (dashes); evenly spaced frames score "
            "{3:.2f}, and chance {4:.2f}. A dip is a pose that no key frame stands for."
        )
        self.present(caption.format(len(keys), whose, *scores))

    def _measure_lane(self) -> None:
        take = self.session.recording
        lane = self.session.selection.lane
        corrections = self.session.project.corrections
        marks = lane.standing() if lane and lane.kind == "marks" else []
        start, stop = corrections.analysed or (0, self.session.playback.clock.length)
        keys = np.unique([mark.index for mark in marks if start <= mark.index < stop]).astype(int)
        if take is None or lane is None or not len(keys):
            self.advise(
                self.tr("Choose a lane that has key frames or marks, to see how well they cover the take.")
            )
            return
        kept = self._coverage
        name = lane.name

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
