import json

import pytest

import mocapsum_core as ms
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.study.naming import groups_like, tags_in_name
from support.read_only import read_only
from support.studies import add_lanes, dance, make_folder, marks_by, marks_lane, saved_project, write_take


def names(study):
    return [entry.name for entry in study.entries]


@pytest.fixture
def couples(tmp_path):
    half = len(dance().recording.point_names) // 2
    for seed, name in enumerate(("salsa1", "salsa2")):
        write_take(tmp_path / f"{name}_a.npz", seed, points=slice(half))
        write_take(tmp_path / f"{name}_b.npz", seed, points=slice(half, None))
    return tmp_path


def test_only_takes_are_listed_and_nothing_is_read_or_written(tmp_path):
    make_folder(tmp_path, ["take10", "take2", "Σάββατο/take1"])
    for name in ("take2.marks.csv", "notes.csv"):
        (tmp_path / name).write_text("index,label\n5,a\n")
    for name in ("body.asf", "take2.mp4", "music.wav", "README.txt", "._take2.npz"):
        (tmp_path / name).write_text("not a take")
    before = set(tmp_path.rglob("*"))
    study = ms.Study(tmp_path, reader=lambda *arguments: pytest.fail("a recording was read"))
    assert names(study) == ["take2.npz", "take10.npz", "Σάββατο/take1.npz"]
    assert study.table().rows[0] == ["take2.npz", "", "Annotation file", ""]
    assert set(tmp_path.rglob("*")) == before


def test_states_come_from_the_projects(tmp_path):
    make_folder(tmp_path, ["one", "two", "three"])
    computed = ms.summarize(dance().recording, "uniform", count=4).to_lane()
    computed.marks[0] = ms.Mark(computed.marks[0].index, verdict="accepted")
    add_lanes(
        tmp_path / "one.npz", computed, marks_lane(5, author="Annotator A", done=True), marks_lane(author="B")
    )
    (tmp_path / "two.npz.mocapsum").write_text("{")
    table = ms.Study(tmp_path).table()
    assert table.rows[0] == ["one.npz", "yes", "Annotator A (done)", "3 to go"]
    assert "two.npz: The project two.npz.mocapsum is damaged" in table.note


def test_tags_are_remembered_and_select_takes(tmp_path):
    study = ms.Study(make_folder(tmp_path, ["sirtos_p1_x", "sirtos_p2_y", "other"]))
    other_window = ms.Study(tmp_path)
    assert study.tag_from_names("{dance}_{performer}_*") == 2
    other_window.tag(["other.npz"], {"dance": "Μακεδονικός"})
    study.tag(["*p2*"], {"performer": ""})
    again = ms.Study(tmp_path)
    tags = [{"dance": "Μακεδονικός"}, {"dance": "sirtos", "performer": "p1"}, {"dance": "sirtos"}]
    assert [entry.tags for entry in again.entries] == tags
    assert len(again.select("dance=sirtos")) == 2
    with pytest.raises(ms.MocapError, match="matches 'dance=tango'"):
        again.select(["dance=tango"])


def test_couples_are_grouped_once_and_keep_their_marks(couples):
    add_lanes(couples / "salsa1_b.npz", marks_lane(7, author="Annotator A"))
    ms.Study(couples).group(["salsa1_a.npz", "salsa1_b.npz"], alike=True)
    study = ms.Study(couples)
    assert names(study) == ["salsa1_a.npz", "salsa2_a.npz"]
    assert len(study.open(study.entries[1]).recording.body.dancers) == 2
    study.ungroup(["salsa1_a.npz"])
    assert names(study) == ["salsa1_a.npz", "salsa1_b.npz", "salsa2_a.npz"]
    study.group(["salsa1_a.npz", "salsa1_b.npz"])
    assert marks_by(couples / "salsa1_a.npz", "Annotator A") == [(7, "")]


def test_files_that_were_annotated_together_are_a_group(couples):
    ms.open_take(couples / "salsa2_b.npz", couples / "salsa2_a.npz").save()
    assert names(ms.Study(couples)) == ["salsa1_a.npz", "salsa1_b.npz", "salsa2_b.npz"]


