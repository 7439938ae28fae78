"""Bringing back annotators' packs. It is safe to repeat, and in any order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.project.carrying import carry
from mocapsum_core.project.fingerprint import file_signature
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.headings import saved_at
from mocapsum_core.project.linking import are_exports_of_one_take, match_rows
from mocapsum_core.project.merge import merge_edits
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.project.opening import with_fingerprint
from mocapsum_core.project.places import is_project, project_path
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.versions import Version, includes
from mocapsum_core.project.vocabulary import shared_vocabulary
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.ledger import Ledger, copy_of, ledger_path, read_ledger
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.record import write_json
from mocapsum_core.takes import StrPath
from mocapsum_core.util.progress import Progress, silent

NOTHING_NEW = "Nothing new."


def collect(study: Study, returned: StrPath, progress: Progress = silent) -> Outcome:
    """Join the annotators' lanes into the study's projects.

    Their moves and deletions are followed. Where the owner changed the same mark meanwhile, both versions
    are kept and the outcome says so.

    Parameters
    ----------
    returned
        A pack, a folder of packs, a copy of the study's folder, or one project. Nothing in it is changed.

    Returns
    -------
    Outcome
        For each returned project, what was joined, or why it could not be.
    """
    returned = Path(returned).absolute()
    own = {entry.project_file.resolve() for entry in study.entries}
    found = sorted(returned.rglob("*")) if returned.is_dir() else [returned]
    paths = [path for path in found if is_project(path) and path.is_file() and not path.name.startswith(".")]
    paths = [path for path in paths if path.resolve() not in own]
    if not paths:
        raise MocapError(
            f"There are no returned projects in {returned}; a zipped pack must be unzipped first."
        )
    outcome = Outcome("Collected")
    signature_of = cache(file_signature)
    for done, path in enumerate(paths):
        name = path.relative_to(returned.parent).with_suffix("").as_posix()
        progress(done / len(paths), name)
        try:
            outcome.results[name] = _collect_one(study, path, signature_of)
        except MocapError as error:
            outcome.problems[name] = str(error)
    study.refresh()
    return outcome


@dataclass
class _Target:
    """The study's project that a return goes into."""

    file: ProjectFile
    project: Project
    recording: Recording | None = None
    """Read only where the take may have changed since the pack was made."""


def _collect_one(study: Study, path: Path, signature_of: Callable[[Path], str]) -> str:
    file = ProjectFile(path)
    theirs = file.read() or Project()
    returned = file.version
    ledger_file = ledger_path(study.folder, returned)
    ledger = read_ledger(ledger_file) if ledger_file else None
    sent = ledger or theirs.pack
    target = _find_target(study, returned, sent.take if sent else "", signature_of)
    before, known = target.project.snapshot(), target.file.version.ancestry

    theirs, notice = _onto_target(theirs, target)
    came = ledger.with_logins_replaced(theirs.lanes) if ledger else theirs.lanes
    came = [lane for lane in came if _is_collected(lane, before)]
    offered = Version(structs.replace(theirs, take=before.take), returned.ancestry).with_lanes(came)
    if ledger:
        after = structs.replace(target.project, take=theirs.take)
        after.lanes = _joined_by_ledger(ledger, returned, came, after)
    else:
        # The annotator's side keeps the ids in a clash, since their next return goes by them.
        after = target.file.join(target.project, offered, other_first=True)
    notes = _put_in_place(after, before, came, ledger.annotator if ledger else theirs.annotator)
    labels = tuple(label for label in theirs.vocabulary if label.code not in study.record.retired_labels)
    after.vocabulary = shared_vocabulary(before.vocabulary, labels)

    has_new_history = not ledger and not known.descends_from(offered.ancestry)
    if after != before or has_new_history or target.file.has_recovered_work:
        target.file.save(after)
    if ledger and ledger_file and (copy := copy_of(returned)) not in ledger.copies:
        # Written last: after a crash in between, the same return is joined again, which changes nothing.
        write_json(ledger_file, structs.replace(ledger, copies=[*ledger.copies, copy]))
    if notice and after.lanes != before.lanes:
        notes.append(notice)
    return " ".join([_changes(before, after, came), *notes, *_lanes_not_returned(before, returned)])


