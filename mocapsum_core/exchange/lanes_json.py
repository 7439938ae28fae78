"""Lanes as JSON: the tables' columns, with how each lane was made."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.tables import Cell, item_record
from mocapsum_core.project.model import Lane, Mark, Segment

FORMAT_NAME = "mocapsum-lanes"
FORMAT_VERSION = 1


def write_json(job: ExportJob) -> list[Path]:
    take = job.take

    def records(lane: Lane, items: Iterable[Mark | Segment]) -> list[dict[str, Cell]]:
        return [item_record(take.clock, lane, item, job.project.beats) for item in items]

    document = {
        "format": FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "take": {"name": take.name, "rate": take.rate, "first_frame": take.first_frame, "frames": len(take)},
        "lanes": [
            {
                "name": lane.name,
                "kind": lane.kind,
                "role": lane.role,
                "author": lane.author,
                "provenance": lane.provenance,
                "edited": lane.edited,
                lane.kind: records(lane, lane.standing()),
                **({"substates": records(lane, lane.substates)} if lane.substates else {}),
            }
            for lane in job.each(job.lanes, "Writing lanes")
        ],
    }
    encoded = msgspec.json.encode(document, enc_hook=lambda scalar: scalar.item())
    return job.write(msgspec.json.format(encoded, indent=1) + b"\n")
