"""ELAN's tab-delimited export: a row for each annotation, or a column for each tier under a header."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.elan.extras import is_for_reference
from mocapsum_core.exchange.elan.reader import tier_lanes
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.origins import Media, media_link, of_this_take
from mocapsum_core.exchange.tables.elan_times import (
    MILLISECONDS,
    TimeColumn,
    bare_columns,
    has_times,
    headed_columns,
    overlap,
    position_columns,
)
from mocapsum_core.exchange.tables.grid import (
    MAX_COLUMNS,
    MAX_TITLE_ROWS,
    Row,
    columns_of,
    warn_of_rows,
    warn_of_unread,
    without_remarks,
)
from mocapsum_core.exchange.tables.headers import detail_of
from mocapsum_core.exchange.tables.numbering import counts_rows
from mocapsum_core.exchange.tables.positions import Positions, is_position
from mocapsum_core.project.model import Lane
from mocapsum_core.util.cells import cell_at
from mocapsum_core.util.names import usual_spellings

_ROWS_EXAMINED = 2000
_MEDIA_LINE = re.compile(r"#(.+?) -- offset: (-?\d{1,12})\b.*")
_FILE_LINE = re.compile(r"#(.+\.eaf)", re.IGNORECASE)
_ID = re.compile(r"\[(a(?:nn)?\d+)\]$")


@dataclass(frozen=True)
class _Annotation:
    start: int
    stop: int | None
    details: dict[str, str]


@dataclass
class _Document:
    """The part of an export that comes from one ELAN file."""

    media: list[Media] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass
class ElanTable:
    rows: Sequence[Row]
    """All but the header and the titles above it."""
    header: Sequence[str]
    """Empty if there is none."""
    times: Sequence[TimeColumn]

    @classmethod
    def find(cls, rows: Sequence[Row]) -> "ElanTable | None":
        """None if the rows are not an export of ELAN."""
        for place, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
            times = headed_columns(cells[:MAX_COLUMNS])
            if any(column.edge == "start" for column in times):
                above = [row for row in rows[:place] if _about(row[1])]
                below = [row for row in rows[place + 1 :] if row[1] != cells]
                return cls([*above, *below], cells[:MAX_COLUMNS], times)
        sample = _sample(rows)
        times = _bare_times([cells for _, cells in sample]) if sample else []
        # With one damaged row, fewer times might fit, and the next would pass for the annotation.
        return cls(rows, (), times) if times and not _odd_rows(sample, len(times)) else None

    def lanes(self, job: ImportJob, name: str) -> list[Lane]:
        """A lane for each tier. Annotations whose tier was not exported go in one called `name`."""
        documents, file_places = self._documents(job)
        body = [row for document in documents.values() for row in document.rows]
        width = len(self.header) or min(max((len(cells) for _, cells in body), default=0), MAX_COLUMNS)
        cells = columns_of(job, body, width)
        others = sorted(set(range(width)) - {column.place for column in self.times} - set(file_places))
        details = self._detail_places(others)
        if details:
            unread = [place for place in others if place not in details.values() and any(cells[place])]
            warn_of_unread(job, self.header, unread)
        if not self.header:
            self._warn_of_guesses(job, body)

        files = {key: [key, *(media.path for media in each.media)] for key, each in documents.items()}
        chosen = of_this_take(job, files, "ELAN files")
        lanes = []
        for key in chosen:
            found = list(self._annotations(job, documents[key], width, details, others))
            spellings = usual_spellings(tier for tier, _ in found)
            tiers = defaultdict(list)
            for tier, annotation in found:
                if not is_for_reference(tier):
                    tiers[spellings[tier] or name].append(annotation)
            for tier, annotations in tiers.items():
                spans = [(each.start, each.stop, each.details) for each in _rejoined(annotations)]
                lanes += tier_lanes(job, f"{key}: {tier}" if len(chosen) > 1 else tier, spans)
        return lanes

    def _documents(self, job: ImportJob) -> tuple[dict[str, _Document], list[int]]:
        """The rows of each ELAN file, which a line above them or a column names; also those columns."""
        documents: dict[str, _Document] = defaultdict(_Document)
        current = ""
        for row in job.each(self.rows):
            about = _about(row[1])
            if isinstance(about, Media):
                documents[current].media.append(about)
            elif about:
                current = about
            else:
                documents[current].rows.append(row)
        places = [column.place for column in self.times]
        for document in documents.values():
            document.rows = without_remarks(job, document.rows, places)
        body = [row for document in documents.values() for row in document.rows]
        file_places = [
            place
            for place in range(min(len(body[0][1]), MAX_COLUMNS) if body else 0)
            if all(cell_at(cells, place).lower().endswith(".eaf") for _, cells in body)
        ]
        if file_places:
            media = documents[""].media
            documents = defaultdict(_Document)
            for row in body:
                documents[Media(row[1][file_places[0]]).name].rows.append(row)
            if len(documents) == 1:
                next(iter(documents.values())).media = media
        return {key: document for key, document in documents.items() if document.rows}, file_places

    def _detail_places(self, others: Sequence[int]) -> dict[str, int]:
        """The column of the tier, the label and so on. Empty if each of the `others` is a tier."""
        if not self.header:
            before = [place for place in others if place < self.times[0].place]
            after = [place for place in others if place > self.times[-1].place]
            return dict(
                (*zip(("lane", "dancer"), before, strict=False), *zip(("label",), after, strict=False))
            )
        known = sorted((detail, place) for place in others if (detail := detail_of(self.header[place])))
        places = {detail: place for (detail, _), place in reversed(known)}
        # Tiers follow the times, and may have any name.
        has_tier_names = "lane" in places and (places["lane"] < self.times[0].place or "label" in places)
        if not has_tier_names and not any(self.header[place].casefold() == "label" for place in others):
            return {}
        spare = [place for place in others if place not in places.values() and self.header[place]]
        return {"label": spare[0]} | places if len(spare) == 1 else places

    def _warn_of_guesses(self, job: ImportJob, body: Sequence[Row]) -> None:
        sample = [cells for _, cells in _sample(body)]
        edges = {column.edge for column in self.times}
        if {column.form for column in self.times} == {MILLISECONDS}:
            job.warnings.append(f"{job.path.name} is read as an export of ELAN, in milliseconds.")
        elif len(self.times) == 1:
            job.warnings.append(f"{job.path.name} is read as an export of ELAN, with begin times only.")
        if edges == {"start", "end"} and not overlap(self.times, sample):
            job.warnings.append(
                f"The second time in each row of {job.path.name} is read as the end. If it is the duration, "
                "export it from ELAN with the end time too."
            )

    def _annotations(
        self, job: ImportJob, document: _Document, width: int, details: dict[str, int], tiers: Sequence[int]
    ) -> Iterator[tuple[str, _Annotation]]:
        """Each with the name of its tier."""
        link = media_link(job, document.media)
        if any(media.origin_s for media in document.media[:1]):
            job.warnings.append(
                f"The media of {job.path.name} has an offset, which is taken not to be in its times: export "
                "it without “Add master media time offset”."
            )
        columns = position_columns(
            job.path.name, self.times, self.header, columns_of(job, document.rows, width)
        )
        lines = [number for number, _ in document.rows]
        spans = Positions(job, job.take.clock, lines, columns, link).spans()
        empty = []
        for (number, cells), span in job.each(zip(document.rows, spans, strict=True)):
            if span is None:
                continue
            if details or not tiers:
                values = {detail: cell_at(cells, place) for detail, place in details.items()}
                yield values.pop("lane", ""), _Annotation(*span, values)
                continue
            filled = [place for place in tiers if cell_at(cells, place) or len(tiers) == 1]
            for place in filled:
                yield self.header[place], _Annotation(*span, {"label": cell_at(cells, place)})
            if not filled:
                empty.append(number)
        warn_of_rows(job, empty, "that have nothing in any tier are left out")


def _bare_times(rows: Sequence[Sequence[str]]) -> list[TimeColumn]:
    """The time columns of an export without a header, or none if it may as well be a typed table."""
    # Before the times may come the tier and its participant.
    times = max((bare_columns(rows, first) for first in (2, 1, 0)), key=len)
    firsts = [cells[0] for cells in rows]
    has_tier_names = not all(map(is_position, firsts))
    if not times or counts_rows(firsts):
        return []
    if len(times) == 1:
        return times if has_tier_names and times[0].place == 2 and times[0].form != MILLISECONDS else []
    return times if has_tier_names or len(times) > 2 else []


def _sample(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows[:_ROWS_EXAMINED] if any(row[1][1:]) and not _about(row[1])]


def _odd_rows(sample: Sequence[Row], more_than: int) -> list[int]:
    """The few rows that lack the time columns of the others, if those have `more_than` that many."""
    for _, cells in sample[:3]:
        if len(times := _bare_times([cells])) > more_than:
            odd = [number for number, other in sample if not has_times(times, other)]
            if 0 < len(odd) <= len(sample) / 2:
                return odd
    return []


def refuse_damaged_export(job: ImportJob, rows: Sequence[Row]) -> None:
    """Name the row that keeps a table without a header from being read as an export of ELAN."""
    if odd := _odd_rows(_sample(rows), more_than=1):
        raise MocapError(
            f"Row {odd[0]} of {job.path.name} lacks the times that ELAN writes in the other rows, or its "
            "times disagree: correct or delete it."
        )


def _about(cells: Sequence[str]) -> Media | str | None:
    """What a line that is no annotation names: a media file, or the ELAN file of the rows below."""
    if not cells[0].startswith("#"):
        return None
    if media := _MEDIA_LINE.fullmatch(cells[0][:2000]):
        return Media(unquote(media[1]), int(media[2]) / 1000)
    named = _FILE_LINE.fullmatch(cells[0][:2000])
    return Media(named[1]).name if named else None


def _rejoined(annotations: Sequence[_Annotation]) -> list[_Annotation]:
    """ELAN may repeat an annotation in several rows, whole or in slices. Slices are known by their id."""
    ids = [_ID.search(each.details.get("label", "")) for each in annotations]
    if not all(ids):
        return list({(each.start, each.stop, *each.details.values()): each for each in annotations}.values())
    by_id: dict[str, _Annotation] = {}
    for annotation, found in zip(annotations, filter(None, ids), strict=True):
        label = annotation.details["label"].rpartition("[")[0].rstrip()
        first = by_id.get(found[1], annotation)
        stops = [each.stop for each in (first, annotation) if each.stop is not None]
        by_id[found[1]] = replace(
            first,
            start=min(first.start, annotation.start),
            stop=max(stops, default=None),
            details=annotation.details | {"label": label},
        )
    return list(by_id.values())
