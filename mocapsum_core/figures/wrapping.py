"""Measuring text, and breaking it into lines that fit."""

from collections.abc import Sequence

from mocapsum_core.figures.fonts import EM
from mocapsum_core.figures.shaping import Cluster, clusters_of, is_right_to_left
from mocapsum_core.util.text import one_line

LONGEST_LINE = 500
"""More characters than fit across a page, so that the rest of a very long text is never shaped."""
LEFT_TO_RIGHT_MARK, RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"


def text_width(text: str, size: float, bold: bool = False) -> float:
    """The width of `text` on one line."""
    return size / EM * sum(cluster.advance for cluster in clusters_of(one_line(text), bold))


def wrapped(text: str, width: float, size: float, bold: bool = False, most: int = 1) -> list[str]:
    """`text` in at most `most` lines no wider than `width`, ending in an ellipsis if it was cut."""
    text = one_line(text)[: most * LONGEST_LINE]
    room = width / size * EM
    rest = clusters_of(text, bold)
    lines: list[str] = []
    while rest:
        count = _fitting(rest, room)
        if count < len(rest) and len(lines) == most - 1:
            count = _fitting(rest, room - text_width("…", EM, bold))
            lines.append(_joined(rest[:count]) + "…")
            break
        if count < len(rest):
            count = next((place + 1 for place in range(count, 0, -1) if rest[place].text == " "), count)
        lines.append(_joined(rest[:count]))
        rest = rest[count:]
    return lines[:1] + [_running_like(text, line) for line in lines[1:]]


def shortened(text: str, width: float, size: float, bold: bool = False) -> str:
    """`text` on one line no wider than `width`."""
    return "".join(wrapped(text, width, size, bold))


def _fitting(clusters: Sequence[Cluster], room: float) -> int:
    """How many of the first clusters fit; at least one."""
    for count, cluster in enumerate(clusters):
        room -= cluster.advance
        if room < 0:
            return max(count, 1)
    return len(clusters)


def _joined(clusters: Sequence[Cluster]) -> str:
    return "".join(cluster.text for cluster in clusters).strip()


def _running_like(paragraph: str, line: str) -> str:
    """A line keeps the direction of its paragraph, even if it begins with a word of another script."""
    if is_right_to_left(line) == is_right_to_left(paragraph):
        return line
    return (RIGHT_TO_LEFT_MARK if is_right_to_left(paragraph) else LEFT_TO_RIGHT_MARK) + line
