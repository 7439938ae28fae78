"""From the figures that Viterbi found to their steps, in order and on the counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.patterns.hhmm.decoder import STRICT_ORDER_COST, Decoder
from mocapsum_core.patterns.hhmm.initialisation import FREE, counted_moves
from mocapsum_core.patterns.hhmm.parameters import Cycles, HHMMParameters
from mocapsum_core.patterns.recurrence.take import DancedTake
from mocapsum_core.patterns.rounds import round_length, sides
from mocapsum_core.util.arrays import Array, nearest_true, runs, stretches, without_brief_stretches
from mocapsum_core.util.progress import Progress, in_turn

RUSHED = round(0.1 * RATE)
NEAR_EDGE = round(0.15 * RATE)
NEAR_BREAK = RATE
LONGEST_TRANSITION = 3 * RATE  # a sample describes about this much of the take around it
BRIEF = 0.8  # of a step's usual length


def steps_within(sharp: HHMMParameters, samples: Array, patterns: Array, progress: Progress) -> Array:
    """The sub-states, given the figures. Broad ones tell figures apart, but miss a quiet figure's steps."""
    path = np.empty(len(samples), np.intp)
    for pattern, stage in in_turn(np.unique(patterns).tolist(), progress):
        own = np.flatnonzero(sharp.owner == pattern)
        figure = sharp.with_states(own, np.zeros(len(own), np.intp))
        decoder = Decoder(figure, order_cost=STRICT_ORDER_COST)
        for (start, stop), part in in_turn(runs(patterns == pattern).tolist(), stage):
            steps = own[decoder.path([samples[start:stop]], progress=part)]
            # To keep to the order, Viterbi rushes through steps that were left out.
            path[start:stop] = without_brief_stretches(steps, RUSHED)
    return path


def without_transitions(
    hhmm: HHMMParameters, paths: Sequence[Array], proposed: Sequence[Array]
) -> tuple[HHMMParameters, list[Array]]:
    """Share among its neighbours each pattern that is only the change from one figure to the next.

    A `proposed` stretch may straddle a change. Viterbi then gives most of it back to the figures on either
    side, and leaves its pattern only the moment in which they blend.
    """
    found = np.concatenate([hhmm.owner[path] for path in paths])
    every_proposed = np.concatenate(proposed)
    is_transition = np.zeros(hhmm.owner.max() + 1, bool)
    for pattern in np.unique(found):
        is_brief = np.diff(runs(found == pattern)).max() < LONGEST_TRANSITION
        is_transition[pattern] = is_brief and np.mean(found[every_proposed == pattern] == pattern) < 0.5
    in_figures = [~is_transition[hhmm.owner[path]] for path in paths]
    if not is_transition.any() or not all(flags.any() for flags in in_figures):
        return hhmm, list(paths)
    paths = [path[nearest_true(flags)] for path, flags in zip(paths, in_figures, strict=True)]
    # The figures now follow one another directly.
    _, made = counted_moves(paths, len(hhmm.owner))
    is_change = np.not_equal.outer(hhmm.owner, hhmm.owner)
    return replace(hhmm, moves=np.where(is_change, made, hhmm.moves)), paths


def tidied(hhmm: HHMMParameters, path: Array, take: DancedTake) -> Array:
    """Steps meet where the body moves fastest, and figures on counts or where capture broke off."""
    path = changing_at(path, take.step_edges, NEAR_EDGE)
    if take.counts and hhmm.cycles:
        path = _in_whole_rounds(hhmm.owner, hhmm.cycles, path)
        figures = 2 * hhmm.owner[path] + sides(hhmm, path)
        rounds = [round_length(hhmm, own) for own in np.split(path, stretches(figures)[0][1:])]
        path = moved_with(path, figures, take.counts.snapped(figures, rounds))
    return changing_at_breaks(hhmm, path, take.breaks)


def changing_at_breaks(hhmm: HHMMParameters, path: Array, breaks: Array) -> Array:
    """Samples describe their surroundings too, so a figure seems to reach across a break in the capture."""
    patterns = hhmm.owner[path]
    return moved_with(path, patterns, changing_at(patterns, breaks, NEAR_BREAK))


def changing_at(labels: Array, edges: Array, reach: int) -> Array:
    """Each change moves to the nearest of the `edges` within `reach`, unless that would halve a stretch."""
    starts, stops = stretches(labels)
    shifts = edges[np.searchsorted((edges[1:] + edges[:-1]) / 2, starts)] - starts
    shortened = np.where(shifts > 0, stops - starts, np.diff(starts, prepend=0))
    moves = (np.abs(shifts) <= reach) & (np.abs(shifts) < shortened / 2)
    return np.repeat(labels[starts], np.diff(starts + moves * shifts, append=len(labels)))


def _in_whole_rounds(owner: Array, cycles: Cycles, path: Array) -> Array:
    """A figure that seems to set off on a new round, but gives way at once, was already the next figure."""
    starts, stops = stretches(path)
    states, lengths = path[starts], stops - starts
    steps = cycles.steps[states]
    for first, stop in zip(*stretches(owner[states]), strict=True):
        last = stop - 1
        goes_round = steps[first] == steps[last] == 0 and steps[first:stop].max() > 1
        is_brief = lengths[last] < BRIEF * np.median(lengths[states == states[last]])
        if goes_round and is_brief and stop < len(states):
            states[last] = states[stop]
    return np.repeat(states, lengths)


def moved_with(states: Array, found: Array, wanted: Array) -> Array:
    """Where the `wanted` pattern is not the one `found`, the sub-state of the nearest place where it is."""
    moved = states.copy()
    for pattern in np.unique(wanted[(wanted != FREE) & (wanted != found)]):
        if pattern in found:
            changed = (wanted == pattern) & (found != pattern)
            moved[changed] = states[nearest_true(found == pattern)[changed]]
    return moved
