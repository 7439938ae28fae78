"""A pack: the takes, media, offsets and vocabulary for one annotator, and no one else's lanes."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.encoding import SUFFIX, encode
from mocapsum_core.project.generations import Generations
from mocapsum_core.project.lanes import own_lane
from mocapsum_core.project.model import Pack, Project
from mocapsum_core.readers.asf import find_skeleton
from mocapsum_core.readers.formats import FORMATS, frame_files
from mocapsum_core.readers.layout import remembered_layout
from mocapsum_core.study.entry import Entry, annotated_lanes
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.study.record import STUDY_FILE, Record, write_json
from mocapsum_core.takes import StrPath
from mocapsum_core.util.files import make_folder, write_bytes
from mocapsum_core.util.names import same_name
from mocapsum_core.util.progress import Progress, silent

BYTES_AT_ONCE = 1 << 22


def make_pack(
    study: Study,
    annotator: str,
    destination: StrPath,
    takes: Iterable[str] = (),
    *,
    blind: bool = True,
    progress: Progress = silent,
) -> Outcome:
    """Write a folder for one annotator, which opens by itself on another computer.

    Parameters
    ----------
    annotator
        The name that all their marks will carry. The pack holds no one else's lanes.
    destination
        A new or empty folder. It appears whole or not at all.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    blind
        Keep analysis off in each take until they have finished it.

    Returns
    -------
    Outcome
        Which takes were packed. Its `path` is the pack's folder.
    """
    annotator, destination = annotator.strip(), Path(destination).absolute()
    if not annotator:
        raise MocapError("A pack needs the annotator's name.")
    entries = study.select(takes)
    try:
        if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
            raise MocapError(f"{destination} exists and may hold someone's marks: choose a new folder.")
        make_folder(destination.parent)
        with TemporaryDirectory(prefix=".mocapsum-", dir=destination.parent) as scratch:
            packer = _Packer(study, annotator, Path(scratch, "pack"), blind)
            outcome = for_each(f"Pack for {annotator}", entries, packer.add, progress)
            if not outcome.results:
                raise MocapError(f"No take could be packed. {next(iter(outcome.problems.values()))}")
            write_json(packer.folder / STUDY_FILE, packer.record)
            if destination.exists():
                destination.rmdir()
            packer.folder.rename(destination)
        for place in packer.projects:
            Generations(destination / place).start_afresh()
    except OSError as error:
        raise MocapError(f"Cannot write {destination}: {error.strerror or error}.") from error
    outcome.path = destination
    return outcome


class _Packer:
    def __init__(self, study: Study, annotator: str, folder: Path, blind: bool) -> None:
        self.study, self.annotator, self.folder, self.blind = study, annotator, folder, blind
        self.record = Record(annotator=annotator, vocabulary=study.record.vocabulary)
        self.projects: list[Path] = []
        self._copies: dict[Path, Path] = {}

    def add(self, entry: Entry, progress: Progress) -> str:
        take = self.study.open(entry, progress)
        owners = take.project
        beside = (self.folder / entry.name).parent
        files = [self._copy(path, beside, progress) for path in take.recording.sources]
        layout = owners.options.layout or remembered_layout(take.recording.point_names)
        options = structs.replace(owners.options, layout=layout)
        for path in (each for each in entry.files if each.suffix.lower() == ".amc"):
            self._copy(find_skeleton(path, options.skeleton), beside, progress)
        if options.skeleton_file:
            skeleton = self._copy(Path(options.skeleton_file), beside, progress)
            options = structs.replace(options, skeleton=str(skeleton))
        missing = [Path(link.path).name for link in owners.media if not Path(link.path).is_file()]
        media = [
            structs.replace(link, path=str(self._copy(Path(link.path), self.folder / "media", progress)))
            for link in owners.media
            if Path(link.path).is_file()
        ]
        own_lanes = [lane for lane in annotated_lanes(owners) if same_name(lane.author, self.annotator)]
        project = Project(
            take=structs.replace(owners.take, paths=tuple(map(str, files))),
            options=options,
            corrections=owners.corrections,
            vocabulary=owners.vocabulary,
            media=tuple(media),
            beats=owners.beats,
            tags=owners.tags,
            blind_for=self.annotator if self.blind else "",
            pack=Pack(self.annotator, entry.name),
            lanes=list(own_lanes),
        )
        lane = own_lane(project, self.annotator, "marks", self.annotator)
        if project.lane_by_id(lane.id) is None:
            project.lanes.insert(0, lane)
        place = files[0].with_name(files[0].name + SUFFIX)
        # The lanes take their history along, from which collecting tells what each side changed.
        sent = take.file.version.on_take(owners.take).with_lanes(own_lanes).edited_to(project)
        write_bytes(place, encode(sent, place))
        self.projects.append(place.relative_to(self.folder))
        if len(files) > 1:
            self.record.groups.append([path.relative_to(self.folder).as_posix() for path in files])
        return f"Packed without {', '.join(missing)}, which cannot be found." if missing else "Packed."

    def _copy(self, source: Path, folder: Path, progress: Progress) -> Path:
        """Copy a file once, to its place within the study if it has one, or else into `folder`."""
        source = Path(os.path.abspath(source))  # noqa: PTH100
        if source not in self._copies:
            within = source.is_relative_to(self.study.folder)
            target = self.folder / source.relative_to(self.study.folder) if within else folder / source.name
            while target.exists():
                target = target.parent / str(len(self._copies)) / target.name
            _copy_file(source, target, progress)
            if source.is_file() and (known := FORMATS.get(source.suffix.lower())):
                for part in known.files_beside(source):
                    _copy_file(part, target.parent / part.relative_to(source.parent), progress)
            self._copies[source] = target
        return self._copies[source]


def _copy_file(source: Path, target: Path, progress: Progress) -> None:
    """In pieces, so that the copy of a long video can be cancelled. A take may be a folder of frames."""
    if source.is_dir():
        for frame in frame_files(source):
            _copy_file(frame, target / frame.name, progress)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    size = source.stat().st_size
    with source.open("rb") as reading, target.open("wb") as writing:
        while chunk := reading.read(BYTES_AT_ONCE):
            writing.write(chunk)
            progress(min(writing.tell() / size, 1), f"Copying {source.name}")
