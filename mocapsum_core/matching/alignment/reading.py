"""Which way to see the other performance: mirrored or not, and a couple in which order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.descriptor import Descriptor, describe, movements
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.alignment.path import Path, Stretch, rough_path
from mocapsum_core.matching.alignment.pins import Pin, places_of_pins
from mocapsum_core.matching.alignment.time_map import likeness, usual_tempo
from mocapsum_core.util.progress import Progress, in_turn

HANDICAP = 0.97
"""A mirror image, or a couple in the other order, must match better than this makes up for."""
PIN_SAY = 0.25
"""A perfect match at the pins adds this share to a reading's gain, which settles only a close contest."""
AROUND_PIN_S = 0.3


class Reading(NamedTuple):
    """One way to see the other performance, and how well it matches."""

    theirs: Excerpt
    mirrored: bool
    our_descriptor: Descriptor
    their_descriptor: Descriptor
    path: Path

    @property
    def tempo(self) -> float:
        return usual_tempo(self.path.stretches, self.our_descriptor, self.their_descriptor)


def best_reading(
    ours: Excerpt, theirs: Excerpt, mirrored: bool | None, pins: Sequence[Pin], progress: Progress
) -> Reading:
    theirs = replace(theirs, performance=theirs.performance.ordered_like(ours.performance))
    orders = [theirs]
    if len(theirs.dancers) == 2:
        # Partners' names often follow only the order of their files.
        orders.append(theirs.with_dancers(theirs.dancers[::-1]))
    sides = [False, True] if mirrored is None and theirs.has_sides else [bool(mirrored)]
    places = places_of_pins(pins, ours, theirs)
    best, best_gain, described = None, -1.0, None
    for (order, side), stage in in_turn(list(product(orders, sides)), progress):
        is_first = best is None
        try:
            our_movement, their_movement = movements(ours, order, side)
        except MocapError:
            if is_first:
                raise
            continue  # partners with different markers can be compared in one order only
        # Ours only changes where this reading shares other bones or channels with it.
        if described is None or not np.array_equal(described.pose, our_movement.pose):
            described, our_descriptor = our_movement, describe(our_movement)
        their_descriptor = describe(their_movement)
        del our_movement, their_movement
        path = rough_path(our_descriptor, their_descriptor, stage)
        reading = Reading(order, side, our_descriptor, their_descriptor, path)
        gain = path.gain * (1 if is_first else HANDICAP) * (1 + PIN_SAY * _similarity_at(places, reading))
        if gain > best_gain:
            best, best_gain = reading, gain
        del reading, their_descriptor
    assert best
    return best


def _similarity_at(pins: Sequence[tuple[float, float]], reading: Reading) -> float:
    """Of the movement around the pins; 0 without any."""
    ours, theirs, tempo = reading.our_descriptor, reading.their_descriptor, reading.tempo
    offsets = np.arange(-AROUND_PIN_S * RATE, AROUND_PIN_S * RATE + 1)
    stretches = [
        Stretch(
            np.rint(one + offsets).astype(np.intp).clip(0, len(ours.vectors) - 1),
            np.rint(other + tempo * offsets).astype(np.intp).clip(0, len(theirs.vectors) - 1),
        )
        for one, other in pins
    ]
    return likeness(stretches, ours, theirs).similarity
