"""The best path through a table of scores."""

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced

STAGE = "Following the beat"


def best_path(scores: Array, costs: Array, progress: Progress) -> Array:
    """Viterbi's algorithm: a column for each row of `scores`.

    The path has the greatest sum of scores, less `costs[to, from]` for each move between columns.
    """
    states = np.arange(scores.shape[1])
    came_from = np.empty(scores.shape, np.int16)
    totals = np.zeros(len(states))
    for step in paced(range(len(scores)), progress, STAGE, 1024):
        options = totals - costs
        came_from[step] = options.argmax(axis=1)
        totals = options[states, came_from[step]] + scores[step]
    path = np.empty(len(scores), np.intp)
    state = totals.argmax()
    for step in reversed(range(len(scores))):
        path[step] = state
        state = came_from[step, state]
    return path
