"""What every writer is given."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from mocapsum_core.files import atomic_path, write_bytes
from mocapsum_core.progress import Progress
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording

T = TypeVar("T")


@dataclass(frozen=True)
class ExportJob:
    """A writer takes one of these and returns the files that it wrote."""

    take: Recording
    lanes: Sequence[Lane]
    path: Path
    project: Project
    options: dict[str, Any]
    """A checked value for each parameter of the format."""
    inputs: tuple[Path, ...]
    """Never overwritten."""
    progress: Progress

    def writing(self, path: Path | None = None) -> AbstractContextManager[Path]:
        """A scratch file that becomes `path`, or the job's own, once the block ends well."""
        return atomic_path(path or self.path, self.inputs)

    def write(self, content: str | bytes) -> list[Path]:
        self.progress(1.0, "Writing")
        write_bytes(self.path, content.encode() if isinstance(content, str) else content, self.inputs)
        return [self.path]

    def each(self, things: Sequence[T], stage: str, every: int = 1) -> Iterator[T]:
        """`things`, reporting progress on the way."""
        for number, thing in enumerate(things):
            if number % every == 0:
                self.progress(number / len(things), stage)
            yield thing
