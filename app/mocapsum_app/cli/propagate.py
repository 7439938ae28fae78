"""`mocapsum propagate`"""

from pathlib import Path
from typing import Any

import click
from msgspec import structs

from mocapsum_app.cli.output import read_lanes, write_lanes
from mocapsum_app.cli.shared import PATH, open_with_warnings, output_option, progress_bar, take_argument
from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.keyframes.propagation import propagate
from mocapsum_core.project.model import Project, item_order
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.takes import OpenTake


@click.command("propagate")
@take_argument
@click.option("--marks", type=PATH, help="An annotation file with the marks or segments to look for.")
@click.option("--lane", help="The lane to look for: one of --marks, or else of the take's project.")
@click.option(
    "--to", "others", type=PATH, multiple=True, help="Search this take; repeat for each dancer's file."
)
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
) -> None:
    """Find marked moments or segments in every repetition.

    When the same take and dancer are searched, the output holds the given marks too.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise MocapError(f"The threshold must be from 0 to 1, not {threshold}.")
    given = _given(take, marks, lane)
    goal = _other_take(others, take) if others else take
    if goal.recording.content_hash == take.recording.content_hash:
        goal = take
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
    own = [item for item in given if goal is take and to_dancer in ("", dancer or item.dancer or to_dancer)]
    result = structs.replace(
        found, threshold=0.0, **{found.kind: sorted([*own, *found.standing()], key=item_order)}
    )
    inputs = (*take.recording.sources, take.file.path, *others, *filter(None, [marks]))
    write_lanes(goal, [result], output, inputs)


def _other_take(files: tuple[Path, ...], first: OpenTake) -> OpenTake:
    """The first take's load options never overrule these files, but supply what they do not say."""
    try:
        return open_with_warnings(files, LoadOptions())
    except MissingOption:
        return open_with_warnings(files, first.project.options)


def _given(take: OpenTake, marks: Path | None, name: str | None) -> list[Any]:
    if marks is None:
        if name is None:
            raise MocapError("Say what to look for, with --marks FILE or --lane NAME.")
        return take.project.lane_named(name).standing()
    lanes = read_lanes(take, marks)
    if name is not None:
        lanes = [Project(lanes=lanes).lane_named(name)]
    if len({lane.kind for lane in lanes if lane.items}) > 1:
        raise MocapError(f"{marks.name} holds both marks and segments: choose a lane with --lane.")
    return [item for lane in lanes for item in lane.standing()]
