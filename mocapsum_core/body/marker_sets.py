"""Known sets of markers and joints, and the bones that they give. The sets are data in the resources."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

from mocapsum_core.body.model import OPPOSITE, Bone, Side
from mocapsum_core.body.names import ParsedName, anatomy

Key = tuple[Side, str]
_SIDES: tuple[Side, Side] = ("left", "right")


@dataclass(frozen=True)
class MarkerSet:
    """Written as `anatomy.toml` explains."""

    name: str
    title: str
    needs: str
    bones: tuple[str, ...]
    joints: bool = False
    order: tuple[str, ...] = ()
    other_orders: tuple[tuple[str, ...], ...] = ()

    def names_for(self, count: int) -> tuple[str, ...] | None:
        """The usual names of so many unnamed points."""
        return next((order for order in (self.order, *self.other_orders) if len(order) == count), None)


@cache
def marker_sets() -> dict[str, MarkerSet]:
    """By the name that `--skeleton` takes."""
    found = {}
    for file in sorted((files("mocapsum_resources") / "marker_sets").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml") and file.name != "anatomy.toml":
            name = file.name.removesuffix(".toml")
            entry = tomllib.loads(file.read_text(encoding="utf-8"))
            order = tuple(entry.pop("order", "").split())
            others = tuple(tuple(names.split()) for names in entry.pop("other_orders", ()))
            bones = tuple(entry.pop("bones"))
            found[name] = MarkerSet(name, bones=bones, order=order, other_orders=others, **entry)
    return found


def best_set(labels: Sequence[ParsedName]) -> MarkerSet | None:
    """Of the sets whose `needs` are here, the one whose bones reach the most points."""
    points = _by_stem(labels)
    fitting = [
        each
        for each in marker_sets().values()
        if all(_find(word, side, points) is not None for word in each.needs.split() for side in _SIDES)
    ]
    return max(fitting, key=lambda each: len(joined_points(set_bones(each, labels))), default=None)


def set_bones(marker_set: MarkerSet, labels: Sequence[ParsedName]) -> list[Bone]:
    return _chain_bones(marker_set.bones, _by_stem(labels))


def landmark_bones(labels: Sequence[ParsedName]) -> list[Bone]:
    """A stick figure through the point that best stands for each landmark, where names are anatomical."""
    points: dict[Key, int] = {}
    for point in sorted(range(len(labels)), key=lambda point: labels[point].rank):
        if landmark := labels[point].landmark:
            points.setdefault((labels[point].side, landmark.name), point)
    return _chain_bones(anatomy()["bones"], points)


def joined_points(bones: Iterable[Bone]) -> set[int]:
    return {point for bone in bones for point in bone}


def _by_stem(labels: Sequence[ParsedName]) -> dict[Key, int]:
    return {(label.side, label.stem): point for point, label in reversed(list(enumerate(labels)))}


def _find(word: str, side: Side, points: Mapping[Key, int]) -> int | None:
    """The point of the first choice in `a|b` that is there. `~` is this side and `^` the other."""
    sides: dict[str, Side] = {"~": side, "^": OPPOSITE[side]}
    for choice in word.split("|"):
        key = (sides[choice[0]], choice[1:]) if choice[0] in sides else ("centre", choice)
        if key in points:
            return points[key]
    return None


def _chain_bones(chains: Iterable[str], points: Mapping[Key, int]) -> list[Bone]:
    bones: dict[frozenset[int], Bone] = {}
    for chain in chains:
        words, _, unless = chain.partition(" unless ")
        for side in _SIDES:
            if unless and _find(unless, side, points) is not None:
                continue
            found = [_find(word, side, points) for word in words.split()]
            for bone in pairwise(point for point in found if point is not None):
                if bone[0] != bone[1]:
                    bones.setdefault(frozenset(bone), bone)
    return list(bones.values())
