"""The project: plain values, saved as JSON. Positions are row indices, which may lie outside the take."""

import reprlib
import secrets
from bisect import bisect_left
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any, Literal

import xxhash
from msgspec import Meta, Struct, field, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.fingerprint import Fingerprint
from mocapsum_core.project.settings import Beats, Corrections, LoadOptions, MediaLink
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.names import name_key, same_name
from mocapsum_core.util.shown import Annotations
from mocapsum_core.version import __version__

FORMAT_VERSION = 2
CONSENSUS = "consensus"
"""The method in the provenance of a consensus lane."""
LEARNED = "learned"
"""The method in the provenance of the suggestions that a model of someone's marking made."""

Index = Annotated[int, Meta(ge=-(2**40), le=2**40)]
Origin = Literal["placed", "accepted", "computed", "imported"]
Kind = Literal["marks", "segments"]
Verdict = Literal["", "accepted", "rejected"]


def new_id() -> str:
    return secrets.token_hex(8)


def id_from(*parts: object) -> str:
    """An id that every copy of a project works out alike."""
    return xxhash.xxh3_64_hexdigest(repr(parts).encode())


@dataclass(frozen=True)
class InTables:
    """Annotates a field of an item whose column is not simply named after it."""

    heading: str | None
    """None if it has no column of its own."""


_NO_COLUMN = InTables(None)


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What marks and segments share.

    A field here, or of `Mark` or `Segment`, is a column of every table format unless `InTables` says not.
    """

    label: str = ""
    note: str = ""
    dancer: str = ""
    author: Annotated[str, InTables("annotator")] = ""
    origin: Origin = "placed"
    source: str = ""
    confidence: float | None = None
    verdict: Annotated[Verdict, _NO_COLUMN] = ""
    id: Annotated[str, _NO_COLUMN] = field(default_factory=new_id)

    def __repr__(self) -> str:
        """The fields that are set, but for the id, with long text cut short."""
        shown = [
            f"{each.name}={reprlib.repr(getattr(self, each.name))}"
            for each in structs.fields(self)
            if each.name != "id" and getattr(self, each.name) != each.default
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


class Mark(Item, frozen=True):
    """One frame of a take, such as a key frame. Immutable: change it with `msgspec.structs.replace`.

    Parameters
    ----------
    index : int
        The take's row, from 0. The capture software's frame number is `index + take.first_frame`.
    rank : int, optional
        1 for the most important key frame.
    disputed : bool, default False
        In a consensus lane: the annotators were not unanimous, and no one has settled it.
    label, note : str, optional
        A name, usually from the vocabulary, and free text.
    dancer : str, optional
        Whose it is; empty when it belongs to all dancers.
    author : str, optional
        Who placed it. Tables call this `annotator`.
    origin : {"placed", "accepted", "computed", "imported"}, default "placed"
        Whether a person placed it or accepted it as a suggestion, a method made it, or a file brought it.
    source : str, optional
        The method that computed or suggested it.
    confidence : float, optional
        How well a suggestion or a disputed mark is supported, from 0 to 1.
    verdict : {"", "accepted", "rejected"}, default ""
        How a review of its lane judged it.
    id : str, optional
        Lasts through edits, packs and saves. A new one by default.
    """

    index: Annotated[Index, _NO_COLUMN]
    rank: int | None = None
    disputed: Annotated[bool, _NO_COLUMN] = False

    @property
    def start(self) -> int:
        return self.index

    @property
    def stop(self) -> int:
        return self.index + 1


class Segment(Item, frozen=True):
    """A stretch of a take, such as a figure of a dance. Immutable: change it with `msgspec.structs.replace`.

    Parameters
    ----------
    start : int
        Its first row, from 0.
    stop : int
        Just past its last row, so that `take.positions[start:stop]` is its motion.
    repeats : int, optional
        How often its figure is danced in a row, where that is more than once.
    mirrored : bool, optional
        True where its figure is danced to the other side.
    label, note, dancer, author, origin, source, confidence, verdict, id : optional
        As for `Mark`.
    """

    start: Annotated[Index, _NO_COLUMN]
    stop: Annotated[Index, _NO_COLUMN]
    repeats: Annotated[int, Meta(ge=2, le=2**40)] | None = None
    mirrored: bool | None = None

    @property
    def caption(self) -> str:
        """The label as people are shown it, such as "B ×4" or "B mirrored"."""
        words = [self.label]
        if self.mirrored:
            words.append("mirrored")
        if self.repeats:
            words.append(f"×{self.repeats}")
        return " ".join(words).strip()

    def resized(self, start: int, stop: int) -> "Segment":
        """On other rows. Its repetitions keep their length, so that there may be more or fewer."""
        repeats = round((self.repeats or 0) * (stop - start) / (self.stop - self.start))
        return structs.replace(self, start=start, stop=stop, repeats=repeats if repeats > 1 else None)


def cut_to(segments: Iterable[Segment], start: int, stop: int) -> list[Segment]:
    """The parts of them that lie in these rows."""
    touching = (each for each in segments if each.start < stop and each.stop > start)
    return [each.resized(max(each.start, start), min(each.stop, stop)) for each in touching]


def caption_of(item: Mark | Segment) -> str:
    """Its label as people are shown it."""
    return item.caption if isinstance(item, Segment) else item.label


def shown_row(item: Mark | Segment) -> int:
    """The frame that stands for an item: a segment's middle."""
    return (item.start + item.stop - 1) // 2


