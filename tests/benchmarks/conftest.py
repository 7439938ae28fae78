import pytest

from support.measuring import ROWS


def pytest_collection_modifyitems(items):
    for item in items:
        if "benchmarks" in item.path.parts:
            item.add_marker(pytest.mark.timeout(3600))


def pytest_terminal_summary(terminalreporter):
    if ROWS:
        for line in ("", "| what | measured | baseline | target |", "|---|---|---|---|", *ROWS):
            terminalreporter.write_line(line)
