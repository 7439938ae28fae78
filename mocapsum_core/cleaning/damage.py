"""Simulated capture damage, for measuring how well cleaning and key frames stand up to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.cleaning.links import lengths
from mocapsum_core.errors import MocapError
from mocapsum_core.recording import Recording


@dataclass(frozen=True)
class Damage:
    """How often each fault begins, per second of the take, and how long it may last."""

    gaps: float = 6.0
    gap_s: float = 0.5
    swaps: float = 1.0
    """With the nearest point of another dancer; in a solo, with any point at least a hand's width away."""
    swap_s: float = 0.3
    ghosts: float = 2.0
    ghost_s: float = 0.05
    bursts: float = 0.1
    """Moments at which a third of all points scatter, which makes corrupted frames."""
    noise_m: float = 0.001


DEFAULT_DAMAGE = Damage()
SCATTER_M = 0.5
HAND_M = 0.1


def damaged(take: Recording, seed: int = 0, damage: Damage = DEFAULT_DAMAGE) -> Recording:
    """A copy of a take of points with noise, swaps, ghosts, corrupted frames and gaps."""
    if take.kind != "points":
        raise MocapError(f"Only a take of points can be given simulated damage, not one of {take.kind}.")
    random = np.random.default_rng(seed)
    positions = random.standard_normal(take.positions.shape, np.float32)
    positions *= damage.noise_m
    positions += take.positions
    owners = np.full(positions.shape[1], -1 if take.body.dancers else 0)
    for number, dancer in enumerate(take.body.dancers):
        owners[list(dancer.points)] = number
    points = np.flatnonzero(owners >= 0)
    several_dancers = owners.max() > 0

    def faults(per_second: float, longest_s: float) -> Iterator[tuple[slice, int]]:
        for _ in range(random.poisson(per_second * take.clock.duration)):
            start = int(random.integers(len(take)))
            length = 1 + int(random.uniform(0, longest_s * take.rate))
            yield slice(start, start + length), random.choice(points)

    for rows, point in faults(damage.swaps, damage.swap_s):
        distances = lengths(take.positions[rows.start] - take.positions[rows.start, point])
        apart = owners != owners[point] if several_dancers else distances > HAND_M
        eligible = (owners >= 0) & apart & np.isfinite(distances)
        if eligible.any():
            other = int(np.where(eligible, distances, np.inf).argmin())
            positions[rows, [point, other]] = positions[rows, [other, point]]
    for rows, point in faults(damage.ghosts, damage.ghost_s):
        positions[rows, point] += random.normal(0, SCATTER_M, 3)
    for rows, _ in faults(damage.bursts, damage.ghost_s):
        scattered = random.choice(points, math.ceil(len(points) / 3), replace=False)
        positions[rows, scattered] += random.normal(0, SCATTER_M, positions[rows, scattered].shape)
    for rows, point in faults(damage.gaps, damage.gap_s):
        positions[rows, point] = np.nan
    return replace(take, positions=positions, rigs=())
