"""Measures over time, with a lane's marks or segments."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import LABEL_COLOURS, label_colour
from mocapsum_core.figures.plots.paper import (
    PAGE,
    POINTS_PER_INCH,
    SMALL_TYPE_SIZE,
    PaperFigure,
    add_legend,
    fitted,
    paper_figure,
    told_apart,
    uncrowded,
)
from mocapsum_core.figures.plots.time_axis import TimeAxis, draw_uprights
from mocapsum_core.figures.sheet import INK, MUTED
from mocapsum_core.figures.wrapping import text_width, wrapped
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Clock, Rows
from mocapsum_core.util.arrays import Array

MOST_PANELS = 24
PANEL_INCHES, AXIS_INCHES = 0.95, 0.8
"""A panel's height, and about the width of the axis at its left."""
SIDE_COLOURS = {"left": "#e69f00", "right": "#0060a0", "": INK}
"""As on the mannequin, the left is the lighter, which survives grey print."""
MOST_UPRIGHTS = 150
"""More marks would hide the curves, and are ticks along the top instead."""
MOST_SEGMENT_LABELS = len(LABEL_COLOURS)
"""With more, colours could not tell them apart, and all segments are alike."""
SEGMENT_OPACITY = 0.22
LONGEST_LABEL = 0.9
"""Inches."""
_SIDE = re.compile(r"\b(left|right) ", re.IGNORECASE)

Item = TypeVar("Item")


class Named(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def unit(self) -> str: ...


class Valued(Named, Protocol):
    @property
    def values(self) -> Array:
        """One for each row of the take, NaN where there is none."""


class Curve(NamedTuple):
    title: str
    unit: str
    values: Array


def by_quantity(items: Iterable[tuple[Named, Item]]) -> dict[tuple[str, str], dict[str, Item]]:
    """By title and unit, then by side: the left and right of a quantity share a panel."""
    groups: dict[tuple[str, str], dict[str, tuple[str, Item]]] = {}
    for named, item in items:
        sides = _SIDE.findall(named.title)
        side, title = (sides[0].lower(), _SIDE.sub("", named.title)) if len(sides) == 1 else ("", named.title)
        groups.setdefault((title, named.unit), {})[side] = named.title, item
    panels = {}
    for (title, unit), members in groups.items():
        if members.keys() == {"left", "right"}:
            panels[title, unit] = {side: item for side, (_, item) in members.items()}
        else:
            panels |= {(own_title, unit): {"": item} for own_title, item in members.values()}
    return panels


def label_quantity(axes: Axes, title: str, unit: str, inches: float) -> None:
    """On the y axis, in lines no longer than `inches`. The unit is never cut off."""
    room = inches * POINTS_PER_INCH
    lines = wrapped(title, room, SMALL_TYPE_SIZE, most=3) or [""]
    if unit:
        bracketed = f"({fitted(unit, inches)})"
        joined = f"{lines[-1]} {bracketed}"
        lines = [*lines[:-1], joined] if text_width(joined, SMALL_TYPE_SIZE) <= room else [*lines, bracketed]
    axes.set_ylabel("\n".join(lines), size=SMALL_TYPE_SIZE)


def side_entries(sides: Iterable[str]) -> list[tuple[str, Artist]]:
    return [
        (side.title(), Line2D([], [], color=SIDE_COLOURS[side], linewidth=1.5))
        for side in sorted(set(sides) - {""})
    ]


def say_no_values(axes: Axes) -> None:
    axes.text(0.5, 0.5, "no values", transform=axes.transAxes, color=MUTED, ha="center", va="center")
    axes.tick_params(left=False, labelleft=False)


def curves_figure(
    curves: Sequence[Valued],
    clock: Clock,
    lane: Lane | None = None,
    rows: Rows | None = None,
    vocabulary: Sequence[Label] = (),
    width: float | None = None,
) -> PaperFigure:
    width = width or PAGE
    panels = by_quantity((curve, curve.values) for curve in curves)
    if not panels:
        raise MocapError("There is no measure to draw: choose one first.")
    if len(panels) > MOST_PANELS:
        raise MocapError(
            f"A figure holds {MOST_PANELS} panels, and these measures need {len(panels)}: choose fewer."
        )
    time = TimeAxis.of(clock, rows)
    with paper_figure(width, 0.9 + PANEL_INCHES * len(panels)) as figure:
        stack = list(figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0])
        for axes, ((title, unit), sides) in zip(stack, panels.items(), strict=True):
            lines = {side: time.line(values) for side, values in sides.items()}
            for side, line in lines.items():
                axes.plot(*line, color=SIDE_COLOURS[side], linewidth=0.8)
            if all(np.isnan(values).all() for _, values in lines.values()):
                say_no_values(axes)
            label_quantity(axes, title, unit, PANEL_INCHES - 0.05)
        time.label(stack[-1])
        figure.align_ylabels()
        entries = side_entries(side for sides in panels.values() for side in sides)
        if lane and lane.kind == "marks":
            entries += _draw_marks(stack, lane, time, width - AXIS_INCHES)
        elif lane:
            entries += _draw_segments(stack, lane, time, width - AXIS_INCHES, vocabulary)
        add_legend(figure, entries)
    return figure


