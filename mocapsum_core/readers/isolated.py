"""Reading a take beside a window: in a child process, wherever the window would wait long for the GIL."""

from collections.abc import Sequence
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.own_video import is_video
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, silent

SMALL_BYTES = 16 * 2**20
"""Less than this is parsed, in short steps, sooner than a child could start and import SciPy and pandas."""


def read_take_isolated(
    paths: Sequence[Path], options: LoadOptions | None = None, progress: Progress = silent
) -> Recording:
    """`read_take`, with the same result and errors. Cancelling ends the child at once."""
    if all(map(Path.is_file, paths)) and sum(map(_bytes_to_parse, paths)) < SMALL_BYTES:
        return _read(list(paths), options, progress)
    names = " + ".join(path.name for path in paths)
    try:
        return run_in_child(_read, list(paths), options, progress=progress, stage=f"Reading {names}")
    except ChildFailed as failure:
        raise MocapError(f"The reader of {names} failed: {failure}.") from failure


def _bytes_to_parse(path: Path) -> int:
    """NumPy's arrays are only copied, a block at a time, and a child would have to copy them again.

    Of a video, only the index is read.
    """
    return 0 if path.suffix.lower() in (".npz", ".npy") or is_video(path) else path.stat().st_size


def _read(paths: list[Path], options: LoadOptions | None, progress: Progress) -> Recording:
    recording = read_take(paths, options, progress)
    _ = recording.content_hash  # it is cached, and so travels with the recording
    return recording
