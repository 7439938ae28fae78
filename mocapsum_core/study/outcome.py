"""What became of each take when something was done to all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.table import Table
from mocapsum_core.study.entry import Entry
from mocapsum_core.util.progress import Progress, in_turn


@dataclass
class Outcome:
    title: str
    results: dict[str, str] = field(default_factory=dict)
    """A sentence for each take that went well."""
    problems: dict[str, str] = field(default_factory=dict)
    """A sentence for each take that did not."""
    path: Path | None = None
    """What to open next."""

    def table(self) -> Table:
        rows = [
            *((name, f"Failed: {text}") for name, text in self.problems.items()),
            *self.results.items(),
        ]
        note = f"{len(self.results)} done, {len(self.problems)} failed." + (
            f" See {self.path}" if self.path else ""
        )
        return Table(self.title, ("Take", "Result"), rows, note)


def for_each(
    title: str, entries: Sequence[Entry], work: Callable[[Entry, Progress], str], progress: Progress
) -> Outcome:
    """Do `work` to each take in this process, carrying on past those that it cannot be done to."""
    outcome = Outcome(title)
    for entry, share in in_turn(entries, progress):
        share(0.0, entry.name)
        try:
            outcome.results[entry.name] = work(entry, share)
        except MocapError as error:
            outcome.problems[entry.name] = str(error)
    return outcome
