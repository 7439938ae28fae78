"""The three ways to a model's structure: from recurrence, from the paper's dendrogram, and from labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.clustering import cut_tree
from mocapsum_core.patterns.fit import in_order
from mocapsum_core.patterns.grouping import Grouping, examples_of, pooled_prior, seed_substates
from mocapsum_core.patterns.hhmm import FREE, HHMM
from mocapsum_core.patterns.learning import learn
from mocapsum_core.patterns.mixture import count_at_cut, dendrogram_of, gaussian_clusters
from mocapsum_core.patterns.per_take import joined, split_like
from mocapsum_core.util.arrays import Array, nearest_true, stretches
from mocapsum_core.util.progress import Progress, portion, portions

MOST_SWITCH_COST = 120.0  # nats
EDGE_SECONDS = {"actions": 0.7, "steps": 0.0}
LONGEST_STEP_SECONDS = 1.2


@dataclass(frozen=True)
class Plan:
    method: str
    patterns: int | None
    level: str
    variant: str
    seed: int
    switch_cost: float

    @classmethod
    def of(cls, method: str, settings: Mapping[str, Any], known: Sequence[Array] | None) -> "Plan":
        """With labels, their usual length says whether they are steps, and how seldom they change."""
        level, cost = settings["level"], MOST_SWITCH_COST
        if known is not None:
            spans = [(own, *stretches(own)) for own in known]
            usual = np.median(joined([(stops - starts)[own[starts] != FREE] for own, starts, stops in spans]))
            level = "steps" if usual < LONGEST_STEP_SECONDS * RATE else level
            cost = min(1.5 * float(usual), cost)
        cost = 0.0 if method == "isomap" or level == "steps" else cost
        return cls(method, settings["patterns"], level, settings["variant"], settings["seed"], cost)


@dataclass(frozen=True, eq=False)
class Built:
    hhmm: HHMM
    paths: list[Array]
    grouping: Grouping
    leaves_are: Literal["stretches", "substates", "patterns"]


def _learned(
    samples: Sequence[Array],
    states: Sequence[Array],
    owner: Array,
    known: Sequence[Array],
    plan: Plan,
    progress: Progress,
) -> tuple[HHMM, list[Array]]:
    """EM from these first sub-states, then each take's best path."""
    examples = examples_of(samples, states, known)
    prior = pooled_prior(examples, plan.method, plan.level)
    hhmm = learn(examples, owner, prior, plan.variant, plan.seed, portion(progress, 0, 0.6))
    paths = []
    for own, fixed, part in zip(
        samples, known, portions(portion(progress, 0.6, 1), len(samples)), strict=True
    ):
        emissions = hhmm.log_emissions(
            own, None if plan.variant == "random-start" else fixed, portion(part, 0, 0.5)
        )
        paths.append(hhmm.best_path(emissions, plan.switch_cost, portion(part, 0.5, 1)))
    return hhmm, paths


def _count(plan: Plan, found: int, most: int) -> int:
    if plan.patterns is not None and plan.patterns > most:
        raise MocapError(
            f"The take is too short or too still for {plan.patterns} patterns: it allows {most}."
        )
    return plan.patterns or found


def by_grouping(samples: Sequence[Array], grouping: Grouping, plan: Plan, progress: Progress) -> Built:
    """The default: the HHMM learns each group of actions or steps, and settles their edges."""
    count = _count(plan, grouping.count, grouping.leaf_count)
    patterns = grouping.patterns(count)
    states, owner = seed_substates(samples, patterns, plan.level, plan.seed)
    known = [
        _cores(*pair, round(EDGE_SECONDS[plan.level] * RATE))
        for pair in zip(patterns, grouping.leaves, strict=True)
    ]
    hhmm, paths = _learned(samples, states, owner, known, plan, progress)
    if plan.variant == "random-start":
        hhmm, paths = in_order(hhmm, paths)
        return Built(hhmm, paths, pattern_tree(hhmm, paths), "patterns")
    leaves = [
        _followed(own, before, owner[path])
        for own, before, path in zip(grouping.leaves, patterns, paths, strict=True)
    ]
    return Built(*in_order(hhmm, paths), replace(grouping, leaves=tuple(leaves)), "stretches")


