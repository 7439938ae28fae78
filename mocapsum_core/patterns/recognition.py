"""Saying no: which stretches of a take are none of a model's patterns."""

from dataclasses import replace

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.examples import Examples
from mocapsum_core.patterns.fit import ObservedTake
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.paths import changing_at
from mocapsum_core.rhythm.paths import best_path_in_pieces
from mocapsum_core.util.arrays import Array, runs, stretches

STRICTEST, LOOSEST = 0.30, 0.69
"""The unlikeness that is tolerated, on a scale where 0 is the same movement and 1 an unrelated one."""
FOR_VARIATION = 0.45  # of a pattern's own variation from round to round
FOR_PERFORMER = 1.2  # of the unlikeness within which the best part of the take stays
BEST_PART = 0.25
CHANGE_COST = 3.0  # in unlikeness times samples, so that stretches are judged and not moments
MEMORY = 10 * RATE
SHORTEST_UNKNOWN = round(1.2 * RATE)  # anything briefer is the way from one pattern into the next
NEAR_CHANGE = RATE // 2


def excess_over_examples(
    model: PatternModel, examples: Examples, path: Array, unlikeness: Array, new: Array | slice = slice(None)
) -> Array:
    """(samples,) how much more unlike its pattern each sample is than is tolerated.

    `path` holds each sample's sub-state, and `unlikeness` is from `Examples.unlikeness`. Another performer
    is far from the examples in all that they do, and is allowed more. `LOOSEST` keeps a take in which
    nothing is known from being excused as another performer's. Only the `new` samples say how far the
    performer is: those that were taught match themselves.
    """
    owner = model.hhmm.owner
    # Brief patterns blend into their neighbours, so there it is enough that any of them fits.
    patterns = owner[path] if model.has_lasting_patterns else unlikeness.argmin(1)
    own = unlikeness[np.arange(len(path)), patterns]
    variation = examples.usual_variation(owner)[patterns]
    performer = np.quantile(own[new], BEST_PART)
    tolerated = np.minimum(STRICTEST + FOR_VARIATION * variation + FOR_PERFORMER * performer, LOOSEST)
    return np.asarray(own - tolerated)


def without_unknown(take: ObservedTake, patterns: Array, excess: Array) -> ObservedTake:
    """The take with what is unknown flagged and a warning of it, from each sample's pattern and excess."""
    take = replace(take, unknown=unknown_samples(patterns, excess, take.sampling.sample_edges))
    return replace(take, warnings=(*take.warnings, *_warnings(take)))


def unknown_samples(patterns: Array, excess: Array, breaks: Array) -> Array:
    """(samples,) flags: the stretches whose `excess` outweighs the cost of their edges, by Viterbi."""
    scores = np.column_stack([np.zeros(len(excess)), excess])
    unknown = best_path_in_pieces(scores, CHANGE_COST * (1 - np.eye(2)), MEMORY) == 1
    for start, stop in runs(unknown):
        unknown[start:stop] = stop - start >= min(SHORTEST_UNKNOWN, len(unknown))
    # Otherwise a sliver of some pattern would be left between its start and the start of the unknown.
    changes, _ = stretches(patterns)
    return changing_at(unknown, np.union1d(changes, breaks), NEAR_CHANGE)


def _warnings(take: ObservedTake) -> list[str]:
    name, rate = take.sampling.take.name, take.sampling.take.rate
    unknown = ~take.recognised()
    known = "the model's patterns" if take.given is None else "what you labelled"
    if unknown.all():
        return [f"Nothing in {name} was recognised: none of it is like {known}."]
    if unknown.any():
        amount = f"{unknown.sum() / rate:.1f} s of {len(unknown) / rate:.1f} s"
        return [f"In {name}, {amount} are unlike {known}, and get no label."]
    return []
