"""Reading text and writing files so that a failure never leaves half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mocapsum_core.errors import MocapError

_found_writable: dict[Path, tuple[int, int, int]] = {}
"""The folders that took a trial file, each with its state just after."""


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path with `target`'s suffix; it replaces `target` once the block ends well.

    Turns the system's errors into `MocapError`.
    """
    scratch = target.with_name(_scratch_name() + target.suffix)
    try:
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise MocapError(f"Cannot write {target}: {error.strerror or error}.") from error


def is_writable(folder: Path) -> bool:
    """Whether a file can be made in `folder`, found by making one.

    Mode bits cannot tell: Windows gives Documents and Desktop the read-only attribute, and writes there.
    A trial wakes sync tools, so one that went well is not repeated until the folder changes.
    """
    try:
        if _found_writable.get(folder) != _state_of(folder):
            # Not `tempfile`, which on Windows takes a refusal for a name in use and tries on and on.
            trial = folder / _scratch_name()
            trial.touch(exist_ok=False)
            # A virus scanner may hold the new file, and the folder is writable all the same.
            with suppress(OSError):
                trial.unlink()
            _found_writable[folder] = _state_of(folder)
    except OSError:
        return False
    return True


def _state_of(folder: Path) -> tuple[int, int, int]:
    status = folder.stat()
    return status.st_mode, status.st_mtime_ns, status.st_ctime_ns


def _scratch_name() -> str:
    return f".mocapsum-{secrets.token_hex(6)}"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MocapError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def write_bytes(target: Path, content: bytes) -> None:
    with atomic_path(target) as scratch:
        scratch.write_bytes(content)
