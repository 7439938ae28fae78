"""Learning a marking from a folder and applying it, from start to exit, beside propagation from one take."""

import subprocess
import sys

import numpy as np

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from support.measuring import best_seconds, report
from support.studies import add_lanes

SECONDS, RATE = 40, 30


def write_annotated(path, seed):
    demo = make_demo(SECONDS, RATE, seed)
    leader = [place for place, name in enumerate(demo.recording.point_names) if name.startswith("Leader:")]
    names = np.array(demo.recording.point_names)[leader]
    np.savez(path, positions=demo.recording.positions[:, leader], rate=RATE, names=names)
    add_lanes(path, ms.Lane(name="Marks", marks=demo.key_poses.marks))
    return demo.key_poses


def seconds_of(*arguments, runs=1):
    command = [sys.executable, "-m", "mocapsum_app.cli", *arguments]
    return best_seconds(lambda: subprocess.run(command, capture_output=True, check=True), runs)[0]


def test_learning_and_applying(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    model = tmp_path / "model.npz"
    for count in (1, 4, 36, 144):
        for seed in range(count):
            if not (path := folder / f"{seed}.npz").exists():
                write_annotated(path, seed)
        seconds = seconds_of("study", "fit", folder, "--labelled", "-o", model)
        report(f"learning from {count} takes of {SECONDS} s", seconds, target="45 s" if count == 36 else "")

    take = tmp_path / "new.npz"
    marks = write_annotated(take, 1000)
    ms.export(ms.load(take), marks.with_items(marks.marks[:10]), tmp_path / "marks.csv")
    baseline = seconds_of("propagate", take, "--marks", tmp_path / "marks.csv", runs=3)
    seconds = seconds_of("classify", take, "--model", model, runs=3)
    report("applying it to a take", seconds, baseline=baseline, baseline_name="propagation", target="1 s")
