"""Generated takes of brief gestures with rests between them, and a model that has learned two of them."""

from functools import cache

import numpy as np

import mocapsum_core as ms
from mocapsum_core.evaluation.matching import match
from support.dances import channels, rows_of

RATE, CHANNELS = 30, 9
TOLERANCE = 3
LESSONS = ("ABABBAAB", "BBABAABA", "AABBABAB")


def gestures(programme, seed=0, rate=RATE):
    """A performer's take with a gesture for each letter, and a synthetic mark on each one's middle."""
    random = np.random.default_rng(seed)
    middles = np.cumsum(random.uniform(2.4, 3.2, len(programme)))
    times = np.arange(round((middles[-1] + 2.5) * rate)) / rate
    values = random.normal(0, 0.1, CHANNELS) + random.normal(0, 0.01, (len(times), CHANNELS))
    for letter, middle in zip(programme, middles, strict=True):
        reach, swing = np.random.default_rng(ord(letter)).normal(0, 1, (2, CHANNELS))
        phase = ((times - middle) / random.uniform(0.3, 0.4))[:, None]
        values += random.uniform(0.8, 1.2) * np.exp(-0.5 * phase**2) * (reach + swing * phase)
    marks = [
        ms.Mark(round(middle * rate), label=letter) for letter, middle in zip(programme, middles, strict=True)
    ]
    return channels(values, float(rate)), marks


def lessons():
    return [ms.Lesson(*gestures(programme, seed), name=programme) for seed, programme in enumerate(LESSONS)]


@cache
def model_of_a_and_b():
    return ms.learn(lessons())


def labelled_f1(truth, found, tolerance=TOLERANCE):
    labels = {mark.label for mark in truth}
    right = sum(len(match(rows_of(truth, label), rows_of(found, label), tolerance)) for label in labels)
    return 2 * right / (len(truth) + len(found))


def write_gestures(path, programme, seed):
    """Returns the marks."""
    take, marks = gestures(programme, seed)
    np.savetxt(
        path,
        np.c_[np.arange(len(take)) / RATE, take.features],
        "%.5f",
        ",",
        header=",".join(["time", *take.feature_names]),
        comments="",
    )
    return marks
