"""A page as a list of shapes, which SVG, PDF and PNG all draw alike. Units are points, with y down."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import ImageFont

from mocapsum_core.figures.plain import one_line
from mocapsum_core.figures.pose import Stroke
from mocapsum_core.recording import Array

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
        share = ("start", "middle", "end").index(self.anchor) / 2
        return self.x - share * text_width(self.text, self.size, self.bold) if share else self.x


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
    greys: Array
    """(rows, columns) uint8"""


Shape = Box | Text | Drawing | Picture


@dataclass
class Sheet:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)


@cache
def font_file(bold: bool) -> Path:
    """DejaVu Sans, which has Greek and Cyrillic, from matplotlib's data without importing it."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).parent / "mpl-data/fonts/ttf" / f"DejaVuSans{'-Bold' * bold}.ttf"


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(bold), 1000)


@lru_cache(maxsize=8192)
def _advance(character: str, bold: bool) -> float:
    return _font(bold).getlength(character) / 1000


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def wrapped(text: str, width: float, size: float, bold: bool = False, most: int = 1) -> list[str]:
    """`text` in at most `most` lines no wider than `width`, ending in an ellipsis if it was cut."""
    rest = one_line(text)
    lines: list[str] = []
    while rest:
        fits = _fitting(rest, width / size, bold)
        if fits < len(rest) and len(lines) == most - 1:
            return [*lines, rest[: _fitting(rest, width / size - _advance("…", bold), bold)].rstrip() + "…"]
        if fits < len(rest) and (space := rest.rfind(" ", 0, fits + 1)) > 0:
            fits = space
        lines.append(rest[:fits])
        rest = rest[fits:].lstrip()
    return lines


def _fitting(text: str, ems: float, bold: bool) -> int:
    for count, character in enumerate(text):
        ems -= _advance(character, bold)
        if ems < 0:
            return max(count, 1)
    return len(text)
