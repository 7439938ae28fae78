"""H-SMRS's tree of intervals, as in Figure 5 of the summarization paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg

from mocapsum_app import theme
from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.plots import TimePlot
from mocapsum_app.views.research.spots import Spot
from mocapsum_core.figures.layouts.hierarchy import BAR_HEIGHT, BAR_OPACITY, Layer, layers_of
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure
    from mocapsum_core.keyframes.request import Split

FEWEST_LAYERS = 5
"""There is room for so many, or a shallow tree's bars would fill the plot."""


class TreePlot(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("The layers of the search"))
        self.tree: Sequence[Split] = ()
        self.box.invertY()

    def draw(self) -> None:
        layers = layers_of(self.tree)
        if not layers:
            return
        for layer in layers:
            self._draw_layer(layer)
        depths = [layer.depth for layer in layers]
        self.getAxis("left").setTicks([[(depth, self.tr("Layer {0}").format(depth)) for depth in depths]])
        top = depths[0] - 0.5
        self.box.setYRange(top, top + max(len(depths), FEWEST_LAYERS), padding=0)

    def _draw_layer(self, layer: Layer) -> None:
        tint = theme.tinted(layer.colour, BAR_OPACITY)
        bars = pg.BarGraphItem(
            x0=layer.starts, x1=layer.ends, y=layer.depth, height=BAR_HEIGHT, brush=tint, pen=None
        )
        self.add_cached(bars)
        heights = np.tile(layer.edge_heights, len(layer.edges))
        lines = pg.PlotCurveItem(layer.edges.repeat(2), heights, connect="pairs", pen=theme.colours().border)
        lines.setZValue(-1)
        self.add_cached(lines)
        depths = np.full(len(layer.keys), layer.depth)
        self.add_cached(pg.ScatterPlotItem(layer.keys, depths, size=7, pen=None, brush=layer.colour))

    def find_spots(self) -> list[Spot]:
        keys = sorted((key, split.depth) for split in self.tree for key in split.keys)
        rows, depths = np.array(keys, int).reshape(-1, 2).T
        return self.key_spots(rows, depths)


class HierarchyPanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.plot = TreePlot(session)
        super().__init__(session, self.plot, session.results.changed)
        self.setAccessibleName(self.tr("How the typical poses were found"))

    def figure(self) -> tuple[str, Draw]:
        shown = self.plot.tree, self.session.playback.clock, self.plot.rows_in_sight()

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.key_frames import hierarchy_figure

            return hierarchy_figure(*shown)

        return "hierarchy", draw

    def refresh(self) -> None:
        lane = self.computed_lane(
            lambda lane: lane.provenance is not None and lane.provenance.method == "hsmrs"
        )
        if lane is None:
            self.advise(self.tr("Press Analyse to see how the typical poses (H-SMRS) divide the take."))
            return
        result = self.session.results.get(lane)
        if result is None:
            self.await_result(lane)
        elif not result.tree:
            self.advise(self.tr("The typical poses make no division of this take."))
        else:
            self.plot.tree = result.tree
            self.plot.redraw()
            caption = self.tr(
                "“{0}”, as computed: each bar is an interval, cut at the key frames found in it; the pieces "
                "are searched again in the layer below. Click to go there; scroll to zoom."
            )
            self.present(caption.format(shown_name(lane)))
