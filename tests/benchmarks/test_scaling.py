"""Every feature at three lengths, by Python and the command line. The baseline is the next length down."""

import json
import subprocess
import sys

import pytest

from support.measuring import ROWS, best_seconds, report, run_measured

LENGTHS = (5000, 50_000, 432_000)
MOCAPSUM = [sys.executable, "-m", "mocapsum_app.cli"]
COMMANDS = {
    "info": "info TAKE",
    "summarize": "summarize TAKE -o keys.csv",
    "summarize, H-SMRS": "summarize TAKE --method hsmrs -o hsmrs.csv",
    "summarize, H-SMRS again": "summarize TAKE --method hsmrs -o hsmrs.csv",
    "discover": "discover TAKE --save-model model.npz -o patterns.csv",
    "classify": "classify TAKE --model model.npz -o classified.csv",
    "propagate": "propagate TAKE --marks given.csv -o found.csv",
    "compare": "compare TAKE --reference keys.csv --candidate hsmrs.csv",
    "export CSV": "export TAKE --marks keys.csv -o out.csv",
    "export report": "export TAKE --marks keys.csv -o out.html",
}


def report_lengths(what, seconds, peak=""):
    growth = 10 * (seconds[-1] / seconds[-2]) / (LENGTHS[-1] / LENGTHS[-2])
    times = " / ".join(f"{each:.3g}" for each in seconds)
    ROWS.append(
        f"| {what} | {times} s{peak} | ×{seconds[1] / seconds[0]:.1f}, ×{growth:.1f} per tenfold | ×12 |"
    )


def test_start_up(long_take, tmp_path):
    def seconds(*arguments):
        return best_seconds(lambda: subprocess.run(arguments, check=True, capture_output=True))[0]

    python = {"baseline": seconds(sys.executable, "-c", "import numpy"), "baseline_name": "importing numpy"}
    report("mocapsum --help", seconds(*MOCAPSUM, "--help"), target="0.3 s", **python)
    report(
        "mocapsum summarize, 40 s take",
        seconds(*MOCAPSUM, "summarize", long_take(4800)),
        target="2 s",
        **python,
    )
    trained = run_measured([*MOCAPSUM, "summarize", long_take(4800), "--method", "hsmrs"], tmp_path)[0]
    torch = {"baseline": seconds(sys.executable, "-c", "import torch"), "baseline_name": "importing torch"}
    report("The same, training the auto-encoder", trained, target="15 s", **torch)


def test_command_line(long_take, tmp_path):
    for frames in LENGTHS:
        (tmp_path / str(frames)).mkdir()
        (tmp_path / str(frames) / "given.csv").write_text("index,label\n1000,pose\n")
    measured = {
        frames: {
            name: run_measured(
                [*MOCAPSUM, *(long_take(frames) if word == "TAKE" else word for word in line.split())],
                tmp_path / str(frames),
            )
            for name, line in COMMANDS.items()
        }
        for frames in LENGTHS
    }
    for name in COMMANDS:
        seconds, peaks, _ = zip(*(measured[frames][name] for frames in LENGTHS), strict=True)
        report_lengths(f"Command: {name}", seconds, f"; {' / '.join(f'{peak:.0f}' for peak in peaks)} MB")


@pytest.mark.parametrize("group", ["methods", "exports"])
def test_python(long_take, tmp_path, group):
    script = [sys.executable, "-m", "support.feature_times", group]
    measured = []
    for frames in LENGTHS:
        (tmp_path / str(frames)).mkdir()
        measured.append(json.loads(run_measured([*script, long_take(frames)], tmp_path / str(frames))[2]))
    for name in measured[0]:
        report_lengths(f"Python: {name}", [each[name] for each in measured])
