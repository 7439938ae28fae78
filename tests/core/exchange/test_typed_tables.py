"""Annotation tables as people type them. The take runs at 120 Hz from frame 101."""

import datetime
import zipfile

import openpyxl
import pytest

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.exchange.importing import import_lanes
from support.annotated import couple, places

MARKS = [(60, None, "IP"), (300, None, "CL")]
SEGMENTS = [(0, 120, "A"), (120, 300, "B")]


@pytest.fixture
def read(tmp_path):
    def call(text, name="typed.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return import_lanes(tmp_path / name, couple(first_frame=101))

    return call


@pytest.mark.parametrize(
    "text",
    [
        "frame,label\n161,IP\n401,CL",
        "index,label\r\n60.0,IP\r\n300.0,CL\r\n",
        "Time (s);Pose\n0,5;IP\n2,5;CL\n",
        "\ufeffLABEL\tTIME\nIP\t0:00.50\nCL\t00:00:02,5\n",
        "time in ms,step\n500,IP\n2500,CL",
        "time,label\n0.5 s,IP\n2500 ms,CL",
        "Sirtos, take 3\nFrames,600\n\nFrame No.,Key pose\n161,IP\n,\n401,CL\n,,\n",
        "sep=;\nframe;label\n401;CL\n161;IP",
        "Χρόνος;Στάση\n0,5;IP\n2,5;CL",
        "frame,time,label\n161,0.5,IP\n,2.5,CL",
        "frame,what happens\n161,IP\n401,CL",
        "frame,label\n161,IP\nframe,label\n401,CL",
        "0:00.5,IP\n0:02.5,CL",
        "start,end,label\n0.5,,IP\n2.5,2.5,CL",
    ],
)
def test_marks(read, text):
    imported = read(text)
    assert (places(imported.lanes), imported.warnings) == (MARKS, [])


@pytest.mark.parametrize(
    "text",
    [
        "start_frame,end_frame,label\n101,220,A\n221,400,B",
        "start_index,stop_index,label\n0,120,A\n120,300,B",
        "startFrame,stopFrame,action\n101,221,A\n221,401,B",
        "From;To;Figure\n0:00;0:01;A\n0:01;0:02,5;B",
        "onset,duration,label\n0,1,A\n1,1.5,B",
        "start frame,end,label\n101,220,A\n221,400,B",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tAnnotation\n0.000\t1.000\tA\n1.000\t2.500\tB",
    ],
)
def test_segments(read, text):
    imported = read(text)
    assert (places(imported.lanes), imported.warnings) == (SEGMENTS, [])


def test_a_label_is_optional_and_grouped_digits_are_read(read):
    assert places(read('frame\n161\n"1,284"\n1 301').lanes) == [
        (60, None, ""),
        (1183, None, ""),
        (1200, None, ""),
    ]


def test_three_zeros_are_thousands_unless_the_whole_column_has_them(read):
    assert [mark.index for mark in read("index;label\n161;a\n12.000;b").lanes[0].marks] == [161, 12_000]
    assert [mark.index for mark in read("index;label\n161.000;a\n12.000;b").lanes[0].marks] == [12, 161]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1253"])
def test_greek_in_any_encoding(read, encoding):
    labels = ["Αρχική στάση", "Σταυρωτό βήμα προς τα πίσω", "Αριστερό πόδι πάνω"]
    text = "index;label\n" + "".join(f"{row};{label}\n" for row, label in enumerate(labels))
    assert [mark.label for mark in read(text, encoding=encoding).lanes[0].marks] == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end,label\n10,20,A", "frames or seconds"),
        ("161,IP\n401,CL", "frames or seconds"),
        ("when,what\n161,IP", "no header"),
        ("frame,label\n161,IP\n4o1,CL", "Row 3 .* '4o1'"),
        ("frame,label\n161.5,IP", "not a whole number"),
        ("time,label\n00:00:01:12,IP", "not a time"),
        ("time,label\n0,5,IP", "more cells than there are headings"),
        ("start_s,end_s\n2,1", "ends before it starts"),
        ("start_s,end_s\n1,2\n,3", "an end but no start"),
        ("frame,time_s\n161,0.5\n401,4.25", "Row 3 .* not one moment"),
        ("index,time\n0,0.5\n1,2.5", "not one moment"),
        ("time\n1e30", "further off"),
    ],
)
def test_doubt_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(MocapError, match=cause):
        read(text)


