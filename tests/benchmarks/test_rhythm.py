"""Footfalls and beats of an hour of two dancers, beside the textbook methods."""

import numpy as np
import pytest
from scipy.signal import correlate, find_peaks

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


def autocorrelation(take):
    """The pauses of the mean speed, no closer than most of its strongest period."""
    speed = np.linalg.norm(np.diff(ms.clean(take).positions, axis=0), axis=2).mean(axis=1)
    speed -= speed.mean()
    shortest, longest = round(0.3 * take.rate), round(take.rate)
    period = shortest + correlate(speed, speed)[len(speed) - 1 :][shortest:longest].argmax()
    return find_peaks(-speed, distance=0.8 * period)[0]


@pytest.mark.parametrize(
    ("what", "method", "textbook", "textbook_name"),
    [
        ("Footfalls", ms.footfalls, zeni, "Zeni's rule"),
        ("Beats", ms.beats, autocorrelation, "autocorrelation"),
    ],
    ids=["footfalls", "beats"],
)
def test_an_hour(long_take, what, method, textbook, textbook_name):
    take = ms.load(long_take(432_000))
    cleaning, _ = best_seconds(lambda: ms.clean(take), 1)
    seconds, _ = best_seconds(lambda: method(take), 1)
    baseline, _ = best_seconds(lambda: textbook(take), 1)
    report(
        f"{what} of an hour, with cleaning",
        cleaning + seconds,
        baseline=cleaning + baseline,
        baseline_name=textbook_name,
        target="5 s",
    )
