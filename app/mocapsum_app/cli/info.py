"""`mocapsum info`: what a take holds."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from mocapsum_app.cli.printing import json_option
from mocapsum_app.cli.shared import take_argument
from mocapsum_core.body.model import Subject
from mocapsum_core.body.names import listed
from mocapsum_core.recording import Recording, format_time
from mocapsum_core.takes import OpenTake


@click.command("info")
@take_argument
@json_option
def command(take: OpenTake, as_json: bool) -> None:
    """Say what a take holds: its frames, dancers, units, gaps, events and lanes."""
    facts = _facts(take)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    for title, value in _rows(facts):
        printable = "".join(letter if letter.isprintable() else " " for letter in value)
        click.echo(f"{title:<12}{printable}")


def _facts(take: OpenTake) -> dict[str, Any]:
    recording, clock = take.recording, take.recording.clock
    return {
        "files": [str(source) for source in recording.sources],
        "kind": recording.kind,
        "frames": len(recording),
        "rate": recording.rate,
        "rate_varies": recording.frame_times is not None,
        "duration_s": clock.duration,
        "first_frame": clock.first_frame,
        "last_frame": clock.frame_at(len(recording) - 1),
        **_contents(recording),
        "events": [
            {
                "frame": clock.frame_at(event.index),
                "index": event.index,
                "time_s": clock.time_at(event.index),
                "label": event.label,
            }
            for event in recording.events
        ],
        "lanes": [
            {
                "name": lane.name,
                "kind": lane.kind,
                "role": lane.role,
                "author": lane.author,
                "count": len(lane.standing()),
            }
            for lane in take.project.open_lanes()
        ],
        "warnings": [*recording.warnings, *take.notices],
    }


def _contents(recording: Recording) -> dict[str, Any]:
    if recording.is_video_alone and recording.video:
        return {"height": recording.video.height, "width": recording.video.width}
    if recording.images is not None:
        return {"height": recording.images.shape[1], "width": recording.images.shape[2]}
    if recording.features is not None:
        return {
            "channels": len(recording.feature_names),
            "channel_names": recording.feature_names,
            "missing_share": float(np.isnan(recording.features).mean()),
        }

    def named(subjects: Sequence[Subject]) -> list[dict[str, Any]]:
        return [
            {"name": subject.name, "points": [recording.point_names[point] for point in subject.points]}
            for subject in subjects
        ]

    analysed = [point for dancer in recording.body.dancers for point in dancer.points]
    owned = {*analysed, *(point for prop in recording.body.props for point in prop.points)}
    return {
        "points": len(recording.point_names),
        "point_names": recording.point_names,
        "units": recording.units,
        "units_text": recording.units_text,
        "is_flat": recording.is_flat,
        "up_axis": recording.up_axis,
        "dancers": named(recording.body.dancers),
        "props": named(recording.body.props),
        "left_out": [name for point, name in enumerate(recording.point_names) if point not in owned],
        "bones": len(recording.body.bones),
        "channels": len(recording.channel_names),
        "channel_names": recording.channel_names,
        "has_rotations": bool(recording.rigs),
        "missing_share": float(np.isnan(recording.positions[..., 0]).mean(axis=0)[analysed].mean()),
    }


def _rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for file in facts["files"]:
        yield "File", file
    yield "Frames", f"{facts['frames']:,} ({facts['first_frame']} to {facts['last_frame']})"
    yield "Rate", f"{facts['rate']:g} Hz" + (" on average" if facts["rate_varies"] else "")
    yield "Duration", format_time(facts["duration_s"])
    if facts["kind"] == "images":
        yield "Pictures", f"{facts['width']} x {facts['height']} pixels"
    elif facts["kind"] == "features":
        yield "Channels", str(facts["channels"])
    else:
        yield from _point_rows(facts)
    if "missing_share" in facts:
        yield "Gaps", f"{facts['missing_share']:.2%}" if facts["missing_share"] else "none"
    if facts["events"]:
        yield "Events", str(len(facts["events"]))
    for lane in facts["lanes"]:
        by = f" by {lane['author']}" if lane["author"] else ""
        yield "Lane", f"{lane['name']}: {lane['count']} {lane['kind']}, {lane['role']}{by}"


def _point_rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    loose = len(facts["left_out"])
    yield "Points", f"{facts['points']}" + (f", of which {loose} are left out of analysis" if loose else "")
    for title, subjects in (("Dancer", facts["dancers"]), ("Prop", facts["props"])):
        for subject in subjects:
            yield title, f"{subject['name']} ({len(subject['points'])} points)"
    yield "Bones", str(facts["bones"])
    if facts["channels"]:
        yield "Channels", f"{facts['channels']}: {_without_axes(facts['channel_names'])}"
    yield "Units", facts["units_text"]
    yield "Up axis", facts["up_axis"]


def _without_axes(names: Sequence[str]) -> str:
    """`LKneeAngles (deg)` stands for its X, Y and Z."""
    return listed(list(dict.fromkeys(re.sub(r" [XYZ](?= \(|$)", "", name) for name in names)))
