"""Reading a large table, beside a bare `pandas.read_csv`."""

import re
import time
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import read_take
from support.capture_files import NAMES, walker
from support.measuring import report

FRAMES = 432_000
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


def nexus_lines():
    yield "Trajectories\n120\n,," + ",,,".join(NAMES) + "\nFrame,Sub Frame" + ",X,Y,Z" * len(NAMES) + "\n"
    yield from (line.replace(",", ",0,", 1) for line in islice(wide_lines(), 1, None))
    yield "\nJoints\n120\n,,Knee\nFrame,Sub Frame,RX\n1,0,3\n"


def seconds_of(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def quoted(lines):
    return (re.sub(r"[A-Za-z]\w*", r'"\g<0>"', line) for line in lines)


def with_decimal_commas(lines):
    return (line.replace(",", ";").replace(".", ",") for line in lines)


def with_gaps(lines):
    for row, line in enumerate(lines):
        is_gap = 0 < row < FRAMES - 1000 and row % 7 == 0
        yield line.rsplit(",", 3)[0] + ",,,\n" if is_gap else line


FORMS = {
    "wide": (wide_lines, iter, {}),
    "long": (long_lines, iter, {}),
    "wide, Windows": (wide_lines, lambda lines: (f"{x[:-1]}\r\n" for x in lines), {"encoding": "utf-8-sig"}),
    "wide, UTF-16": (wide_lines, iter, {"encoding": "utf-16"}),
    "wide, decimal commas": (wide_lines, with_decimal_commas, {"sep": ";", "decimal": ","}),
    "wide, blank cells": (wide_lines, with_gaps, {}),
    "long, quoted": (long_lines, quoted, {}),
    "Nexus, with a further section": (nexus_lines, iter, {"skiprows": 3, "nrows": FRAMES}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_large_table(tmp_path, form):
    lines, saved, dialect = FORMS[form]
    path, options = tmp_path / "take.csv", LoadOptions(rate=120)
    with path.open("w", encoding=dialect.get("encoding"), newline="") as file:
        file.writelines(saved(lines()))
    np.testing.assert_allclose(read_take([path], options).positions[-1000:], POSES, atol=1e-4)
    # In turn, so that a busy machine slows both alike.
    readers = (lambda: read_take([path], options), lambda: pd.read_csv(path, **dialect))
    seconds, baseline = np.min([list(map(seconds_of, readers)) for _ in range(5)], axis=0)
    size = path.stat().st_size
    path.unlink()
    report(
        f"Open a table ({form}) of {size / 1e6:.0f} MB",
        seconds,
        baseline=baseline,
        baseline_name="pandas.read_csv",
        target="1.2 times",
    )
