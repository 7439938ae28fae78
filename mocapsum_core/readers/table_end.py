"""Where a table's rows end: at the title of another section, or at the totals and notes beneath them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from mocapsum_core.body.names import listed
from mocapsum_core.readers.lines import is_blank, starts_with
from mocapsum_core.util.cells import cell_at, parse_number, split_line

MISSING = frozenset({
    "", "nan", "-nan", "na", "n/a", "#n/a", "#na", "<na>", "null", "none", "-", "--", "?", "inf", "-inf",
    "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan",
})  # fmt: skip
"""What stands for a missing number, in lower case. It includes the words that pandas takes for one."""
_SUMMARIES = frozenset({
    "total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "min", "minimum", "max",
    "maximum", "sd", "std", "stdev", "count",
})  # fmt: skip
_LONGEST_FOOTER = 200


@dataclass
class TableEnd:
    delimiter: str
    clocks: Sequence[int]
    """The columns of frame numbers and of times."""
    labels: Sequence[int] = ()
    """The columns beside the first in which a row may be called a total."""
    sectioned: bool = False
    """Another table may follow, under a title."""
    ends_at: str = ""
    """Or under a line that starts with this."""
    footer: list[str] = field(default_factory=list)
    """The lines that `footer_in` found last."""

    @property
    def has_title(self) -> bool:
        return self.sectioned or bool(self.ends_at)

    def title_in(self, block: list[str]) -> int | None:
        if not self.has_title:
            return None
        return next((row for row, line in enumerate(block) if self._is_title(line)), None)

    def footer_in(self, block: list[str], follows_rows: bool = False) -> int | None:
        """Where the last lines start that are no moments. None also if no moment comes before them."""
        self.footer = []
        footer: list[str] = []
        start = None
        for row in reversed(range(len(block))):
            if is_blank(block[row]):
                continue
            if self._is_moment(block, row):
                break
            if len(footer) == _LONGEST_FOOTER:
                return None
            footer.insert(0, block[row])
            start = row
        else:
            if not follows_rows:
                return None
        self.footer = footer
        return start

    def warnings(self, name: str) -> list[str]:
        starts = (next(filter(None, split_line(line, self.delimiter)), "") for line in self.footer)
        which = listed([f"“{start[:40]}”" for start in starts])
        return [f"Rows at the end of {name} are not frames, and are left out: {which}."] if which else []

    def _is_title(self, line: str) -> bool:
        if self.ends_at:
            return starts_with(line, self.ends_at)
        return line.lstrip('" ')[:1].isalpha() and is_blank(line.partition(self.delimiter)[2])

    def _is_moment(self, block: list[str], row: int) -> bool:
        cells = split_line(block[row], self.delimiter)
        stamps = [cell for column in self.clocks if (cell := cell_at(cells, column)).lower() not in MISSING]
        if any(map(_is_word, stamps)) or (self.clocks and not stamps):
            return False
        filled = list(filter(None, cells))
        if len(filled) == 1 and _is_word(filled[0]) and len(split_line(block[0], self.delimiter)) > 1:
            return False
        # A summary may add up the frame numbers too. A dancer called Max has other rows as well.
        for column in (0, *self.labels):
            label = cell_at(cells, column)
            if label.lower().rstrip(":") in _SUMMARIES and not any(label in line for line in block[:row]):
                return False
        return True


def is_not_finite(cell: str) -> bool:
    """Whether a cell is NaN or infinity in any spelling, or a number too large to hold."""
    try:
        return not math.isfinite(float(cell))
    except ValueError:
        return False


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and parse_number(cell) is None and not is_not_finite(cell)
