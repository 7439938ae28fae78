"""From a warping path to a smooth map of our time onto theirs, without the parts that only seem to match."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.features.trajectory import window_mean
from mocapsum_core.matching.alignment.descriptor import Descriptor
from mocapsum_core.matching.alignment.path import Stretch
from mocapsum_core.matching.warping import STRIDE
from mocapsum_core.util.arrays import Array, runs

CHANCE = 0.3
"""Warping makes unrelated dances nearly this similar."""
UNLIKE_S = 8
"""A part that stays below chance for this long has no counterpart. A shorter one is a mistake, and shows."""
TEMPO_S = 0.23
"""The tempo is smoothed over this time. What is quicker is a limb's being early or late."""
SLOWEST, FASTEST = 1 / 3, 3.0
"""Their time over ours, within which the gap between two parts is bridged."""
OVERHANG_S = 0.4
"""The map goes on this far past the path's ends, where a movement dies away and shows little."""
PIN_REACH_S = 0.4
"""Within this time of a pin, the map heads straight for it."""


class Likeness(NamedTuple):
    similarity: float
    """The mean cosine while both dance: 1 for a copy."""
    seconds: float
    """Of our dancing."""


def _row_by_row(stretch: Stretch, ours: Descriptor, theirs: Descriptor) -> tuple[Array, Array]:
    """Each row's similarity, and its weight: how much both dancers move."""
    similarities = np.einsum("nd,nd->n", ours.shapes[stretch.ours], theirs.shapes[stretch.theirs])
    return similarities, np.minimum(ours.activity[stretch.ours], theirs.activity[stretch.theirs])


def likeness(stretches: Sequence[Stretch], ours: Descriptor, theirs: Descriptor) -> Likeness:
    if not stretches:
        return Likeness(0.0, 0.0)
    whole = joined(stretches)
    similarities, weights = _row_by_row(whole, ours, theirs)
    lengths = np.square(ours.shapes[whole.ours]).sum() * np.square(theirs.shapes[whole.theirs]).sum()
    return Likeness(
        float(similarities.sum() / (np.sqrt(lengths) + 1e-9)), float(weights.sum()) * STRIDE / RATE
    )


def joined(stretches: Sequence[Stretch]) -> Stretch:
    return Stretch(*map(np.concatenate, zip(*stretches, strict=True)))


def usual_tempo(stretches: Sequence[Stretch], ours: Descriptor, theirs: Descriptor) -> float:
    """Their samples to one of ours while both dance; 1 if they never do."""
    our_time = their_time = 1e-6
    for stretch in stretches:
        _, weights = _row_by_row(stretch, ours, theirs)
        our_time += weights[1:] @ np.diff(stretch.ours)
        their_time += weights[1:] @ np.diff(stretch.theirs)
    return float(their_time / our_time)


def without_chance_matches(
    stretches: Sequence[Stretch], ours: Descriptor, theirs: Descriptor
) -> list[Stretch]:
    half = round(UNLIKE_S * RATE / STRIDE / 2)
    usual_product = ours.shape_length() * theirs.shape_length() + 1e-9
    kept = []
    for stretch in stretches:
        similarities, weights = _row_by_row(stretch, ours, theirs)
        surplus = similarities / usual_product - CHANCE * weights
        is_like = np.ones(len(surplus), bool)
        for start, stop in runs(window_mean(surplus, half, half) < -0.01):
            # The window blurs its ends, so they are moved to where the surplus turns.
            near = slice(max(start - half, 0), stop + half)
            sums = np.r_[0, surplus[near].cumsum()]
            last = int((np.maximum.accumulate(sums) - sums).argmax())
            first = int(sums[: last + 1].argmax())
            if last - first >= 2 * half or stop - start == len(surplus):
                is_like[near][first:last] = False
        pieces = [
            Stretch(stretch.ours[start:stop], stretch.theirs[start:stop]) for start, stop in runs(is_like)
        ]
        kept += [piece for piece in pieces if likeness([piece], ours, theirs).similarity > CHANCE]
    return kept


