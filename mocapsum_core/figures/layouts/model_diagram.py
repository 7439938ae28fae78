"""The two-level model, as in Figure 6 of the pattern paper: the patterns, then each one's sub-states.

Lengths are the window's pixels, with y down.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure, SubstateNode

LEFT, GAP, ARCH = 72, 18, 24
NODE, CARD_WIDTH, CARD_HEIGHT = 28, 80, 96
PITCH = CARD_WIDTH + GAP
TOP_BAND, CARD_ROW = NODE + 3 * ARCH + 8, CARD_HEIGHT + 2 * ARCH + 6
CLEARANCE = 2
"""Between an arrow and its box."""
BARB, BARB_ANGLE = 8, math.radians(26)
FAINTEST = 0.02
"""Less likely transitions are not drawn."""


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height


class Arrow(NamedTuple):
    curve: Array
    """(4, 2): a cubic Bézier curve."""
    probability: float

    @property
    def head(self) -> Array:
        """(3, 2): the tip and both barbs."""
        tip = self.curve[-1]
        t = 0.9
        behind = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ self.curve - tip
        angles = math.atan2(behind[1], behind[0]) + np.array([-BARB_ANGLE, BARB_ANGLE])
        return np.vstack([tip, tip + BARB * np.column_stack([np.cos(angles), np.sin(angles)])])


def arrow_weight(probability: float) -> tuple[float, float]:
    """The width and the opacity: likelier transitions are heavier."""
    return 1 + 1.6 * probability, min(0.3 + 0.6 * probability, 1)


def share_text(share: float) -> str:
    """Only a pattern that never occurs has 0% of the time."""
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def substate_caption(state: "SubstateNode", name: str) -> str:
    """With an arrow before it where the pattern is entered, and after it where the pattern is left."""
    enters = "→ " if state.entry >= FAINTEST else ""
    leaves = " →" if state.exit >= FAINTEST else ""
    return enters + name + leaves


def take_of(recording: Recording, frames: Array) -> Recording:
    """The recording with other frames in place of its own, so that they can be drawn alike."""
    unfilmed = replace(recording, video=None, frame_times=None)
    if recording.kind == "points":
        return replace(unfilmed, positions=frames)
    pointless = replace(unfilmed, positions=np.zeros((len(frames), 0, 3), np.float32))
    if recording.kind == "features":
        return replace(pointless, features=frames)
    return replace(pointless, images=frames)


class ModelLayout:
    """A band for the patterns, then one for each pattern's cards.

    Each has one row, and lies under the last. On a page that is only `room` wide, long bands take several
    rows, and short ones stand side by side.

    Attributes
    ----------
    means : Recording
        Its frames are the sub-states' mean poses.
    bands : list of Rect
        One for each pattern.
    cards : dict of int to Rect
        By place in `structure.substates`.
    """

    def __init__(self, structure: "Structure", room: float | None = None) -> None:
        self.structure = structure
        blank = np.nan * next(state.pose for state in structure.substates if state.pose is not None)
        poses = [blank if state.pose is None else state.pose for state in structure.substates]
        self.means = take_of(structure.take, np.stack(poses))
        self.width = LEFT + len(structure.patterns) * (NODE + GAP)
        # Where the patterns alone need more than the page, the bands may use that too.
        room = room and max(room, self.width)
        self.height = TOP_BAND
        self.bands: list[Rect] = []
        self.cards: dict[int, Rect] = {}
        for pattern in structure.patterns:
            self._add_band(pattern.substates, room)

    def _add_band(self, places: tuple[int, ...], room: float | None) -> None:
        rows = math.ceil(len(places) / max((room - LEFT) // PITCH, 1)) if room else 1
        in_a_row = math.ceil(len(places) / rows)
        band = Rect(0, self.height, LEFT + in_a_row * PITCH, rows * CARD_ROW)
        if room and self.bands and self.bands[-1].right + band.width <= room:
            band = band._replace(x=self.bands[-1].right, y=self.bands[-1].y)
        for number, place in enumerate(places):
            row, column = divmod(number, in_a_row)
            top = band.y + row * CARD_ROW + (CARD_ROW - CARD_HEIGHT) / 2
            self.cards[place] = Rect(band.x + LEFT + column * PITCH, top, CARD_WIDTH, CARD_HEIGHT)
        self.bands.append(band)
        self.width = max(self.width, math.ceil(band.right))
        self.height = max(self.height, math.ceil(band.bottom))

    def pattern_boxes(self, width: float) -> list[Rect]:
        """They spread over `width`, which is at least the layout's own."""
        count = len(self.structure.patterns)
        pitch = min((width - LEFT) / count, PITCH)
        return [
            Rect(LEFT + place * pitch, (TOP_BAND - NODE) / 2, pitch - GAP, NODE) for place in range(count)
        ]

    def pattern_arrows(self, width: float) -> list[Arrow]:
        return _arrows(self.pattern_boxes(width), self.structure.pattern_transitions, 1.5 * ARCH)

    def substate_arrows(self, pattern: int) -> list[Arrow]:
        places = list(self.structure.patterns[pattern].substates)
        probabilities = self.structure.substate_transitions[np.ix_(places, places)]
        return _arrows([self.cards[place] for place in places], probabilities, ARCH)


def _arrows(boxes: list[Rect], probabilities: Array, highest: float) -> list[Arrow]:
    in_a_row = sum(box.y == boxes[0].y for box in boxes)
    arrows = []
    for source, target in np.argwhere(probabilities >= FAINTEST).tolist():
        if source == target:
            continue
        if boxes[source].y == boxes[target].y:
            far = (abs(target - source) - 1) / max(in_a_row - 2, 1)
            curve = _arch(boxes[source], boxes[target], far, highest)
        else:
            curve = _between_rows(boxes[source], boxes[target])
        arrows.append(Arrow(curve, float(probabilities[source, target])))
    return arrows


def _arch(source: Rect, target: Rect, far: float, highest: float) -> Array:
    """Over the boxes to the right, and under them to the left. `far` runs from 0 for neighbours to 1."""
    way = 1 if target.x > source.x else -1
    y = source.y - CLEARANCE if way > 0 else source.bottom + CLEARANCE
    inset = way * source.width * 0.3 * (1 - far)
    start, end = source.middle[0] + inset, target.middle[0] - inset
    lifted = y - way * highest * (0.6 + 0.65 * far**0.5)
    return np.array([(start, y), (start, lifted), (end, lifted), (end, y)])


def _between_rows(source: Rect, target: Rect) -> Array:
    """Those that go down lie a little to the left of those that go up."""
    way = 1 if target.y > source.y else -1
    start_y = source.bottom + CLEARANCE if way > 0 else source.y - CLEARANCE
    end_y = target.y - CLEARANCE if way > 0 else target.bottom + CLEARANCE
    start, end = (box.middle[0] - way * 0.1 * box.width for box in (source, target))
    pull = way * 1.8 * ARCH
    return np.array([(start, start_y), (start, start_y + pull), (end, end_y - pull), (end, end_y)])
