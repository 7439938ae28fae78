import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.project.items import judge
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.project.vocabulary import Label
from support.studies import (
    add_lanes,
    annotate,
    make_folder,
    marks_by,
    marks_lane,
    saved_project,
    segments_lane,
    work_in_this_process,
    write_take,
)

A = "Annotator A"


class Exchange:
    """A study of one take, and one annotator's pack of it."""

    def __init__(self, folder):
        self.study = ms.Study(make_folder(folder / "study", ["one"]))
        self.pack, self.ours, self.theirs = folder / "pack", folder / "study/one.npz", folder / "pack/one.npz"
        ms.make_pack(self.study, A, self.pack)

    def collect(self, folder=None):
        outcome = ms.collect(self.study, folder or self.pack)
        assert not outcome.problems
        self.said = " ".join(outcome.results.values())
        return [row for row, _ in marks_by(self.ours, A)]


@pytest.fixture
def exchange(tmp_path):
    exchange = Exchange(tmp_path)
    annotate(exchange.theirs, A, add=[100, 200, 300])
    assert exchange.collect() == [100, 200, 300]
    return exchange


def test_dancers_who_were_packed_apart_come_back_into_their_couple(tmp_path):
    study = ms.Study(make_folder(tmp_path / "study"))
    ms.make_pack(study, A, tmp_path / "pack")
    annotate(tmp_path / "pack/one.npz", A, add=[10])
    annotate(tmp_path / "pack/two.npz", A, add=[20])
    study.group(["one.npz", "two.npz"])
    assert not ms.collect(study, tmp_path / "pack").problems
    assert [row for row, _ in marks_by(study.folder / "one.npz", A)] == [10, 20]


def test_a_pack_stands_alone_and_holds_no_one_elses_lanes(tmp_path):
    study = ms.Study(make_folder(tmp_path / "study"))
    study.set_vocabulary([Label("IP")])
    (study.folder / "one.marks.csv").write_text("index\n5\n")
    for camera, name in enumerate(("one", "two")):
        video = tmp_path / f"camera{camera}/film.mp4"
        video.parent.mkdir()
        video.write_text(name)
        take = ms.open_take(study.folder / f"{name}.npz")
        take.project.media = (MediaLink(str(video), 1.5),)
        take.project.lanes = [
            marks_lane(1, author="Annotator B"),
            marks_lane(2, author=A),
            marks_lane(3, role="computed"),
        ]
        take.save()
    ms.make_pack(ms.Study(study.folder), A, study.folder / "pack")
    assert len(ms.Study(study.folder).entries) == 2
    laptop = shutil.move(study.folder / "pack", tmp_path / "laptop")
    shutil.rmtree(study.folder)
    assert not list(laptop.glob("*.csv"))
    for name in ("one", "two"):
        project = ms.open_take(laptop / f"{name}.npz.mocapsum").project
        assert [[mark.index for mark in lane.marks] for lane in project.lanes] == [[2]]
        assert project.is_blind and project.vocabulary == (Label("IP"),)
        (link,) = project.media
        assert link.offset_s == 1.5 and (laptop / link.path).read_text() == name and str(laptop) in link.path


def test_a_pack_brings_the_skeleton(tmp_path, shared_data):
    for name in ("93.asf", "93_08.amc"):
        shutil.copy(shared_data / "dance" / name, tmp_path)
    ms.make_pack(ms.Study(tmp_path), A, tmp_path / "pack")
    assert len(ms.load(tmp_path / "pack/93_08.amc.mocapsum")) > 100


def test_a_pack_never_replaces_a_folder(exchange):
    with pytest.raises(ms.MocapError, match="choose a new folder"):
        ms.make_pack(exchange.study, A, exchange.pack)


def test_a_cancelled_pack_leaves_nothing(tmp_path):
    def cancel(done, stage):
        if done > 0.6:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.make_pack(ms.Study(make_folder(tmp_path / "study")), A, tmp_path / "pack", progress=cancel)
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


def test_collecting_again_changes_no_byte(exchange):
    project = exchange.ours.with_suffix(".npz.mocapsum")
    before = project.read_bytes()
    exchange.collect()
    assert project.read_bytes() == before
    assert not saved_project(exchange.ours).blind_for


def test_moves_and_deletions_are_followed_and_an_old_return_undoes_nothing(exchange, tmp_path):
    annotate(exchange.theirs, A, add=[350])
    shutil.copytree(exchange.pack, tmp_path / "old")
    annotate(exchange.theirs, A, add=[400], change={100: {"index": 105}}, delete=[200, 350])
    assert exchange.collect() == [105, 300, 400]
    assert exchange.said == "1 new, 1 changed, 1 deleted."
    assert exchange.collect(tmp_path / "old") == [105, 300, 400]


