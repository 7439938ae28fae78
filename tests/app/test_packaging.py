"""The wheel is whole, and the pinned versions are ones that pyproject.toml allows."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
DEMO_WINDOW = """
import sys
from PySide6.QtWidgets import QApplication
from mocapsum_app.cli.main import run
import mocapsum_resources

def until_shown(application):
    (window,) = (each for each in application.topLevelWidgets() if hasattr(each, "session"))
    while window.session.cleaning.cleaned is None and not window.session.jobs.idle:
        application.processEvents()
    print(window.session.recording.name, mocapsum_resources.__file__)
    window.close()
    return 0

QApplication.exec = until_shown
sys.exit(run(["demo"]))
"""


def files_in(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"
    }


def test_the_wheel_holds_everything_and_works_outside_the_checkout(tmp_path):
    site = tmp_path / "site"

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", ROOT)
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    )
    for source in (ROOT / "mocapsum_core", ROOT / "app/mocapsum_app"):
        assert files_in(site / source.name) == files_in(source)
    manual = {"manual" / page for page in files_in(ROOT / "docs")}
    assert files_in(site / "mocapsum_resources") == files_in(ROOT / "resources/mocapsum_resources") | manual
    assert python("-c", DEMO_WINDOW).startswith(f"dance.npz {site}")
    take = python(site / "bin" / "mocapsum", "demo", "--write", ".").strip()
    assert len(python(site / "bin" / "mocapsum", "summarize", take, "--count", "5").splitlines()) == 6


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

    def pins(name):
        lines = (ROOT / "packaging" / name).read_text(encoding="utf-8").splitlines()
        return dict(line.split("==") for line in lines if not line.startswith("#"))

    for file, wanted in (
        ("requirements.txt", project["project"]["dependencies"]),
        (
            "requirements-dev.txt",
            project["dependency-groups"]["dev"] + project["project"]["optional-dependencies"]["cluster"],
        ),
    ):
        for requirement in map(Requirement, wanted):
            assert pins(file)[canonicalize_name(requirement.name)] in requirement.specifier
