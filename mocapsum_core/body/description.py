"""Everything about the bodies in a take that its file does not say, worked out from names and motion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mocapsum_core.body.axis_and_units import (
    USUAL_HEIGHT_M,
    fitted_unit,
    has_child_proportions,
    is_in_picture_shares,
    is_upside_down,
    is_whole_person,
    may_be_small_child,
    metres_by_anatomy,
    metres_by_height,
    nearest_unit,
    unit_of_person,
    up_axis_of,
)
from mocapsum_core.body.bones import bones_of, inferred_bones, joint_sides_and_parts, marker_sides_and_parts
from mocapsum_core.body.geometry import bone_lengths, sample_frames
from mocapsum_core.body.heading import upright
from mocapsum_core.body.marker_sets import MarkerSet
from mocapsum_core.body.model import Body, Bone, Part, Side, Subject, UpAxis
from mocapsum_core.body.names import (
    LONGEST_NAME,
    ParsedName,
    derived_points,
    is_unlabelled,
    letter,
    parse_names,
    unique,
    without_subject,
)
from mocapsum_core.body.plausibility import limbs_stretch
from mocapsum_core.body.remarks import left_out_points, renamed_points
from mocapsum_core.body.rigidity import Rigidity, connected_components
from mocapsum_core.body.subjects import Groups, group_by_motion, group_by_name, is_body
from mocapsum_core.body.units import metres_per_unit, spelled
from mocapsum_core.errors import MissingOption
from mocapsum_core.util.arrays import Array

SOLO = "Dancer"
_CONTROL_CHARACTERS = re.compile("[\\x00-\\x1f\\ud800-\\udfff]")
_WHOLE_BODY = 15
"""So many points of unknown names are taken for a whole person."""
_WRONG_UNIT = 6.0
"""A stated unit is overruled if it makes a body this many times too large or too small."""
_PERSON_M = (0.85, 2.45)
"""A height outside these is no measuring error."""
_UNIT_WORDS = {"cm": "centimetres", "in": "inches", "cmu": "CMU units"}


@dataclass(frozen=True)
class Description:
    names: tuple[str, ...]
    body: Body
    up_axis: UpAxis
    units: str
    warnings: list[str]
    stretches: bool
    """Whether the limbs fail to keep their length, where they should."""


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
    is_flat: bool = False,
) -> Description:
    """For (frames, points, 3) in the file's units. `units` and `up` are obeyed; `stated_units` is checked.

    `parents` gives a hierarchy, parents first, and `seen` says which points are ever present. `is_flat` says
    that they are 2D keypoints, whose pixels may be of any size.
    """
    names = [" ".join(_CONTROL_CHARACTERS.sub(" ", name[:LONGEST_NAME]).split()) for name in names]
    warnings: list[str] = []
    usual_names = marker_set.names_for(len(names)) if marker_set else None
    if usual_names and not any(label.landmark for label in parse_names(names)):
        if all(names):
            warnings.append(f"{names[0]} to {names[-1]} are renamed {usual_names[0]} to {usual_names[-1]}.")
        names = list(usual_names)
    present = [point for point in range(len(names)) if seen is None or seen[point]]
    derived = derived_points(names)
    labelled = [point for point in present if point not in derived and not is_unlabelled(names[point])]
    points = labelled or present
    frames = sample_frames(positions, points)
    sample = np.full((len(frames), len(names), 3), np.nan)
    sample[:, points] = frames
    if parents is None:
        groups, bare = group_by_name(sample, names, points)
    else:
        groups, bare = _group_by_root(names, parents)
    labels = parse_names([""] * len(names))
    for group in groups.values():
        for point, label in zip(group, parse_names([bare[point] for point in group]), strict=True):
            labels[point] = label
    rigidity = Rigidity.of(sample)
    in_picture = is_in_picture_shares(sample, labels) and not is_upside_down(
        sample, list(groups.values()), labels, "-Y"
    )
    if in_picture:
        up = up or "-Y"
        warnings.append("X and Y are shares of a picture and Z is an estimated depth, so lengths are rough.")
    up = up or up_axis_of(sample, list(groups.values()), labels, rigidity)
    if is_flat:
        units = _pixel_size(sample, groups, labels, up, units or stated_units, warnings)
        if is_upside_down(sample, list(groups.values()), labels, up):
            warnings.append(
                f"With {up} up, the head is below the feet. If that is wrong, change the up axis."
            )
    units = units or _units(sample, groups, labels, parents, up, stated_units, warnings)
    scale = metres_per_unit(units)
    rigidity = rigidity.scaled(scale)
    if parents is None:
        dancers, props = _subjects(upright(sample, up) * scale, groups, labels, rigidity)
        body = _marker_body(dancers, props, labels, rigidity, marker_set)
    else:
        body = _skeleton_body(groups, labels, parents, sample)
    body = replace(body, is_flat=is_flat)
    stretches = not (is_flat or in_picture) and limbs_stretch(body, rigidity)
    if stretches:
        warnings.append(
            "The arms and legs do not keep their length, so these may not be positions, or their names or "
            "columns may be out of order."
        )
    point_names = _point_names(names, bare, body)
    warnings += renamed_points(names, point_names)
    warnings += left_out_points(point_names, body, set(present), derived)
    return Description(point_names, body, up, units, warnings, stretches)


def _group_by_root(names: Sequence[str], parents: Sequence[int]) -> tuple[Groups, list[str]]:
    bones = [(parent, joint) for joint, parent in enumerate(parents) if parent >= 0]
    trees = connected_components(len(names), bones)
    prefixes = [names[tree[0]].rpartition(":")[0] for tree in trees]
    if len(set(prefixes)) < len(trees):
        prefixes = [letter(index) for index in range(len(trees))]
    return dict(zip(prefixes, trees, strict=True)), [without_subject(name) for name in names]


def _best_named(groups: Groups, labels: Sequence[ParsedName]) -> list[int]:
    """The group with the most anatomical names."""
    return max(groups.values(), key=lambda group: sum(bool(labels[point].landmark) for point in group))


def _pixel_size(
    sample: Array,
    groups: Groups,
    labels: Sequence[ParsedName],
    up: UpAxis,
    given: str | None,
    warnings: list[str],
) -> str:
    """The unit of 2D keypoints: the given one, or else the one that makes a person of the usual size."""
    if given:
        warnings.append("These are 2D keypoints, with no depth: lengths are only those across the picture.")
        return given
    warnings.append(
        "These are 2D keypoints, with no depth. Lengths are estimates, which take the dancer to be of "
        "average height."
    )
    points = _best_named(groups, labels)
    metres = metres_by_anatomy(sample[:, points], [labels[point] for point in points], None)
    unit = fitted_unit(metres or metres_by_height(sample[:, points], up))
    return f"{metres_per_unit(unit):g}"  # a pixel of about 0.01 m does not make the file's unit cm


def _units(
    sample: Array,
    groups: Groups,
    labels: Sequence[ParsedName],
    parents: Sequence[int] | None,
    up: UpAxis,
    stated: str | None,
    warnings: list[str],
) -> str:
    largest = _best_named(groups, labels)
    local = {point: index for index, point in enumerate(largest)}
    own_parents = None if parents is None else [local.get(parents[point], -1) for point in largest]
    own = [labels[point] for point in largest]
    metres = metres_by_anatomy(sample[:, largest], own, own_parents)
    if metres and is_whole_person(own):
        is_childlike = has_child_proportions(sample[:, largest], own)
        return _units_of_person(metres, parents is not None, is_childlike, stated, warnings)
    if stated and (metres is None or 1 / _WRONG_UNIT < metres / metres_per_unit(stated) < _WRONG_UNIT):
        return stated
    unit = nearest_unit(
        metres or metres_by_height(sample, up),
        skeleton=parents is not None,
        sure=bool(metres),
        whole=len(largest) >= _WHOLE_BODY,
    )
    if stated and unit != stated:
        warnings.append(_overruled(stated, unit))
    elif metres is None and unit != "m":
        warnings.append(f"The file states no unit of length; {spelled(unit)} is assumed from its size.")
    return unit


def _units_of_person(
    metres: float, skeleton: bool, is_childlike: bool, stated: str | None, warnings: list[str]
) -> str:
    """`metres` in a unit would make this whole person of the usual size."""
    standard = unit_of_person(metres, skeleton)
    unit = standard or fitted_unit(metres)
    height_in_cm = _height("cm", metres)
    may_be_child = standard != "cm" and may_be_small_child(height_in_cm, is_childlike)
    if not stated:
        if may_be_child and (standard or not is_childlike):
            raise MissingOption(
                f"The file states no unit of length, and may hold a child {height_in_cm:.2f} m tall in "
                f"centimetres or an adult in {'inches' if standard else 'another unit'}",
                "units",
                advice="give --units cm, --units in, or the metres in one unit",
            )
        unit = "cm" if may_be_child else unit
        if may_be_child or unit in ("in", "cmu"):
            warnings.append(
                f"The file states no unit of length; it is read in {_UNIT_WORDS[unit]}, which makes the "
                f"dancer about {_height(unit, metres):.1f} m tall. If that is wrong, give --units."
            )
        elif not standard:
            warnings.append(
                f"The body is a person's size in no usual unit, so it is scaled to average height: one unit "
                f"is taken as {spelled(unit)}. If you know the unit, give --units."
            )
        return unit
    share = metres_per_unit(stated) / metres
    height = _height(stated, metres)
    if _PERSON_M[0] < height < _PERSON_M[1]:
        return stated
    is_child = may_be_child and stated == "cm"
    if (standard and not is_child) or not 1 / _WRONG_UNIT < share < _WRONG_UNIT:
        warnings.append(_overruled(stated, unit))
        return unit
    warnings.append(
        f"In the file's unit, {spelled(stated)}, the dancer is about {height:.1f} m tall. "
        "If that is wrong, give --units."
    )
    return stated


def _height(unit: str, metres: float) -> float:
    """Of someone in this `unit`, whom `metres` in a unit would make of the usual size."""
    return USUAL_HEIGHT_M * metres_per_unit(unit) / metres


def _overruled(stated: str, unit: str) -> str:
    said, shown = spelled(stated), spelled(unit)
    return f"The file says its unit is {said}, but the body's size shows {shown}, which is used."


def _subjects(
    sample: Array, groups: Groups, labels: Sequence[ParsedName], rigidity: Rigidity
) -> tuple[Groups, Groups]:
    """Dancers and props. Where no group is a body by itself, as with a cluster a limb, all are one dancer."""
    bodies = {
        name: group
        for name, group in groups.items()
        if is_body([labels[point] for point in group], rigidity.among(group))
    }
    if not bodies:
        name = next(iter(groups)) if len(groups) == 1 else ""
        groups = bodies = {name: sorted(chain(*groups.values()))}
    if len(bodies) == 1:  # rigid bodies called ArmL or Pelvis are worn by the dancer
        worn = [name for name in groups if name not in bodies and parse_names([name])[0].landmark]
        worn_points = [point for name in worn for point in groups[name]]
        bodies = {name: sorted(group + worn_points) for name, group in bodies.items()}
        groups = {name: group for name, group in groups.items() if name not in worn}
    dancers: list[tuple[str, list[int]]] = []
    props = [(name or "Prop", group) for name, group in groups.items() if name not in bodies]
    for name, group in bodies.items():
        if name and len(bodies) > 1:  # the file has told its subjects apart already
            dancers.append((name, group))
            continue
        own = [labels[point] for point in group]
        people, things = group_by_motion(sample[:, group], own, rigidity.among(group))
        tag = name if len(people) == 1 else ""
        dancers += [(tag, [group[index] for index in each]) for each in people]
        props += [("Prop", [group[index] for index in each]) for each in things]
    tags = [name for name, _ in dancers]
    if any(not tag or tag.isdigit() for tag in tags):
        tags = [SOLO] if len(tags) == 1 else [letter(index) for index in range(len(tags))]
    titles = unique([*tags, *(name for name, _ in props)])
    members = [group for _, group in dancers + props]
    named = list(zip(titles, members, strict=True))
    return dict(named[: len(dancers)]), dict(named[len(dancers) :])


def _marker_body(
    dancers: Groups,
    props: Groups,
    labels: Sequence[ParsedName],
    rigidity: Rigidity,
    marker_set: MarkerSet | None,
) -> Body:
    sides: list[Side] = ["centre"] * len(labels)
    parts: list[Part] = ["unknown"] * len(labels)
    bones: list[Bone] = []
    for group in dancers.values():
        own = [labels[point] for point in group]
        near = rigidity.among(group)
        bones += [(group[first], group[second]) for first, second in bones_of(own, near, marker_set)]
        for point, side, part in zip(group, *marker_sides_and_parts(own, near), strict=True):
            sides[point] = side
            parts[point] = part
    for group in props.values():
        near = rigidity.among(group)
        bones += [(group[first], group[second]) for first, second in inferred_bones(near)]
    return Body(_as_subjects(dancers), _as_subjects(props), tuple(bones), tuple(sides), tuple(parts))


def _skeleton_body(
    groups: Groups, labels: Sequence[ParsedName], parents: Sequence[int], sample: Array
) -> Body:
    """A root that only holds the body's place on the floor is no part of the dancer."""
    sides, parts = joint_sides_and_parts(labels, parents)
    lengths = bone_lengths(sample, parents)
    floor_roots = set()
    for joint, parent in enumerate(parents):
        children = [child for child, above in enumerate(parents) if above == joint]
        holds_only_pelvis = len(children) == 1 and labels[children[0]].is_pelvis
        if holds_only_pelvis and (parent in floor_roots or (parent < 0 and lengths[children[0]] > 0)):
            floor_roots.add(joint)
    dancers = {
        name or SOLO: [joint for joint in group if joint not in floor_roots] for name, group in groups.items()
    }
    if len(dancers) == 1:  # a rig's prefix, such as mixamorig, names no one
        dancers = {SOLO: next(iter(dancers.values()))}
    bones = tuple(
        (parent, joint) for joint, parent in enumerate(parents) if parent >= 0 and parent not in floor_roots
    )
    return Body(_as_subjects(dancers), (), bones, tuple(sides), tuple(parts))


def _as_subjects(groups: Groups) -> tuple[Subject, ...]:
    return tuple(Subject(name, tuple(points)) for name, points in groups.items())


def _point_names(names: Sequence[str], bare: Sequence[str], body: Body) -> tuple[str, ...]:
    """A lone dancer's points have no prefix, so that they match those of the same markers in any take."""
    result = list(names)
    for subject in body.dancers + body.props:
        alone = len(body.dancers) == 1 and subject is body.dancers[0]
        prefixes = {names[point].rpartition(":")[0] for point in subject.points}
        for point in subject.points:
            if not alone:
                result[point] = f"{subject.name}:{bare[point] or f'*{point}'}"
            elif len(prefixes) > 1:  # they name the limbs' clusters
                result[point] = names[point].replace(":", "_")
            else:  # what looked like the tags of several dancers is part of the names
                result[point] = without_subject(names[point]).strip()
    return unique(result)
