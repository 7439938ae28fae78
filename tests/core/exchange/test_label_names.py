"""Labels' full names in tables and ELAN, ELAN's vocabulary and counts, and a spreadsheet's pictures."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from PIL import Image
from pympi import Elan

import mocapsum_core as ms
from mocapsum_app.cli.main import run
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.elan.extras import COUNTS_TIER
from mocapsum_core.exchange.tables import xlsx_file
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label, with_names
from support.annotated import couple, detailed_lanes, marks_at, places
from support.projects import write_take

NAMES = {"IP1": "Αρχική στάση", "CL": '=Cross "leg" <&>', "A": "Basic step"}
VOCABULARY = (*(Label(code, name) for code, name in NAMES.items()), Label("LLU"))
PROJECT = Project(vocabulary=VOCABULARY, beats=Beats((60, 120, 180, 240, 590), (1, 1, 1)))


def export(path, lanes=None, **more):
    (path,) = ms.export(couple(), lanes or detailed_lanes(), path, project=PROJECT, **more)
    return path


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".eaf"])
def test_full_names_come_back_with_the_same_lanes(tmp_path, suffix):
    imported = ms.import_lanes(export(tmp_path / f"a{suffix}"), couple())
    assert (imported.label_names, imported.warnings) == (NAMES, [])
    assert [lane.name for lane in imported.lanes] == [lane.name for lane in detailed_lanes()]
    assert places(imported.lanes) == places(detailed_lanes())


def test_full_names_move_no_other_column(tmp_path):
    (plain,) = ms.export(couple(), marks_at(1), tmp_path / "plain.csv", project=Project(beats=PROJECT.beats))
    named = export(tmp_path / "named.csv", marks_at(1))
    assert named.read_text().splitlines()[0] == plain.read_text().splitlines()[0] + ",label_name"


def test_full_names_move_no_column_of_a_spreadsheet(tmp_path):
    header = next(openpyxl.load_workbook(export(tmp_path / "a.xlsx", marks_at(1)))["Marks"].values)
    assert ",".join(header) == export(tmp_path / "a.csv", marks_at(1)).read_text().splitlines()[0]


def test_the_frames_of_several_lanes_in_a_range_have_their_names(tmp_path):
    path = export(tmp_path / "a.csv", detailed_lanes()[::2], format="frames", start=0, stop=3)
    header, first, *_ = csv.reader(path.read_text(encoding="utf-8").splitlines())
    assert header[3:] == ["label: Mine", "label: Figures", "label_name: Mine", "label_name: Figures"]
    assert first[3:] == ["IP1", "A", NAMES["IP1"], NAMES["A"]]
    imported = ms.import_lanes(path, couple())
    assert [lane.name for lane in imported.lanes] == ["Mine", "Figures"]
    assert (imported.label_names, imported.warnings) == ({"IP1": NAMES["IP1"], "A": NAMES["A"]}, [])


@pytest.mark.parametrize("chosen", [[], ["--lane", "Annotation file"]])
def test_a_file_beside_the_take_brings_its_names(tmp_path, capsys, chosen):
    take = write_take(tmp_path / "take.npz")
    (tmp_path / "take.marks.csv").write_text("index,label,label_name\n5,B,Back step\n")
    assert run(["export", str(take), *chosen]) == 0
    assert [row["label_name"] for row in csv.DictReader(capsys.readouterr().out.splitlines())] == [
        "Back step"
    ]


def test_labels_for_every_frame_have_their_names(tmp_path):
    figures = detailed_lanes()[2]
    path = export(tmp_path / "a.csv", figures, format="frames")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert [rows[row]["label_name"] for row in (0, 1, 300)] == ["Basic step", "", "Basic step"]
    imported = ms.import_lanes(path, couple())
    assert (places(imported.lanes), imported.label_names) == (places([figures]), {"A": "Basic step"})
    arrays = np.load(export(tmp_path / "a.npz", figures, format="frames"))
    assert (arrays["classes"].tolist(), arrays["class_names"].tolist()) == (["A", "turn"], ["Basic step", ""])


def test_a_label_name_without_codes_beside_it_is_the_label(tmp_path):
    (path := tmp_path / "typed.csv").write_text("index,label_name\n5,Back step\n")
    imported = ms.import_lanes(path, couple())
    assert (places(imported.lanes), imported.label_names) == ([(5, None, "Back step")], {})


def test_imported_names_fill_only_what_is_missing():
    own = (Label("A", "Mine", key="1"), Label("B", key="2"))
    joined = with_names(own, {"A": "Theirs", "B": "Back", "C": "Cross"})
    assert joined == (own[0], Label("B", "Back", key="2"), Label("C", "Cross"))


def test_elans_vocabulary_holds_every_label_and_each_annotation_refers_to_its_entry(tmp_path):
    path = export(tmp_path / "a.eaf")
    eaf = Elan.Eaf(str(path))
    (vocabulary,) = eaf.get_controlled_vocabulary_names()
    entries = {key: values[0] for key, (values, _) in eaf.get_cv_entries(vocabulary).items()}
    described = {code: name for code, _, name in entries.values()}
    assert described == NAMES | {"LLU": "", "RLU": "", "turn": ""}
    assert {language for _, language, _ in entries.values()} == set(eaf.get_languages())
    root = ElementTree.parse(path).getroot()
    for tier in ("Mine", "Figures"):
        kind = eaf.get_parameters_for_tier(tier)["LINGUISTIC_TYPE_REF"]
        assert eaf.get_parameters_for_linguistic_type(kind)["CONTROLLED_VOCABULARY_REF"] == vocabulary
        annotations = root.findall(f"TIER[@TIER_ID='{tier}']//ALIGNABLE_ANNOTATION")
        referred = [entries[each.get("CVE_REF")][0] for each in annotations]
        assert referred == [value for _, _, value in eaf.get_annotation_data_for_tier(tier)]


def test_elans_counts_last_until_the_next_but_not_through_a_break(tmp_path):
    eaf = Elan.Eaf(str(export(tmp_path / "a.eaf", start=100)))
    counts = [(1000, 1500, "2"), (1500, 2000, "3"), (2000, 2500, "1"), (4917, 5000, "2")]
    assert eaf.get_annotation_data_for_tier(COUNTS_TIER) == counts
    bars = eaf.get_annotation_data_for_tier(f"{COUNTS_TIER} - bar")
    assert [each[2] for each in bars] == ["1", "1", "2", "2"]


def test_a_tier_that_was_added_with_the_type_of_the_counts_is_imported(tmp_path):
    eaf = Elan.Eaf(str(export(tmp_path / "a.eaf", marks_at(1))))
    eaf.add_tier("Claps", eaf.get_parameters_for_tier(COUNTS_TIER)["LINGUISTIC_TYPE_REF"])
    eaf.add_annotation("Claps", 1000, 2000, "clap")
    eaf.to_file(str(tmp_path / "edited.eaf"))
    assert places(ms.import_lanes(tmp_path / "edited.eaf", couple()).lanes) == [
        (1, None, "P1"),
        (120, 240, "clap"),
    ]


def test_counts_and_names_are_no_lanes_in_elans_own_table(tmp_path):
    tiers = {"Mine": "A", "Mine - label_name": "Basic step", COUNTS_TIER: "1", f"{COUNTS_TIER} - bar": "1"}
    lines = [f"{tier}\t\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t{text}\n" for tier, text in tiers.items()]
    (path := tmp_path / "a.txt").write_text("".join(lines))
    assert [lane.name for lane in ms.import_lanes(path, couple()).lanes] == ["Mine"]


def test_a_spreadsheet_has_a_picture_that_fits_each_row(tmp_path):
    lane = marks_at(10, 200, 400)
    path = export(tmp_path / "a.xlsx", lane, pictures=True)
    sheet = openpyxl.load_workbook(path)["Marks"]
    assert [cell.value for cell in sheet[1][3:6]] == ["label", "picture", "rank"]
    corners = [(each.anchor._from, each.anchor.to) for each in sheet._images]
    assert [(top.row, top.col, low.row, low.col) for top, low in corners] == [(n, 4, n, 4) for n in (1, 2, 3)]
    poses = [np.array(Image.open(io.BytesIO(each._data()))) for each in sheet._images]
    assert len({pose.tobytes() for pose in poses}) == 3
    imported = ms.import_lanes(path, couple())
    assert (places(imported.lanes), imported.warnings) == (places([lane]), [])


def test_too_many_pictures_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_file, "MOST_PICTURES", 2)
    with pytest.raises(MocapError, match="takes 2 pictures, and there are 3"):
        export(tmp_path / "a.xlsx", marks_at(1, 2, 3), pictures=True)


@pytest.mark.parametrize("header", ["INDEX,LABEL,LABEL_NAME", "Index,Label,Label Name"])
def test_the_headings_may_be_spelled_as_people_type_them(tmp_path, header):
    (tmp_path / "a.csv").write_text(f"{header}\n5,B,Back step\n")
    imported = ms.import_lanes(tmp_path / "a.csv", couple())
    assert (imported.label_names, imported.warnings) == ({"B": "Back step"}, [])
