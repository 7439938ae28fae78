"""The motion that a set of key poses stands for."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.recording import Array


def between_keys(values: Array, keys: Sequence[int], rows: Array) -> Array:
    """(frames, ...) `values` at `rows`, on straight lines between the keys and the take's two ends."""
    knots = np.union1d(np.clip(np.asarray(keys, np.intp), 0, len(values) - 1), [0, len(values) - 1])
    after = np.searchsorted(knots, rows)
    start, stop = knots[(after - 1).clip(0)], knots[after]
    share = ((rows - start) / (stop - start).clip(1)).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray((1 - share) * values[start] + share * values[stop])
