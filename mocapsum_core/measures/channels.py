"""The channels that a file brought, such as a model's joint angles or a sensor's readings, as measures."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.places import distinct_titles
from mocapsum_core.measures.tracks import Tracks
from mocapsum_core.measures.units import DEGREES
from mocapsum_core.project.columns import BEAT_COLUMNS, MARK_POSITION, SEGMENT_POSITION
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

_WITH_UNIT = re.compile(r"(.+?) ?\(([^()\d][^()]{0,11})\)")
_OWN_COLUMNS = (*MARK_POSITION, *SEGMENT_POSITION, *BEAT_COLUMNS, "label", "dancer", "repeats", "mirrored")


def channel_measures(take: Recording, others: Iterable[Measure]) -> list[Measure]:
    """Their names differ from those of `others`, and from a table's own columns."""
    values = _channels(take)
    if values is None:
        return []
    names = take.feature_names if take.kind == "features" else take.channel_names
    names = names or tuple(str(number + 1) for number in range(values.shape[1]))
    parts = [_name_and_unit(name) for name in names]
    taken = [*_OWN_COLUMNS, *(measure.title for measure in others)]
    titles = distinct_titles([name for name, _ in parts], taken, "channel")
    return [
        Measure(title, unit, f"The file's own channel {name}.", partial(_values, column), words=title)
        for column, (name, title, (_, unit)) in enumerate(zip(names, titles, parts, strict=True))
    ]


def _name_and_unit(name: str) -> tuple[str, str]:
    if match := _WITH_UNIT.fullmatch(name):
        return match[1], DEGREES if match[2].lower() in ("deg", "degrees") else match[2]
    return name, ""


def _channels(take: Recording) -> Array | None:
    return take.features if take.kind == "features" else take.channels


def _values(column: int, tracks: Tracks) -> Array:
    channels = _channels(tracks.take)
    assert channels is not None
    values = np.where(np.isfinite(channels[:, column]), channels[:, column], np.nan)
    for start, stop in tracks.corrections.corrupted:
        values[max(start, 0) : max(stop, 0)] = np.nan
    return values
