"""One annotator, whatever the letter case or Unicode form of the name."""

from unicodedata import normalize

import pytest

import mocapsum_core as ms
from mocapsum_core.exchange.annotation_files import file_lanes
from mocapsum_core.exchange.lane_lookup import lanes_called
from mocapsum_core.project.lanes import is_own, own_lane
from mocapsum_core.project.model import Project
from mocapsum_core.study.entry import annotators_in
from mocapsum_core.study.experts import expert_lanes
from mocapsum_core.study.lessons import teaching_lane
from mocapsum_core.util.names import same_name
from support.annotated import couple
from support.studies import add_lanes, make_folder

NAME = "Zoé"
OTHER_SPELLING = normalize("NFD", "ZOÉ")


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "study")


def lane(author, *rows, name=None):
    return ms.Lane(name=name or author, author=author, marks=[ms.Mark(row) for row in rows])


@pytest.mark.parametrize(
    "names", [(NAME, OTHER_SPELLING), ("Ελένης", "ΕΛΕΝΗΣ"), ("Işık Ali", "IŞIK  ALİ "), ("Strauß", "STRAUSS")]
)
def test_spellings_of_one_name(names):
    assert same_name(*names)


def test_an_accent_makes_another_name():
    assert not same_name("Zoé", "Zoe")


def test_a_table_gives_one_lane_under_the_commonest_spelling(tmp_path):
    (tmp_path / "a.csv").write_text(f"index,rater\n1,{OTHER_SPELLING}\n2,{NAME}\n3,Bo\n4,{NAME}", "utf-8")
    lanes = ms.import_lanes(tmp_path / "a.csv", couple()).lanes
    assert [(each.name, each.author, len(each.marks)) for each in lanes] == [(NAME, NAME, 3), ("Bo", "Bo", 1)]


def test_a_lane_is_ones_own_also_when_blind():
    mine = lane(NAME, 5)
    project = Project(lanes=[mine, lane("Bo", 5)], blind_for=OTHER_SPELLING)
    assert project.open_lanes() == [mine]
    assert is_own(mine, OTHER_SPELLING)
    assert own_lane(project, OTHER_SPELLING, "marks", "Mine") is project.lane_named(OTHER_SPELLING) is mine
    mine.done = True
    assert not project.is_blind


def test_nobody_agrees_with_or_outvotes_by_their_other_spelling(folder):
    add_lanes(folder / "one.npz", lane(NAME, 50, name="First"), lane(OTHER_SPELLING, 100, name="Second"))
    study = ms.Study(folder)
    assert annotators_in(study.entries) == [NAME]
    assert list(ms.build_consensus(study).results.values()) == ["Fewer than two annotators."]
    take = ms.open_take(folder / "one.npz")
    assert len(teaching_lane(take, "marks", OTHER_SPELLING).marks) == 2
    assert len(lanes_called(take, "zoé").lanes) == 2


def test_a_pair_is_pooled_over_takes(folder):
    add_lanes(folder / "one.npz", lane(NAME, 50, 100), lane("Bo", 50, 100))
    add_lanes(folder / "two.npz", lane(OTHER_SPELLING, 50, 100), lane("bo", 50, 100))
    by_pair = ms.agreement(ms.Study(folder)).tables[0]
    assert [row[:2] for row in map(list, by_pair.rows)] == [[f"Bo – {NAME}", 2], ["Overall", 2]]


def test_a_pack_carries_on_the_lane_of_another_spelling(folder, tmp_path):
    add_lanes(folder / "one.npz", lane(NAME, 50))
    ms.make_pack(ms.Study(folder), OTHER_SPELLING, tmp_path / "pack")
    take = ms.open_take(tmp_path / "pack" / "one.npz")
    (own,) = take.project.open_lanes()
    own.marks.append(ms.Mark(100))
    take.save()
    ms.collect(ms.Study(folder), tmp_path / "pack")
    (collected,) = ms.open_take(folder / "one.npz").project.lanes
    assert (collected.author, [mark.index for mark in collected.marks]) == (NAME, [50, 100])


def test_the_subjects_of_a_file_beside_the_take_are_not_annotators(folder):
    rows = "Time,Subject,Behavior,Status\n1.0,Ann,clap,POINT\n2.0,Bo,clap,POINT\n"
    (folder / "one.marks.csv").write_text(rows)
    take = ms.open_take(folder / "one.npz")
    assert (len(file_lanes(take)), len(expert_lanes(take))) == (2, 1)
