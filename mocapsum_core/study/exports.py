"""Exporting every take of a study at once."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export, format_for
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.lane_lookup import all_lanes, lanes_of_any
from mocapsum_core.project.vocabulary import with_names
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.workers import Workers
from mocapsum_core.takes import StrPath
from mocapsum_core.util.files import make_folder
from mocapsum_core.util.methods import passes_settings_to
from mocapsum_core.util.outputs import Force
from mocapsum_core.util.progress import Progress, silent


@passes_settings_to(export, FORMATS.values())
def export_all(
    study: Study,
    out_dir: StrPath,
    takes: Iterable[str] = (),
    *,
    format: str = "csv",
    suffix: str | None = None,
    lanes: Sequence[str] = (),
    jobs: int | None = None,
    force: Force = False,
    progress: Progress = silent,
    **options: Any,
) -> Outcome:
    """Export each take to a file named after it.

    Parameters
    ----------
    out_dir
        Any folder but the study's own.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    format
        The name of a format of `export`, or a suffix such as "pdf".
    suffix
        Chooses among the suffixes of a named format.
    lanes
        Names of lanes or annotators; without any, all the lanes that are shown.
    jobs
        How many takes to work on at once; by default one a core.
    force
        Replace files other than a take's own untouched export.
    **options
        The format's own, as for `export`, such as `cleaned`.

    Returns
    -------
    Outcome
        For each take, what was written, or why it could not be. Its `path` is the folder.
    """
    suffix = suffix or (FORMATS[format].suffixes[0] if format in FORMATS else format)
    suffix = "." + suffix.lstrip(".")
    named = format if format in FORMATS else None
    format_for(Path(f"each{suffix}"), named).settings(options)
    entries = study.select(takes)
    if Path(out_dir).resolve() == study.folder.resolve():
        raise MocapError("Exports could be mistaken for takes in the study's own folder: choose another.")
    folder = study.output_folder(out_dir)
    work = partial(_export_take, folder, suffix, lanes, {"format": named, "force": force, **options})
    results, errors = Workers(jobs).run(work, entries, progress)
    outcome = Outcome("Export", results, path=folder)
    outcome.note_failures(errors)
    return outcome


def _export_take(
    folder: Path, suffix: str, names: Sequence[str], options: dict[str, Any], entry: Entry
) -> str:
    take = entry.open()
    found = lanes_of_any(take, names) if names else all_lanes(take)
    lanes = [lane for lane in found.lanes if lane.standing() and (names or not lane.hidden)]
    notes = found.warnings
    path = folder / (entry.name + suffix)
    if not lanes and format_for(path, options["format"]).needs_lanes:
        return " ".join(["Nothing to export.", *notes])
    take.project.vocabulary = with_names(take.project.vocabulary, found.label_names)
    make_folder(path.parent)
    inputs = (entry.project_file, *entry.annotation_files)
    written = export(
        take.recording, lanes, path, project=take.project, inputs=inputs, warn=notes.append, **options
    )
    what = written[0].name if len(written) == 1 else f"{len(written)} files"
    return " ".join([f"Wrote {what}.", *notes])
