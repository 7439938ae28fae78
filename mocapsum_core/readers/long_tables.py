"""Tables with a row for each point in each frame, as FreeMoCap and many scripts write them."""

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import Capture, check_growth, check_size
from mocapsum_core.readers.columns import Columns, set_clock
from mocapsum_core.readers.lines import Lines
from mocapsum_core.readers.numbers import Names, read_numbers


def read_long(
    lines: Lines, delimiter: str, columns: Columns, name_column: int, subject: int | None, joiner: str
) -> Capture:
    """`columns` holds one point's X, Y and Z; `name_column` says which point, and `subject` whose.

    The two are joined by a colon for a person, and otherwise, as for FreeMoCap's body and hands, by `_`.
    """
    path = lines.path
    clocks = [column for column in (columns.frame, columns.time) if column is not None]
    keys = [name_column] if subject is None else [name_column, subject]
    texts = {column: Names() for column in keys}
    values, exact = read_numbers(lines, delimiter, columns.values, [*clocks, *keys], texts=texts)
    placed = np.isfinite(exact[:, 0])
    values, exact = values[placed], exact[placed]
    _, first_rows, rows = np.unique(exact[:, 0], return_index=True, return_inverse=True)
    point_names = texts[name_column].spellings
    subjects = [""] if subject is None else texts[subject].spellings
    codes = exact[:, len(clocks)] + (0 if subject is None else len(point_names) * exact[:, -1])
    found, points = np.unique(codes.astype(np.int64), return_inverse=True)
    check_size(path, len(first_rows), len(found))
    check_growth(path, 3 * len(first_rows) * len(found))
    if np.bincount(rows * len(found) + points).max(initial=0) > 1:
        raise MocapError(f"{path.name} gives a point twice in one frame: add a column called subject.")
    positions = np.full((len(first_rows), len(found), 3), np.nan, np.float32)
    positions[rows, points] = values
    owners_and_points = (divmod(code, len(point_names)) for code in found.tolist())
    names = [
        joiner.join(filter(None, (subjects[owner], point_names[point]))) for owner, point in owners_and_points
    ]
    capture = Capture(None, positions, names=names, units=columns.units, warnings=lines.warnings)
    set_clock(path, capture, columns, exact[first_rows, : len(clocks)])
    return capture
