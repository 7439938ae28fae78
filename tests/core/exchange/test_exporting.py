"""What holds for every format, the tables' columns, and the command."""

import csv
import json

import numpy as np
import openpyxl
import pytest

from mocapsum_core import open_take
from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.tables.rows import lanes_as_csv
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.project.settings import Beats
from support.annotated import AWKWARD_LABELS, awkward_lane, couple, detailed_lanes, marks_at

EVERY = [(each.name, suffix) for each in FORMATS.values() for suffix in each.suffixes if suffix != ".bvh"]


def write(name, path, take=None, **more):
    if name == "film":
        more["stop"] = 60  # drawing every frame is slow
    return export(
        take or couple(), detailed_lanes()[1:], path, format=name, warn=lambda message: None, **more
    )


@pytest.mark.parametrize(("name", "suffix"), EVERY)
def test_every_format_is_repeatable_atomic_and_spares_inputs(tmp_path, name, suffix):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.iterdir()}

    def cancel_at_the_end(done, stage):
        if done == 1:
            raise Cancelled

    target = tmp_path / f"a{suffix}"
    with pytest.raises(Cancelled):
        write(name, target, progress=cancel_at_the_end)
    assert not contents()
    written = write(name, target)
    first = contents()
    assert sorted(first) == sorted(written)
    write(name, target)
    with pytest.raises(MocapError, match="is an input"):
        write(name, target, couple(rate=60, sources=(written[-1],)))
    assert contents() == first


def test_mistakes_are_named(tmp_path):
    for path, options, cause in (
        ("a.docx", {}, "must end in"),
        ("a.csv", {"format": "elan"}, "must end in .eaf"),
        ("a.csv", {"format": "word"}, "no format 'word'"),
        ("a.csv", {"dpi": 100}, "no option dpi"),
        ("a.png", {"dancer": "Zoe"}, "no dancer 'Zoe'"),
        ("absent/a.xlsx", {}, "Cannot write"),
    ):
        with pytest.raises(MocapError, match=cause):
            export(couple(), marks_at(1), tmp_path / path, **options)


def test_the_columns_that_scripts_rely_on():
    take = couple(first_frame=725)
    header, row = lanes_as_csv(take, [marks_at(60)]).splitlines()
    assert header.startswith("frame,index,time_s,label,")
    assert row.startswith("785,60,0.5,P60,")
    header, *rows = lanes_as_csv(take, detailed_lanes()[2:]).splitlines()
    assert header.startswith("start_frame,end_frame,start_index,stop_index,start_s,end_s,label,")
    assert rows[-1].startswith("1025,1324,300,600,2.5,5.0,A,")


def test_no_cell_is_a_formula(tmp_path):
    for delimiter in ",;":
        rows = csv.reader(lanes_as_csv(couple(), [awkward_lane()]).splitlines(), delimiter=delimiter)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]
    export(couple(), awkward_lane(), tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["Marks"]
    assert tuple(cell.value for cell in sheet["D"][1:]) == AWKWARD_LABELS
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_bar_and_count_where_there_are_beats(tmp_path):
    project = Project(beats=Beats((0, 90, 150, 210, 300), (3, 2, 2)))
    for suffix in (".xlsx", ".json"):
        export(couple(), marks_at(298), tmp_path / f"a{suffix}", project=project)
    header, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert (header[-2:], row[-2:]) == (("bar", "count"), (2, 2))
    mark = json.loads((tmp_path / "a.json").read_bytes())["lanes"][0]["marks"][0]
    assert (mark["frame"], mark["bar"], mark["count"]) == (298, 2, 2)


@pytest.fixture
def saved(tmp_path):
    take = couple()
    np.savez(tmp_path / "dance.npz", positions=take.positions, rate=take.rate, names=take.point_names)
    opened = open_take(tmp_path / "dance.npz")
    opened.project.lanes = [
        Lane(name="Ann", author="Ann", marks=marks_at(5).marks),
        Lane(name="Bo", author="Bo", marks=marks_at(9).marks),
        Lane(name="Maybe", role="suggestions", marks=marks_at(11).marks),
    ]
    opened.save()
    return opened


def indices(output):
    return [int(row["index"]) for row in csv.DictReader(output.splitlines())]


def test_the_command_picks_lanes(cli, saved, tmp_path):
    take, marks = tmp_path / "dance.npz", tmp_path / "marks.csv"
    marks.write_text("time,label\n1,IP\n99,CL\n")
    assert indices(cli("export", take)[1]) == [5, 9]
    assert indices(cli("export", saved.file.path, "--lane", "maybe")[1]) == [11]
    status, output, messages = cli("export", take, "--marks", marks)
    assert (status, indices(output)) == (0, [120, 11880])
    assert "outside the take" in messages
    assert indices(cli("export", take, "--marks", marks, "--lane", "Bo")[1]) == [120, 11880, 9]
    assert (
        cli("export", take, "--frame", 7, "--format", "poses", "--side", "behind", "-o", tmp_path / "a.svg")[
            0
        ]
        == 0
    )
    assert (tmp_path / "a.svg").exists()


def test_the_command_keeps_blind_mode(cli, saved):
    saved.project.blind_for = "Bo"
    saved.save()
    assert indices(cli("export", saved.file.path)[1]) == [9]
    assert cli("export", saved.file.path, "--lane", "Ann")[0] == 2


def test_the_command_never_overwrites_an_input(cli, saved, tmp_path):
    take, marks = tmp_path / "dance.npz", tmp_path / "marks.csv"
    marks.write_text("index\n1\n")
    for target in (take, marks, saved.file.path):
        before = target.read_bytes()
        status, _, message = cli("export", take, "--marks", marks, "-o", target)
        assert (status, message.count("\n"), target.read_bytes()) == (2, 1, before)


@pytest.mark.parametrize(("suffix", "stage"), [(".eaf", "Writing"), (".html", "Measuring motion")])
def test_the_long_stages_of_an_export_can_be_cancelled(suffix, stage, tmp_path):
    heard = []

    def cancel_within(done, said):
        heard.append(said)
        if heard.count(stage) > 3:
            raise Cancelled

    take = couple(positions=np.tile(couple().positions, (25, 1, 1)))
    with pytest.raises(Cancelled):
        export(take, marks_at(*range(500)), tmp_path / f"a{suffix}", progress=cancel_within)
    assert not list(tmp_path.glob(f"*{suffix}"))
