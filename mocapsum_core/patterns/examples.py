"""The movements that a model was taught, against which a new take's are held."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.patterns.movement import MovementSpace, fit_movement_space
from mocapsum_core.util.arrays import Array, even_sample, runs
from mocapsum_core.util.progress import Progress, blocks, paced, portion
from mocapsum_core.util.threads import map_blocks

MOST_EXAMPLES, MOST_OF_A_PATTERN = 3000, 500
STRIDE = 4  # samples between the moments of a take that are compared; their windows overlap widely
PAIRS_AT_ONCE = 500_000
UNRELATED = 1.0
"""The unlikeness of movements that have nothing in common."""
EXCLUSION_ZONE = round(0.8 * RATE)  # moments this close in time are alike anyway


@dataclass(frozen=True, eq=False)
class Examples:
    """N moments of the takes that a model was learned on."""

    space: MovementSpace
    vectors: Array
    """(N, lags + 1, C)"""
    places: Array
    """(N,) their samples, counted through one take after another."""
    states: Array
    """(N,) their sub-states."""
    variation: Array
    """(N,) how unlike each is to the nearest moment of its pattern at another time."""

    def unlikeness(self, layout: ChannelLayout, values: Array, owner: Array, progress: Progress) -> Array:
        """(samples, K): how unlike each of (samples, channels) is to each pattern's nearest example."""
        patterns = owner[self.states]
        order = np.argsort(patterns, kind="stable")
        exemplified, firsts = np.unique(patterns[order], return_index=True)
        vectors = self.vectors[order]
        places = np.minimum(np.arange(0, len(values), STRIDE) + STRIDE // 2, len(values) - 1)
        table = np.full((len(places), owner.max() + 1), UNRELATED, np.float32)
        at_once = min(PAIRS_AT_ONCE // len(vectors) + 1, 1000)

        def compare(rows: slice) -> None:
            to_each = self.space.unlikeness(self.space.sides(layout, values, places[rows]), vectors)
            table[rows, exemplified] = np.minimum.reduceat(to_each, firsts, axis=1)

        map_blocks(compare, len(places), progress, "Comparing with the examples", at_once)
        return np.repeat(np.minimum(table, UNRELATED), STRIDE, axis=0)[: len(values)]

    def usual_variation(self, owner: Array) -> Array:
        """(K,): how much each pattern differs from itself, from one round to the next."""
        own = [self.variation[owner[self.states] == pattern] for pattern in range(owner.max() + 1)]
        return np.array([np.median(each) if len(each) else UNRELATED for each in own])


def choose_examples(
    layout: ChannelLayout,
    values: Sequence[Array],
    paths: Sequence[Array],
    taught: Sequence[Array],
    owner: Array,
    progress: Progress,
) -> Examples:
    """From each take's (samples, channels) and sub-states, where its flags say that it was `taught`."""
    stretches = [
        own[start:stop] for own, flags in zip(values, taught, strict=True) for start, stop in runs(flags)
    ]
    space = fit_movement_space(layout, stretches)
    states = np.concatenate(paths)
    places = _evenly_by_pattern(np.flatnonzero(np.concatenate(taught)), owner[states])
    sides = _vectors_at(space, layout, values, places, portion(progress, 0, 0.5))
    patterns = owner[states[places]]
    variation = np.empty(len(places), np.float32)
    for pattern in paced(np.unique(patterns).tolist(), portion(progress, 0.5, 1), "Choosing examples"):
        own = patterns == pattern
        unlike = space.unlikeness(sides[:, own], sides[0, own])
        unlike[np.abs(places[own, None] - places[own]) < EXCLUSION_ZONE] = UNRELATED
        variation[own] = unlike.min(1)
    return Examples(space, sides[0], places, states[places], variation)


def _evenly_by_pattern(candidates: Array, patterns: Array) -> Array:
    """Some of the `candidates`, rising, with an equal allowance for each of the samples' `patterns`."""
    groups = [candidates[patterns[candidates] == pattern] for pattern in np.unique(patterns[candidates])]
    most = min(MOST_OF_A_PATTERN, MOST_EXAMPLES // len(groups))
    return np.sort(np.concatenate([group[even_sample(len(group), most)] for group in groups]))


def _vectors_at(
    space: MovementSpace, layout: ChannelLayout, values: Sequence[Array], places: Array, progress: Progress
) -> Array:
    """`MovementSpace.sides` at rising `places`, which are counted through one take after another."""
    pieces = []
    first = 0
    for own in values:
        for rows in blocks(len(own)):
            progress((first + rows.start) / sum(map(len, values)), "Choosing examples")
            wanted = places[(places >= first + rows.start) & (places < first + rows.stop)]
            if len(wanted):
                pieces.append(space.sides(layout, own, wanted - first))
        first += len(own)
    return np.concatenate(pieces, axis=1)
