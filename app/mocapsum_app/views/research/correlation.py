"""How like its nearest key frame each frame is, as in Figure 8 of the summarization paper."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from mocapsum_app import theme
from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.plots import TimePlot
from mocapsum_app.views.research.spots import Spot
from mocapsum_core.figures.layouts.correlation import CorrelationLayout, analysed_coverage, analysed_keys
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison
    from mocapsum_core.evaluation.coverage import Coverage
    from mocapsum_core.figures.plots.paper import PaperFigure


class CurvePlot(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Each frame's correlation with its nearest key frame"))
        self.shown: CorrelationLayout | None = None
        self.showGrid(y=True)
        self.getAxis("left").setTickSpacing(levels=[(0.5, 0)])

    def draw(self) -> None:
        shown = self.shown
        if shown is None:
            return
        colours = theme.colours()
        self.add_cached(pg.PlotCurveItem(*shown.line, connect="finite", pen=colours.accent, antialias=True))
        self.add_cached(pg.ScatterPlotItem(*shown.crosses, symbol="x", pen=None, brush=colours.bad))
        if np.isfinite(shown.mean):
            self.addLine(y=shown.mean, pen=pg.mkPen(colours.text, style=Qt.PenStyle.DashLine))
        self.add_cached(
            pg.ScatterPlotItem(shown.keys, np.ones(len(shown.keys)), pen=None, brush=colours.good)
        )
        self.box.setYRange(*shown.y_range, padding=0.04)

    def find_spots(self) -> list[Spot]:
        return self.key_spots(self.shown.keys, np.ones(len(self.shown.keys))) if self.shown else []


class CorrelationPanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.plot = CurvePlot(session)
        super().__init__(session, self.plot, session.overlays.compared_changed)
        self.setAccessibleName(self.tr("Correlation curve"))
        self._coverage: tuple[Recording, Corrections, Coverage] | None = None

    def forget(self) -> None:
        self._coverage = None
        super().forget()

    def figure(self) -> tuple[str, Draw]:
        assert self.plot.shown
        shown = self.plot.shown, self.session.playback.clock, self.plot.rows_in_sight()

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.key_frames import correlation_figure

            return correlation_figure(*shown)

        return "correlation", draw

    def refresh(self) -> None:
        compared = self.session.overlays.compared
        if compared and compared.comparison.correlation:
            self._show_comparison(compared.comparison)
        else:
            self._measure_lane()

    def _show_comparison(self, comparison: "Comparison") -> None:
        self._stop()
        whose = self.tr("“{0}”, where it is compared with “{1}”").format(
            comparison.candidate, comparison.reference
        )
        self._show_curve(CorrelationLayout.of_comparison(comparison), whose)

    def _show_curve(self, shown: CorrelationLayout, whose: str) -> None:
        self.plot.shown = shown
        self.plot.redraw()
        caption = self.tr(
            "Each frame's best correlation with one of the {0} key frames (dots) of {1}. Without the "
            "faulty frames (crosses) the mean is {2:.2f} (dashes); evenly spaced frames score "
            "{3:.2f}, and chance {4:.2f}. A dip is a pose that no key frame stands for."
        )
        self.present(caption.format(len(shown.keys), whose, shown.mean, shown.even, shown.chance))

    def _measure_lane(self) -> None:
        take = self.session.recording
        lane = self.session.selection.lane
        corrections = self.session.project.corrections
        if take is None or lane is None or not len(keys := analysed_keys(lane, take, corrections)):
            self.advise(
                self.tr("Choose a lane that has key frames or marks, to see how well they cover the take.")
            )
            return
        kept = self._coverage
        name = shown_name(lane)

        def work(progress: Progress) -> tuple["Coverage", CorrelationLayout]:
            if kept and kept[:2] == (take, corrections):
                coverage = kept[2]
            else:
                coverage = analysed_coverage(take, corrections, progress)
            return coverage, CorrelationLayout.of_keys(coverage, keys, name, progress)

        def done(result: tuple["Coverage", CorrelationLayout]) -> None:
            coverage, shown = result
            self._coverage = (take, corrections, coverage)
            self._show_curve(shown, f"“{name}”")

        self.compute((take, corrections, name, keys.tobytes()), self.tr("Measuring correlation"), work, done)
