"""The diagram of the hierarchical HMM."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path

from mocapsum_core.figures.colours import label_colour, mixed
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.layouts.model_diagram import (
    CARD_HEIGHT,
    CARD_WIDTH,
    GAP,
    LEFT,
    NODE,
    TOP_BAND,
    Arrow,
    ModelLayout,
    Rect,
    arrow_weight,
    share_text,
    substate_caption,
)
from mocapsum_core.figures.plots.canvas import add_canvas, draw_frame, points_per_unit
from mocapsum_core.figures.plots.paper import (
    PAGE,
    POINTS_PER_INCH,
    SMALL_TYPE_SIZE,
    PaperFigure,
    add_legend,
    fitted,
    line_colour,
    paper_figure,
    told_apart,
)
from mocapsum_core.figures.sheet import INK, MUTED, PAPER, RULE
from mocapsum_core.figures.wrapping import text_width, wrapped
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.text import one_line

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

SMALLEST_SCALE, LARGEST_SCALE = 0.48, 0.7
"""Points for a unit of the layout. At the smallest, a card still holds its caption."""
PAGE_HEIGHT = 8.3 * POINTS_PER_INCH
"""What a page has room for, above the legend and a caption."""
NARROWEST = 220
"""Points that the legend needs."""
CAPTION_HEIGHT = 21
LEGEND_PROBABILITIES = (0.1, 0.5, 1.0)
BEZIER = (Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4)


def model_figure(
    structure: "Structure",
    vocabulary: Sequence[Label] = (),
    width: float | None = None,
    progress: Progress = silent,
) -> PaperFigure:
    """It is narrower than `width` where the model is small, and wider where its patterns are too many."""
    width = width or PAGE
    points = width * POINTS_PER_INCH
    layout = ModelLayout(structure, points / SMALLEST_SCALE)
    scale = max(min(points / layout.width, PAGE_HEIGHT / layout.height, LARGEST_SCALE), SMALLEST_SCALE)
    across = max(layout.width, min(points, NARROWEST) / scale)
    colours = told_apart([label_colour(pattern.label, vocabulary) for pattern in structure.patterns])
    artist = FrameArtist(layout.means, background=PAPER)
    inches = scale / POINTS_PER_INCH
    with paper_figure(across * inches, layout.height * inches + 0.3) as figure:
        add_legend(figure, _legend(scale), "Transition probability; → enters or leaves the pattern")
        canvas = add_canvas(figure, across, layout.height)
        names = _draw_patterns(canvas, layout, across, colours)
        for number, (name, colour) in enumerate(zip(names, colours, strict=True)):
            progress(0.7 * number / len(colours), "Drawing the model")
            _draw_band(canvas, layout, number, name, colour)
            for place, caption in _captions(canvas, structure, number).items():
                _draw_card(canvas, layout, place, caption, colour, artist)
    if round(figure.get_figwidth() - width, 2) > 0:
        figure.cautions = (
            f"A row of {len(colours)} patterns makes the diagram {figure.get_figwidth() / width:.1f} times "
            "as wide as the page or column, where its type would be too small: choose fewer patterns.",
        )
    return figure


def _legend(scale: float) -> dict[str, Artist]:
    entries: dict[str, Artist] = {}
    for probability in LEGEND_PROBABILITIES:
        width, opacity = arrow_weight(probability)
        entries[f"{probability:g}"] = Line2D([], [], color=INK, linewidth=width * scale, alpha=opacity)
    return entries


def _draw_arrows(canvas: Axes, arrows: Iterable[Arrow]) -> None:
    for arrow in arrows:
        width, opacity = arrow_weight(arrow.probability)
        colour = mixed(PAPER, INK, opacity)
        thickness = width * points_per_unit(canvas)
        # Likelier arrows lie on top, and all of them under the cards.
        layer = arrow.probability / 2
        curve = Path(arrow.curve, BEZIER)
        canvas.add_artist(PathPatch(curve, fill=False, color=colour, linewidth=thickness, zorder=layer))
        canvas.add_artist(Polygon(arrow.head, color=colour, linewidth=0, zorder=layer))


def _draw_box(canvas: Axes, box: Rect, radius: float, fill: str, edge: str) -> None:
    rounded = f"round,pad=0,rounding_size={radius}"
    canvas.add_artist(
        FancyBboxPatch(box[:2], *box[2:], rounded, facecolor=fill, edgecolor=edge, linewidth=0.8)
    )


def _write(canvas: Axes, text: str, middle: tuple[float, float], room: float, colour: str = INK) -> None:
    line = fitted(text, room * points_per_unit(canvas) / POINTS_PER_INCH)
    canvas.text(*middle, line, size=SMALL_TYPE_SIZE, color=colour, ha="center", va="center_baseline")


def _all_fit(canvas: Axes, texts: Iterable[str], room: float) -> bool:
    return all(text_width(text, SMALL_TYPE_SIZE) <= room * points_per_unit(canvas) for text in texts)


def _draw_patterns(canvas: Axes, layout: ModelLayout, across: float, colours: list[str]) -> list[str]:
    """Returns the names for the bands. Where the labels are too long for the nodes, both bear numbers."""
    canvas.text(4, TOP_BAND / 2, "Patterns", size=SMALL_TYPE_SIZE, color=MUTED, va="center_baseline")
    _draw_arrows(canvas, layout.pattern_arrows(across))
    boxes = layout.pattern_boxes(across)
    names = on_nodes = [pattern.label for pattern in layout.structure.patterns]
    if not _all_fit(canvas, names, boxes[0].width - 4):
        on_nodes = [str(number + 1) for number in range(len(names))]
        names = [f"{number}: {name}" for number, name in zip(on_nodes, names, strict=True)]
    for text, box, colour in zip(on_nodes, boxes, colours, strict=True):
        _draw_box(canvas, box, NODE / 2, mixed(colour, PAPER, 0.45), colour)
        _write(canvas, text, box.middle, box.width - 4)
    return names


def _draw_band(canvas: Axes, layout: ModelLayout, number: int, name: str, colour: str) -> None:
    band = layout.bands[number]
    if band.x == 0:
        canvas.axhline(band.y, color=RULE, linewidth=0.5)
    canvas.add_artist(Rectangle(band[:2], 4, band.height, color=colour, linewidth=0))
    share = share_text(layout.structure.patterns[number].share)
    if _all_fit(canvas, [name], LEFT - GAP):
        lines, rotation = [one_line(name), share, "of time"], 0
    else:
        room = (band.height - 6) * points_per_unit(canvas)
        lines, rotation = [*wrapped(name, room, SMALL_TYPE_SIZE, most=2), f"{share} of time"], 90
    middle = band.x + LEFT / 2 + 1, band.middle[1]
    canvas.text(*middle, "\n".join(lines), size=SMALL_TYPE_SIZE, rotation=rotation, ha="center", va="center")
    _draw_arrows(canvas, layout.substate_arrows(number))


def _captions(canvas: Axes, structure: "Structure", number: int) -> dict[int, str]:
    """By place. The band names the pattern, so a long name gives way to the sub-states' numbers."""
    pattern = structure.patterns[number]
    states = {place: structure.substates[place] for place in pattern.substates}
    in_full = {place: substate_caption(state, state.label) for place, state in states.items()}
    if _all_fit(canvas, in_full.values(), CARD_WIDTH - 4):
        return in_full
    return {
        place: substate_caption(state, state.label.removeprefix(pattern.label).lstrip("."))
        for place, state in states.items()
    }


def _draw_card(
    canvas: Axes, layout: ModelLayout, place: int, caption: str, colour: str, artist: FrameArtist
) -> None:
    state, card = layout.structure.substates[place], layout.cards[place]
    _draw_box(canvas, card, 6, PAPER, line_colour(colour))
    _write(canvas, caption, (card.middle[0], card.bottom - CAPTION_HEIGHT / 2), card.width - 2)
    room = CARD_HEIGHT - CAPTION_HEIGHT
    if state.pose is None:
        _write(canvas, "not seen", (card.middle[0], card.y + room / 2), card.width, MUTED)
        return
    height = min(room - 2, (card.width - 4) / artist.aspect)
    shape = artist.shape(
        place, card.middle[0] - height * artist.aspect / 2, card.y + (room - height) / 2 + 1, height
    )
    draw_frame(canvas, shape)
