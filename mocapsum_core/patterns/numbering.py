"""Numbering a learned model as a reader expects: patterns as they first appear, and steps in their order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocapsum_core.patterns.clustering import by_first_appearance
from mocapsum_core.patterns.hhmm.parameters import Cycles, HHMMParameters
from mocapsum_core.util.arrays import Array, stretches

OPENING_VOTE, EXIT_VOTE = 0.6, 0.5
"""For a figure's first step, beside an entry's vote of 1. A take may begin in the midst of a figure."""


def renumbered(hhmm: HHMMParameters, paths: Sequence[Array]) -> tuple[HHMMParameters, list[Array]]:
    """Number patterns as they first appear, and their sub-states likewise or by step; drop unused ones."""
    used, firsts = np.unique(np.concatenate(paths), return_index=True)
    used = used[np.argsort(firsts)]
    hhmm, paths = _with_only(hhmm, paths, used, by_first_appearance(hhmm.owner[used]))
    hhmm = from_first_steps(hhmm, paths)
    places = [hhmm.cycles.steps, hhmm.cycles.mirrored] if hhmm.cycles else []
    order = np.lexsort([*places, hhmm.owner])
    return _with_only(hhmm, paths, order, hhmm.owner[order])


def _with_only(
    hhmm: HHMMParameters, paths: Sequence[Array], states: Array, owner: Array
) -> tuple[HHMMParameters, list[Array]]:
    """`HHMMParameters.with_states`, and the paths in the new numbers."""
    numbers = np.zeros(len(hhmm.owner), np.intp)
    numbers[states] = np.arange(len(states))
    return hhmm.with_states(states, owner), [numbers[path] for path in paths]


def from_first_steps(hhmm: HHMMParameters, paths: Sequence[Array]) -> HHMMParameters:
    """Count each figure's steps from where it is entered and left. The side that comes first is plain."""
    if hhmm.cycles is None:
        return hhmm
    entered = np.zeros(len(hhmm.owner))
    left = np.zeros(len(hhmm.owner))
    first_states: dict[int, int] = {}
    for path in paths:
        starts, _ = stretches(hhmm.owner[path])
        entered[path[0]] += OPENING_VOTE
        np.add.at(entered, path[starts[1:]], 1)
        np.add.at(left, path[starts[1:] - 1], EXIT_VOTE)
        for state in path[starts]:
            first_states.setdefault(hhmm.owner[state], state)

    steps, mirrored = hhmm.cycles.steps.copy(), hhmm.cycles.mirrored.copy()
    for pattern, first_state in first_states.items():
        own = hhmm.owner == pattern
        _, ranks = np.unique(steps[own], return_inverse=True)
        # An exit speaks for the step after it.
        votes = np.bincount(ranks, entered[own]) + np.roll(np.bincount(ranks, left[own]), 1)
        steps[own] = (ranks - votes.argmax()) % len(votes)
        mirrored[own] ^= mirrored[first_state]
    return replace(hhmm, cycles=Cycles(steps, mirrored))


def cycles_when_joined(hhmm: HHMMParameters) -> Cycles | None:
    """With the steps numbered on from one figure to the next, so that any figures can be joined."""
    cycles = hhmm.cycles
    return cycles and Cycles((cycles.steps.max() + 1) * hhmm.owner + cycles.steps, cycles.mirrored)
