"""The up axis and the unit of length, told from the shape of the bodies in a take."""

import math
from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.heading import UP_AXES, upright_matrix
from mocapsum_core.body.model import UpAxis
from mocapsum_core.body.names import Label
from mocapsum_core.body.rigidity import Rigidity, pieces, spanning_bones
from mocapsum_core.body.sampling import Array, diameters, median, quantiles
from mocapsum_core.body.units import UNITS, unit_name

_USUAL = {"+Z": 0.16, "+Y": 0.15, "-Z": 0.0, "-Y": 0.0, "+X": -0.2, "-X": -0.3}
"""Settles what the body leaves open."""
_PLAUSIBLE = 1.55
"""People are within this factor of the usual size."""
_HAND, _ARM, _WHOLE = 0.18, 0.8, 1.6
_FOOT_TO_HEAD = 1.85
"""Metres along the bones of a skeleton."""


def up_axis_of(
    sample: Array, groups: Sequence[list[int]], labels: Sequence[Label], links: Rigidity
) -> UpAxis:
    """Heads are above feet, limbs run up and down, and the lowest point stays on a floor, often at zero."""
    marks = [label.landmark for label in labels]
    standing = np.array([(mark and mark.height) or np.nan for mark in marks])
    resting = np.array([(mark and (mark.height or mark.hanging)) or np.nan for mark in marks])
    for heights, span in ((standing, 0.45), (resting, 0.3)):
        leanings = [found for group in groups if (found := _leaning(sample[:, group], heights[group], span))]
        if leanings:
            break
    points = [point for group in groups for point in group]
    sample = sample[:, points]
    lengthwise, size = _lengthwise(sample, links.among(points))
    scores = {}
    for axis in UP_AXES:
        direction = upright_matrix(axis)[2]
        low, middle, high = np.nan_to_num(
            quantiles(np.fmin.reduce(sample @ direction, axis=1), [0.1, 0.5, 0.9])
        )
        shape = np.mean(leanings, axis=0) @ direction if leanings else lengthwise @ np.abs(direction)
        steady = math.exp(-10 * (high - low) / size) * (heights is standing or not leanings)
        above_zero = low > -0.05 * size
        grounded = above_zero and middle < 0.12 * size
        scores[axis] = (
            shape + 0.25 * steady + 0.4 * math.sqrt(steady) * grounded + 0.1 * above_zero + _USUAL[axis]
        )
    return max(scores, key=lambda axis: scores[axis])


def _leaning(sample: Array, heights: Array, span: float) -> list[float] | None:
    """The mean direction from the low landmarks to those `span` metres higher; shorter if it varies."""
    heights = np.where(np.isfinite(sample[..., 0]), heights, np.nan)
    usable = np.fmax.reduce(heights, axis=1) - np.fmin.reduce(heights, axis=1) > span
    if not usable.any():
        return None
    heights, sample = heights[usable], sample[usable]
    heights -= np.nanmean(heights, axis=1, keepdims=True)
    directions = np.nansum(heights[..., None] * sample, axis=1)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-30
    return list(directions.mean(axis=0))


def _lengthwise(sample: Array, links: Rigidity) -> tuple[Array, float]:
    """How far one body and its limbs run along each axis, from 0 to 2, and the body's greatest extent."""
    gap = 0.35 * _extents(sample).max()
    bones = [bone for bone in spanning_bones(links.cost) if links.length[bone] < gap]
    if not bones:
        return np.zeros(3), gap or 1.0
    first, second = np.array(bones).T
    limbs = np.nansum(median((sample[:, first] - sample[:, second]) ** 2), axis=0)
    body = _extents(sample[:, max(pieces(sample.shape[1], bones), key=len)])
    return limbs / (limbs.sum() + 1e-30) + body**2 / (np.sum(body**2) + 1e-30), float(body.max()) or 1.0


def _extents(sample: Array) -> Array:
    return np.nan_to_num(median(np.fmax.reduce(sample, axis=1) - np.fmin.reduce(sample, axis=1)))


def metres_by_anatomy(sample: Array, labels: Sequence[Label], parents: Sequence[int] | None) -> float | None:
    """Metres in one unit if this subject is of the usual size; None if its names do not say enough."""
    marks = [label.landmark for label in labels]
    heights = [mark.height for mark in marks if mark and mark.height]
    span = max(heights, default=0) - min(heights, default=0)
    if parents is not None and span > 1.3 and (length := _foot_to_head(sample, labels, parents)):
        return _FOOT_TO_HEAD / length
    known = [point for point, mark in enumerate(marks) if mark]
    if span > 0.35:
        known = [point for point, mark in enumerate(marks) if mark and mark.height]
    elif len(known) < max(0.8 * len(marks), 5):
        return None
    elif {mark.name for mark in marks if mark} <= {"finger", "hand", "wrist"}:
        span = _HAND if len({label.side for label in labels}) == 1 else _ARM
    else:
        return None
    sizes = diameters(sample[:, known])
    return (span + 0.05) / float(np.quantile(sizes, 0.75)) if len(sizes) else None


def _foot_to_head(sample: Array, labels: Sequence[Label], parents: Sequence[int]) -> float:
    """Along the bones, so that no pose changes it. The path through a root on the floor is left out."""
    lengths = np.nan_to_num(median(np.linalg.norm(sample - sample[:, list(parents)], axis=2)))

    def ancestry(point: int) -> set[int]:
        return {point} | ancestry(parents[point]) if parents[point] >= 0 else set()

    def farthest(part: str) -> set[int]:
        ends = [p for p, label in enumerate(labels) if label.landmark and label.landmark.part == part]
        return max(map(ancestry, ends), key=lambda path: lengths[list(path)].sum(), default=set())

    return float(lengths[list(farthest("legs") ^ farthest("head"))].sum())


def metres_by_height(sample: Array, up: UpAxis) -> float:
    """As `metres_by_anatomy`, taking whatever is there for a whole person."""
    heights = sample @ upright_matrix(up)[2]
    tall = float(np.nan_to_num(quantiles(np.fmax.reduce(heights, 1) - np.fmin.reduce(heights, 1), [0.75])[0]))
    return _WHOLE / tall if tall > 1e-9 else 1.0


def nearest_unit(metres: float, skeleton: bool, sure: bool, whole: bool) -> str:
    """The unit of about `metres`, which is `sure` if anatomy gave it.

    A skeleton or a whole body that fits no unit is scaled to the usual size.
    """

    def misfit(name: str, size: float = 1.0) -> float:
        return abs(math.log(UNITS[name] / (size * metres)))

    best = min(("m", "cm", "mm", "in", "cmu")[: 5 if skeleton else 3 + sure], key=misfit)
    if misfit(best) <= math.log(_PLAUSIBLE) or (sure and not skeleton):
        return best
    # Part of a body is smaller than a whole one, and files of markers are nearly always in one of these two.
    usual = min(("m", "mm"), key=lambda name: misfit(name, 0.5))
    if not skeleton and (
        not whole or misfit(usual, 1 if usual == "mm" else 0.5) < math.log(3 if usual == "mm" else 20)
    ):
        return usual
    return unit_name(float(f"{min(max(metres, 1e-9), 1e6):.2g}"))
