"""Which lanes the commands find, and what they say or refuse about them."""

import csv
import json

import pytest

import mocapsum_core as ms
from support.studies import add_lanes, marks_lane, work_in_this_process, write_take


@pytest.fixture
def take(tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    monkeypatch.chdir(tmp_path)
    path = write_take(tmp_path / "study" / "take.npz")
    add_lanes(path, marks_lane(100, 300, author="Anna"))
    return path


@pytest.fixture
def annotated(take):
    take.with_name("take.marks.csv").write_text("index,label\n101,Up\n302,Down\n")
    take.with_name("take.segments.csv").write_text("start_index,stop_index,label\n0,250,Walk\n250,500,Turn\n")
    return take


def column(text, name):
    return [row[name] for row in csv.DictReader(text.splitlines())]


def test_export_holds_the_annotation_files(cli, annotated):
    assert set(column(cli("export", annotated)[1], "lane")) == {"Marks", "take.marks", "take.segments"}
    assert column(cli("export", annotated, "--lane", "take.marks")[1], "index") == ["101", "302"]
    by_author = cli("export", annotated, "--lane", "annotation file")[1]
    assert column(by_author, "label") == ["Up", "Down", "Walk", "Turn"]


def test_every_command_finds_an_annotation_file_by_its_lane(cli, annotated):
    status, output, _ = cli(
        "compare", annotated, "--reference", "Anna", "--candidate", "take.marks", "--json"
    )
    assert status == 0
    assert "take.marks" in json.loads(output).values()
    assert {"101", "302"} <= set(column(cli("propagate", annotated, "--lane", "take.marks")[1], "index"))
    kept = cli("summarize", annotated, "--count", 4, "--keep", "take.marks")[1]
    assert {"101", "302"} <= set(column(kept, "index"))
    learned = cli("discover", annotated, "--labels", "Annotation file")[1]
    assert set(column(learned, "label")) == {"Walk", "Turn"}


def test_a_malformed_file_stops_only_what_needs_it(cli, annotated):
    annotated.with_name("take.segments.csv").write_text("what,is\nthis,even\n")
    assert cli("summarize", annotated, "--count", 3)[::2] == (0, "")
    assert cli("export", annotated, "--lane", "Marks")[::2] == (0, "")
    assert cli("export", annotated, "--lane", "take.marks")[0] == 0
    assert cli("study", "export", "study", "--lane", "Anna", "--out-dir", "out")[0] == 0
    for options in ([], ["--lane", "take.segments"]):
        status, _, errors = cli("export", annotated, *options)
        assert status == 2
        assert "take.segments.csv" in errors


@pytest.mark.parametrize(
    "command",
    [
        "export study/take.npz",
        *(f"export study/take.npz -o out.{suffix}" for suffix in ("csv", "eaf", "trc", "svg", "html")),
        "study export study --out-dir out",
    ],
)
def test_a_stale_lane_is_named_once(cli, take, command):
    lane = ms.summarize(ms.load(take), "uniform", count=3).to_lane()
    add_lanes(take, lane)
    assert "is stale" not in "".join(cli(*command.split())[1:])
    write_take(take, seed=1)
    ms.open_take(take).save()
    status, output, errors = cli(*command.split())
    assert (status, (output + errors).count(f"“{lane.name}” is stale")) == (0, 1)


@pytest.fixture
def blind(take):
    opened = ms.open_take(take)
    opened.project.blind_for = "Anna"
    opened.save()
    return take


@pytest.mark.parametrize(
    "command",
    [
        "summarize study/take.npz",
        "discover study/take.npz",
        "discover open.npz --also study/take.npz",
        "classify study/take.npz --model model.npz",
        "compare study/take.npz --methods",
        "study fit study -o model.npz",
    ],
)
def test_no_analysis_in_a_blind_take(cli, blind, tmp_path, command):
    write_take(tmp_path / "open.npz", seed=1)
    status, output, errors = cli(*command.split())
    assert (status, output) == (2, "")
    assert "Anna is annotating this take blind" in errors


def test_a_blind_annotator_finds_the_repetitions_of_their_own_marks(cli, blind):
    assert {"100", "300"} <= set(column(cli("propagate", blind, "--lane", "Marks")[1], "index"))
