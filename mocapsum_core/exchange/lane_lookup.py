"""Finding a take's lanes by name, in its project and in the annotation files beside it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import added_by_file, annotation_files
from mocapsum_core.exchange.importing import Imported, import_lanes
from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.names import name_key


@dataclass
class FoundLanes:
    lanes: list[Lane]
    files: list[Path] = field(default_factory=list)
    """The files that they were read from, which no output may replace."""
    warnings: list[str] = field(default_factory=list)
    label_names: dict[str, str] = field(default_factory=dict)
    """The full names that a file gave, by code."""

    def add(self, path: Path, lanes: list[Lane], label_names: dict[str, str]) -> None:
        self.lanes += lanes
        self.files.append(path)
        self.label_names |= label_names


def all_lanes(take: OpenTake, but_for: Iterable[Path] = ()) -> FoundLanes:
    """The project's open lanes and those of the annotation files. A file that cannot be read is an error."""
    found = FoundLanes(list(take.project.open_lanes()))
    left_out = {path.resolve() for path in but_for}
    for path in annotation_files(take.recording.sources):
        if path.resolve() not in left_out:
            added = added_by_file(take, path)
            found.add(path, added.lanes, added.label_names)
    return found


def lanes_of_any(take: OpenTake, names: Iterable[str]) -> FoundLanes:
    """Every lane whose name or author is one of `names`. A file that cannot be read gives a warning."""
    wanted = {name_key(name) for name in names}

    def among(lanes: list[Lane]) -> list[Lane]:
        return [lane for lane in lanes if wanted & {name_key(lane.name), name_key(lane.author)}]

    found = FoundLanes(among(take.project.open_lanes()))
    by_file, found.warnings = _readable_files(take)
    for path, added in by_file.items():
        if chosen := among(added.lanes):
            found.add(path, chosen, added.label_names)
    return found


def lanes_called(take: OpenTake, name: str) -> FoundLanes:
    """The project's lane of that name, or else all lanes of that name or author. Raises if there is none."""
    saved = take.project.open_lanes()
    if any(name_key(lane.name) == name_key(name) for lane in saved):
        return FoundLanes([take.project.lane_named(name)])
    found = lanes_of_any(take, [name]) if name else FoundLanes([])
    if found.lanes:
        return found
    by_file, problems = _readable_files(take)
    from_files = [lane for added in by_file.values() for lane in added.lanes]
    choice = ", ".join(repr(lane.name) for lane in (*saved, *from_files)) or "none"
    raise MocapError(" ".join([f"There is no lane {name!r}; this take's lanes are: {choice}.", *problems]))


def lanes_given(take: OpenTake, reference: str | Path) -> FoundLanes:
    """The lanes of an annotation file, or else the take's lanes of that name."""
    if not os.path.isfile(reference):  # noqa: PTH113 (a lane's name need not be a valid path)
        try:
            return lanes_called(take, str(reference))
        except MocapError as error:
            raise MocapError(f"There is no file {reference}, and t{str(error)[1:]}") from error
    imported = import_lanes(reference, take.recording, take.project)
    return FoundLanes(imported.lanes, [Path(reference)], imported.warnings, imported.label_names)


def _readable_files(take: OpenTake) -> tuple[dict[Path, Imported], list[str]]:
    """The lanes of each annotation file, and a sentence for each file that cannot be read."""
    by_file, problems = {}, []
    for path in annotation_files(take.recording.sources):
        try:
            by_file[path] = added_by_file(take, path)
        except MocapError as error:
            problems.append(f"{path.name} is left out: {error}")
    return by_file, problems
