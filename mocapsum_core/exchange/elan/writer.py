"""Lanes as an ELAN file, on the clock of the attached video or sound."""

import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ElementTree

import msgspec
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.elan.extras import DETAILS, PROPERTY, Extras, LaneExtras, type_name
from mocapsum_core.exchange.fields import item_cells
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.lanes import without_overlaps
from mocapsum_core.exchange.media import is_sound, media_name, media_named
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.util.progress import Progress, portion
from mocapsum_core.util.text import one_line, printable

_MEDIA_TYPES = {
    ".wav": "audio/x-wav",
    ".mp4": "video/mp4",
    ".mpg": "video/mpeg",
    ".mpeg": "video/mpeg",
    ".mov": "video/quicktime",
}
"""ELAN's MediaDescriptor knows these, and otherwise only `audio/*` and `video/*`."""


def write_elan(job: ExportJob) -> list[Path]:
    from pympi import Elan

    link = media_named(with_own_video(job.project.media, job.take), job.options["media"])
    document = _EafBuilder(Elan.Eaf(author="mocapsum"), job, link)
    lanes = [document.add_lane(lane) for lane in job.lanes]
    if early := sum(len(lane.early_marks) + len(lane.early_segments) for lane in lanes):
        job.warn(
            f"{early} annotations start before {media_name(link) or 'the take'} does, so ELAN cannot show "
            "them; the file keeps them, and they come back when it is imported."
        )
    extras = Extras(job.take.rate, job.take.first_frame, link.offset_s, link.speed, lanes)
    encoded = msgspec.json.encode(extras, enc_hook=lambda scalar: scalar.item()).decode()
    document.eaf.add_property(PROPERTY, printable(encoded))
    job.progress(0.9, "Writing")
    text = _ReportingFile(portion(job.progress, 0.9, 1))
    text.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    ElementTree(Elan.to_adocument(document.eaf)).write(text, encoding="utf-8")
    return job.write(text.getvalue())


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
        eaf.remove_tier("default")
        # The schema demands a date; a fixed one keeps the same lanes the same bytes.
        eaf.adocument["DATE"] = "2000-01-01T00:00:00Z"
        # ELAN would number new annotations from this, and counts them itself when it is absent.
        eaf.properties = []
        for kind in ("marks", "segments"):
            eaf.add_linguistic_type(type_name(kind))
        for detail in DETAILS:
            eaf.add_linguistic_type(type_name(detail), "Symbolic_Association", timealignable=False)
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

    def _milliseconds(self, row: int) -> int:
        clock = self._job.take.clock
        exact = 1000 * self._link.media_time(clock.time_at(int(row)))
        # A moment earlier, a player would still show the frame before.
        milliseconds = math.ceil(exact - 1e-3) if self._job.take.video else round(exact)
        if clock.index_at_time(self._link.take_time(milliseconds / 1000)) != row:
            raise MocapError(f"ELAN counts in milliseconds, too coarse for a take at {clock.rate:g} Hz.")
        return milliseconds

    def _add_tier(self, name: str, kind: str, **attributes: Any) -> str:
        wanted = name = one_line(name) or "lane"
        copies = 1
        while name in self.eaf.tiers:
            copies += 1
            name = f"{wanted} ({copies})"
        self.eaf.add_tier(name, type_name(kind), **attributes)
        return name

    def _add_layer(self, lane: Lane, items: Sequence[Mark | Segment]) -> str:
        eaf = self.eaf
        tier = self._add_tier(lane.name, lane.kind, ann=one_line(lane.author) or None)
        unsaid = {"annotator": lane.author, "origin": "placed"}
        children: dict[str, str] = {}
        for item in self._job.each(items, f"Writing {lane.name}", every=500):
            times = self._milliseconds(item.start), self._milliseconds(item.stop)
            eaf.add_annotation(tier, *times, printable(item.label))
            parent = f"a{eaf.maxaid}"
            cells = item_cells(lane, item)
            for detail in DETAILS:
                value = cells.get(detail)
                if value in (None, "", unsaid.get(detail)):
                    continue
                if detail not in children:
                    children[detail] = self._add_tier(f"{tier} - {detail}", detail, parent=tier)
                # pympi's add_ref_annotation searches the whole parent tier on each call.
                references = eaf.tiers[children[detail]][1]
                references[eaf.generate_annotation_id()] = (parent, printable(str(value)), None, None)
        return tier
