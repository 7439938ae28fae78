"""What every benchmark shares: timing, and one table of figures beside their baselines."""

import time

ROWS = []


def best_seconds(function, repeats=3):
    """The least wall time of several calls, and the last call's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def report(what, measured, unit="s", *, baseline=None, baseline_name="", target=""):
    """Add a row to the table that is printed when the run ends. Benchmarks never assert on time."""
    beside = "" if baseline is None else f"{baseline:.3g} {unit} ({baseline_name})"
    ROWS.append(f"| {what} | {measured:.3g} {unit} | {beside} | {target} |")
