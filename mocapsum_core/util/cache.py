"""Results kept for a second run: in memory, and on disk in a folder that is always safe to delete."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import xxhash

from mocapsum_core.errors import MocapError
from mocapsum_core.util.archives import read_arrays, write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.files import atomic_path, make_folder
from mocapsum_core.util.folders import cache_folder
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.version import __version__

T = TypeVar("T")

DISK_BYTES = 1 << 30
MOST_RESULTS = 16
WAIT_S = 0.1


def content_key(*parts: object) -> str:
    """A name for plain values (their `repr` must tell them apart) under this version of the product."""
    return xxhash.xxh3_128_hexdigest(repr((__version__, parts)).encode())


class Memory(Generic[T]):
    """The latest results, up to `budget` bytes but never fewer than one. Threads share one computation."""

    def __init__(self, budget: int, size_of: Callable[[T], int]) -> None:
        self._budget = budget
        self._size_of = size_of
        self._results: OrderedDict[Hashable, T] = OrderedDict()
        self._running: set[Hashable] = set()
        self._changed = threading.Condition()
        _CLEARERS.append(self._results.clear)

    def get(self, key: Hashable, compute: Callable[[], T], progress: Progress = silent) -> T:
        while True:
            with self._changed:
                if key in self._results:
                    self._results.move_to_end(key)
                    return self._results[key]
                if key not in self._running:
                    self._running.add(key)
                    break
                self._changed.wait(WAIT_S)
            progress(0.0, "Waiting for another job")
        try:
            result = compute()
            with self._changed:
                self._results[key] = result
                while len(self._results) > 1 and self._is_full():
                    self._results.popitem(last=False)
            return result
        finally:
            with self._changed:
                self._running.remove(key)
                self._changed.notify_all()

    def make_room(self, needed: int) -> None:
        """Let go of the oldest results, if need be of all, until this many more bytes fit the budget."""
        with self._changed:
            while self._results and self._is_full(needed):
                self._results.popitem(last=False)

    def _is_full(self, more: int = 0) -> bool:
        held = self._results.values()
        return len(held) > MOST_RESULTS or sum(map(self._size_of, held)) + more > self._budget


_CLEARERS: list[Callable[[], None]] = []
_MAPPED: Memory[Array] = Memory(DISK_BYTES, lambda array: array.nbytes)


def forget() -> None:
    """Empty every cache in memory, as at the start of a process."""
    for clear in _CLEARERS:
        clear()


def stored(key: str, compute: Callable[[], Mapping[str, Array]]) -> dict[str, Array]:
    """Named arrays from the disk cache, or computed and put there. A cache that fails is only slower."""
    path = cache_folder() / "arrays" / f"{key}.npz"
    with suppress(OSError, ValueError):
        arrays = read_arrays(path, DISK_BYTES)
        with suppress(OSError):
            path.touch()
        return arrays
    arrays = dict(compute())
    with suppress(OSError, MocapError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            write_arrays(scratch, arrays)
        _trim(path.parent)
    return arrays


def mapped(key: str, write: Callable[[Path], None], progress: Progress = silent) -> Array:
    """An array too large for memory, read from the disk cache as needed. `write` makes its `.npy` file."""
    path = _mapped_path(key)

    def load() -> Array:
        with suppress(OSError, ValueError, EOFError):
            os.utime(path)
            return np.asarray(np.load(path, mmap_mode="r"))
        make_folder(path.parent)
        with atomic_path(path) as scratch:
            write(scratch)
        array = np.asarray(np.load(path, mmap_mode="r"))
        with suppress(OSError):
            _trim(path.parent)
        return array

    return _MAPPED.get(path, load, progress)


def is_mapped(key: str) -> bool:
    return os.path.isfile(_mapped_path(key))  # noqa: PTH113 (Path.is_file raises where a folder may not be read)


def _mapped_path(key: str) -> Path:
    return cache_folder() / "arrays" / f"{key}.npy"


def _trim(folder: Path) -> None:
    """Delete what was used longest ago, down to `DISK_BYTES`."""
    files = [(path.stat(), path) for path in folder.glob("*.np[yz]")]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        total += status.st_size
        if total > DISK_BYTES:
            path.unlink(missing_ok=True)
