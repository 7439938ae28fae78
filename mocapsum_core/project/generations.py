"""Earlier generations of a project, kept in the user's data folder in case its own drive fails."""

import time
from contextlib import suppress
from pathlib import Path

import xxhash

from mocapsum_core.errors import MocapError
from mocapsum_core.files import write_bytes
from mocapsum_core.folders import data_folder
from mocapsum_core.project.encoding import decode
from mocapsum_core.project.model import Project

KEPT = 12
SECONDS_APART = 300


def place_key(path: Path) -> str:
    """A folder name that stands for one absolute path."""
    return xxhash.xxh3_64_hexdigest(bytes(path.resolve()))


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

    def newest(self) -> tuple[Project, float] | None:
        """The last generation that opens, and when it was saved."""
        for path in self._newest_first("saved"):
            with suppress(OSError, MocapError):
                return decode(path.read_bytes(), self._project_path), path.stat().st_mtime
        return None

    def keep_unsaved(self, content: bytes, writer: str) -> bool:
        """Hold work that could not be saved in its place. Returns whether that worked."""
        return self._write(f"unsaved-{writer}.json", content)

    def unsaved(self) -> dict[str, Project]:
        """Work that was held, by writer."""
        held = {}
        for path in self._newest_first("unsaved"):
            with suppress(OSError, MocapError):
                held[path.stem.removeprefix("unsaved-")] = decode(path.read_bytes(), self._project_path)
        return held

    def drop_unsaved(self, writer: str) -> None:
        with suppress(OSError):
            (self.folder / f"unsaved-{writer}.json").unlink(missing_ok=True)

    def _newest_first(self, kind: str) -> list[Path]:
        return sorted(self.folder.glob(f"{kind}-*.json"), key=lambda path: -path.stat().st_mtime)

    def _write(self, name: str, content: bytes) -> bool:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_bytes(self.folder / name, content)
        except (OSError, MocapError):
            # A spare copy that cannot be made must not stop the real save.
            return False
        return True