def test_what_is_left_out_or_lies_outside_is_reported(read):
    imported = read("frame,label,shoe\nFirst part\n5,IP,red\n161,CL,red\n9000,IP,red")
    assert [mark.index for mark in imported.lanes[0].marks] == [-96, 60, 8899]
    rows, columns, outside = imported.warnings
    assert rows.endswith("left out: 2.")
    assert "shoe" in columns
    assert "2 of the 3 marks" in outside


def test_segments_that_share_a_frame_are_parted_and_true_overlaps_get_a_lane(read):
    assert places(read("start_frame,end_frame,label\n101,221,A\n221,400,B").lanes) == SEGMENTS
    imported = read("start_index,stop_index,label\n0,200,A\n120,300,B")
    assert [(lane.name, places([lane])) for lane in imported.lanes] == [
        ("typed", [(0, 200, "A")]),
        ("typed 2", [(120, 300, "B")]),
    ]


def test_marks_on_one_frame_keep_the_order_of_the_file(read):
    marks = read("index,label\n" + "".join(f"5,{label}\n" for label in "qwertyuiop")).lanes[0].marks
    assert "".join(mark.label for mark in marks) == "qwertyuiop"


def test_each_annotator_gets_a_lane(read):
    lanes = read("index,rater\n1,Ann\n2,Bo\n3,Ann").lanes
    assert [(lane.name, lane.author, len(lane.marks)) for lane in lanes] == [
        ("Ann", "Ann", 2),
        ("Bo", "Bo", 1),
    ]


def test_a_label_for_every_frame_becomes_segments(read):
    labels = ["A"] * 120 + ["B"] * 180 + [""] * 300
    text = "index,label\n" + "".join(f"{row},{label}\n" for row, label in enumerate(labels))
    assert places(read(text).lanes) == SEGMENTS


def test_a_workbook_with_times_as_excel_stores_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Who danced, and when"])
    sheet = book.create_sheet("Ann")
    for row in (["Sirtos"], [], [None, "Time", "Label"]):
        sheet.append(row)
    # What Excel makes of a typed 0:00.5, 0:02 and 2.5.
    for value, shown_as in (
        (datetime.time(0, 0, 0, 500_000), "mm:ss.0"),
        (datetime.time(0, 2), "h:mm"),
        (2.5, "0.0"),
    ):
        sheet.append([None, value, 7])
        sheet.cell(sheet.max_row, 2).number_format = shown_as
    book.save(tmp_path / "typed.xlsx")
    imported = import_lanes(tmp_path / "typed.xlsx", couple())
    assert places(imported.lanes) == [(60, None, "7"), (240, None, "7"), (300, None, "7")]
    assert imported.warnings == ["The sheet “Sheet” has no column of frames or times."]


def test_an_archive_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(30 * 10**6))
    with pytest.raises(MocapError, match="unpacks to over"):
        import_lanes(tmp_path / "bomb.xlsx", couple())


def test_tables_past_the_limits_are_refused(read, tmp_path):
    book = openpyxl.Workbook()
    for row in range(1, 600):
        book.active.cell(row, 16_384, 1)
    book.save(tmp_path / "wide.xlsx")
    with pytest.raises(MocapError, match="over the limit"):
        import_lanes(tmp_path / "wide.xlsx", couple())
    with pytest.raises(MocapError, match="over the limit"):
        read("frame\n" + "1\n" * 2**20)


def test_an_import_can_be_cancelled(tmp_path):
    def cancel(done, stage):
        raise Cancelled

    book = openpyxl.Workbook()
    book.active.append(["frame"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Cancelled):
        import_lanes(tmp_path / "a.xlsx", couple(), progress=cancel)


def test_files_that_are_not_annotations(read, tmp_path):
    with pytest.raises(MocapError, match="There is no file"):
        import_lanes(tmp_path / "absent.csv", couple())
    for name, cause in (
        ("a.docx", "are read from"),
        ("a.xlsx", "not an Excel"),
        ("a.json", "not a mocapsum"),
    ):
        with pytest.raises(MocapError, match=cause):
            read("{}", name)
    assert read("frame,label\n").warnings == ["typed.csv holds no marks or segments."]
