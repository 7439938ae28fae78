"""Three packs go out, come back edited and are collected twice; the figures are worked by hand.

The takes have 500 frames at 50 Hz, and the tolerance is 5 frames.
"""

import json

import pandas as pd
import pytest
from pytest import approx

import mocapsum_core as ms
from mocapsum_core.study.consensus import consensus_lane, settle
from mocapsum_core.study.entry import disputes
from support.studies import (
    add_lanes,
    annotate,
    make_folder,
    marks_by,
    marks_lane,
    row_of,
    saved_project,
    work_in_this_process,
)

A, B, C = (f"Annotator {letter}" for letter in "ABC")
MARKS = {
    ("one", A): [(50, "x"), (150, "y"), (250, "x"), (350, "y"), (450, "x")],
    ("one", B): [(52, "x"), (150, "y"), (254, "y"), (350, "y"), (440, "x")],
    ("one", C): [(51, "x"), (147, "y"), (250, "x"), (450, "x")],
    ("two", A): [(50, "x"), (250, "y"), (450, "x")],
    ("two", B): [(50, "x"), (250, "y"), (450, "x")],
    ("two", C): [(70, "x"), (250, "y"), (450, "y")],
}


@pytest.fixture
def folder(tmp_path, cli):
    folder = make_folder(tmp_path / "study")
    for name, dance in (("one", "Sirtos"), ("two", "=<b>Μακεδονικός")):
        cli("study", "tag", folder, f"dance={dance}", "--take", f"{name}.npz")
    for annotator in (A, B, C):
        assert (
            cli("study", "pack", folder, "--annotator", annotator, "-o", tmp_path / "packs" / annotator)[0]
            == 0
        )
    for (name, annotator), marks in MARKS.items():
        annotate(tmp_path / "packs" / annotator / f"{name}.npz", annotator, add=marks, done=True)
    for _ in range(2):
        assert cli("study", "collect", folder, tmp_path / "packs")[0] == 0
    return folder


def test_every_mark_arrives_once_and_agreement_is_as_worked_by_hand(folder):
    assert {key: marks_by(folder / f"{key[0]}.npz", key[1]) for key in MARKS} == MARKS
    pairs, takes, *_ = ms.agreement(ms.Study(folder), tolerance=0.1).tables
    # Matches in the two takes: A-B 4 + 3 of 8 and 8; A-C 4 + 2 of 8 and 7; B-C 3 + 2 of 8 and 7.
    assert [row["F1"] for row in pairs.records()] == approx([14 / 16, 12 / 15, 10 / 15, 36 / 46])
    assert [row["Same label"] for row in pairs.records()] == approx([6 / 7, 5 / 6, 3 / 5, 14 / 18])
    first = pairs.records()[0]
    assert first["Mean distance (s)"] == approx((2 + 4) / 7 / 50)
    # Of those seven, A has four x and B three: guessing agrees on (4 * 3 + 3 * 4) / 49.
    assert first["Kappa"] == approx((6 / 7 - 24 / 49) / (1 - 24 / 49))
    assert first["F1: chance"] < 0.2
    assert [row["F1"] for row in takes.records()] == approx([22 / 28, 14 / 18])
    # With two takes the jackknife's error is half their difference, and t is 12.706.
    assert row_of(pairs, "Overall")["F1: 95% from"] == approx(
        36 / 46 - 12.706 * (22 / 28 - 14 / 18) / 2, abs=1e-4
    )


def test_the_pooled_table_is_as_worked_by_hand(folder, cli, tmp_path):
    outputs = ("-o", tmp_path / "table.csv", "-o", tmp_path / "table.html")
    settings = ("--by", "dance", "--method", "uniform", "--count", 5, "--tolerance", 0.1, "--jobs", 1)
    status, out, _ = cli("study", "table", folder, *settings, *outputs, "--json")
    assert status == 0
    rows = {
        (table["title"], *row[:2]): dict(zip(table["columns"], row, strict=True))
        for table in json.loads(out)
        for row in table["rows"]
    }
    # The key frames are 50, 150, ... 450. They match 5, 4 and 4 of 14 marks, and then 3, 3 and 2 of 9.
    matching = "Agreement with the marks"
    overall = rows[matching, "All", "Evenly spaced"]
    assert [overall[key] for key in ("Takes", "Marks", "Key frames")] == [2, 23, 30]
    found = rows["Marks found", "All", "Evenly spaced"]
    assert [found["Recall"], found["Precision"], overall["F1"]] == approx([21 / 23, 21 / 30, 42 / 53])
    assert overall["F1: chance"] < 0.2 and overall["Luck (p)"] < 0.05
    assert rows[matching, "Sirtos", "Evenly spaced"]["F1"] == approx(26 / 29)
    assert rows[matching, "All", "Experts against each other"]["F1"] == approx(36 / 46)
    shift = rows["Average shift by method and features (as Figure 10)", "Sirtos", "Evenly spaced"]
    assert shift["Shift (frames)"] == approx((0 + (2 + 4 + 10) + (1 + 3 + 100)) / 15)
    assert rows["Smallest and largest shift, in seconds (as Table 5)", "All", "Evenly spaced"]["Largest"] == 2

    assert "'=<b>Μακεδονικός" in set(pd.read_csv(tmp_path / "table.csv").dance)
    assert pd.read_csv(tmp_path / "table-agreement-overall.csv").f1[0] == approx(overall["F1"])
    page = (tmp_path / "table.html").read_text(encoding="utf-8")
    assert "0.792" in page and "<svg" in page and "&lt;b&gt;Μακεδονικός" in page and "<b>" not in page


