"""The one call that writes any export."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import stale_warnings
from mocapsum_core.exchange.formats import FORMATS, Format
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.limits import checked_rows, lanes_within
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.project.places import project_path
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.outputs import Force, Output, refuse_to_overwrite
from mocapsum_core.util.progress import Progress, silent

OPTIONS = tuple(parameter.name for each in FORMATS.values() for parameter in each.parameters)
"""Each is a keyword of `export`."""


def format_for(path: Path, name: str | None = None) -> Format:
    """The format called `name`, or the one that `path`'s suffix picks."""
    if name is not None and name not in FORMATS:
        raise MocapError(f"There is no format {name!r}; choose from {', '.join(FORMATS)}.")
    candidates = [FORMATS[name]] if name else list(FORMATS.values())
    for candidate in candidates:
        if path.suffix.lower() in candidate.suffixes:
            return candidate
    suffixes = dict.fromkeys(suffix for candidate in candidates for suffix in candidate.suffixes)
    raise MocapError(f"Cannot write {path.name or path}: its name must end in {', '.join(suffixes)}.")


def usual_format(suffix: str, lanes: Sequence[Lane]) -> str | None:
    """The format that these lanes call for, where it is not the one that the suffix picks."""
    only_footfalls = {is_footfall_lane(lane) for lane in lanes if lane.items} == {True}
    return "events" if only_footfalls and suffix.lower() in FORMATS["events"].suffixes else None


def export(
    take: Recording,
    lanes: Lane | Sequence[Lane],
    path: str | os.PathLike[str],
    *,
    project: Project | None = None,
    format: str | None = None,
    start: int | None = None,
    stop: int | None = None,
    inputs: Iterable[Path] = (),
    force: Force = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
    cleaned: bool | None = None,
    every_frame: bool | None = None,
    packed: bool | None = None,
    replace_events: bool | None = None,
    pictures: bool | None = None,
    media: str | None = None,
    spread: str | None = None,
    dancer: str | None = None,
    camera: str | None = None,
    side: str | None = None,
    turn: float | None = None,
    per_row: int | None = None,
    title: str | None = None,
    bare: bool | None = None,
    dpi: int | None = None,
    reference: str | None = None,
    summary: bool | None = None,
    figure: str | None = None,
    segment: int | None = None,
    speed: float | None = None,
    loops: int | None = None,
    counts: bool | None = None,
    labels: bool | None = None,
    footprints: bool | None = None,
    music: str | None = None,
    beside: str | None = None,
    shape: str | None = None,
    size: int | None = None,
) -> list[Path]:
    """Write lanes as a table, as annotations for another program, as motion or as pictures.

    Only standing items are written: none that is rejected, or below its lane's threshold. The keywords
    from `cleaned` on each belong to some formats, and are an error with any other; None is the default.

    Parameters
    ----------
    take : Recording
        The take that the lanes belong to.
    lanes : Lane or sequence of Lane
        What to write.
    path : str or path
        Its suffix picks the first format that lists it, but footfalls alone go into a C3D as `events`.
    project : Project, optional
        Supplies beats, media, vocabulary and corrections; for a summary or handout, footfalls and patterns.
    format : str, optional
        One of csv, xlsx, json, elan, audacity, animation, key-poses, events, clips, frames, storyboard,
        summary, handout, poses, film, report.
    start : int, optional
        The first row to write, counted from 0. Frame numbers and times stay those of the whole take.
    stop : int, optional
        The row just past the last. A segment that reaches over `start` or `stop` is cut there.
    inputs : iterable of Path, optional
        Files that, like the take's own, must never be overwritten.
    force : bool or collection of Path, default False
        Replace any file, or these. Otherwise only the untouched result of the same export is replaced.
    progress : callable, optional
        Called with the share done and the stage; may raise `Cancelled`.
    warn : callable, default `warnings.warn`
        Told of stale lanes, and of anything that the format could not hold.
    cleaned : bool, optional
        Motion and pictures: fill gaps and mend swapped markers first. On by default only for pictures.
    every_frame : bool, optional
        animation: keep all of the motion, with the marks only as labels.
    packed : bool, optional
        key-poses as BVH: one pose to a frame, without the frames between them.
    replace_events : bool, optional
        events: leave out the C3D file's own events that are in none of the lanes.
    pictures : bool, optional
        xlsx: a picture of each pose in its row, for up to 1,000 rows.
    media : str, optional
        elan: the attached file that times refer to, or "none"; the first by default.
    spread : {"none", "nearest", "until-next"}, optional
        frames: which frames take a mark's label, beside its own.
    dancer : str, optional
        Pictures but the summary: draw only this dancer.
    camera : {"follow", "fixed"}, optional
        storyboard, poses and report: turn with a single dancer, or stay fixed.
    side : {"front", "behind", "mirror"}, optional
        Pictures: where the dancer is seen from.
    turn : float, optional
        Pictures: degrees to one side, 20 by default; 90 is a profile.
    per_row : int, optional
        storyboard and report: poses in a row.
    title : str, optional
        storyboard, summary, handout and report: stands in place of the take's name. film: heads the labels.
    bare : bool, optional
        storyboard: no title, legend or margins.
    dpi : int, optional
        storyboard, summary, handout and poses as PNG: dots an inch, 200 by default.
    reference : str, optional
        report: the lane that the others are scored against.
    summary : bool, optional
        film: play each figure once, as the Summary has it. By default the whole take or range plays.
    figure : str, optional
        film: play only the typical repetition of the figure with this label.
    segment : int, optional
        film: play only this segment of the lane, counted from 1.
    speed : float, optional
        film: from 0.25 to 2, where 0.5 is half as fast. The music keeps its pitch.
    loops : int, optional
        film: how often the range, the segment or each figure plays.
    counts : bool, optional
        film: show the count, as is done by default where there are counts.
    labels : bool, optional
        film: show the lanes' labels, as is done by default.
    footprints : bool, optional
        film: show the latest steps on the floor, as is done by default.
    music : str, optional
        film: the attached file that is heard in an MP4, or "none".
    beside : str, optional
        film: "video" for the attached video, "other" for the performance last aligned with, or a take's file.
    shape : {"wide", "square", "tall"}, optional
        film: wide by default, but tall for an upright video.
    size : int, optional
        film: pixels along the shorter side, by default 720 for MP4 and 360 for GIF.

    Returns
    -------
    list of Path
        The files written. Clips, poses and long storyboards are several.

    Raises
    ------
    MocapError
        If the format cannot hold the take, a keyword does not suit it, or a file is in the way.
    """
    arguments = locals()
    options = {name: arguments[name] for name in OPTIONS}
    lanes = [lanes] if isinstance(lanes, Lane) else lanes
    format = format or usual_format(Path(path).suffix, lanes)
    output = output_for(take, Path(path), project=project, format=format, inputs=inputs, force=force)
    return export_to(
        output,
        take,
        lanes,
        project=project,
        format=format,
        start=start,
        stop=stop,
        progress=progress,
        warn=warn,
        **options,
    )


