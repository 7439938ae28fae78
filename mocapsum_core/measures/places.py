"""What can be measured on a body: the main joints of each dancer, and every point of the take."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.joints import main_joints, other_side
from mocapsum_core.body.model import Subject
from mocapsum_core.body.names import without_subject
from mocapsum_core.features.mirror import mirror_of_points
from mocapsum_core.recording import Recording
from mocapsum_core.util.table import plain_names


@dataclass(frozen=True)
class Place:
    words: str
    """A main joint such as "left knee", or a point's name without its dancer."""
    dancer: str
    """Empty for a prop's point or an unlabelled one."""
    points: tuple[int, ...]
    opposite: str
    """The `words` of the same place on the other side, which in the middle are its own. Empty if unknown."""
    is_joint: bool = False


def plain_name(title: str) -> str:
    """The one spelling of a title for the command line, Python and a table's heading."""
    return plain_names([title])[0]


def places_of(take: Recording) -> list[Place]:
    """Each dancer's joints and then their points, and at last the points of no dancer."""
    count = take.positions.shape[1]
    names = take.point_names or tuple(str(number + 1) for number in range(count))
    places = [place for dancer in take.body.dancers for place in _places_on(take, dancer, names)]
    danced = {point for dancer in take.body.dancers for point in dancer.points}
    loose = [point for point in range(count) if point not in danced]
    words = distinct_titles([names[point] for point in loose], [place.words for place in places], "point")
    return places + [Place(name, "", (point,), "") for name, point in zip(words, loose, strict=True)]


def _places_on(take: Recording, dancer: Subject, names: tuple[str, ...]) -> list[Place]:
    joints = main_joints(take.body, dancer, take.point_names, take.positions)
    places = [Place(joint, dancer.name, points, other_side(joint), True) for joint, points in joints.items()]
    own = [without_subject(names[point]) for point in dancer.points]
    words = distinct_titles(own, list(joints), "point")
    mirror = mirror_of_points(own)
    partners = mirror.partners[::3] // 3 if mirror else np.arange(len(own))
    for number, point in enumerate(dancer.points):
        has_partner = partners[number] != number
        is_central = bool(mirror and take.body.sides and take.body.sides[point] == "centre")
        opposite = words[partners[number]] if has_partner or is_central else ""
        places.append(Place(words[number], dancer.name, (point,), opposite))
    return places


def distinct_titles(names: list[str], taken: list[str], kind: str) -> list[str]:
    """A name that is taken or is a number gets its `kind` before it, and then if need be a number after."""
    used = {plain_name(name) for name in taken}
    distinct = []
    for name in names:
        words = stem = f"{kind} {name}" if plain_name(name) in used or not name[:1].isalpha() else name
        repeats = 1
        while plain_name(words) in used:
            repeats += 1
            words = f"{stem} {repeats}"
        used.add(plain_name(words))
        distinct.append(words)
    return distinct
