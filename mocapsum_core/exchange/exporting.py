"""The one call that writes any export."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.formats import FORMATS, Format
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.files import refuse_to_overwrite
from mocapsum_core.progress import Progress, silent
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording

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
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
    **options: object,
) -> list[Path]:
    """Write the standing items of `lanes`, and return the files written.

    `path`'s suffix picks the format unless `format` names one of `FORMATS`; `options` are its parameters.
    `project` supplies beats, media, vocabulary and corrections. Neither the take's own files nor
    `inputs` are ever overwritten. `warn` is told of anything that the format could not hold.
    """
    path, project = Path(path), project or Project()
    chosen = format_for(path, format)
    known = {parameter.name for parameter in chosen.parameters}
    if unknown := [name for name, value in options.items() if name not in known and value is not None]:
        raise MocapError(f"The format {chosen.name} has no option {unknown[0]}.")
    if reason := chosen.unavailable(take, path.suffix.lower()):
        raise MocapError(reason)
    protected = (*take.sources, *(Path(link.path) for link in project.media), *inputs)
    refuse_to_overwrite(path, protected)
    lanes = [lanes] if isinstance(lanes, Lane) else lanes
    job = ExportJob(take, lanes, path, project, chosen.settings(options), protected, progress, warn)
    module, function = chosen.writer.split(".")
    write: Callable[[ExportJob], list[Path]] = getattr(import_module(f"{__package__}.{module}"), function)
    progress(0.0, "Exporting")
    return write(job)