def test_the_owners_edits_survive(exchange):
    annotate(exchange.ours, A, add=[50], change={100: {"label": "IP"}, 300: {"index": 301}}, delete=[200])
    add_lanes(exchange.ours, marks_lane(9, author="Owner"))
    annotate(exchange.theirs, A, change={100: {"index": 104}}, delete=[300], done=True)
    exchange.collect()
    assert marks_by(exchange.ours, A) == [(50, ""), (104, "IP"), (301, "")]
    assert marks_by(exchange.ours, "Owner") == [(9, "")]
    assert exchange.study.entries[0].state.annotators[A]


def test_a_mark_that_both_moved_is_kept_twice_but_never_three_times(exchange):
    annotate(exchange.ours, A, change={100: {"index": 90}})
    annotate(exchange.theirs, A, change={100: {"index": 110}})
    assert exchange.collect() == [90, 110, 200, 300]
    assert "at frame 90" in exchange.said
    annotate(exchange.theirs, A, change={110: {"index": 112}})
    assert exchange.collect() == [90, 112, 200, 300]


@pytest.mark.parametrize("loss", ["deleted", "rolled back"])
def test_a_pack_is_collected_again_into_a_project_that_lost_its_marks(exchange, loss, monkeypatch, tmp_path):
    project = exchange.ours.with_suffix(".npz.mocapsum")
    old = project.read_bytes()
    annotate(exchange.theirs, A, add=[400], change={100: {"index": 105}}, delete=[200])
    exchange.collect()
    project.unlink() if loss == "deleted" else project.write_bytes(old)
    monkeypatch.setenv("MOCAPSUM_HOME", str(tmp_path / "another computer"))
    assert exchange.collect() == [105, 300, 400]
    assert "Nothing new" not in exchange.said


def test_an_old_return_revives_no_mark_that_came_and_went(exchange, tmp_path):
    annotate(exchange.theirs, A, add=[400])
    shutil.copytree(exchange.pack, tmp_path / "old")
    annotate(exchange.theirs, A, delete=[400])
    exchange.collect()
    assert exchange.collect(tmp_path / "old") == [100, 200, 300]


def test_a_returned_project_put_in_place_of_the_owners_is_joined_with_it(exchange):
    add_lanes(exchange.ours, marks_lane(9, author="Owner"))
    annotate(exchange.theirs, A, delete=[200])
    shutil.copy(exchange.theirs.with_suffix(".npz.mocapsum"), exchange.ours.parent)
    project = ms.open_take(exchange.ours).project
    assert [[mark.index for mark in lane.marks] for lane in project.lanes] == [[100, 300], [9]]
    assert not project.annotator


def test_another_persons_pack_in_the_same_place_starts_empty(exchange, tmp_path):
    ms.make_pack(exchange.study, "Annotator B", tmp_path / "other")
    shutil.copytree(tmp_path / "other", exchange.pack, dirs_exist_ok=True)
    assert not any(lane.marks for lane in ms.open_take(exchange.theirs).project.lanes)


def test_a_pack_that_is_not_blind_still_names_its_annotator(tmp_path):
    study = ms.Study(make_folder(tmp_path / "study", ["one"]))
    ms.make_pack(study, A, tmp_path / "pack", blind=False)
    project = ms.open_take(tmp_path / "pack/one.npz").project
    assert (project.annotator, project.is_blind) == (A, False)


def test_a_pack_is_collected_onto_a_take_that_changed_unseen_and_says_so(exchange):
    write_take(exchange.ours, rows=slice(40, None), first_frame=0)
    annotate(exchange.theirs, A, add=[400])
    assert exchange.collect() == [60, 160, 260, 360]
    assert "it starts 0.80 s later" in exchange.said


def test_a_pack_collected_onto_other_motion_says_that_its_places_are_unknown(exchange):
    write_take(exchange.ours, seed=3, rows=slice(0, 450), points=slice(None, None, -2))
    annotate(exchange.theirs, A, add=[400])
    exchange.collect()
    assert "cannot be known" in exchange.said


def test_a_copy_of_the_folder_is_collected_from_their_common_ancestor(exchange, tmp_path):
    laptop = shutil.copytree(exchange.study.folder, tmp_path / "laptop")
    annotate(exchange.ours, A, change={200: {"index": 203}}, delete=[100])
    annotate(laptop / "one.npz", A, add=[450], change={200: {"label": "IP"}})
    exchange.collect(laptop)
    assert marks_by(exchange.ours, A) == [(203, "IP"), (300, ""), (450, "")]


def test_two_copies_of_a_pack_both_count(exchange, tmp_path):
    shutil.copytree(exchange.pack, tmp_path / "other")
    annotate(exchange.theirs, A, add=[400])
    annotate(tmp_path / "other/one.npz", A, add=[450], change={100: {"index": 101}})
    exchange.collect()
    for folder in (tmp_path / "other", exchange.pack, tmp_path / "other"):
        assert exchange.collect(folder) == [101, 200, 300, 400, 450]


def test_a_second_pack_carries_on_from_the_first(exchange, tmp_path):
    ms.make_pack(exchange.study, A, tmp_path / "second")
    annotate(tmp_path / "second/one.npz", A, change={100: {"index": 101}}, delete=[200])
    annotate(exchange.theirs, A, add=[400])
    assert exchange.collect(tmp_path / "second") == [101, 300]
    assert exchange.collect() == [101, 300, 400]