item_order = attrgetter("start", "id")
item_start = attrgetter("start")


class Provenance(Struct, frozen=True):
    """How a computed lane was made."""

    method: str
    parameters: dict[str, Any] = {}
    """Every setting, the seed included."""
    take_hash: str = ""
    """`Recording.content_hash`; the lane is stale once the take's differs."""
    version: str = __version__


class Lane(Struct, Annotations, kw_only=True, omit_defaults=True, dict=True):
    """A row of the timeline. Make one with keywords, as in `Lane(name="Steps", marks=[Mark(10)])`.

    Attributes
    ----------
    name, author
        What the timeline calls it, and whose it is.
    marks, segments
        All that it stores. `standing()` gives those that count.
    kind
        Whether it holds `marks` or `segments`. Both are in order of time, and segments never overlap.
    role
        "expert" for a person's own lane, "computed" for a method's result, or "suggestions".
    provenance
        The method and settings that computed it.
    substates
        The finer segments within a lane of patterns.
    threshold
        Suggestions of lower confidence do not stand.
    done
        Its annotator has finished, so that it covers the whole take.
    """

    name: str
    kind: Kind = "marks"
    role: Literal["expert", "computed", "suggestions"] = "expert"
    author: str = ""
    provenance: Provenance | None = None
    edited: bool = False
    """A person changed this computed lane, so no new run replaces it."""
    done: bool = False
    locked: bool = False
    hidden: bool = False
    threshold: float = 0.0
    batch_checksum: str = ""
    """Of the items as a batch left them, by which a later batch tells whether it may replace the lane."""
    id: str = field(default_factory=new_id)
    marks: list[Mark] = []
    segments: list[Segment] = []
    substates: list[Segment] = []
    elected: list[Mark] = []
    """A consensus's marks as the vote gave them, from which a later vote tells what a person has changed."""

    def __post_init__(self) -> None:
        try:
            # `item_order`, without the property `start`, which would take most of the time of a save.
            self.marks = sorted(self.marks, key=attrgetter("index", "id"))
            self.segments = sorted(self.segments, key=item_order)
        except (AttributeError, TypeError):
            raise MocapError(
                "A lane holds a list such as marks=[Mark(10)] or segments=[Segment(10, 50)]."
            ) from None
        if self.segments and not self.marks:
            self.kind = "segments"

    def __repr__(self) -> str:
        return f"<Lane {self.name!r}: {len(self.items)} {self.kind}, {self.role}>"

    @property
    def items(self) -> list[Any]:
        """Everything stored: `marks` or `segments`, by kind."""
        return self.marks if self.kind == "marks" else self.segments

    def with_items(self, items: Iterable[Item]) -> "Lane":
        """A copy that holds `items` in place of its own."""
        return structs.replace(self, **{self.kind: sorted(items, key=item_order)})

    @property
    def method(self) -> str:
        """The method that computed it; empty if none did."""
        return self.provenance.method if self.provenance else ""

    @property
    def is_consensus(self) -> bool:
        return self.method == CONSENSUS

    def counts(self, item: Item) -> bool:
        """Whether an item stands: neither rejected nor held back by the threshold."""
        if item.verdict:
            return item.verdict == "accepted"
        return item.confidence is None or item.confidence >= self.threshold

    def standing(self) -> list[Any]:
        """The items to export, compare and draw: those neither rejected nor below the `threshold`."""
        # The plain case is spelled out, since views ask for this after every edit.
        return [
            item for item in self.items if (item.confidence is None and not item.verdict) or self.counts(item)
        ]

    def between(self, start: int, stop: int) -> list[Any]:
        """The stored items that touch rows `start` to `stop`, found by bisection."""
        items = self.items
        first = bisect_left(items, start, key=item_start)
        if first and items[first - 1].stop > start:
            first -= 1
        return items[first : bisect_left(items, stop, key=item_start)]


class EarlierExport(Struct, frozen=True):
    """Another export of a take, whose row `r` is the take's row `shift + scale * r`."""

    content_hash: str
    scale: Annotated[float, Meta(ge=1e-6, le=1e6)]
    shift: Annotated[float, Meta(ge=-(2**40), le=2**40)]
    by_time: bool = False
    """The rows of either are uneven, so `r` and its result count time, in frames of the mean rate."""


