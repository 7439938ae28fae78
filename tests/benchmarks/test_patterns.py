"""Pattern discovery beside scikit-learn's Isomap alone, and its regrouping beside a new fit."""

import time
from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from support.measuring import best_seconds, report


def fresh(take):
    """The same dance with other content, so that no remembered cleaning serves it."""
    return replace(take, positions=take.positions + np.float32(time.perf_counter() % 1))


@pytest.mark.parametrize("rate", [120, 30])
def test_5000_frames(rate):
    from sklearn.manifold import Isomap

    take = make_demo(5000 / rate, rate, occlusion=False).recording
    poses = (take.positions - take.positions.mean(1, keepdims=True)).reshape(len(take), -1)
    baseline, _ = best_seconds(lambda: Isomap(n_neighbors=12, n_components=3).fit_transform(poses), 1)
    for options in ({"method": "auto"}, {"level": "steps"}, {"method": "isomap"}):
        seconds, found = best_seconds(lambda options=options: ms.discover(fresh(take), **options), 2)
        assert found.pattern_count > 1
        report(
            f"discover, {next(iter(options.values()))}, 5,000 frames at {rate} Hz",
            seconds,
            baseline=baseline,
            baseline_name="scikit-learn's Isomap alone",
            target="half the baseline",
        )


@pytest.mark.parametrize("method", ["auto", "isomap"])
def test_regrouping(method):
    take = make_demo(180).recording
    found = ms.discover(take, method)
    count = found.pattern_count + 1
    refit, _ = best_seconds(lambda: ms.discover(take, method, patterns=count).to_lane(), 1)
    seconds, lane = best_seconds(lambda: found.regrouped(count).to_lane())
    assert len({segment.label for segment in lane.segments}) == count
    report(
        f"regroup, {method}, three minutes",
        seconds,
        baseline=refit,
        baseline_name="a new fit",
        target="at once",
    )
