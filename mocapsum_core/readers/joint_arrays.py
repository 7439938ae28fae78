"""What an array of joints holds: its axis of people, its confidences, and which joint is which."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mocapsum_core.body.geometry import usual_extent
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.readers.capture import Capture, check_size
from mocapsum_core.readers.joint_orders import best_order, orders_of, sample_poses
from mocapsum_core.readers.keypoints import LEAST_CONFIDENCE, drop_doubtful
from mocapsum_core.readers.people import change_places, check_people, follow, side_by_side
from mocapsum_core.readers.table_checks import has_bones
from mocapsum_core.util.arrays import Array, even_sample, nan_median
from mocapsum_core.util.progress import Progress

SHAPES = "(frames, points, 2 to 4), perhaps with an axis of people"
_CONFIDENCES = (-1, 3)
"""Some trackers write -1 for a point that they did not find, or scores somewhat over 1."""
_FEWEST_PIXELS = 10
"""A body of more units than this is not in metres, or in fractions of the picture."""
_FRAMES_COMPARED = 50
_POINTS_COMPARED = 150
"""Each is compared with every other."""


def is_joints(shape: tuple[int, ...]) -> bool:
    return len(shape) in (3, 4) and shape[-1] in (2, 3, 4) and 0 not in shape


def check_shape(path: Path, shape: tuple[int, ...]) -> None:
    """The limits, for a shape of which `is_joints` holds."""
    check_size(path, max(shape[:-2]), shape[-2])
    if len(shape) == 4:
        check_people(path, min(shape[:2]))


def in_body_order(path: Path, values: Array, options: LoadOptions) -> tuple[Array, list[str]]:
    """The array with its axes in another order, and a warning, if only that order makes a body of it."""
    if values.ndim != 3 or options.columns == AS_STORED:
        return values, []
    if _has_joints_first(values):
        other, order = values.swapaxes(0, 1), "(joints, frames, axes)"
    elif _has_axes_first(values):
        other, order = _axes_first(values), "(frames, axes, joints)"
    else:
        return values, []
    return other, [f"{path.name} is read as {order}, since only so is it a body."]


def _axes_first(values: Array) -> Array:
    """Each frame's numbers, taken as every X, then every Y, then every Z."""
    return values.reshape(len(values), 3, -1).swapaxes(1, 2)


def _has_axes_first(values: Array) -> bool:
    sample = values[even_sample(len(values), _FRAMES_COMPARED)]
    return values.shape[2] == 3 and has_bones(_axes_first(sample)) and not has_bones(sample)


def _has_joints_first(values: Array) -> bool:
    """Whether the array makes a known skeleton as (joints, frames, axes), and none as it is."""
    if values.ndim != 3 or not orders_of(len(values)):
        return False
    return best_order(values[..., :3]) is None and best_order(values[..., :3].swapaxes(0, 1)) is not None


def numbered(count: int) -> list[str]:
    return [f"Point{point + 1}" for point in range(count)]


def capture_of(
    path: Path,
    values: Array,
    options: LoadOptions,
    progress: Progress,
    names: Sequence[str] = (),
    confidence: Array | None = None,
) -> Capture:
    """From an array of one of the `SHAPES`. `confidence` has the same shape, without the last axis."""
    if names and len(names) != values.shape[-2]:
        raise MocapError(f"{path.name} has {len(names)} names for {values.shape[-2]} positions.")
    warnings: list[str] = []
    if confidence is not None and confidence.shape not in (values.shape[:-1], (*values.shape[:-1], 1)):
        warnings.append(f"The confidences in {path.name} are not one for each point, and are not used.")
        confidence = None
    if confidence is not None:
        values = np.concatenate([values[..., :3], confidence.reshape(*values.shape[:-1], 1)], axis=-1)
    people = _frames_first(values)
    poses = people.reshape(-1, *people.shape[2:])
    if confidence is not None or _ends_with_confidence(path, poses, options, warnings):
        warnings += drop_doubtful(poses[..., :-1], poses[..., -1])
        people, poses = people[..., :-1], poses[..., :-1]
    marker_set = None
    if not names:
        names, marker_set = name_joints(path, poses, options, warnings)
    if people.shape[1] > 1:  # zeros stand for someone who is absent, or a keypoint that was not found
        people[~people.any(axis=3 if people.shape[3] == 2 else (2, 3))] = np.nan
    if change_places(people):
        people, notes = follow(path, list(people), progress)
        warnings += notes
    capture = side_by_side(path, people, names)
    capture.marker_set = marker_set
    capture.names_are_guessed = marker_set is not None and not options.skeleton
    # Pose estimators write (0, 0) for a keypoint that they did not find.
    capture.zeros_are_gaps = people.shape[3] == 2
    capture.warnings += warnings
    return capture


