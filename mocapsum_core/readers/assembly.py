"""From what a file says to a `Recording`: rate, gaps, metres, up axis and bodies."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocapsum_core.body.description import Description, describe
from mocapsum_core.body.heading import UP_AXES, up_axis_named
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.body.names import parse_names, unique, without_subject
from mocapsum_core.body.plausibility import people_in_turn
from mocapsum_core.body.remarks import renamed_points
from mocapsum_core.body.units import UNITS, known_unit, metres_per_unit
from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.readers.capture import MAX_HOURS, RATES, Capture
from mocapsum_core.readers.joining import join_takes
from mocapsum_core.readers.joint_arrays import numbered
from mocapsum_core.readers.keypoints import picture_up_axis, with_depth
from mocapsum_core.readers.turns import separate_people
from mocapsum_core.recording import Event, Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion

_BLOCK = 8192
_FARTHEST = 1e9


def check_options(options: LoadOptions) -> None:
    if options.rate is not None and not RATES[0] <= options.rate <= RATES[1]:
        raise MissingOption(f"--rate must be between {RATES[0]:g} and {RATES[1]:g} frames a second", "rate")
    if options.units is not None and known_unit(options.units) is None:
        raise MissingOption(
            f"--units cannot be “{options.units}”",
            "units",
            advice=f"give {', '.join(UNITS)} or the metres in one unit",
        )
    if options.up is not None and up_axis_named(options.up) is None:
        raise MissingOption(
            f"--up cannot be “{options.up}”", "up", advice=f"give one of {', '.join(UP_AXES)}"
        )
    skeleton = (options.skeleton or "").lower()
    if skeleton and not skeleton.endswith(".asf") and skeleton not in marker_sets():
        raise MissingOption(
            f"--skeleton cannot be “{options.skeleton}”",
            "skeleton",
            advice=f"give an .asf file or one of {', '.join(marker_sets())}",
        )


def recording_of(
    path: Path, capture: Capture, options: LoadOptions, progress: Progress, is_table: bool = True
) -> Recording:
    """A table's reader has checked it against the body, so what still fails there is only warned about."""
    if not len(capture):
        raise MocapError(f"{path.name} holds no frames.")
    if capture.markers:
        parts = [_as_part(path, each, options, progress) for each in (capture, capture.markers)]
        joined = join_takes(parts, progress)
        return replace(joined, sources=(path,), events=_events(capture, joined))
    is_checked = not is_table and not capture.may_stretch and options.columns != AS_STORED
    if capture.positions is not None:
        _mark_gaps(capture.positions, _may_rest_at_origin(capture.positions, capture), progress)
        people = people_in_turn(capture.positions)
        if people > 1 and is_checked:
            capture = separate_people(path, capture, people, options)
        elif people > 1:
            capture.warnings.append(
                f"The rows of {path.name} jump between {people} places in turn, as if of {people} people: "
                "give each person a file, or a column that names them."
            )
    take = Recording(
        _rate(path, capture, options),
        np.empty((len(capture), 0, 3), np.float32),
        first_frame=capture.first_frame,
        is_numbered=capture.is_numbered,
        images=capture.images,
        rigs=(capture.rig,) if capture.rig else (),
        sources=(path,),
        channels=capture.channels,
        channel_names=unique(capture.channel_names),
    )
    if capture.positions is not None:
        take = _with_points(path, take, capture, capture.positions, options, is_checked)
    elif capture.features is not None:
        capture.features[np.isinf(capture.features)] = np.nan
        if np.isnan(capture.features).all():
            raise MocapError(f"Every value in {path.name} is missing.")
        take = replace(take, features=capture.features, feature_names=unique(capture.names))
        capture.warnings += renamed_points(capture.names, take.feature_names, "Channels")
    return replace(take, events=_events(capture, take), warnings=tuple(capture.warnings))


def _as_part(path: Path, capture: Capture, options: LoadOptions, progress: Progress) -> Recording:
    """A file's skeletons, or its markers. A dancer who is alone among them keeps the name in the prefix."""
    take = recording_of(
        path, replace(capture, markers=None), options, portion(progress, 0, 0), is_table=False
    )
    first, *others = take.body.dancers
    name = capture.names[first.points[0]].rpartition(":")[0]
    if others or not name:
        return take
    renaming = renamed_points(capture.names, take.point_names)
    warnings = tuple(each for each in take.warnings if each not in renaming)
    return replace(take, body=replace(take.body, dancers=(replace(first, name=name),)), warnings=warnings)


