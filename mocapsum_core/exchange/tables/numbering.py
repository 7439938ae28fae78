"""The numbers that pandas writes above a table's columns and before its rows, which are not positions."""

from collections.abc import Sequence
from itertools import pairwise

from mocapsum_core.exchange.tables.grid import Row
from mocapsum_core.util.cells import cell_at, parse_number


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column is 0, 1, 2 and so on, for long enough to be no accident."""
    return len(cells) > 2 and all(cell == str(place) for place, cell in enumerate(cells))


def counts_beats(rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows are a time and its count in the bar, as beat trackers write them, and no start and end."""
    times = [parse_number(cells[0]) for cells in rows]
    counts = [cell_at(cells, 1) for cells in rows]
    if not all(count.isdecimal() and len(count) < 4 for count in counts):
        return False
    steps = [(int(earlier), int(later)) for earlier, later in pairwise(counts)]
    is_counting = all(later in (earlier + 1, 1) for earlier, later in steps)
    return is_counting and any(int(count) < (time or 0) for time, count in zip(times, counts, strict=True))


def without_numbering(rows: Sequence[Row]) -> tuple[Sequence[Row], str]:
    """A table without headings in words, less its numbering, and what was left out of it."""
    if len(rows) < 2:
        return rows, ""
    top = rows[0][1]
    if not top[0] and _is_numbered(top[1:]):
        return _without_first_column(rows[1:]), "first row and first column"
    # A first mark at 0 would be written like the other times, as 0.0.
    if _is_numbered(top) and not any(cells[0].isdecimal() for _, cells in rows[1:]):
        return rows[1:], "first row"
    if counts_rows([cells[0] for _, cells in rows]) and _is_index(rows):
        return _without_first_column(rows), "first column"
    return rows, ""


def _is_numbered(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell]
    return bool(given) and given == [str(place) for place in range(len(given))] and cells[0] == "0"


def _is_index(rows: Sequence[Row]) -> bool:
    """A first column of 0, 1, 2 may also start a segment on each second, if the next column can end them."""
    beside = [parse_number(cell_at(cells, 1)) for _, cells in rows]
    numbers = [number for number in beside if number is not None]
    if len(numbers) < len(beside):
        return False
    starts = pairwise(range(len(numbers) + 1))
    return not all(start <= end <= following for (start, following), end in zip(starts, numbers, strict=True))


def _without_first_column(rows: Sequence[Row]) -> list[Row]:
    return [(number, cells[1:]) for number, cells in rows if any(cells[1:])]
