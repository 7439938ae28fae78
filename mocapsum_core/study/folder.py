"""A study: the takes of a folder with their states, tags, groups and one vocabulary."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.fingerprint import file_signature
from mocapsum_core.project.model import Project
from mocapsum_core.project.places import project_path
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.vocabulary import Label, check_vocabulary
from mocapsum_core.readers.loading import read_take
from mocapsum_core.study.entry import Entry, State, state_of
from mocapsum_core.study.naming import groups_like, tags_in_name
from mocapsum_core.study.record import Record, read_record, record_path, write_json
from mocapsum_core.study.scanning import OUTPUT_MARK, find_entries, renamed_takes
from mocapsum_core.takes import OpenTake, Reader, StrPath, open_take
from mocapsum_core.util.files import make_folder
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.table import Table


class Study(Shown):
    """The takes in a folder and below it, with their states, tags, groups and one vocabulary.

    Opening a study writes nothing, and every change to it is saved at once.

    Parameters
    ----------
    folder
        Its groups, tags and vocabulary are kept there, in `mocapsum-study.json`.
    options
        Supplies what the files do not say, such as their rate, for every take.

    Attributes
    ----------
    entries
        The takes, each with its `name`, `files`, `tags` and `state`. `select` picks among them.
    """

    def __init__(
        self,
        folder: StrPath,
        options: LoadOptions | None = None,
        progress: Progress = silent,
        reader: Reader = read_take,
    ) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 (resolve follows links)
        if not self.folder.is_dir():
            raise MocapError(f"There is no folder {folder}.")
        self._options, self._reader = options or LoadOptions(), reader
        self.refresh(progress)

    def __repr__(self) -> str:
        return f"<Study of {len(self.entries)} takes in {self.folder}>"

    def refresh(self, progress: Progress = silent) -> None:
        self.record = read_record(self.folder)
        self.entries = find_entries(self.folder, self.record, self._options, progress)

    def open(self, entry: Entry, progress: Progress = silent) -> OpenTake:
        return entry.open(progress, self._reader)

    @public_method
    def select(self, patterns: Iterable[StrPath] = ()) -> list[Entry]:
        """The takes given by name, path, wildcard or `tag=value`, in that order; all without any."""
        if not self.entries:
            raise MocapError(f"There are no takes in {self.folder}.")
        chosen: dict[str, Entry] = {}
        for pattern in patterns:
            chosen |= {each.name: each for each in self._matching(os.fspath(pattern))}
        return list(chosen.values()) or list(self.entries)

    def _matching(self, pattern: str) -> list[Entry]:
        """A name comes before a path, and that before a wildcard or a tag."""
        paths = {self.folder / pattern, Path(pattern).absolute()}
        tag, _, value = pattern.partition("=")
        found = (
            [each for each in self.entries if each.name == pattern]
            or [each for each in self.entries if not paths.isdisjoint(each.files)]
            or [
                each
                for each in self.entries
                if fnmatchcase(each.name, pattern) or each.tags.get(tag) == value
            ]
        )
        if not found:
            raise MocapError(f"No take in {self.folder} matches {pattern!r}.")
        return found

    @public_method
    def entry_of(self, path: StrPath) -> Entry | None:
        """The take that a recording or project belongs to."""
        path = Path(path).absolute()
        return next((each for each in self.entries if path == each.project_file or path in each.files), None)

    @property
    def tag_names(self) -> list[str]:
        return sorted({name for entry in self.entries for name in entry.tags})

    @property
    def most_doubtful(self) -> Entry | None:
        """The take whose review would teach a model of the annotators' marking most."""
        doubtful = [entry for entry in self.entries if entry.state.doubt > 0]
        return max(doubtful, key=lambda entry: entry.state.doubt, default=None)

    @property
    def input_files(self) -> tuple[Path, ...]:
        """What no output may overwrite."""
        return tuple(path for entry in self.entries for path in (*entry.files, *entry.annotation_files))

    def table(self) -> Table:
        """Each take with its state and tags."""
        names = self.tag_names
        rows = [
            [entry.title, *_state_words(entry.state), *(entry.tags.get(name, "") for name in names)]
            for entry in self.entries
        ]
        columns = ["Take", "Analysed", "Annotated by", "Reviewed", *names]
        notes = [f"{entry.name}: {entry.state.problem}" for entry in self.entries if entry.state.problem]
        if doubtful := self.most_doubtful:
            notes.append(f"Reviewing {doubtful.name} would teach the model of your marking most.")
        title = f"{self.folder.name}: {len(rows)} takes"
        counts = [
            [entry.title, *_state_counts(entry.state), *(entry.tags.get(name) for name in names)]
            for entry in self.entries
        ]
        counted = ["Take", "Analysed", "Annotators", "Finished", "Reviewed", "To review", *names]
        return Table(title, columns, rows, "\n".join(notes), "Takes", as_data=Table(title, counted, counts))

    @public_method
    def tag(self, takes: Iterable[str], tags: Mapping[str, str]) -> None:
        """Set tags on the takes that `select` finds; an empty value removes one."""
        self._set_tags({entry.name: tags for entry in self.select(takes)})

    @public_method
    def tag_from_names(self, template: str, takes: Iterable[str] = ()) -> int:
        """Read tags from file names, as with `{dance}_{performer}_*`. Returns how many takes fitted."""
        found = {
            entry.name: tags for entry in self.select(takes) if (tags := tags_in_name(template, entry.name))
        }
        if not found:
            raise MocapError(f"No take's name fits {template!r}.")
        self._set_tags(found)
        return len(found)

    @public_method
    def groups_like(self, takes: Iterable[str]) -> list[list[str]]:
        """The given files as a group, and then all others whose names differ in the same way."""
        example = self._file_names(self.select(takes))
        if len(example) < 2:
            raise MocapError("A group needs the files of at least two dancers.")
        others = [each.name for each in self.entries if len(each.files) == 1 and each.name not in example]
        return [example, *groups_like(example, others)]

    @public_method
    def group(self, takes: Iterable[str], alike: bool = False) -> list[list[str]]:
        """Make several files one take, and with `alike` all that are named like them. Returns the groups."""
        groups = self.groups_like(takes)
        if not alike:
            groups = groups[:1]
        self._regroup(groups)
        return groups

    @public_method
    def ungroup(self, takes: Iterable[str]) -> None:
        """Make each file a take again. The marks stay with the first."""
        self._regroup([[name] for name in self._file_names(self.select(takes))])

    def set_vocabulary(self, labels: Iterable[Label], update_projects: bool = True) -> None:
        """The labels of every take. Without `update_projects`, a take gets them when the study opens it."""
        labels = tuple(labels)
        check_vocabulary(labels)
        with self._changing() as record:
            known = {*record.retired_labels, *(label.code for label in record.vocabulary)}
            record.vocabulary = labels
            record.retired_labels = sorted(known - {label.code for label in labels})
        retired = tuple(record.retired_labels)
        self.entries = [replace(entry, vocabulary=labels, retired_labels=retired) for entry in self.entries]
        if not update_projects:
            return
        for entry in self.entries:
            file = ProjectFile(entry.project_file)
            project = None if entry.state.problem else file.read()
            if project and project.vocabulary != (vocabulary := entry.labels_with(project.vocabulary)):
                file.save(structs.replace(project, vocabulary=vocabulary))

    def note_project(self, entry: Entry, project: Project) -> None:
        """Take a take's state from its project as that is in memory."""
        state = state_of(project, bool(entry.annotation_files), "")
        self.entries = [
            replace(each, state=state) if each.name == entry.name else each for each in self.entries
        ]

    def output_folder(self, folder: StrPath) -> Path:
        """Make a folder for results, marked so that they are never mistaken for more takes."""
        folder = Path(os.path.abspath(folder))  # noqa: PTH100
        inside = folder != self.folder and folder.is_relative_to(self.folder)
        if inside and any(path.is_relative_to(folder) for entry in self.entries for path in entry.files):
            raise MocapError(f"{folder} holds takes of this study: choose another folder for the results.")
        make_folder(folder / OUTPUT_MARK)
        return folder

    def _file_names(self, entries: Sequence[Entry]) -> list[str]:
        paths = [path for entry in entries for path in entry.files]
        if outside := [path for path in paths if not path.is_relative_to(self.folder)]:
            raise MocapError(
                f"{outside[0].name} is not in this folder: group files in the folder they are in."
            )
        return [path.relative_to(self.folder).as_posix() for path in paths]

    def _set_tags(self, changes: Mapping[str, Mapping[str, str]]) -> None:
        if not all(key.strip() for tags in changes.values() for key in tags):
            raise MocapError("A tag needs a name, as in dance=Sirtos.")
        with self._changing() as record:
            # A renamed take's tags are entered under its present name.
            earlier_names = renamed_takes(record, {entry.name: entry.files[0] for entry in self.entries})
            record.tags |= {name: dict(record.tags.get(old, {})) for name, old in earlier_names.items()}
            for old in earlier_names.values():
                record.signatures.pop(old, None)
            for name, tags in changes.items():
                record.tags.setdefault(name, {}).update(
                    {key.strip(): text.strip() for key, text in tags.items()}
                )
            for entry in self.entries:
                if entry.name in changes or entry.name in earlier_names:
                    record.signatures[entry.name] = file_signature(entry.files[0])
        for number, entry in enumerate(self.entries):
            tags = entry.tags | record.tags.get(entry.name, {})
            self.entries[number] = replace(entry, tags={key: value for key, value in tags.items() if value})

    def _regroup(self, groups: list[list[str]]) -> None:
        for names in groups:
            self._relink([self.folder / name for name in names])
        moved = {name for names in groups for name in names}
        with self._changing() as record:
            record.groups = [names for names in record.groups if moved.isdisjoint(names)]
            record.groups += [names for names in groups if len(names) > 1]
        self.refresh()

    def _relink(self, files: list[Path]) -> None:
        """Make the projects of `files`, where there are any, those of one take of just these files."""
        first = ProjectFile(project_path(files[0]))
        if len(files) > 1:
            if any(project_path(path).exists() for path in files):
                open_take(*files, options=self._options, reader=self._reader).save()
        elif project := first.read():
            link = project.take
            alone = structs.replace(link, paths=(str(files[0]),), signatures=link.signatures[:1])
            first.save(structs.replace(project, take=alone))

    @contextmanager
    def _changing(self) -> Iterator[Record]:
        # Read again, so that what another window or a command has changed meanwhile is kept.
        record = read_record(self.folder)
        yield record
        write_json(record_path(self.folder), record)
        self.record = record


def _state_counts(state: State) -> tuple[str, int, int, int, int]:
    """`_state_words` as data."""
    finished = sum(state.annotators.values())
    return _state_words(state)[0] or "no", len(state.annotators), finished, state.reviewed, state.to_review


def _state_words(state: State) -> tuple[str, str, str]:
    """The take's cells in the columns Analysed, Annotated by and Reviewed."""
    analysed = "yes" if state.analysed else ""
    if state.stale:
        analysed = "stale"
    annotators = ", ".join(f"{name} (done)" if done else name for name, done in state.annotators.items())
    reviewed = "yes" if state.reviewed else ""
    if state.to_review:
        reviewed = f"{state.to_review} to go"
    return analysed, annotators, reviewed
