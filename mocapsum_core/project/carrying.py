"""Carrying another copy of a project onto the open take, which may be another export of the same capture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from mocapsum_core.body.description import SOLO
from mocapsum_core.body.names import letter
from mocapsum_core.project.following import follow_take, moved_project
from mocapsum_core.project.linking import Evidence, RowMap, clock_of, match_rows, with_earlier_export
from mocapsum_core.project.model import Item, Lane, Pairing, Project, TakeLink
from mocapsum_core.project.rereading import follow_reading
from mocapsum_core.project.video_rows import keypoints_to_frames
from mocapsum_core.recording import Recording


@dataclass(frozen=True)
class Carried:
    project: Project
    evidence: Evidence
    notice: str
    """Empty if the motion is as it was."""


def carry(project: Project, recording: Recording, link: TakeLink, old_files: Sequence[Path] = ()) -> Carried:
    """The project on `recording`, whose link is `link`.

    `old_files` are the project's own files under their present names. If the recording has them in another
    order, or with partners, the dancers are renamed to match.
    """
    project = follow_reading(project, recording, link)
    project = _onto_their_video(project, recording, link)
    old = project.take
    rows, evidence = match_rows(old, recording)
    if old.signatures and (old.signatures, old.length) == (link.signatures, link.length):
        # The same files, read with other options or parted from a partner.
        rows, evidence = RowMap(), "same take"
    if evidence == "motion":
        # What the link remembers of that export may have been a guess.
        others = (each for each in link.earlier if each.content_hash != old.content_hash)
        link = structs.replace(link, earlier=tuple(others))
    link = with_earlier_export(link, old, rows)
    carried = follow_take(project, link)
    files = [Path(path) for path in link.paths]
    regrouped = bool(old_files) and list(old_files) != files and set(old_files) <= set(files)
    if regrouped:
        carried = _with_dancers_renamed(carried, recording, [files.index(path) for path in old_files])
    unchanged = evidence == "same take" or (regrouped and old.length == link.length and rows == RowMap())
    return Carried(carried, evidence, "" if unchanged else _change_notice(old, link, rows, evidence))


def _onto_their_video(project: Project, recording: Recording, link: TakeLink) -> Project:
    """What was marked on keypoints alone goes to the very frames that those keypoints are given."""
    old = project.take
    if not (recording.video and old.signatures and old.signatures == link.signatures[:-1]):
        return project
    rows = keypoints_to_frames(clock_of(old), recording.clock)
    return moved_project(project, with_earlier_export(link, old, rows), rows) if rows else project


def _change_notice(old: TakeLink, new: TakeLink, rows: RowMap, evidence: Evidence) -> str:
    """A sentence on how marks were carried from one export of a take to another."""
    changes = []
    if rows.scale != 1:
        changes.append(f"it runs at {new.rate:g} Hz, not {old.rate:g}")
    if evidence == "motion" and rows.row(0):
        direction = "later" if rows.shift < 0 else "earlier"
        changes.append(f"it starts {abs(rows.shift) / new.rate:.2f} s {direction}")
    elif new.length != rows.row(old.length) and rows.scale == 1:
        changes.append(f"it has {new.length:,} frames, not {old.length:,}")
    kept = "their time" if rows.scale != 1 or rows.by_time else "their frame numbers"
    if evidence == "motion":
        outcome = "The marks stay on their poses."
    elif evidence == "none":
        outcome = (
            f"Where the marks belong in it cannot be known: they keep {kept}, and may lie on other poses."
        )
    else:
        outcome = f"The marks keep {kept}."
    detail = f" ({'; '.join(changes)})" if changes else ""
    return f"{_cause(old, new)}{detail}. {outcome}"


def _cause(old: TakeLink, new: TakeLink) -> str:
    if not old.signatures:
        # Release 0.1.0 kept nothing of the file's bytes, only a hash of what it read from them.
        return "This version of mocapsum reads the file differently, or it was edited after it was marked"
    if all(old.signatures) and old.signatures == new.signatures:
        return "The file is the same, but is read differently than when the marks were made"
    return "The recording has changed since the marks were made"


def _with_dancers_renamed(project: Project, recording: Recording, places: Sequence[int]) -> Project:
    """Unnamed dancers are lettered by their file's place, and the project's files are now at `places`."""
    dancers = [dancer.name for dancer in recording.body.dancers]
    if len(places) > 1:
        names = {letter(old): letter(new) for old, new in enumerate(places) if letter(new) in dancers}
    else:
        names = {SOLO: dancers[places[0]]} if places[0] < len(dancers) else {}

    def point(name: str) -> str:
        subject, _, bare = name.rpartition(":")
        renamed = f"{names.get(subject or SOLO, subject)}:{bare}"
        return renamed if renamed in recording.point_names else name

    def with_dancer(item: Item) -> Item:
        return structs.replace(item, dancer=names[item.dancer]) if item.dancer in names else item

    def with_dancers(lane: Lane) -> Lane:
        renamed = {name: list(map(with_dancer, getattr(lane, name))) for name in (lane.kind, "elected")}
        return structs.replace(lane, **renamed)

    def paired(pairing: Pairing) -> Pairing:
        to_dancer = pairing.to_dancer if pairing.other else names.get(pairing.to_dancer, pairing.to_dancer)
        return structs.replace(pairing, dancer=names.get(pairing.dancer, pairing.dancer), to_dancer=to_dancer)

    corrections = project.corrections
    swaps = [
        structs.replace(each, first=point(each.first), second=point(each.second))
        for each in corrections.swaps
    ]
    ignored = [structs.replace(each, point=point(each.point)) for each in corrections.ignored]
    return structs.replace(
        project,
        lanes=list(map(with_dancers, project.lanes)),
        pairings=tuple(map(paired, project.pairings)),
        corrections=structs.replace(corrections, swaps=tuple(swaps), ignored=tuple(ignored)),
    )
