"""What every format owes: it keeps to a range, and can say what it would write."""

import csv
import json
from unittest.mock import Mock

import numpy as np
import pytest
from msgspec import structs
from PIL import Image

import mocapsum_core as ms
from mocapsum_app.cli.main import run
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.limits import lane_of_selection, rows_of_selection
from mocapsum_core.exchange.previews import preview
from mocapsum_core.figures.sheet import Text
from mocapsum_core.figures.timeline import NAMES_WIDTH, PLOT_WIDTH, timeline_sheet
from mocapsum_core.patterns import summary
from mocapsum_core.project.model import Lane, Project, Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.cache import forget
from support.annotated import couple, marks_at, places
from support.projects import write_take

RANGE = {"start": 200, "stop": 440}
FIRST = [(each.name, each.suffixes[0]) for each in FORMATS.values()]


def lanes(outside="before"):
    segments = [Segment(0, 100, label=outside), Segment(150, 320, label="A"), Segment(320, 600, label="B")]
    return [marks_at(20, 200, 300, 439, 440), Lane(name="Figures", segments=segments)]


def written(folder, name, suffix, take, lanes, **limit):
    """The names and bytes of an export's files."""
    folder.mkdir()
    quick = {"size": 144} if name == "film" else {}
    paths = ms.export(take, lanes, folder / f"a{suffix}", format=name, warn=print, **limit, **quick)
    return {path.name: path.read_bytes() for path in paths}


@pytest.mark.parametrize(("name", "suffix"), FIRST)
def test_every_format_keeps_to_the_range(tmp_path, name, suffix):
    limited = written(tmp_path / "limited", name, suffix, couple(), lanes(), **RANGE)
    assert limited != written(tmp_path / "longer", name, suffix, couple(), lanes(), start=0, stop=440)
    assert limited == written(tmp_path / "relabelled", name, suffix, couple(), lanes("other"), **RANGE)


@pytest.mark.parametrize(
    ("name", "suffix"), [(name, suffix) for name, suffix in FIRST if not FORMATS[name].needs_lanes]
)
def test_a_format_without_lanes_keeps_to_the_range_too(tmp_path, name, suffix):
    take = make_demo(seconds=16, occlusion=False).recording
    stop = 300 if FORMATS[name].purpose.name == "WATCH" else len(take)
    longer = written(tmp_path / "longer", name, suffix, take, [], start=0, stop=stop)
    assert longer != written(tmp_path / "shorter", name, suffix, take, [], start=stop // 3, stop=stop)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".eaf", ".txt"])
def test_segments_are_cut_at_the_edges_and_nothing_is_renumbered(tmp_path, suffix):
    take = couple(first_frame=1000)
    (path,) = ms.export(take, lanes(), tmp_path / f"a{suffix}", warn=print, **RANGE)
    assert places(ms.import_lanes(path, take).lanes) == [
        (200, None, "P200"),
        (200, 320, "A"),
        (300, None, "P300"),
        (320, 440, "B"),
        (439, None, "P439"),
    ]


def test_the_frames_of_a_range_are_rows_of_the_whole_table_and_come_back_as_segments(tmp_path):
    def table(name, lane, **more):
        (path,) = ms.export(couple(), lane, tmp_path / name, format="frames", spread="until-next", **more)
        return path.read_text().splitlines()[1:]

    assert table("part.csv", marks_at(20, 300), **RANGE) == table("whole.csv", marks_at(20, 300))[200:440]
    found = ms.import_lanes(tmp_path / "part.csv", couple()).lanes
    assert places(found) == [(200, 300, "P20"), (300, 440, "P300")]


def test_the_steps_under_a_range_of_frames_become_no_lane(tmp_path):
    lane = lanes()[1]
    lane.substates = [Segment(200, 250, label="step")]
    (path,) = ms.export(couple(), lane, tmp_path / "a.csv", format="frames", **RANGE)
    imported = ms.import_lanes(path, couple())
    assert [each.name for each in imported.lanes] == ["Figures"]
    assert imported.warnings == ["These columns of a.csv are not read: substate: Figures."]


def test_marks_on_every_frame_of_a_passage_stay_marks(tmp_path):
    rows = range(100, 140)
    lines = [f"{couple().clock.frame_at(row)},{row},{row / 120:.4f},fast\n" for row in rows]
    (path := tmp_path / "typed.csv").write_text("frame,index,time_s,label\n" + "".join(lines))
    assert places(ms.import_lanes(path, couple()).lanes) == [(row, None, "fast") for row in rows]


def test_a_timeline_of_a_range_fills_its_width_with_it():
    shapes = timeline_sheet(couple().clock, [marks_at(20, 300)], rows=(210, 450)).shapes
    places = {shape.text: (shape.x - NAMES_WIDTH) / PLOT_WIDTH for shape in shapes if isinstance(shape, Text)}
    assert list(places)[1:3] == ["0:01.8", "0:02.0"]
    assert "P20" not in places
    assert places["P300"] == pytest.approx(90.5 / 240)


def test_motion_keeps_its_frame_numbers(tmp_path):
    take = couple(first_frame=1000)
    (path,) = ms.export(take, marks_at(20, 300), tmp_path / "a.c3d", format="events", warn=print, **RANGE)
    back = ms.load(path)
    assert (back.first_frame, len(back), [event.index for event in back.events]) == (1200, 240, [100])


@pytest.mark.parametrize("limit", [{"start": 5, "stop": 5}, {"start": -1}, {"stop": 601}, {"start": 1.5}])
def test_what_is_no_range_is_refused(tmp_path, limit):
    with pytest.raises(MocapError, match="start"):
        ms.export(couple(), lanes(), tmp_path / "a.csv", **limit)


def test_a_summary_outside_the_analysed_range_is_refused(tmp_path):
    project = Project(corrections=Corrections(analysed=(0, 100)))
    with pytest.raises(MocapError, match="Only frames 1000 to 1099"):
        ms.export(
            couple(first_frame=1000), [], tmp_path / "a.pdf", format="summary", project=project, **RANGE
        )


def test_an_empty_range_is_warned_of(tmp_path):
    with pytest.warns(UserWarning, match="lies in the range"):
        ms.export(couple(), marks_at(20), tmp_path / "a.csv", **RANGE)


def test_a_selection_takes_only_the_steps_under_it():
    lane = lanes()[1]
    lane.substates = [Segment(start, start + 50) for start in range(0, 600, 50)]
    chosen = [lane.segments[0], lane.segments[2]]
    steps = lane_of_selection(lane, chosen).substates
    assert [step.start for step in steps] == [0, 50, 320, 350, 400, 450, 500, 550]
    assert rows_of_selection(couple(), chosen) == (0, 600)


def test_the_command_takes_frame_numbers(tmp_path, capsys):
    path = write_take(tmp_path / "take.npz")
    first = ms.load(path).first_frame
    poses = [text for row in (3, 10, 20, 21) for text in ("--frame", str(first + row))]
    assert run(["export", str(path), *poses, "--frames", str(first + 10), str(first + 20)]) == 0
    assert [row["index"] for row in csv.DictReader(capsys.readouterr().out.splitlines())] == ["10", "20"]


def test_the_help_lists_every_format_and_option(capsys):
    assert run(["export", "--help"]) == 0
    firsts = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.strip()}
    options = {f"--{each.name.replace('_', '-')}" for kind in FORMATS.values() for each in kind.parameters}
    assert firsts >= {*FORMATS, *options, "--frames"}


