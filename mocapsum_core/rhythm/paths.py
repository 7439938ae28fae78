"""The best path through a table of scores."""

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, silent

STAGE = "Following the beat"


def best_path(scores: Array, costs: Array, progress: Progress) -> Array:
    """Viterbi's algorithm: a column for each row of `scores`.

    The path has the greatest sum of scores, less `costs[to, from]` for each move between columns.
    """
    return _best_paths(scores[:, None], costs, progress)[:, 0]


def best_path_in_pieces(scores: Array, costs: Array, memory: int) -> Array:
    """The same for a long table in which no choice depends on scores more than `memory` rows away.

    Overlapping pieces are decoded side by side, which is far faster where there are few columns.
    """
    length = 4 * memory
    starts = np.arange(0, len(scores), length)
    rows = np.arange(-memory, length + memory)[:, None] + starts
    is_inside = (rows >= 0) & (rows < len(scores))
    pieces = np.where(is_inside[..., None], scores.take(rows, axis=0, mode="clip"), 0)
    paths = _best_paths(pieces, costs, silent)[memory:-memory]
    return paths.T.ravel()[: len(scores)]


def _best_paths(scores: Array, costs: Array, progress: Progress) -> Array:
    """(steps, tables) from (steps, tables, states) scores."""
    steps, tables, states = scores.shape
    each_table, each_state = np.arange(tables), np.arange(states)
    came_from = np.empty(scores.shape, np.int16)
    totals = np.zeros((tables, states))
    for step in paced(range(steps), progress, STAGE, 1024):
        options = totals[:, None] - costs
        came_from[step] = best = options.argmax(axis=2)
        totals = options[each_table[:, None], each_state, best] + scores[step]
    paths = np.empty((steps, tables), np.intp)
    state = totals.argmax(axis=1)
    for step in reversed(range(steps)):
        paths[step] = state
        state = came_from[step, each_table, state]
    return paths