def name_joints(
    path: Path, poses: Array, options: LoadOptions, warnings: list[str], usual: str | None = None
) -> tuple[Sequence[str], str | None]:
    """The names of the joints of (poses, joints, axes), and the set that they are from."""
    count = poses.shape[1]
    order = best_order(poses, options.skeleton, usual)
    is_chosen = (options.skeleton or "").lower() in marker_sets()
    if order is None and is_chosen:
        warnings.append(
            f"The skeleton {options.skeleton} has no order of {count} joints, as {path.name} has."
        )
    elif order is None:
        advice = " Give --skeleton if you know it; rotations cannot be read." if orders_of(count) else ""
        warnings.append(
            f"The {count} points of {path.name} have no names and fit no known skeleton, "
            f"so their bones are guessed.{advice}"
        )
    elif not is_chosen and order.marker_set.name != usual:
        warnings.append(
            f"The {count} points of {path.name} have no names; they fit the skeleton {order.marker_set.name}."
        )
    return (order.names, order.marker_set.name) if order else (numbered(count), None)


def _frames_first(values: Array) -> Array:
    """(frames, people, points, axes) float32. There are fewer people than frames."""
    if values.ndim == 3:
        values = values[:, None]
    elif values.shape[0] < values.shape[1]:
        values = values.swapaxes(0, 1)
    return np.ascontiguousarray(values, np.float32)


def _ends_with_confidence(path: Path, poses: Array, options: LoadOptions, warnings: list[str]) -> bool:
    width = poses.shape[2]
    if width == 2 or (width == 3 and options.columns in ("xy", "xyz")):
        return width == 3 and options.columns == "xy"
    sample = sample_poses(poses)
    last = sample[..., -1][np.isfinite(sample[..., -1])]
    is_in_range = (
        len(last) and _CONFIDENCES[0] <= last.min() and LEAST_CONFIDENCE <= last.max() <= _CONFIDENCES[1]
    )
    if width == 4:
        are_quaternions = np.allclose(nan_median(np.linalg.norm(sample, axis=2)), 1, atol=1e-3)
        if are_quaternions or not is_in_range:
            raise MocapError(
                f"The four numbers of each point in {path.name} are not X, Y, Z and a confidence: "
                "save the joints' positions."
            )
        return True
    # A depth from the hips is often below 0, and a confidence at most a little.
    is_signed = is_in_range and np.mean((last > _CONFIDENCES[0]) & (last < -0.1)) > 0.1
    if not is_in_range or is_signed or not (_is_in_pixels(sample) or _is_in_fractions(sample)):
        return False
    warnings.append(
        f"The third number of each point in {path.name} is read as a confidence. "
        "If it is a depth, give --columns xyz."
    )
    return True


def _is_in_pixels(sample: Array) -> bool:
    """A group in a hall spans many metres too, but there each point has a neighbour within one."""
    if not usual_extent(sample[..., :2]).max() > _FEWEST_PIXELS:
        return False
    lengths = nan_median(_distances(sample[..., :2]))
    np.fill_diagonal(lengths, np.nan)
    return bool(np.mean(np.fmin.reduce(lengths, axis=1) < 1) < 0.9)


def _is_in_fractions(sample: Array) -> bool:
    """Whether all lies from 0 to 1, and the third number does not help neighbours to keep their distance."""
    if np.nanmin(sample[..., 2]) < 0 or np.nanmax(sample[..., 2]) > 1 or sample.shape[1] < 5:
        return False
    if np.nanmin(sample[..., :2]) < -0.25 or np.nanmax(sample[..., :2]) > 1.25:
        return False
    if not usual_extent(sample[..., :2]).all():
        return False
    is_constant = np.nanmin(sample[..., 2]) == np.nanmax(sample[..., 2])
    return bool(is_constant or _stretch(sample) > 1.5 * _stretch(sample[..., :2]))


def _distances(sample: Array) -> Array:
    """(poses, points, points), among some of the points if there are many."""
    some = sample[:, even_sample(sample.shape[1], _POINTS_COMPARED)]
    return np.asarray(np.linalg.norm(some[:, :, None] - some[:, None], axis=3))


def _stretch(sample: Array) -> float:
    """How much a point's distance from its steadiest partner usually varies."""
    distances = _distances(sample)
    variation = nan_median(np.abs(distances - nan_median(distances)))
    np.fill_diagonal(variation, np.nan)
    return float(nan_median(np.fmin.reduce(variation, axis=1)[:, None])[0])
