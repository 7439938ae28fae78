"""Audacity's label tracks: start, end and label on each line, in the seconds of the attached sound."""

import re
from collections.abc import Sequence
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.fields import make_item
from mocapsum_core.exchange.job import GLIMPSED_ROWS, ExportJob, ImportJob
from mocapsum_core.exchange.lanes import lanes_of, row_at_time
from mocapsum_core.exchange.media import sound_first
from mocapsum_core.exchange.tables.csv_file import read_csv
from mocapsum_core.exchange.tables.numbering import counts_beats, without_numbering
from mocapsum_core.exchange.tables.reading import NoHeader
from mocapsum_core.exchange.tables.rows import first_rows
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.util.table import Table
from mocapsum_core.util.text import one_line, read_text

_LABEL = re.compile(r" *(-?\d+[.,]?\d*) *\t *(-?\d+[.,]?\d*) *(?:\t(.*))?")
_FURTHER_TIME = re.compile(r"\d[\d.,:]*\t.*\S")


def write_labels(job: ExportJob) -> list[Path]:
    link = sound_first(with_own_video(job.project.media, job.take))
    clock = job.take.clock
    if len(job.lanes) > 1:
        job.warn(f"An Audacity file is one track, so the {len(job.lanes)} lanes are merged in it.")
    items = sorted((item for lane in job.lanes for item in lane.standing()), key=lambda item: item.start)

    def cells_of(item: Mark | Segment) -> tuple[str, str, str]:
        stop = item.start if isinstance(item, Mark) else item.stop
        start, end = (link.media_time(clock.time_at(row)) for row in (item.start, stop))
        return f"{start:.6f}", f"{end:.6f}", one_line(item.label)

    def glimpse() -> Table:
        rows = [cells_of(item) for item in items[:GLIMPSED_ROWS]]
        return first_rows(("Start (s)", "End (s)", "Label"), rows, len(items))

    return job.write(lambda: "".join("\t".join(cells_of(item)) + "\n" for item in items), glimpse)


def read_labels(job: ImportJob) -> list[Lane]:
    """A label track, or else a table that was saved as .txt."""
    text = read_text(job.path)
    job.check_table(text.count("\n"), text.count("\t"))
    # A line that starts with a backslash gives the frequency range of the label above it.
    lines = [line for line in text.split("\n") if line.strip() and line[0] != "\\"]
    labels = [found.groups("") for line in lines if (found := _LABEL.fullmatch(line))]
    if len(labels) < len(lines) or _is_table(labels):
        try:
            return read_csv(job)
        except NoHeader:
            odd = [line for line in lines if not _LABEL.fullmatch(line)]
            if not 0 < len(odd) <= len(labels):
                raise
            raise MocapError(
                f"{job.path.name} has the line {odd[0][:60]!r}, where a label track has a start, an end "
                "and a label."
            ) from None
    link = sound_first(with_own_video(job.project.media, job.take))
    clock = job.take.clock
    items = []
    for *times, label in job.each(labels):
        start, end = sorted(link.take_time(float(time.replace(",", "."))) for time in times)
        stop = row_at_time(clock, end) if end > start else None
        items.append(make_item(row_at_time(clock, start), stop, {"label": label.strip()}))
    return lanes_of(job, job.path.stem, items)


def _is_table(labels: Sequence[Sequence[str]]) -> bool:
    """Whether lines that look like labels have whole numbers, a third time, counts or row numbers."""
    if not labels:
        return False
    if all(start.isdigit() and end.isdigit() for start, end, _ in labels):
        return True
    if all(_FURTHER_TIME.match(label) for _, _, label in labels):
        return True
    return counts_beats(labels) or bool(without_numbering(list(enumerate(labels)))[1])
