"""A small C3D file opens within 0.1 s of a TRC file of its size."""

import os
import subprocess
import sys
import time

import pytest

from mocapsum_core.readers.loading import read_take
from support import capture_files as files
from support.measuring import best_seconds, report


@pytest.fixture
def pair(tmp_path):
    metres = files.walker(600)
    (tmp_path / "take.trc").write_text(files.trc(metres))
    return files.write_c3d(tmp_path / "take.c3d", metres), tmp_path / "take.trc"


def processor_seconds():
    """Of this process and those that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def least_processor_seconds(function, repeats=5):
    used = []
    for _ in range(repeats):
        start = processor_seconds()
        function()
        used.append(processor_seconds() - start)
    return min(used)


def info(path):
    subprocess.run([sys.executable, "-m", "mocapsum_app.cli", "info", path], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("how", "open_it"), [("start to exit", info), ("in Python", lambda path: read_take([path]))]
)
def test_beside_a_trc(pair, how, open_it):
    clocks = {"wall": lambda call: best_seconds(call, 5)[0], "processor": least_processor_seconds}
    for clock, measure in clocks.items():
        c3d, trc = (measure(lambda path=path: open_it(path)) for path in pair)
        what = f"Open 600 frames of C3D, {how}, {clock} time"
        report(what, c3d, baseline=trc, baseline_name="TRC", target="within 0.1 s")
