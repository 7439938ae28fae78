"""The takes and lanes that an argument stands for. What the command line would print is a warning here."""

import inspect
import os
import traceback
import warnings
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake, open_take
from mocapsum_core.util.table import Table, Tables

if TYPE_CHECKING:
    from mocapsum_core.exchange.lane_lookup import FoundLanes

Take = Recording | OpenTake


def _warn(messages: Iterable[str]) -> None:
    # A warning names the line of the user's own call, which lies at a varying depth.
    frames = traceback.walk_stack(inspect.currentframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    own = list(takewhile(lambda name: name.startswith("mocapsum_core"), modules))
    for message in messages:
        warnings.warn(message, stacklevel=len(own) + 1)


def take_of(value: object) -> Take | None:
    """A path is opened with its project. None if `value` is no take."""
    if isinstance(value, str | os.PathLike):
        opened = open_take(value)
        _warn([*opened.recording.warnings, *opened.notices])
        return opened
    return value if isinstance(value, Take) else None


def recording_of(take: Take) -> Recording:
    return take.recording if isinstance(take, OpenTake) else take


def lanes_held(value: object) -> list[Lane] | None:
    """Those of a lane, a result, an import, or a list of marks or of segments. None for anything else."""
    if isinstance(value, Lane):
        return [value]
    if isinstance(value, type):
        return None
    if hasattr(value, "to_lane"):
        return [value.to_lane()]
    if hasattr(value, "to_dataframe") and hasattr(value, "lanes"):
        return list(value.lanes)
    if isinstance(value, list | tuple) and value:
        if all(isinstance(item, Mark) for item in value):
            return [Lane(name="Marks", marks=list(value))]
        if all(isinstance(item, Segment) for item in value):
            return [Lane(name="Segments", kind="segments", segments=list(value))]
    return None


def tables_held(value: Any) -> list[Table]:
    """Those of a table, a list of them or a result, with the main one first."""
    if isinstance(value, Table | Tables):
        return [value] if isinstance(value, Table) else list(value)
    main = [value.table()] if hasattr(value, "table") else []
    return [*main, *getattr(value, "tables", ()), *filter(None, [getattr(value, "confusion", None)])]


def lanes_named(take: Take, reference: str | os.PathLike[str]) -> "FoundLanes":
    """The lanes of an annotation file, or the opened take's lanes of that name or author."""
    from mocapsum_core.exchange.importing import import_lanes
    from mocapsum_core.exchange.lane_lookup import FoundLanes, lanes_given

    if isinstance(take, OpenTake):
        found = lanes_given(take, os.fspath(reference))
    elif os.path.isfile(reference):  # noqa: PTH113 (a lane's name need not be a valid path)
        imported = import_lanes(reference, take)
        found = FoundLanes(imported.lanes, [Path(reference)], imported.warnings)
    else:
        raise MocapError(
            f"There is no file {reference}, and a bare recording has no lanes to look up by name: "
            "give the take as a path, or open it with open_take."
        )
    _warn(found.warnings)
    return found
