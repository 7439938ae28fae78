"""Reading text and writing files so that a failure never leaves half a file."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mocapsum_core.errors import MocapError


@contextmanager
def atomic_path(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path with `target`'s suffix; it replaces `target` once the block ends well.

    Refuses a target that is one of `inputs`, and turns the system's errors into `MocapError`.
    """
    refuse_to_overwrite(target, inputs)
    scratch = target.with_name(f".mocapsum-{secrets.token_hex(6)}{target.suffix}")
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


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MocapError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def refuse_to_overwrite(target: Path, inputs: Iterable[Path]) -> None:
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise MocapError(f"{target} is an input and is never overwritten: choose another name.")


def write_bytes(target: Path, content: bytes, inputs: Iterable[Path] = ()) -> None:
    with atomic_path(target, inputs) as scratch:
        scratch.write_bytes(content)
