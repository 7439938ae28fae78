"""What every benchmark shares: timing, and one table of figures beside their baselines."""

import os
import time
from pathlib import Path

import psutil

ROWS = []


def best_seconds(function, repeats=3):
    """The least wall time of several calls, and the last call's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_measured(arguments, folder):
    """Seconds and peak megabytes of a process, and what it printed."""
    environment = {**os.environ, "MOCAPSUM_HOME": str(folder), "PYTHONPATH": str(Path(__file__).parents[1])}
    output, start, peak = folder / "output.txt", time.perf_counter(), 0
    with output.open("w") as file:
        process = psutil.Popen(arguments, cwd=folder, env=environment, stdout=file)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 1e6, output.read_text(encoding="utf-8")


def report(what, measured, unit="s", *, baseline=None, baseline_name="", target=""):
    """Add a row to the table that is printed when the run ends. Benchmarks never assert on time."""
    beside = "" if baseline is None else f"{baseline:.3g} {unit} ({baseline_name})"
    ROWS.append(f"| {what} | {measured:.3g} {unit} | {beside} | {target} |")
