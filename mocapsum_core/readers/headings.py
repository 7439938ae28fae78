"""What a table's headings say. A coordinate is a heading that differs from another only in its axis."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from mocapsum_core.body.names import parse_names
from mocapsum_core.readers.known_layouts import Role, vocabulary

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_AXIS = re.compile(r"(?<![a-z])[xyz]|[xyz](?![a-z])|(?<=\[)[012](?=\])", re.IGNORECASE)
_POSITION = re.compile(r"[ _.:-]pos(ition)?$")
_ROW_NUMBER = re.compile(r"|index|unnamed0|subframe")
_SEPARATORS = " _.:-"


@dataclass(frozen=True)
class Coordinate:
    name: str
    axis: int
    is_position: bool
    """As far as the heading tells. Angles and sensor channels come as X, Y and Z too."""


def words_of(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def is_row_number(heading: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(plain(heading)))


def is_one_of(word: str, listed: str) -> bool:
    return not {word, word.removesuffix("s")}.isdisjoint(listed.split())


def seconds_in(unit: str) -> float | None:
    known = vocabulary().seconds
    return known.get(unit.lower()) or known.get(unit.lower().removesuffix("s"))


def role_named(heading: str) -> Role | None:
    """The role that the whole heading names, such as `person` for `Person ID`."""
    return _roles_by_heading().get(plain(heading))


@cache
def _roles_by_heading() -> dict[str, Role]:
    words = vocabulary()
    found: dict[str, Role] = {}
    for role, listed in words.roles.items():
        endings = words.seconds if role == "time" else words.fillers.split()
        for parts in product(listed.split(), ("", "s"), ("", *endings)):
            found.setdefault("".join(parts), role)
    return found


def stated_seconds(heading: str, unit: str) -> float | None:
    """The seconds in one unit of a time column, from `time_ms`, `Time (s)` or `seconds`."""
    ending = re.sub(r"^(frame|elapsed)?(time(stamps?)?)?", "", plain(heading))
    return seconds_in(unit) or seconds_in(ending) or seconds_in("".join(words_of(heading)[-1:]))


def confidence_owner(heading: str) -> str | None:
    """The name of the point whose confidence this is, as `plain` gives it. Empty if it names none."""
    words = words_of(heading)
    for word, rest in ((words[-1:], words[:-1]), (words[:1], words[1:])):
        if word and word[0] in vocabulary().roles["confidence"].split():
            return "".join(rest)
    return None


def coordinates(headings: Sequence[str]) -> dict[int, Coordinate]:
    """By column."""
    present = {heading.lower() for heading in headings}
    found = {}
    for column, heading in enumerate(headings):
        for before, letter, after in _axis_places(heading):
            axes = "012" if letter.isdigit() else "xyz"
            siblings = {axis for axis in axes + "w" if f"{before}{axis}{after}".lower() in present}
            if len(siblings - {"w"}) > 1:
                name, is_position = _point_of(before, letter, after)
                is_quaternion = len(siblings) == 4
                is_position = is_position and not is_quaternion
                found[column] = Coordinate(name, axes.index(letter.lower()), is_position)
                break
    return found


def _axis_places(heading: str) -> Iterator[tuple[str, str, str]]:
    for match in reversed(list(_AXIS.finditer(heading))):
        yield heading[: match.start()], match[0], heading[match.end() :]


def _point_of(before: str, letter: str, after: str) -> tuple[str, bool]:
    """The name around an axis letter, and whether it is that of a position."""
    if letter.isdigit() or before[-1:] + after[:1] in ("()", "[]"):
        before, after = before[:-1], after[1:]
    if not before and (not after or after.isdigit()):
        return f"Point{after}", True
    # The letters that are of one word with the axis, as the p of px.
    ahead = re.split(r"[\W\d_]", before)[-1] if letter.islower() or before[-1:].isupper() else ""
    behind = re.split(r"[\W\d_]", after)[0] if letter.isupper() or after[:1].islower() else ""
    joined = "" if letter.isdigit() else (ahead + behind).lower()
    name = _joined(before, after)
    if joined in vocabulary().position.split():
        shorter = _joined(before.removesuffix(ahead), after.removeprefix(behind))
        name, joined = (f"Point{shorter}" if not shorter or shorter.isdigit() else shorter), ""
    if joined and not (len(joined) > 2 and parse_names([name])[0].landmark):
        return name, False
    return name, not names_quantity(name)


def names_quantity(name: str) -> bool:
    """Whether it is that of an angle, a speed or the like."""
    words = [*re.split(r"[\W\d_]+", name.lower()), *words_of(name)[-1:]]
    is_listed = any(is_one_of(word, vocabulary().quantities) for word in words)
    return is_listed or name.lower().endswith(("angle", "angles"))


def _joined(before: str, after: str) -> str:
    before = _POSITION.sub("", before.rstrip(_SEPARATORS))
    return "_".join(filter(None, (before.strip(), after.lstrip(_SEPARATORS))))
