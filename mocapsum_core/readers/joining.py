"""Several dancers' files as one take."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocapsum_core.body.description import SOLO
from mocapsum_core.body.heading import upright_matrix
from mocapsum_core.body.model import Body, Bone, Subject, UpAxis
from mocapsum_core.body.names import letter, unique, without_subject
from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.errors import NotOneTake
from mocapsum_core.readers.capture import check_size
from mocapsum_core.recording import Event, Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion


def join_takes(takes: Sequence[Recording], progress: Progress) -> Recording:
    """Several dancers' files as one take, on the axes of the first. Unnamed dancers become A, B and so on."""
    first = takes[0]
    if len(takes) == 1:
        return first
    for other in takes[1:]:
        _check_together(first, other)
    notes = [warning for take in takes for warning in take.warnings]
    if any(take.first_frame != first.first_frame for take in takes):
        notes.append(f"The files start at different frame numbers; those of {first.name} are used.")
    joined = replace(
        first,
        rigs=tuple(rig for take in takes for rig in take.rigs),
        sources=tuple(source for take in takes for source in take.sources),
        warnings=tuple(dict.fromkeys(notes)),
    )
    if first.features is not None:
        names = [f"{letter(index)}:{name}" for index, take in enumerate(takes) for name in take.feature_names]
        check_size(first.sources[0], len(first), channels=len(names))
        features = np.concatenate([take.features for take in takes if take.features is not None], axis=1)
        return replace(joined, features=features, feature_names=tuple(names))
    point_names, body = _join_bodies(takes)
    check_size(Path(joined.name), len(first), len(point_names))
    positions = np.empty((len(first), len(point_names), 3), np.float32)
    for rows in blocks(len(first), portion(progress, 1, 1), "Joining the dancers"):
        parts = [_in_frame_of(first, take, rows) for take in takes]
        np.concatenate(parts, axis=1, out=positions[rows])
    events = _join_events(takes, body)
    return replace(joined, positions=positions, point_names=point_names, body=body, events=events)


def _join_events(takes: Sequence[Recording], body: Body) -> tuple[Event, ...]:
    """An event belongs to its file's dancer, unless every file has it."""
    in_all = set.intersection(*({event for event in take.events if not event.dancer} for take in takes))
    new_names = (dancer.name for dancer in body.dancers)
    events = []
    for take in takes:
        renamed = {dancer.name: next(new_names) for dancer in take.body.dancers}
        if len(renamed) == 1:
            renamed[""] = next(iter(renamed.values()))
        for event in take.events:
            events.append(event if event in in_all else replace(event, dancer=renamed.get(event.dancer, "")))
    return tuple(sorted(dict.fromkeys(events), key=lambda event: event.index))


def _in_frame_of(first: Recording, take: Recording, rows: slice) -> Array:
    """These rows of `take` on the axes of `first`. Keypoints of one video share its size of a pixel too."""
    positions = _on_axes(take.positions[rows], take.up_axis, first.up_axis)
    if take.is_flat:
        return positions * (metres_per_unit(first.units) / metres_per_unit(take.units))
    return positions


def _on_axes(positions: Array, own: UpAxis, wanted: UpAxis) -> Array:
    return positions if own == wanted else positions @ (upright_matrix(wanted).T @ upright_matrix(own)).T


def _check_together(first: Recording, other: Recording) -> None:
    if other.kind != first.kind or first.kind == "images":
        difference = f"hold {first.kind} and {other.kind}"
    elif other.is_flat != first.is_flat:
        difference = "mix 2D keypoints with 3D points"
    elif len(other) != len(first):
        difference = f"have {len(first):,} and {len(other):,} frames"
    elif abs(other.rate / first.rate - 1) > 1e-4:
        difference = f"run at {first.rate:g} and {other.rate:g} Hz"
    else:
        return
    raise NotOneTake(
        f"{first.name} and {other.name} {difference}, so they are not dancers of one take; "
        "`mocapsum batch` handles several takes."
    )


def _join_bodies(takes: Sequence[Recording]) -> tuple[tuple[str, ...], Body]:
    """The point names and body of several files side by side. Unnamed dancers take their file's letter."""
    given = [dancer.name for take in takes for dancer in take.body.dancers]
    keep = SOLO not in given and len(set(given)) == len(given)
    names: list[str] = []
    dancers: list[Subject] = []
    props: list[Subject] = []
    bones: list[Bone] = []
    for index, take in enumerate(takes):
        body = take.body
        shift = len(names)
        names += take.point_names
        bones += [(first + shift, second + shift) for first, second in body.bones]
        for subject in body.dancers + body.props:
            is_dancer = subject in body.dancers
            title = subject.name
            if is_dancer and not keep:
                title = letter(index) + (f" {subject.name}" if len(body.dancers) > 1 else "")
            title = unique([*(each.name for each in dancers + props), title])[-1]
            points = tuple(point + shift for point in subject.points)
            (dancers if is_dancer else props).append(Subject(title, points))
            for point in points:
                names[point] = f"{title}:{without_subject(names[point])}"
    sides = tuple(side for take in takes for side in take.body.sides)
    parts = tuple(part for take in takes for part in take.body.parts)
    return unique(names), Body(tuple(dancers), tuple(props), tuple(bones), sides, parts, takes[0].is_flat)
