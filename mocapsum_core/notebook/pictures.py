"""The sheets that show a take, a lane or a result: a heading, a few poses and a timeline.

Each holds a bounded number of shapes, so an hour is drawn as quickly as a minute.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mocapsum_core.cleaning.pipeline import Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import motion_curve
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import INK, MUTED, Sheet, Text
from mocapsum_core.figures.storyboard import Storyboard
from mocapsum_core.figures.timeline import WIDTH, timeline_sheet
from mocapsum_core.figures.wrapping import shortened, wrapped
from mocapsum_core.notebook.contents import context_of, lanes_in
from mocapsum_core.project.context import Context
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.recording import Clock, Recording, format_time
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.arrays import runs

if TYPE_CHECKING:
    from mocapsum_core.evaluation.comparison import Comparison
    from mocapsum_core.patterns.summary import Summary

POSE_ROWS, MOST_LANES, MOST_WARNINGS = 2, 12, 4
MOST_CLEANED_VALUES = 1_500_000
"""A larger take is drawn as captured and without its motion, since cleaning it takes too long."""
SUMMARY_HEIGHT = 800.0
WARNING = "#8a5a00"


def sheets_of(value: Any) -> list[Sheet]:
    """To stand below each other, at one width. Empty for what has no picture."""
    context = context_of(value)
    lanes = lanes_in(value)
    warnings = getattr(value, "warnings", ())
    if context is None:
        return [] if lanes is None else _without_take(lanes, warnings)
    if isinstance(value, Recording | OpenTake):
        return _take(context, lanes or [], getattr(value, "notices", ()))
    if isinstance(value, Cleaned):
        return _faults(context, value)
    match type(value).__name__:
        case "Comparison":
            return [_disagreements(context, value)]
        case "Summary" if value.figures:
            return _summary(context, value)
    return [] if lanes is None else _lanes(context, lanes, warnings)


def _heading(title: str, facts: Sequence[str], warnings: Sequence[str] = ()) -> Sheet:
    lines = [(line, MUTED) for line in wrapped(" · ".join(filter(None, facts)), WIDTH, 9, most=2)]
    for warning in warnings[:MOST_WARNINGS]:
        lines += [(line, WARNING) for line in wrapped(warning, WIDTH, 9, most=3)]
    if len(warnings) > MOST_WARNINGS:
        lines.append((f"There are {len(warnings) - MOST_WARNINGS} more warnings.", WARNING))
    sheet = Sheet(
        WIDTH, 17 + 13 * len(lines), [Text(0, 12, shortened(title, WIDTH, 12, True), 12, INK, True)]
    )
    sheet.shapes += [Text(0, 26 + 13 * at, line, 9, colour) for at, (line, colour) in enumerate(lines)]
    return sheet


def _about(lanes: Sequence[Lane]) -> tuple[str, str]:
    """A title, and how much there is."""
    if len(lanes) == 1:
        return lanes[0].name, f"{len(lanes[0].standing()):,} {lanes[0].kind}"
    return f"{len(lanes)} lanes", f"the first {MOST_LANES} lanes are shown" * (len(lanes) > MOST_LANES)


def _without_take(lanes: Sequence[Lane], warnings: Sequence[str]) -> list[Sheet]:
    title, amount = _about(lanes)
    last = max((item.stop for lane in lanes for item in lane.standing()), default=0)
    clock = Clock(1, 0, max(last + last // 20, last + 1, 1))
    heading = _heading(title, [amount, "by row, since the take is not known"], warnings)
    return [heading, timeline_sheet(clock, lanes[:MOST_LANES], in_rows=True)]


def _take(context: Context, lanes: Sequence[Lane], notices: Sequence[str]) -> list[Sheet]:
    take = context.recording
    dancers = [dancer.name for dancer in take.body.dancers]
    contents = {
        "points": f"{len(take.point_names)} points",
        "features": f"{len(take.feature_names)} features",
    }
    facts = [
        format_time(take.clock.duration),
        f"{len(take):,} frames at {take.rate:g} Hz",
        contents.get(take.kind, ""),
        ", ".join(dancers) if len(dancers) > 1 else "",
        f"the first {MOST_LANES} of {len(lanes)} lanes" if len(lanes) > MOST_LANES else "",
    ]
    cleaned = _cleaned(context)
    board = _board(context, cleaned)
    rows = sorted({len(take) * (2 * place + 1) // (2 * board.columns) for place in range(board.columns)})
    sheets = [_heading(take.name, facts, [*take.warnings, *notices]), *board.strips(list(map(Mark, rows)))]
    return sheets + ([_timeline(context, lanes, cleaned)] if lanes or cleaned else [])


def _lanes(context: Context, lanes: Sequence[Lane], warnings: Sequence[str]) -> list[Sheet]:
    title, amount = _about(lanes)
    cleaned = _cleaned(context) if context.has_motion else None
    sheets = [_timeline(context, lanes, cleaned)]
    which = "" if context.has_motion else "without poses, since the take is no longer open"
    if context.has_motion and len(lanes) == 1 and lanes[0].standing():
        board = _board(context, cleaned)
        items, which = _posed(lanes[0], POSE_ROWS * board.columns)
        sheets += map(board.sheet, board.pages([lanes[0].with_items(items)]))
    return [_heading(title, [context.recording.name, amount, which], warnings), *sheets]


def _posed(lane: Lane, most: int) -> tuple[list[Any], str]:
    """The items whose poses are drawn, and in words which those are."""
    items = lane.standing()
    if len(items) <= most:
        return items, ""
    firsts = {item.label: item for item in reversed(items)}
    if 1 < len(firsts) <= most and "" not in firsts:
        return list(firsts.values()), "the first of each label is drawn"
    if lane.kind == "marks" and all(mark.rank for mark in items):
        return sorted(items, key=lambda mark: mark.rank)[:most], f"the {most} most important are drawn"
    return items[:most], f"the first {most} are drawn"


def _faults(context: Context, cleaned: Cleaned) -> list[Sheet]:
    found = {"Gaps": cleaned.gaps, "Swaps": cleaned.swaps, "Ghosts": cleaned.ghosts}
    spans = {name: [(span.start, span.stop) for span in own] for name, own in found.items()}
    spans["Corrupted stretches"] = [(int(start), int(stop)) for start, stop in runs(cleaned.corrupted)]
    lanes = [
        Lane(name=name, kind="segments", segments=[Segment(*span) for span in own])
        for name, own in spans.items()
    ]
    facts = [f"{len(own):,} {name.lower()}" for name, own in spans.items()]
    return [_heading(f"{context.recording.name}, cleaned", facts), _timeline(context, lanes)]


def _disagreements(context: Context, comparison: "Comparison") -> Sheet:
    matched = [mark for mark, _ in comparison.pairs]
    found = {"Matched": matched, "Missed": comparison.misses, "Extra": comparison.extras}
    return _timeline(context, [Lane(name=name, marks=marks) for name, marks in found.items()])


def _summary(context: Context, summary: "Summary") -> list[Sheet]:
    from mocapsum_core.figures.summary import SummaryBoard
    from mocapsum_core.figures.summary_pages import summary_pages, summary_sheet

    take = context.recording
    artist = FrameArtist(take, View(), _cleaned(context))
    pages = summary_pages(SummaryBoard(take, summary, artist, context.vocabulary), SUMMARY_HEIGHT)
    return [summary_sheet(pages[0], take.name, f"1 / {len(pages)}" if len(pages) > 1 else "", 0)]


def _cleaned(context: Context) -> Cleaned | None:
    take = context.recording
    size = take.positions.size + (0 if take.features is None else take.features.size)
    if take.kind == "images" or size > MOST_CLEANED_VALUES:
        return None
    try:
        return clean(take, context.project.corrections)
    except MocapError:  # a dancer is never seen, but the others can be drawn
        return None


def _board(context: Context, cleaned: Cleaned | None) -> Storyboard:
    take = context.recording
    is_wide = take.kind != "points" or take.video is not None or len(take.body.dancers) > 1
    project = Project(beats=context.beats, vocabulary=context.vocabulary)
    return Storyboard(take, project, View(), cleaned=cleaned, columns=6 if is_wide else 8, bare=True)


def _timeline(context: Context, lanes: Sequence[Lane], cleaned: Cleaned | None = None) -> Sheet:
    take = context.recording
    motion = motion_curve(take, cleaned) if cleaned else None
    return timeline_sheet(take.clock, lanes[:MOST_LANES], context.vocabulary, motion, context.beats)
