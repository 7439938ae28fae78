"""Tables without a header: Kinect's, which can be recognised, and those whose columns the user names."""

import math
from pathlib import Path

import numpy as np

from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.columns import Columns, axis_columns, cell_at
from mocapsum_core.util.cells import parse_number

NAMED_FEATURES = "named-features"
"""As the `columns` option, it keeps a header's titles but takes none of its columns for points."""

COLUMN_CHOICES = {
    "xyz": "X, Y and Z of each point",
    "time,xyz": "Seconds, then X, Y and Z of each point",
    "frame,xyz": "The frame number, then X, Y and Z of each point",
    "frame,time,xyz": "The frame number and seconds, then X, Y and Z of each point",
    "xyzc": "X, Y, Z and a confidence or state of each point",
    "time,xyzc": "Seconds, then X, Y, Z and a confidence or state of each point",
    "xy": "X and Y of each 2D keypoint",
    "time,xy": "Seconds, then X and Y of each 2D keypoint",
    "features": "Plain measurements, such as joint angles",
    "time,features": "Seconds, then plain measurements",
    NAMED_FEATURES: "Plain measurements, named by the header",
}
"""The usual values of that option. Most are any of `frame`, `time` and `skip`, then the kind of the rest."""

_STRIDES = {"xyz": 3, "xyzc": 4, "xy": 2, "features": 1}
_KINECTS = {20: "kinect-v1", 25: "kinect-v2"}
_KINECT_RATE = 30


def bare_columns(path: Path, sample: list[list[str]], width: int, given: str | None) -> Columns:
    if not given:
        if columns := _kinect(sample, width):
            return columns
        raise MissingOption(
            f"{path.name} has {width} columns and no header",
            "columns",
            advice="say what they hold with --columns, such as xyz, time,xyz or time,features",
        )
    *lead, kind = given.lower().replace(",", " ").split() or [""]
    if kind not in _STRIDES or not {"frame", "time", "skip"}.issuperset(lead):
        raise MissingOption(
            f"--columns cannot be “{given}”",
            "columns",
            advice="give any of frame, time and skip, then xyz, xyzc, xy or features",
        )
    stride = _STRIDES[kind]
    if width <= len(lead) or (width - len(lead)) % stride:
        raise MissingOption(f"The {width} columns of {path.name} do not fit --columns {given}", "columns")
    starts = list(range(len(lead), width, stride))
    points = kind != "features"
    axes = 2 if kind == "xy" else 3
    return Columns(
        [f"{'Point' if points else 'channel'}{number + 1}" for number in range(len(starts))],
        axis_columns(starts, axes) if points else starts,
        points,
        frame=lead.index("frame") if "frame" in lead else None,
        time=lead.index("time") if "time" in lead else None,
        axes=axes,
    )


def _kinect(sample: list[list[str]], width: int) -> Columns | None:
    """Perhaps a time stamp, then X, Y, Z and a tracking state of 0, 1 or 2 for 20 or 25 joints."""
    joints, lead = divmod(width, 4)
    starts = list(range(lead, width, 4))
    if joints not in _KINECTS or lead > 1:
        return None
    if any(parse_number(cell_at(cells, start + 3)) not in (0, 1, 2) for cells in sample for start in starts):
        return None
    columns = Columns(list(marker_sets()[_KINECTS[joints]].order), axis_columns(starts), units="m")
    stamps = np.array([parse_number(cells[0]) or 0 for cells in sample])
    step = float(np.median(np.diff(stamps))) if lead and len(stamps) > 1 else 0.0
    if 1e-6 < step < 1e12:
        # Stamps are seconds, milliseconds or ticks, and the sensor runs at 30 Hz, or at 15 in poor light.
        seconds = 10.0 ** round(-math.log10(step * _KINECT_RATE))
        if 0.9 < step * seconds * _KINECT_RATE < 2.2 and step != 1:
            columns.time, columns.seconds = 0, seconds
    return columns
