"""`mocapsum plot`: a subcommand for each view, with the options of the command that does its analysis."""

from collections.abc import Iterable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

import mocapsum_core as core
from mocapsum_app.cli.align_options import Matching, alignment_options
from mocapsum_app.cli.discover import segments_of
from mocapsum_app.cli.measure_options import chosen_lane, lane_options, measure_option
from mocapsum_app.cli.output import read_lanes
from mocapsum_app.cli.shared import (
    PATH,
    Frames,
    Handler,
    force_option,
    method_options,
    parameter_options,
    progress_bar,
    refuse_given,
    rows_of_frames,
    take_argument,
    warn,
)
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.plots.plotting import inches_of, plot
from mocapsum_core.figures.plots.saving import check_figure_output, save_figure
from mocapsum_core.keyframes.catalog import ENCODER
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.outputs import Output


class Destination(NamedTuple):
    path: Path
    force: bool
    width_mm: float | None

    def checked(
        self, take: OpenTake, *others: OpenTake, inputs: Iterable[Path | str | None] = ()
    ) -> "Plotter":
        """Call it before the analysis, which it spares where the figure would be refused."""
        inches_of(self.width_mm)
        sources = [path for each in (take, *others) for path in each.recording.sources]
        kept = [*sources, *map(Path, filter(None, inputs))]
        output = Output(self.path, f"plot {_view()}", sources, kept, self.force)
        check_figure_output(output)
        return Plotter(take, output, self.width_mm)


class Plotter(NamedTuple):
    take: OpenTake
    output: Output
    width_mm: float | None

    def save(self, source: Any, **options: Any) -> None:
        """`source` and `options` are as for `plot`."""
        with progress_bar() as progress:
            figure = plot(
                source,
                _view(),
                width_mm=self.width_mm,
                project=self.take.project,
                progress=progress,
                **options,
            )
        warn(*save_figure(figure, self.output))


def _view() -> str:
    return click.get_current_context().info_name or ""


def figure_options(handler: Handler) -> Handler:
    """Add -o, --force and --width; the handler gets them as `destination`."""

    @click.option("-o", "--output", required=True, type=PATH, help="A .pdf, .svg or .png file.")
    @click.option("--width", type=float, metavar="MM", help="A journal's column is 89, and two are 182.")
    @force_option
    @wraps(handler)
    def with_destination(output: Path, width: float | None, force: bool, **values: Any) -> Any:
        return handler(destination=Destination(output, force, width), **values)

    return with_destination


frames_option = click.option("--frames", type=(int, int), metavar="FIRST LAST", help="Show only this range.")


@click.group("plot", subcommand_metavar="VIEW FILE... -o OUT")
def command() -> None:
    """Save a research view as a figure for a paper. `mocapsum plot VIEW --help` lists a view's options."""


@click.command()
@take_argument
@method_options(PATTERN_METHODS.values())
@click.option("--labels", metavar="FILE|LANE", help="Learn these segments' labels as the patterns.")
@click.option("--model", type=PATH, help="A saved model of patterns, in place of finding them.")
@figure_options
def of_patterns(
    take: OpenTake,
    method: str,
    labels: str | None,
    model: Path | None,
    destination: Destination,
    **settings: Any,
) -> None:
    if model:
        refuse_given({"method", "labels", *settings}, "is for finding patterns, and does not go with --model")
    segments, inputs = None, []
    if labels is not None:
        taught = read_lanes(take, labels)
        segments, inputs = segments_of(taught.lanes, labels), taught.files
    plotter = destination.checked(take, inputs=[model, *inputs])
    with progress_bar() as progress:
        if model:
            found = core.classify(take, model, progress=progress)
        else:
            found = core.discover(take, method, labels=segments, progress=progress, **settings)
    if model and not hasattr(found, "structure"):
        raise MocapError(
            f"{model} is a model of someone's marking, and only a model of patterns can be drawn."
        )
    warn(*found.warnings)
    plotter.save(found)


