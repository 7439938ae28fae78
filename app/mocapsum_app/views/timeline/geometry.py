"""Where things lie on the timeline, in pixels."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor
from typing import Any, Literal

from mocapsum_app.session.curves import ShownCurve
from mocapsum_app.session.footwork import FootRow, LaneFootwork
from mocapsum_app.session.selection import is_drawn
from mocapsum_app.session.session import Session
from mocapsum_core.project.model import Lane, item_start

HEADER_WIDTH = 168
MARGIN = 8
"""Room at either end, so that a mark on the first or last frame is drawn whole."""
RULER_HEIGHT = 22
SUBSTATE_HEIGHT = 8
LANE_HEIGHT = 27
CURVE_HEIGHT = 44
FOOT_HEIGHT = 11
FOOT_NAME_WIDTH = 62
FEET_MARGIN = 3
"""Above and below the rows of a footfall lane."""
REACH = 7
"""How many pixels from a mark or an edge still grab it."""


@dataclass(frozen=True)
class Scale:
    """Rows `start` to `stop` across `width` pixels. Row n covers n to n + 1, and its mark sits midway."""

    start: float
    stop: float
    width: int

    @property
    def pixels_a_row(self) -> float:
        return self.width / (self.stop - self.start)

    @property
    def rows(self) -> tuple[int, int]:
        return floor(self.start), ceil(self.stop)

    def x_of(self, position: float) -> float:
        return HEADER_WIDTH + (position - self.start) * self.pixels_a_row

    def position_at(self, x: float) -> float:
        return self.start + (x - HEADER_WIDTH) / self.pixels_a_row

    def row_at(self, x: float) -> int:
        return floor(self.position_at(x))


@dataclass(frozen=True)
class Band:
    """One horizontal band of the timeline."""

    kind: Literal["motion", "curve", "sound", "beats", "lane"]
    top: int
    height: int
    lane: Lane | None = None
    feet: LaneFootwork | None = None
    """For a lane of footfalls, which has a row for each foot."""
    curve: ShownCurve | None = None

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def foot_top(self, number: int) -> int:
        return self.top + FEET_MARGIN + number * FOOT_HEIGHT

    def foot_at(self, y: float) -> FootRow | None:
        if self.feet is None:
            return None
        number = int((y - self.foot_top(0)) // FOOT_HEIGHT)
        return self.feet.rows[min(max(number, 0), len(self.feet.rows) - 1)]


def lay_out(session: Session, scrolled: int) -> list[Band]:
    bands = [Band("motion", RULER_HEIGHT - scrolled, 38)]
    for curve in session.curves.shown.values():
        bands.append(Band("curve", bands[-1].bottom, CURVE_HEIGHT, curve=curve))
    if session.overlays.waveform:
        bands.append(Band("sound", bands[-1].bottom, 30))
    if session.project.beats.indices:
        bands.append(Band("beats", bands[-1].bottom, 20))
    for lane in session.shown_lanes():
        height = LANE_HEIGHT + SUBSTATE_HEIGHT if lane.substates else LANE_HEIGHT
        if feet := session.footwork.of(lane):
            height = len(feet.rows) * FOOT_HEIGHT + 2 * FEET_MARGIN
        bands.append(Band("lane", bands[-1].bottom, height, lane, feet))
    return bands


def thinned(items: list[Any], scale: Scale, pixels: float, lane: Lane | None = None) -> Iterator[Any]:
    """The visible items, at most one every few pixels, so that the cost does not grow with their number."""
    start, stop = scale.rows
    spacing = pixels / scale.pixels_a_row
    place = max(bisect_left(items, start, key=item_start) - 1, 0)
    while place < len(items) and items[place].start < stop:
        item = items[place]
        place += 1
        if lane is None or is_drawn(lane, item):
            yield item
            if place < len(items) and items[place].start < item.start + spacing:
                place = bisect_left(items, item.start + spacing, place, key=item_start)
                # A long segment must not hide behind a sliver just before it.
                if items[place - 1] is not item and items[place - 1].stop - items[place - 1].start > spacing:
                    place -= 1


@dataclass(frozen=True)
class Hit:
    item: Any
    edge: Literal["start", "stop"] | None = None


def hit_test(lane: Lane, scale: Scale, x: float) -> Hit | None:
    within_reach = lane.between(scale.row_at(x - REACH), scale.row_at(x + REACH) + 1)
    near = [item for item in within_reach if is_drawn(lane, item)]
    if not near:
        return None
    if lane.kind == "marks":
        return Hit(min(near, key=lambda mark: abs(scale.x_of(mark.index + 0.5) - x)))
    row = scale.row_at(x)
    segment = min(near, key=lambda each: max(each.start - row, row - (each.stop - 1)))
    left, right = scale.x_of(segment.start), scale.x_of(segment.stop)
    reach = min(REACH, (right - left) / 3)
    if x - left <= reach:
        return Hit(segment, "start")
    return Hit(segment, "stop" if right - x <= reach else None)
