"""An annotation table as people type it: find its header, then read marks and segments from its rows."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import dropwhile, groupby, pairwise

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.fields import LABEL_NAME, make_item
from mocapsum_core.exchange.job import MAX_ITEMS, ImportJob
from mocapsum_core.exchange.lanes import lanes_of
from mocapsum_core.exchange.tables.boris import BorisTable
from mocapsum_core.exchange.tables.elan_text import ElanTable, refuse_damaged_export
from mocapsum_core.exchange.tables.grid import (
    MAX_COLUMNS,
    MAX_TITLE_ROWS,
    Row,
    columns_of,
    warn_of_unread,
    without_remarks,
)
from mocapsum_core.exchange.tables.headers import Position, detail_of, is_spelling_of, position_of
from mocapsum_core.exchange.tables.numbering import counts_beats, without_numbering
from mocapsum_core.exchange.tables.positions import PositionColumn, Positions, Span, is_blank, is_position
from mocapsum_core.exchange.tables.rate import clock_at_other_rate
from mocapsum_core.exchange.tables.rows import LANE_HEADING, SUBSTATE_HEADING, heading_of_names
from mocapsum_core.exchange.transfer import Transfer
from mocapsum_core.project.columns import BEAT_COLUMNS
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Clock
from mocapsum_core.util.cells import cell_at, parse_number
from mocapsum_core.util.names import name_key, usual_spellings
from mocapsum_core.util.table import Cell

Details = Mapping[str, Sequence[str]]
"""The cells of each column of text, by our name for it."""
_MOMENTS = re.compile(r"(\w+[ _])*(onset|(down)?beat|time|peak)s?", re.IGNORECASE)


class NoHeader(MocapError):
    """No row names a column of frames or times."""


def read_table(job: ImportJob, rows: Sequence[Row], name: str, decimal: str = ".") -> list[Lane]:
    """The lanes of one table: those of its `lane` column, or one for each annotator, or one called `name`.

    `decimal` is the mark that the file's delimiter suggests.
    """
    if len(rows) > MAX_ITEMS:
        raise MocapError(f"{job.path.name} is over the limit of {MAX_ITEMS} annotations.")
    if not rows:
        return []
    if export := BorisTable.find(rows) or ElanTable.find(rows):
        return export.lanes(job, name)
    header, body = _split(job, rows)
    own_clock = clock_at_other_rate(header, [cells for _, cells in body], job.take.clock)
    if own_clock is None:
        return _read_lanes(job, job.take.clock, header, body, name, decimal)
    lanes = _read_lanes(job, own_clock, header, body, name, decimal)
    transfer = Transfer(job, own_clock.rate, own_clock.first_frame)
    return [moved for lane in lanes for moved in transfer.lanes(lane)]


def _read_lanes(
    job: ImportJob, clock: Clock, header: Sequence[str], body: Sequence[Row], name: str, decimal: str
) -> list[Lane]:
    spans, columns = _read_rows(job, clock, header, body, decimal)
    first_row = _first_of_every_frame(header, spans, clock)
    if first_row is not None and "lane" not in columns:
        lanes = lanes_of(job, name, _runs(columns.get("label", ()), first_row))
        for heading, labels in columns.items():
            if _names_a_lane(heading):
                lanes += lanes_of(job, heading[len(LANE_HEADING) :], _runs(labels, first_row))
        return lanes
    warn_of_unread(job, header, [place for place, heading in enumerate(header) if _names_a_lane(heading)])
    found = _items(job, spans, columns)
    several = len({name_key(item.author) for item, _ in found}) > 1
    titles = [details.get("lane") or (item.author if several else "") or name for item, details in found]
    spellings = usual_spellings(titles)
    by_lane = defaultdict(list)
    for title, (item, _) in zip(titles, found, strict=True):
        by_lane[spellings[title]].append(item)
    ends = {position for position in map(position_of, header) if position and position.edge != "start"}
    inclusive = ends <= {Position("end", "frame"), Position("end", "index")}
    return [
        lane
        for title, items in by_lane.items()
        for lane in lanes_of(job, title, _parted(job, items) if inclusive else items)
    ]


def _names_a_lane(heading: str) -> bool:
    return heading.lower().startswith(LANE_HEADING)


def _first_of_every_frame(header: Sequence[str], spans: list[Span], clock: Clock) -> int | None:
    """The row at which a table of every frame starts. The take may have been cropped or lengthened since."""
    covers_the_take = len(spans) >= max(2, clock.length / 2)
    # A shorter run of frames is a passage of marks, unless a heading such as `label: Steps` says otherwise.
    if not (covers_the_take or any(map(_names_a_lane, header))) or not spans or spans[0] is None:
        return None
    first_row = spans[0][0]
    return first_row if spans == [(first_row + step, None) for step in range(len(spans))] else None


def read_records(job: ImportJob, clock: Clock, records: Sequence[Mapping[str, Cell]]) -> list[Mark | Segment]:
    """Rows given as dictionaries, on `clock`'s rows."""
    header = list(dict.fromkeys(name for record in records for name in record))[:MAX_COLUMNS]
    body = [
        (number, ["" if (cell := record.get(name)) is None else str(cell) for name in header])
        for number, record in enumerate(records, 1)
    ]
    return [item for item, _ in _items(job, *_read_rows(job, clock, header, body))]


