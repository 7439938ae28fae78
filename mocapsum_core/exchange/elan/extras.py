"""What our ELAN files carry beyond ELAN's own model, in a header property that ELAN keeps."""

from typing import Annotated

from msgspec import Meta, Struct, field, json

from mocapsum_core.exchange.fields import HEADINGS, LABEL_NAME
from mocapsum_core.exchange.lanes import LaneHeader
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.util.format_versions import check_optional_version

PROPERTY = "mocapsum"
FORMAT_VERSION = 1
DETAILS = (LABEL_NAME, *(heading for heading in HEADINGS if heading != "label"))
"""Each is a dependent tier, whose linguistic type is `type_name(detail)`."""
COUNTS_TIER = "Counts (mocapsum)"
COUNT_TYPES = ("counts", "bar")
"""For `type_name`: the tier of counts, and the one under it that gives their bars."""


def type_name(what: str) -> str:
    return f"mocapsum {what}"


def is_for_reference(tier: str) -> bool:
    """Whether a tier holds our counts or full names, for a table of ELAN's, which gives only its name."""
    return tier.startswith(COUNTS_TIER) or tier.endswith(f" - {LABEL_NAME}")


class LaneExtras(LaneHeader):
    tiers: list[str] = field(default_factory=list)
    """Several where marks share a frame, since a tier's annotations may not overlap."""
    early_marks: list[Mark] = field(default_factory=list)
    early_segments: list[Segment] = field(default_factory=list)
    """What starts before the media does: ELAN has no negative times."""


class Extras(Struct):
    """The take and the media offset that the file's times were worked out with."""

    rate: Annotated[float, Meta(gt=0)]
    first_frame: Annotated[int, Meta(ge=-(2**38), le=2**38)]
    offset_s: float
    speed: Annotated[float, Meta(gt=0)]
    lanes: list[LaneExtras]
    format_version: int = FORMAT_VERSION


def decode_extras(stored: str, file_name: str) -> Extras:
    """Raises `msgspec.DecodeError`, or `NewerFormat`."""
    check_optional_version(stored, FORMAT_VERSION, file_name)
    return json.decode(stored, type=Extras)
