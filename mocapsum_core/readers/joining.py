"""Several dancers' files as one take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mocapsum_core.body.description import SOLO
from mocapsum_core.body.heading import upright_matrix
from mocapsum_core.body.model import Body, Bone, Subject, UpAxis
from mocapsum_core.body.names import letter, unique, without_subject
from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.errors import NotOneTake
from mocapsum_core.readers.capture import check_size
from mocapsum_core.recording import Event, Recording, Rig
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion


def join_takes(takes: Sequence[Recording], progress: Progress) -> Recording:
    """Several dancers' files as one take, on the axes of the first. Unnamed dancers become A, B and so on.

    Files that number their frames are lined up by those numbers, and others row by row.
    """
    first = takes[0]
    if len(takes) == 1:
        return first
    handovers = _handovers(takes)
    # Files of one length that have no frame in common were numbered by different clocks.
    is_renumbered = len(set(map(len, takes))) == 1 and not all(_share_frames(*pair) for pair in handovers)
    is_numbered = all(take.is_numbered for take in takes) and not is_renumbered
    # Separate takes all start at 0 or 1 too, so there only their lengths show that files belong together.
    may_differ = is_numbered and any(take.first_frame not in (0, 1) for take in takes)
    for one, other in handovers if may_differ else [(first, take) for take in takes[1:]]:
        _check_together(one, other, may_differ)
    first_frame = min(take.first_frame for take in takes) if is_numbered else first.first_frame
    starts = [take.first_frame - first_frame if is_numbered else 0 for take in takes]
    parts = [_Part(take, start) for take, start in zip(takes, starts, strict=True)]
    length = max(part.rows.stop for part in parts)
    notes = [warning for take in takes for warning in take.warnings]
    if not is_numbered and any(take.first_frame != first_frame for take in takes):
        notes.append(f"The files are joined row by row, under the frame numbers of {first.name}.")
    notes += [
        f"{take.name} holds only frames {_frames(take)}; the rest of the take is a gap for it."
        for take in takes
        if len(take) < length
    ]
    joined = replace(
        first,
        first_frame=first_frame,
        is_numbered=is_numbered,
        sources=tuple(source for take in takes for source in take.sources),
        warnings=tuple(dict.fromkeys(notes)),
    )
    if first.features is not None:
        return _with_features(joined, parts, length)
    return _with_points(joined, parts, length, progress)


@dataclass(frozen=True)
class _Part:
    """One file, and the row of the whole take at which it starts."""

    take: Recording
    start: int

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + len(self.take))

    def rigs(self, first_point: int, up_axis: UpAxis, length: int) -> list[Rig]:
        """Its rigs as parts of the whole take."""
        turn = _on_axes(np.eye(3), self.take.up_axis, up_axis).T
        return [
            replace(
                rig,
                motion=self._held(rig.motion, length),
                joints={first_point + point: joint for point, joint in rig.joints.items()},
                to_take=turn @ rig.to_take,
            )
            for rig in self.take.rigs
        ]

    def _held(self, motion: Array, length: int) -> Array:
        """BVH cannot say that a dancer is absent, so the first and last poses fill the gaps."""
        if len(self.take) == length:
            return motion
        return np.pad(motion, ((self.start, length - self.rows.stop), (0, 0)), "edge")


def _with_features(joined: Recording, parts: Sequence[_Part], length: int) -> Recording:
    names = [
        f"{letter(index)}:{name}" for index, part in enumerate(parts) for name in part.take.feature_names
    ]
    check_size(Path(joined.name), length, channels=len(names))
    features = _side_by_side([(part, part.take.features) for part in parts], length)
    no_points = np.empty((length, 0, 3), np.float32)
    return replace(joined, positions=no_points, features=features, feature_names=tuple(names))


def _with_points(joined: Recording, parts: Sequence[_Part], length: int, progress: Progress) -> Recording:
    point_names, body = _join_bodies([part.take for part in parts])
    body = replace(body, first_rows=tuple(part.start for part in parts for _ in part.take.point_names))
    channel_names = _channel_names(parts, body)
    check_size(Path(joined.name), length, len(point_names), len(channel_names))
    positions = np.full((length, len(point_names), 3), np.nan, np.float32)
    rigs: list[Rig] = []
    column = 0
    for part in parts:
        rigs += part.rigs(column, joined.up_axis, length)
        own = positions[part.rows, column : column + len(part.take.point_names)]
        for rows in blocks(len(own), portion(progress, 1, 1), "Joining the dancers"):
            own[rows] = _in_frame_of(parts[0].take, part.take, rows)
        column += own.shape[1]
    return replace(
        joined,
        positions=positions,
        point_names=point_names,
        body=body,
        rigs=tuple(rigs),
        events=_join_events(parts, body),
        channels=_side_by_side([(part, part.take.channels) for part in parts], length),
        channel_names=channel_names,
    )


def _side_by_side(tables: Sequence[tuple[_Part, Array | None]], length: int) -> Array | None:
    """Each file's (frames, channels) on its own rows, with gaps elsewhere."""
    padded = [
        np.pad(values, ((part.start, length - part.rows.stop), (0, 0)), constant_values=np.nan)
        for part, values in tables
        if values is not None
    ]
    return np.concatenate(padded, axis=1) if padded else None


