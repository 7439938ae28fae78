"""Axes that are a plain drawing surface, for diagrams and poses."""

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mocapsum_core.figures.plots.paper import POINTS_PER_INCH
from mocapsum_core.figures.sheet import Drawing, Picture, Shape

POSE_LAYER = 3
"""The z-order of poses: above patches and lines."""


def add_canvas(figure: Figure, width: float, height: float) -> Axes:
    """`width` by `height` units, with y down, across the top of the figure. Add the legend first."""
    figure.set_layout_engine("none")
    share = height / width * figure.get_figwidth() / figure.get_figheight()
    axes = figure.add_axes((0, 1 - share, 1, share), xlim=(0, width), ylim=(height, 0), autoscale_on=False)
    axes.set_axis_off()
    return axes


def points_per_unit(canvas: Axes) -> float:
    figure = canvas.get_figure(root=True)
    assert figure
    return figure.get_figwidth() * POINTS_PER_INCH / canvas.get_xlim()[1]


def draw_frame(canvas: Axes, shape: Shape) -> None:
    """What a `FrameArtist` gives. Its words for a frame with nothing to draw are left to the caller."""
    if isinstance(shape, Picture):
        extent = (shape.x, shape.x + shape.width, shape.y + shape.height, shape.y)
        canvas.imshow(shape.pixels, "gray", vmin=0, vmax=255, extent=extent, aspect="auto", zorder=POSE_LAYER)
    elif isinstance(shape, Drawing):
        x, y, scale, strokes = shape
        # A line of no length would not be drawn.
        lines = [
            [(x + scale * x1, y + scale * y1), (x + scale * (x2 + 1e-4), y + scale * y2)]
            for x1, y1, x2, y2, _, _ in strokes
        ]
        collection = LineCollection(
            lines,
            linewidths=[stroke.width * scale * points_per_unit(canvas) for stroke in strokes],
            colors=[stroke.colour for stroke in strokes],
            capstyle="round",
            snap=False,
            clip_on=False,
            zorder=POSE_LAYER,
        )
        canvas.add_collection(collection, autolim=False)
