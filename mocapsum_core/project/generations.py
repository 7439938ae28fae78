"""Earlier generations of a project, kept in the user's data folder in case its file is spoilt."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from mocapsum_core.errors import MocapError
from mocapsum_core.project.encoding import decode
from mocapsum_core.project.versions import Version
from mocapsum_core.util.files import write_bytes
from mocapsum_core.util.folders import data_folder

KEPT = 12
SECONDS_APART = 300
FRESH_START = "saved-afresh.json"
"""An empty generation, which says that those before it were of another project."""


def place_key(path: Path) -> str:
    """A folder name that stands for one absolute path."""
    return xxhash.xxh3_64_hexdigest(bytes(path.resolve()))


class Generation(NamedTuple):
    path: Path
    version: Version


class Generations:
    def __init__(self, project_path: Path) -> None:
        self._project_path = project_path
        self.folder = data_folder() / "generations" / place_key(project_path)

    def keep(self, content: bytes, writer: str) -> None:
        """Record a save. Saves of the same five minutes by one writer share a generation."""
        self._write(f"saved-{int(time.time()) // SECONDS_APART}-{writer}.json", content)
        with suppress(OSError):
            for old in self._newest_first("saved")[KEPT:]:
                old.unlink()

    def start_afresh(self) -> None:
        """What is saved in this place next is not to be joined with what was there."""
        if self.last():
            self._write(FRESH_START, b"")

    def last(self) -> Path | None:
        """The file of the last state that this computer saved or opened in this place."""
        newest = self._newest_first("saved")[:1]
        return newest[0] if newest and newest[0].name != FRESH_START else None

    def last_readable(self) -> Generation | None:
        """The last generation of this project that opens."""
        return next(self._readable("saved"), None)

    def keep_unsaved(self, content: bytes, writer: str) -> bool:
        """Hold work that could not be saved in its place. Returns whether that worked."""
        return self._write(f"unsaved-{writer}.json", content)

    def unsaved(self) -> dict[str, Version]:
        """Work that was held, by writer."""
        return {path.stem.removeprefix("unsaved-"): version for path, version in self._readable("unsaved")}

    def drop_unsaved(self, writer: str) -> None:
        with suppress(OSError):
            (self.folder / f"unsaved-{writer}.json").unlink(missing_ok=True)

    def _readable(self, kind: str) -> Iterator[Generation]:
        for path in self._newest_first(kind):
            if path.name == FRESH_START:
                return
            with suppress(OSError, MocapError):
                yield Generation(path, decode(path.read_bytes(), self._project_path))

    def _newest_first(self, kind: str) -> list[Path]:
        times = {}
        for path in self.folder.glob(f"{kind}-*.json"):
            # Another writer may be clearing out old generations.
            with suppress(OSError):
                times[path] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)

    def _write(self, name: str, content: bytes) -> bool:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # Order goes by the time of change, so it must rise even if the clock is coarse or was set back.
            times = (path.stat().st_mtime_ns + 10**6 for path in self._newest_first("saved")[:1])
            now = max([time.time_ns(), *times])
            write_bytes(self.folder / name, content)
            os.utime(self.folder / name, ns=(now, now))
        except (OSError, MocapError):
            # A spare copy that cannot be made must not stop the real save.
            return False
        return True
