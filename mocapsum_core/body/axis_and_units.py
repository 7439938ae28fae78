"""The up axis and the unit of length, told from the shape of the bodies in a take."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from mocapsum_core.body.geometry import bone_lengths, centres, diameters, extents, usual_extent
from mocapsum_core.body.heading import UP_AXES, upright_matrix
from mocapsum_core.body.model import UpAxis
from mocapsum_core.body.names import ParsedName
from mocapsum_core.body.rigidity import Rigidity, connected_components, spanning_bones
from mocapsum_core.body.units import LARGEST_UNIT_M, SMALLEST_UNIT_M, UNITS, unit_name
from mocapsum_core.util.arrays import Array, nan_median, nan_quantiles

_AXIS_PRIORS = {"+Z": 0.16, "+Y": 0.15, "-Z": 0.0, "-Y": 0.0, "+X": -0.2, "-X": -0.3}
"""Settles what the body leaves open."""
_SIZE_TOLERANCE = 1.55
"""A rough measure of a person is within this factor of the usual size."""
_CHILD, _SHORT_ADULT, _TALL_ADULT = 0.6, 0.78, 1.22
"""Shares of the usual size."""
USUAL_HEIGHT_M = 1.72
_WHOLE_SPAN_M = 1.3
"""Landmarks whose heights differ by this much show a whole person."""
_HAND_M = 0.18
_TWO_HANDS_M = 0.8
_WHOLE_BODY_M = 1.6
_FOOT_TO_M = {"head": 1.85, "neck": 1.7}
"""Along the bones of a skeleton."""
_UP_THE_SIDE = (("ankle",), ("knee",), ("hip", "asis", "psis", "pelvis"), ("shoulder",))
_ANKLE_TO_SHOULDER_M = 1.37
_FOLDED = 1.25
"""Someone whose limbs show a size this many times that of their poses sits or crouches throughout."""
_CHILD_THIGH = 0.68
"""Of the length from hip to shoulder. A toddler's is about 0.6, and an adult's 0.8 or more."""
_TODDLER_M, _SMALL_CHILD_M = 0.6, (0.72, _CHILD * USUAL_HEIGHT_M)
"""Heights. Read as inches, the centimetres of the first are a short adult, and of the second a tall one."""


def up_axis_of(
    sample: Array, groups: Sequence[list[int]], labels: Sequence[ParsedName], rigidity: Rigidity
) -> UpAxis:
    """Heads are above feet, limbs run up and down, and the lowest point stays on a floor, often at zero."""
    marks = [label.landmark for label in labels]
    hanging = np.array([(mark.height or mark.hanging) if mark else None for mark in marks], float)
    by_trunk = _trunk_leanings(sample, groups, labels)
    leanings = by_trunk or _leanings(sample, groups, hanging, 0.3)
    only_arms = bool(leanings) and not by_trunk
    points = [point for group in groups for point in group]
    sample = sample[:, points]
    lengthwise, size = _lengthwise(sample, rigidity.among(points))

    def score(axis: UpAxis) -> float:
        direction = upright_matrix(axis)[2]
        shape = np.mean(leanings, axis=0) @ direction if leanings else lengthwise @ np.abs(direction)
        lowest = np.fmin.reduce(sample @ direction, axis=1)
        low, middle, high = np.nan_to_num(nan_quantiles(lowest, [0.1, 0.5, 0.9]))
        steadiness = 0 if only_arms else math.exp(-10 * (high - low) / size)
        total = float(shape) + 0.25 * steadiness + _AXIS_PRIORS[axis]
        if low > -0.05 * size:  # nothing lies below zero
            total += 0.1
            if middle < 0.12 * size:  # and the floor is at zero
                total += 0.4 * math.sqrt(steadiness)
        return total

    return max(UP_AXES, key=score)


def is_in_picture_shares(sample: Array, labels: Sequence[ParsedName]) -> bool:
    """Whether X and Y are shares of a picture, with Z the depth from the hips, as MediaPipe gives them.

    That depth is a rough guess on a scale of its own, so the body's shape cannot show which way is up.
    """
    hips = [point for point, label in enumerate(labels) if label.stem == "hip" and label.side != "centre"]
    if len(hips) < 2:
        return False
    low, high = nan_quantiles(centres(sample[:, hips]), [0.1, 0.9])
    is_inside = np.all(low[:2] > 0.02) and np.all(high[:2] < 1.5)
    has_depth = usual_extent(sample)[2] > 0
    return bool(is_inside and has_depth and max(-low[2], high[2]) < 0.005)


def is_upside_down(
    sample: Array, groups: Sequence[list[int]], labels: Sequence[ParsedName], up: UpAxis
) -> bool:
    """Whether, with this axis up, the dancers spend most of the take on their heads."""
    leanings = _trunk_leanings(sample, groups, labels)
    return bool(leanings) and float(np.mean(leanings, axis=0) @ upright_matrix(up)[2]) < -0.5


def _trunk_leanings(sample: Array, groups: Sequence[list[int]], labels: Sequence[ParsedName]) -> list[Array]:
    """`_leanings` without the arms."""
    heights = np.array([label.landmark.height if label.landmark else None for label in labels], float)
    return _leanings(sample, groups, heights, 0.45)


def _leanings(sample: Array, groups: Sequence[list[int]], heights: Array, span: float) -> list[Array]:
    """For each group whose landmarks' `heights` differ by `span` metres, the direction from low to high.

    It is a mean of unit vectors, so it is shorter if it varies.
    """
    leanings = []
    for group in groups:
        points = sample[:, group]
        seen = np.where(np.isfinite(points[..., 0]), heights[group], np.nan)
        usable = extents(seen) > span
        if usable.any():
            weights = seen[usable] - np.nanmean(seen[usable], axis=1, keepdims=True)
            directions = np.nansum(weights[..., None] * points[usable], axis=1)
            directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-30
            leanings.append(directions.mean(axis=0))
    return leanings


def _lengthwise(sample: Array, rigidity: Rigidity) -> tuple[Array, float]:
    """How far one body and its limbs run along each axis, from 0 to 2, and the body's greatest extent."""
    gap = 0.35 * usual_extent(sample).max()
    bones = [bone for bone in spanning_bones(rigidity.cost) if rigidity.length[bone] < gap]
    if not bones:
        return np.zeros(3), gap or 1.0
    first, second = np.array(bones).T
    limbs = np.nansum(nan_median((sample[:, first] - sample[:, second]) ** 2), axis=0)
    largest = max(connected_components(sample.shape[1], bones), key=len)
    body = usual_extent(sample[:, largest])
    shares = limbs / (limbs.sum() + 1e-30) + body**2 / (np.sum(body**2) + 1e-30)
    return shares, float(body.max()) or 1.0


