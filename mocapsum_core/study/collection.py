"""Bringing back annotators' packs. It is safe to repeat, and in any order."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import xxhash
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.progress import Progress, silent
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.lanes import add_lane
from mocapsum_core.project.merge import descends_from, merge_lanes
from mocapsum_core.project.model import Item, Lane, Project
from mocapsum_core.project.store import ProjectFile, is_project
from mocapsum_core.study.entry import Entry, is_consensus, read_project, shared_vocabulary
from mocapsum_core.study.folder import Study
from mocapsum_core.study.ledger import TOKEN_PREFIX, Ledger, read_ledger, remembered, write_ledger
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.seals import is_untouched
from mocapsum_core.takes import StrPath


@dataclass
class _Changes:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def sentence(self) -> str:
        counted = ", ".join(f"{count} {what}" for what, count in self.counts.items() if count)
        return " ".join([f"{counted}." if counted else "No new marks.", *self.notes])


def collect(study: Study, returned: StrPath, progress: Progress = silent) -> Outcome:
    """Join the annotators' lanes in `returned` into the study: a pack, a folder of packs, or one project.

    The annotator's moves and deletions are followed. Where the owner changed the same mark meanwhile,
    both versions are kept and the outcome says so. Nothing in `returned` is changed.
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
    for done, path in enumerate(paths):
        name = path.relative_to(returned.parent).with_suffix("").as_posix()
        progress(done / len(paths), name)
        try:
            outcome.results[name] = _collect_one(study, path)
        except MocapError as error:
            outcome.problems[name] = str(error)
    study.refresh()
    return outcome


def _collect_one(study: Study, path: Path) -> str:
    theirs = ProjectFile(path).read() or Project()
    token, ledger = _ledger_of(study, theirs, path)
    entry = next((each for each in study.entries if each.name == ledger.take), None) or _same_take(
        study, theirs, path
    )
    file = ProjectFile(entry.project_file)
    saved = file.read()
    # A plain copy of the folder shares its history with the owner's own project.
    known = [*ledger.copies, remembered(saved.snapshot())] if saved and saved.revisions else ledger.copies
    if any(_holds_all_of(copy, theirs) for copy in known) or is_untouched(theirs, path):
        return "Nothing new."
    earlier = [copy for copy in known if descends_from(theirs, copy)]
    base = max(reversed(earlier), key=lambda copy: sum(copy.revisions.values()), default=Project())

    ours = saved or Project(options=structs.replace(theirs.options, skeleton=_skeleton(theirs, entry)))
    if not ours.take.length:
        ours.take = structs.replace(theirs.take, paths=tuple(map(str, entry.files)))
    before, changes = ours.snapshot(), _Changes()
    sent, came = follow_take(base, ours.take), follow_take(theirs, ours.take)
    for lane in came.lanes:
        if not is_consensus(lane) and (lane.role == "expert" or lane.edited):
            _join_lane(ours, sent.lane_by_id(lane.id), lane, ledger.annotator, changes)
    changes.notes += [
        f"The lane “{lane.name}” did not come back, and is kept."
        for lane in sent.lanes
        if lane.role == "expert" and lane.items and not came.lane_by_id(lane.id) and ours.lane_by_id(lane.id)
    ]
    ours.vocabulary = entry.labels_with(shared_vocabulary(ours.vocabulary, theirs.vocabulary))
    if ours != before:
        file.save(ours)
    # Written last: after a crash in between, the same return is joined again, which changes nothing.
    ledger.copies.append(remembered(theirs))
    write_ledger(study.folder, token, ledger)
    return changes.sentence()


def _skeleton(theirs: Project, entry: Entry) -> str | None:
    """The owner's skeleton, where the pack names its own copy."""
    skeleton = theirs.options.skeleton
    return entry.options.skeleton if skeleton and skeleton.lower().endswith(".asf") else skeleton


def _holds_all_of(copy: Project, theirs: Project) -> bool:
    """Whether `theirs` is `copy` again, or an older state of it."""
    if copy.revisions == theirs.revisions:
        return copy.lanes == theirs.lanes
    return descends_from(copy, theirs) and bool(theirs.revisions)


