"""Copies that were edited apart, and meet through a sync tool while no window is open."""

import json
import shutil

import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.project import items
from mocapsum_core.project.lanes import land_result
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from support.projects import add_marks, write_take

PROJECT = "walk.npz.mocapsum"
KEYS = [50, 150, 250]


def analyse(take, rows=KEYS, seed=0):
    made = Provenance("auto", {"seed": seed})
    result = Lane(name="Key frames", role="computed", provenance=made, marks=[Mark(row) for row in rows])
    earlier = next((lane for lane in take.project.lanes if lane.role == "computed"), None)
    land_result(take.project, result, earlier)[0].apply(take.project)
    return take


def change(take, row, lane="Marks", **fields):
    """Without fields, the mark is deleted."""
    lane = take.project.lane_named(lane)
    marks = lane.between(row, row + 1)
    made = items.amend(lane, marks, **fields) if fields else items.replace_items(lane, marks, [])
    made.edit.apply(take.project)
    return take


def contents(take):
    return {lane.name: [item.start for item in lane.items] for lane in take.project.lanes}


@pytest.fixture
def copies(tmp_path):
    (tmp_path / "here").mkdir()
    take = add_marks(ms.open_take(write_take(tmp_path / "here/walk.npz", stop=600)), 100, 200, 300)
    analyse(take).save()
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    return ms.open_take(tmp_path / "here/walk.npz"), ms.open_take(tmp_path / "there/walk.npz")


def synced(here, there, name=PROJECT):
    here.save()
    there.save()
    shutil.copy(there.file.path, here.file.path.with_name(name))
    return ms.open_take(here.recording.sources[0])


@pytest.mark.parametrize(
    "name", [PROJECT, "walk.npz (conflicted copy 2027-01-02).mocapsum", "walk.npz.sync-conflict-1.mocapsum"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_each_sides_changes_since_they_parted_are_made(copies, name, order):
    here, there = copies[::order]
    analyse(change(change(copies[0], 100), 200, index=203))
    add_marks(copies[1], 500)
    assert contents(synced(here, there, name)) == {"Marks": [203, 300, 500], "Key frames": KEYS}


def test_a_window_that_is_open_joins_them_alike(copies):
    here, there = copies
    analyse(change(change(here, 100), 200, index=203))
    synced(here, add_marks(there, 500))
    here.project = here.file.refresh(here.project)
    assert contents(here) == {"Marks": [203, 300, 500], "Key frames": KEYS}


def test_a_spare_copy_of_the_project_is_not_joined(copies):
    here, there = copies
    assert contents(synced(here, change(there, 100), "experiment.mocapsum"))["Marks"] == [100, 200, 300]


def test_a_move_and_a_new_label_make_one_mark(copies):
    joined = synced(change(copies[0], 200, index=203), change(copies[1], 200, label="IP"))
    assert [(mark.index, mark.label) for mark in joined.project.lanes[0].marks][1:] == [
        (203, "IP"),
        (300, ""),
    ]


def test_a_change_outlives_the_other_sides_deletion(copies):
    assert contents(synced(change(copies[0], 200), change(copies[1], 200, index=7)))["Marks"] == [7, 100, 300]


def test_a_mark_that_both_placed_is_there_once(copies):
    assert contents(synced(add_marks(copies[0], 7), add_marks(copies[1], 7)))["Marks"] == [7, 100, 200, 300]


def test_two_new_runs_are_never_mixed(copies):
    joined = synced(analyse(copies[0], [1, 2], seed=1), analyse(copies[1], [3, 4], seed=2))
    assert contents(joined)["Key frames"] in ([1, 2], [3, 4])


def test_a_corrected_run_is_kept_beside_a_new_one(copies):
    joined = synced(analyse(copies[0], [1, 2], seed=1), change(copies[1], 50, "Key frames"))
    assert contents(joined) == {
        "Marks": [100, 200, 300],
        "Key frames": [150, 250],
        "Key frames (other copy)": [1, 2],
    }


def test_the_same_first_analysis_on_both_sides_gives_one_lane(copies):
    for take in copies:
        del take.project.lanes[1]
        analyse(take)
    assert contents(synced(*copies)) == {"Marks": [100, 200, 300], "Key frames": KEYS}


def test_a_deleted_lane_comes_back_whole_only_if_the_other_side_changed_it(copies):
    copies[0].project.lanes = []
    assert contents(synced(copies[0], add_marks(copies[1], 7))) == {"Marks": [7, 100, 200, 300]}


def test_only_the_segments_that_overlap_go_to_another_lane(copies):
    for take, spans in zip(copies, ([(0, 50), (200, 250)], [(40, 90), (300, 350)]), strict=True):
        segments = [Segment(*span) for span in spans]
        take.project.lanes.append(Lane(name="S", kind="segments", id="s", segments=segments))
    joined = contents(synced(*copies))
    assert (joined["S"], joined["S (other copy)"]) == ([40, 200, 300], [0])


def test_labels_are_joined_field_by_field_and_two_ways_of_counting_are_not_interleaved(copies):
    here, there = copies
    here.project.vocabulary = (Label("A"), Label("B"))
    shared = synced(there, here)
    here.project.vocabulary, here.project.beats = (Label("A", "Step"),), Beats((0, 20, 40))
    shared.project.vocabulary = (Label("A", key="1"), Label("B"), Label("C"))
    shared.project.beats = Beats((10, 30, 50, 70))
    joined = synced(here, shared).project
    assert joined.vocabulary == (Label("A", "Step", key="1"), Label("C"))
    assert joined.beats.indices == (10, 30, 50, 70)


def test_an_older_copy_put_back_while_no_window_is_open_loses_nothing(copies):
    here, there = copies
    joined = synced(add_marks(change(here, 100), 400), there)
    assert contents(joined)["Marks"] == [200, 300, 400]
    assert "brought back" in joined.notices[0]


def test_work_that_came_from_elsewhere_and_was_only_looked_at_is_safe_too(copies):
    here, there = copies
    older = here.file.path.read_bytes()
    synced(here, add_marks(there, 500))
    here.file.path.write_bytes(older)
    assert contents(ms.open_take(here.file.path))["Marks"] == [100, 200, 300, 500]


def test_a_deleted_project_stays_deleted_but_can_be_had_back(copies):
    here = copies[0]
    here.file.path.unlink()
    empty = ms.open_take(here.recording.sources[0])
    assert not empty.project.lanes
    spare = empty.notices[0].split("copy ")[1].split(" to ")[0]
    shutil.copy(spare, here.file.path)
    assert contents(ms.open_take(here.file.path)) == contents(here)


def test_a_change_by_hand_in_the_other_copy_is_not_lost(copies):
    here, there = copies
    add_marks(there, 500).save()
    document = json.loads(there.file.path.read_bytes())
    document["lanes"][0]["marks"][0]["index"] = 101
    document["lanes"][0]["marks"].append({"index": 9})
    add_marks(here, 400).save()
    here.file.path.write_text(json.dumps(document))
    assert contents(ms.open_take(here.file.path))["Marks"] == [9, 101, 200, 300, 400, 500]


def test_marks_that_a_script_duplicated_with_their_id_all_survive(copies):
    here, there = copies
    lane = here.project.lanes[0]
    lane.marks += [structs.replace(lane.marks[0], index=row) for row in (401, 402)]
    assert contents(synced(here, add_marks(there, 500)))["Marks"] == [100, 200, 300, 401, 402, 500]
