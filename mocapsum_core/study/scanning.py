"""Finding the takes of a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import ENDINGS, annotation_files
from mocapsum_core.pacing import paced
from mocapsum_core.progress import Progress
from mocapsum_core.project.encoding import SUFFIX
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import is_project, project_path
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.study.entry import Entry, read_project, state_of
from mocapsum_core.study.record import STUDY_FILE, Record, read_record
from mocapsum_core.takes import linked_files

OUTPUT_MARK = ".mocapsum-output"
"""A subfolder that holds this one is results, not more takes."""
MOST_FILES = 200_000


def find_entries(folder: Path, record: Record, options: LoadOptions, progress: Progress) -> list[Entry]:
    """The takes in `folder` and below it, and those elsewhere whose projects lie here, as after a batch."""
    paths = list(_files(folder, progress))
    takes: dict[Path, tuple[Path, Project, str]] = {}
    for path in paced(paths, progress, "Looking for takes"):
        is_ours = path.name.lower().endswith((*ENDINGS, STUDY_FILE, SUFFIX))
        if not is_ours and looks_like_take(path):
            takes[path] = (place := project_path(path), *read_project(place))

    groups = {path: tuple(map(Path, project.take.paths)) for path, (_, project, _) in takes.items()}
    groups = {path: (path, *files[1:]) for path, files in groups.items() if len(files) > 1}
    for names in filter(None, record.groups):
        files = tuple(folder / name for name in names)
        groups = {first: others for first, others in groups.items() if first not in files} | {files[0]: files}
    groups = {first: files for first, files in groups.items() if first in takes}
    # Of two projects that each name the other's file as a partner, the first stands.
    partners: set[Path] = set()
    for first, files in groups.items():
        partners.update(() if first in partners else files[1:])

    def entry(name: str, files: tuple[Path, ...], place: Path, project: Project, problem: str) -> Entry:
        annotations = annotation_files(files)
        tags = {key: value for key, value in (project.tags | record.tags.get(name, {})).items() if value}
        if missing := [path.name for path in files if not path.exists()]:
            problem = f"{missing[0]} is missing."
        state = state_of(project, bool(annotations), problem)
        return Entry(
            name,
            files,
            place,
            tags,
            state,
            annotations,
            record.vocabulary,
            (*record.retired_labels,),
            options,
        )

    entries = [
        entry(path.relative_to(folder).as_posix(), groups.get(path, (path,)), *found)
        for path, found in takes.items()
        if path not in partners
    ]
    for path in filter(is_project, paths):
        if path.with_suffix("") not in takes:
            project, problem = read_project(path)
            with suppress(MocapError):
                files = tuple(linked_files(project, path))
                if files[0] not in takes:
                    name = path.relative_to(folder).with_suffix("").as_posix()
                    entries.append(entry(name, files, path, project, problem))
    return sorted(entries, key=lambda each: _as_people_sort(each.name))


def _files(folder: Path, progress: Progress) -> Iterator[Path]:
    count = 0
    for parent, subfolders, names in os.walk(folder):
        progress(0.0, "Looking for takes")
        subfolders[:] = sorted(name for name in subfolders if _may_hold_takes(Path(parent, name)))
        if (count := count + len(names)) > MOST_FILES:
            raise MocapError(f"{folder} holds over {MOST_FILES:,} files: choose the study's own folder.")
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _may_hold_takes(subfolder: Path) -> bool:
    try:
        if subfolder.name.startswith((".", "__MACOSX")) or (subfolder / OUTPUT_MARK).exists():
            return False
        return not ((subfolder / STUDY_FILE).exists() and read_record(subfolder).annotator)
    except OSError:
        return False


def _as_people_sort(name: str) -> list[tuple[str, int]]:
    """Puts take 2 before take 10."""
    return [
        (text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", name.casefold())
    ]
