"""What every file must be before any reader is given it."""

from pathlib import Path

from mocapsum_core.errors import MocapError


def check_has_content(path: Path) -> None:
    if not path.is_file():
        raise MocapError(f"There is no file {path}.")
    if not path.stat().st_size:
        raise MocapError(f"{path.name} is empty.")
