"""What earlier releases stored opens whole, and what cannot be stored or opened is refused in plain words.

`fixtures/study-format-1` is a synthetic study saved by 0.1.0. Annotator A marked 20, 40, 60 and 80, and
it was collected; the owner then deleted 80, while A moved 20 to 22, deleted 40 and added 100.
B and C, whose packs were not blind, marked 11 and 12 under one login. `results` holds a batch's untouched
project.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.project.encoding import MAX_BYTES, decode, encode
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.study.checksums import is_untouched
from mocapsum_core.study.consensus import consensus_lane
from mocapsum_core.study.entry import disputes
from support.projects import add_marks, rows_of, write_take
from support.studies import annotate, marks_by

FIXTURES = Path(__file__).parents[2] / "fixtures"
A = "Annotator A"


def holds(stored, written):
    if isinstance(stored, dict):
        return all(holds(value, written[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(stored, written, strict=True))
    return stored == written


@pytest.mark.parametrize("number", [1, 2])
def test_each_format_opens_whole(number):
    path = FIXTURES / f"project-format-{number}.mocapsum"
    version, stored = decode(path.read_bytes(), path), json.loads(path.read_bytes())
    assert stored.pop("format_version") == number
    assert stored.pop("revisions", {}) == (version.ancestry.inherited if number == 1 else {})
    assert holds(stored, json.loads(encode(version, path)))
    counts = [(lane.name, len(lane.items)) for lane in version.project.lanes]
    assert counts == [("Marks", 2), ("Patterns", 2), ("Suggestions", 2)]


@pytest.fixture
def released(tmp_path):
    folder = shutil.copytree(FIXTURES / "study-format-1", tmp_path / "released")
    for pack in (folder / "packs").iterdir():
        shutil.copy(folder / "study/walk.npz", pack)
    return folder


def collected(folder, author=A):
    assert not ms.collect(ms.Study(folder / "study"), folder / "packs").problems
    return [row for row, _ in marks_by(folder / "study/walk.npz", author)]


def test_a_first_format_pack_is_followed_before_and_after_its_annotator_upgrades(released):
    assert collected(released) == [22, 60, 100]
    annotate(released / "packs/A/walk.npz", A, change={22: {"index": 23}}, delete=[100])
    annotate(released / "study/walk.npz", A, change={22: {"label": "IP"}})
    assert collected(released) == collected(released) == [23, 60]
    assert marks_by(released / "study/walk.npz", A)[0] == (23, "IP")


def test_a_first_format_pack_is_collected_again_after_a_loss(released, monkeypatch, tmp_path):
    project = released / "study/walk.npz.mocapsum"
    old = project.read_bytes()
    collected(released)
    monkeypatch.setenv("MOCAPSUM_HOME", str(tmp_path / "another computer"))
    project.write_bytes(old)
    assert collected(released) == [22, 60, 100]
    project.unlink()
    assert collected(released) == [22, 60, 80, 100]


def test_first_format_packs_marked_under_one_login_come_back_apart(released):
    assert ms.open_take(released / "packs/B/walk.npz").project.annotator == "Annotator B"
    assert [collected(released, name) for name in ("Annotator B", "Annotator C", "login")] == [[11], [12], []]


def test_copies_of_a_first_format_project_know_their_common_ancestor(released):
    here, there = (
        released / "study/walk.npz",
        shutil.copytree(released / "study", released / "copy") / "walk.npz",
    )
    annotate(here, A, change={40: {"index": 43}}, delete=[20])
    annotate(there, A, add=[90])
    shutil.copy(f"{there}.mocapsum", here.parent)
    assert rows_of(ms.open_take(here).project) == [43, 60, 90]


def test_a_renamed_take_finds_its_first_format_project(released):
    path = (released / "study/walk.npz").rename(released / "study/new.npz")
    assert [entry.state.annotators for entry in ms.Study(path.parent).entries] == [{A: False}]
    assert rows_of(ms.open_take(path).project) == [20, 40, 60]


def test_renumbered_takes_keep_their_first_format_projects(released):
    old_name = released / "study/walk.npz"
    renamed = old_name.rename(released / "study/new.npz")
    write_take(old_name)
    add_marks(ms.open_take(renamed), 70).save()
    assert rows_of(ms.open_take(renamed).project) == [20, 40, 60, 70]
    assert rows_of(ms.open_take(old_name).project) == []


def cropped(path, rows, rate=30):
    positions = np.load(path)["positions"]
    np.savez(path, positions=positions[rows], rate=rate, up_axis="+Z")
    return path


def test_a_first_format_project_follows_time_but_cannot_know_a_crop(released):
    path = released / "study/walk.npz"
    assert rows_of(ms.open_take(cropped(path, slice(None, None, 2), 15)).project) == [10, 20, 30]
    shutil.copy(released / "packs/A/walk.npz", path)
    assert "cannot be known" in ms.open_take(cropped(path, slice(15, None))).notices[0]


def test_a_crop_is_found_once_the_old_take_has_been_opened(released):
    path = released / "study/walk.npz"
    ms.open_take(path)
    assert rows_of(ms.open_take(cropped(path, slice(15, None))).project) == [5, 25, 45]


def test_a_first_format_pack_is_placed_by_its_own_copy_of_the_take(released):
    (released / "study/walk.npz.mocapsum").unlink()
    cropped(released / "study/walk.npz", slice(10, None))
    assert collected(released, "Annotator C") == [2]


def test_a_first_format_pack_shows_its_owners_project_where_the_crop_is(released):
    cropped(released / "study/walk.npz", slice(10, None))
    assert collected(released) == [12, 50, 90]


def test_a_first_format_pack_is_not_misplaced_by_its_owners_guess_at_a_crop(released):
    ms.open_take(cropped(released / "study/walk.npz", slice(10, None))).save()
    assert collected(released, "Annotator C") == [2]


def test_a_first_format_batch_result_is_known_as_untouched(released):
    content = (released / "results/walk.npz.mocapsum").read_bytes()
    assert is_untouched(content)
    assert not is_untouched(content.replace(b'"index": 20', b'"index": 21'))


@pytest.fixture
def take(tmp_path):
    take = add_marks(ms.open_take(write_take(tmp_path / "walk.npz")), 5)
    take.save()
    return take


def test_numpy_values_are_saved(take):
    take.project.lanes[0].marks += [ms.Mark(np.int64(10), label=np.str_("IP")), ms.Mark(np.float32(12))]
    take.project.beats = Beats(tuple(np.arange(3)))
    take.save()
    project = ms.open_take(take.file.path).project
    assert (rows_of(project), project.beats.indices) == ([5, 10, 12], (0, 1, 2))


@pytest.mark.parametrize("mark", [ms.Mark(10.5), ms.Mark(10, label=None), ms.Mark(10, note=object())])
def test_a_value_that_could_not_be_opened_again_is_not_saved(take, mark):
    take.project.lanes[0].marks.append(mark)
    with pytest.raises(ms.MocapError, match="cannot be saved"):
        take.save()
    assert rows_of(ms.open_take(take.file.path).project) == [5]


@pytest.mark.parametrize("speed", [0, -1])
def test_a_media_speed_must_be_above_zero(take, speed, cli):
    with pytest.raises(ms.MocapError, match="speed above 0"):
        MediaLink("film.mp4", speed=speed)
    document = json.loads(take.file.path.read_bytes())
    take.file.path.write_text(json.dumps(document | {"media": [{"path": "film.mp4", "speed": speed}]}))
    status, _, said = cli("export", take.file.path, "-o", take.file.path.with_name("out.eaf"))
    assert status == 2 and "speed above 0" in said


def test_a_project_past_the_limit_is_refused_unread(take, cli):
    with take.file.path.open("ab") as file:
        file.truncate(MAX_BYTES + 40 * 10**6)
    status, _, said = cli("info", take.recording.sources[0])
    assert status == 2 and "240 MB" in said


def test_a_first_format_consensus_keeps_its_disputes_and_decisions_through_a_crop(released):
    """A marked 20, 60, 100, 140 and 180, and B 20, 60 and 220. Then 100 was settled, and 60 deleted."""
    path = released / "study/walk.npz"
    shutil.copy(FIXTURES / "consensus-format-1.mocapsum", f"{path}.mocapsum")
    lane = consensus_lane(ms.open_take(path).project)
    assert [mark.index for mark in disputes(lane)] == [140, 180, 220]
    annotate(cropped(path, slice(10, None)), "Annotator B", add=[130])
    ms.build_consensus(ms.Study(path.parent))
    lane = consensus_lane(ms.open_take(path).project)
    assert [mark.index for mark in lane.standing()] == [10, 90, 130]
    assert [mark.index for mark in disputes(lane)] == [170, 210]


def test_an_imported_consensus_keeps_its_decisions_through_the_next_vote(released):
    path = released / "study/walk.npz"
    shutil.copy(FIXTURES / "consensus-format-1.mocapsum", f"{path}.mocapsum")
    take = ms.open_take(path)
    imported = ms.import_lanes(take.file.path, take.recording).lanes
    take.project.lanes = imported
    take.save()
    annotate(path, "Annotator B", add=[140])
    ms.build_consensus(ms.Study(path.parent))
    lane = consensus_lane(ms.open_take(path).project)
    assert [mark.index for mark in lane.standing()] == [20, 100, 140]
    assert [mark.index for mark in disputes(lane)] == [180, 220]
