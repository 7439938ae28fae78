"""What became of each take when something was done to all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.study.entry import Entry
from mocapsum_core.util.outputs import InTheWay
from mocapsum_core.util.progress import Progress, in_turn
from mocapsum_core.util.shown import Shown
from mocapsum_core.util.table import Table


@dataclass
class Outcome(Shown):
    """What became of each take. `table()` gives it all as a table.

    Attributes
    ----------
    results, problems
        By take name, a sentence for each take that went well, and for each that did not.
    path
        The file or folder that was written, if any.
    in_the_way
        The files that takes failed on because only `force` may replace them.
    tables, warnings
        What there is to know of the result as a whole, such as how good a model is.
    """

    title: str
    results: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    path: Path | None = None
    in_the_way: list[Path] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Outcome {self.title!r}: {len(self.results)} done, {len(self.problems)} failed>"

    def note_failures(self, errors: Mapping[str, MocapError]) -> None:
        for name, error in errors.items():
            self.problems[name] = str(error)
            if isinstance(error, InTheWay):
                self.in_the_way += error.paths

    def table(self) -> Table:
        failed = [(name, f"Failed: {text}") for name, text in self.problems.items()]
        rows = [*failed, *self.results.items()]
        note = f"{len(self.results)} done, {len(self.problems)} failed."
        if self.path:
            note += f" See {self.path}"
        apart = [
            *((name, None, text) for name, text in self.problems.items()),
            *((name, text, None) for name, text in self.results.items()),
        ]
        as_data = Table(self.title, ("Take", "Result", "Problem"), apart)
        return Table(self.title, ("Take", "Result"), rows, note, as_data=as_data)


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
