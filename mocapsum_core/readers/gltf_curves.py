"""The value of an animated property at any time, as appendix C of the glTF 2.0 specification defines it."""

from dataclasses import dataclass

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.quaternions import slerp


@dataclass(frozen=True)
class Curve:
    times: Array
    values: Array
    """(keys, 3), or (keys, 4) for quaternions. A cubic spline has three rows a key: in, value and out."""
    interpolation: str

    def at(self, times: Array) -> Array:
        """Before the first key and after the last, their values hold. Quaternions may be of any length."""
        # Keys are single floats, so a frame that falls on one may seem to lie just before it.
        slack = 1e-5 + 2e-7 * np.abs(times)
        before = np.maximum(np.searchsorted(self.times, times + slack, side="right") - 1, 0)
        if self.interpolation == "STEP":
            return self.values[before].astype(float)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        share = np.clip((times - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
        if self.interpolation == "CUBICSPLINE":
            arriving, values, leaving = self.values[0::3], self.values[1::3], self.values[2::3]
            return _hermite(
                values[before], span * leaving[before], values[after], span * arriving[after], share
            )
        first, second = self.values[before].astype(float), self.values[after].astype(float)
        if self.values.shape[1] == 4:
            return slerp(first.T, second.T, share.T[0]).T
        return np.asarray(first + share * (second - first))


def _hermite(first: Array, leaving: Array, second: Array, arriving: Array, share: Array) -> Array:
    square, cube = share**2, share**3
    return np.asarray(
        (2 * cube - 3 * square + 1) * first
        + (cube - 2 * square + share) * leaving
        + (3 * square - 2 * cube) * second
        + (cube - square) * arriving
    )
