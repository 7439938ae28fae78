"""Plain names for what the project stores under a method's name or a letter."""

import re

from mocapsum_core.body.names import dancer_title
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.project.model import Item, Lane
from mocapsum_core.util.methods import Method

_DANCER = re.compile(r"\b[A-Z](?=: |'s\b| to [A-Z] distance)|(?<=[A-Z] to )[A-Z](?= distance)")
"""As in "A: left knee", "A's arms are higher" and "A to B distance"."""


def with_dancer_titles(words: str) -> str:
    """Words that mocapsum wrote about dancers A and B, with "Dancer 1" and "Dancer 2" for them."""
    return _DANCER.sub(lambda found: dancer_title(found[0]), words)


def shown_note(item: Item) -> str:
    """A person's own note stands as it is."""
    return with_dancer_titles(item.note) if item.origin == "computed" else item.note


def method_behind(lane: Lane) -> Method | None:
    """The method of key frames or patterns that computed a lane."""
    methods = KEY_FRAME_METHODS if lane.kind == "marks" else PATTERN_METHODS
    return methods.get(lane.provenance.method) if lane.provenance else None


def shown_name(lane: Lane) -> str:
    """Such as "Typical poses" for a lane that is stored as "H-SMRS". A name that someone gave stands."""
    method = method_behind(lane)
    # A run beside an edited one has a number after its name.
    if method and method.plain_title and lane.name.rstrip(" ()0123456789") == method.title:
        return lane.name.replace(method.title, method.plain_title)
    return lane.name
