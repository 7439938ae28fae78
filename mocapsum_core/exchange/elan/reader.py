"""An ELAN file's tiers as lanes.

pympi's reader expands entities and fails on optional attributes, so the XML is read directly.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.elan.extras import (
    COUNT_TYPES,
    COUNTS_TIER,
    DETAILS,
    PROPERTY,
    Extras,
    decode_extras,
    type_name,
)
from mocapsum_core.exchange.elan.vocabulary import names_in
from mocapsum_core.exchange.fields import make_item
from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.lanes import lanes_of, row_at_time
from mocapsum_core.exchange.media import TAKE_TIME
from mocapsum_core.exchange.origins import Media, media_link
from mocapsum_core.exchange.transfer import Transfer
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.recording import Clock


@dataclass
class _Annotation:
    start_ms: float
    end_ms: float
    details: dict[str, str]

    def rows(self, link: MediaLink, clock: Clock) -> tuple[int, int]:
        start, stop = (row_at_time(clock, link.take_time(ms / 1000)) for ms in (self.start_ms, self.end_ms))
        return start, stop


@dataclass(eq=False)
class _Tier:
    kind: str
    """Its linguistic type."""
    annotator: str
    participant: str
    annotations: list[_Annotation] = field(default_factory=list)

    def details(self, annotation: Element) -> dict[str, str]:
        return {"label": _value(annotation), "annotator": self.annotator, "dancer": self.participant}


_Children = dict[str | None, dict[_Tier, list[Element]]]
"""By the id of an annotation, those that refer to it in each tier."""


def read_elan(job: ImportJob) -> list[Lane]:
    try:
        root = ElementTree.parse(job.path, forbid_dtd=True).getroot()
        if root is None or root.tag != "ANNOTATION_DOCUMENT":
            raise MocapError(f"{job.path.name} is not an ELAN file.")
        tiers = _read_tiers(job, root)
        job.label_names.update(names_in(root))
        stored = root.findtext(f"HEADER/PROPERTY[@NAME='{PROPERTY}']")
        if stored:
            return _own_lanes(job, tiers, decode_extras(stored, job.path.name))
        return _other_lanes(job, tiers, _media_clock(job, root))
    except DefusedXmlException as error:
        raise MocapError(f"{job.path.name} declares XML entities, which ELAN never writes.") from error
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError, msgspec.DecodeError) as error:
        raise MocapError(f"The ELAN file {job.path.name} is damaged: {error}.") from error


def _read_tiers(job: ImportJob, root: Element) -> dict[str, _Tier]:
    slots = {
        slot.get("TIME_SLOT_ID"): float(value)
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    tiers: dict[str, _Tier] = {}
    by_id: dict[str | None, _Annotation] = {}
    children: _Children = defaultdict(lambda: defaultdict(list))
    for element in root.iterfind("TIER"):
        tier = _Tier(
            element.get("LINGUISTIC_TYPE_REF", ""),
            element.get("ANNOTATOR", ""),
            element.get("PARTICIPANT", ""),
        )
        tier = tiers.setdefault(element.get("TIER_ID", ""), tier)
        aligned = element.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        _spread_unaligned(aligned, slots)
        for each in job.each(aligned):
            start, end = slots.get(each.get("TIME_SLOT_REF1")), slots.get(each.get("TIME_SLOT_REF2"))
            if start is not None and end is not None:
                annotation = _Annotation(start, end, tier.details(each))
                by_id[each.get("ANNOTATION_ID")] = annotation
                tier.annotations.append(annotation)
        for each in element.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[each.get("ANNOTATION_REF")][tier].append(each)
    _attach_children(by_id, children)
    total = sum(1 for _ in root.iterfind("TIER/ANNOTATION"))
    if total > len(by_id):
        job.warnings.append(
            f"{total - len(by_id)} annotations of {job.path.name} have no time and are left out."
        )
    return {name: tier for name, tier in tiers.items() if not _holds_our_counts(name, tier)}


def _holds_our_counts(name: str, tier: _Tier) -> bool:
    """The type alone does not tell, since ELAN offers it for any new tier."""
    return name.startswith(COUNTS_TIER) and tier.kind in map(type_name, COUNT_TYPES)


def _value(annotation: Element) -> str:
    return (annotation.findtext("ANNOTATION_VALUE") or "").strip()


def _spread_unaligned(annotations: list[Element], slots: dict[str | None, float]) -> None:
    """Give a time to the slots inside a subdivided annotation, evenly, as ELAN draws them."""
    following = {each.get("TIME_SLOT_REF1"): each.get("TIME_SLOT_REF2") for each in annotations}
    for first in [slot for slot in following if slot in slots]:
        later = [following.pop(first)]
        while later[-1] not in slots and later[-1] in following:
            later.append(following.pop(later[-1]))
        if later[-1] in slots:
            step = (slots[later[-1]] - slots[first]) / len(later)
            slots.update((slot, slots[first] + step * place) for place, slot in enumerate(later[:-1], 1))


def _attach_children(by_id: dict[str | None, _Annotation], children: _Children) -> None:
    """Our dependent tiers become details of their parent; others share their parent's time."""
    details = {type_name(detail): detail for detail in DETAILS}
    waiting = list(by_id.items())
    while waiting:
        parent_id, parent = waiting.pop()
        for tier, siblings in children.pop(parent_id, {}).items():
            step = (parent.end_ms - parent.start_ms) / len(siblings)
            for place, element in enumerate(siblings):
                start = parent.start_ms + place * step
                annotation = _Annotation(start, start + step, tier.details(element))
                if tier.kind in details:
                    parent.details[details[tier.kind]] = _value(element)
                else:
                    tier.annotations.append(annotation)
                by_id[element.get("ANNOTATION_ID")] = annotation
                waiting.append((element.get("ANNOTATION_ID"), annotation))


