"""What a search needs of each take, kept in the disk cache so that the next one reads no recording."""

from collections.abc import Iterator
from pathlib import Path

from mocapsum_core.matching.performance import Performance
from mocapsum_core.project.places import project_path
from mocapsum_core.readers.formats import FORMATS
from mocapsum_core.readers.table_layout import remembered_folder
from mocapsum_core.study.checksums import file_digest
from mocapsum_core.study.entry import Entry, read_project
from mocapsum_core.study.folder import Study
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import content_key, stored
from mocapsum_core.util.folders import data_folder
from mocapsum_core.util.progress import Progress, portion

LAYOUT_VERSION = 2
"""Of `Performance.to_arrays`."""


def performance_of(study: Study, entry: Entry, progress: Progress) -> Performance:
    """The take as its saved project has it read and corrected. Refuses one that is being annotated blind."""
    # A dancer's own project may say how the files of a couple are to be read.
    project_files = dict.fromkeys([entry.project_file, *map(project_path, entry.files)])
    projects = [read_project(path) for path in project_files]
    projects[0][0].refuse_if_blind()

    def describe() -> dict[str, Array]:
        take = study.open(entry, portion(progress, 0, 0.4))
        stage = portion(progress, 0.4, 1)
        return Performance.of(take.recording, take.project.corrections, stage).to_arrays()

    # Corrections follow the motion from the export that they were made on, so that counts too.
    settings = [
        (project.options, project.corrections, project.take.content_hash, problem)
        for project, problem in projects
    ]
    skeletons = [
        each.skeleton_file for each in (entry.options, *(project.options for project, _ in projects))
    ]
    files = [*_files_read(entry), *(Path(name) for name in skeletons if name)]
    key = content_key(
        "performance",
        LAYOUT_VERSION,
        entry.options,
        settings,
        [(path.name, file_digest(path)) for path in files],
    )
    return Performance.from_arrays(stored(key, describe))


def _files_read(entry: Entry) -> Iterator[Path]:
    """The recording's files, those that they need beside them, and the layouts that are remembered."""
    for path in entry.files:
        yield from sorted(path.glob("*")) if path.is_dir() else [path]
        if path.suffix.lower() == ".amc":
            yield from sorted(path.parent.glob("*.[aA][sS][fF]"))
        if known := FORMATS.get(path.suffix.lower()):
            yield from known.files_beside(path)
    yield from sorted(data_folder().glob("layouts/*.json"))
    yield from sorted(remembered_folder().glob("*.txt"))
