"""A camera that keeps dancers large and in the picture: it never turns or zooms, and pans only if it must."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocapsum_core.util.arrays import Array

LOOKS_A_SECOND = 15
PAN_S = 1.0
"""A pan is smoothed over this time, so that it follows travel and not single steps."""
MARGIN = 0.04
WORTH_PANNING = 1.2
"""The camera stands still unless following shows the dancers this many times as large."""


@dataclass(frozen=True)
class Framing:
    scale: float
    """Heights of the picture to a metre."""
    rows: Array
    centres: Array
    """(rows, 2): what is in the middle of the picture, in metres across and down."""

    def centre_at(self, position: float) -> Array:
        return np.array([np.interp(position, self.rows, axis) for axis in self.centres.T])


def framing(rows: Array, boxes: Array, aspect: float) -> Framing:
    """For the (rows, 2, 2) least and greatest corners of the dancers, `LOOKS_A_SECOND` times a second."""
    room = np.array([aspect, 1]) - 2 * MARGIN

    def around(centres: Array) -> Framing:
        offsets = boxes - centres[:, None]
        low, high = offsets.min(axis=(0, 1)), offsets.max(axis=(0, 1))
        return Framing(float((room / (high - low)).min()), rows, centres + (low + high) / 2)

    middles = boxes.mean(axis=1)
    # Following the lower edge, which is the floor, leaves jumps and raised arms to the dancer.
    followed = np.column_stack([middles[:, 0], boxes[:, 1, 1]])
    # Travel is taken to go on past both ends, or the camera would lag behind a walk there.
    sigma = PAN_S * LOOKS_A_SECOND
    extra = round(4 * sigma)
    extended = np.pad(followed, ((extra, extra), (0, 0)), "reflect", reflect_type="odd")
    path = gaussian_filter1d(extended, sigma, axis=0)[extra:-extra]
    chosen = around(np.zeros_like(path))
    for freer in (around(path * (1, 0)), around(path)):
        if freer.scale > WORTH_PANNING * chosen.scale:
            chosen = freer
    return chosen
