"""A small picture of each pose, for the rows of a spreadsheet."""

import io
from collections.abc import Sequence

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.png import write_png
from mocapsum_core.figures.sheet import PAPER, Sheet
from mocapsum_core.project.model import Mark, Segment, shown_row

HEIGHT = 84.0
"""In points."""
DPI = 192
"""Twice a screen's, so that they stay sharp in print."""


def pose_pictures(job: ExportJob, items: Sequence[Mark | Segment]) -> list[bytes]:
    """A PNG for each item, drawn as the storyboard draws it by default."""
    take = job.take
    cleaned = clean(take, job.project.corrections, job.progress) if take.kind == "points" else None
    artist = FrameArtist(take, cleaned=cleaned, background=PAPER)
    pictures = []
    for item in job.each(items, "Drawing poses"):
        pose = artist.shape(shown_row(item), 0, 0, HEIGHT)
        png = io.BytesIO()
        write_png(Sheet(HEIGHT * artist.aspect, HEIGHT, [pose]), png, DPI)
        pictures.append(png.getvalue())
    return pictures
