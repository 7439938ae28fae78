"""Finding the takes of a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import ENDINGS, annotation_files
from mocapsum_core.project.encoding import SUFFIX
from mocapsum_core.project.fingerprint import file_signature
from mocapsum_core.project.locating import Located, Locator
from mocapsum_core.project.own_video import is_named_after, is_video
from mocapsum_core.project.places import is_project, project_path
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import looks_like_take, read_take
from mocapsum_core.study.entry import Entry, read_project, state_of
from mocapsum_core.study.record import STUDY_FILE, Record, read_record
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import content_key, stored
from mocapsum_core.util.progress import Progress, paced

OUTPUT_MARK = ".mocapsum-output"
"""A subfolder that holds this one is results, not more takes."""
MOST_FILES = 200_000


def find_entries(folder: Path, record: Record, options: LoadOptions, progress: Progress) -> list[Entry]:
    """The takes in `folder` and below it, and those elsewhere whose projects lie here, as after a batch."""
    paths = list(_files(folder, progress))
    locator = Locator(_content_hash, trust_names=True)
    groups = {folder / name: [folder / each for each in names] for names in record.groups for name in names}
    takes: dict[str, Located] = {}
    in_a_take: set[Path] = set()
    for path in paced(paths, progress, "Looking for takes"):
        is_ours = path.name.lower().endswith((*ENDINGS, STUDY_FILE, SUFFIX))
        if not is_ours and path not in in_a_take and looks_like_take(path):
            located = _locate(locator, path, groups.get(path, [path]))
            first = located.files[0] if located.files[0].is_relative_to(folder) else path
            takes[first.relative_to(folder).as_posix()] = located
            in_a_take.update(located.files)

    for path in _videos_alone(paths, list(takes.values())):
        located = _locate(locator, path, groups.get(path, [path]))
        if in_a_take.isdisjoint(located.files):
            takes[path.relative_to(folder).as_posix()] = located
            in_a_take.update(located.files)

    in_use = {place for each in takes.values() for place in (each.project, each.renamed_from, *each.copies)}
    for path in filter(is_project, paths):
        if path not in in_use:
            files = locator.files_of(path, read_project(path)[0])
            if files and files[0] not in in_a_take and all(map(Path.exists, files)):
                takes[path.relative_to(folder).with_suffix("").as_posix()] = Located(files, path)

    tagged_as = renamed_takes(record, {name: located.files[0] for name, located in takes.items()})
    entries = [
        _entry(name, tagged_as.get(name, name), located, record, options) for name, located in takes.items()
    ]
    return sorted(entries, key=lambda each: _as_people_sort(each.name))


def _videos_alone(paths: list[Path], takes: list[Located]) -> list[Path]:
    """Those that are neither attached to a take nor named like one, and those with marks of their own."""
    videos = [path for path in paths if is_video(path)]
    if not videos:
        return []
    attached = set()
    for place in filter(is_project, paths):
        project = read_project(place)[0]
        attached |= {link.path for link in project.media} - set(project.take.paths)
    motion: dict[Path, list[Path]] = defaultdict(list)
    for file in (file for take in takes for file in take.files):
        motion[file.parent].append(file)
    stems = {file.stem.lower() for files in motion.values() for file in files}

    def belongs_to_a_take(video: Path) -> bool:
        # `videos/dance.mp4` and `dance_cam1.mp4` were filmed beside the capture of `dance.c3d`.
        stem = video.stem.lower()
        beginnings = {stem, *(stem[: found.start()] for found in re.finditer("[ _.-]", stem))}
        is_named_alike = not stems.isdisjoint(beginnings)
        has_keypoints = any(is_named_after(file, video) for file in motion[video.parent])
        return str(video) in attached or is_named_alike or has_keypoints

    return [video for video in videos if project_path(video).exists() or not belongs_to_a_take(video)]


def _locate(locator: Locator, path: Path, group: list[Path]) -> Located:
    """A partner that the record names may have been renamed since, and its project then knows better."""
    if not all(map(Path.exists, group)) and len((located := locator.locate([path])).files) > 1:
        return located
    return locator.locate(group)


def renamed_takes(record: Record, first_files: dict[str, Path]) -> dict[str, str]:
    """For each take that was renamed after it was tagged, the name that its tags are kept under."""
    if not record.signatures:
        return {}
    now = {name: file_signature(path) for name, path in first_files.items()}
    left = {
        signature: name
        for name, signature in record.signatures.items()
        if signature and now.get(name) != signature
    }
    return {
        name: left[signature]
        for name, signature in now.items()
        if signature in left and record.signatures.get(name) != signature
    }


def _entry(name: str, tagged_as: str, located: Located, record: Record, options: LoadOptions) -> Entry:
    place = located.renamed_from or located.project
    project, problem = read_project(place)
    # Until the take is next saved, some of its marks may lie in its dancers' own projects.
    for copy in located.copies:
        project.lanes += [lane for lane in read_project(copy)[0].lanes if lane.role == "expert"]
    if missing := [path.name for path in located.files if not path.exists()]:
        problem = f"{missing[0]} is missing."
    annotations = annotation_files(located.files)
    tags = project.tags | record.tags.get(tagged_as, {})
    return Entry(
        name=name,
        files=located.files,
        project_file=place,
        tags={key: value for key, value in tags.items() if value},
        state=state_of(project, bool(annotations), problem),
        annotation_files=annotations,
        vocabulary=record.vocabulary,
        retired_labels=tuple(record.retired_labels),
        options=options,
    )


def _content_hash(files: tuple[Path, ...], options: LoadOptions) -> str:
    """Cached, so that only the first scan reads the recording."""

    def read_hash() -> dict[str, Array]:
        try:
            return {"hash": np.array(read_take(files, options).content_hash)}
        except MocapError:
            return {"hash": np.array("")}

    key = content_key("content hash", [file_signature(path) for path in files], options)
    return str(stored(key, read_hash)["hash"])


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
