"""What `plot` was asked for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.takes import StrPath
from mocapsum_core.util.progress import Progress

Result = TypeVar("Result")
OPTIONS = ("lane", "measures", "figure", "rows", "at", "encoder")
FOR_A_TAKE = ("lane", "measures")
"""A result has these already."""


@dataclass(frozen=True)
class Request:
    view: str
    source: object
    """A take, or a result."""
    project: Project
    lane: Lane | None
    measures: Sequence[str] | None
    figure: str | None
    rows: tuple[int, int] | None
    at: Sequence[int] | None
    encoder: StrPath | None
    width: float | None
    """Inches."""
    progress: Progress

    def check(self, options: Collection[str]) -> None:
        """Refuse what would be ignored. `options` are those that the view has."""
        for name in OPTIONS:
            if getattr(self, name) is None:
                continue
            if name not in options:
                raise MocapError(f"The {self.view} view has no option {name}.")
            if name in FOR_A_TAKE and not isinstance(self.source, Recording):
                raise MocapError(f"The option {name} goes with a take, and not with a result.")

    def result(self, kind: type[Result], wanted: str) -> Result:
        """The source, which must be of this kind."""
        if not isinstance(self.source, kind):
            raise MocapError(
                f"The {self.view} view is drawn from {wanted}, not a {type(self.source).__name__}."
            )
        return self.source

    def take_to_analyse(self) -> Recording | None:
        """None if the source is a result already."""
        if not isinstance(self.source, Recording):
            return None
        self.project.refuse_if_blind()
        return self.source

    def rows_of(self, take: Recording) -> tuple[int, int] | None:
        if self.rows and not 0 <= self.rows[0] < self.rows[1] <= len(take):
            start, stop = self.rows
            raise MocapError(f"Rows {start} to {stop} are not a range of {take.name}, which has {len(take)}.")
        return self.rows

    def sources(self) -> Sequence[Path]:
        """The take's files, as far as the source knows them."""
        context = getattr(self.source, "_context", None)
        take = self.source if isinstance(self.source, Recording) else context and context.recording
        return take.sources if take else ()
