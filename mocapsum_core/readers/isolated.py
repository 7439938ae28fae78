"""Reading a take in a child process, so that a window beside it never waits for the GIL."""

from collections.abc import Sequence
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent


def read_take_isolated(
    paths: Sequence[Path], options: LoadOptions | None = None, progress: Progress = silent
) -> Recording:
    """`read_take`, with the same result and errors. Cancelling ends the child at once."""
    names = " + ".join(path.name for path in paths)
    try:
        return run_in_child(_read, list(paths), options, progress=progress, stage=f"Reading {names}")
    except ChildFailed as failure:
        raise MocapError(f"The reader of {names} failed: {failure}.") from failure


def _read(paths: list[Path], options: LoadOptions | None, progress: Progress) -> Recording:
    recording = read_take(paths, options, progress)
    _ = recording.content_hash  # it is cached, and so travels with the recording
    return recording