for name, about in {
    "model": "The hierarchical HMM, with its sub-states as poses.",
    "dendrogram": "The tree of clusters that is cut into the patterns.",
    "trajectory": "The take's path through Isomap space, coloured by pattern.",
}.items():
    command.add_command(
        click.Command(name, help=about, callback=of_patterns.callback, params=of_patterns.params)
    )


@command.command("hierarchy")
@take_argument
@parameter_options([KEY_FRAME_METHODS["hsmrs"]])
@frames_option
@figure_options
def hierarchy(take: OpenTake, frames: Frames | None, destination: Destination, **settings: Any) -> None:
    """H-SMRS's tree of intervals, with the key frames of each."""
    rows = rows_of_frames(frames, take)
    plotter = destination.checked(take, inputs=[settings["encoder"]])
    with progress_bar() as progress:
        keys = core.summarize(take, "hsmrs", progress=progress, **settings)
    plotter.save(keys, rows=rows)


@command.command("correlation")
@take_argument
@lane_options
@method_options(KEY_FRAME_METHODS.values())
@frames_option
@figure_options
def correlation(
    take: OpenTake,
    lane_name: str | None,
    marks: Path | None,
    method: str,
    frames: Frames | None,
    destination: Destination,
    **settings: Any,
) -> None:
    """Each frame's correlation with its nearest key frame.

    The key frames are the marks of --lane or --marks, or else are picked as by `summarize`.
    """
    rows = rows_of_frames(frames, take)
    lane, inputs = chosen_lane(take, lane_name, marks)
    plotter = destination.checked(take, inputs=[settings["encoder"], *inputs])
    if lane:
        refuse_given({"method", *settings}, "is for picking key frames, and does not go with a lane")
        plotter.save(take.recording, lane=lane, rows=rows)
        return
    with progress_bar() as progress:
        keys = core.summarize(take, method, progress=progress, **settings)
    plotter.save(keys, rows=rows)


@command.command("reconstruction")
@take_argument
@click.option("--at", type=int, multiple=True, metavar="FRAME", help="A frame to draw; may be repeated.")
@click.option("--encoder", type=PATH, help=ENCODER.help)
@figure_options
def reconstruction(
    take: OpenTake, at: tuple[int, ...], encoder: Path | None, destination: Destination
) -> None:
    """Poses, and what the auto-encoder makes of them."""
    clock = take.recording.clock
    if outside := [frame for frame in at if not clock.holds(clock.index_of_frame(frame))]:
        raise MocapError(
            f"There is no frame {outside[0]} in {take.recording.name}, "
            f"whose frames run from {clock.frame_at(0)} to {clock.frame_at(clock.length - 1)}."
        )
    rows = [clock.index_of_frame(frame) for frame in at]
    destination.checked(take, inputs=[encoder]).save(take.recording, at=rows or None, encoder=encoder)


@command.command("measures")
@take_argument
@lane_options
@measure_option
@frames_option
@figure_options
def measures(
    take: OpenTake,
    lane_name: str | None,
    marks: Path | None,
    names: list[str] | None,
    frames: Frames | None,
    destination: Destination,
) -> None:
    """Measures over time, with a lane's marks or segments."""
    lane, inputs = chosen_lane(take, lane_name, marks)
    plotter = destination.checked(take, inputs=inputs)
    plotter.save(take.recording, lane=lane, measures=names, rows=rows_of_frames(frames, take))


@command.command("repetitions")
@take_argument
@lane_options
@measure_option
@click.option("--figure", metavar="LABEL", help="Only this figure of the dance.")
@figure_options
def repetitions(
    take: OpenTake,
    lane_name: str | None,
    marks: Path | None,
    names: list[str] | None,
    figure: str | None,
    destination: Destination,
) -> None:
    """The mean and spread of measures over a lane's repetitions."""
    lane, inputs = chosen_lane(take, lane_name, marks)
    destination.checked(take, inputs=inputs).save(take.recording, lane=lane, measures=names, figure=figure)


@command.command("alignment")
@take_argument
@alignment_options
@figure_options
def alignment(take: OpenTake, matching: Matching, destination: Destination) -> None:
    """Two performances: their time map, difference and lateness."""
    destination.checked(take, matching.other).save(matching.aligned())