def output_for(
    take: Recording,
    path: Path,
    *,
    project: Project | None = None,
    format: str | None = None,
    inputs: Iterable[Path] = (),
    force: Force = False,
    command: str = "export",
) -> Output:
    """The output to which `command` exports lanes of `take`."""
    media = [Path(link.path) for link in project.media] if project else []
    protected = (*take.sources, *media, *inputs)
    refuse_to_overwrite(path, protected)
    chosen = format_for(path, format)
    # Exported motion that someone has marked since is a recording in its own right.
    is_in_use = _has_project if chosen.holds == "motion" else None
    return Output(path, f"{command} {chosen.name}", take.sources, protected, force, is_in_use=is_in_use)


def check_before_work(output: Output, take: Recording, format: str | None = None) -> None:
    """Raise whatever an export would raise about its named file."""
    chosen = format_for(output.path, format)
    if reason := chosen.unavailable(take, output.path.suffix.lower()):
        raise MocapError(reason)
    output.check_folder()
    if not chosen.names_its_files:
        output.check()


def export_to(
    output: Output,
    take: Recording,
    lanes: Lane | Sequence[Lane],
    *,
    project: Project | None = None,
    format: str | None = None,
    start: int | None = None,
    stop: int | None = None,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
    **options: object,
) -> list[Path]:
    """`export`, for a caller that has made its output beforehand."""
    chosen = format_for(output.path, format)
    lanes = [lanes] if isinstance(lanes, Lane) else lanes
    job = job_for(output, take, lanes, project, chosen, (start, stop), progress, warn, options)
    progress(0.0, "Exporting")
    written = chosen.writer(job)
    for message in stale_warnings(take, lanes):
        warn(message)
    return written


def job_for(
    output: Output,
    take: Recording,
    lanes: Sequence[Lane],
    project: Project | None,
    chosen: Format,
    rows: tuple[int | None, int | None],
    progress: Progress,
    warn: Callable[[str], None],
    options: Mapping[str, object],
) -> ExportJob:
    """What the format's writer is given, once all that can be checked beforehand has been."""
    known = {parameter.name for parameter in chosen.parameters}
    if unknown := [name for name, value in options.items() if name not in known and value is not None]:
        raise MocapError(f"The format {chosen.name} has no option {unknown[0]}.")
    limit = checked_rows(take, *rows)
    limited = lanes_within(lanes, limit)
    # Marks outside the range do not count: an export without any must not replace one that has some.
    by_people = any(lane.role == "expert" and lane.standing() for lane in limited)
    output = replace(output, holds_annotations=by_people and chosen.holds == "annotations")
    check_before_work(output, take, chosen.name)
    settings = chosen.settings(options)
    if limit and chosen.needs_lanes and not any(lane.standing() for lane in limited):
        warn("No mark or segment of these lanes lies in the range.")
    return ExportJob(take, limited, project or Project(), settings, output, progress, warn, limit, lanes)


def is_own_export(take: Recording, path: Path) -> bool:
    """Whether `path` is just as an export of `take` left it."""
    # One that holds annotations may replace any earlier export, so it knows of them all.
    return replace(output_for(take, path), holds_annotations=True).is_untouched()


def _has_project(path: Path) -> bool:
    return project_path(path).exists()
