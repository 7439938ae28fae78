"""The user's own examples behind a lane of suggestions, one for each label.

A lane's provenance lists them under `examples`, each with its `label`, `take`, `start` and `stop`.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mocapsum_app.session.moments import Moment
from mocapsum_app.session.session import Session
from mocapsum_core.project.model import LEARNED, Lane, Mark, Segment


def example_records(items: Iterable[Mark | Segment], take: str = "") -> list[dict[str, Any]]:
    """The first item of each label, for a provenance. `take` is empty for the lane's own take."""
    records: dict[str, dict[str, Any]] = {}
    for item in items:
        place = {"take": take, "start": item.start, "stop": item.stop, "dancer": item.dancer}
        records.setdefault(item.label, {"label": item.label, **place})
    return list(records.values())


def name_from(source: Path, target: Path) -> str:
    """The name by which the lanes of the take `target` refer to the take `source`."""
    shared = next((folder for folder in target.parents if source.is_relative_to(folder)), None)
    return (source.relative_to(shared) if shared else source).as_posix()


def examples_of(lane: Lane | None, session: Session) -> dict[str, Moment]:
    """By label; empty unless the lane holds suggestions."""
    if lane is None or lane.role != "suggestions" or lane.provenance is None:
        return {}
    records = lane.provenance.parameters.get("examples")
    # A model may have learned from other people's marks, which a blind annotator must not see.
    if not isinstance(records, list) or (lane.method == LEARNED and session.project.is_blind):
        records = example_records(_own_items(lane, session))
    examples = (_moment(record, session) for record in records if _is_record(record))
    return {example.label: example for example in examples}


def _own_items(lane: Lane, session: Session) -> list[Mark | Segment]:
    """For a lane that does not list its examples: what people have placed in this take."""
    lanes = [each for each in session.project.open_lanes() if (each.role, each.kind) == ("expert", lane.kind)]
    return [item for each in lanes for item in each.standing() if item.origin != "accepted"]


def _is_record(record: object) -> bool:
    """A project is a text file, and nothing checks a provenance's parameters when it is read."""
    fields = {"label": str, "take": str, "start": int, "stop": int}
    return isinstance(record, dict) and all(isinstance(record.get(key), kind) for key, kind in fields.items())


def _moment(record: dict[str, Any], session: Session) -> Moment:
    assert session.recording is not None
    sources = session.recording.sources
    file = _find(record["take"], sources[0]) if record["take"] and sources else None
    return Moment(
        record["start"],
        record["stop"],
        label=record["label"],
        dancer=str(record.get("dancer", "")),
        file=None if file in sources else file,
        is_example=True,
    )


def _find(name: str, beside: Path) -> Path:
    """A take's name starts from its study's folder, which is one of those above the open take."""
    places = [folder / name for folder in beside.parents]
    return next(filter(os.path.exists, places), places[0])