def _cores(patterns: Array, leaves: Array, margin: int) -> Array:
    """The patterns, left open near their edges, though never as far as the middle of a leaf's stretch."""
    known = patterns.copy()
    for start, stop in zip(*stretches(leaves), strict=True):
        reach = min(margin, (stop - start - 1) // 3)
        if start and patterns[start - 1] != patterns[start]:
            known[start : start + reach] = FREE
        if stop < len(leaves) and patterns[stop] != patterns[start]:
            known[stop - reach : stop] = FREE
    return known


def _followed(leaves: Array, before: Array, after: Array) -> Array:
    """The leaves, with each sample that changed pattern given to the nearest leaf of its new one."""
    for pattern in np.unique(after[after != before]):
        settled = (before == pattern) & (after == pattern)
        if settled.any():
            leaves = np.where((after == pattern) & ~settled, leaves[nearest_true(settled)], leaves)
    return leaves


def by_isomap(samples: Sequence[Array], plan: Plan, progress: Progress) -> Built:
    """The paper's: the mixture's Gaussians are the sub-states and the dendrogram's branches the patterns."""
    points = joined(samples)
    states = gaussian_clusters(points, 2 * (plan.patterns or 0), plan.seed, portion(progress, 0, 0.3))
    free = [np.full(len(each), FREE) for each in samples]
    done = 0.3
    while True:
        merges = dendrogram_of(
            np.stack([points[states == state].mean(0) for state in range(states.max() + 1)])
        )
        count = _count(plan, count_at_cut(merges, plan.level), len(merges) + 1)
        owner, begun = cut_tree(merges, count), done
        done += 0.9 * (1 - done)
        stage = portion(progress, begun, done)
        hhmm, paths = _learned(samples, split_like(states, samples), owner, free, plan, stage)
        used, states = np.unique(joined(paths), return_inverse=True)
        if len(used) == len(owner):
            return Built(*in_order(hhmm, paths), Grouping(tuple(paths), merges, count), "substates")
        # EM starved a Gaussian, which would be a leaf with no moment to show: build again without it.


def by_labels(samples: Sequence[Array], known: Sequence[Array], plan: Plan, progress: Progress) -> Built:
    """Each label is a pattern. Only labelled stretches are learned from: the rest may hold other actions."""
    if plan.method == "isomap":
        states, owner = _mixture_of_each(samples, known, plan.seed, portion(progress, 0, 0.3))
    else:
        states, owner = seed_substates(samples, known, plan.level, plan.seed)
    hhmm, paths = _learned(samples, states, owner, known, plan, portion(progress, 0.3, 1))
    if plan.variant == "random-start":
        hhmm = replace(hhmm, owner=_best_names(owner[joined(paths)], joined(known))[owner])
    return Built(hhmm, paths, pattern_tree(hhmm, paths), "patterns")


def _mixture_of_each(
    samples: Sequence[Array], known: Sequence[Array], seed: int, progress: Progress
) -> tuple[list[Array], Array]:
    points, patterns = joined(samples), joined(known)
    states, owner = np.full(len(patterns), FREE), list[int]()
    for pattern, part in enumerate(portions(progress, patterns.max() + 1)):
        clusters = gaussian_clusters(points[patterns == pattern], 1, seed, part)
        states[patterns == pattern] = clusters + len(owner)
        owner += [pattern] * (clusters.max() + 1)
    return split_like(states, known), np.array(owner)


def _best_names(found: Array, known: Array) -> Array:
    """The label for each pattern that was learned without any, one to one."""
    from scipy.optimize import linear_sum_assignment

    overlap = np.zeros((known.max() + 1,) * 2)
    np.add.at(overlap, (found[known != FREE], known[known != FREE]), 1)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1])


def pattern_tree(hhmm: HHMM, paths: Sequence[Array]) -> Grouping:
    """A tree whose leaves are the model's own patterns, joined by the distance between their sub-states."""
    count = hhmm.owner.max() + 1
    means = np.stack([hhmm.gaussians.means[hhmm.owner == pattern].mean(0) for pattern in range(count)])
    return Grouping(tuple(hhmm.owner[path] for path in paths), dendrogram_of(means), count)
