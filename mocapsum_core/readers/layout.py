"""A user's own subjects and bones, held by point name, and remembered for takes with the same points."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import xxhash

from mocapsum_core.body.former_names import current_names, former_names
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.body.names import is_unlabelled, listed
from mocapsum_core.body.remarks import LEFT_OUT
from mocapsum_core.project.settings import BodyLayout
from mocapsum_core.recording import Recording
from mocapsum_core.util.files import make_folder, write_bytes
from mocapsum_core.util.folders import data_folder


def layout_of(body: Body, point_names: Sequence[str]) -> BodyLayout:
    def named(subjects: Sequence[Subject]) -> dict[str, tuple[str, ...]]:
        return {subject.name: tuple(point_names[point] for point in subject.points) for subject in subjects}

    bones = tuple((point_names[first], point_names[second]) for first, second in body.bones)
    return BodyLayout(named(body.dancers), named(body.props), bones)


def apply_layout(take: Recording, layout: BodyLayout) -> Recording:
    """The take with the layout's subjects and bones. Point names never change; unknown ones are skipped.

    A layout without dancers changes only the bones, and an empty one changes nothing.
    """
    if take.kind != "points" or layout == BodyLayout():
        return take
    layout = _with_current_names(layout, take.point_names)
    column = {name: index for index, name in enumerate(take.point_names)}
    free = set(column)

    def subjects(named: Mapping[str, Sequence[str]]) -> tuple[Subject, ...]:
        found = []
        for name, points in named.items():
            if own := free.intersection(points):
                free.difference_update(own)
                found.append(Subject(name, tuple(sorted(column[point] for point in own))))
        return tuple(found)

    dancers, props = subjects(layout.dancers), subjects(layout.props)
    bones = [(column[a], column[b]) for a, b in layout.bones if a in column and b in column and a != b]
    if not dancers and (layout.dancers or not bones):
        return replace(
            take, warnings=(*take.warnings, "The saved bones and subjects name none of these points.")
        )
    body = replace(take.body, bones=tuple(dict.fromkeys(bones)))
    if not dancers:
        return replace(take, body=body)
    owners = {point: dancer.name for dancer in dancers for point in dancer.points}
    renamed = {dancer.name: owners.get(dancer.points[0], "") for dancer in take.body.dancers}
    events = tuple(replace(event, dancer=renamed.get(event.dancer, "")) for event in take.events)
    warnings = [warning for warning in take.warnings if not warning.startswith(LEFT_OUT)]
    if others := [name for point, name in enumerate(take.point_names) if point not in owners]:
        warnings.append(f"{LEFT_OUT} by the saved bones and subjects: {listed(others)}.")
    body = replace(body, dancers=dancers, props=props)
    return replace(take, body=body, events=events, warnings=tuple(warnings))


def _with_current_names(layout: BodyLayout, point_names: Sequence[str]) -> BodyLayout:
    groups = (*layout.dancers.values(), *layout.props.values(), *layout.bones)
    saved = [name for group in groups for name in group]
    now = dict(zip(saved, current_names(saved, point_names), strict=True))

    def renamed(subjects: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        return {subject: tuple(now[name] for name in names) for subject, names in subjects.items()}

    bones = tuple((now[first], now[second]) for first, second in layout.bones)
    return BodyLayout(renamed(layout.dancers), renamed(layout.props), bones)


def remember_layout(point_names: Sequence[str], layout: BodyLayout) -> None:
    """Use `layout` for every later take with these labelled points, unless it has a layout of its own."""
    file = _file(point_names)
    make_folder(file.parent)
    write_bytes(file, msgspec.json.format(msgspec.json.encode(layout)))


def forget_layout(point_names: Sequence[str]) -> None:
    for file in _files(point_names):
        file.unlink(missing_ok=True)


def remembered_layout(point_names: Sequence[str]) -> BodyLayout | None:
    """A damaged file counts as none: it must not keep a take from opening."""
    for file in _files(point_names):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=BodyLayout)
    return None


def _files(point_names: Sequence[str]) -> list[Path]:
    """Where a layout for these points is kept, and where release 0.1.0 may have kept one.

    That release also dropped the markers whose names end in Angle.
    """
    without_angles = [name for name in point_names if not name.endswith("Angle")]
    return [_file(names) for names in (point_names, without_angles, *former_names(point_names)) if names]


def _file(point_names: Sequence[str]) -> Path:
    labelled = sorted(name for name in point_names if not is_unlabelled(name)) or sorted(point_names)
    return data_folder() / "layouts" / f"{xxhash.xxh3_64_hexdigest(repr(labelled).encode())}.json"
