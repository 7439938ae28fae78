"""Warnings that name the points which were renamed, or are left out of the analysis."""

from collections.abc import Collection, Iterator, Sequence

from mocapsum_core.body.model import Body
from mocapsum_core.body.names import is_unlabelled, listed, without_subject

LEFT_OUT = "Left out of the analysis"
"""How each such warning starts."""


def renamed_points(given: Sequence[str], names: Sequence[str], what: str = "Points") -> Iterator[str]:
    """A dancer's name in front of a point's own does not rename it."""
    prefixes: dict[str, None] = {}
    changes = []
    for old, new in zip(given, names, strict=True):
        if not old or new == old or new.endswith(f":{old}"):
            continue
        if new == without_subject(old):
            prefixes[old.removesuffix(new)] = None
        else:
            changes.append(f"{old} is now {new}")
    for prefix in prefixes:
        yield f"The prefix “{prefix}” is left off the names of the dancer's points."
    if changes:
        yield f"{what} are renamed: {listed(changes)}."


def left_out_points(
    names: Sequence[str], body: Body, present: Collection[int], derived: Collection[int]
) -> Iterator[str]:
    """`present` points are seen in some frame, and `derived` ones were computed by a model."""
    owned = {point for subject in body.dancers + body.props for point in subject.points}
    reasons: dict[str, list[str]] = {}
    for point, name in enumerate(names):
        if point in owned:
            continue
        if point not in present:
            reason = "never seen"
        elif point in derived:
            reason = "computed by a model"
        elif is_unlabelled(name):
            reason = "unlabelled"
        else:
            reason = "only the dancer's place on the floor"
        reasons.setdefault(reason, []).append(name)
    for prop in body.props:
        reasons.setdefault("part of a prop", []).extend(names[point] for point in prop.points)
    for reason, points in reasons.items():
        yield f"{LEFT_OUT} as {reason}: {listed(points, most=10)}."
