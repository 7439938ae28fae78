"""BORIS's exports: aggregated events, with a start and a stop in a row, and tabular events, with one time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.fields import make_item
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.lanes import lanes_of
from mocapsum_core.exchange.origins import Media, media_link, of_this_take
from mocapsum_core.exchange.tables.grid import (
    MAX_COLUMNS,
    MAX_TITLE_ROWS,
    Row,
    columns_of,
    warn_of_rows,
    warn_of_unread,
    without_remarks,
)
from mocapsum_core.exchange.tables.headers import Position, detail_of
from mocapsum_core.exchange.tables.positions import PositionColumn, Positions, is_blank, is_position
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.util.cells import cell_at, parse_number
from mocapsum_core.util.names import name_key, usual_spellings

_HEADINGS = {
    "observation": "observation id",
    "players": "source",
    "media": "media file( name| path)?",
    "offset": "time offset( s)?",
    "subject": "subject",
    "behavior": "behaviou?r",
    "modifiers": r"modifiers?( \d+)?",
    "type": "status|(behaviou?r|event) type",
    "start": "(time|start)( s)?",
    "stop": "stop( s)?",
    "duration": "duration( s)?",
    "comments": "comment( start| stop)?",
}
"""What each column is called, in old and new versions. The order is that of the columns."""
_TYPES = ("START", "STOP", "POINT", "STATE")
_AROUND_TYPE = (
    ("Subject", "Behavior", "Behavioral category", "Modifiers"),
    ("Start (s)", "Stop (s)", "Duration (s)", "Comment start", "Comment stop"),
)
_NO_SUBJECT = "no focal subject"
_PLAYER = re.compile(r"player #\d+:? *", re.IGNORECASE)


@dataclass(frozen=True)
class _Event:
    line: int
    type: str
    subject: str
    behavior: str
    modifiers: tuple[str, ...]
    comments: tuple[str, ...]
    annotator: str
    start: str
    stop: str
    media: str

    def item(self, start: int, stop: int | None) -> Mark | Segment:
        note = "; ".join(filter(None, (", ".join(self.modifiers), *self.comments)))
        cells = {"label": self.behavior, "note": note, "dancer": self.subject, "annotator": self.annotator}
        return make_item(start, stop, cells)


class BorisTable:
    def __init__(self, above: Sequence[Row], header: Sequence[str], body: Sequence[Row]) -> None:
        self._above = above
        self._header = header
        self._body = [row for row in body if row[1] != header]
        self._places = _places(header)

    @classmethod
    def find(cls, rows: Sequence[Row]) -> "BorisTable | None":
        """None if the rows are not an export of BORIS."""
        for place, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
            places = _places(cells[:MAX_COLUMNS])
            if {"behavior", "start"} <= places.keys():
                table = cls(rows[:place], cells[:MAX_COLUMNS], rows[place + 1 :])
                has_types = any(table._cell(row, "type").upper() in _TYPES for _, row in table._body)
                return table if has_types or "observation" in places else None
        header = _missing_header(rows[0][1])
        return cls((), header, rows) if header else None

    def lanes(self, job: ImportJob, name: str) -> list[Lane]:
        """A lane for each subject of each observation. Events without a subject go in one called `name`."""
        body = without_remarks(job, self._body, self._places["start"])
        if self._body and not body:
            raise MocapError(
                f"The events of {job.path.name} have no times, as in an observation of pictures."
            )
        nameless = {number for number, cells in body if not self._cell(cells, "behavior")}
        warn_of_rows(job, sorted(nameless), "that name no behavior are left out")
        body = [row for row in body if row[0] not in nameless]
        read = {place for places in self._places.values() for place in places}
        columns = enumerate(columns_of(job, body, len(self._header)))
        unread = [place for place, cells in columns if place not in read and not all(map(is_blank, cells))]
        warn_of_unread(job, self._header, unread)

        observations: dict[str, list[Row]] = defaultdict(list)
        for row in body:
            observations[self._cell(row[1], "observation")].append(row)
        files = {key: {self._cell(cells, "media") for _, cells in rows} for key, rows in observations.items()}
        chosen = of_this_take(job, files, "observations")
        lanes = []
        for key in chosen:
            for subject, items in self._items_by_subject(job, observations[key]).items():
                title = ": ".join(filter(None, (key if len(chosen) > 1 else "", subject)))
                lanes += lanes_of(job, title or name, items)
        return lanes

    def _cell(self, cells: Sequence[str], role: str) -> str:
        return cell_at(cells, self._places[role][-1]) if role in self._places else ""

    def _cells(self, cells: Sequence[str], role: str) -> list[str]:
        return [cell_at(cells, place) for place in self._places.get(role, ())]

    def _items_by_subject(self, job: ImportJob, rows: Sequence[Row]) -> dict[str, list[Mark | Segment]]:
        events = [self._event(job, *row) for row in job.each(rows)]
        link = self._link(job, rows[0][1], events)
        events = _paired(job, events)
        columns = [
            PositionColumn("Start", Position("start", "s"), [event.start for event in events]),
            PositionColumn("Stop", Position("stop", "s"), [event.stop for event in events]),
        ]
        spans = Positions(job, job.take.clock, [event.line for event in events], columns, link).spans()
        spellings = usual_spellings(event.subject for event in events)
        by_subject = defaultdict(list)
        for event, span in zip(events, spans, strict=True):
            if span:
                by_subject[spellings[event.subject]].append(event.item(*span))
        return by_subject

    def _event(self, job: ImportJob, line: int, cells: Sequence[str]) -> _Event:
        kind = self._cell(cells, "type").upper()
        if kind and kind not in _TYPES:
            raise MocapError(
                f"Row {line} of {job.path.name} has {kind[:40]!r} where BORIS writes {', '.join(_TYPES)}."
            )
        subject, stop = self._cell(cells, "subject"), self._cell(cells, "stop")
        modifiers = (part.strip() for cell in self._cells(cells, "modifiers") for part in cell.split("|"))
        return _Event(
            line=line,
            type=kind,
            subject="" if name_key(subject) == _NO_SUBJECT else subject,
            behavior=self._cell(cells, "behavior"),
            modifiers=tuple(modifier for modifier in modifiers if not is_blank(modifier)),
            comments=tuple(cell for cell in self._cells(cells, "comments") if not is_blank(cell)),
            annotator=self._cell(cells, "annotator"),
            start=self._cell(cells, "start"),
            stop="" if kind == "POINT" or is_blank(stop) or stop.upper() == "UNPAIRED" else stop,
            media=self._cell(cells, "media"),
        )

    def _link(self, job: ImportJob, first: Sequence[str], events: Sequence[_Event]) -> MediaLink:
        """BORIS adds the observation's offset to the time of its first player."""
        played = self._played(first, events)
        if len(played) > 1:
            job.warnings.append(
                f"The times of {job.path.name} run on through {len(played)} media files, and are counted "
                f"from the start of {played[0].name}."
            )
        link = media_link(job, played[:1])
        stated = [cell_at(cells, 1) for _, cells in self._above if _role(cells[0]) == "offset"]
        offset = parse_number(stated[0] if stated else self._cell(first, "offset")) or 0.0
        if offset:
            job.warnings.append(f"The time offset of {job.path.name}, {offset:g} s, is taken off its times.")
        return MediaLink(link.path, link.offset_s + offset, link.speed)

    def _played(self, first: Sequence[str], events: Sequence[_Event]) -> list[Media]:
        """The first player's files in order: as they are listed, or else as the events name them."""
        paths = [cell_at(cells, 1) for _, cells in self._above if name_key(cells[0]) == "player #1"]
        players = self._cell(first, "players")
        if not paths and _PLAYER.match(players):
            paths = _PLAYER.split(players)[1].rstrip("| ").split(";")
        if not paths:
            paths = [event.media for event in sorted(events, key=lambda each: parse_number(each.start) or 0)]
        return [Media(path) for path in dict.fromkeys(paths) if not is_blank(path) and path != "LIVE"]


