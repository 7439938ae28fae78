"""Two copies of a folder and a pack, edited, copied over each other, packed and collected in any order.

The model is the set of edits that each copy has heard of. Every edit writes a row or a label that was never
used before, so what a copy must show follows from that set alone.
"""

import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, count, pairwise
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

import mocapsum_core as ms
from mocapsum_core.project import items
from mocapsum_core.project.lanes import land_result, own_lane
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from support.projects import add_marks, write_take

FOLDERS = st.sampled_from(["here", "there"])
COPIES = st.sampled_from(["here", "there", "pack"])
PLACES = st.integers(0, 9)
PROJECT = "walk.npz.mocapsum"


@dataclass(frozen=True, eq=False)
class Event:
    mark: str
    """The mark's note, which its twins share."""
    field: str
    old: object
    new: object
    after: frozenset
    """The events that its copy had heard of."""


def marks_lane(take):
    return own_lane(take.project, "A", "marks", "Marks")


def clash(first, second):
    concurrent = first not in second.after and second not in first.after
    whole_mark = {first.field, second.field} & {"deleted", "restored"}
    return concurrent and (first.field == second.field or bool(whole_mark))


class Copies(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.root = Path(self.scratch.name)
        self.fresh = count(1)
        (self.root / "here").mkdir()
        add_marks(ms.open_take(write_take(self.root / "here/walk.npz"))).save()
        self.heard = {"here": set()}
        self.window = None
        self.kept = []
        self.add("here")
        self.add("here")
        self.analyse("here")
        shutil.copytree(self.root / "here", self.root / "there")
        self.heard["there"] = set(self.heard["here"])
        self.check("there")
        self.make_pack("here")

    def teardown(self):
        self.scratch.cleanup()

    def take(self, copy):
        """The folder "here" may be open in a window, which looks at its file now and then."""
        if copy != "here" or self.window is None:
            return ms.open_take(self.root / copy / "walk.npz")
        self.window.project = self.window.file.refresh(self.window.project) or self.window.project
        return self.window

    def edit(self, copy, place, field):
        take = self.take(copy)
        lane = marks_lane(take)
        if not lane.marks:
            return
        mark, value = lane.marks[place % len(lane.marks)], next(self.fresh)
        if field == "deleted":
            change, old, new = items.replace_items(lane, [mark], []), mark.index, None
        elif field == "index":
            change, old, new = items.amend(lane, [mark], index=value), mark.index, value
        else:
            change, old, new = items.amend(lane, [mark], label=str(value)), mark.label, str(value)
        change.edit.apply(take.project)
        take.save()
        self.note(copy, mark.note, field, old, new)

    def note(self, copy, *what):
        self.heard[copy].add(Event(*what, frozenset(self.heard[copy])))
        self.check(copy)

    @rule(copy=COPIES)
    def add(self, copy):
        take, row = self.take(copy), next(self.fresh)
        lane = marks_lane(take)
        items.replace_items(lane, [], [Mark(row, note=f"mark {row}")]).edit.apply(take.project)
        take.save()
        self.note(copy, f"mark {row}", "index", None, row)

    @rule(copy=COPIES, place=PLACES, field=st.sampled_from(["index", "label", "deleted"]))
    def change(self, copy, place, field):
        self.edit(copy, place, field)

    @rule(copy=COPIES, place=PLACES)
    def delete_and_undo(self, copy, place):
        take = self.take(copy)
        lane = marks_lane(take)
        if not lane.marks:
            return
        mark = lane.marks[place % len(lane.marks)]
        undo = items.replace_items(lane, [mark], []).edit.apply(take.project)
        take.save()
        undo.apply(take.project)
        take.save()
        self.note(copy, mark.note, "restored", None, None)

    @rule(copy=COPIES, place=PLACES)
    def draw_segment(self, copy, place):
        """Into a free stretch, though it may lie over a segment of another copy."""
        take, name = self.take(copy), f"segment {next(self.fresh)}"
        lane = own_lane(take.project, "A", "segments", "Steps")
        segment = Segment(10 * place, 10 * place + 15, label=name)
        if lane.between(segment.start, segment.stop):
            return
        if take.project.lane_by_id(lane.id) is None:
            take.project.lanes.append(lane)
        items.replace_items(lane, [], [segment]).edit.apply(take.project)
        take.save()
        self.note(copy, name, "drawn", None, None)

    @rule(copy=FOLDERS)
    def analyse(self, copy):
        take = self.take(copy)
        keys = [Mark(row, origin="computed") for row in (10, 20, 30)]
        result = Lane(name="Key frames", role="computed", provenance=Provenance("auto"), marks=keys)
        earlier = next((lane for lane in take.project.lanes if lane.role == "computed"), None)
        land_result(take.project, result, earlier)[0].apply(take.project)
        take.save()

    @rule(source=COPIES, folder=FOLDERS)
    def copy_over(self, source, folder):
        if source != folder:
            self.take(source).save()
            shutil.copy(self.root / source / PROJECT, self.root / folder)
            self.heard[folder] |= self.heard[source]
            self.check(folder)

    @rule(owner=FOLDERS)
    def make_pack(self, owner):
        shutil.rmtree(self.root / "pack", ignore_errors=True)
        lane = marks_lane(self.take(owner))
        ms.make_pack(ms.Study(self.root / owner), "A", self.root / "pack", blind=False)
        # An empty lane is not sent, and the pack then knows nothing of the marks that it once held.
        self.heard["pack"] = {event for event in self.heard[owner] if lane.marks or event.field == "drawn"}
        self.check("pack")

    @rule(owner=FOLDERS, source=COPIES)
    def collect(self, owner, source):
        if source != owner:
            self.take(source).save()
            assert not ms.collect(ms.Study(self.root / owner), self.root / source).problems
            self.heard[owner] |= self.heard[source]
            self.check(owner)

    @rule()
    def open_or_close_the_window(self):
        self.window = None if self.window else self.take("here")

    @rule(copy=FOLDERS)
    def keep_a_copy(self, copy):
        self.take(copy).save()
        self.kept.append(((self.root / copy / PROJECT).read_bytes(), frozenset(self.heard[copy])))

    @precondition(lambda self: self.kept)
    @rule(folder=FOLDERS, place=PLACES)
    def put_back_a_kept_copy(self, folder, place):
        content, heard = self.kept[place % len(self.kept)]
        (self.root / folder / PROJECT).write_bytes(content)
        self.heard[folder] |= heard
        self.check(folder)

    def check(self, copy):
        project = self.take(copy).project
        marks = [mark for lane in project.lanes if lane.author == "A" for mark in lane.marks]
        drawn = {event.mark for event in self.heard[copy] if event.field == "drawn"}
        assert Counter(each.label for lane in project.lanes for each in lane.segments) == Counter(drawn)
        for lane in project.lanes:
            assert all(left.stop <= right.start for left, right in pairwise(lane.segments))
        for name in ({event.mark for event in self.heard[copy]} - drawn) | {mark.note for mark in marks}:
            events = [event for event in self.heard[copy] if event.mark == name]
            written = {event.new for event in events if event.field == "index"}
            standing = written - {event.old for event in events if event.field != "label"}
            shown = [mark for mark in marks if mark.note == name]
            assert standing <= {mark.index for mark in shown} <= written
            if not any(clash(*pair) for pair in combinations(events, 2)):
                labels = [event.new for event in events if event.field == "label"]
                label = max(labels, key=int, default="")
                assert [(mark.index, mark.label) for mark in shown] == [(row, label) for row in standing]
        keys = Counter(mark.index for lane in project.lanes if lane.role == "computed" for mark in lane.marks)
        assert keys == ({} if copy == "pack" else {10: 1, 20: 1, 30: 1}) or not self.heard.get("there")


TestCopies = Copies.TestCase
TestCopies.settings = settings(max_examples=25, stateful_step_count=25)