def _find_target(
    study: Study, returned: Version, sent_as: str, signature_of: Callable[[Path], str]
) -> _Target:
    """The take with the same motion, or else the one that the pack was made of, which has changed since."""
    theirs, link = returned.project, returned.project.take
    their_signatures = link.signatures or tuple(signature_of(Path(each)) for each in link.paths)

    def has_their_files(entry: Entry) -> bool:
        """It may have been given a partner since the pack was made."""
        if not (their_signatures and all(their_signatures)):
            return False
        return set(their_signatures) <= set(map(signature_of, entry.files))

    namesakes = _namesakes(study, theirs, sent_as)
    for entry in filter(has_their_files, chain(namesakes, study.entries)):
        same_files = tuple(map(signature_of, entry.files)) == link.signatures
        unchanged = _unchanged_target(entry, theirs) if same_files else None
        return unchanged or _opened_target(study, entry, theirs)

    changed = []
    for entry in namesakes:
        _lend_fingerprint(theirs, entry)
        target = _opened_target(study, entry, theirs)
        if are_exports_of_one_take(link, target.project.take):
            return target
        if target.recording and match_rows(link, target.recording)[1] == "motion":
            return target
        changed.append(target)
    for entry in study.entries:
        saved = None if entry in namesakes else saved_at(entry.project_file)
        if saved and are_exports_of_one_take(link, saved.heading.take):
            return _opened_target(study, entry, theirs)
    for target in changed:
        if sent_as or returned.ancestry.is_related_to(target.file.version.ancestry):
            return target
    raise MocapError("No take of this study has the recording that this project was made on.")


def _namesakes(study: Study, theirs: Project, sent_as: str) -> list[Entry]:
    """The takes that have the name under which the pack was sent, or else a file name of the return's."""
    if sent_as:
        sent_file = study.folder / sent_as
        return [each for each in study.entries if each.name == sent_as or sent_file in each.files[1:]]
    names = {Path(each).name for each in theirs.take.paths}
    return [each for each in study.entries if each.files[0].name in names]


def _lend_fingerprint(theirs: Project, entry: Entry) -> None:
    """A format 1 project cannot find a crop by itself, but the pack still holds the take as it was."""
    saved = saved_at(entry.project_file)
    if saved and not saved.heading.take.fingerprint:
        file = ProjectFile(entry.project_file)
        file.read()
        their_files = [Path(each) for each in theirs.take.paths]
        file.remember(with_fingerprint(theirs, their_files, read_take).take)


def _unchanged_target(entry: Entry, theirs: Project) -> _Target | None:
    """The project of a take whose files are those of the pack, unless it was last saved on others."""
    if entry.project_file != project_path(entry.files[0]):
        return None
    file = ProjectFile(entry.project_file)
    link = structs.replace(theirs.take, paths=tuple(map(str, entry.files)))
    project = file.read() or Project(take=link, options=_options_for(entry, theirs))
    is_current = structs.replace(project.take, earlier=link.earlier) == link
    return _Target(file, project) if is_current else None


def _opened_target(study: Study, entry: Entry, theirs: Project) -> _Target:
    options = entry.options if entry.project_file.exists() else _options_for(entry, theirs)
    take = study.open(replace(entry, options=options))
    return _Target(take.file, take.project, take.recording)


def _options_for(entry: Entry, theirs: Project) -> LoadOptions:
    """A take without a project is read as the pack was, but not with the pack's own copy of a skeleton."""
    if theirs.options.skeleton_file:
        return structs.replace(theirs.options, skeleton=entry.options.skeleton)
    return theirs.options


def _onto_target(theirs: Project, target: _Target) -> tuple[Project, str]:
    """The returned project on the rows of the study's take, and a sentence if that take has changed."""
    link = target.project.take
    if target.recording is None:
        return follow_take(theirs, link), ""
    their_files = [Path(each) for each in theirs.take.paths]
    if theirs.take.content_hash != link.content_hash:
        theirs = with_fingerprint(theirs, their_files, read_take)
    by_name = {each.name: each for each in target.recording.sources}
    carried = carry(theirs, target.recording, link, [by_name.get(each.name, each) for each in their_files])
    return carried.project, carried.notice


