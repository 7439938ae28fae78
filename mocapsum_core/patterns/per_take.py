"""Between an array for each take, and one array for them all."""

from collections.abc import Callable, Sequence

import numpy as np

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn


def joined(per_take: Sequence[Array]) -> Array:
    return np.concatenate(list(per_take))


def split_like(values: Array, per_take: Sequence[Array]) -> list[Array]:
    return np.split(values, np.cumsum([len(each) for each in per_take])[:-1])


def encode_each(
    encode: Callable[[Array, Progress], Array], takes: Sequence[Array], progress: Progress
) -> list[Array]:
    return [encode(*pair) for pair in in_turn(takes, progress)]
