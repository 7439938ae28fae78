"""Takes, lanes and results as pandas DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mocapsum_core.api.lookup import take_of
from mocapsum_core.api.refusals import refusal
from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.tables.rows import lane_rows
from mocapsum_core.notebook.contents import context_of, lanes_in, tables_in
from mocapsum_core.project.columns import TIME_DECIMALS
from mocapsum_core.project.context import Context
from mocapsum_core.project.model import Lane
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Table

_NO_TAKE = Recording(1.0, np.empty((0, 0, 3), np.float32))
_FROM_THE_TAKE = ["frame", "time_s", "start_frame", "end_frame", "start_s", "end_s"]


def dataframe_of(value: Any, take: object = None) -> pd.DataFrame:
    given = take_of(take)
    if take is not None and given is None:
        raise refusal("to_dataframe", "take", take, Recording)
    if tables := tables_in(value):
        return tables[0].to_dataframe()
    context = context_of(value, given)
    if isinstance(value, Recording | OpenTake):
        recording = value if isinstance(value, Recording) else value.recording
        return _frames(recording, recording.features if recording.kind == "features" else recording.positions)
    if not isinstance(value, Cleaned):
        return _items(lanes_in(value) or [], context)
    if context is None or len(context.recording) != len(value.usable):
        raise MocapError("Give to_dataframe the take that was cleaned.")
    frames = _frames(context.recording, value.in_place_of(context.recording))
    altered = np.asarray(value.altered.any(axis=1))
    return frames.assign(altered=altered, corrupted=value.corrupted, usable=value.usable)


def _items(lanes: Sequence[Lane], context: Context | None) -> pd.DataFrame:
    """Without a take there are rows, but no frame numbers or seconds."""
    known = context or Context(_NO_TAKE)
    header, *rows = lane_rows(known.recording, lanes, known.beats)
    items = Table("", list(map(str, header)), rows).to_dataframe()
    return items if context else items.drop(columns=_FROM_THE_TAKE, errors="ignore")


def _frames(take: Recording, values: Array | None) -> pd.DataFrame:
    """A row for each frame: its position, then the points or features in `values`, then other channels."""
    rows = np.arange(len(take))
    times = take.clock.times_at(rows).round(TIME_DECIMALS)
    parts = [pd.DataFrame({"frame": rows + take.first_frame, "index": rows, "time_s": times})]
    if values is not None and take.kind == "features":
        parts.append(pd.DataFrame(values, columns=list(take.feature_names)))
    elif values is not None and take.kind == "points":
        if take.is_flat:  # back to the pixels that it came as
            values = values[..., :2] / metres_per_unit(take.units)
        names = [f"{point}_{axis}" for point in take.point_names for axis in "xyz"[: values.shape[2]]]
        parts.append(pd.DataFrame(values.reshape(len(take), -1), columns=names))
    if take.channels is not None:
        parts.append(pd.DataFrame(take.channels, columns=list(take.channel_names)))
    return pd.concat(parts, axis=1)