def test_marks_follow_frame_numbers_onto_a_take_exported_again(exchange):
    add_lanes(exchange.ours, ms.summarize(ms.load(exchange.ours), "uniform").to_lane())
    write_take(exchange.ours, rows=slice(150, 500))
    ms.open_take(exchange.ours).save()
    annotate(exchange.theirs, A, add=[400])
    assert exchange.collect() == [-50, 50, 150, 250]
    assert any("outside the take" in notice for notice in ms.open_take(exchange.ours).notices)
    assert exchange.study.entries[0].state.stale


def test_a_renamed_take_and_a_project_sent_by_itself_are_recognised(exchange, tmp_path):
    annotate(exchange.theirs, A, add=[400])
    add_lanes(exchange.theirs, segments_lane((0, 50, "turn")))
    for ending in (".npz", ".npz.mocapsum"):
        exchange.ours.with_suffix(ending).rename(exchange.ours.with_name("new" + ending))
    exchange.study.refresh()
    ms.collect(exchange.study, shutil.copy(tmp_path / "pack/one.npz.mocapsum", tmp_path / "mail.mocapsum"))
    lanes = saved_project(tmp_path / "study/new.npz").lanes
    assert [(lane.author, len(lane.items)) for lane in lanes] == [(A, 4), (A, 1)]


def test_plain_copies_of_the_folder_bring_back_only_what_is_new(exchange, tmp_path):
    old, laptop = (shutil.copytree(exchange.study.folder, tmp_path / name) for name in ("old", "laptop"))
    annotate(laptop / "one.npz", A, change={100: {"index": 105}}, delete=[200])
    assert exchange.collect(laptop) == [105, 300]
    assert exchange.collect(old) == [105, 300]


def test_a_lane_that_does_not_come_back_is_kept(exchange):
    take = ms.open_take(exchange.theirs)
    take.project.lanes = []
    take.save()
    assert exchange.collect() == [100, 200, 300]
    assert "did not come back" in exchange.said


def test_damaged_and_foreign_projects_are_listed_and_the_rest_collected(exchange, cli):
    annotate(exchange.theirs, A, add=[400])
    (exchange.pack / "broken.npz.mocapsum").write_text("{")
    add_lanes(write_take(exchange.pack / "elsewhere/one.npz", seed=5), marks_lane(1, author=A))
    status, _, err = cli("study", "collect", exchange.study.folder, exchange.pack)
    assert status == 1 and "damaged" in err and "No take of this study" in err
    assert len(marks_by(exchange.ours, A)) == 4


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "move", "delete", "collect", "keep", "old"]), st.integers(0, 9)),
        min_size=5,
        max_size=14,
    )
)
def test_the_owner_ends_with_exactly_the_annotators_marks(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("exchange")
    exchange, rows, kept = Exchange(folder), [], []
    for fresh, (step, choice) in enumerate([("add", 0), *steps]):
        if step == "add":
            annotate(exchange.theirs, A, add=[fresh])
            rows.append(fresh)
        elif step in ("move", "delete") and rows:
            row = rows.pop(choice % len(rows))
            annotate(
                exchange.theirs,
                A,
                **{"change": {row: {"index": fresh}}} if step == "move" else {"delete": [row]},
            )
            rows += [fresh] * (step == "move")
        elif step == "keep":
            kept.append(shutil.copytree(exchange.pack, folder / f"copy{fresh}"))
        else:
            ms.collect(exchange.study, kept[choice % len(kept)] if step == "old" and kept else exchange.pack)
    ms.collect(exchange.study, exchange.pack)
    assert (marks_by(exchange.ours, A) if saved_project(exchange.ours) else []) == [(row, "") for row in rows]


def test_suggestions_come_back_out_of_sight_and_are_warned_of(tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    study = ms.Study(make_folder(tmp_path / "study", ["one"]))
    for name in (A, "Annotator B"):
        ms.make_pack(study, name, tmp_path / "packs" / name)
        take = ms.open_take(tmp_path / "packs" / name / "one.npz")
        found = [ms.Mark(row, origin="computed", source="propagate") for row in (100, 200, 300)]
        take.project.lanes.append(lane := Lane(name="Suggestions", role="suggestions", marks=found))
        judge(lane, found[:2], "accepted", take.project.lane_named(name), name).edit.apply(take.project)
        take.save()
    assert list(ms.collect(study, tmp_path / "packs").results.values()) == ["2 new."] * 2
    lanes = saved_project(study.folder / "one.npz").lanes
    assert [lane.name for lane in lanes if lane.hidden] == [f"Suggestions ({A})", "Suggestions (Annotator B)"]
    assert study.entries[0].state.to_review == 0
    (warning,) = ms.agreement(study).warnings
    assert f"{A} (2 of 2)" in warning and warning in ms.study_table(study, methods=["uniform"]).warnings
