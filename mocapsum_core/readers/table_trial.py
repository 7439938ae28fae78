"""Trying a layout on the start of a table, for a person to judge."""

from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.assembly import check_options, recording_of
from mocapsum_core.readers.known_layouts import Role
from mocapsum_core.readers.table_checks import has_bones
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import text_of
from mocapsum_core.readers.tables import layout_for, read
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import silent

_ANY_RATE = 30.0


def trial_take(path: Path, options: LoadOptions) -> Recording:
    """The first megabyte as a take, whose rate means nothing. Raises `MocapError`."""
    options = structs.replace(options, rate=_ANY_RATE)
    check_options(options)
    with np.errstate(all="ignore"):
        return recording_of(path, read(path, options, silent, only_start=True), options, silent)


def proposed_columns(head: Head) -> str | None:
    """For a table whose headings say nothing, the `columns` option under which its values make a body."""
    values = head.numbers(list(range(len(head.headings))))
    groups: list[list[Role]] = [["x", "y", "z"], ["x", "y", "z", "confidence"]]
    for group, lead in product(groups, range(3)):
        count, rest = divmod(values.shape[1] - lead, len(group))
        if count > 0 and not rest and has_bones(values[:, lead:].reshape(-1, count, len(group))[..., :3]):
            clocks = [_clock_role(values[:, column]) for column in range(lead)]
            return text_of(clocks + group * count)
    return None


def _clock_role(values: Array) -> Role:
    steps = np.diff(values)
    if not (steps > 0).all():
        return "skip"
    return "frame" if np.median(steps) == 1 else "time"


def proposed_roles(head: Head, columns: str | None) -> list[Role]:
    """Those of the `columns` option or the guess. Where there are none, no column is read."""
    with suppress(MocapError):
        return layout_for(head, columns).roles
    return ["skip"] * len(head.headings)
