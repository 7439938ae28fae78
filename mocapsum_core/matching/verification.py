"""Whether what a search found is the example's movement at all, or only the nearest thing to it.

The mean of the best matches is compared with the mean of the examples, point by point, and a logistic
regression turns the differences into a probability. Time is only scaled evenly here, since free warping
makes different movements look alike.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import norms
from mocapsum_core.matching.signals import Paths
from mocapsum_core.matching.templates import ROWS_AFTER, ROWS_BEFORE, TemplateShape
from mocapsum_core.matching.warping import STRIDE
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.smoothing import smooth

MOST_COMPARED = 10
MOST_MOMENTS = 5
"""A segment is compared at up to this many moments, a second or more apart."""
CONTEXT = (19, 11)
"""The weighting of the rows before and after a moment, as `LEAD_IN` is for the search."""
TEMPOS_IN, TEMPOS_OUT = np.geomspace(0.5, 2, 7), np.geomspace(0.5, 2, 4)
SHIFTS = (-4, 0, 4)
"""A path is tried at each of those tempos before and after the moment, and moved by so many samples."""
REACH = 120
"""A path is read this many samples to either side, which is enough for all of them."""
SMOOTHING_S = 0.067
TRAVEL_WEIGHT = 0.5
"""Of the whole body's travel and turning, against that in the search."""
USUAL_MOVEMENT = 0.15
"""In body sizes. Features, which have no such unit, are scaled to move this much."""
LEAST_CHANNEL_MOVEMENT = 0.3
"""In standard deviations. A smaller movement is not scaled up further, since it may be only noise."""
JITTER = 0.01
"""Body sizes a row, over all points. Below this speed, the direction of a movement counts less and less."""
STILLNESS = 0.05
"""It is added to the sum of the speeds, so that two bodies that hold still agree despite their jitter."""


class Evidence(NamedTuple):
    distance: float
    """Between the two paths, in body sizes. Each point counts by how much it moves."""
    velocity: float
    """The difference of their velocities over the sum of their speeds, from 0 to 1."""
    intricacy: float
    """How far a path is from going to and fro along one line, which many movements have in common."""


WEIGHTS = Evidence(distance=-2.9, velocity=-10.6, intricacy=2.9)
INTERCEPT = -13.3
"""The log-odds of the same movement are this plus the weighted logarithms of the evidence."""
LEAST = Evidence(distance=1e-3, velocity=1e-3, intricacy=0.3)
"""Lower values count as these. No whole body moves more simply than that, but a few channels may."""


def same_movement(source: Paths, examples: Array, target: Paths, matches: Array) -> float:
    """The probability that the `matches` show the movement of the `examples`. Both are (spans, 2) samples."""
    moments = int(np.clip(np.median(np.diff(examples)) / RATE, 1, MOST_MOMENTS))
    log_odds = [
        log_odds_of_same(mean_path(source, examples, share), mean_path(target, matches, share))
        for share in (np.arange(moments) + 0.5) / moments
    ]
    return float(1 / (1 + np.exp(-np.mean(log_odds))))


def log_odds_of_same(one: Array, other: Array) -> float:
    """Of two results of `mean_path`, each held against the other."""
    evidence = np.maximum([_compare(one, other), _compare(other, one)], LEAST)
    return float(INTERCEPT + np.log(evidence).mean(0) @ WEIGHTS)


def mean_path(paths: Paths, spans: Array, share: float = 0.5) -> Array:
    """(samples, points, axes): within `REACH` of the moment that lies at this share of each span."""
    moments = np.rint(spans[even_sample(len(spans), MOST_COMPARED)] @ [1 - share, share]).astype(np.intp)
    mean = np.mean([paths(moment + np.arange(-REACH, REACH + 1)) for moment in moments], axis=0)
    if _has_points(mean):
        mean[:, -2:] *= TRAVEL_WEIGHT
    return smooth(mean, SMOOTHING_S * RATE)


def _compare(ours: Array, theirs: Array) -> Evidence:
    """Of our path as it is, and theirs at the timing that fits it best."""
    weights = TemplateShape().weights(CONTEXT)
    fixed = ours[_timing()]
    movement = fixed - np.tensordot(weights, fixed, 1)
    their_movement = theirs[_timing()] - np.tensordot(weights, theirs[_timing()], 1)
    variances = (_mean_squares(movement, weights) + _mean_squares(their_movement, weights)) / 2 + 1e-12
    shares = variances / variances.sum()
    unit = 1.0
    if not _has_points(ours):
        unit = max(float(np.sqrt(variances) @ shares), LEAST_CHANNEL_MOVEMENT) / USUAL_MOVEMENT
    our_steps = _steps(fixed, unit)
    our_speed = norms(our_steps) @ weights[1:]

    fits: list[tuple[float, float]] = []
    for tempo_in in TEMPOS_IN:
        retimed = theirs[np.array([_timing(tempo_in, *rest) for rest in product(TEMPOS_OUT, SHIFTS)])]
        distances = np.sqrt(_mean_squares(retimed - fixed, weights)) @ shares / unit
        steps = _steps(retimed, unit)
        speeds = our_speed + norms(steps) @ weights[1:] + STILLNESS
        fits += zip(distances, norms(steps - our_steps) @ weights[1:] / speeds, strict=True)
    distance, velocity = min(fits, key=lambda fit: fit[0] * fit[1] ** 2)

    spreads = np.linalg.svd(movement.reshape(len(weights), -1) * np.sqrt(weights)[:, None], compute_uv=False)
    return Evidence(distance, velocity, spreads[1:].sum() / (spreads[0] + 1e-12))


def _has_points(path: Array) -> bool:
    return bool(path.shape[2] == 3)


def _timing(tempo_in: float = 1, tempo_out: float = 1, shift: int = 0) -> Array:
    """(rows,): the samples of a path that make up a template."""
    offsets = STRIDE * np.arange(-ROWS_BEFORE, ROWS_AFTER + 1)
    return np.asarray(REACH + shift + np.rint(offsets * np.where(offsets < 0, tempo_in, tempo_out)), np.intp)


def _mean_squares(paths: Array, weights: Array) -> Array:
    """(..., points), of (..., rows, points, axes)."""
    return np.asarray(np.tensordot(np.square(paths), weights, (-3, 0)).sum(-1))


def _steps(paths: Array, unit: float) -> Array:
    """(..., rows - 1, channels): velocities at the root of their speed, so that no dash outweighs all."""
    steps = np.diff(paths.reshape(*paths.shape[:-2], -1), axis=-2) / unit
    return np.asarray(steps / np.sqrt(norms(steps) + JITTER)[..., None])
