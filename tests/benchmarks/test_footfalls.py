"""Footfalls of an hour of two dancers, beside the textbook rule."""

import numpy as np
from scipy.signal import find_peaks

import mocapsum_core as ms
from mocapsum_core.rhythm.feet import feet_of
from support.measuring import best_seconds, report


def zeni(take):
    """Strikes and foot-offs where a foot is furthest ahead of the body and behind it, along X."""
    positions = ms.clean(take).positions
    events = []
    for dancer in take.body.dancers:
        body = positions[:, dancer.points, 0].mean(axis=1)
        for foot in feet_of(take, dancer.name).values():
            ahead = positions[:, foot.back, 0] - body
            events += [find_peaks(sign * ahead, distance=take.rate / 2)[0] for sign in (1, -1)]
    return np.concatenate(events)


def test_an_hour(long_take):
    take = ms.load(long_take(432_000))
    cleaning, _ = best_seconds(lambda: ms.clean(take), 1)
    seconds, _ = best_seconds(lambda: ms.footfalls(take), 1)
    baseline, _ = best_seconds(lambda: zeni(take), 1)
    report(
        "Footfalls of an hour, with cleaning",
        cleaning + seconds,
        baseline=cleaning + baseline,
        baseline_name="Zeni's rule",
        target="5 s",
    )
