"""What a drawing of the model needs: the paper's Figure 6, its dendrogram and its trajectory.

Rows are rows of the take, so that a click can go to that moment.
"""

from dataclasses import dataclass

from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False)
class SubstateNode:
    label: str
    pattern: int
    """Its place in `Structure.patterns`."""
    row: int | None
    """Its most typical moment; None if it never occurs in this take."""
    share: float
    """Of the analysed time."""
    entry: float
    """The probability of entering its pattern here."""
    exit: float
    """The probability, given that it ends, that its pattern ends too."""
    pose: Array | None
    """The mean pose, placed and turned as at `row` and shaped as one frame of the take's
    `positions`, `features` or `images`."""


@dataclass(frozen=True, eq=False)
class PatternNode:
    label: str
    row: int | None
    """The middle of its longest segment; None if it never occurs in this take."""
    share: float
    substates: tuple[int, ...]
    """Places in `Structure.substates`."""


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Leaves stand at x = 0, 1, 2, ... and height 0."""

    leaf_rows: tuple[int | None, ...]
    leaf_patterns: tuple[int, ...]
    links: Array
    """(merges, 4, 2): the corners (x, height) of each ∩-shaped link."""
    link_patterns: tuple[int, ...]
    """The pattern that each link lies in, or -1 above the cut."""
    cut: float


@dataclass(frozen=True, eq=False)
class Trajectory:
    points: Array
    """(samples, 3) in Isomap space, in time order; thinned on long takes."""
    rows: Array
    """(samples,)"""
    substates: Array
    """(samples,) places in `Structure.substates`."""


@dataclass(frozen=True, eq=False)
class Structure:
    patterns: tuple[PatternNode, ...]
    substates: tuple[SubstateNode, ...]
    substate_transitions: Array
    """(S, S): given that a sub-state ends, the probability of each next one in its pattern.

    With the sub-state's `exit`, a row sums to 1. Zero for moves that were never seen.
    """
    pattern_transitions: Array
    """(K, K): given that a pattern ends, the probability of each next one. Zero for moves never seen."""
    dendrogram: Dendrogram
    trajectory: Trajectory
