"""Tables with a row for each point in each frame, as FreeMoCap and many scripts write them."""

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import Capture, check_growth, check_size
from mocapsum_core.readers.columns import Columns, set_clock
from mocapsum_core.readers.lines import Lines
from mocapsum_core.readers.numbers import NameCodes, read_numbers


def read_long(
    lines: Lines, delimiter: str, columns: Columns, name_column: int, owner_column: int | None, joiner: str
) -> Capture:
    """`columns` holds one point's X, Y and Z; `name_column` says which point, and `owner_column` whose.

    A point is named after its owner and itself, with `joiner` between them.
    """
    import pandas as pd

    path = lines.path
    keys = [name_column] if owner_column is None else [owner_column, name_column]
    codes = {column: NameCodes() for column in keys}
    labels = [*columns.clocks, *keys]
    rows = read_numbers(lines, delimiter, columns.values, labels, names=codes)
    clock = labels[0]
    table = pd.DataFrame(rows.exact, columns=labels).dropna(subset=[clock])
    frames = table.drop_duplicates(clock).sort_values(clock)
    points = table[keys].drop_duplicates().sort_values(keys).astype(int)
    check_size(path, len(frames), len(points))
    check_growth(path, 3 * len(frames) * len(points))
    if table.duplicated([clock, *keys]).any():
        raise MocapError(f"{path.name} gives a point twice in one frame: add a column called subject.")
    positions = np.full((len(frames), len(points), 3), np.nan, np.float32)
    positions[table.groupby(clock).ngroup(), table.groupby(keys).ngroup()] = rows.values[table.index]
    spelled = [[codes[key].spellings[code] for code in points[key]] for key in keys]
    names = [joiner.join(filter(None, parts)) for parts in zip(*spelled, strict=True)]
    capture = Capture(None, positions, names=names, units=columns.units, warnings=lines.warnings)
    set_clock(path, capture, columns, frames[columns.clocks].to_numpy())
    return capture
