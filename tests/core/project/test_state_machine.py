"""Random edits, undo, redo, save and reopen, against a model made of plain lists."""

import tempfile
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from mocapsum_core.project import items
from mocapsum_core.project.history import History
from mocapsum_core.project.lanes import move_lane
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.project.store import ProjectFile

LENGTH = 40
ROWS = st.integers(0, LENGTH - 1)
LABELS = st.sampled_from(["IP", "Συρτός", "=1+1", '<b>"'])
PLACES = st.integers(0, 1000)


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.file = ProjectFile(Path(self.folder.name, "take.mocapsum"))
        self.history = History(Project(lanes=[Lane(name="marks"), Lane(name="segments", kind="segments")]))
        self.model = {"marks": [], "frames": [None] * LENGTH, "order": ["marks", "segments"]}
        self.past, self.future, self.saved = [], [], None

    def teardown(self):
        self.folder.cleanup()

    def lane(self, name):
        return self.history.project.lane_named(name)

    def do(self, edit):
        self.past.append(deepcopy(self.model))
        self.future.clear()
        self.history.do(edit, "edit")

    def some(self, name, place):
        return self.lane(name).items[place % len(self.lane(name).items)]

    def paint(self, start, stop, label):
        self.model["frames"][start:stop] = [label] * (stop - start)

    @rule(row=ROWS, label=LABELS)
    def mark(self, row, label):
        if all(row != there for there, _ in self.model["marks"]):
            self.do(items.place_mark(self.lane("marks"), Mark(row, label=label)).edit)
            self.model["marks"].append((row, label))

    @precondition(lambda self: self.model["marks"])
    @rule(place=PLACES, shift=st.integers(-50, 50))
    def move_mark(self, place, shift):
        mark = self.some("marks", place)
        self.do(items.move(self.lane("marks"), [mark], shift, LENGTH).edit)
        self.model["marks"].remove((mark.index, mark.label))
        self.model["marks"].append((min(max(mark.index + shift, 0), LENGTH - 1), mark.label))

    @precondition(lambda self: self.model["marks"])
    @rule(place=PLACES)
    def delete_mark(self, place):
        mark = self.some("marks", place)
        self.do(items.replace_items(self.lane("marks"), [mark], []).edit)
        self.model["marks"].remove((mark.index, mark.label))

    @rule(one=ROWS, other=ROWS, label=LABELS)
    def draw(self, one, other, label):
        start, stop = min(one, other), max(one, other) + 1
        self.do(items.replace_items(self.lane("segments"), [], [Segment(start, stop, label=label)]).edit)
        self.paint(start, stop, label)

    @precondition(lambda self: any(self.model["frames"]))
    @rule(place=PLACES, row=ROWS)
    def move_segment(self, place, row):
        segment = self.some("segments", place)
        self.do(items.move(self.lane("segments"), [segment], row - segment.start, LENGTH).edit)
        size = segment.stop - segment.start
        self.paint(segment.start, segment.stop, None)
        self.paint(min(row, LENGTH - size), min(row + size, LENGTH), segment.label)

    @precondition(lambda self: any(self.model["frames"]))
    @rule(place=PLACES)
    def split(self, place):
        segment = self.some("segments", place)
        if segment.stop - segment.start > 1:
            self.do(items.split(self.lane("segments"), segment.start + 1).edit)

    @rule()
    def reorder(self):
        self.do(move_lane(self.history.project.lanes[0], 1))
        self.model["order"].reverse()

    @rule()
    def undo(self):
        self.history.undo()
        if self.past:
            self.future.append(self.model)
            self.model = self.past.pop()

    @rule()
    def redo(self):
        self.history.redo()
        if self.future:
            self.past.append(self.model)
            self.model = self.future.pop()

    @rule()
    def save(self):
        assert self.file.save(self.history.project) is None
        self.saved = deepcopy(self.model)

    @precondition(lambda self: self.saved)
    @rule()
    def reopen(self):
        self.file = ProjectFile(self.file.path)
        self.history, self.model, self.past, self.future = (
            History(self.file.read()),
            deepcopy(self.saved),
            [],
            [],
        )

    @invariant()
    def agrees(self):
        marks, segments = self.lane("marks").marks, self.lane("segments").segments
        assert sorted((mark.index, mark.label) for mark in marks) == sorted(self.model["marks"])
        assert all(left.index <= right.index for left, right in pairwise(marks))
        assert all(left.start < left.stop <= right.start for left, right in pairwise(segments))
        frames = [
            next((each.label for each in segments if each.start <= row < each.stop), None)
            for row in range(LENGTH)
        ]
        assert frames == self.model["frames"]
        assert [lane.name for lane in self.history.project.lanes] == self.model["order"]


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=60, stateful_step_count=50)
