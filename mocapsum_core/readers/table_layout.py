"""A table's layout, which is a role for each column: as the text of the `columns` option, and remembered."""

from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.known_layouts import AXES, ROLES, Role, known_layouts
from mocapsum_core.readers.table_head import Head
from mocapsum_core.util.files import make_folder, write_bytes
from mocapsum_core.util.folders import data_folder

NAMED_FEATURES = "named-features"
"""As the `columns` option, it keeps a header's titles but takes none of its columns for points."""
REPEAT = "..."
ADVICE = "give each column's role with --columns, such as frame,person,x,y,z,... or time,features"

COLUMN_CHOICES = {
    "xyz": "X, Y and Z of each point",
    "time,xyz": "Seconds, then X, Y and Z of each point",
    "frame,xyz": "The frame number, then X, Y and Z of each point",
    "frame,time,xyz": "The frame number and seconds, then X, Y and Z of each point",
    "xyzc": "X, Y, Z and a confidence or state of each point",
    "time,xyzc": "Seconds, then X, Y, Z and a confidence or state of each point",
    "xy": "X and Y of each 2D keypoint",
    "time,xy": "Seconds, then X and Y of each 2D keypoint",
    "features": "Plain measurements, such as joint angles",
    "time,features": "Seconds, then plain measurements",
    NAMED_FEATURES: "Plain measurements, named by the header",
}
"""The usual values of that option."""

_SHORT_FORMS: dict[str, list[Role]] = {
    "xyz": ["x", "y", "z"],
    "xyzc": ["x", "y", "z", "confidence"],
    "xy": ["x", "y"],
    "xyc": ["x", "y", "confidence"],
    "features": ["feature"],
}


@dataclass
class Layout:
    roles: list[Role]
    is_guessed: bool = False
    is_checked: bool = False
    """Whether the user has had no say, so that a reading which fails a check is asked about."""
    uses_headings: bool = True
    """Whether they name the points and features, which are otherwise numbered."""
    names: list[str] = field(default_factory=list)
    """Of the points, where the kind of table is known to have them."""
    units: str | None = None
    seconds: float | None = None
    notes: list[str] = field(default_factory=list)
    """What the user should know of how it was arrived at."""

    def columns_of(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]


def question(problem: str) -> MissingOption:
    return MissingOption(problem, "columns", advice=ADVICE)


def listed_layout(head: Head, text: str) -> Layout:
    """From a role for each column. `...` repeats those from the first coordinate or feature on."""
    *words, last = text.lower().replace(",", " ").split() or [""]
    group = _SHORT_FORMS.get(last, [])
    if not group and last != REPEAT:
        words.append(last)
    roles = [_role(word, text) for word in words]
    if last == REPEAT:
        start = next((place for place, role in enumerate(roles) if role in (*AXES, "feature")), len(roles))
        roles, group = roles[:start], roles[start:]
    rest = len(head.headings) - len(roles)
    if (rest <= 0 or rest % len(group)) if group else rest:
        raise MissingOption(
            f"The {len(head.headings)} columns of {head.path.name} do not fit --columns {text[:80]}",
            "columns",
        )
    layout = Layout(roles + group * (rest // max(len(group), 1)), uses_headings=last not in _SHORT_FORMS)
    if head.has_header and not layout.uses_headings:
        layout.notes.append(f"With --columns {text[:80]}, numbers replace the names in {head.path.name}.")
    return layout


def changed_roles(head: Head, text: str) -> dict[int, Role]:
    """From `heading=role` pairs. A column's number may stand for its heading."""
    changes: dict[int, Role] = {}
    for pair in text.split(","):
        heading, _, word = (part.strip().lower() for part in pair.rpartition("="))
        columns = [column for column, each in enumerate(head.headings) if each.lower() == heading]
        numbered = [column for column in range(len(head.headings)) if str(column + 1) == heading]
        if not heading or not (columns or numbered):
            raise question(f"{head.path.name} has no column “{(heading or word)[:40]}”")
        changes |= dict.fromkeys(columns or numbered, _role(word, text))
    return changes


def text_of(roles: list[Role]) -> str:
    """The value of the `columns` option from which `listed_layout` gives these roles."""
    start = next((column for column, role in enumerate(roles) if role in (*AXES, "feature")), len(roles))
    rest = roles[start:]
    for size in range(1, len(rest) // 2 + 1):
        if len(rest) % size == 0 and rest == rest[:size] * (len(rest) // size):
            return ",".join([*roles[: start + size], REPEAT])
    return ",".join(roles)


def remembered_folder() -> Path:
    return data_folder() / "table layouts"


def remember_columns(head: Head, text: str | None) -> None:
    """Use this `columns` option for later tables with these headings that have none. None forgets it."""
    file = _file(head)
    if text is None:
        file.unlink(missing_ok=True)
    else:
        make_folder(file.parent)
        write_bytes(file, text.encode())


def remembered_columns(head: Head) -> str | None:
    try:
        return _file(head).read_text(encoding="utf-8") or None
    except (OSError, ValueError):
        return None


def _role(word: str, text: str) -> Role:
    for role in ROLES:
        if role == word:
            return role
    raise MissingOption(
        f"--columns cannot be “{text[:80]}”",
        "columns",
        advice=f"give a role for each column ({', '.join(ROLES)}), or one of {', '.join(known_layouts())}",
    )


def _file(head: Head) -> Path:
    key = repr([heading.lower() for heading in head.headings])
    return remembered_folder() / f"{xxhash.xxh3_64_hexdigest(key.encode())}.txt"
