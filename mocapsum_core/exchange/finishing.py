"""Saying that a lane is finished, so that it covers the whole take, or reopening it."""

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.lane_lookup import all_lanes, lanes_called
from mocapsum_core.project.edits import InsertLane, SetLane
from mocapsum_core.project.model import Lane
from mocapsum_core.takes import OpenTake


def finish_lanes(take: OpenTake, name: str | None, done: bool = True) -> list[Lane]:
    """Finish or reopen the lane of that name, or all of that annotator's, and save the project.

    Without a name it is the only lane that a person made. A lane of an annotation file joins the project,
    as it does with a first edit in the window.
    """
    lanes = _meant(take, name)
    changed = [lane for lane in lanes if lane.done != done]
    for lane in changed:
        if take.project.lane_by_id(lane.id) is None:
            InsertLane(lane).apply(take.project)
        SetLane(lane.id, {"done": done}).apply(take.project)
    if changed:
        take.save()
    return lanes


def _meant(take: OpenTake, name: str | None) -> list[Lane]:
    found = (all_lanes(take) if name is None else lanes_called(take, name)).lanes
    by_hand = [lane for lane in found if lane.role == "expert"]
    if name is not None:
        # An annotator is also the author of the computed lanes that they asked for.
        return by_hand or found
    if len(by_hand) != 1:
        names = ", ".join(repr(lane.name) for lane in found) or "none"
        raise MocapError(f"Say which lane with --lane; this take's lanes are: {names}.")
    return by_hand
