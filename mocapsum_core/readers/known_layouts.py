"""The roles of a table's columns, the words for them, and programs' layouts. All are in the resources."""

import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

Role = Literal[
    "frame", "time", "person", "part", "point", "axis", "variant",
    "x", "y", "z", "coordinate", "confidence", "feature", "skip",
]  # fmt: skip
AXES: tuple[Role, ...] = ("x", "y", "z")
KEYS: tuple[Role, ...] = ("person", "part", "point", "axis")
"""The roles that tell the rows of one frame apart."""
ROLES: dict[Role, str] = {
    "frame": "Frame number",
    "time": "Time",
    "person": "Person",
    "point": "Point",
    "x": "X",
    "y": "Y",
    "z": "Z",
    "confidence": "Confidence",
    "feature": "Measurement",
    "part": "Part of the body",
    "axis": "Which axis",
    "coordinate": "Coordinate on that axis",
    "variant": "Variant",
    "skip": "Not read",
}


class Words(msgspec.Struct, frozen=True):
    """Each text is a list of words, with spaces between them."""

    fillers: str
    position: str
    quantities: str
    roles: dict[Role, str]
    seconds: dict[str, float]


class KnownLayout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Written as `words.toml` explains."""

    title: str = ""
    needs: tuple[str, ...] = ()
    roles: dict[str, Role] = {}
    heading_rows: dict[str, str] = {}
    point_suffix: str = ""
    variant: str = ""
    ends_at: str = ""
    unheaded_after: str = ""
    marker_set: str = ""

    def fits(self, headings: Sequence[str]) -> bool:
        return all(any(fnmatchcase(heading.lower(), need) for heading in headings) for need in self.needs)

    def role_of(self, heading: str) -> Role | None:
        return next((role for like, role in self.roles.items() if fnmatchcase(heading.lower(), like)), None)


def _entry(name: str) -> dict[str, object]:
    return tomllib.loads((files("mocapsum_resources") / "table_layouts" / name).read_text(encoding="utf-8"))


@cache
def vocabulary() -> Words:
    return msgspec.convert(_entry("words.toml"), Words)


@cache
def known_layouts() -> dict[str, KnownLayout]:
    """By the name that `--columns` takes."""
    names = sorted(file.name for file in (files("mocapsum_resources") / "table_layouts").iterdir())
    return {
        name.removesuffix(".toml"): msgspec.convert(_entry(name), KnownLayout)
        for name in names
        if name.endswith(".toml") and name != "words.toml"
    }