def header_fit(cells: Sequence[str]) -> int:
    """How many of `cells` are headings that we know; 0 if they cannot be a header."""
    cells = cells[:MAX_COLUMNS]
    positions = [position for cell in cells if (position := position_of(cell))]
    # `Frames, 1200` is a fact about the take.
    if not any(position.edge == "start" for position in positions) or any(map(is_position, cells)):
        return 0
    return len(positions) + sum(detail_of(cell) is not None for cell in cells)


def _split(job: ImportJob, rows: Sequence[Row]) -> tuple[Sequence[str], Sequence[Row]]:
    """The header and the rows below it. Titles and remarks above it are passed over."""
    fits = [header_fit(cells) for _, cells in rows[:MAX_TITLE_ROWS]]
    if max(fits):
        place = fits.index(max(fits))
        header = rows[place][1]
        return header[:MAX_COLUMNS], [row for row in rows[place + 1 :] if row[1] != header]
    rows = list(dropwhile(lambda row: row[1][0].lower().startswith(("#", "sep=")), rows))
    rows, numbering = without_numbering(rows)
    if numbering:
        job.warnings.append(
            f"{job.path.name} is numbered as by pandas, so it is read without its {numbering}."
        )
    if rows and counts_beats([cells for _, cells in rows]):
        return ("time", "label", "note"), rows
    if len(rows) > 1 and _heads_moments(rows[0][1]):
        return ("start",), rows[1:]
    # Without a header, only one or two positions before a worded label leave no doubt which is which.
    first = next((cells for _, cells in rows if not is_blank(cells[0])), ())
    match [is_position(cell) for cell in first[:3]]:
        case [True] | [True, False, *_]:
            return ("start", "label", "note"), rows
        case [True, True, False]:
            return ("start", "end", "label", "note"), rows
        case [True, True] if _are_successive_spans(rows):
            return ("start", "end"), rows
    refuse_damaged_export(job, rows)
    raise NoHeader(
        f"{job.path.name} has no header that names a position: head a column frame, index or time_s, "
        "or two of them start_frame and end_frame."
    )


def _heads_moments(cells: Sequence[str]) -> bool:
    """Whether it is the one heading of a list of times, such as `feet_onsets`."""
    return bool(_MOMENTS.fullmatch(cells[0][:100])) and not any(cells[1:])


def _are_successive_spans(rows: Sequence[Row]) -> bool:
    """Each ends after it starts, and before the next does, as starts with durations or scores would not."""
    edges = [parse_number(cell_at(cells, place)) for _, cells in rows for place in (0, 1)]
    numbers = [edge for edge in edges if edge is not None]
    return len(rows) > 1 and len(numbers) == len(edges) and numbers == sorted(numbers)


