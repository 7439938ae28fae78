"""`NAME.marks.csv` and `NAME.segments.csv` beside a take, which count as lanes of that take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import same_name

if TYPE_CHECKING:
    from mocapsum_core.exchange.importing import Imported

ENDINGS = (".marks.csv", ".segments.csv")
FILE_ANNOTATOR = "Annotation file"
"""The author of a file's lane, where the file names none."""


def annotation_files(take_files: Sequence[Path]) -> tuple[Path, ...]:
    """The annotation files that lie beside any of a take's files."""
    candidates = (path.with_name(path.stem + ending) for path in take_files for ending in ENDINGS)
    return tuple(path for path in dict.fromkeys(candidates) if path.is_file())


def file_lanes(take: OpenTake) -> list[Lane]:
    """The lanes of the annotation files beside the take, unless the project has imported them already."""
    paths = annotation_files(take.recording.sources)
    return [lane for path in paths for lane in added_by_file(take, path).lanes]


def added_by_file(take: OpenTake, path: Path) -> "Imported":
    """The lanes that one of the take's annotation files adds to it, and their labels' full names."""
    # These load every format, which the first window need not wait for.
    from mocapsum_core.exchange.exporting import is_own_export
    from mocapsum_core.exchange.importing import Imported, import_lanes

    project = take.project
    saved_names = {lane.name for lane in project.lanes if lane.author == FILE_ANNOTATOR}
    if project.is_blind or path.stem in saved_names:
        return Imported([], [])
    imported = import_lanes(path, take.recording, project)
    found = imported.lanes
    is_export = is_own_export(take.recording, path)
    # Several lanes are several people's work, unless they are those of the dancers, as BORIS's subjects are.
    is_one_persons = len(found) == 1 or any(map(_is_named_after_dancer, found))
    lanes = []
    for lane in found:
        if lane.items and not any(_stands_for(saved, lane, is_export) for saved in project.lanes):
            lane.author = lane.author or (FILE_ANNOTATOR if is_one_persons else lane.name)
            lanes.append(lane)
    # Once its lanes are in the project, a label that was taken out of the vocabulary stays out.
    return Imported(lanes, [], imported.label_names if lanes else {})


def _is_named_after_dancer(lane: Lane) -> bool:
    return bool(lane.items) and all(same_name(item.dancer, lane.name) for item in lane.items)


def _stands_for(saved: Lane, from_file: Lane, is_known_export: bool) -> bool:
    """Whether a file's lane was imported into a saved lane, or exported from it.

    The saved lane may have been corrected since. Unless the export is on record, most of it must be alike.
    """
    is_namesake = saved.kind == from_file.kind and same_name(saved.name, from_file.name)
    is_authors_export = is_known_export and same_name(saved.author, from_file.author)
    if is_namesake and is_authors_export:
        return True
    may_be_export = is_namesake or is_authors_export
    known = {(item.start, item.stop) for item in saved.items if may_be_export or item.origin == "imported"}
    places = {(item.start, item.stop) for item in from_file.items}
    return len(places & known) > len(places) / 2
