"""The one way to make a matplotlib figure: at its printed size, in one style, and without pyplot.

with paper_figure(COLUMN, 2.2) as figure:
    axes = figure.subplots()
    ...
return figure
"""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

from mocapsum_core.figures.colours import LABEL_COLOURS, mixed
from mocapsum_core.figures.fonts import families_for
from mocapsum_core.figures.sheet import INK, MUTED, RULE
from mocapsum_core.figures.wrapping import shortened, text_width

COLUMN, PAGE = 3.5, 7.16
"""Inches: one column and both columns of a two-column journal."""
POINTS_PER_INCH = 72
TYPE_SIZE, SMALL_TYPE_SIZE = 8.0, 7.0
"""Points."""
PRINT_DPI, SCREEN_DPI = 300, 130
LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", *LABEL_COLOURS[8:])
"""Okabe and Ito's palette, darkest first and without its yellow, which a thin line loses on white."""
LIGHTEST_LINE = 0.66
LEGEND_KEY_POINTS = 28
"""What an entry of a legend takes besides its words."""

STYLE: dict[str, Any] = {
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.size": TYPE_SIZE,
    "axes.titlesize": TYPE_SIZE,
    "axes.titlelocation": "left",
    "figure.titlesize": TYPE_SIZE,
    "figure.labelsize": TYPE_SIZE,
    "xtick.labelsize": SMALL_TYPE_SIZE,
    "ytick.labelsize": SMALL_TYPE_SIZE,
    "legend.fontsize": SMALL_TYPE_SIZE,
    "legend.title_fontsize": SMALL_TYPE_SIZE,
    "legend.frameon": False,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.4,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": f"cycler(color={list(LINE_COLOURS)})",
    "grid.color": RULE,
    "grid.linewidth": 0.4,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "patch.linewidth": 0.6,
    "savefig.dpi": PRINT_DPI,
    # A dollar sign in a label is a dollar sign.
    "text.parse_math": False,
    # Text stays text: publishers refuse Type 3 fonts, and outlines cannot be searched or edited.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    # An SVG's ids would otherwise be random.
    "svg.hashsalt": "mocapsum",
}

_style_lock = RLock()
"""matplotlib's settings are global, and jobs draw on threads."""


@contextmanager
def _styled() -> Iterator[None]:
    with _style_lock, matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # `save_figure` names the missing letters in one sentence.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class PaperFigure(Figure):
    """A figure that keeps its style whoever draws it, since matplotlib makes ticks and fonts only then."""

    cautions: tuple[str, ...] = ()
    """What its maker is told when it is saved."""

    def draw(self, renderer: RendererBase) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _styled():
            super().savefig(*args, **kwargs)

    def texts_shown(self) -> list[Text]:
        return [text for text in self.findobj(Text) if text.get_visible() and text.get_text()]

    def _repr_png_(self) -> bytes:
        """A notebook shows a figure by itself only once pyplot is loaded."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=SCREEN_DPI)
        return picture.getvalue()


@contextmanager
def paper_figure(width: float, height: float) -> Iterator[PaperFigure]:
    """A figure of so many inches, to be drawn inside the `with`. Pass users' text through `fitted`."""
    with _styled():
        figure = PaperFigure((width, height), layout="constrained")
        yield figure
        for text in figure.texts_shown():
            text.set_fontfamily([*families_for(text.get_text()), "sans-serif"])


def told_apart(colours: Sequence[str]) -> list[str]:
    """Labels' colours, where one that came before gives way to a spare: paper has no tooltips."""
    spare = (colour for colour in LABEL_COLOURS if colour not in colours)
    return [
        next(spare, colour) if colour in colours[:place] else colour for place, colour in enumerate(colours)
    ]


def line_colour(colour: str) -> str:
    """A label's colour, darkened where a thin line of it would be lost on white."""
    red, green, blue = to_rgb(colour)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return mixed(colour, "#000000", 1 - LIGHTEST_LINE / luma) if luma > LIGHTEST_LINE else colour


def fitted(text: str, inches: float, size: float = SMALL_TYPE_SIZE) -> str:
    """A user's text on one line, cut short with an ellipsis where it would be wider than `inches`."""
    return shortened(text, inches * POINTS_PER_INCH, size)


def uncrowded(places: Sequence[float], least_gap: float) -> list[int]:
    """Which labels to write along an axis: each that lies `least_gap` beyond the last one written."""
    kept: list[int] = []
    for number, place in enumerate(places):
        if not kept or place - places[kept[-1]] >= least_gap:
            kept.append(number)
    return kept


def add_legend(
    figure: Figure, entries: Mapping[str, Artist] | Sequence[tuple[str, Artist]], title: str = ""
) -> None:
    """A legend under the figure, where it hides no data, in as many columns as fit."""
    if not entries:
        return
    names, handles = zip(*(entries.items() if isinstance(entries, Mapping) else entries), strict=True)
    width = figure.get_figwidth()
    labels = [fitted(label, width - 2 * LEGEND_KEY_POINTS / POINTS_PER_INCH) for label in names]
    widths = np.array([LEGEND_KEY_POINTS + text_width(label, SMALL_TYPE_SIZE) for label in labels])
    # matplotlib fills one column after another, and each is as wide as its longest entry.
    needed = [sum(map(np.max, np.array_split(widths, count + 1))) for count in range(len(labels))]
    columns = 1 + int(np.flatnonzero(np.array(needed) <= width * POINTS_PER_INCH).max(initial=0))
    legend = figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title or None)
    # The figure grows by the legend's rows, so that many entries do not squeeze the axes.
    rows = -(-len(labels) // columns)
    row_inches = SMALL_TYPE_SIZE * (1 + legend.labelspacing) / POINTS_PER_INCH
    figure.set_figheight(figure.get_figheight() + rows * row_inches)
