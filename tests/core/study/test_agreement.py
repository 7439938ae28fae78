"""What agreement and the consensus leave out or keep apart, on takes of 500 frames at 50 Hz."""

import pytest

import mocapsum_core as ms
from mocapsum_core.project.settings import Corrections
from mocapsum_core.study.consensus import consensus_lane
from mocapsum_core.study.results import study_table
from support.studies import add_lanes, make_folder, row_of


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "study")


def lane(author, *rows, dancers=None):
    marks = [ms.Mark(row, dancer=name) for row, name in zip(rows, dancers or [""] * len(rows), strict=True)]
    return ms.Lane(name=author, author=author, marks=marks)


def test_marks_beyond_the_shared_stretch_or_the_take_are_counted(folder):
    add_lanes(folder / "one.npz", lane("Ann", 50, 100, 150, 200, 250, 900), lane("Bo", 50, 100))
    add_lanes(folder / "two.npz", lane("Ann", 50, 100), lane("Bo", 400, 450))
    report = ms.agreement(ms.Study(folder), tolerance=0.1)
    overall = row_of(report.tables[0], "Overall")
    assert (overall["Marks"], overall["Left out"], overall["F1"]) == (4, 3, 1)
    said = " ".join(report.warnings)
    assert "3 of Ann's 5 marks lie beyond the stretch that Bo covered" in said
    assert "2 of Bo's 2 marks lie beyond the stretch that Ann covered" in said
    assert "1 of the marks in “Ann” reach outside the take" in said
    assert "(same label − chance) / (1 − chance)" in report.tables[0].note


def test_the_table_of_methods_counts_what_it_does_not_score(folder):
    add_lanes(folder / "one.npz", lane("Ann", 50, 100, 450))
    take = ms.open_take(folder / "one.npz")
    take.project.corrections = Corrections(analysed=(0, 400))
    take.save()
    report = study_table(ms.Study(folder), methods=["uniform"], count=8, jobs=1)
    (row,) = report.tables[0].records()
    assert (row["Marks"], row["Key frames"], row["Left out"]) == (2, 3, 5)
    assert "1 of the 3 marks in “Ann” lie outside the analysed range" in " ".join(report.warnings)


def test_marks_of_different_dancers_neither_agree_nor_become_one(folder):
    add_lanes(
        folder / "one.npz",
        lane("Ann", 100, 200, 300, dancers=["Leader", "Follower", "Leader"]),
        lane("Bo", 100, 200, 300, dancers=["Leader", "Follower", "Follower"]),
    )
    study = ms.Study(folder)
    assert row_of(ms.agreement(study).tables[0], "Overall")["F1"] == pytest.approx(2 / 3)
    ms.build_consensus(study)
    voted = consensus_lane(ms.open_take(folder / "one.npz").project)
    assert [mark.index for mark in voted.standing()] == [100, 200]
    assert sorted(mark.dancer for mark in voted.marks if mark.index == 300) == ["Follower", "Leader"]