class TakeLink(Struct, frozen=True):
    """The recording that a project belongs to."""

    paths: tuple[str, ...] = ()
    """Relative to the project file where possible, with forward slashes."""
    content_hash: str = ""
    first_frame: Index = 0
    length: Annotated[int, Meta(ge=0, le=2**40)] = 0
    rate: Annotated[float, Meta(ge=0, le=1e9)] = 0.0
    signatures: tuple[str, ...] = ()
    """Of each file's bytes, by which it is found under another name."""
    fingerprint: Fingerprint | None = None
    earlier: tuple[EarlierExport, ...] = ()
    frame_times: bytes = b""
    """Of a video whose rate varies; see `frame_times.py`."""


class Pack(Struct, frozen=True):
    """Says that a project was sent to an annotator."""

    annotator: str
    take: str = ""
    """The take's name in the study that it came from."""


class Pairing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Another performance that the take was aligned with. The fields are those of `align`."""

    id: str = ""
    other: TakeLink | None = None
    """None for another dancer or repetition of this take."""
    options: LoadOptions = LoadOptions()
    """For reading the other take, whose own project is never written to."""
    dancer: str = ""
    to_dancer: str = ""
    rows: tuple[Index, Index] | None = None
    to_rows: tuple[Index, Index] | None = None
    mirrored: bool | None = None
    pins: tuple[tuple[Index, Index], ...] = ()


class Project(Struct, Annotations, kw_only=True, dict=True):
    """Everything that is saved about a take: its `lanes`, `vocabulary`, `beats`, `media` and `corrections`.

    A script may change it directly and then call `OpenTake.save`. The window changes it only through the
    edits of `edits.py`, so that each can be undone. Positions are row indices.
    """

    format_version: int = FORMAT_VERSION
    take: TakeLink = TakeLink()
    options: LoadOptions = LoadOptions()
    corrections: Corrections = Corrections()
    vocabulary: tuple[Label, ...] = ()
    media: tuple[MediaLink, ...] = ()
    beats: Beats = Beats()
    pairings: tuple[Pairing, ...] = ()
    """The latest is last."""
    tags: dict[str, str] = {}
    blind_for: str = ""
    """An annotator who sees only their own lanes until those are done."""
    pack: Pack | None = None
    lanes: list[Lane] = []

    def __repr__(self) -> str:
        return f"<Project with {len(self.lanes)} lanes>"

    @property
    def annotator(self) -> str:
        """Whose name every new mark carries, whoever is logged in; empty outside packs and blind mode."""
        return self.pack.annotator if self.pack else self.blind_for

    def lane_by_id(self, lane_id: str) -> Lane | None:
        return next((lane for lane in self.lanes if lane.id == lane_id), None)

    @property
    def is_blind(self) -> bool:
        if not self.blind_for:
            return False
        own = [lane for lane in self._lanes_by(self.blind_for) if lane.role == "expert"]
        return not (own and all(lane.done for lane in own))

    def _lanes_by(self, author: str) -> list[Lane]:
        return [lane for lane in self.lanes if same_name(lane.author, author)]

    def refuse_if_blind(self) -> None:
        """Call before any analysis whose result the annotator would see."""
        if self.is_blind:
            raise MocapError(
                f"{self.blind_for} is annotating this take blind, so analysis is off until their lanes "
                "are marked as finished."
            )

    def open_lanes(self) -> list[Lane]:
        """The lanes that blind mode allows. Every view, export and comparison starts from these."""
        if not self.is_blind:
            return self.lanes
        return [lane for lane in self._lanes_by(self.blind_for) if lane.role != "computed"]

    def lane_named(self, name: str) -> Lane:
        """The lane of that name. If there is none, the `MocapError` lists those that there are."""
        lanes = self.open_lanes()
        exact = [lane for lane in lanes if lane.name == name]
        if found := exact or [lane for lane in lanes if same_name(lane.name, name)]:
            return found[0]
        choice = ", ".join(repr(lane.name) for lane in lanes) or "none"
        raise MocapError(f"There is no lane {name!r}; this take's lanes are: {choice}.")

    def snapshot(self) -> "Project":
        """A copy that later edits leave alone. Items are immutable, so they are shared."""
        lanes = [copy(lane) for lane in self.lanes]
        for lane in lanes:
            lane.marks, lane.segments = list(lane.marks), list(lane.segments)
        return structs.replace(self, lanes=lanes, tags=dict(self.tags))

    def free_lane_name(self, name: str) -> str:
        taken = {name_key(lane.name) for lane in self.lanes}
        names = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
        return next(candidate for candidate in names if name_key(candidate) not in taken)
