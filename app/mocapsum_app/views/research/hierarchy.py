"""H-SMRS's tree of intervals, as in Figure 5 of the summarization paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.plots import TimePlot
from mocapsum_app.views.research.spots import Spot
from mocapsum_core.figures.colours import LABEL_COLOURS

if TYPE_CHECKING:
    from mocapsum_core.keyframes.request import Split

BAR_HEIGHT = 0.44
FEWEST_LAYERS = 5
"""There is room for so many, or a shallow tree's bars would fill the plot."""


class TreePlot(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("The layers of H-SMRS"))
        self.tree: Sequence[Split] = ()
        self.box.invertY()

    def draw(self) -> None:
        depths = sorted({split.depth for split in self.tree})
        if not depths:
            return
        for depth in depths:
            self._draw_layer(depth, [split for split in self.tree if split.depth == depth])
        self.getAxis("left").setTicks([[(depth, self.tr("Layer {0}").format(depth)) for depth in depths]])
        top = depths[0] - 0.5
        self.box.setYRange(top, top + max(len(depths), FEWEST_LAYERS), padding=0)

    def _draw_layer(self, depth: int, splits: list["Split"]) -> None:
        colour = LABEL_COLOURS[depth % len(LABEL_COLOURS)]
        starts, ends = np.array([(split.start, split.end) for split in splits]).T
        tint = theme.tinted(colour, 0.25)
        self.add_cached(pg.BarGraphItem(x0=starts, x1=ends, y=depth, height=BAR_HEIGHT, brush=tint, pen=None))
        # Each end of an interval hangs from the key frame above that it was cut at.
        top = depth - 1 if splits[0].parent >= 0 else depth - BAR_HEIGHT / 2
        edges = np.union1d(starts, ends)
        heights = np.tile([top, depth + BAR_HEIGHT / 2], len(edges))
        lines = pg.PlotCurveItem(edges.repeat(2), heights, connect="pairs", pen=theme.colours().border)
        lines.setZValue(-1)
        self.add_cached(lines)
        keys = [key for split in splits for key in split.keys]
        self.add_cached(pg.ScatterPlotItem(keys, [depth] * len(keys), size=7, pen=None, brush=colour))

    def find_spots(self) -> list[Spot]:
        keys = sorted((key, split.depth) for split in self.tree for key in split.keys)
        rows, depths = np.array(keys, int).reshape(-1, 2).T
        return self.key_spots(rows, depths)


class HierarchyPanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.plot = TreePlot(session)
        super().__init__(session, self.plot, session.results.changed)
        self.setAccessibleName(self.tr("H-SMRS hierarchy"))

    def refresh(self) -> None:
        lane = self.computed_lane(
            lambda lane: lane.provenance is not None and lane.provenance.method == "hsmrs"
        )
        if lane is None:
            self.advise(self.tr("Press Analyse, or run H-SMRS, to see how it divides the take."))
            return
        result = self.session.results.get(lane)
        if result is None:
            self.await_result(lane)
        elif not result.tree:
            self.advise(self.tr("H-SMRS made no division of this take."))
        else:
            self.plot.tree = result.tree
            self.plot.redraw()
            caption = self.tr(
                "“{0}”, as computed: each bar is an interval, cut at the key frames found in it; the pieces "
                "are searched again in the layer below. Click to go there; scroll to zoom."
            )
            self.present(caption.format(lane.name))
