"""How well the sub-states explain a piece of a take, and which of them are worth following through it."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import BLOCK_FRAMES

MIRROR_COST = 0.5  # nats a sample, so that labels which differ only in their side stay apart
LONGEST_LEAD = 20.0  # nats a sample
IMPOSSIBLE = -1e30  # a log density; hmmlearn accepts no infinity
UNDERFLOW_GUARD = 1e-40
FEW_STATES = 32  # following all of so few costs less than working out their densities
PIECE_WORK = 6_000_000  # samples times squared states in one piece: about 15 ms
SHORTEST_PIECE = 300  # samples


def log_emissions(parameters: HHMMParameters, views: Sequence[Array], known: Array | None = None) -> Array:
    """(samples, S), from (samples, D) and optionally their mirror image. A `known` pattern bars the rest."""
    plain, *mirrored = (parameters.gaussians.log_densities(view) for view in views)
    densities = np.maximum(plain, mirrored[0] - MIRROR_COST) if mirrored else plain
    if known is not None:
        labelled = np.flatnonzero(known != FREE)
        is_allowed = known[labelled, None] == parameters.owner
        densities[labelled] = np.where(is_allowed, densities[labelled], IMPOSSIBLE)
    return densities


def in_best_view(parameters: HHMMParameters, views: Array, path: Array) -> Array:
    """Each of (views, samples, D) in the view that its sub-state on the `path` prefers."""
    if len(views) == 1:
        return np.asarray(views[0])
    plain, mirrored = (parameters.gaussians.log_densities(view)[np.arange(len(path)), path] for view in views)
    return np.asarray(np.where((plain >= mirrored - MIRROR_COST)[:, None], views[0], views[1]))


def with_bounded_lead(owner: Array, densities: Array) -> Array:
    """(samples, S), raised so that no pattern's best sub-state is over `LONGEST_LEAD` behind the best of all.

    Far from its mean a Gaussian falls so steeply that it is certain of a moment which it knows nothing about.
    """
    bests = np.column_stack([densities[:, owner == pattern].max(1) for pattern in range(owner.max() + 1)])
    shortfall = np.maximum(bests.max(1, keepdims=True) - LONGEST_LEAD - bests, 0)
    return np.asarray(densities + shortfall[:, owner])


def within_beam(owner: Array, densities: Array, beam: float) -> Array:
    """(S,) flags: the sub-states of the patterns that come within `beam` nats of the best at some sample.

    Time grows with the square of the sub-states, and only a few figures compete for any piece of a take.
    """
    if len(owner) <= FEW_STATES:
        return np.ones(len(owner), bool)
    comes_near = (densities >= densities.max(1, keepdims=True) - beam).any(0)
    return np.isin(owner, owner[comes_near])


def piece_length(parameters: HHMMParameters) -> int:
    """hmmlearn's compiled loops cannot be interrupted, so they are given so many samples at a time."""
    return int(np.clip(PIECE_WORK // len(parameters.owner) ** 2, SHORTEST_PIECE, BLOCK_FRAMES))
