"""Trying a layout on the start of a table, for a person to judge."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.assembly import check_options, recording_of
from mocapsum_core.readers.known_layouts import Role
from mocapsum_core.readers.lines import open_lines
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.tables import layout_for, read_lines
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import silent

_ANY_RATE = 30.0


def trial_take(path: Path, options: LoadOptions) -> Recording:
    """The first megabyte as a take, whose rate means nothing. Raises `MocapError`."""
    options = structs.replace(options, rate=_ANY_RATE)
    check_options(options)
    with np.errstate(all="ignore"), open_lines(path) as lines:
        lines.keep_to_start()
        return recording_of(path, read_lines(lines, options), options, silent)


def proposed_roles(head: Head, columns: str | None) -> list[Role]:
    """Those of the `columns` option or the guess. Where there are none, no column is read."""
    with suppress(MocapError):
        return layout_for(head, columns).roles
    return ["skip"] * len(head.headings)
