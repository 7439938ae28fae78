"""A page as a list of shapes, which SVG, PDF and PNG all draw alike. Units are points, with y down."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mocapsum_core.figures.shaping import Cluster, left_to_right
from mocapsum_core.figures.strokes import Stroke
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.text import one_line

INK, MUTED, RULE, CARD, PAPER = "#1b2430", "#5f6b7a", "#d5dae1", "#f4f6f8", "#ffffff"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    radius: float = 0.0


class Text(NamedTuple):
    """One line, drawn as it reads: nothing in it is markup. `y` is its baseline."""

    x: float
    y: float
    text: str
    size: float
    colour: str = INK
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "start"

    @property
    def left(self) -> float:
        share = {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return self.x - share * text_width(self.text, self.size, self.bold) if share else self.x

    @property
    def clusters(self) -> tuple[Cluster, ...]:
        """What to draw, from `left` on."""
        return left_to_right(one_line(self.text), self.bold)


class Drawing(NamedTuple):
    """Strokes with round caps, scaled by `scale` and moved to `x`, `y`."""

    x: float
    y: float
    scale: float
    strokes: Sequence[Stroke]


class Picture(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    pixels: Array
    """uint8: (rows, columns) of grey, or (rows, columns, 3) of a photograph."""

    @property
    def is_photograph(self) -> bool:
        return self.pixels.ndim == 3


class Polygon(NamedTuple):
    """Filled with `colour`, and edged with a line of `edge` that is `edge_width` wide."""

    corners: Array
    """(corners, 2)"""
    colour: str
    edge: str
    edge_width: float


Shape = Box | Text | Drawing | Picture | Polygon


@dataclass
class Sheet:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)

    def missing_letters(self) -> list[str]:
        """Those that no font on this computer has."""
        texts = (shape for shape in self.shapes if isinstance(shape, Text) and not shape.text.isascii())
        return [cluster.text for text in texts for cluster in text.clusters if cluster.missing]
