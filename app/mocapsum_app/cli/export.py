"""`mocapsum export`"""

from pathlib import Path
from typing import Any

import click

from mocapsum_app.cli.output import read_lanes, write_lanes
from mocapsum_app.cli.shared import PATH, output_option, parameter_options, take_argument
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.takes import OpenTake

_FORMAT_LIST = "\b\nFormats (a suffix picks the first that lists it):\n" + "\n".join(
    f"  {each.name:<11} {' '.join(each.suffixes):<20} {each.title}" for each in FORMATS.values()
)


@click.command("export", epilog=_FORMAT_LIST)
@click.option(
    "--lane", "names", multiple=True, metavar="NAME", help="A lane of the project; may be repeated."
)
@click.option("--marks", "mark_files", multiple=True, type=PATH, help="An annotation file; may be repeated.")
@click.option("--frame", "frames", multiple=True, type=int, help="One pose, by its frame; may be repeated.")
@output_option
@click.option(
    "--format", type=click.Choice(list(FORMATS)), metavar="NAME", help="Where a suffix has several."
)
@parameter_options(FORMATS.values())
@take_argument
def command(
    take: OpenTake,
    names: tuple[str, ...],
    mark_files: tuple[Path, ...],
    frames: tuple[int, ...],
    output: Path | None,
    **options: Any,
) -> None:
    """Write lanes, key poses, a storyboard or a report. The suffix of -o picks the format.

    Without --lane, --marks or --frame, all the project's lanes are written, but for hidden ones and
    suggestions.
    """
    if missing := [path for path in mark_files if not path.is_file()]:
        raise MocapError(f"There is no file {missing[0]}.")
    lanes = [lane for path in mark_files for lane in read_lanes(take, path)]
    lanes += map(take.project.lane_named, names)
    if frames:
        marks = [Mark(index=take.recording.clock.index_of_frame(frame)) for frame in frames]
        lanes.append(Lane(name="Poses", marks=marks))
    if not (names or mark_files or frames):
        lanes = _usual_lanes(take)
    write_lanes(take, lanes, output, mark_files, **options)


def _usual_lanes(take: OpenTake) -> list[Lane]:
    lanes = [lane for lane in take.project.open_lanes() if not lane.hidden and lane.role != "suggestions"]
    if not any(lane.standing() for lane in lanes):
        raise MocapError(f"{take.recording.name} has no saved marks or segments: give some with --marks.")
    return lanes