def _channel_names(parts: Sequence[_Part], body: Body) -> tuple[str, ...]:
    """Those of a file with one dancer take that dancer's name, as the points do."""
    dancers = iter(body.dancers)
    names: list[str] = []
    for part in parts:
        first, *others = (next(dancers).name for _ in part.take.body.dancers)
        own = part.take.channel_names
        names += own if others else (f"{first}:{without_subject(name)}" for name in own)
    return unique(names)


def _join_events(parts: Sequence[_Part], body: Body) -> tuple[Event, ...]:
    """An event belongs to its file's dancer, unless every file has it."""
    moved = [[replace(event, index=event.index + part.start) for event in part.take.events] for part in parts]
    in_all = set.intersection(*({event for event in own if not event.dancer} for own in moved))
    new_names = (dancer.name for dancer in body.dancers)
    events = []
    for part, own in zip(parts, moved, strict=True):
        renamed = {dancer.name: next(new_names) for dancer in part.take.body.dancers}
        if len(renamed) == 1:
            renamed[""] = next(iter(renamed.values()))
        for event in own:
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


def _check_together(first: Recording, other: Recording, may_differ: bool) -> None:
    """Files whose lengths `may_differ` must overlap instead."""
    if other.kind != first.kind or first.kind == "images":
        difference = f"hold {first.kind} and {other.kind}"
    elif other.is_flat != first.is_flat:
        difference = "mix 2D keypoints with 3D points"
    elif may_differ and not _share_frames(first, other):
        difference = f"share no frames ({_frames(first)} and {_frames(other)})"
    elif not may_differ and len(other) != len(first):
        difference = f"have {len(first):,} and {len(other):,} frames"
    elif abs(other.rate / first.rate - 1) > 1e-4:
        difference = f"run at {first.rate:g} and {other.rate:g} Hz"
    else:
        return
    raise NotOneTake(
        f"{first.name} and {other.name} {difference}, so they are not dancers of one take; "
        "`mocapsum batch` handles several takes."
    )


def _handovers(takes: Sequence[Recording]) -> list[tuple[Recording, Recording]]:
    """Each later file, after the earlier one that lasts longest. A dancer may leave before a third enters."""
    lasting, *later = sorted(takes, key=lambda take: take.first_frame)
    pairs = []
    for take in later:
        pairs.append((lasting, take))
        lasting = max(lasting, take, key=lambda each: each.first_frame + len(each))
    return pairs


def _share_frames(first: Recording, other: Recording) -> bool:
    return -len(other) < other.first_frame - first.first_frame < len(first)


def _frames(take: Recording) -> str:
    return f"{take.first_frame} to {take.clock.frame_at(len(take) - 1)}"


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
