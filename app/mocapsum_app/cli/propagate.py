"""`mocapsum propagate`"""

from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.other_take import open_other_take, to_option
from mocapsum_app.cli.output import checked_output, named_lanes, read_lanes, write_lanes
from mocapsum_app.cli.shared import PATH, output_option, progress_bar, take_argument, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.lane_lookup import FoundLanes
from mocapsum_core.matching.propagation import nothing_found, propagate
from mocapsum_core.project.model import Project, item_order
from mocapsum_core.takes import OpenTake


@click.command("propagate")
@take_argument
@click.option("--marks", type=PATH, help="An annotation file with the marks or segments to look for.")
@click.option("--lane", help="The lane to look for: one of --marks, or else of the take.")
@to_option("Search this take; repeat for each dancer's file.")
@click.option("--mirrored", is_flag=True, help="Also find it with left and right exchanged.")
@click.option("--dancer", default="", help="Read the marks from this dancer alone.")
@click.option("--to-dancer", default="", help="Search this dancer; the same one without it.")
@click.option("--threshold", type=float, help="The least confidence, 0 to 1; 0.5 is the tool's own choice.")
@output_option
def command(
    take: OpenTake,
    marks: Path | None,
    lane: str | None,
    others: tuple[Path, ...],
    mirrored: bool,
    dancer: str,
    to_dancer: str,
    threshold: float | None,
    output: Path | None,
    force: bool,
) -> None:
    """Find marked moments or segments in every repetition.

    When the same take and dancer are searched, the output holds the given marks too.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise MocapError(f"The threshold must be from 0 to 1, not {threshold}.")
    examples = _examples(take, marks, lane)
    given: list[Any] = [item for each in examples.lanes for item in each.standing()]
    goal = open_other_take(others, take)
    if goal.recording.content_hash == take.recording.content_hash:
        goal = take
    inputs = (*take.recording.sources, take.file.path, *others, *examples.files)
    destination = checked_output("propagate", goal, output, force, inputs)
    with progress_bar() as progress:
        found = propagate(
            take.recording,
            given,
            target=goal.recording,
            dancer=dancer,
            target_dancer=to_dancer,
            mirrored=mirrored,
            corrections=take.project.corrections,
            target_corrections=goal.project.corrections,
            progress=progress,
        )
    if threshold is not None:
        found.threshold = threshold
    if not found.standing():
        warn(nothing_found(found, is_elsewhere=goal is not take or bool(to_dancer)))
    own = []
    if goal is take:
        own = [item for item in given if not to_dancer or (dancer or item.dancer) in ("", to_dancer)]
    found.items[:] = sorted([*own, *found.standing()], key=item_order)
    found.threshold = 0.0
    write_lanes(goal, [found], destination)


def _examples(take: OpenTake, marks: Path | None, name: str | None) -> FoundLanes:
    if marks is not None:
        found = read_lanes(take, marks)
        if name is not None:
            found.lanes = [Project(lanes=found.lanes).lane_named(name)]
    elif name is not None:
        found = named_lanes(take, name)
    else:
        raise MocapError("Say what to look for, with --marks FILE or --lane NAME.")
    if len({lane.kind for lane in found.lanes if lane.items}) > 1:
        names = ", ".join(repr(lane.name) for lane in found.lanes)
        source = marks.name if marks else name
        raise MocapError(f"{source} holds both marks and segments: choose one of {names} with --lane.")
    return found