def time_map(
    stretches: Sequence[Stretch],
    ours: Descriptor,
    theirs: Descriptor,
    tempo: float,
    pins: Sequence[tuple[float, float]],
) -> list[Stretch]:
    """Knots between which the map is linear, for each part that has a counterpart. It meets the `pins`."""
    parts = [_smoothed(each, _row_by_row(each, ours, theirs)[1]) for each in stretches]
    parts = _bridged(_through_pins(parts, pins), ours, theirs, [place for place, _ in pins])
    if parts:
        overhang = OVERHANG_S * RATE * np.array([1, tempo])
        parts[0] = Stretch(
            *(np.r_[each[0] - more, each] for each, more in zip(parts[0], overhang, strict=True))
        )
        parts[-1] = Stretch(
            *(np.r_[each, each[-1] + more] for each, more in zip(parts[-1], overhang, strict=True))
        )
    return parts


def _smoothed(stretch: Stretch, weights: Array) -> Stretch:
    """Local linear regression, in which stillness has little say."""
    sigma = TEMPO_S * RATE / STRIDE
    reach = int(3 * sigma)
    offsets = np.arange(-reach, reach + 1)
    neighbours = np.arange(len(weights))[:, None] + offsets
    is_inside = (neighbours >= 0) & (neighbours < len(weights))
    shares = (
        np.exp(-0.5 * (offsets / sigma) ** 2) * (weights.take(neighbours, mode="clip") + 1e-3) * is_inside
    )
    shares /= shares.sum(axis=1, keepdims=True)
    places = stretch.theirs.take(neighbours, mode="clip")
    mean_offset, mean_place = shares @ offsets, (shares * places).sum(axis=1)
    centred = offsets - mean_offset[:, None]
    slopes = (shares * centred * places).sum(axis=1) / ((shares * centred**2).sum(axis=1) + 1e-12)
    fitted = (mean_place - slopes * mean_offset).clip(stretch.theirs[0], stretch.theirs[-1])
    return Stretch(stretch.ours.astype(float), np.maximum.accumulate(fitted))


def _through_pins(parts: list[Stretch], pins: Sequence[tuple[float, float]]) -> list[Stretch]:
    """Each pin is a part of its own, in place of the knots that are near it or out of order with it."""
    if not pins:
        return parts
    our_pins, their_pins = np.array(pins, float).T
    pieces = [Stretch(np.array([one]), np.array([other])) for one, other in pins]
    reach = PIN_REACH_S * RATE
    for part in parts:
        before = our_pins.searchsorted(part.ours - reach)
        is_clear = before == our_pins.searchsorted(part.ours + reach)
        is_in_order = before == their_pins.searchsorted(part.theirs)
        pieces += [Stretch(part.ours[a:b], part.theirs[a:b]) for a, b in runs(is_clear & is_in_order)]
    return sorted(pieces, key=lambda piece: piece.ours[0])


def _bridged(parts: list[Stretch], ours: Descriptor, theirs: Descriptor, pins: list[float]) -> list[Stretch]:
    """Join two parts where both dancers spend a like time between them: holding, or briefly differing."""
    groups = [[part] for part in parts[:1]]
    for before, after in pairwise(parts):
        our_span = int(before.ours[-1]), int(after.ours[0])
        their_span = int(before.theirs[-1]), int(after.theirs[0])
        our_time, their_time = np.diff(our_span)[0], np.diff(their_span)[0]
        dancing = max(ours.activity[slice(*our_span)].sum(), theirs.activity[slice(*their_span)].sum())
        is_pinned = before.ours[-1] in pins and after.ours[0] in pins
        is_brief = max(our_time, their_time) <= 2 * PIN_REACH_S * RATE
        is_in_step = SLOWEST * our_time <= their_time <= FASTEST * our_time
        if is_pinned or is_brief or (is_in_step and dancing < UNLIKE_S * RATE):
            groups[-1].append(after)
        else:
            groups.append([after])
    return [joined(group) for group in groups]
