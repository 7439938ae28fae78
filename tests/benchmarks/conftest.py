import shutil
from functools import cache

import pytest

from support.long_takes import write_long_take
from support.measuring import ROWS


def pytest_collection_modifyitems(items):
    for item in items:
        if "benchmarks" in item.path.parts:
            item.add_marker(pytest.mark.timeout(3600))


def pytest_terminal_summary(terminalreporter):
    if ROWS:
        for line in ("", "| what | measured | baseline | target |", "|---|---|---|---|", *ROWS):
            terminalreporter.write_line(line)


@pytest.fixture(scope="module", autouse=True)
def as_the_product_trains(full_training):
    """Benchmarks never cut training short."""


@pytest.fixture(scope="session")
def long_take(tmp_path_factory):
    """Gives the path of a two-dancer take of so many frames."""
    folder = tmp_path_factory.mktemp("long")
    yield cache(lambda frames: write_long_take(folder / f"{frames}.npz", frames))
    shutil.rmtree(folder)


@pytest.fixture
def two_takes(long_take, tmp_path, monkeypatch):
    """Gives a long take in a folder of its own. Asked for another take, the user chooses a copy of it."""

    def copy(frames):
        ours, theirs = (
            shutil.copy(long_take(frames), tmp_path / name) for name in ("ours.npz", "theirs.npz")
        )
        monkeypatch.setattr("mocapsum_app.widgets.asking.files_to_open", lambda *_: [theirs])
        return ours

    yield copy
    shutil.rmtree(tmp_path)
