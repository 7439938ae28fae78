"""Small generated studies, and annotators who edit them."""

from functools import cache

import numpy as np
from msgspec import structs

from mocapsum_core.demo.dance import make_demo
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import ChangeItems
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.places import project_path
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.takes import open_take

RATE, LENGTH = 50, 500


@cache
def dance(seed=0):
    return make_demo(seconds=LENGTH / RATE, rate=RATE, seed=seed, occlusion=False)


def write_take(path, seed=0, rows=slice(0, None), points=slice(None), first_frame=None):
    take = dance(seed).recording
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        path,
        positions=take.positions[rows, points],
        names=take.point_names[points],
        rate=RATE,
        up_axis="+Z",
        first_frame=rows.start if first_frame is None else first_frame,
    )
    return path


def make_folder(folder, names=("one", "two")):
    for seed, name in enumerate(names):
        write_take(folder / f"{name}.npz", seed)
    return folder


def marks_lane(*marks, name="Marks", **fields):
    """Each mark is a row, or (row, label)."""
    pairs = [mark if isinstance(mark, tuple) else (mark, "") for mark in marks]
    return Lane(name=name, marks=[Mark(int(row), label=label) for row, label in pairs], **fields)


def segments_lane(*segments, name="Segments", **fields):
    items = [Segment(start, stop, label=label) for start, stop, label in segments]
    return Lane(name=name, kind="segments", segments=items, **fields)


def add_lanes(path, *lanes):
    take = open_take(path)
    take.project.lanes += lanes
    take.save()


def annotate(path, author, add=(), change=None, delete=(), done=None):
    """Edit an author's lane as the window would. `change` maps a row to the fields that its mark gets."""
    take = open_take(path)
    lane = next(each for each in take.project.lanes if each.author == author)
    change = change or {}
    removed = [mark for mark in lane.marks if mark.index in (*change, *delete)]
    assert len(removed) == len(change) + len(delete)
    changed = [structs.replace(mark, **change[mark.index]) for mark in removed if mark.index in change]
    ChangeItems(lane.id, removed, [*changed, *marks_lane(*add).marks]).apply(take.project)
    lane.done = lane.done if done is None else done
    take.save()


def saved_project(path):
    return ProjectFile(project_path(path)).read()


def marks_by(path, author):
    lanes = [lane for lane in saved_project(path).lanes if lane.author == author]
    return [(mark.index, mark.label) for lane in lanes for mark in lane.standing()]


def work_in_this_process(monkeypatch):
    """Spares the tests that are not about workers the time to start them."""

    def run(work, entries, jobs):
        for entry in entries:
            try:
                yield entry, work(entry)
            except MocapError as error:
                yield entry, error

    monkeypatch.setattr("mocapsum_core.study.workers._on_this_machine", run)


def row_of(table, *words):
    """The one row of a table that holds all these words, by column."""
    (found,) = (record for record in table.records() if all(word in record.values() for word in words))
    return found
