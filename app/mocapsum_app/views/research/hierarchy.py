"""H-SMRS's tree of intervals, as in Figure 5 of the summarization paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.diagram import spot_at
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.time_plot import TimePlot
from mocapsum_app.views.viewer.painting import RIGHT, paint_text
from mocapsum_core.figures.colours import LABEL_COLOURS

if TYPE_CHECKING:
    from mocapsum_core.keyframes.request import Split

TALLEST_LAYER_PX = 64
NARROWEST_PX = 3
"""A narrower interval is drawn only when zoomed into."""


class TreePlot(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("The layers of H-SMRS"))
        self.tree: Sequence[Split] = ()

    def plot(self, painter: QPainter, area: QRectF) -> None:
        depths = sorted({split.depth for split in self.tree})
        pitch = min(area.height() / max(len(depths), 1), TALLEST_LAYER_PX)
        middles = {depth: area.top() + (place + 0.5) * pitch for place, depth in enumerate(depths)}
        if pitch >= self.fontMetrics().height() * 0.8:
            for depth, middle in middles.items():
                words = QRectF(0, middle - pitch / 2, area.left() - 8, pitch)
                paint_text(painter, words, self.tr("Layer {0}").format(depth), theme.colours().muted, RIGHT)
        painter.setClipRect(area)
        first, scale = self.x_of(0), self.x_of(1) - self.x_of(0)
        for split in self.tree:
            left, right = first + split.start * scale, first + split.end * scale
            if right - left >= NARROWEST_PX and right >= area.left() and left <= area.right():
                bar = QRectF(left, middles[split.depth] - 0.22 * pitch, right - left, 0.44 * pitch)
                self._draw_split(painter, split, bar, pitch if split.parent >= 0 else 0)
        self.spots.sort(key=lambda spot: spot.row)

    def _draw_split(self, painter: QPainter, split: "Split", bar: QRectF, drop: float) -> None:
        colour, middle = LABEL_COLOURS[split.depth % len(LABEL_COLOURS)], bar.center().y()
        painter.fillRect(bar.adjusted(1, 0, -1, 0), theme.tinted(colour, 0.25))
        painter.setPen(QPen(QColor(theme.colours().border), 0))
        painter.drawLines([QLineF(x, middle - drop, x, bar.bottom()) for x in (bar.left(), bar.right())])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        radius = min(bar.height() / 2, max(0.4 * bar.width() / len(split.keys), 1.5), 5)
        for key in split.keys:
            if self.start <= key < self.stop:
                centre = QPointF(self.x_of(key), middle)
                painter.drawEllipse(centre, radius, radius)
                self.spots.append(spot_at(centre, 8, key, self.moment(key)))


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
        elif (result := self.session.results.get(lane)) is None:
            self.await_result(lane)
        elif not (tree := result.tree):
            self.advise(self.tr("H-SMRS made no division of this take."))
        else:
            self.plot.tree = tree
            self.plot.redraw()
            caption = self.tr(
                "“{0}”, as computed: each bar is an interval, cut at the key frames found in it; the pieces "
                "are searched again in the layer below. Click to go there; scroll to zoom."
            )
            self.present(caption.format(lane.name))
