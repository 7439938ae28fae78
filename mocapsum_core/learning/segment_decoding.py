"""From each label's probability over time to segments: Viterbi's path through the labels in their order."""

from itertools import pairwise

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.learning.lessons import Events
from mocapsum_core.learning.mark_decoding import log_odds
from mocapsum_core.learning.order import Order
from mocapsum_core.rhythm.paths import best_path_in_pieces
from mocapsum_core.util.arrays import Array, stretches

CHANGE_COST = 0.25
"""Nats for each sample of a label's usual length, since neighbouring samples repeat each other's evidence."""
LEAST_CHANGE_COST, MOST_CHANGE_COST = 1.0, 15.0
MEMORY = 10 * RATE
CLEAR_ONSET = 0.2


def decode_segments(inside: Array, onsets: Array, order: Order, breaks: Array) -> Events:
    """The likeliest segments.

    `inside` is (samples, K) probabilities of lying in a segment, and `onsets` of lying at its start.
    No segment reaches across one of the `breaks`, where nobody was captured.
    """
    labels = _best_labels(inside, order)
    edges = np.union1d(np.concatenate(stretches(labels)), breaks)
    found = []
    for start, stop in pairwise(edges.tolist()):
        category = labels[start]
        if category >= 0:
            cuts = start + _repetitions(onsets[start:stop, category], order.scales[category])
            found += [(category, first, past) for first, past in pairwise([start, *cuts, stop])]
    categories, starts, stops = np.array(found, np.intp).reshape(-1, 3).T
    return Events(categories, starts, stops - 1)


def segment_evidence(segments: Events, inside: Array, order: Order) -> Array:
    """(N, 2): the log-odds of each one's label, and how odd its length is."""
    lengths = segments.ends - segments.starts + 1
    oddness = np.abs(np.log(lengths / order.scales[segments.categories]))
    return np.column_stack([log_odds(segments.means_of(inside)), oddness])


def _best_labels(inside: Array, order: Order) -> Array:
    """(samples,) categories, or -1. Each has a second state, the gap after it, which remembers the order."""
    count = inside.shape[1]
    outside = np.maximum(1 - inside.sum(1, keepdims=True), 0)
    scores = np.log(np.hstack([inside, np.tile(outside, count)]) + 1e-3)
    change = np.clip(CHANGE_COST * order.scales, LEAST_CHANGE_COST, MOST_CHANGE_COST)
    entering = change[:, None] + order.costs[:count, :count].T
    leaving = np.where(np.eye(count, dtype=bool), change / 2, np.inf)
    waiting = np.full((count, count), np.inf)
    costs = np.block([[entering, entering - change[:, None] / 2], [leaving, waiting]])
    np.fill_diagonal(costs, 0)
    path = best_path_in_pieces(scores, costs, MEMORY)
    return np.where(path < count, path, -1)


def _repetitions(onsets: Array, usual_length: float) -> Array:
    """Where a run of one label starts again: its clearest onsets, at least half a usual length apart."""
    apart = max(round(usual_length / 2), 1)
    free = onsets.copy()
    free[:apart] = free[len(free) - apart + 1 :] = 0
    cuts = []
    for place in np.argsort(-free)[: np.count_nonzero(free >= CLEAR_ONSET)].tolist():
        if free[place] >= CLEAR_ONSET:
            cuts.append(place)
            free[max(place - apart + 1, 0) : place + apart] = 0
    return np.sort(np.array(cuts, np.intp))
