"""Proposing one take's marks in the other takes of a study."""

from collections.abc import Iterable

from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import file_lanes
from mocapsum_core.matching.propagation import nothing_found, propagate
from mocapsum_core.project.lanes import land_result, replaceable
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import shared_vocabulary
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.study.search import source_entry
from mocapsum_core.takes import OpenTake, StrPath
from mocapsum_core.util.names import name_key
from mocapsum_core.util.progress import Progress, portion, silent


def propose_marks(
    study: Study,
    source: StrPath,
    takes: Iterable[str] = (),
    *,
    lane: str | None = None,
    mirrored: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """Look for one take's marks in the others, and save a lane of suggestions in each.

    A take in which nothing is found gets no lane, and its result says so. Suggestions that are being
    reviewed are kept.

    Parameters
    ----------
    source
        The take that has the marks.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    lane
        The source's lane or annotator; without it, its first annotated lane.
    mirrored
        Also find the marks with left and right exchanged.

    Returns
    -------
    Outcome
        For each take, how many suggestions it got.
    """
    origin = source_entry(study, source)
    marked = study.open(origin, portion(progress, 0, 0.05))
    examples = _examples(origin, marked, lane).standing()
    name = f"Proposed from {origin.name}"

    def propose(entry: Entry, share: Progress) -> str:
        take = study.open(entry, portion(share, 0, 0.4))
        project = take.project
        earlier = next((each for each in project.lanes if each.name == name and each.role != "expert"), None)
        if earlier and not replaceable(earlier):
            return "The earlier suggestions are being reviewed, and are kept."
        found = propagate(
            marked.recording,
            examples,
            target=take.recording,
            mirrored=mirrored,
            corrections=marked.project.corrections,
            target_corrections=project.corrections,
            progress=portion(share, 0.4, 1),
        )
        standing = len(found.standing())
        if not standing and earlier is None:
            return nothing_found(found, is_elsewhere=True)
        named = structs.replace(found, name=name, author=project.annotator)
        edit, _ = land_result(project, named, earlier)
        edit.apply(project)
        project.vocabulary = shared_vocabulary(project.vocabulary, marked.project.vocabulary)
        take.save()
        return f"{standing} suggestions." if standing else nothing_found(found, is_elsewhere=True)

    targets = [entry for entry in study.select(takes) if entry.name != origin.name]
    outcome = for_each(name, targets, propose, portion(progress, 0.05, 1))
    study.refresh()
    return outcome


def _examples(entry: Entry, take: OpenTake, name: str | None) -> Lane:
    lanes = [*take.project.open_lanes(), *file_lanes(take)]
    for lane in lanes:
        if lane.standing() and (
            name_key(name) in map(name_key, (lane.name, lane.author)) if name else lane.role == "expert"
        ):
            return lane
    raise MocapError(f"{entry.name} has no marks{f' in a lane {name!r}' if name else ''} to propose.")
