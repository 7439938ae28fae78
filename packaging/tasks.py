"""What start.py runs, once it is in a suitable Python."""

import subprocess
import sys
from pathlib import Path

import interpreters
import system_libraries
from environment import Environment

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent

# Each is a list of arguments for the environment's Python. Its scripts would not survive a move.
TASKS = {
    "test": [["-m", "pytest", "--numprocesses=2", "--dist=worksteal"]],
    "lint": [
        ["-m", "ruff", "check"],
        ["-m", "ruff", "format", "--check"],
        ["-m", "mypy"],
        ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()", "--no-logo"],
    ],
    "benchmark": [["-m", "pytest", "tests/benchmarks"]],
    "bundle": [["packaging/bundle.py"]],
}


def set_up(environment: Environment, for_tests: bool) -> None:
    requirements = [PACKAGING / "requirements.txt"]
    if for_tests:
        requirements.append(PACKAGING / "requirements-dev.txt")
    libraries_stamp = environment.folder / "libraries.installed"
    is_current = environment.is_current(requirements)
    if is_current and libraries_stamp.exists() and not for_tests:
        return
    has_libraries = system_libraries.provide(for_tests)
    if not is_current:
        environment.install(requirements)
    if has_libraries:
        libraries_stamp.touch()


def run(arguments: list[str]) -> int:
    environment = Environment(ROOT)
    task = TASKS.get(arguments[0]) if arguments else None
    try:
        set_up(environment, for_tests=task is not None)
    except KeyboardInterrupt:
        sys.exit("\nSetting up was interrupted; start again to go on from there.")
    if task is None:
        interpreters.hand_over([str(environment.programs / "mocapsum"), *arguments])
    statuses = [subprocess.call([environment.python, *step, *arguments[1:]], cwd=ROOT) for step in task]
    return next(filter(None, statuses), 0)
