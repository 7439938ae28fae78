"""Rows that take turns between people, in a format that has no column to say so."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import letter, without_subject
from mocapsum_core.body.plausibility import keeps_turns
from mocapsum_core.errors import MissingOption
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.readers.capture import Capture, check_size
from mocapsum_core.util.arrays import Array


def separate_people(path: Path, capture: Capture, people: int, options: LoadOptions) -> Capture:
    """The capture with each run of `people` rows as one frame. Its gaps must be NaN."""
    assert capture.positions is not None
    finding = f"The rows of {path.name} take turns between {people} people"
    if not keeps_turns(capture.positions, people):
        raise MissingOption(
            f"{finding}, but not throughout, so they cannot be told apart",
            "columns",
            advice=f"save a file for each, or give --columns {AS_STORED} to read each row as a frame",
        )
    if options.rate is None:
        # A stated rate may count the rows or the frames.
        raise MissingOption(f"{finding}, so the frame rate of each is not known", "rate", "give --rate")
    points = len(capture.names)
    check_size(path, points=people * points)
    names = [without_subject(name) for name in capture.names]
    if len(set(names)) < len(set(capture.names)):
        names = [name.replace(":", "_") for name in capture.names]
    parents = capture.parents and tuple(
        parent + person * points if parent >= 0 else -1
        for person in range(people)
        for parent in capture.parents
    )
    note = f"{finding}, so they are read as {people} dancers, with {people} rows to a frame."
    if capture.rig:
        note += " The file's rotations are not kept."
    return replace(
        capture,
        positions=_side_by_side(capture.positions, people),
        names=_for_each(names, people),
        channels=None if capture.channels is None else _side_by_side(capture.channels, people),
        channel_names=_for_each(capture.channel_names, people),
        parents=parents,
        rig=None,
        events=[replace(event, index=event.index // people) for event in capture.events],
        warnings=[*capture.warnings, note],
    )


def _side_by_side(rows: Array, people: int) -> Array:
    """Those who have no row in the last frame are a gap there."""
    absent = np.full((-len(rows) % people, *rows.shape[1:]), np.nan, rows.dtype)
    return np.concatenate([rows, absent]).reshape(-1, people * rows.shape[1], *rows.shape[2:])


def _for_each(names: list[str], people: int) -> list[str]:
    return [f"{letter(person)}:{name}" for person in range(people) for name in names]
