import errno
import json
import shutil
from pathlib import Path

import pytest

import mocapsum_core as ms
from mocapsum_core.project import items
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.encoding import DamagedProject
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.generations import Generations
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import Beats, Corrections, MediaLink
from mocapsum_core.project.store import ProjectFile, SaveFailed
from mocapsum_core.takes import RecordingMissing
from mocapsum_core.util.format_versions import NewerFormat
from support.projects import add_marks, rows_of, write_take
from support.read_only import read_only


@pytest.fixture
def path(tmp_path):
    (tmp_path / "χορός").mkdir()
    return write_take(tmp_path / "χορός" / "walk.npz")


@pytest.fixture
def saved(path):
    take = add_marks(ms.open_take(path), 10, 20)
    take.save()
    return take


def reopened(path):
    return rows_of(ms.open_take(path).project)


def test_the_project_lies_beside_the_take_and_opening_writes_nothing(path):
    take = ms.open_take(path)
    assert list(path.parent.iterdir()) == [path]
    add_marks(take, 3).save()
    assert sorted(each.name for each in path.parent.iterdir()) == ["walk.npz", "walk.npz.mocapsum"]
    assert json.loads(take.file.path.read_bytes())["take"]["paths"] == ["walk.npz"]
    assert ms.load(take.file.path).content_hash == take.recording.content_hash


def test_a_read_only_folder_sends_the_project_to_the_data_folder(path, home):
    with read_only(path.parent):
        add_marks(ms.open_take(path), 3).save()
    assert list(path.parent.iterdir()) == [path]
    assert ms.open_take(path).file.path.is_relative_to(home)
    assert reopened(path) == [3]


