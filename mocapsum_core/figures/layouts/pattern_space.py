"""Where the patterns came from: the tree that was cut into them, and the take's path through Isomap space."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array, stretches

if TYPE_CHECKING:
    from mocapsum_core.patterns.structure import Structure

LEAF_SHARE = 0.04
"""The height of the band of leaves, over that of the tree."""
LEAF_WIDTH = 0.94
UNKNOWN = -1
"""In place of a pattern's number: above the cut, or where the model recognised none."""
AZIMUTH, ELEVATION = -1.1, 0.7
"""From where the trajectory is first seen, in radians: about the third axis from the first, and upwards."""


def pattern_colours(structure: "Structure", vocabulary: Iterable[Label], unknown: str) -> dict[int, str]:
    """By the pattern's number, with `unknown` for `UNKNOWN`."""
    colours = [label_colour(pattern.label, vocabulary) for pattern in structure.patterns]
    return {**dict(enumerate(colours)), UNKNOWN: unknown}


class DendrogramLayout:
    """Leaves are bars from `bottom` to 0. `groups` has the middle, size and label of each pattern's."""

    def __init__(self, structure: "Structure") -> None:
        self.tree = tree = structure.dendrogram
        highest = float(max(tree.links[..., 1].max(initial=0), tree.cut)) or 1.0
        self.bottom = -LEAF_SHARE * highest
        self.x_range = (-0.5, len(tree.leaf_rows) - 0.5)
        self.y_range = (self.bottom, 1.06 * highest)
        firsts, stops = stretches(np.array(tree.leaf_patterns))
        self.groups = [
            ((first + stop - 1) / 2, stop - first, structure.patterns[tree.leaf_patterns[first]].label)
            for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True)
        ]


class TrajectoryLayout:
    """The path, a dot for each sub-state that occurs, and a label for each pattern that does.

    Attributes
    ----------
    points : ndarray of shape (samples, 3)
    patterns : ndarray of shape (samples,)
        The number of the pattern that colours the path from each sample to the next.
    """

    def __init__(self, structure: "Structure") -> None:
        path = structure.trajectory
        self.rows = path.rows
        self.points = np.pad(path.points, ((0, 0), (0, 3 - path.points.shape[1])))
        owners = np.array([state.pattern for state in structure.substates])
        self.patterns = np.where(path.recognised, owners[path.substates], UNKNOWN)
        self.dotted = [state for state in structure.substates if state.row is not None]
        self.dot_rows = np.array([state.row for state in self.dotted], int)
        self.labels = [
            (pattern.label, self.points_at([pattern.row])[0])
            for pattern in structure.patterns
            if pattern.row is not None
        ]

    def points_at(self, rows: ArrayLike) -> Array:
        """(rows, 3): where the path is at these rows of the take."""
        return np.column_stack(
            [np.interp(np.asarray(rows, float), self.rows, axis) for axis in self.points.T]
        )
