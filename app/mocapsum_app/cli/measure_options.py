"""The options that choose a lane and measures, for `measure` and `plot`."""

from pathlib import Path

import click

from mocapsum_app.cli.output import named_lanes, read_lanes
from mocapsum_app.cli.shared import PATH, Handler, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import stale_warnings
from mocapsum_core.exchange.lane_lookup import FoundLanes
from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import same_name


def lane_options(handler: Handler) -> Handler:
    """Add --lane and --marks; the handler gets `lane_name` and `marks`, for `chosen_lane`."""
    lane = click.option(
        "--lane", "lane_name", metavar="NAME", help="One of the take's lanes, or of those in --marks."
    )
    marks = click.option("--marks", type=PATH, help="An annotation file of marks or segments.")
    return lane(marks(handler))


def _split_names(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name for each in given for name in each.split(",") if name.strip()] or None


measure_option = click.option(
    "-m",
    "--measure",
    "names",
    multiple=True,
    metavar="NAME",
    callback=_split_names,
    help="In place of the usual measures; may be repeated, or list several with commas.",
)


def chosen_lane(take: OpenTake, name: str | None, marks: Path | None) -> tuple[Lane | None, list[Path]]:
    """With the files that it was read from."""
    if marks:
        found = lanes_in_file(take, marks)
    elif name is not None:
        found = named_lanes(take, name)
    else:
        return None, []
    named = [lane for lane in found.lanes if name is not None and same_name(lane.name, name)]
    lanes = named if named or (marks and name is not None) else found.lanes
    if len(lanes) != 1:
        choice = ", ".join(repr(lane.name) for lane in found.lanes) or "none"
        raise MocapError(f"Name one lane with --lane; those of {marks or name} are: {choice}.")
    warn(*stale_warnings(take.recording, lanes))
    return lanes[0], found.files


def lanes_in_file(take: OpenTake, path: Path) -> FoundLanes:
    if not path.is_file():
        raise MocapError(f"There is no file {path}.")
    return read_lanes(take, path)
