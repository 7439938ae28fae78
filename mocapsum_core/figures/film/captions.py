"""The words over a clip: the count, the labels, and how it is shown."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.sheet import INK, PAPER, Box, Sheet, Text
from mocapsum_core.figures.wrapping import shortened, text_width
from mocapsum_core.patterns.titles import figure_title, step_title
from mocapsum_core.project.beats import bar_and_count, place_of
from mocapsum_core.project.model import Lane, Mark, Segment, caption_of
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label

SOFT, COUNT_ONE = "#c9d2de", "#ffc94d"


@dataclass(frozen=True)
class Caption:
    count: int | None
    heading: str
    detail: str
    remarks: tuple[str, ...]
    """At most two, such as the speed."""


def count_at(beats: Beats, position: float) -> int | None:
    """The count that sounded last, so that the number changes on the beat. None in a break."""
    number = bisect_right(beats.indices, position) - 1
    if number < 0 or bar_and_count(beats, int(position)) is None:
        return None
    return place_of(beats, number)[1]


def labels_between(
    lanes: Sequence[Lane], start: int, row: int, vocabulary: Sequence[Label], dancer: str
) -> tuple[str, str]:
    """The names of the segments at `row`, and of each lane's latest mark from `start` on."""
    names = {label.code: label.name for label in vocabulary if label.name}

    def name_of(item: Mark | Segment) -> str:
        title = item.label
        if isinstance(item, Segment):
            title = step_title(figure_title(title))
        name = names.get(item.label, title) + caption_of(item).removeprefix(item.label)
        return f"{dancer_title(item.dancer)}: {name}" if item.dancer and not dancer else name

    said: dict[str, list[str]] = {"segments": [], "marks": []}
    for lane in lanes:
        items = lane.between(row if lane.kind == "segments" else start, row + 1)
        shown = [item for item in items if not dancer or item.dancer in ("", dancer)]
        said[lane.kind] += map(name_of, shown[-1:])
    segments, marks = (" · ".join(dict.fromkeys(words)) for words in said.values())
    return segments, marks


def caption_sheet(caption: Caption, width: int, height: int, has_counts: bool) -> Sheet:
    """A dark band. The count keeps its place through a break, so that the labels do not jump."""
    sheet = Sheet(width, height, [Box(0, 0, width, height, INK)])
    margin = 0.2 * height
    left = 1.35 * height if has_counts else margin
    if caption.count is not None:
        colour = COUNT_ONE if caption.count == 1 else PAPER
        count = Text(left / 2, 0.82 * height, str(caption.count), 0.86 * height, colour, True, "middle")
        sheet.shapes.append(count)
    small = 0.21 * height
    for remark, baseline in zip(caption.remarks, (0.42, 0.8), strict=False):
        sheet.shapes.append(Text(width - margin, baseline * height, remark, small, SOFT, anchor="end"))
    remarks_width = max((text_width(remark, small) + margin for remark in caption.remarks), default=0)
    room = width - margin - remarks_width - left
    lines = ((caption.heading, 0.45, 0.38, PAPER, True), (caption.detail, 0.85, 0.32, SOFT, False))
    for words, baseline, share, colour, bold in lines:
        if words:
            # Long words shrink somewhat before they are cut.
            fitting = (
                0.99 * room / max(text_width(shortened(words, 2 * room, share * height, bold), 1, bold), 1)
            )
            size = max(min(share * height, fitting), 0.7 * share * height)
            text = shortened(words, room, size, bold)
            sheet.shapes.append(Text(left, baseline * height, text, size, colour, bold))
    return sheet


def tag_sheet(name: str, width: int, height: int) -> Sheet:
    """Whose performance a panel shows."""
    size = 0.62 * height
    text = shortened(name, width - height, size)
    return Sheet(
        width, height, [Box(0, 0, width, height, INK), Text(height / 2, 0.72 * height, text, size, PAPER)]
    )