@pytest.mark.parametrize(
    ("example", "others", "expected"),
    [
        (
            ["x_male.c3d", "x_female.c3d"],
            ["y_female.c3d", "y_male.c3d", "z_male.c3d"],
            [["y_male.c3d", "y_female.c3d"]],
        ),
        (["lead/1.bvh", "follow/1.bvh"], ["follow/2.bvh", "lead/2.bvh"], [["lead/2.bvh", "follow/2.bvh"]]),
        (["60_01.amc", "61_01.amc"], ["60_02.amc", "60_12.amc", "61_02.amc"], [["60_02.amc", "61_02.amc"]]),
    ],
)
def test_other_couples_are_found_by_their_names(example, others, expected):
    assert groups_like(example, others) == expected


def test_a_template_may_read_folders():
    assert tags_in_name("{dance}/{who}-*", "sirtos/p1-take-2.c3d") == {"dance": "sirtos", "who": "p1"}
    with pytest.raises(ms.MocapError, match="template"):
        tags_in_name("no tags", "a.c3d")


def test_one_vocabulary_serves_every_take(tmp_path):
    study = ms.Study(make_folder(tmp_path))
    take = ms.open_take(tmp_path / "one.npz")
    take.project.vocabulary = (Label("own", key="1"),)
    take.save()
    study.set_vocabulary([Label("typo")])
    study.set_vocabulary([Label("IP", key="1")])
    assert saved_project(tmp_path / "one.npz").vocabulary == (Label("IP", key="1"), Label("own"))
    again = ms.Study(tmp_path)
    assert again.open(again.entries[1]).project.vocabulary == (Label("IP", key="1"),)


def test_a_read_only_folder_is_tagged_in_the_users_own(tmp_path):
    folder = make_folder(tmp_path / "archive")
    with read_only(folder):
        ms.Study(folder).tag([], {"dance": "Sirtos"})
    assert len(list(folder.iterdir())) == 2
    assert ms.Study(folder).tag_names == ["dance"]


@pytest.mark.parametrize(("content", "cause"), [("{", "cannot be read"), ('{"format_version": 9}', "newer")])
def test_a_study_file_that_cannot_be_understood_is_left_alone(tmp_path, cli, content, cause):
    (make_folder(tmp_path) / "mocapsum-study.json").write_text(content)
    status, _, err = cli("study", "tag", tmp_path, "a=b")
    assert status == 2 and cause in err
    assert (tmp_path / "mocapsum-study.json").read_text() == content


def test_the_commands_group_tag_and_list(couples, cli):
    assert cli("study", "group", couples, couples / "salsa1_a.npz", "salsa1_b.npz", "--alike")[0] == 0
    assert cli("study", "tag", couples, "dance=salsa", "--take", "salsa2*")[0] == 0
    assert "IP" in cli("study", "vocabulary", couples, "Makedonikos")[1]
    (table,) = json.loads(cli("study", "status", couples, "--json")[1])
    assert table["rows"][1] == ["salsa2_a.npz + salsa2_b.npz", "", "", "", "salsa"]


def test_tags_follow_takes_that_are_renamed(tmp_path):
    study = ms.Study(make_folder(tmp_path))
    study.tag(["one.npz"], {"dance": "Sirtos"})
    study.tag(["two.npz"], {"dance": "Salsa"})
    (tmp_path / "two.npz").rename(tmp_path / "three.npz")
    (tmp_path / "one.npz").rename(tmp_path / "two.npz")
    ms.Study(tmp_path).tag(["three.npz"], {"year": "2026"})
    assert {entry.name: entry.tags for entry in ms.Study(tmp_path).entries} == {
        "two.npz": {"dance": "Sirtos"},
        "three.npz": {"dance": "Salsa", "year": "2026"},
    }


def test_tags_changed_under_a_new_name_stay_when_the_old_name_comes_back(tmp_path):
    ms.Study(make_folder(tmp_path, ["one"])).tag(["one.npz"], {"dance": "Sirtos"})
    (tmp_path / "one.npz").rename(tmp_path / "two.npz")
    ms.Study(tmp_path).tag(["two.npz"], {"dance": "Salsa"})
    (tmp_path / "two.npz").rename(tmp_path / "one.npz")
    assert ms.Study(tmp_path).entries[0].tags == {"dance": "Salsa"}


def test_a_study_file_written_by_hand_need_not_state_its_format(tmp_path):
    make_folder(tmp_path, ["one"])
    (tmp_path / "mocapsum-study.json").write_text('{"tags": {"one.npz": {"dance": "Sirtos"}}}')
    assert ms.Study(tmp_path).entries[0].tags == {"dance": "Sirtos"}