def _ledger_of(study: Study, theirs: Project, path: Path) -> tuple[str, Ledger]:
    for token in theirs.revisions:
        if token.startswith(TOKEN_PREFIX) and (ledger := read_ledger(study.folder, token)):
            return token, ledger
    # Not from one of this folder's packs: a copy of the folder, say. Its history starts here.
    name = _same_take(study, theirs, path).name
    token = "copy-" + xxhash.xxh3_64_hexdigest(f"{name}/{theirs.blind_for}".encode())
    return token, read_ledger(study.folder, token) or Ledger(name, theirs.blind_for, [])


def _same_take(study: Study, theirs: Project, path: Path) -> Entry:
    """The take with the same motion; those of the same file name are tried first."""
    names = {path.stem, *(Path(each).name for each in theirs.take.paths[:1])}
    for entry in sorted(study.entries, key=lambda each: each.files[0].name not in names):
        link = read_project(entry.project_file)[0].take
        if entry.files[0].name in names and link.content_hash != theirs.take.content_hash:
            link = study.open(entry).project.take
        if link.content_hash and link.content_hash == theirs.take.content_hash:
            return entry
    raise MocapError("No take of this study has the recording that this project was made on.")


def _join_lane(project: Project, base: Lane | None, theirs: Lane, annotator: str, changes: _Changes) -> None:
    ours = project.lane_by_id(theirs.id)
    if theirs == base or (ours is None and not (theirs.items or theirs.done)):
        return
    if theirs.role == "expert" and not theirs.author:
        theirs = structs.replace(theirs, author=annotator)
    if ours is None:
        _add_new_lane(project, theirs, annotator, changes)
        return
    was, mine = ({item.id: item for item in lane.items} if lane else {} for lane in (base, ours))
    both = {
        item.id: joined
        for item in theirs.items
        if item.id in was and item.id in mine and (joined := _joined_item(was[item.id], mine[item.id], item))
    }
    sides = [
        structs.replace(lane, **{lane.kind: [both.get(item.id, item) for item in lane.items]})
        for lane in (theirs, ours)
    ]
    # The annotator's side goes first and so keeps the ids, which their next return will go by.
    merged, *apart = merge_lanes(base, *sides)
    merged = structs.replace(merged, name=ours.name, hidden=ours.hidden, locked=ours.locked)
    project.lanes[project.lanes.index(ours)] = merged
    for lane in apart:
        add_lane(project, lane)[0].apply(project)
        changes.notes.append(
            f"Your segments in “{ours.name}” overlap theirs, and are kept in a lane of their own."
        )
    now, came = {item.id: item for item in merged.items}, {item.id for item in theirs.items}
    if theirs.role != "suggestions":
        changes.counts["new"] += len(came & now.keys() - mine.keys())
        changes.counts["changed"] += sum(now[key] != mine[key] for key in now.keys() & mine.keys())
        changes.counts["deleted"] += 0 if apart else len(mine.keys() - now.keys())
    if twins := sorted(now[key].start + project.take.first_frame for key in now.keys() - mine.keys() - came):
        frames = ", ".join(map(str, twins[:10]))
        changes.notes.append(
            f"You both changed {len(twins)} of the marks; yours are kept too, at frame {frames}."
        )


def _add_new_lane(project: Project, lane: Lane, annotator: str, changes: _Changes) -> None:
    if lane.role == "expert":
        changes.counts["new"] += len(lane.items)
    else:
        # What they accepted is in their own lane, so their suggestions are only a record of the review.
        name = f"{lane.name} ({annotator or 'collected'})"
        lane = structs.replace(lane, name=name, hidden=lane.role == "suggestions")
    edit, lane = add_lane(project, lane)
    edit.apply(project)
    if lane.role == "computed":
        changes.notes.append(f"Their corrections are in “{lane.name}”.")


def _joined_item(base: Item, ours: Item, theirs: Item) -> Item | None:
    """Both sides' changes in one item, as when one moved it and the other relabelled it; None on a clash."""
    if base in (ours, theirs):
        return None
    was = structs.asdict(base)
    mine, yours = (
        {key: value for key, value in structs.asdict(each).items() if value != was[key]}
        for each in (ours, theirs)
    )
    if any(yours.get(key, value) != value for key, value in mine.items()):
        return None
    joined = structs.replace(base, **mine | yours)
    return joined if joined.start < joined.stop else None  # type: ignore[attr-defined]