def test_a_consensus_lists_its_disputes_and_keeps_what_was_settled(folder, cli):
    path = folder / "one.npz"
    status, out, _ = cli("study", "consensus", folder, "--tolerance", 0.1)
    assert status == 0 and f"{A}: x; {B}: y; {C}: x" in out
    assert marks_by(path, "Consensus") == [(51, "x"), (150, "y"), (250, "x"), (350, "y"), (450, "x")]
    take = ms.open_take(path)
    lane = consensus_lane(take.project)
    open_disputes = {mark.index: mark for mark in disputes(lane)}
    assert list(open_disputes) == [250, 350, 440, 450]
    settle(lane, open_disputes[250], keep=True, label="y").apply(take.project)
    settle(lane, open_disputes[350], keep=False).apply(take.project)
    take.save()
    annotate(path, "Consensus", add=[(400, "z")], change={51: {"index": 60}}, delete=[150])
    annotate(path, B, change={440: {"index": 448}})

    study = ms.Study(folder)
    ms.build_consensus(study, tolerance=0.1)
    assert marks_by(path, "Consensus") == [(60, "x"), (250, "y"), (400, "z"), (450, "x")]
    assert [entry.state.to_review for entry in study.entries] == [0, 3]
    before = saved_project(path)
    ms.build_consensus(study, tolerance=0.1)
    assert saved_project(path) == before
    assert list(study.entries[0].state.annotators) == [A, B, C]
    report = ms.study_table(
        study, ["one.npz"], reference="consensus", methods=["uniform"], count=5, tolerance=0.1
    )
    assert row_of(report.tables[1], "Evenly spaced")["Recall"] == approx(2 / 4)


def test_an_annotator_who_stopped_early_is_judged_only_that_far(tmp_path):
    path = make_folder(tmp_path, ["one"]) / "one.npz"
    add_lanes(path, marks_lane(50, 150, author=A))
    path.with_suffix(".marks.csv").write_text("index\n50\n150\n250\n350\n")
    assert ms.agreement(ms.Study(tmp_path)).tables[0].records()[0]["F1"] == 1
    annotate(path, A, done=True)
    assert ms.agreement(ms.Study(tmp_path)).tables[0].records()[0]["F1"] == approx(4 / 6)


def test_an_annotator_who_marked_nothing_does_not_shrink_the_experts_shift(tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    path = make_folder(tmp_path, ["one"]) / "one.npz"
    add_lanes(path, marks_lane(100, 200, author=A), marks_lane(110, 210, author=B))
    add_lanes(path, marks_lane(author=C, done=True))
    figure_10 = ms.study_table(ms.Study(tmp_path), methods=["uniform"]).tables[-2]
    assert row_of(figure_10, "Experts against each other")["Shift (frames)"] == approx(10)


def test_a_file_that_was_imported_is_not_a_second_annotator(tmp_path):
    from mocapsum_core.exchange.importing import import_lanes

    path = make_folder(tmp_path, ["one"]) / "one.npz"
    path.with_suffix(".marks.csv").write_text("index\n50\n150\n250\n")
    add_lanes(path, *import_lanes(path.with_suffix(".marks.csv"), ms.load(path)).lanes)
    with pytest.raises(ms.MocapError, match="two annotators"):
        ms.agreement(ms.Study(tmp_path))


def test_a_table_is_never_written_over_an_annotation_file(folder, cli):
    (folder / "one.marks.csv").write_text("index\n50\n")
    status, _, err = cli("study", "agreement", folder, "-o", folder / "one.marks.csv")
    assert status == 2 and "never overwritten" in err
