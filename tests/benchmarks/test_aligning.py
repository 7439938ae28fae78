"""Aligning two takes and finding their differences, beside plain dynamic time warping."""

import sys
from dataclasses import replace

import librosa
import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.util.cache import forget
from support.long_takes import RATE as COUPLE_RATE
from support.long_takes import write_long_take
from support.measuring import best_seconds, report, run_measured
from support.performances import RATE, improvisation, retimed, uneven

TARGETS = {3: "1 s", 60: "20 s"}


def lesson(minutes, rate):
    """A teacher, a student at an uneven tempo who takes as long, and the teacher's row for each of theirs."""
    solo = improvisation(60 * minutes)
    teacher = retimed(solo, np.arange(0, len(solo) - 1, RATE / rate), rate)
    rows = uneven(len(teacher), 1.0)
    student = retimed(teacher, rows, rate)
    noise = np.random.default_rng(0).normal(0, 0.002, student.positions.shape).astype(np.float32)
    return replace(student, positions=student.positions + noise), teacher, rows


def plain_warping(one, other):
    """Of every pair of poses at 30 Hz. An hour would need some 300 GB."""
    poses = [take.positions[:: round(take.rate / RATE)] for take in (one, other)]
    return librosa.sequence.dtw(*(each.reshape(len(each), -1).T for each in poses))


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("minutes", TARGETS)
def test_aligning(tmp_path, minutes, rate):
    student, teacher, rows = lesson(minutes, rate)
    what = f"aligning two takes of {minutes} min at {rate} Hz"
    repeats = 3 if minutes == 3 else 1

    def from_python():
        forget()
        alignment = ms.align(student, teacher)
        alignment.differences()
        return alignment

    seconds, alignment = best_seconds(from_python, repeats)
    assert np.mean(np.abs(alignment.to_positions - rows) < 0.1 * rate) > 0.95
    plain = best_seconds(lambda: plain_warping(student, teacher), 2)[0] if minutes == 3 else None
    name = "librosa's plain warping"
    report(f"{what}, with differences", seconds, baseline=plain, baseline_name=name, target=TARGETS[minutes])

    files = tmp_path / "student.npz", tmp_path / "teacher.npz"
    for file, take in zip(files, (student, teacher), strict=True):
        np.savez(file, positions=take.positions, rate=rate, names=take.point_names, up_axis="+Z")
    report_commands(what, files, minutes)


@pytest.mark.parametrize("minutes", TARGETS)
def test_aligning_couples(tmp_path, minutes):
    files = [write_long_take(tmp_path / f"{seed}.npz", 60 * minutes * COUPLE_RATE, seed) for seed in (0, 1)]
    report_commands(f"aligning two couples of 80 markers, {minutes} min at {COUPLE_RATE} Hz", files, minutes)


def report_commands(what, files, minutes):
    command = [sys.executable, "-m", "mocapsum_app.cli", "align", files[0], "--to", files[1]]
    for result, options in (("map", []), ("differences", ["--differences"])):
        seconds, megabytes, _ = run_measured([*command, *options, "-o", f"{result}.csv"], files[0].parent)
        report(f"{what}, command for the {result}", seconds, target=TARGETS[minutes])
        if minutes == 60:
            report(f"{what}, command for the {result}, peak memory", megabytes / 1000, "GB", target="2 GB")
