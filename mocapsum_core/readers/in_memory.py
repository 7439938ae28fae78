"""An array or a DataFrame as the named arrays that an `.npz` of it would hold."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.util.arrays import Array

_POSITION_COLUMNS = ("frame", "index", "time_s")


def named_arrays(values: Any, names: Sequence[str] | None, kind: str) -> dict[str, Any]:
    """`kind` is "points", "features" or "images"."""
    named: dict[str, Any] = {}
    if hasattr(values, "columns"):
        table = values.rename(columns=str)
        if "frame" in table.columns:
            named["frames"] = _numbers(table["frame"])
        table = table.drop(columns=list(_POSITION_COLUMNS), errors="ignore")
        values, own_names = _points_of(table) if kind == "points" else (table, list(table.columns))
        names = own_names if names is None else names
    values = _numbers(values)
    if kind == "points" and values.ndim == 2:
        values = _by_point(values, names)
    named["positions" if kind == "points" else kind] = values
    return named if names is None else named | {"names": list(names)}


def _points_of(table: Any) -> tuple[Any, list[str] | None]:
    """The columns `NAME_x`, `NAME_y` and perhaps `NAME_z`, and those names. Without any, all the columns."""
    table = table.rename(columns=lambda column: re.sub("_[XYZ]$", lambda axis: axis[0].lower(), column))
    names = [column.removesuffix("_x") for column in table.columns if column.endswith("_x")]
    if not names:
        return table, None
    axes = "xyz" if any(f"{name}_z" in table.columns for name in names) else "xy"
    wanted = [f"{name}_{axis}" for name in names for axis in axes]
    if missing := [column for column in wanted if column not in table.columns]:
        raise MocapError(f"The table has no column {missing[0]}.")
    return table[wanted], names


def _numbers(values: Any) -> Array:
    """None and masked values are missing. Arrays of plain numbers keep their type, as in a file."""
    try:
        if np.ma.isMaskedArray(values):
            return np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise MocapError("The positions must be an array of numbers, in rows of equal length.") from error


def _by_point(rows: Array, names: Sequence[str] | None) -> Array:
    """Rows of one point after another. Only the names tell them from features."""
    if names and rows.shape[1] in (2 * len(names), 3 * len(names)):
        return rows.reshape(len(rows), len(names), rows.shape[1] // len(names))
    raise MocapError(
        f"The positions have the shape {rows.shape}: give (frames, points, 3), or a name for every three "
        'columns, or kind="features" if the columns are no coordinates.'
    )
