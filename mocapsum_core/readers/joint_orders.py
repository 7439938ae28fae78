"""Naming joints that a file only numbers, by the known order whose skeleton they bear out."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.body.marker_sets import MarkerSet, marker_sets, set_bones
from mocapsum_core.body.model import OPPOSITE
from mocapsum_core.body.names import parse_names
from mocapsum_core.util.arrays import Array, even_sample, nan_median

_SAMPLE_POSES = 60
_WORST_MISFIT = 0.7
"""Real bodies score 0.3 to 0.6 in their own order, and mostly over 1 in another."""


@dataclass(frozen=True)
class JointOrder:
    marker_set: MarkerSet
    names: tuple[str, ...]


def sample_poses(poses: Array) -> Array:
    """Some of the fuller of (poses, joints, axes), as float64, with NaN where a joint is at the origin."""
    sample = np.array(poses[even_sample(len(poses), 50 * _SAMPLE_POSES)], float)
    sample[~(np.isfinite(sample).all(axis=2) & sample.any(axis=2))] = np.nan
    counts = np.isfinite(sample[..., 0]).sum(axis=1)
    fuller = sample[counts >= counts.max() / 2]
    return np.asarray(fuller[even_sample(len(fuller), _SAMPLE_POSES)])


def orders_of(count: int, skeleton: str | None = None) -> list[JointOrder]:
    """The known orders of so many joints; only those of `skeleton`, if that names a set."""
    chosen = marker_sets().get((skeleton or "").lower())
    return [
        JointOrder(each, names)
        for each in ([chosen] if chosen else marker_sets().values())
        for names in (each.order, *each.other_orders)
        if len(names) == count
    ]


def best_order(poses: Array, skeleton: str | None = None, usual: str | None = None) -> JointOrder | None:
    """For (poses, joints, axes). None if no order makes a body of them.

    The user's `skeleton` is obeyed. The format's `usual` set is taken where no order is borne out.
    """
    orders = orders_of(poses.shape[1], skeleton)
    if not orders:
        return None
    lengths = _usual_distances(sample_poses(poses))
    misfits = [_misfit(lengths, order) for order in orders]
    if min(misfits) < _WORST_MISFIT or (skeleton or "").lower() in marker_sets():
        return orders[int(np.argmin(misfits))]
    return next((order for order in orders if order.marker_set.name == usual), None)


def _usual_distances(sample: Array) -> Array:
    """(joints, joints), NaN for a pair that is never seen together."""
    return nan_median(np.linalg.norm(sample[:, :, None] - sample[:, None], axis=3))


def _misfit(lengths: Array, order: JointOrder) -> float:
    """Low where the order's bones are short, for joints of one body, and alike on the left and the right."""
    labels = parse_names(order.names)
    joints = {(label.side, label.stem): joint for joint, label in enumerate(labels)}
    mirror = np.array([joints.get((OPPOSITE[label.side], label.stem), 0) for label in labels])
    # Fingers and faces are left out, since any few points of a hand lie close together.
    is_main = np.array([label.part != "detail" for label in labels])
    bones = [bone for bone in set_bones(order.marker_set, labels) if is_main[list(bone)].all()]
    if not bones:
        return np.inf
    first, second = np.array(bones).T
    own, mirrored = lengths[first, second], lengths[mirror[first], mirror[second]]
    is_known = np.isfinite(own + mirrored)
    if is_known.mean() < 0.3 or not own[is_known].any():
        return np.inf
    own, mirrored = own[is_known], mirrored[is_known]
    any_two = np.nanmean(lengths[np.ix_(is_main, is_main)])
    return float(own.mean() / any_two + np.abs(own - mirrored).mean() / own.mean())