def test_a_full_disk_leaves_the_file_whole_and_the_work_comes_back(saved, path, monkeypatch):
    write = Path.write_bytes

    def half_then_full(target, content):
        if target.parent != path.parent:
            return write(target, content)
        write(target, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.file.path.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(SaveFailed, match="No space") as failure:
        patch.setattr(Path, "write_bytes", half_then_full)
        add_marks(saved, 30).save()
    assert failure.value.held
    assert saved.file.path.read_bytes() == before
    assert len(list(path.parent.iterdir())) == 2
    assert reopened(path) == [10, 20, 30]


def test_held_work_is_dropped_once_it_is_saved(saved, path):
    with read_only(path.parent), pytest.raises(SaveFailed):
        add_marks(saved, 30).save()
    later = ms.open_take(path)
    lane = later.project.lanes[0]
    items.replace_items(lane, lane.marks[-1:], []).edit.apply(later.project)
    later.save()
    assert reopened(path) == [10, 20]


def test_a_project_moved_elsewhere_is_found_from_its_take(saved, path, tmp_path):
    saved.file = saved.file.move_to(tmp_path / "safe.mocapsum", saved.project)
    add_marks(saved, 30).save()
    assert reopened(path) == reopened(tmp_path / "safe.mocapsum") == [10, 20, 30]


def test_two_writers_keep_each_others_additions_and_deletions(saved, path):
    other = ms.open_take(path)
    lane = other.project.lanes[0]
    items.replace_items(lane, lane.marks[:1], [Mark(40)]).edit.apply(other.project)
    other.save()
    add_marks(saved, 30).save()
    assert rows_of(saved.project) == reopened(path) == [20, 30, 40]


def test_two_writers_keep_each_others_beats_media_and_corrections(saved, path):
    for take, row in ((ms.open_take(path), 50), (saved, 7)):
        take.project.beats = Beats((row,))
        take.project.media = (MediaLink(str(path.with_name(f"{row}.mp4"))),)
        take.project.corrections = Corrections(trusted=((row, 99),))
        take.save()
    joined = ms.open_take(path).project
    assert (joined.beats.indices, joined.corrections.trusted) == ((7, 50), ((7, 99), (50, 99)))
    assert [Path(link.path).name for link in joined.media] == ["7.mp4", "50.mp4"]


def test_two_writers_who_start_at_once_share_one_lane(path):
    first, second = add_marks(ms.open_take(path), 1), add_marks(ms.open_take(path), 2)
    first.save()
    second.save()
    assert [len(lane.marks) for lane in ms.open_take(path).project.lanes] == [2]


def test_a_mark_that_both_writers_moved_is_kept_twice(saved, path):
    for take, shift in ((ms.open_take(path), 1), (saved, 2)):
        lane = take.project.lanes[0]
        items.move(lane, lane.marks[:1], shift, 200).edit.apply(take.project)
        take.save()
    assert reopened(path) == [11, 12, 20]


def test_overlapping_segments_of_two_writers_end_in_two_lanes(saved, path):
    InsertLane(Lane(name="S", kind="segments")).apply(saved.project)
    saved.save()
    for take, start in ((ms.open_take(path), 0), (saved, 5)):
        items.replace_items(take.project.lanes[1], [], [Segment(start, 50)]).edit.apply(take.project)
        take.save()
    lanes = ms.open_take(path).project.lanes[1:]
    assert [(lane.name, lane.segments[0].start) for lane in lanes] == [("S", 5), ("S (other copy)", 0)]


def test_an_old_copy_put_back_by_a_sync_tool_deletes_nothing(saved, path):
    old = saved.file.path.read_bytes()
    add_marks(saved, 30).save()
    saved.file.path.write_bytes(old)
    saved.file.refresh(saved.project)
    assert reopened(path) == [10, 20, 30]


def test_a_change_made_by_hand_is_joined(saved, path):
    saved.file.path.write_bytes(saved.file.path.read_bytes().replace(b'"index": 20', b'"index": 21'))
    add_marks(saved, 30).save()
    assert reopened(path) == [10, 21, 30]


def test_catching_up_with_another_writer_writes_nothing(saved, path):
    add_marks(ms.open_take(path), 30).save()
    theirs = saved.file.path.read_bytes()
    assert rows_of(saved.file.refresh(saved.project)) == [10, 20, 30]
    assert saved.file.path.read_bytes() == theirs


def test_catching_up_keeps_one_copy_of_a_lane_that_both_writers_brought_along(saved, path):
    other = ms.open_take(path)
    for take in (saved, other):
        take.project.lanes.append(Lane(name="walk.marks", marks=[Mark(70), Mark(80)]))
    saved.project.lanes.append(Lane(name="Only ours", marks=[Mark(90)]))
    other.project.lanes[1].marks.pop()
    other.save()
    assert rows_of(saved.file.refresh(saved.project)) == [10, 20, 70, 90]


def test_a_generation_of_the_project_that_lay_there_before_is_not_restored(saved):
    Generations(saved.file.path).start_afresh()
    saved.file.path.write_bytes(b"damaged")
    with pytest.raises(ms.MocapError, match="no earlier generation"):
        ProjectFile(saved.file.path).restore()


def test_a_damaged_project_has_an_earlier_generation_and_is_kept(saved, path):
    saved.file.path.write_bytes(b'{"format_version": 1, "lan')
    with pytest.raises(DamagedProject):
        ms.open_take(path)
    ProjectFile(saved.file.path).restore()
    assert reopened(path) == [10, 20]
    assert len(list(path.parent.glob("*.damaged-*"))) == 1


def test_a_newer_project_is_refused_untouched_also_by_a_writer(saved, path):
    newer = b'{"format_version": 99, "lanes": "something new"}'
    saved.file.path.write_bytes(newer)
    with pytest.raises(NewerFormat, match="newer mocapsum"):
        ms.open_take(path)
    with pytest.raises(SaveFailed, match="newer mocapsum"):
        add_marks(saved, 30).save()
    assert saved.file.path.read_bytes() == newer


def test_a_folder_can_be_moved_whole(saved, path, tmp_path):
    moved = Path(shutil.move(path.parent, tmp_path / "elsewhere"))
    take = ms.open_take(moved / "walk.npz.mocapsum")
    assert (rows_of(take.project), take.notices) == ([10, 20], [])


def test_a_moved_recording_is_missed_and_can_be_given_again(saved, path, tmp_path):
    moved = path.rename(tmp_path / "renamed.npz")
    with pytest.raises(RecordingMissing, match="no longer at"):
        ms.open_take(saved.file.path)
    ms.open_take(saved.file.path, moved).save()
    assert reopened(saved.file.path) == reopened(moved) == [10, 20]


def test_a_cropped_take_keeps_frame_numbers_and_what_lies_outside(saved, path):
    made = Provenance("auto", take_hash=saved.recording.content_hash)
    saved.project.lanes.append(Lane(name="Key frames", role="computed", provenance=made))
    saved.project.media = (MediaLink(str(path.with_name("video.mp4")), offset_s=2.0),)
    saved.save()
    take = ms.open_take(write_take(path, start=15))
    assert [take.recording.clock.frame_at(row) for row in rows_of(take.project)] == [10, 20]
    assert take.project.media[0].offset_s == pytest.approx(2.3)
    assert is_stale(take.project.lanes[1], take.project.take)
    assert "has changed" in take.notices[0]
    assert take.notices[1].startswith("1 of the marks")
    take.save()
    assert reopened(write_take(path)) == [10, 20]


def nudge_first_and_delete_last(take):
    lane = take.project.lanes[0]
    items.move(lane, lane.marks[:1], 1, 200).edit.apply(take.project)
    items.replace_items(lane, lane.marks[-1:], []).edit.apply(take.project)
    take.save()


def test_an_old_copy_put_back_doubles_no_moved_mark_and_revives_no_deleted_one(saved, path):
    old = saved.file.path.read_bytes()
    nudge_first_and_delete_last(saved)
    saved.file.path.write_bytes(old)
    saved.file.refresh(saved.project)
    assert reopened(path) == [11]


def test_a_project_moved_out_of_the_data_folder_is_found_from_its_take(path, tmp_path):
    with read_only(path.parent):
        take = add_marks(ms.open_take(path), 3)
        take.save()
        take.file = take.file.move_to(tmp_path / "safe.mocapsum", take.project)
        add_marks(take, 4).save()
    assert reopened(path) == [3, 4]


def test_a_project_moved_away_and_back_is_as_it_was_left(saved, path, tmp_path):
    beside = saved.file.path
    saved.file = saved.file.move_to(tmp_path / "safe.mocapsum", saved.project)
    nudge_first_and_delete_last(saved)
    assert reopened(path) == [11]
    saved.file.move_to(beside, saved.project)
    assert reopened(path) == [11]


def test_a_project_moved_twice_is_found_without_its_stop_on_the_way(saved, path, tmp_path):
    for name in ("stick.mocapsum", "safe.mocapsum"):
        saved.file = saved.file.move_to(tmp_path / name, saved.project)
    add_marks(saved, 30).save()
    (tmp_path / "stick.mocapsum").unlink()
    assert reopened(path) == [10, 20, 30]


def test_marks_made_while_a_moved_project_was_out_of_reach_are_joined(saved, path, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    saved.file = saved.file.move_to(stick / "safe.mocapsum", saved.project)
    add_marks(saved, 30).save()
    stick.rename(tmp_path / "unplugged")
    add_marks(ms.open_take(path), 40).save()
    (tmp_path / "unplugged").rename(stick)
    assert reopened(path) == [10, 20, 30, 40]
    nudge_first_and_delete_last(ms.open_take(path))
    assert reopened(path) == [11, 20, 30]


def test_a_second_writer_who_does_not_know_of_a_move_loses_nothing(saved, path, tmp_path):
    other = ms.open_take(path)
    saved.file.move_to(tmp_path / "safe.mocapsum", saved.project)
    add_marks(other, 40).save()
    assert reopened(path) == [10, 20, 40]


def test_a_take_may_come_before_its_project(saved, path):
    assert rows_of(ms.open_take(path, saved.file.path).project) == [10, 20]


def test_a_place_that_was_used_before_does_not_lead_another_take_to_this_project(saved, path, tmp_path):
    (saved.file.move_to(place := tmp_path / "walk.npz.mocapsum", saved.project)).path.unlink()
    other = add_marks(ms.open_take(write_take(path.with_name("other.npz"), seed=1)), 99)
    other.file.move_to(place, other.project)
    assert reopened(path) == [10, 20]


def test_a_move_onto_a_copy_that_went_its_own_way_keeps_both(saved, path):
    add_marks(ms.open_take(shutil.copy(saved.file.path, path.with_name("copy.mocapsum"))), 40).save()
    saved.file = saved.file.move_to(path.with_name("copy.mocapsum"), saved.project)
    add_marks(saved, 30).save()
    assert reopened(path) == [10, 20, 30, 40]


def test_held_work_outlives_a_save_that_lacks_it(saved, path):
    with read_only(path.parent):
        with pytest.raises(SaveFailed):
            add_marks(saved, 30).save()
        other = ms.open_take(path)
        with pytest.raises(SaveFailed):
            add_marks(saved, 40).save()
    other.save()
    assert reopened(path) == [10, 20, 30, 40]
