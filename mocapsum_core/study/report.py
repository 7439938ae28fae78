"""Tables about a whole study, with how they were made."""

from dataclasses import dataclass
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.takes import StrPath
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.table import Table


@dataclass(frozen=True)
class Report:
    """`tables` about a study, the `method` that made them, and the takes that were left out."""

    title: str
    tables: list[Table]
    method: str
    """How the figures were made, in words for a paper."""
    warnings: list[str]
    problems: dict[str, str]
    """The takes that had to be left out, and why."""
    inputs: tuple[Path, ...]
    """Files that saving never overwrites."""

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {len(self.tables)} tables, {len(self.notices)} notices>"

    @property
    def notices(self) -> list[str]:
        return [*self.warnings, *(f"{name} is left out: {why}" for name, why in self.problems.items())]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """As one HTML page, or as one CSV file with the tables below each other.

        Only an untouched earlier report of the same title is replaced without `force`.
        """
        self.save_to(Output(Path(path), self.title, inputs=self.inputs, force=force))

    def save_to(self, output: Output) -> None:
        from mocapsum_core.exchange.page import tables_as_csv
        from mocapsum_core.exchange.tables.rows import rows_as_csv
        from mocapsum_core.study.pages import tables_page

        if is_page(output.path):
            page = tables_page(self.title, self.tables, self.method, self.notices)
            output.write(page.encode(errors="replace"))
            return
        notes = rows_as_csv([note] for note in (self.method, *self.notices))
        # The byte order mark tells a spreadsheet that this is UTF-8.
        output.write(f"{tables_as_csv(self.tables)}\n{notes}".encode("utf-8-sig", "replace"))


def is_page(path: Path) -> bool:
    """Whether tables are saved there as HTML rather than CSV."""
    if path.suffix.lower() not in (".html", ".htm", ".csv"):
        raise MocapError(f"Cannot write {path.name or path}: its name must end in .csv or .html.")
    return path.suffix.lower() != ".csv"
