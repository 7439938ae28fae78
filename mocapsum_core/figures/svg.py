"""A sheet as SVG, to stand alone or inside an HTML page. Its text stays text."""

import base64
import io
from html import escape

from PIL import Image

from mocapsum_core.figures.shaping import is_right_to_left
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Polygon, Shape, Sheet, Text
from mocapsum_core.util.text import one_line

RIGHT_TO_LEFT_EMBEDDING, END_OF_EMBEDDING = "\u202b", "\u202c"
_STROKE = '<path d="M%.4g %.4gL%.4g %.4g" stroke-width="%.3g" stroke="%s"/>'
"""A page has thousands of these, and `%` formats them faster than an f-string."""


def as_svg(sheet: Sheet) -> str:
    size = f'width="{sheet.width:.1f}pt" height="{sheet.height:.1f}pt"'
    box = f"0 0 {sheet.width:.1f} {sheet.height:.1f}"
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{box}" '
            'font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round">',
            *map(_element, sheet.shapes),
            "</svg>\n",
        )
    )


def _in_its_direction(text: Text) -> str:
    """A viewer takes every line to run from left to right. SVG's `direction` would move the anchor too."""
    line = one_line(text.text)
    return RIGHT_TO_LEFT_EMBEDDING + line + END_OF_EMBEDDING if is_right_to_left(line) else line


def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        corners = " ".join(f"{x:.2f},{y:.2f}" for x, y in shape.corners.tolist())
        edge = f'stroke="{shape.edge}" stroke-width="{shape.edge_width:.2f}" stroke-linejoin="round"'
        return f'<polygon points="{corners}" fill="{shape.colour}" {edge}/>'
    place = f'x="{shape.x:.2f}" y="{shape.y:.2f}"'
    match shape:
        case Box():
            size = f'width="{shape.width:.2f}" height="{shape.height:.2f}"'
            return f'<rect {place} {size} rx="{shape.radius:g}" fill="{shape.colour}"/>'
        case Text():
            style = f'font-size="{shape.size:.3g}" fill="{shape.colour}"'
            if shape.bold:
                style += ' font-weight="bold"'
            line = escape(_in_its_direction(shape))
            return f'<text {place} {style} text-anchor="{shape.anchor}">{line}</text>'
        case Drawing():
            paths = "".join([_STROKE % stroke for stroke in shape.strokes])
            return (
                f'<g transform="translate({shape.x:.2f} {shape.y:.2f}) scale({shape.scale:.2f})">{paths}</g>'
            )
        case Picture():
            encoded = io.BytesIO()
            kind = "jpeg" if shape.is_photograph else "png"
            Image.fromarray(shape.pixels).save(encoded, kind, quality=85)
            return (
                f'<image {place} width="{shape.width:.2f}" height="{shape.height:.2f}" '
                f'href="data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"/>'
            )