def _draw_marks(stack: list[Axes], lane: Lane, time: TimeAxis, inches: float) -> list[tuple[str, Artist]]:
    marks = [mark for mark in lane.standing() if time.start <= mark.index < time.stop]
    if not marks:
        return []
    rows = np.array([mark.index for mark in marks])
    times = time.times_apart(rows)
    if len(times) > MOST_UPRIGHTS * inches / PAGE:
        top = stack[0].get_xaxis_transform()
        stack[0].plot(
            times, np.full(len(times), 1.04), "|", color=MUTED, mew=0.4, transform=top, clip_on=False
        )
    else:
        for axes in stack:
            draw_uprights(axes, times)
        _name_moments(stack[0], time.clock.times_at(rows), [mark.label for mark in marks], inches)
    return [(lane.name, Line2D([], [], linestyle="", marker="|", markersize=7, color=MUTED, mew=0.6))]


def _name_moments(axes: Axes, times: Array, labels: list[str], inches: float) -> None:
    """Above the axes: level if all have room, and otherwise upright, without those that would overlap."""
    start, stop = axes.get_xlim()
    named = [
        (time, fitted(label, LONGEST_LABEL))
        for time, label in zip(times.tolist(), labels, strict=True)
        if label
    ]
    if not named:
        return
    seconds_a_point = (stop - start) / (inches * POINTS_PER_INCH)
    widest = max(text_width(label, SMALL_TYPE_SIZE) for _, label in named)
    is_level = np.diff([time for time, _ in named]).min(initial=np.inf) > (widest + 2) * seconds_a_point
    least_gap = 0 if is_level else SMALL_TYPE_SIZE * seconds_a_point
    shown = [named[number] for number in uncrowded([time for time, _ in named], least_gap)]
    top = axes.secondary_xaxis("top")
    top.set_xticks(*zip(*shown, strict=True), rotation=0 if is_level else 90)
    top.tick_params(length=2, pad=1)
    top.spines["top"].set_visible(False)
    if not is_level and (figure := axes.get_figure(root=True)):
        figure.set_figheight(figure.get_figheight() + widest / POINTS_PER_INCH)


def _draw_segments(
    stack: list[Axes], lane: Lane, time: TimeAxis, inches: float, vocabulary: Sequence[Label]
) -> list[tuple[str, Artist]]:
    segments = [each for each in lane.standing() if each.stop > time.start and each.start < time.stop]
    if len({segment.label for segment in segments}) > MOST_SEGMENT_LABELS:
        by_label = {"": segments}
    else:
        by_label = {}
        for segment in segments:
            by_label.setdefault(segment.label, []).append(segment)
    edges = time.times_apart(np.array([row for each in segments for row in (each.start, each.stop)], int))
    entries: list[tuple[str, Artist]] = []
    colours = told_apart([label_colour(label, vocabulary) for label in by_label])
    for (label, own), colour in zip(by_label.items(), colours, strict=True):
        spans = time.spans(*np.array([(segment.start, segment.stop) for segment in own]).T)
        # One path for all of a label's segments, which a long take has by the hundred.
        corners = [
            [(start, 0), (start, 1), (start + length, 1), (start + length, 0)] for start, length in spans
        ]
        bands = Path.make_compound_path_from_polys(np.array(corners))
        style = {"facecolor": colour, "alpha": SEGMENT_OPACITY, "linewidth": 0, "zorder": 0}
        for axes in stack:
            axes.add_artist(PathPatch(bands, transform=axes.get_xaxis_transform(), **style))
        entries.append((label or lane.name, Patch(facecolor=colour, alpha=SEGMENT_OPACITY)))
    if len(segments) <= MOST_UPRIGHTS * inches / PAGE:
        for axes in stack:
            draw_uprights(axes, edges)
        middles = [(max(each.start, time.start) + min(each.stop, time.stop) - 1) / 2 for each in segments]
        _name_moments(
            stack[0], time.clock.times_at(np.array(middles)), [each.label for each in segments], inches
        )
    return entries
