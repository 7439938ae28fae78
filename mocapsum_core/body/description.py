"""Everything about the bodies in a take that its file does not say, worked out from names and motion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from mocapsum_core.body.axis_and_units import metres_by_anatomy, metres_by_height, nearest_unit, up_axis_of
from mocapsum_core.body.figure import bones_of, inferred_bones, joint_places, marker_places
from mocapsum_core.body.heading import upright
from mocapsum_core.body.marker_sets import Bone, MarkerSet
from mocapsum_core.body.model import Body, Part, Side, Subject, UpAxis
from mocapsum_core.body.names import Label, derived_points, is_unlabelled, labels_of, letter, unique
from mocapsum_core.body.rigidity import Rigidity, pieces
from mocapsum_core.body.sampling import Array, median, sample_frames
from mocapsum_core.body.subjects import Groups, by_motion, by_name, is_body
from mocapsum_core.body.units import metres_per_unit, spelled

SOLO = "Dancer"
_LONGEST_NAME = 200
_CONTROLS = re.compile("[\\x00-\\x1f\\ud800-\\udfff]")
_WHOLE_BODY = 15
"""So many points of unknown names are taken for a whole person."""
_WRONG_UNIT = 6.0
"""A stated unit is overruled if it makes a body this many times too large or too small."""


@dataclass(frozen=True)
class Description:
    names: tuple[str, ...]
    body: Body
    up_axis: UpAxis
    units: str
    warnings: list[str]


def describe(
    positions: Array,
    names: Sequence[str],
    *,
    parents: Sequence[int] | None = None,
    seen: Array | None = None,
    units: str | None = None,
    stated_units: str | None = None,
    up: UpAxis | None = None,
    marker_set: MarkerSet | None = None,
) -> Description:
    """For (frames, points, 3) in the file's units. `units` and `up` are obeyed; `stated_units` is checked.

    `parents` gives a hierarchy, parents first, and `seen` says which points are ever present.
    """
    names = [" ".join(_CONTROLS.sub(" ", name[:_LONGEST_NAME]).split()) for name in names]
    if marker_set and len(marker_set.order) == len(names) and not any(x.landmark for x in labels_of(names)):
        names = list(marker_set.order)
    present = [point for point in range(len(names)) if seen is None or seen[point]]
    derived = derived_points(names)
    points = [
        point for point in present if point not in derived and not is_unlabelled(names[point])
    ] or present
    frames = sample_frames(positions, points)
    sample = np.full((len(frames), len(names), 3), np.nan)
    sample[:, points] = frames
    if parents is None:
        groups, bare = by_name(sample, names, points)
    else:
        groups, bare = _by_root(names, parents)
    labels = labels_of([""] * len(names))
    for group in groups.values():
        for point, label in zip(group, labels_of([bare[point] for point in group]), strict=True):
            labels[point] = label
    links = Rigidity.of(sample)
    up = up or up_axis_of(sample, list(groups.values()), labels, links)
    warnings: list[str] = []
    units = units or _units(sample, groups, labels, parents, up, stated_units, warnings)
    scale = metres_per_unit(units)
    links = links.scaled(scale)
    if parents is None:
        dancers, props = _subjects(upright(sample, up) * scale, groups, labels, links)
        body = _marker_body(dancers, props, labels, links, marker_set)
    else:
        body = _skeleton_body(groups, labels, parents, sample)
    return Description(_point_names(names, bare, body), body, up, units, warnings)


def _by_root(names: Sequence[str], parents: Sequence[int]) -> tuple[Groups, list[str]]:
    trees = pieces(len(names), [(parent, joint) for joint, parent in enumerate(parents) if parent >= 0])
    prefixes = [names[tree[0]].rpartition(":")[0] for tree in trees]
    if len(set(prefixes)) < len(trees):
        prefixes = [letter(index) for index in range(len(trees))]
    return dict(zip(prefixes, trees, strict=True)), [name.rpartition(":")[2] for name in names]


def _units(
    sample: Array,
    groups: Groups,
    labels: Sequence[Label],
    parents: Sequence[int] | None,
    up: UpAxis,
    stated: str | None,
    warnings: list[str],
) -> str:
    largest = max(groups.values(), key=lambda group: sum(bool(labels[point].landmark) for point in group))
    local = {point: index for index, point in enumerate(largest)}
    own_parents = None if parents is None else [local.get(parents[point], -1) for point in largest]
    metres = metres_by_anatomy(sample[:, largest], [labels[point] for point in largest], own_parents)
    if stated and (metres is None or 1 / _WRONG_UNIT < metres / metres_per_unit(stated) < _WRONG_UNIT):
        return stated
    whole = parents is not None or len(largest) >= _WHOLE_BODY
    unit = nearest_unit(metres or metres_by_height(sample, up), parents is not None, bool(metres), whole)
    if stated and unit != stated:
        warnings.append(
            f"The file says its unit is {stated}, but the body's size shows {unit}, which is used."
        )
    elif metres is None and unit != "m":
        warnings.append(f"The file states no unit of length; {spelled(unit)} is assumed from its size.")
    return unit


def _subjects(
    sample: Array, groups: Groups, labels: Sequence[Label], links: Rigidity
) -> tuple[Groups, Groups]:
    """Dancers and props. Where no group is a body by itself, as with a cluster a limb, all are one dancer."""
    bodies = {
        name: group
        for name, group in groups.items()
        if is_body([labels[point] for point in group], links.among(group))
    }
    if not bodies:
        groups = bodies = {next(iter(groups)) if len(groups) == 1 else "": sorted(chain(*groups.values()))}
    if len(bodies) == 1:  # rigid bodies called ArmL or Pelvis are worn by the dancer
        worn = [name for name in groups if name not in bodies and labels_of([name])[0].landmark]
        bodies = {
            name: sorted(chain(group, *(groups[each] for each in worn))) for name, group in bodies.items()
        }
        groups = {name: group for name, group in groups.items() if name not in worn}
    dancers: list[tuple[str, list[int]]] = []
    props = [(name or "Prop", group) for name, group in groups.items() if name not in bodies]
    for name, group in bodies.items():
        people, things = by_motion(sample[:, group], [labels[point] for point in group], links.among(group))
        if name and len(bodies) > 1:  # the file has told its subjects apart already
            people, things = [list(range(len(group)))], []
        dancers += [(name if len(people) == 1 else "", [group[i] for i in each]) for each in people]
        props += [("Prop", [group[index] for index in each]) for each in things]
    tags = [name for name, _ in dancers]
    if any(len(tag) < 1 or tag.isdigit() for tag in tags):
        tags = [SOLO] if len(tags) == 1 else [letter(index) for index in range(len(tags))]
    titles = unique([*tags, *(name for name, _ in props)])
    members = [group for _, group in dancers + props]
    named = list(zip(titles, members, strict=True))
    return dict(named[: len(dancers)]), dict(named[len(dancers) :])


def _marker_body(
    dancers: Groups, props: Groups, labels: Sequence[Label], links: Rigidity, marker_set: MarkerSet | None
) -> Body:
    sides: list[Side] = ["centre"] * len(labels)
    parts: list[Part] = ["unknown"] * len(labels)
    bones: list[Bone] = []
    for group in dancers.values():
        own, near = [labels[point] for point in group], links.among(group)
        bones += [(group[first], group[second]) for first, second in bones_of(own, near, marker_set)]
        for point, side, part in zip(group, *marker_places(own, near), strict=True):
            sides[point], parts[point] = side, part
    for group in props.values():
        near = links.among(group)
        bones += [(group[first], group[second]) for first, second in inferred_bones(near)]
    return Body(_as_subjects(dancers), _as_subjects(props), tuple(bones), tuple(sides), tuple(parts))


def _skeleton_body(groups: Groups, labels: Sequence[Label], parents: Sequence[int], sample: Array) -> Body:
    """A root that only holds the body's place on the floor is no part of the dancer."""
    sides, parts = joint_places(labels, parents)
    lengths = np.nan_to_num(median(np.linalg.norm(sample - sample[:, list(parents)], axis=2)))
    holders = set()
    for joint, parent in enumerate(parents):
        children = [child for child, above in enumerate(parents) if above == joint]
        if (parent < 0 or parent in holders) and len(children) == 1:
            below = labels[children[0]].landmark
            if below and below.name == "pelvis" and (lengths[children[0]] > 0 or parent in holders):
                holders.add(joint)
    dancers = {name or SOLO: [p for p in group if p not in holders] for name, group in groups.items()}
    if len(dancers) == 1:  # a rig's prefix, such as mixamorig, names no one
        dancers = {SOLO: next(iter(dancers.values()))}
    bones = tuple(
        (parent, joint) for joint, parent in enumerate(parents) if parent >= 0 and parent not in holders
    )
    return Body(_as_subjects(dancers), (), bones, tuple(sides), tuple(parts))


def _as_subjects(groups: Groups) -> tuple[Subject, ...]:
    return tuple(Subject(name, tuple(points)) for name, points in groups.items())


def _point_names(names: Sequence[str], bare: Sequence[str], body: Body) -> tuple[str, ...]:
    """A lone dancer's points have no prefix, so that they match those of the same markers in any take."""
    result = list(names)
    for subject in body.dancers + body.props:
        alone = len(body.dancers) == 1 and subject is body.dancers[0]
        kept = len({names[point].rpartition(":")[0] for point in subject.points}) > 1
        for point in subject.points:
            if alone:
                result[point] = names[point].replace(":", "_") if kept else bare[point]
            else:
                result[point] = f"{subject.name}:{bare[point] or f'*{point}'}"
    return unique(result)
