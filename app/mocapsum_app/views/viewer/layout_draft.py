"""The changes that a user makes to bones and subjects. Each gives a new `Body`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from mocapsum_core.body.model import Body, Subject


def joined(body: Body, points: Sequence[int]) -> Body:
    """With a bone from each point to the next. All then belong to the first subject among them."""
    known = {frozenset(bone) for bone in body.bones}
    added = tuple(bone for bone in pairwise(points) if frozenset(bone) not in known)
    owners = owner_names(body)
    if names := [owners[point] for point in points if point in owners]:
        body = given_to(body, points, names[0], prop=any(prop.name == names[0] for prop in body.props))
    return replace(body, bones=body.bones + added)


def parted(body: Body, points: Collection[int]) -> Body:
    """Without the bones among these points; or, for a single point, without all of its bones."""
    needed = min(len(points), 2)
    kept = tuple(bone for bone in body.bones if sum(end in points for end in bone) < needed)
    return replace(body, bones=kept)


def given_to(body: Body, points: Collection[int], name: str | None, prop: bool = False) -> Body:
    """With the points in the subject `name`, which may be new, or with None in nobody's."""

    def moved(subjects: tuple[Subject, ...], receives: bool) -> tuple[Subject, ...]:
        members = {subject.name: set(subject.points) - set(points) for subject in subjects}
        if receives and name is not None:
            members.setdefault(name, set()).update(points)
        return tuple(Subject(each, tuple(sorted(own))) for each, own in members.items() if own)

    body = replace(body, dancers=moved(body.dancers, not prop), props=moved(body.props, prop))
    owners = owner_names(body)
    return replace(body, bones=tuple((a, b) for a, b in body.bones if owners.get(a) == owners.get(b)))


def connected(body: Body, points: Collection[int]) -> list[int]:
    """The points, and all that bones lead to from them."""
    found = set(points)
    added = found
    while added:
        added = {end for bone in body.bones if added.intersection(bone) for end in bone} - found
        found |= added
    return sorted(found)


def owner_names(body: Body) -> dict[int, str]:
    return {point: subject.name for subject in (*body.dancers, *body.props) for point in subject.points}
