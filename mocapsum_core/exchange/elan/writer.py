"""Lanes as an ELAN file, on the clock of the attached video or sound."""

import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ElementTree

import msgspec
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.elan.extras import (
    COUNT_TYPES,
    COUNTS_TIER,
    DETAILS,
    PROPERTY,
    Extras,
    LaneExtras,
    type_name,
)
from mocapsum_core.exchange.elan.vocabulary import add_vocabulary, refer_to_entries
from mocapsum_core.exchange.fields import LABEL_NAME, item_cells
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.lanes import without_overlaps
from mocapsum_core.exchange.media import is_sound, media_name, media_named
from mocapsum_core.project.beats import count_spans, place_of
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.project.vocabulary import full_names
from mocapsum_core.util.progress import Progress, portion
from mocapsum_core.util.table import Table
from mocapsum_core.util.text import one_line, printable

_MEDIA_TYPES = {
    ".wav": "audio/x-wav",
    ".mp4": "video/mp4",
    ".mpg": "video/mpeg",
    ".mpeg": "video/mpeg",
    ".mov": "video/quicktime",
}
"""ELAN's MediaDescriptor knows these, and otherwise only `audio/*` and `video/*`."""
_SCHEMA = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
GLIMPSED_IN_TIER = 4


def write_elan(job: ExportJob) -> list[Path]:
    link = media_named(with_own_video(job.project.media, job.take), job.options["media"])
    if early := sum(
        _milliseconds(job, link, item.start) < 0 for lane in job.lanes for item in lane.standing()
    ):
        job.warn(
            f"{early} annotations start before {media_name(link) or 'the take'} does, so ELAN cannot show "
            "them; the file keeps them, and they come back when it is imported."
        )
    return job.write(lambda: _as_xml(job, link), lambda: _first_annotations(job, link))


def _document(job: ExportJob, link: MediaLink) -> Any:
    """The job as a `pympi.Elan.Eaf`."""
    from pympi import Elan

    document = _EafBuilder(Elan.Eaf(author="mocapsum"), job, link)
    lanes = [document.add_lane(lane) for lane in job.lanes]
    document.add_counts()
    add_vocabulary(document.eaf, job.project.vocabulary, job.lanes)
    extras = Extras(job.take.rate, job.take.first_frame, link.offset_s, link.speed, lanes)
    encoded = msgspec.json.encode(extras, enc_hook=lambda scalar: scalar.item()).decode()
    document.eaf.add_property(PROPERTY, printable(encoded))
    return document.eaf


def _as_xml(job: ExportJob, link: MediaLink) -> bytes:
    from pympi import Elan

    root = Elan.to_adocument(_document(job, link))
    refer_to_entries(root)
    job.progress(0.9, "Writing")
    text = _ReportingFile(portion(job.progress, 0.9, 1))
    text.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    ElementTree(root).write(text, encoding="utf-8")
    return text.getvalue()


def _first_annotations(job: ExportJob, link: MediaLink) -> Table:
    eaf = _document(job.beginning(GLIMPSED_IN_TIER), link)
    rows = []
    for tier, (aligned, referring, *_) in eaf.tiers.items():
        for start, end, value, _ in islice(aligned.values(), GLIMPSED_IN_TIER):
            rows.append((tier, eaf.timeslots[start], eaf.timeslots[end], value))
        for parent, value, *_ in islice(referring.values(), GLIMPSED_IN_TIER):
            start, end, *_ = eaf.tiers[eaf.annotations[parent]][0][parent]
            rows.append((tier, eaf.timeslots[start], eaf.timeslots[end], value))
    note = f"The first annotations of each tier, in the time of {media_name(link) or 'the take'}."
    return Table("The first annotations", ("Tier", "Begin (ms)", "End (ms)", "Annotation"), rows, note)


def _milliseconds(job: ExportJob, link: MediaLink, row: int) -> int:
    clock = job.take.clock
    exact = 1000 * link.media_time(clock.time_at(int(row)))
    # A moment earlier, a player would still show the frame before.
    milliseconds = math.ceil(exact - 1e-3) if job.take.video else round(exact)
    if clock.index_at_time(link.take_time(milliseconds / 1000)) != row:
        raise MocapError(f"ELAN counts in milliseconds, too coarse for a take at {clock.rate:g} Hz.")
    return milliseconds


