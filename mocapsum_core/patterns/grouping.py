"""A tree of ever coarser groupings of a take's moments, and the sub-states that a grouping starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.clustering import by_first_appearance, cut_tree, k_means
from mocapsum_core.patterns.hhmm import FREE
from mocapsum_core.patterns.learning import Example, Prior
from mocapsum_core.patterns.per_take import joined, split_like
from mocapsum_core.util.arrays import Array, stretches

MOST_SUBSTATES = 6
PHASES = 3
SUBSTATES_IN_ALL = 160
SAMPLES_A_SUBSTATE = RATE // 3
PRIORS = {"isomap": (1.0, 0.001), "actions": (400.0, 0.5), "steps": (400.0, 0.1)}
"""Weight in samples, and floor. The default's sub-states are broad, to fit another person's way of moving."""


@dataclass(frozen=True, eq=False)
class Grouping:
    leaves: tuple[Array, ...]
    """For each take, the leaf of each sample."""
    merges: Array
    """A scipy linkage of the leaves."""
    count: int
    """How many patterns the method would choose."""

    @property
    def leaf_count(self) -> int:
        return len(self.merges) + 1

    def patterns(self, count: int) -> list[Array]:
        """For each take, the pattern of each sample."""
        groups = cut_tree(self.merges, count)
        return [groups[leaves] for leaves in self.leaves]


def seed_substates(
    samples: Sequence[Array], patterns: Sequence[Array], level: str, seed: int
) -> tuple[list[Array], Array]:
    """Each take's first sub-states (`FREE` where its pattern is), and their owners.

    An action is divided into its poses, and a step into its beginning, middle and end.
    """
    every_sample, every_pattern = joined(samples), joined(patterns)
    count = every_pattern.max() + 1
    most = min(PHASES if level == "steps" else MOST_SUBSTATES, max(SUBSTATES_IN_ALL // count, 2))
    elapsed = joined([_elapsed(each) for each in patterns])
    states, owner = np.full(len(every_pattern), FREE), list[int]()
    for pattern in range(count):
        rows = np.flatnonzero(every_pattern == pattern)
        if level == "steps":
            clusters = by_first_appearance((elapsed[rows] * most).astype(np.intp))
        else:
            wanted = int(np.clip(len(rows) // SAMPLES_A_SUBSTATE, 2, most))
            clusters, _ = k_means(every_sample[rows], wanted, np.random.default_rng(seed))
        states[rows] = clusters + len(owner)
        owner += [pattern] * (clusters.max() + 1)
    return split_like(states, patterns), np.array(owner)


def _elapsed(patterns: Array) -> Array:
    """How far through its stretch each sample is, from 0 to 1."""
    starts, stops = stretches(patterns)
    lengths = stops - starts
    return np.asarray(
        (np.arange(len(patterns)) - np.repeat(starts, lengths) + 0.5) / np.repeat(lengths, lengths)
    )


def examples_of(samples: Sequence[Array], states: Sequence[Array], known: Sequence[Array]) -> list[Example]:
    """The stretches that have sub-states."""
    return [
        Example(own_samples[start:stop], own_states[start:stop], own_known[start:stop])
        for own_samples, own_states, own_known in zip(samples, states, known, strict=True)
        for start, stop in zip(*stretches(own_states == FREE), strict=True)
        if own_states[start] != FREE
    ]


def pooled_prior(examples: Sequence[Example], method: str, level: str) -> Prior:
    """The covariance of samples about their sub-states' means, plus a share of their mean variance."""
    weight, floor = PRIORS["isomap" if method == "isomap" else level]
    samples = joined([example.samples for example in examples])
    states = joined([example.states for example in examples])
    sums = np.stack([np.bincount(states, channel) for channel in samples.T], 1)
    residuals = samples - (sums / np.maximum(np.bincount(states), 1)[:, None])[states]
    ridge = floor * samples.var(0).mean() + 1e-9
    return Prior(residuals.T @ residuals / len(samples) + ridge * np.eye(samples.shape[1]), weight)