def _role(heading: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", heading[:100].casefold()))
    role = next((role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, words)), None)
    # A project may have a variable for who coded it.
    detail = detail_of(heading)
    return role or ("annotator" if detail and detail[0] == "annotator" else None)


def _places(header: Sequence[str]) -> dict[str, list[int]]:
    if not any(
        heading[:8].casefold() == "behavior" or heading.casefold() == "behaviour" for heading in header
    ):
        return {}
    places = defaultdict(list)
    for place, heading in enumerate(header):
        if role := _role(heading):
            places[role].append(place)
    # A variable of the project may have the name of one of BORIS's columns, which come after it.
    return {
        role: found if role in ("modifiers", "comments") else found[-1:] for role, found in places.items()
    }


def _missing_header(first: Sequence[str]) -> list[str]:
    """Headings for aggregated events that have none, which are known by the columns around their type."""
    before, after = _AROUND_TYPE
    for place, cell in enumerate(first[:MAX_COLUMNS]):
        between = place - len(before) - 1
        if cell in ("STATE", "POINT") and between > 0 and is_position(cell_at(first, place + 1)):
            # Without the column of categories, the frame rate would stand where the subject belongs.
            subject = first[place - len(before)]
            if not is_blank(subject) and not is_position(subject):
                return ["Observation id", *[""] * between, *before, "Behavior type", *after]
    return []


def _paired(job: ImportJob, events: Sequence[_Event]) -> list[_Event]:
    """Each START joined with the STOP of the same subject, behavior and modifiers."""
    if any(event.type == "STOP" for event in events):
        events = _in_order_of_time(events)
    whole = []
    unpaired = []
    begun: dict[tuple[object, ...], _Event] = {}
    for event in events:
        key = (name_key(event.subject), event.behavior, event.modifiers)
        earlier = begun.pop(key, None) if event.type in ("START", "STOP") else None
        if event.type == "START":
            begun[key] = event
            unpaired += [earlier] if earlier else []
        elif earlier:
            whole.append(replace(earlier, stop=event.start, comments=earlier.comments + event.comments))
        elif event.type == "STOP" or (event.type == "STATE" and not event.stop):
            unpaired.append(event)
        else:
            whole.append(event)
    unpaired += begun.values()
    lines = sorted(event.line for event in unpaired)
    warn_of_rows(job, lines, "with a state that lacks its start or its stop are read as marks")
    return [*whole, *unpaired]


def _in_order_of_time(events: Sequence[_Event]) -> Sequence[_Event]:
    """The rows may have been sorted otherwise in a spreadsheet. A state may start just as the last stops."""
    times = [parse_number(event.start) for event in events]
    if None in times or times == sorted(times, key=lambda time: time or 0):
        return events
    order = sorted(range(len(events)), key=lambda place: (times[place], events[place].type != "STOP"))
    return [events[place] for place in order]
