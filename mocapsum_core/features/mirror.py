"""A pose to the other side: left and right exchanged, in the dancer's own frame."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.model import OPPOSITE
from mocapsum_core.body.names import parse_names
from mocapsum_core.util.arrays import Array

ACROSS = (1, -1, 1)
"""The signs of a mirrored vector, whose Y points to the dancer's left."""


def mirror_matrix(point_names: Sequence[str]) -> Array | None:
    """(3 × points, 3 × points): swaps each point with its partner and flips Y. None if none has a partner."""
    keys = [(name.side, name.stem) for name in parse_names(list(point_names))]
    partners = []
    for place, (side, stem) in enumerate(keys):
        opposite = (OPPOSITE[side], stem)
        has_partner = side != "centre" and opposite in keys
        partners.append(keys.index(opposite) if has_partner else place)
    if partners == sorted(partners):
        return None
    return np.kron(np.eye(len(partners))[partners], np.diag(ACROSS)).astype(np.float32)
