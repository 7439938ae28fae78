"""A coarser way to say no, for models of format 1, which kept no examples."""

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.recurrence.descriptor import STAGE, Descriptor
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, in_turn

TOLERATED = 0.34  # lower than for examples, since speeds have no sign and so are never wholly unrelated
QUIET = 0.02  # of the sub-states' mean squared movement


def excess_over_means(model: PatternModel, values: Array, path: Array, progress: Progress) -> Array | None:
    """(samples,) as `excess_over_examples`, with the mean movement of each sub-state for an example.

    None for models of steps and for the paper's, whose means say too little about movement.
    """
    descriptor = model.encoder
    if not isinstance(descriptor, Descriptor) or not model.has_lasting_patterns:
        return None
    owner = model.hhmm.owner
    movement = slice(len(descriptor.centre), None)  # all of a description but its pose
    means = (model.hhmm.gaussians.means @ np.linalg.pinv(descriptor.axes) + descriptor.mean)[:, movement]
    sizes = (means**2).sum(1)
    scales = sizes + QUIET * sizes.mean() + 1e-30
    unlikeness = np.full(len(values), np.inf)
    for view, stage in in_turn(model.layout.views(values), progress):
        for rows in blocks(len(view), stage, STAGE):
            piece = descriptor.described(view, rows)[:, movement].astype(float)
            to_each = squared_distances(piece, means) / ((piece**2).sum(1, keepdims=True) + scales)
            to_each[owner[path[rows], None] != owner] = np.inf
            unlikeness[rows] = np.minimum(unlikeness[rows], to_each.min(1))
    return np.asarray(unlikeness - TOLERATED)
