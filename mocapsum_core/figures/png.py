"""A sheet as a PNG, through matplotlib's renderer alone: no figure, no settings and no mathtext."""

# mypy: disable-error-code="no-untyped-call"

from functools import lru_cache
from pathlib import Path

import numpy as np
from fontTools.pens.recordingPen import RecordingPen
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.patches import BoxStyle
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D
from PIL import Image

from mocapsum_core.figures.fonts import EM
from mocapsum_core.figures.shaping import Cluster
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Shape, Sheet, Text
from mocapsum_core.util.progress import Progress, paced, portion, silent

_PATH_CODES = {
    "moveTo": Outline.MOVETO,
    "lineTo": Outline.LINETO,
    "qCurveTo": Outline.CURVE3,
    "curveTo": Outline.CURVE4,
    "closePath": Outline.CLOSEPOLY,
}


def write_png(sheet: Sheet, path: Path, dpi: int, progress: Progress = silent) -> None:
    """The picture is clear wherever the sheet has no shape."""
    zoom = dpi / 72
    renderer = RendererAgg(round(sheet.width * zoom), round(sheet.height * zoom), dpi)
    for shape in paced(sheet.shapes, portion(progress, 0, 0.8), "Drawing"):
        _draw(renderer, shape, zoom)
    image = Image.fromarray(np.asarray(renderer.buffer_rgba()))
    image.save(path, "PNG", dpi=(dpi, dpi), compress_level=2)


def _draw(renderer: RendererAgg, shape: Shape, zoom: float) -> None:
    pen = renderer.new_gc()
    pen.set_snap(False)
    to_pixels = Affine2D().scale(zoom, -zoom).translate(0, renderer.height)
    match shape:
        case Box():
            pen.set_linewidth(0)
            outline = BoxStyle.Round(0, shape.radius)(shape.x, shape.y, shape.width, shape.height, 1)
            renderer.draw_path(pen, outline, to_pixels, to_rgba(shape.colour))
        case Text():
            pen.set_linewidth(0)
            to_sheet = Affine2D().scale(shape.size / EM, -shape.size / EM).translate(shape.left, shape.y)
            renderer.draw_path(
                pen, _line_outline(shape.clusters), to_sheet + to_pixels, to_rgba(shape.colour)
            )
        case Drawing():
            pen.set_capstyle("round")
            placed = (Affine2D().scale(shape.scale).translate(shape.x, shape.y) + to_pixels).frozen()
            for x1, y1, x2, y2, width, colour in shape.strokes:
                pen.set_foreground(colour)
                pen.set_linewidth(width * shape.scale)
                # A line of no length would not be drawn.
                renderer.draw_path(pen, Outline([(x1, y1), (x2 + 1e-4, y2)]), placed)
        case Picture():
            size = max(round(shape.width * zoom), 1), max(round(shape.height * zoom), 1)
            image = Image.fromarray(shape.greys[::-1]).resize(size, Image.Resampling.BICUBIC).convert("RGBA")
            bottom = renderer.height - (shape.y + shape.height) * zoom
            renderer.draw_image(pen, round(shape.x * zoom), round(bottom), np.array(image))


def _line_outline(clusters: tuple[Cluster, ...]) -> Outline:
    outlines = []
    x = 0
    for cluster in clusters:
        outline = _cluster_outline(cluster)
        outlines.append(Outline(np.add(outline.vertices, (x, 0)), outline.codes))
        x += cluster.advance
    return Outline.make_compound_path(*outlines)


@lru_cache(maxsize=4096)
def _cluster_outline(cluster: Cluster) -> Outline:
    pen = RecordingPen()
    cluster.draw(pen)
    vertices, codes = [], []
    for operator, points in pen.value:
        # matplotlib wants a vertex even for closing a contour, and ignores it.
        for point in points or [(0, 0)]:
            vertices.append(point)
            codes.append(_PATH_CODES[operator])
    return Outline(np.reshape(vertices, (-1, 2)), codes)
