"""Tables about a whole study, with how they were made."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.errors import MocapError
from mocapsum_core.takes import StrPath
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.table import Table

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

PAGE_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True)
class Chart:
    """How to draw a report's figure, and the title of the table that it stands above on a page."""

    above: str
    draw: Callable[[], "PaperFigure"]

    @cached_property
    def png(self) -> bytes:
        from mocapsum_core.figures.plots.saving import figure_bytes

        return figure_bytes(self.draw(), ".png")


@dataclass(frozen=True)
class Report(Shown):
    """Tables about a study. `to_dataframe()` gives the first, and each of the others has its own.

    Attributes
    ----------
    title : str
    tables : list of Table
    method : str
        How the figures were made, in words for a paper.
    warnings : list of str
        What a reader must know before believing them.
    problems : dict of str to str
        The takes that had to be left out, and why.
    """

    title: str
    tables: list[Table]
    method: str
    warnings: list[str]
    problems: dict[str, str]
    inputs: tuple[Path, ...]
    """Files that saving never overwrites."""
    chart: Chart | None = None

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {len(self.tables)} tables, {len(self.notices)} notices>"

    @property
    def notices(self) -> list[str]:
        return [*self.warnings, *(f"{name} is left out: {why}" for name, why in self.problems.items())]

    def figure(self) -> "PaperFigure":
        """Its chart as a matplotlib figure: the annotators' agreement, or the methods' shifts."""
        if self.chart is None:
            raise MocapError("These tables have no figure: only those that score against marks do.")
        return self.chart.draw()

    @public_method
    def save(self, path: StrPath, *, force: bool = False) -> list[Path]:
        """Save it as its suffix says, and return the files that were written.

        ``.html`` is one page; ``.csv``, ``.xlsx`` and ``.tex`` are as in `save_tables`; ``.pdf``, ``.svg``
        and ``.png`` hold its figure. Only an untouched earlier report of the same title is replaced
        without `force`.
        """
        return self.save_to(Output(Path(path), self.title, inputs=self.inputs, force=force))

    def save_to(self, output: Output, warn: Callable[[str], object] = lambda text: None) -> list[Path]:
        from mocapsum_core.exchange.table_files import SUFFIXES, write_tables
        from mocapsum_core.figures.plots.saving import save_figure

        check_report_output(output)
        suffix = output.path.suffix.lower()
        if suffix in SUFFIXES:
            return write_tables(self.tables, output, [text for text in (self.method, *self.notices) if text])
        if suffix in PAGE_SUFFIXES:
            output.write(self._page().encode(errors="replace"))
        else:
            for warning in save_figure(self.figure(), output):
                warn(warning)
        return [output.path]

    def _page(self) -> str:
        from markupsafe import Markup

        from mocapsum_core.exchange.page import Block, Notice, Section, render_page
        from mocapsum_core.figures.plots.saving import figure_bytes

        sections = [Section("", [self.method, *map(Notice, self.notices)])]
        for table in self.tables:
            blocks: list[Block] = [replace(table, title="")]
            if self.chart and self.chart.above == table.title:
                # matplotlib escapes all text. Its XML declaration has no place in a page.
                document = figure_bytes(self.figure(), ".svg").decode()
                blocks.insert(0, Markup(document[document.index("<svg") :]))
            sections.append(Section(table.title, blocks))
        return render_page(self.title, sections)


def check_report_output(output: Output, has_figure: bool = True) -> None:
    """Raise before long work, if a report could not be written there."""
    from mocapsum_core.exchange import table_files
    from mocapsum_core.figures.plots import saving

    figures = saving.SUFFIXES if has_figure else ()
    table_files.check_table_output(output, (*table_files.SUFFIXES, *PAGE_SUFFIXES, *figures))
