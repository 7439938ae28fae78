"""Deciding where the repetitions among some matches end and chance begins."""

import numpy as np

from mocapsum_core.matching.searching import Matches
from mocapsum_core.util.arrays import Array

LIKELY = 0.5
"""The confidence from which a match is taken to be a repetition."""
STRICTEST, LOOSEST = 0.4, 0.7
"""The range of the cost at which repetitions are expected to give way to chance."""
BEND = 0.4
"""Within it, the expected limit is the best matches' cost to this power: an exact dancer is held to more."""
DOUBT = 0.15
"""How far from the expected limit a gap in the costs is looked for."""
ECHO_SAMPLES = 75
ECHO_COST = 1.25


def confidences(matches: Matches, known: Array) -> Array:
    """0 to 1 for each match, falling with its cost. `known` flags the examples themselves."""
    # A lone example fits its own template too well to say what a repetition costs.
    limit = _limit(np.sort(matches.costs[~known | (known.sum() > 2)]))
    confidence: Array = 1 / (1 + (matches.costs / limit) ** 3)
    confidence[_echoes(matches, np.flatnonzero((confidence >= LIKELY) | known))] *= 0.9 * LIKELY
    return confidence


def _limit(costs: Array) -> float:
    """The middle of the widest gap in sorted costs, favouring gaps near the expected limit."""
    edges = np.r_[0, costs, 1]
    expected = np.clip(np.median(edges[1:6]) ** BEND, STRICTEST, LOOSEST)
    tried = np.linspace(0.1, 0.95, 171)
    above = np.searchsorted(edges, tried)
    clearance = np.minimum(edges[above] - tried, tried - edges[above - 1]) + 0.01
    return float(tried[(clearance * np.exp(-0.5 * ((tried - expected) / DOUBT) ** 2)).argmax()])


def _echoes(matches: Matches, likely: Array) -> Array:
    """Those of `likely` that lie less than half a usual repetition from a clearly better one."""
    if len(likely) < 3:
        return likely[:0]
    gaps, costs = np.diff(matches.spans[likely].mean(1)), matches.costs[likely]
    close = gaps < min(0.5 * np.quantile(gaps, 0.65), ECHO_SAMPLES)
    earlier, later = (
        close & (costs[:-1] > ECHO_COST * costs[1:]),
        close & (costs[1:] > ECHO_COST * costs[:-1]),
    )
    return np.union1d(likely[:-1][earlier], likely[1:][later])
