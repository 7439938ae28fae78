"""Edits to whole lanes."""

import xxhash
from msgspec import json, structs

from mocapsum_core.project.edits import Edit, InsertLane, RemoveLane, SetLane, Together
from mocapsum_core.project.model import LEARNED, Kind, Lane, Project, Provenance, new_id
from mocapsum_core.util.names import same_name


def is_own(lane: Lane, author: str) -> bool:
    return lane.role == "expert" and (not lane.author or same_name(lane.author, author))


def own_lane_id(author: str, kind: str) -> str:
    return xxhash.xxh3_64_hexdigest(f"{author}/{kind}".encode())


def own_lane(project: Project, author: str, kind: Kind, name: str) -> Lane:
    """The author's first lane of a kind, or a new one that is not in the project yet."""
    for lane in project.open_lanes():
        if lane.role == "expert" and same_name(lane.author, author) and lane.kind == kind:
            return lane
    # Two windows that each make this lane then make the same one, and their saves join.
    lane_id = own_lane_id(author, kind)
    if any(same_name(lane.name, name) for lane in project.lanes):
        name = f"{name} ({author})"
    return Lane(
        name=project.free_lane_name(name),
        kind=kind,
        author=author,
        id=new_id() if project.lane_by_id(lane_id) else lane_id,
    )


def add_lane(project: Project, lane: Lane) -> tuple[Edit, Lane]:
    """Add a lane under a name and an id that are free."""
    lane_id = new_id() if project.lane_by_id(lane.id) else lane.id
    lane = structs.replace(lane, name=project.free_lane_name(lane.name), id=lane_id)
    return InsertLane(lane), lane


def without_items_elsewhere(lane: Lane, project: Project) -> Lane:
    """Another copy's lane, less the items that were already brought into other lanes of `project`."""
    elsewhere = {item.id for other in project.lanes if other.id != lane.id for item in other.items}
    return lane.with_items(item for item in lane.items if item.id not in elsewhere)


def run_key(lane: Lane) -> bytes:
    """Tells apart the runs that a lane has held, though not the counts of one run."""
    made = lane.provenance or Provenance("")
    settings = {name: value for name, value in made.parameters.items() if name not in ("count", "patterns")}
    return json.encode((made.method, settings), order="sorted")


def replaceable(lane: Lane) -> bool:
    is_touched = lane.edited or lane.locked or any(item.verdict for item in lane.items)
    return lane.role != "expert" and not is_touched


def earlier_run(project: Project, made: Lane) -> Lane | None:
    """The lane that a new run replaces: one by the same method, which the user has left as it was."""
    for lane in project.lanes:
        if (
            lane.role == made.role
            and replaceable(lane)
            and (lane.kind, lane.method) == (made.kind, made.method)
        ):
            # Giving a lane a name of one's own is a way of keeping it.
            without = structs.replace(project, lanes=[each for each in project.lanes if each is not lane])
            if lane.name == without.free_lane_name(made.name):
                return lane
    return None


def kept_suggestions(project: Project, kind: Kind) -> Lane | None:
    """Learned suggestions that a person has begun to review, or has locked. The take then gets no others."""
    learned = (lane for lane in project.lanes if (lane.method, lane.kind) == (LEARNED, kind))
    return next((lane for lane in learned if not replaceable(lane)), None)


def land_result(project: Project, result: Lane, over: Lane | None) -> tuple[Edit, Lane]:
    """Put a new run in place of the lane `over`, unless a person has touched that; also where it lands."""
    if over is not None and replaceable(over):
        fields = ("marks", "segments", "substates", "provenance", "threshold")
        changes = {name: getattr(result, name) for name in fields}
        return SetLane(over.id, changes | {"hidden": False}), over
    return add_lane(project, result)


def move_lane(lane: Lane, position: int) -> Edit:
    return Together([RemoveLane(lane.id), InsertLane(lane, position)])