def is_whole_person(labels: Sequence[ParsedName]) -> bool:
    """Whether the names reach from the feet to the shoulders or above."""
    return _height_span(labels) > _WHOLE_SPAN_M


def _height_span(labels: Sequence[ParsedName]) -> float:
    heights = [label.landmark.height for label in labels if label.landmark and label.landmark.height]
    return max(heights, default=0) - min(heights, default=0)


def metres_by_anatomy(
    sample: Array, labels: Sequence[ParsedName], parents: Sequence[int] | None
) -> float | None:
    """Metres in one unit if this subject is of the usual size; None if its names do not say enough."""
    marks = [label.landmark for label in labels]
    span = _height_span(labels)
    if parents is not None and is_whole_person(labels):
        for top, metres in _FOOT_TO_M.items():
            if length := _foot_to(top, sample, labels, parents):
                return metres / length
    known = [point for point, mark in enumerate(marks) if mark]
    only_hands = {mark.name for mark in marks if mark} <= {"finger", "hand", "wrist"}
    if span > 0.35:
        known = [point for point, mark in enumerate(marks) if mark and mark.height]
    elif only_hands and len(known) >= max(0.8 * len(marks), 5):
        span = _HAND_M if len({label.side for label in labels}) == 1 else _TWO_HANDS_M
    else:
        return None
    sizes = diameters(sample[:, known])
    if not len(sizes):
        return None
    metres = (span + 0.05) / float(np.quantile(sizes, 0.75))
    length = _ankle_to_shoulder(sample, labels)
    is_folded = length * metres > _FOLDED * _ANKLE_TO_SHOULDER_M
    return _ANKLE_TO_SHOULDER_M / length if is_folded else metres


def _ankle_to_shoulder(sample: Array, labels: Sequence[ParsedName]) -> float:
    """From joint to joint up the shorter side, so that no pose changes it. It is 0 if one is missing."""
    return float(np.nan_to_num(np.fmin(*_up_the_sides(sample, labels).sum(axis=1))))


def has_child_proportions(sample: Array, labels: Sequence[ParsedName]) -> bool:
    """Whether the thighs are as short, beside the trunk, as a small child's. False if a joint is missing."""
    _, thigh, trunk = np.fmax(*_up_the_sides(sample, labels))
    return bool(thigh < _CHILD_THIGH * trunk)