class _ReportingFile(io.BytesIO):
    """A long file takes a second to spell out, and can be cancelled meanwhile."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def write(self, content: Any) -> int:
        self._progress(0.0, "Writing")
        return super().write(content)


class _EafBuilder:
    """Fills an empty `pympi.Elan.Eaf`."""

    def __init__(self, eaf: Any, job: ExportJob, link: MediaLink) -> None:
        self.eaf = eaf
        self._job = job
        self._link = link
        self._names = full_names(job.project.vocabulary)
        eaf.remove_tier("default")
        eaf.adocument.update({"VERSION": "3.0", "FORMAT": "3.0", "xsi:noNamespaceSchemaLocation": _SCHEMA})
        # The schema demands a date; a fixed one keeps the same lanes the same bytes.
        eaf.adocument["DATE"] = "2000-01-01T00:00:00Z"
        # ELAN would number new annotations from this, and counts them itself when it is absent.
        eaf.properties = []
        for kind in ("marks", "segments"):
            eaf.add_linguistic_type(type_name(kind))
        for detail in DETAILS:
            self._add_dependent_type(detail)
        if link.path:  # the first file gives ELAN its clock
            for other in sorted(with_own_video(job.project.media, job.take), key=lambda each: each != link):
                self._link_media(other)

    def _link_media(self, other: MediaLink) -> None:
        origin = round(1000 * (other.offset_s - self._link.offset_s))
        if origin < 0 or other.speed != self._link.speed:
            self._job.warn(f"{media_name(other)} is left out: ELAN cannot line it up with the first file.")
            return
        path = Path(other.path).absolute()
        relative = None
        with suppress(ValueError):  # another drive
            relative = "./" + Path(os.path.relpath(path, self._job.path.parent)).as_posix()
        kind = _MEDIA_TYPES.get(path.suffix.lower(), "audio/*" if is_sound(other) else "video/*")
        url = "file:///" + printable(path.as_posix()).lstrip("/")
        self.eaf.add_linked_file(url, relative and printable(relative), kind, origin or None)

    def add_lane(self, lane: Lane) -> LaneExtras:
        extras = LaneExtras.of(lane)
        shown = []
        early = extras.early_marks if lane.kind == "marks" else extras.early_segments
        for item in lane.standing():
            if self._milliseconds(item.start) < 0:
                early.append(structs.replace(item, id=""))
            else:
                shown.append(item)
        extras.tiers = [self._add_layer(lane, layer) for layer in without_overlaps(shown) or [[]]]
        return extras

    def add_counts(self) -> None:
        """A tier with an annotation as long as each count, and under it a tier of their bars."""
        beats = self._job.project.beats
        first_row, last_stop = self._job.rows
        spans = [
            (number, start, min(stop, last_stop))
            for number, (start, stop) in enumerate(count_spans(beats))
            if first_row <= start < last_stop and self._milliseconds(start) >= 0
        ]
        if not spans:
            return
        counts_type, bars_type = COUNT_TYPES
        self.eaf.add_linguistic_type(type_name(counts_type))
        self._add_dependent_type(bars_type)
        counts = self._add_tier(COUNTS_TIER, counts_type)
        bars = self._add_tier(f"{counts} - {bars_type}", bars_type, parent=counts)
        for number, start, stop in self._job.each(spans, "Writing counts", every=500):
            bar, count = place_of(beats, number)
            parent = self._annotate(counts, start, stop, str(count))
            self._annotate_under(bars, parent, str(bar))

    def _add_dependent_type(self, kind: str) -> None:
        self.eaf.add_linguistic_type(type_name(kind), "Symbolic_Association", timealignable=False)

    def _annotate(self, tier: str, start: int, stop: int, text: str) -> str:
        """Returns the annotation's id."""
        self.eaf.add_annotation(tier, self._milliseconds(start), self._milliseconds(stop), printable(text))
        return f"a{self.eaf.maxaid}"

    def _annotate_under(self, tier: str, parent: str, text: str) -> None:
        # pympi's add_ref_annotation searches the whole parent tier on each call.
        references = self.eaf.tiers[tier][1]
        references[self.eaf.generate_annotation_id()] = (parent, printable(text), None, None)

    def _milliseconds(self, row: int) -> int:
        return _milliseconds(self._job, self._link, row)

    def _add_tier(self, name: str, kind: str, **attributes: Any) -> str:
        wanted = name = one_line(name) or "lane"
        copies = 1
        while name in self.eaf.tiers:
            copies += 1
            name = f"{wanted} ({copies})"
        self.eaf.add_tier(name, type_name(kind), **attributes)
        return name

    def _add_layer(self, lane: Lane, items: Sequence[Mark | Segment]) -> str:
        tier = self._add_tier(lane.name, lane.kind, ann=one_line(lane.author) or None)
        unsaid = {"annotator": lane.author, "origin": "placed"}
        children: dict[str, str] = {}
        for item in self._job.each(items, f"Writing {lane.name}", every=500):
            parent = self._annotate(tier, item.start, item.stop, item.label)
            cells = item_cells(lane, item)
            cells[LABEL_NAME] = self._names.get(item.label)
            for detail in DETAILS:
                value = cells.get(detail)
                if value in (None, "", unsaid.get(detail)):
                    continue
                if detail not in children:
                    children[detail] = self._add_tier(f"{tier} - {detail}", detail, parent=tier)
                self._annotate_under(children[detail], parent, str(value))
        return tier
