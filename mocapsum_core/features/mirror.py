"""A pose to the other side: left and right exchanged, in the dancer's own frame."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocapsum_core.body.names import parse_names
from mocapsum_core.util.arrays import Array

ACROSS = (1, -1, 1)
"""The signs of a mirrored vector, whose Y points to the dancer's left."""


class Mirror(NamedTuple):
    """In the mirror image each channel is its partner, times its sign. Mirroring twice changes nothing."""

    partners: Array
    signs: Array

    def of(self, values: Array) -> Array:
        """The mirror image of (..., channels)."""
        return np.asarray(values[..., self.partners] * self.signs, values.dtype)


def side_by_side(mirrors: Sequence[Mirror]) -> Mirror:
    """For the channels of all of these, one after another."""
    firsts = np.cumsum([0, *(len(each.partners) for each in mirrors[:-1])])
    partners = [first + each.partners for first, each in zip(firsts, mirrors, strict=True)]
    return Mirror(np.concatenate(partners), np.concatenate([each.signs for each in mirrors]))


def mirror_of_points(point_names: Sequence[str]) -> Mirror | None:
    """For 3 × points channels: swaps each point with its partner and flips Y. None if none has a partner."""
    places: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    names = parse_names(list(point_names))
    for place, name in enumerate(names):
        places[name.side, name.stem].append(place)
    partners = np.arange(len(names))
    for stem in {name.stem for name in names}:
        # Several points of a side may share a stem, and then they pair off in their order.
        for left, right in zip(places["left", stem], places["right", stem], strict=False):
            partners[[left, right]] = right, left
    if (partners == np.arange(len(names))).all():
        return None
    channels = 3 * partners[:, None] + np.arange(3)
    return Mirror(channels.ravel(), np.tile(np.array(ACROSS, np.int8), len(names)))