@pytest.mark.parametrize(("name", "suffix"), FIRST)
def test_every_format_has_a_preview_that_names_its_files(tmp_path, monkeypatch, name, suffix):
    monkeypatch.chdir(tmp_path)
    seen = preview(couple(), lanes(), f"a{suffix}", format=name, **RANGE)
    assert not list(tmp_path.iterdir())
    assert list(seen.files) == list(written(tmp_path / "real", name, suffix, couple(), lanes(), **RANGE))
    if FORMATS[name].holds == "pictures" and name != "report":
        assert np.ptp(seen.content) > 100
    else:
        assert seen.content


def test_a_preview_shows_the_beginning_of_the_file(tmp_path):
    lane = marks_at(*range(0, 600, 10))
    for name in ("csv", "frames"):
        (path,) = ms.export(couple(), lane, tmp_path / f"{name}.csv", format=name)
        header, *rows = csv.reader(path.read_text().splitlines())
        table = preview(couple(), [lane], "a.csv", format=name).content
        assert (table.columns, table.rows) == (header, rows[:20])
        assert table.note == f"The first 20 of {len(rows)} rows."
    (path,) = ms.export(couple(), lane, tmp_path / "a.json")
    assert len(json.loads(path.read_text())["lanes"][0]["marks"]) == 60
    assert path.read_text().startswith(preview(couple(), [lane], "a.json").content.removesuffix("…"))


def test_a_preview_of_pages_is_the_first_page(tmp_path):
    (path,) = ms.export(couple(), marks_at(10, 200), tmp_path / "a.png")
    seen = Image.fromarray(preview(couple(), [marks_at(10, 200)], "a.png").content).convert("L")
    real = Image.open(path).convert("L")
    small = [np.array(each.resize((200, 100), Image.Resampling.BOX)).ravel() for each in (seen, real)]
    assert np.corrcoef(*small)[0, 1] > 0.95


def test_a_preview_says_why_nothing_would_be_written():
    assert "no segments" in preview(couple(), [marks_at(1)], "a.trc", format="clips").refusal
    assert "rotations" in preview(couple(), [marks_at(1)], "a.bvh").refusal


def test_previews_of_a_summary_share_one_analysis_until_its_source_changes(monkeypatch):
    forget()
    marked = lanes()
    analysis = Mock(wraps=summary.summarize_figures)
    monkeypatch.setattr(summary, "summarize_figures", analysis)
    for name, turn in (("summary", 20), ("summary", 90), ("handout", 20)):
        assert preview(couple(), marked, "a.pdf", format=name, turn=turn).files
    assert analysis.call_count == 1
    marked[1].segments[0] = structs.replace(marked[1].segments[0], label="renamed")
    preview(couple(), marked, "a.pdf", format="summary")
    preview(couple(), marked, "a.pdf", format="summary", **RANGE)
    assert analysis.call_count == 3
