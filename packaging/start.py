"""Set up on first use, then run mocapsum. Needs nothing but Python 3.11 or later.

python packaging/start.py [ARGS]         mocapsum ARGS
python packaging/start.py test [ARGS]    the tests; ARGS go to pytest
python packaging/start.py lint           ruff, mypy and import-linter
python packaging/start.py benchmark      all benchmarks
python packaging/start.py bundle         the desktop bundle, in dist/
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import system_libraries

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

TASKS = {
    "test": [[PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=worksteal"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports"), "--no-logo"],
    ],
    "benchmark": [[PYTHON, "-m", "pytest", "tests/benchmarks"]],
    "bundle": [[PYTHON, "packaging/bundle.py"]],
}


def stamp_of(requirements: Path) -> tuple[Path, str]:
    """Where an install is noted, and what the note says while that install is current."""
    content = requirements.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    return VENV / f"{requirements.stem}.installed", hashlib.sha256(content).hexdigest()


def is_installed(requirements: Path) -> bool:
    stamp, digest = stamp_of(requirements)
    return stamp.exists() and stamp.read_text(encoding="ascii") == digest


def install(requirements: list[Path]) -> None:
    print(f"Installing Python packages into {VENV}; this takes a few minutes, once.", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-m", "venv", str(VENV)],
        [*pip, *(f"--requirement={path}" for path in requirements)],
        [*pip, "--no-deps", "--no-build-isolation", "--editable", str(ROOT)],
    ):
        # Standard output is kept for the results of the command that follows.
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            sys.exit(f"Setting up failed at: {' '.join(command)}")
    for stamp, digest in map(stamp_of, requirements):
        stamp.write_text(digest, encoding="ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this is the check)
        sys.exit("mocapsum needs Python 3.11 or later.")
    task = TASKS.get(arguments[0]) if arguments else None
    requirements = [PACKAGING / "requirements.txt", *([PACKAGING / "requirements-dev.txt"] if task else [])]
    if task or not is_installed(requirements[0]) or not (VENV / "libraries.installed").exists():
        complete = system_libraries.provide(for_tests=task is not None)
        if not all(map(is_installed, requirements)):
            install(requirements)
        if complete:
            (VENV / "libraries.installed").touch()
    if task is None:
        command = [str(PROGRAMS / "mocapsum"), *arguments]
        return subprocess.call(command) if os.name == "nt" else os.execv(command[0], command)
    statuses = [subprocess.call([*command, *arguments[1:]], cwd=ROOT) for command in task]
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