def _read_rows(
    job: ImportJob, clock: Clock, header: Sequence[str], body: Sequence[Row], decimal: str = "."
) -> tuple[list[Span], Details]:
    places = {place: position for place, name in enumerate(header) if (position := position_of(name))}
    body = without_remarks(job, body, list(places))
    cells = columns_of(job, body, len(header))
    columns = [PositionColumn(header[place], position, cells[place]) for place, position in places.items()]
    spans = Positions(job, clock, [number for number, _ in body], columns, usual_decimal=decimal).spans()
    details = {detail: cells[place] for detail, place in _detail_places(job, header, cells).items()}
    for codes, names in _named_columns(header).items():
        job.label_names.update(pair for pair in zip(cells[codes], cells[names], strict=True) if all(pair))
    return spans, details


def _named_columns(header: Sequence[str]) -> dict[int, int]:
    """By the place of a column of codes, that of their full names. Names without codes are labels."""
    header = [
        next((name for name in ("label", LABEL_NAME) if is_spelling_of(heading, name)), heading)
        for heading in header
    ]
    return {
        place: header.index(heading_of_names(heading))
        for place, heading in enumerate(header)
        if (heading == "label" or _names_a_lane(heading)) and heading_of_names(heading) in header
    }


def _items(
    job: ImportJob, spans: list[Span], details: Details
) -> list[tuple[Mark | Segment, dict[str, str]]]:
    found = []
    for row, span in enumerate(job.each(spans)):
        if span:
            values = {detail: column[row] for detail, column in details.items()}
            found.append((make_item(*span, values), values))
    return found


def _detail_places(job: ImportJob, header: Sequence[str], cells: Sequence[Sequence[str]]) -> dict[str, int]:
    spare = [
        place
        for place, name in enumerate(header)
        if not position_of(name) and name.casefold() not in BEAT_COLUMNS
    ]
    places = {header[place]: place for place in spare if _names_a_lane(header[place])}
    taken = {*places.values(), *_named_columns(header).values()}
    spare = [place for place in spare if place not in taken]
    recognised = [(known, place) for place in spare if (known := detail_of(header[place]))]
    for (detail, _), place in sorted(recognised):  # the best heading for each comes first
        places.setdefault(detail, place)
    spare = [place for place in spare if place not in places.values() and any(cells[place])]
    worded = [
        place for place in spare if not all(is_position(cell) or is_blank(cell) for cell in cells[place])
    ]
    if "label" not in places and len(worded) == 1 and not header[worded[0]].startswith(SUBSTATE_HEADING):
        places["label"] = worded[0]
        spare.remove(worded[0])
    warn_of_unread(job, header, spare)
    return places


def _parted(job: ImportJob, items: list[Mark | Segment]) -> list[Mark | Segment]:
    """People type 0-100, 100-200: a frame that two segments share goes to the later one."""
    segments = sorted((item for item in items if isinstance(item, Segment)), key=lambda item: item.start)
    shortened = {
        first.id: structs.replace(first, stop=second.start)
        for first, second in pairwise(segments)
        if first.start < second.start == first.stop - 1
    }
    if shortened:
        job.warnings.append(
            f"{len(shortened)} segments of {job.path.name} end on the frame where the next begins; "
            "that frame goes to the next."
        )
    return [shortened.get(item.id, item) for item in items]


def _runs(labels: Sequence[str], first_row: int) -> list[Mark | Segment]:
    """From a label for every frame: a segment for each run, or marks if no run is longer than a frame."""
    runs = []
    start = first_row
    for label, run in groupby(labels):
        stop = start + len(list(run))
        if label:
            runs.append((start, stop, label))
        start = stop
    lasting = any(stop - start > 1 for start, stop, _ in runs)
    return [make_item(start, stop if lasting else None, {"label": label}) for start, stop, label in runs]