def may_be_small_child(height: float, is_childlike: bool) -> bool:
    """For a height in metres that `unit_of_person` takes for too small."""
    return (_TODDLER_M if is_childlike else _SMALL_CHILD_M[0]) <= height <= _SMALL_CHILD_M[1]


def _up_the_sides(sample: Array, labels: Sequence[ParsedName]) -> Array:
    """(2, 3): the shank, thigh and trunk of each side, NaN where a joint is missing."""
    lengths = []
    for side in ("left", "right"):
        own = {
            point: label.landmark.name
            for point, label in enumerate(labels)
            if label.landmark and label.side in (side, "centre")
        }
        joints = [
            centres(sample[:, [point for point in own if own[point] in names]]) for names in _UP_THE_SIDE
        ]
        steps = np.linalg.norm(np.diff(joints, axis=0), axis=2)
        lengths.append(nan_median(steps.T))
    return np.array(lengths)


def _foot_to(top: str, sample: Array, labels: Sequence[ParsedName], parents: Sequence[int]) -> float:
    """Along the bones, so that no pose changes it. It is 0 without the landmark `top`."""
    lengths = bone_lengths(sample, parents)

    def ancestry(point: int) -> set[int]:
        return {point} | ancestry(parents[point]) if parents[point] >= 0 else set()

    def farthest(ends: Iterable[int]) -> set[int]:
        return max(map(ancestry, ends), key=lambda path: lengths[list(path)].sum(), default=set())

    to_foot = farthest(point for point, label in enumerate(labels) if label.part == "legs")
    to_top = farthest(
        point for point, label in enumerate(labels) if label.landmark and label.landmark.name == top
    )
    # What the two paths share, such as the way from a root on the floor, is left out.
    return float(lengths[list(to_foot ^ to_top)].sum()) if to_top else 0.0


def metres_by_height(sample: Array, up: UpAxis) -> float:
    """As `metres_by_anatomy`, taking whatever is there for a whole person."""
    heights = sample @ upright_matrix(up)[2]
    tall = float(np.nan_to_num(nan_quantiles(extents(heights), [0.75])[0]))
    return _WHOLE_BODY_M / tall if tall > 1e-9 else 1.0


def unit_of_person(metres: float, skeleton: bool) -> str | None:
    """The standard unit in which a whole person is a person's size, if there is one.

    `metres` in a unit would make them of the usual size. Nearly any size is a child's in some unit, so only
    metric units may make one. Markers are measured across a pose, which may be crouched or stretched.
    """
    slack = 1.0 if skeleton else 1.15
    smallest = {"m": _CHILD, "cm": _CHILD, "mm": _CHILD, "in": _SHORT_ADULT}
    if skeleton:
        smallest["cmu"] = _SHORT_ADULT
    fitting = [
        name for name in smallest if smallest[name] / slack <= UNITS[name] / metres <= _TALL_ADULT * slack
    ]
    return min(fitting, key=lambda name: abs(math.log(UNITS[name] / metres)), default=None)


def nearest_unit(metres: float, skeleton: bool, sure: bool, whole: bool) -> str:
    """The unit of about `metres`, which is `sure` if the anatomy of part of a body gave it.

    A skeleton or a whole body that fits no unit is scaled to the usual size.
    """

    def misfit(name: str, size: float = 1.0) -> float:
        return abs(math.log(UNITS[name] / (size * metres)))

    candidates = ["m", "cm", "mm"]
    if skeleton:
        candidates += ["in", "cmu"]
    elif sure:
        candidates += ["in"]
    best = min(candidates, key=misfit)
    if misfit(best) <= math.log(_SIZE_TOLERANCE) or (sure and not skeleton):
        return best
    if not skeleton:
        # Part of a body is smaller than a whole one, and markers are nearly always in one of these two units.
        usual = min(("m", "mm"), key=lambda name: misfit(name, 0.5))
        fits = misfit("mm") < math.log(3) if usual == "mm" else misfit("m", 0.5) < math.log(20)
        if fits or not whole:
            return usual
    return fitted_unit(metres)


def fitted_unit(metres: float) -> str:
    """A unit of no standard size, rounded so that it does not look measured."""
    bounded = np.clip(metres, SMALLEST_UNIT_M, LARGEST_UNIT_M)
    return unit_name(float(f"{bounded:.2g}"))
