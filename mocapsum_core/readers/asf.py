"""Acclaim skeleton files, and finding the one that belongs to a motion file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.readers.capture import MAX_DEPTH, check_size
from mocapsum_core.util.cells import parse_number
from mocapsum_core.util.text import read_text

_MAX_BYTES = 2**20


@dataclass
class AsfBone:
    name: str = ""
    direction: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    length: float = 0.0
    axis: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    axis_order: str = "XYZ"
    freedoms: tuple[str, ...] = ()
    """Such as `rx` and `ty`, in the order of the motion file's numbers."""
    parent: int = -1


@dataclass
class Skeleton:
    bones: list[AsfBone]
    """Depth first, from the root."""
    length_factor: float
    """File units in an inch."""
    degrees: bool


def find_skeleton(motion: Path, given: str | None) -> Path:
    """The given file, else the one beside `motion` whose name it starts with, else the only one there.

    The only one there is not taken where the names show that it is another subject's.
    """
    if given and given.lower().endswith(".asf"):
        beside = motion.with_name(Path(given).name)
        return Path(given) if Path(given).exists() or not beside.exists() else beside
    there = [path for path in sorted(motion.parent.iterdir()) if path.suffix.lower() == ".asf"]
    there = [path for path in there if not path.name.startswith("._")]
    named = [path for path in there if is_named_after(motion, path)]
    if named:
        return max(named, key=lambda path: len(path.stem))
    if len(there) != 1:
        problem = " and several lie beside it" if there else " and none lies beside it"
    elif _is_another_subjects(there[0], motion):
        problem = f", and by its name {there[0].name} is another subject's"
    else:
        return there[0]
    message = f"{motion.name} needs its .asf skeleton{problem}"
    raise MissingOption(message, "skeleton", advice="give --skeleton")


def is_named_after(motion: Path, skeleton: Path) -> bool:
    """13.asf belongs to 13_29.amc, and not to 135_02.amc."""
    name, start = motion.stem.lower(), skeleton.stem.lower()
    return (name.startswith(start) and not name[len(start) - 1 : len(start) + 1].isdigit()) or name == start


def _is_another_subjects(skeleton: Path, motion: Path) -> bool:
    """Whether the motion is named as this skeleton's would be, but for another subject.

    That is so for 86_01 beside 13, S2_walk beside S1 and HDM_bd_01 beside HDM_mm, and not for walk_01.
    """
    for own, other in zip(_name_parts(skeleton), _name_parts(motion), strict=False):
        if own != other:
            return _is_subject_code(own) and _is_subject_code(other) and type(own) is type(other)
        if isinstance(own, int):  # the same subject's number
            break
    return False


def _is_subject_code(part: str | int) -> bool:
    """A number or two initials."""
    return isinstance(part, int) or len(part) == 2


def _name_parts(path: Path) -> list[str | int]:
    """Its words and its numbers."""
    parts = re.findall(r"\d+|[^\W\d_]+", path.stem.lower())
    return [int(part) if part.isdecimal() else part for part in parts]


def read_skeleton(path: Path) -> Skeleton:
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise MocapError(f"{path.name} is larger than the limit of 1 MB for a skeleton.")
    sections: dict[str, list[list[str]]] = {}
    rows: list[list[str]] = []
    for line in read_text(path).split("\n"):
        if words := line.partition("#")[0].split():
            if words[0].startswith(":"):
                rows = sections.setdefault(words[0][1:].lower(), [])
            else:
                rows.append(words)
    if not {"root", "bonedata", "hierarchy"} <= sections.keys():
        raise MocapError(
            f"{path.name} is not a whole ASF skeleton: it needs :root, :bonedata and :hierarchy."
        )
    units = {key.lower(): words for key, *words in sections.get("units", [])}
    bones = [AsfBone("root")]
    for key, *words in sections["root"]:
        _describe(path, bones[0], {"axis": "axis_order"}.get(key.lower(), key.lower()), words)
    for key, *words in sections["bonedata"]:
        if key.lower() == "begin":
            bones.append(AsfBone())
            check_size(path, points=len(bones))
        elif len(bones) > 1:
            _describe(path, bones[-1], key.lower(), words)
    return Skeleton(
        _depth_first(path, bones, sections["hierarchy"]),
        _numbers(path, units.get("length", ["1"]), 1)[0] or 1.0,
        not "".join(units.get("angle", [])).lower().startswith("rad"),
    )


def _describe(path: Path, bone: AsfBone, key: str, words: list[str]) -> None:
    if key == "name":
        bone.name = " ".join(words)
    elif key == "direction":
        bone.direction = _numbers(path, words, 3)
    elif key == "length":
        bone.length = _numbers(path, words, 1)[0]
    elif key in ("axis", "orientation"):
        bone.axis = _numbers(path, words, 3)
        if words[3:]:
            _describe(path, bone, "axis_order", words[3:])
    elif key == "axis_order":
        bone.axis_order = "".join(words).upper()
        if sorted(bone.axis_order) != ["X", "Y", "Z"]:
            raise MocapError(f"{path.name} has “{' '.join(words)[:40]}” where an order such as XYZ belongs.")
    elif key in ("dof", "order"):
        bone.freedoms = tuple(word.lower() for word in words)
        known = {"rx", "ry", "rz"} | ({"tx", "ty", "tz"} if key == "order" else set())
        if not known.issuperset(bone.freedoms) or len(set(bone.freedoms)) < len(words):
            raise MocapError(
                f"{path.name} moves a bone by “{' '.join(words)[:40]}”; only rx, ry, rz are read."
            )


def _numbers(path: Path, words: list[str], count: int) -> list[float]:
    numbers = [
        number for number in map(parse_number, words[:count]) if number is not None and abs(number) < 1e15
    ]
    if len(numbers) < count:
        raise MocapError(f"{path.name} has “{' '.join(words)[:40]}” where numbers are expected.")
    return numbers


def _depth_first(path: Path, bones: list[AsfBone], hierarchy: list[list[str]]) -> list[AsfBone]:
    unplaced = {bone.name.lower(): bone for bone in bones}
    children: dict[str, list[str]] = {}
    for parent, *names in hierarchy:
        children.setdefault(parent.lower(), []).extend(name.lower() for name in names)
    ordered: list[AsfBone] = []
    waiting = [("root", -1, 0)]
    while waiting:
        name, above, depth = waiting.pop()
        if name not in unplaced:
            raise MocapError(
                f"The hierarchy of {path.name} repeats or never describes the bone “{name[:40]}”."
            )
        if depth > MAX_DEPTH:
            raise MocapError(f"{path.name} nests bones deeper than the limit of {MAX_DEPTH}.")
        waiting += [(child, len(ordered), depth + 1) for child in reversed(children.get(name, []))]
        ordered.append(unplaced.pop(name))
        ordered[-1].parent = above
    if unplaced:
        raise MocapError(f"The hierarchy of {path.name} leaves out the bone “{next(iter(unplaced))[:40]}”.")
    return ordered
