"""Tables as tidy CSV, workbooks and LaTeX, and cut to fit."""

import openpyxl
import pandas as pd
import pytest
from pandas._libs.parsers import STR_NA_VALUES

import mocapsum_core as ms
from mocapsum_core.exchange.latex import as_latex, escaped
from mocapsum_core.util.table import Table, plain_names

SCORES = Table(
    "Scores of all",
    ["Name", "Marks", "F1", "F1: 95% from", "Gain (%)"],
    [["Ελένη, B", 3, 0.5, None, -1.25], ["", 4, float("nan"), 0.25, 2.0], ["Overall", 7, 0.5, 0.1, 0.0]],
    "A note.",
    "Scores",
    totals=[2],
)
LABELS = Table("Labels", ["Label"], [["=1+1"], ["<r>a</r>"], ["http://example.org"]])


def test_column_names_are_valid_and_distinct():
    titles = ["Shift (s): 95% from", "Gain (%)", "time_s", "Take", "take", "2nd", "", "Χορός"]
    names = ["shift_s_from", "gain_percent", "time_s", "take", "take_2", "x2nd", "x", "χορός"]
    assert plain_names(titles) == names


def test_each_table_and_its_totals_are_files_that_pandas_reads(tmp_path):
    written = ms.save_tables([SCORES, LABELS], tmp_path / "t.csv")
    assert [path.name for path in written] == ["t.csv", "t-scores-overall.csv", "t-labels.csv"]
    scores, overall, labels = map(pd.read_csv, written)
    pd.testing.assert_frame_equal(scores, SCORES.to_dataframe())
    pd.testing.assert_frame_equal(overall, SCORES.to_dataframe(totals=True))
    assert list(scores) == ["name", "marks", "f1", "f1_from", "gain_percent"]
    assert scores.name[0] == "Ελένη, B" and scores.marks.sum() == 7 and scores.gain_percent[0] == -1.25
    assert scores.isna().sum().tolist() == [1, 0, 1, 1, 0]
    assert labels.label[0] == "'=1+1"


def test_no_text_is_read_as_a_missing_value(tmp_path):
    labels = sorted(STR_NA_VALUES - {""})
    (path,) = ms.save_tables(
        Table("", ["Label"], [[label] for label in (*labels, "NAB")]), tmp_path / "t.csv"
    )
    assert pd.read_csv(path).label.tolist() == [*(f"'{label}" for label in labels), "NAB"]


def test_files_beside_the_named_one_are_guarded_and_cleared_away(tmp_path):
    beside = tmp_path / "t-labels.csv"
    beside.write_text("mine")
    with pytest.raises(ms.MocapError, match="already exists"):
        ms.save_tables([SCORES, LABELS], tmp_path / "t.csv")
    assert list(tmp_path.glob("t*.csv")) == [beside]
    ms.save_tables([SCORES, LABELS], tmp_path / "t.csv", force=True)
    ms.save_tables(LABELS, tmp_path / "t.csv")
    assert [path.name for path in tmp_path.glob("t*.csv")] == ["t.csv"]


@pytest.mark.parametrize(("tables", "name"), [(SCORES, "t.doc"), ([], "t.csv"), ("text", "t.csv")])
def test_what_cannot_be_saved_is_refused(tmp_path, tables, name):
    with pytest.raises(ms.MocapError):
        ms.save_tables(tables, tmp_path / name)


def test_a_workbook_has_a_sheet_for_each_table_and_no_formula(tmp_path):
    long = Table("A title [that] is far too long for the name of a sheet", ["x"], [[1]])
    (path,) = ms.save_tables([SCORES, LABELS, long, long], tmp_path / "t.xlsx")
    sheets = pd.read_excel(path, sheet_name=None)
    assert list(sheets)[:3] == ["scores", "scores-overall", "labels"] and len(sheets) == 6
    pd.testing.assert_frame_equal(sheets["scores"], SCORES.to_dataframe())
    assert sheets["notes"].note.tolist() == ["A note."]
    cells = openpyxl.load_workbook(path)["labels"]["A"][1:]
    assert [[cell.value] for cell in cells] == LABELS.rows
    assert all(cell.data_type == "s" and cell.hyperlink is None for cell in cells)


def test_latex_keeps_text_as_text():
    assert escaped("a_b & 5% \\input{x}\n[1] --") == r"a\_b \& 5\% \textbackslash{}input\{x\} {[}1{]} -{}-"
    assert escaped("A1′") == "A1$'$"
    text = as_latex([SCORES], ["one\n\\two"])
    assert "% one \\two\n" in text and r"$-$1.250 \\" in text and "\\midrule\n{}Overall" in text
    assert r"\begin{longtable}" not in text
    assert r"\begin{longtable}" in as_latex([Table("Long", ["x"], [[row] for row in range(100)])])


@pytest.mark.parametrize("width", [50, 80, 120])
def test_a_wide_table_is_cut_to_fit_and_loses_nothing(width):
    columns = [f"Score {number}{part}" for number in range(8) for part in ("", ": chance")]
    values = [place + 0.5 for place in range(len(columns))]
    table = Table("Wide", ["Method", *columns, "Meaning"], [["auto", *values, "word " * 40]], "note " * 40)
    text = table.as_text(width)
    assert max(map(len, text.splitlines())) <= width
    assert all(f"{value:.3f}" in text for value in values) and text.count("word") == 40
    for part in table.parts(width):
        assert part.columns[0] == "Method" and not part.columns[1].endswith("chance")
