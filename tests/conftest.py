import logging
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mocapsum_core.features import autoencoder
from mocapsum_core.util.process import thread_variables

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Loggers(dict):
    """pytest walks through all loggers between a test's phases, while a job's import may be adding one."""

    def values(self):
        return self.copy().values()


logging.root.manager.loggerDict = Loggers(logging.root.manager.loggerDict)


def pytest_configure(config):
    # Without cached bytecode, each of the many processes that the tests start compiles the product anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if config.getoption("numprocesses", None):
        # Each worker has one core, and numerical threads that share a core wait by spinning.
        os.environ.update(thread_variables(1))


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Keeps fixtures of wider scope out of the real user folders too."""
    os.environ["MOCAPSUM_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MOCAPSUM_HOME", str(folder))
    return folder


@pytest.fixture(scope="session", autouse=True)
def brief_training():
    """Most tests need only some auto-encoder. Gives the number of steps that the product takes."""
    usual = autoencoder.MOST_STEPS
    autoencoder.MOST_STEPS = 10
    return usual


@pytest.fixture(scope="module")
def full_training(brief_training):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(autoencoder, "MOST_STEPS", brief_training)
        yield


@pytest.fixture
def brief_learning(monkeypatch):
    """For tests that need only some model of a marking."""
    monkeypatch.setattr("mocapsum_core.learning.training._step_count", lambda taught: 4)


@pytest.fixture
def short_learning(monkeypatch):
    """Enough to learn a few clean synthetic movements, in a fraction of the product's steps."""
    monkeypatch.setattr("mocapsum_core.learning.training._step_count", lambda taught: 60)


@pytest.fixture(scope="session")
def shared_data():
    """Real recordings, which are not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no real recordings beside the project")
    return SHARED_DATA


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process and returns (status, standard output, standard error)."""
    from mocapsum_app.cli.main import run

    # Tables would otherwise be wrapped to the width of whatever terminal runs the tests.
    monkeypatch.setenv("COLUMNS", "0")

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