def _media_clock(job: ImportJob, root: Element) -> MediaLink:
    """How the file's times relate to the take's, through the media that both name."""
    named = [
        Media(unquote(each.get("MEDIA_URL", "")), float(each.get("TIME_ORIGIN", 0)) / 1000)
        for each in root.iterfind("HEADER/MEDIA_DESCRIPTOR")
    ]
    return media_link(job, named) if named else TAKE_TIME


def tier_lanes(
    job: ImportJob, name: str, spans: Sequence[tuple[int, int | None, dict[str, str]]], as_marks: bool = False
) -> list[Lane]:
    """From the start, stop and details of each annotation."""
    # ELAN has no instants, so a tier of single frames is a lane of marks.
    as_marks = as_marks or all(stop is None or stop - start <= 1 for start, stop, _ in spans)
    items = [make_item(start, None if as_marks else stop, details) for start, stop, details in spans]
    return lanes_of(job, name, items)


def _other_lanes(job: ImportJob, tiers: dict[str, _Tier], link: MediaLink) -> list[Lane]:
    clock = job.take.clock
    lanes = []
    for name, tier in tiers.items():
        spans = [(*each.rows(link, clock), each.details) for each in tier.annotations]
        lanes += tier_lanes(job, name, spans, as_marks=tier.kind == type_name("marks"))
    return lanes


def _own_lanes(job: ImportJob, tiers: dict[str, _Tier], extras: Extras) -> list[Lane]:
    link = MediaLink("", extras.offset_s, extras.speed)
    transfer = Transfer(job, extras.rate, extras.first_frame)
    # A video's frames may be uneven, and only its own clock knows them.
    is_same_take = (extras.rate, extras.first_frame) == (job.take.rate, job.take.first_frame)
    clock = job.take.clock if is_same_take else Clock(extras.rate, extras.first_frame, 0)
    lanes = []
    for entry in extras.lanes:
        items: list[Mark | Segment] = [*entry.early_marks, *entry.early_segments]
        own_tiers = [tiers.pop(name) for name in entry.tiers if name in tiers]
        for each in chain.from_iterable(tier.annotations for tier in own_tiers):
            start, stop = each.rows(link, clock)
            details = {"origin": "placed"} | each.details
            items.append(make_item(start, None if entry.kind == "marks" else stop, details))
        if items:
            lanes += transfer.lanes(entry.lane(items))
    # Tiers that were added or renamed in ELAN.
    shift_s = clock.time_at(job.take.first_frame - extras.first_frame)
    return lanes + _other_lanes(job, tiers, MediaLink("", link.media_time(shift_s), link.speed))
