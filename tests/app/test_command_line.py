"""What holds for every command."""

import subprocess
import sys

import pytest

from mocapsum_app.cli.main import COMMANDS

HEAVY = ("torch", "sklearn", "hmmlearn", "scipy.signal", "matplotlib", "PySide6")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    status, output, _ = cli(command, "--help")
    assert (status, output.split()[:3]) == (0, ["Usage:", "mocapsum", command])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sumarize"], "neither a file nor a command"),
        (["summarize"], "FILE"),
        (["summarize", "nowhere.c3d"], "nowhere.c3d"),
        (["summarize", "TAKE", "--method", "best"], "best"),
        (["summarize", "TAKE", "--count", "99999"], "usable frames"),
        (["summarize", "TAKE", "-o", "TAKE"], "never overwritten"),
        (["summarize", "TAKE", "-o", "no/such/folder.csv"], "Cannot write"),
        (["summarize", "TAKE", "--count", "3", "--count=4"], "--count takes one value"),
        (["summarize", "TAKE", "-o", "a.csv", "--output", "b.csv"], "both a.csv and b.csv"),
        (["study", "propose", ".", "--from", "a", "--from", "b"], "--from takes one value"),
        (["study", "fit", ".", "--encoder", "--no-encoder"], "either --encoder or --no-encoder"),
        (["summarize", "TAKE", "--count"], "requires an argument"),
    ],
)
def test_a_mistake_gives_one_sentence_and_status_two(cli, demo_path, arguments, cause):
    status, output, errors = cli(*(demo_path if word == "TAKE" else word for word in arguments))
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_an_option_may_be_given_the_same_value_twice(cli, demo_path):
    status, output, _ = cli("summarize", demo_path, "--method", "uniform", "--count", "3", "--count", "03")
    assert (status, output.count("\n")) == (0, 4)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so(cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, _, errors = cli("demo")
    assert status == 2
    assert "needs a display" in errors


def loaded_by(code):
    listing = f"{code}\nimport sys; print([name for name in {HEAVY} if name in sys.modules])"
    done = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1]


def test_the_default_summary_imports_neither_torch_nor_qt(demo_path):
    loaded = loaded_by(f"from mocapsum_app.cli.main import run; run(['summarize', {str(demo_path)!r}])")
    assert "sklearn" in loaded
    assert "torch" not in loaded and "PySide6" not in loaded


def test_the_window_imports_nothing_heavy_but_qt():
    assert loaded_by("import mocapsum_app.window.main_window, mocapsum_app.window.workspace") == "['PySide6']"


def test_the_window_starts_without_the_exchange_formats():
    code = (
        "import sys, mocapsum_app.window.main_window; sys.exit('mocapsum_core.exchange.job' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
