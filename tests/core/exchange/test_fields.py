"""The one declaration of an item's fields, and the public faces of items, import and export."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mocapsum_core as ms
from mocapsum_core.exchange import exporting
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.tables.rows import lane_rows
from mocapsum_core.project.model import CONSENSUS, Provenance
from mocapsum_core.util.format_versions import NewerFormat
from support.annotated import couple, detailed_lanes, marks_at

ROUND_TRIP = """
import numpy as np
import mocapsum_core as ms

take = ms.Recording(30.0, np.ones((100, 1, 3), np.float32))
lanes = [
    ms.Lane(name="M", marks=[ms.Mark(5, body_part="left foot", effort=0.25, is_accent=True), ms.Mark(9)]),
    ms.Lane(name="S", kind="segments", segments=[ms.Segment(3, 40, body_part="arms", repeats=4)]),
]
for suffix in ("csv", "tsv", "xlsx", "json", "eaf"):
    ms.export(take, lanes, f"lanes.{suffix}")
    back = ms.import_lanes(f"lanes.{suffix}", take)
    print([item for lane in back.lanes for item in lane.items], back.warnings)
"""


def test_a_new_field_reaches_every_table_format_and_comes_back(tmp_path):
    package = shutil.copytree(Path(ms.__file__).parent, tmp_path / "mocapsum_core")
    model = package / "project" / "model.py"
    source = model.read_text(encoding="utf-8")
    for after, added in (
        ("confidence", ['body_part: str = ""', "effort: float | None = None"]),
        ("rank", ["is_accent: bool = False"]),
        ("stop", ["repeats: int = 1"]),
    ):
        declarations = "".join(f"\n    {line}" for line in added)
        source = re.sub(rf"\n    {after}: .*", rf"\g<0>{declarations}", source, count=1)
    model.write_text(source, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", ROUND_TRIP], cwd=tmp_path, env=environment, text=True
    )
    expected = (
        "[Mark(index=5, is_accent=True, body_part='left foot', effort=0.25), Mark(index=9), "
        "Segment(start=3, stop=40, repeats=4, body_part='arms')] []"
    )
    assert output.splitlines() == [expected] * 5


def test_the_columns_are_those_of_the_manual():
    marks, _, segments = detailed_lanes()
    shared = ",lane,annotator,note,dancer,origin,source,confidence"
    assert ",".join(lane_rows(couple(), [marks])[0]) == "frame,index,time_s,label,rank" + shared
    assert ",".join(lane_rows(couple(), [segments])[0]) == (
        "start_frame,end_frame,start_index,stop_index,start_s,end_s,label" + shared + ",repeats,mirrored"
    )


def test_cells_that_do_not_suit_their_field_are_passed_over(tmp_path):
    rows = [
        "index;rank;confidence;origin;source",
        "1;2,0;0,5;Computed;uniform",
        "2;0;inf;video;tape",
        "3;x;-1;;",
        "4;2,5;;;",
    ]
    (path := tmp_path / "marks.csv").write_text("\n".join(rows))
    marks = ms.import_lanes(path, couple()).lanes[0].marks
    assert [(mark.rank, mark.confidence, mark.origin, mark.source) for mark in marks] == [
        (2, 0.5, "computed", "uniform"),
        (None, None, "imported", ""),
        (None, None, "imported", ""),
        (2, None, "imported", ""),
    ]


def test_export_has_a_keyword_for_each_parameter_of_a_format_and_passes_it_on(tmp_path, monkeypatch):
    declared = {each.name: each.type | None for kind in FORMATS.values() for each in kind.parameters}
    common = inspect.signature(exporting.export_to).parameters.keys() | {"path", "inputs", "force"}
    parameters = inspect.signature(exporting.export).parameters
    assert {name: each.annotation for name, each in parameters.items() if name not in common} == declared
    assert re.findall(r"^(\w+) : ", inspect.getdoc(ms.export), re.MULTILINE) == list(parameters)
    assert ", ".join(FORMATS) in " ".join(ms.export.__doc__.split())
    passed = {}
    monkeypatch.setattr(exporting, "export_to", lambda *_, **keywords: passed.update(keywords))
    given = {name: object() for name in declared}
    exporting.export(couple(), [], tmp_path / "a.csv", **given)
    assert given.items() <= passed.items()


@pytest.mark.parametrize("suffix", [".json", ".eaf"])
def test_a_file_of_a_later_version_says_so(tmp_path, suffix):
    (path,) = ms.export(couple(), marks_at(5), tmp_path / f"a{suffix}")
    text = re.sub(r'(format_version": ?)1', r"\g<1>2", path.read_text())
    path.write_text(text.replace('"lanes"', '"tracks"'))
    with pytest.raises(NewerFormat, match="update mocapsum"):
        ms.import_lanes(path, couple())


@pytest.mark.parametrize("suffix", [".json", ".eaf"])
def test_a_consensus_comes_back_with_its_disputes(tmp_path, suffix):
    marks = [ms.Mark(5), ms.Mark(50, confidence=0.75, disputed=True)]
    lane = ms.Lane(name="Consensus", provenance=Provenance(CONSENSUS), marks=marks)
    (path,) = ms.export(couple(), lane, tmp_path / f"a{suffix}")
    assert [mark.disputed for mark in ms.import_lanes(path, couple()).lanes[0].marks] == [False, True]


def test_an_elan_file_that_states_no_version_is_of_the_first(tmp_path):
    (path,) = ms.export(couple(), marks_at(5), tmp_path / "a.eaf")
    text, removed = re.subn(r',?"format_version":1', "", path.read_text())
    path.write_text(text)
    assert (removed, ms.import_lanes(path, couple()).lanes[0].marks[0].index) == (1, 5)


def test_reprs_are_short(tmp_path):
    assert repr(ms.Mark(260, label="LLU")) == "Mark(index=260, label='LLU')"
    assert len(repr(ms.Segment(0, 9, note="long " * 100))) < 80
    (path,) = ms.export(couple(), marks_at(*range(0, 600, 3)), tmp_path / "a.csv")
    assert repr(ms.import_lanes(path, couple())) == "Imported(lanes=['Mine'], items=200, warnings=0)"


def test_the_formats_load_no_heavy_library():
    script = (
        "import sys, mocapsum_core.exchange.exporting, mocapsum_core.exchange.importing\n"
        "heavy = {'pandas', 'scipy', 'matplotlib', 'openpyxl', 'xlsxwriter', 'pympi', 'jinja2', 'ezc3d'}\n"
        "print(sorted(heavy & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
