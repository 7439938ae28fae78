"""Searching a folder of 100 takes, the first time and again."""

import subprocess
import sys

import numpy as np

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from support.measuring import best_seconds, report

TAKES, SECONDS, RATE = 100, 40, 60


def test_searching_a_folder(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    for seed in range(TAKES):
        take = make_demo(SECONDS, rate=RATE, seed=seed).recording
        np.savez(folder / f"{seed}.npz", positions=take.positions, rate=take.rate, names=take.point_names)
    command = [sys.executable, "-m", "mocapsum_app.cli", "study", "search", folder, "--from", "0.npz"]

    def run(*options):
        done = subprocess.run([*command, "--frame", "300", *options], capture_output=True, check=True)
        assert len(done.stdout.splitlines()) == 25

    what = f"searching {TAKES} takes of {SECONDS} s"
    first, _ = best_seconds(run, 1)
    again, _ = best_seconds(run)
    report(f"{what}, from start to exit", again, baseline=first, baseline_name="first search", target="2 s")
    report(f"{what}, mirrored too", best_seconds(lambda: run("--mirrored"))[0])
    report(f"{what} for a stretch of 4 s", best_seconds(lambda: run("--to-frame", "540"))[0])
    study = ms.Study(folder)
    report(f"{what}, in an open study", best_seconds(lambda: ms.search_study(study, "0.npz", 300))[0])
