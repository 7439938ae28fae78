"""Beats of an hour of two dancers, beside the textbook method."""

import numpy as np
from scipy.signal import correlate, find_peaks

import mocapsum_core as ms
from support.measuring import best_seconds, report


def autocorrelation(take):
    """The pauses of the mean speed, no closer than most of its strongest period."""
    speed = np.linalg.norm(np.diff(ms.clean(take).positions, axis=0), axis=2).mean(axis=1)
    speed -= speed.mean()
    shortest, longest = round(0.3 * take.rate), round(take.rate)
    period = shortest + correlate(speed, speed)[len(speed) - 1 :][shortest:longest].argmax()
    return find_peaks(-speed, distance=0.8 * period)[0]


def test_an_hour(long_take):
    take = ms.load(long_take(432_000))
    cleaning, _ = best_seconds(lambda: ms.clean(take), 1)
    seconds, _ = best_seconds(lambda: ms.beats(take), 1)
    baseline, _ = best_seconds(lambda: autocorrelation(take), 1)
    report(
        "Beats of an hour, with cleaning",
        cleaning + seconds,
        baseline=cleaning + baseline,
        baseline_name="autocorrelation",
        target="5 s",
    )
