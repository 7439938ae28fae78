"""A batch on one core and on two, and the matching behind every comparison."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.evaluation.matching import match
from support.measuring import best_seconds, report

TAKES, SECONDS = 24, 40


def test_two_cores_against_one(tmp_path, monkeypatch):
    (folder := tmp_path / "takes").mkdir()
    for seed in range(TAKES):
        take = make_demo(SECONDS, seed=seed).recording
        np.savez(folder / f"{seed}.npz", positions=take.positions, rate=take.rate, names=take.point_names)
    seconds = {}
    for jobs in (1, 2):
        monkeypatch.setenv("MOCAPSUM_HOME", str(tmp_path / f"home{jobs}"))
        run = partial(ms.run_batch, ms.Study(folder), tmp_path / f"out{jobs}", jobs=jobs)
        seconds[jobs], outcome = best_seconds(run, 1)
        assert len(outcome.results) == TAKES
    what = f"batch of {TAKES} takes of {SECONDS} s"
    report(f"{what}, two jobs", seconds[2], baseline=seconds[1], baseline_name="one job")
    report(f"{what}, two jobs against one", seconds[1] / seconds[2], "times", target="1.7")
    report(f"{what}, run again", best_seconds(run, 1)[0], baseline=seconds[2], baseline_name="first run")
    report(
        f"listing those {TAKES} takes with their states", best_seconds(lambda: ms.Study(tmp_path / "out2"))[0]
    )


def test_matching():
    def hungarian(marks, keys):
        near = np.abs(marks[:, None] - keys) <= 7
        return near[linear_sum_assignment(near, maximize=True)].sum()

    random = np.random.default_rng(0)
    marks, keys = (np.sort(random.integers(0, 432_000, 20_000)) for _ in range(2))
    some = marks[:4000], keys[:4000]
    seconds, pairs = best_seconds(lambda: match(*some, 7))
    baseline, most = best_seconds(lambda: hungarian(*some), 1)
    assert len(pairs) == most
    report("matching 4,000 marks", seconds, baseline=baseline, baseline_name="scipy's assignment")
    report("matching 20,000 marks", best_seconds(lambda: match(marks, keys, 7))[0])
