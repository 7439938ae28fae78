"""The default key frames and propagation, on 80 markers, each beside the simple rival that it replaces."""

import heapq
from dataclasses import replace

import numpy as np
import pytest

from mocapsum_core import Mark, load, propagate, summarize
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.evaluation.matching import nearest_distances
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.features.kinematics import poses
from mocapsum_core.util import cache
from support.dances import f1, recall, rows_of
from support.measuring import best_seconds, report

SIZES = [pytest.param(5_000, 3, id="5000"), pytest.param(432_000, 1, id="hour")]


def marker_dance(frames):
    """The demo with 19 more markers a dancer, each halfway along a bone."""
    dance = make_demo(frames / 120)
    take, body = dance.recording, dance.recording.body
    ends = np.array([bone for number, bone in enumerate(body.bones) if number % 20])
    added = range(42, 80)
    body = Body(
        tuple(
            Subject(each.name, (*each.points, *added[19 * n : 19 * n + 19]))
            for n, each in enumerate(body.dancers)
        ),
        bones=(*body.bones, *zip(ends[:, 1].tolist(), added, strict=True)),
        sides=(*body.sides, *(body.sides[end] for end in ends[:, 1])),
        parts=(*body.parts, *(body.parts[end] for end in ends[:, 1])),
    )
    positions = np.hstack(
        [take.positions, (take.positions[:, ends[:, 0]] + take.positions[:, ends[:, 1]]) / 2]
    )
    names = (*take.point_names, *(f"{take.point_names[end]}Band" for end in ends[:, 1]))
    return replace(dance, recording=replace(take, positions=positions, point_names=names, body=body))


def greedy_simplification(values, count):
    def worst(start, end):
        line = np.linspace(values[start], values[end], end - start + 1, dtype=np.float32)
        errors = ((values[start : end + 1] - line) ** 2).sum(1)
        return -errors.max(), start, start + int(errors.argmax()), end

    waiting, keys = [worst(0, len(values) - 1)], []
    while len(keys) < count:
        _, start, key, end = heapq.heappop(waiting)
        keys.append(key)
        heapq.heappush(waiting, worst(start, key))
        heapq.heappush(waiting, worst(key, end))
    return np.array(keys)


def sliding_window(values, row, half=48):
    values = np.hstack([values, 30 * np.gradient(values, axis=0)])
    length = len(values) - 2 * half
    return sum(
        ((values[shift : shift + length] - values[row - half + shift]) ** 2).sum(1)
        for shift in range(2 * half)
    )


@pytest.mark.parametrize(("frames", "repeats"), SIZES)
def test_default_key_frames_and_propagation(frames, repeats):
    dance = marker_dance(frames)
    take, marks, short = dance.recording, dance.key_poses.marks, frames == 5_000
    size = f"{frames:,} × 80"

    def from_cold():
        cache.forget()
        return summarize(take)

    seconds, keys = best_seconds(from_cold, repeats)
    report(f"auto with cleaning, {size}", seconds, target="1 s" if short else "20 s")
    centred = poses(take, clean(take)) if short else None
    rival = best_seconds(lambda: greedy_simplification(centred, len(keys))) if short else (None, None)
    seconds, _ = best_seconds(lambda: summarize(take), repeats)
    report(
        f"auto once cleaned, {size}",
        seconds,
        baseline=rival[0],
        baseline_name="greedy simplification",
        target="1 s" if short else "4 s",
    )
    found, rival_found = (
        each if each is None else recall(rows_of(marks), each, 12) for each in (keys.indices, rival[1])
    )
    report(
        f"auto, true poses found, {size}",
        found,
        "",
        baseline=rival_found,
        baseline_name="greedy simplification",
    )
    assert found > 0.95
    seconds, _ = best_seconds(lambda: keys.with_count(keys.max_count - 1).indices)
    report(f"auto, a new count, {size}", seconds, target="0.02 s")

    window = best_seconds(lambda: sliding_window(centred, marks[7].index))[0] if short else None
    for name, examples in (
        ("one mark", marks[7:8]),
        ("one cycle", marks[6:12]),
        ("half of all marks", marks[: len(marks) // 2]),
    ):
        seconds, lane = best_seconds(lambda examples=examples: propagate(take, examples), repeats)
        report(
            f"propagate {name} once cleaned, {size}",
            seconds,
            baseline=window and window * len(examples),
            baseline_name="a sliding window a mark",
            target="0.2 s" if short else "linear",
        )
        assert lane.marks


def test_agreement_with_peoples_marks(shared_data):
    found, distances, repeated = [], [], []
    for path in sorted((shared_data / "gestures").glob("*.trc")):
        take = load(path)
        marks = np.unique(rows_of(import_lanes(path.with_suffix(".marks.csv"), take).lanes[0].marks))
        keys = [summarize(take, method, count=2 * len(marks)).indices for method in ("auto", "uniform")]
        found.append([recall(marks, each, 10) for each in keys])
        distances.append([nearest_distances(marks, each).mean() / take.rate for each in keys])
        suggested = rows_of(propagate(take, [Mark(int(marks[1]))]).standing())
        repeated.append([f1(np.delete(marks, 1), suggested, tolerance) for tolerance in (10, 3)])
    for what, figures, unit, target in (
        ("marks found", found, "", "0.75"),
        ("mark to key frame", distances, "s", "0.25 s"),
    ):
        auto, even = np.mean(figures, 0)
        report(
            f"auto, gestures, {what}", auto, unit, baseline=even, baseline_name="evenly spaced", target=target
        )
    loose, tight = np.mean(repeated, 0)
    report("propagate, gestures, F1 within 1/3 s", loose, "", target="0.90")
    report("propagate, gestures, F1 within 0.1 s", tight, "", target="0.70")
    assert np.mean(found, 0).argmax() == 0