def _rate(path: Path, capture: Capture, options: LoadOptions) -> float:
    rate = options.rate or capture.rate
    if rate is None:
        raise MissingOption(f"{path.name} does not say its frame rate", "rate", advice="give --rate")
    if not RATES[0] <= rate <= RATES[1]:
        raise MissingOption(
            f"{path.name} has an unlikely frame rate of {rate:g} Hz", "rate", advice="give --rate"
        )
    hours = len(capture) / rate / 3600
    excess = f"lasts {hours:,.1f} hours at {rate:g} Hz, more than the limit of {MAX_HOURS}"
    if capture.rate_is_doubtful and options.rate is None:
        outcome = excess if hours > MAX_HOURS else f"runs at only {rate:.3g} Hz"
        raise MissingOption(f"If its times are seconds, {path.name} {outcome}", "rate", advice="give --rate")
    if hours > MAX_HOURS:
        raise MocapError(f"{path.name} {excess}.")
    return float(rate)


def _events(capture: Capture, take: Recording) -> tuple[Event, ...]:
    """Those outside the take are kept, so that importing them can say so."""
    dancers = [dancer.name for dancer in take.body.dancers]
    events = [
        event if len(dancers) > 1 and event.dancer in dancers else replace(event, dancer="")
        for event in capture.events
    ]
    return tuple(sorted(events, key=lambda event: event.index))


def _with_points(
    path: Path, take: Recording, capture: Capture, positions: Array, options: LoadOptions, is_checked: bool
) -> Recording:
    up = up_axis_named(options.up or capture.up or "")
    is_flat = positions.shape[2] == 2
    if is_flat:
        positions = with_depth(positions)
        positions[np.isnan(positions[..., 0])] = np.nan
        up = picture_up_axis(path, up)
    seen = np.isfinite(np.fmax.reduce(positions[..., 0], axis=0))
    if not seen.any():
        raise MocapError(f"No point of {path.name} is seen in any frame.")

    def described(names: list[str], marker_set: str | None) -> Description:
        return describe(
            positions,
            names,
            parents=capture.parents,
            seen=seen,
            units=known_unit(options.units or ""),
            stated_units=known_unit(capture.units or ""),
            up=up,
            marker_set=marker_sets().get((marker_set or "").lower()),
            is_flat=is_flat,
        )

    found = described(capture.names, options.skeleton or capture.marker_set)
    # A hand's small bones are tracked too roughly to be judged, and `xyz` says that these are positions.
    if found.stretches and is_checked and "legs" in found.body.parts and options.columns != "xyz":
        if not capture.names_are_guessed:
            raise MissingOption(
                f"The arms and legs in {path.name} do not keep their length, so its values may not be "
                "positions, or its names may be out of order",
                "columns",
                advice=f"export the positions again, or give --columns {AS_STORED} to open it as it is",
            )
        found = described(_numbered_instead(capture.names), None)
        capture.warnings.append(
            f"The limbs of {capture.marker_set} would not keep their length, so that skeleton is not used "
            f"and the bones are guessed. To keep it, give --columns {AS_STORED}."
        )
    capture.warnings += found.warnings
    if (scale := metres_per_unit(found.units)) != 1:
        positions *= scale
    return replace(
        take,
        positions=positions,
        rigs=tuple(replace(rig, to_take=scale * np.eye(3)) for rig in take.rigs),
        point_names=found.names,
        body=found.body,
        up_axis=found.up_axis,
        units=found.units,
    )


def _numbered_instead(names: list[str]) -> list[str]:
    """Each keeps its dancer's prefix."""
    joints = list(dict.fromkeys(map(without_subject, names)))
    numbers = dict(zip(joints, numbered(len(joints)), strict=True))
    return [name.removesuffix(without_subject(name)) + numbers[without_subject(name)] for name in names]


def _may_rest_at_origin(positions: Array, capture: Capture) -> Array:
    """For each point. Poses are often stored relative to the pelvis."""
    if not capture.zeros_are_gaps:
        return np.ones(positions.shape[1], bool)
    is_pelvis = np.array([label.is_pelvis for label in parse_names(capture.names)])
    sample = positions[:: len(positions) // 100 + 1]
    return np.asarray(is_pelvis & ~sample.any(axis=(0, 2)))


def _mark_gaps(positions: Array, may_rest_at_origin: Array, progress: Progress) -> None:
    """Make a point wholly NaN where it is partly so or at exactly the origin."""
    for rows in blocks(len(positions), progress, "Finding gaps", _BLOCK):
        block = positions[rows]
        reach = np.abs(block[..., 0])
        for axis in range(1, block.shape[2]):
            reach += np.abs(block[..., axis])
        untracked = ~(reach > 0).any(axis=1, keepdims=True) & (block.shape[1] > 1)
        missing = ~(reach < _FARTHEST) | ((reach == 0) & (untracked | ~may_rest_at_origin))
        block[missing] = np.nan
