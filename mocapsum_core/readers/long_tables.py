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
    """`columns` holds one point's coordinates; `name_column` says which point, and `owner_column` whose.

    A point is named after its owner and itself, with `joiner` between them.
    """
    import pandas as pd

    path = lines.path
    key_columns = [name_column] if owner_column is None else [owner_column, name_column]
    codes = {column: NameCodes() for column in key_columns}
    exact = [*columns.clocks, *key_columns]
    rows = read_numbers(lines, delimiter, columns.values, exact, names=codes)
    clocks = [f"clock {column}" for column in columns.clocks]
    keys = [f"key {column}" for column in key_columns]
    clock = clocks[0]
    table = pd.DataFrame(rows.exact, columns=[*clocks, *keys]).dropna(subset=[clock])
    frames = table.drop_duplicates(clock).sort_values(clock)
    points = table[keys].drop_duplicates().sort_values(keys).astype(int)
    check_size(path, len(frames), len(points))
    check_growth(path, 3 * len(frames) * len(points))
    if table.duplicated([clock, *keys]).any():
        raise MocapError(f"{path.name} gives a point twice in one frame: add a column called subject.")
    positions = np.full((len(frames), len(points), columns.axes), np.nan, np.float32)
    positions[table.groupby(clock).ngroup(), table.groupby(keys).ngroup()] = rows.values[table.index]
    names = []
    for point in points.itertuples(index=False):
        parts = [own.spellings[code] for own, code in zip(codes.values(), point, strict=True)]
        names.append(joiner.join(filter(None, parts)))
    capture = Capture(None, positions, names=names, units=columns.units, warnings=lines.warnings)
    set_clock(path, capture, columns, frames[clocks].to_numpy())
    return capture
