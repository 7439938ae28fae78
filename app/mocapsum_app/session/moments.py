"""Poses and stretches that belong to no lane: the user's examples, and the matches of a search."""

from pathlib import Path

from mocapsum_core.project.model import Segment


class Moment(Segment, frozen=True):
    """Rows of any take; a pose is one row. It is shown and visited, but never edited or judged."""

    file: Path | None = None
    """The first file of its take; None for the open take."""
    is_example: bool = False
