"""Small takes and projects for tests of saving."""

import numpy as np

from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.items import place_mark
from mocapsum_core.project.lanes import own_lane
from mocapsum_core.project.model import Mark


def write_take(path, start=0, stop=200, seed=0):
    """Frames `start` to `stop` of one wandering take, numbered as the capture would number them."""
    steps = np.random.default_rng(seed).normal(0, 0.002, (1000, 4, 3))
    positions = (steps.cumsum(0) + np.linspace(0, 1.5, 4)[:, None] * (0, 0, 1))[start:stop]
    np.savez(path, positions=positions, rate=50, first_frame=start, up_axis="+Z")
    return path


def add_marks(take, *rows):
    lane = own_lane(take.project, "A", "marks", "Marks")
    if take.project.lane_by_id(lane.id) is None:
        InsertLane(lane).apply(take.project)
    for row in rows:
        place_mark(lane, Mark(row)).edit.apply(take.project)
    return take


def rows_of(project):
    return sorted(mark.index for lane in project.lanes for mark in lane.marks)
