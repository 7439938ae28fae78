"""Two aligned performances: the map between their times, how much they differ, and who is late."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from mocapsum_core.errors import MocapError
from mocapsum_core.figures.plots.paper import (
    LINE_COLOURS,
    PAGE,
    POINTS_PER_INCH,
    SMALL_TYPE_SIZE,
    TYPE_SIZE,
    PaperFigure,
    fitted,
    paper_figure,
)
from mocapsum_core.figures.plots.time_axis import TimeAxis
from mocapsum_core.figures.sheet import INK, MUTED
from mocapsum_core.figures.wrapping import wrapped
from mocapsum_core.recording import Rows

if TYPE_CHECKING:
    from mocapsum_core.matching.alignment.differences import Difference, Differences
    from mocapsum_core.matching.alignment.excerpt import Excerpt
    from mocapsum_core.matching.alignment.result import Alignment

MOST_NAMED = 3
"""Of the largest differences."""
MAP_INCHES, DIFFERENCE_INCHES, LATENESS_INCHES = 1.7, 1.2, 0.9
LINE_INCHES = 1.3 * SMALL_TYPE_SIZE / POINTS_PER_INCH
LEAST_LATENESS_S = 0.1
"""The axis reaches at least this far, or the noise of two equal performances would fill it."""
BLUE, VERMILION, GREEN = LINE_COLOURS[:3]


def alignment_figure(
    alignment: "Alignment", differences: "Differences", rows: Rows | None = None, width: float | None = None
) -> PaperFigure:
    """Along our time; without `rows`, over all that was aligned."""
    width = width or PAGE
    ours, theirs = alignment.ours, alignment.theirs
    if not np.isfinite(alignment.to_positions).any():
        raise MocapError("The two are not the same dance, so there is no alignment to draw.")
    time = TimeAxis.of(ours.take.clock, rows or (ours.start, ours.stop))
    named = [each for each in differences.largest if time.start <= each.index < time.stop][:MOST_NAMED]
    room = (width - 0.2) * POINTS_PER_INCH
    lines = [
        line
        for rank, each in enumerate(named, 1)
        for line in wrapped(f"({rank}) {each.sentence}", room, SMALL_TYPE_SIZE, most=3)
    ]
    heights = (MAP_INCHES, DIFFERENCE_INCHES, LATENESS_INCHES)
    with paper_figure(width, sum(heights) + 0.6 + LINE_INCHES * len(lines)) as figure:
        of_map, of_difference, of_lateness = figure.subplots(3, sharex=True, height_ratios=heights)
        _draw_map(of_map, alignment, time)
        of_map.set_ylabel(f"Time in\n{_name(theirs, ours, 'the other take', MAP_INCHES - 0.3)} (s)")
        _draw_difference(of_difference, differences, named, time)
        of_lateness.axhline(0, color=MUTED, linewidth=0.5)
        of_lateness.plot(*time.line(differences.lateness_s), color=GREEN)
        reach = max(LEAST_LATENESS_S, *np.abs(of_lateness.get_ylim()))
        of_lateness.set(ylim=(-reach, reach), ylabel="Late by (s)")
        time.label(of_lateness, f"Time in {_name(ours, theirs, 'this take', width - 1.6)}")
        figure.align_ylabels()
        if lines:
            figure.supxlabel("\n".join(lines), x=0.1 / width, ha="left", size=SMALL_TYPE_SIZE)
    return figure


def _name(one: "Excerpt", other: "Excerpt", otherwise: str, inches: float) -> str:
    """What tells it from the other: its take's name, its dancer or its range."""
    name = one.take.name
    if one.take.content_hash == other.take.content_hash:
        clock = one.take.clock
        frames = f"frames {clock.frame_at(one.start)}–{clock.frame_at(one.stop - 1)}"
        name = frames if one.dancers == other.dancers else " and ".join(one.dancers)
    elif name == other.take.name:
        name = otherwise
    return fitted(name, inches, TYPE_SIZE)


def _draw_map(axes: Axes, alignment: "Alignment", time: TimeAxis) -> None:
    their_clock = alignment.theirs.take.clock
    matched = np.isfinite(alignment.to_positions)
    their_times = np.where(matched, their_clock.times_at(np.nan_to_num(alignment.to_positions)), np.nan)
    times, to_times = time.line(their_times)
    axes.plot(
        times,
        to_times,
        color=BLUE,
        linewidth=1.2,
        label="Matched, mirrored" if alignment.mirrored else "Matched",
    )
    if len(known := np.flatnonzero(np.isfinite(to_times))):
        start = float(times[known[0]]), float(to_times[known[0]])
        axes.axline(start, slope=1, color=MUTED, linestyle=":", linewidth=0.7, label="Same tempo")
    pins = np.array(alignment.pins, int).reshape(-1, 2)
    if len(pins := pins[time.apart(pins[:, 0])]):
        places = time.clock.times_at(pins[:, 0]), their_clock.times_at(pins[:, 1])
        axes.plot(*places, "D", color=INK, markersize=2.5, label="Pin")
    # A map only rises, so this corner is always empty.
    axes.legend(loc="lower right")


def _draw_difference(
    axes: Axes, differences: "Differences", named: list["Difference"], time: TimeAxis
) -> None:
    axes.plot(*time.line(differences.amount), color=VERMILION)
    for rank, each in enumerate(named, 1):
        place = time.clock.time_at(each.index), float(differences.amount[each.index])
        axes.plot(*place, "o", color=INK, markersize=2.5)
        axes.annotate(
            f"({rank})", place, (0, 3), textcoords="offset points", ha="center", size=SMALL_TYPE_SIZE
        )
    axes.set(ylim=(0, 1.15 * axes.get_ylim()[1]), ylabel=f"Difference,\nRMS ({differences.unit})")
