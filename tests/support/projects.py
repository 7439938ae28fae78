"""Small takes and projects for tests of saving."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.items import place_mark
from mocapsum_core.project.lanes import own_lane
from mocapsum_core.project.model import Mark


def wandering(length=1000, seed=0):
    """Four points that drift smoothly, and never take the same pose twice."""
    steps = np.random.default_rng(seed).normal(0, 0.002, (length, 4, 3))
    drift = gaussian_filter1d(steps.cumsum(0), 4, axis=0)
    return drift + np.linspace(0, 1.5, 4)[:, None] * (0, 0, 1)


def write_take(path, start=0, stop=200, seed=0, first_frame=None):
    """Frames `start` to `stop` of one wandering take, by default under those numbers."""
    first_frame = start if first_frame is None else first_frame
    np.savez(path, positions=wandering(seed=seed)[start:stop], rate=50, first_frame=first_frame, up_axis="+Z")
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
