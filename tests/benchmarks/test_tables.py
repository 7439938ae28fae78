"""Reading a large table, beside a bare `pandas.read_csv`."""

import time

import numpy as np
import pandas as pd
import pytest

from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import read_take
from support.capture_files import NAMES, walker
from support.measuring import report

FRAMES = 140_000
POSES = walker(1000)


def wide_lines():
    yield "frame," + ",".join(f"{name}_{axis}" for name in NAMES for axis in "xyz") + "\n"
    rows = [",".join(f"{value:.4f}" for value in pose.ravel()) for pose in POSES]
    yield from (f"{frame},{rows[frame % len(rows)]}\n" for frame in range(FRAMES))


def long_lines():
    yield "frame,keypoint,x,y,z,confidence\n"
    rows = [
        [f"{name},{x:.4f},{y:.4f},{z:.4f},0.9\n" for name, (x, y, z) in zip(NAMES, pose, strict=True)]
        for pose in POSES
    ]
    yield from (f"{frame},{row}" for frame in range(FRAMES) for row in rows[frame % len(rows)])


def processor_seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


@pytest.mark.parametrize(("form", "lines"), [("wide", wide_lines), ("long", long_lines)])
def test_a_large_table(tmp_path, form, lines):
    path, options = tmp_path / "take.csv", LoadOptions(rate=120)
    with path.open("w") as file:
        file.writelines(lines())
    np.testing.assert_allclose(read_take([path], options).positions[-1000:], POSES, atol=1e-4)
    # In turn, so that a busy machine slows both alike.
    readers = (lambda: read_take([path], options), lambda: pd.read_csv(path))
    seconds, baseline = np.min([list(map(processor_seconds, readers)) for _ in range(8)], axis=0)
    report(
        f"Open a {form} table of {path.stat().st_size / 1e6:.0f} MB, processor time",
        seconds,
        baseline=baseline,
        baseline_name="pandas.read_csv",
        target="1.2 times",
    )