def _is_collected(lane: Lane, ours: Project) -> bool:
    """People's work: their own lanes, unless those are new and empty, and computed lanes that they edited."""
    if lane.is_consensus or not (lane.role == "expert" or lane.edited):
        return False
    return bool(lane.items or lane.done or ours.lane_by_id(lane.id))


def _joined_by_ledger(ledger: Ledger, returned: Version, came: list[Lane], ours: Project) -> list[Lane]:
    copies = ledger.held_by(ours)
    if any(includes(copy.revisions, returned.ancestry.settings.seen) for copy in copies[1:]):
        return ours.lanes
    # A lane that only one side has was not deleted by the other.
    shared = {lane.id for lane in came} & {lane.id for lane in ours.lanes}
    base = [lane for lane in ledger.ancestor(copies, returned, ours.take) if lane.id in shared]
    return merge_edits(*(Project(take=ours.take, lanes=lanes) for lanes in (base, came, ours.lanes))).lanes


def _put_in_place(project: Project, before: Project, came: list[Lane], annotator: str) -> list[str]:
    """Keep the owner's names and order of lanes, and name and sign the new ones. Returns what to say."""
    joined, returned = {lane.id: lane for lane in project.lanes}, {lane.id: lane for lane in came}
    project.lanes = [
        structs.replace(joined.pop(lane.id), name=lane.name, hidden=lane.hidden, locked=lane.locked)
        for lane in before.lanes
        if lane.id in joined
    ]
    notes = []
    for lane in joined.values():
        name = returned[lane.id].name if lane.id in returned else lane.name
        if lane.id in returned and lane.role != "expert":
            # What they accepted is in their own lane, so their suggestions are only a record of the review.
            lane.hidden = lane.role == "suggestions"
            name = f"{name} ({annotator or 'collected'})"
        lane.name = project.free_lane_name(name)
        if lane.role == "expert" and not lane.author:
            lane.author = annotator
        project.lanes.append(lane)
        if lane.id not in returned:
            notes.append(f"What you changed clashes with theirs, and is kept in “{lane.name}”.")
        elif lane.role == "computed":
            notes.append(f"Their corrections are in “{lane.name}”.")
    return notes


def _changes(before: Project, after: Project, came: list[Lane]) -> str:
    if before.lanes == after.lanes:
        return NOTHING_NEW
    counts = {"new": 0, "changed": 0, "deleted": 0}
    twins = []
    for theirs in came:
        old, new = (project.lane_by_id(theirs.id) for project in (before, after))
        if new is None or theirs.role == "suggestions" or (old is None and theirs.role != "expert"):
            continue
        was, now = ({item.id: item for item in lane.items} if lane else {} for lane in (old, new))
        returned = {item.id for item in theirs.items}
        counts["new"] += len(now.keys() & returned - was.keys())
        counts["changed"] += sum(now[key] != was[key] for key in now.keys() & was.keys())
        counts["deleted"] += len(was.keys() - now.keys())
        twins += [now[key].start + after.take.first_frame for key in now.keys() - was.keys() - returned]
    counted = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    sentences = [f"{counted}." if counted else "No new marks."]
    if twins:
        frames = ", ".join(map(str, sorted(twins)[:10]))
        sentences.append(
            f"You both changed {len(twins)} of the marks; yours are kept too, at frame {frames}."
        )
    return " ".join(sentences)


def _lanes_not_returned(ours: Project, returned: Version) -> list[str]:
    """The lanes that the annotator had and deleted."""
    deleted = returned.ancestry.lanes.keys() - {lane.id for lane in returned.project.lanes}
    return [
        f"The lane “{lane.name}” did not come back, and is kept."
        for lane in ours.lanes
        if lane.id in deleted and lane.role == "expert" and lane.items
    ]
