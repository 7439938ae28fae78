"""What a reader must know before believing a comparison."""

from collections.abc import Sequence

from mocapsum_core.project.following import is_stale, outside_count
from mocapsum_core.project.model import Lane, TakeLink
from mocapsum_core.recording import Recording


def suggested_by(lane: Lane) -> list[str]:
    """For each standing item that an algorithm made or suggested, that algorithm's name."""
    return [item.source or lane.method for item in lane.standing() if item.origin in ("accepted", "computed")]


def own_output(reference: Lane, methods: set[str]) -> list[str]:
    """A warning for each of `methods` that would be scored against marks that it suggested."""
    sources = suggested_by(reference)
    return [
        f"{sources.count(method)} of the {len(reference.standing())} {reference.kind} in “{reference.name}” "
        f"came from {method}, which is scored against its own output: the figures flatter it."
        for method in sorted(methods)
        if method and method in sources
    ]


def shared_help(lanes: Sequence[Lane]) -> list[str]:
    """A warning if several of these annotators took marks from an algorithm, which makes them alike."""
    helped = [
        f"{lane.name} ({len(suggested_by(lane))} of {len(lane.standing())})"
        for lane in lanes
        if suggested_by(lane)
    ]
    if len(helped) < 2:
        return []
    return [f"{' and '.join(helped)} accepted suggestions, which flatters their agreement with each other."]


def cautions(take: Recording, reference: Lane, candidate: Lane) -> list[str]:
    if reference.id == candidate.id:
        return [f"“{reference.name}” is compared with itself.", *lane_cautions(take, reference)]
    found = own_output(reference, {*suggested_by(candidate), candidate.method})
    sources = suggested_by(reference)
    if sources and not found and reference.role == "expert":
        found.append(
            f"{len(sources)} of the {reference.kind} in “{reference.name}” were accepted from an algorithm's "
            "suggestions, which may favour algorithms like it."
        )
    if candidate.provenance and candidate.provenance.parameters.get("keep"):
        found.append(f"“{candidate.name}” was told to keep given marks, and earns nothing by matching those.")
    return [*found, *lane_cautions(take, reference), *lane_cautions(take, candidate)]


def lane_cautions(take: Recording, lane: Lane) -> list[str]:
    found = []
    if not lane.standing():
        found.append(f"“{lane.name}” is empty.")
    found += stale_warnings(take, [lane])
    if lane.role != "expert" and (lane.edited or any(item.verdict == "rejected" for item in lane.items)):
        found.append(f"“{lane.name}” was edited by a person, so its figures are not the method's alone.")
    return [*found, *outside_take([lane], len(take))]


def estimated_lengths(take: Recording) -> list[str]:
    if not take.is_flat:
        return []
    return ["The take is 2D keypoints, so its lengths are estimates and leave out depth."]


def stale_warnings(take: Recording, lanes: Sequence[Lane]) -> list[str]:
    link = TakeLink(content_hash=take.content_hash)
    return [
        f"“{lane.name}” is stale: the recording has changed, or is read differently, since it was computed."
        for lane in lanes
        if is_stale(lane, link)
    ]


def outside_take(lanes: Sequence[Lane], length: int) -> list[str]:
    return [
        f"{count} of the {lane.kind} in “{lane.name}” reach outside the take, which is not scored."
        for lane in lanes
        if (count := outside_count(lane, length))
    ]
