"""Which frame stands for an item."""

from mocapsum_core.project.model import Mark, Segment


def shown_row(item: Mark | Segment) -> int:
    """The frame that stands for an item: a segment's middle."""
    return (item.start + item.stop - 1) // 2
