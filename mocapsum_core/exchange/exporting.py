"""The one call that writes any export."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.evaluation.cautions import stale_warnings
from mocapsum_core.exchange.formats import FORMATS, Format
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.project.places import project_path
from mocapsum_core.recording import Recording
from mocapsum_core.util.outputs import Force, Output, refuse_to_overwrite
from mocapsum_core.util.progress import Progress, silent

__all__ = ["FORMATS", "Format", "export", "format_for"]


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


def export(
    take: Recording,
    lanes: Lane | Sequence[Lane],
    path: str | os.PathLike[str],
    *,
    project: Project | None = None,
    format: str | None = None,
    inputs: Iterable[Path] = (),
    force: Force = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
    **options: object,
) -> list[Path]:
    """Write the standing items of `lanes`, and return the files written.

    `path`'s suffix picks the format unless `format` names one of `FORMATS`; `options` are its parameters.
    `project` supplies beats, media, vocabulary and corrections. Neither the take's own files nor
    `inputs` are ever overwritten. Any other file is replaced only if it is the untouched result of the same
    export, or with `force`. `warn` is told of stale lanes, and of anything that the format could not hold.
    """
    output = output_for(take, Path(path), project=project, format=format, inputs=inputs, force=force)
    return export_to(
        output, take, lanes, project=project, format=format, progress=progress, warn=warn, **options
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
    is_in_use = _has_project if chosen.group == "Motion" else None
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
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
    **options: object,
) -> list[Path]:
    """`export`, for a caller that has made its output beforehand."""
    chosen = format_for(output.path, format)
    known = {parameter.name for parameter in chosen.parameters}
    if unknown := [name for name, value in options.items() if name not in known and value is not None]:
        raise MocapError(f"The format {chosen.name} has no option {unknown[0]}.")
    lanes = [lanes] if isinstance(lanes, Lane) else lanes
    by_people = any(lane.role == "expert" and lane.standing() for lane in lanes)
    output = replace(output, holds_annotations=by_people and chosen.group == "Annotations")
    check_before_work(output, take, format)
    settings = chosen.settings(options)
    job = ExportJob(take, lanes, output.path, project or Project(), settings, output, progress, warn)
    module, function = chosen.writer.split(".")
    write: Callable[[ExportJob], list[Path]] = getattr(import_module(f"{__package__}.{module}"), function)
    progress(0.0, "Exporting")
    written = write(job)
    for message in stale_warnings(take, lanes):
        warn(message)
    return written


def is_own_export(take: Recording, path: Path) -> bool:
    """Whether `path` is just as an export of `take` left it."""
    # One that holds annotations may replace any earlier export, so it knows of them all.
    return replace(output_for(take, path), holds_annotations=True).is_untouched()


def _has_project(path: Path) -> bool:
    return project_path(path).exists()
