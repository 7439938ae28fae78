"""Tables from BORIS, ELAN and pandas. The take runs at 120 Hz from frame 101."""

from itertools import combinations

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.study.consensus import dispute_table
from support.annotated import couple, detailed_lanes, places
from support.videos import uneven_times, write_numbered

OLD_TABULAR = """\
Observation id,first,,,,,,,
,,,,,,,,
Media file(s),,,,,,,,
Player #1,C:\\films\\film.mp4,,,,,,,
Time offset (s),0.0,,,,,,,
variable,value,,,,,,,
time,12,,,,,,,
Time,Media file path,FPS,Subject,Behavior,Modifier 1,Modifier 2,Comment,Status
0.500,C:\\films\\film.mp4,25.0,Leader,turn,left,None,late,START
1.000,C:\\films\\film.mp4,25.0,Follower,turn,,,,START
1.250,C:\\films\\film.mp4,25.0,,clap,,,,POINT
2.000,C:\\films\\film.mp4,25.0,leader,turn,left,None,clean,STOP
3.000,C:\\films\\film.mp4,25.0,Follower,turn,,,,STOP
"""
NEW_TABULAR = """\
Observation id,Source,Time offset (s),FPS,Subject,Behavior,Modifier #1,Behavior type,Time,Image index,Comment
first,player #1:/films/film.mp4,0,25.0,Leader,turn,left,START,0.500,12,late
first,player #1:/films/film.mp4,0,25.0,Follower,turn,,START,1.000,25,
first,player #1:/films/film.mp4,0,25.0,,clap,,POINT,1.250,31,
first,player #1:/films/film.mp4,0,25.0,Leader,turn,left,STOP,2.000,50,clean
first,player #1:/films/film.mp4,0,25.0,Follower,turn,,STOP,3.000,75,
"""
AGGREGATED = """\
Observation id,Description,Media file,Subject,Behavior,Behavioral category,Modifiers,Behavior type,\
Start (s),Stop (s),Duration (s),Comment start,Comment stop
first,a class,film.mp4,Leader,turn,,left|None,STATE,0.500,2.000,1.500,late,clean
first,a class,film.mp4,Follower,turn,,,STATE,1.000,3.000,2.000,,
first,a class,film.mp4,No focal subject,clap,,,POINT,1.250,1.250,NA,,
"""
BORIS = [OLD_TABULAR, NEW_TABULAR, AGGREGATED, AGGREGATED.split("\n", 1)[1]]
EVENTS = {
    ("Leader", 60, 240, "turn", "Leader", "left; late; clean"),
    ("Follower", 120, 360, "turn", "Follower", ""),
    ("export", 150, 151, "clap", "", ""),
}

TIERS = [
    ("Steps", "LEADER", 400, 1200, "basic"),
    ("Steps", "Leader", 1200, 1800, "turn"),
    ("Steps", "Leader", 2000, 4000, "basic"),
    ("Arms", "", 1000, 3000, "up"),
]
FORMS = {
    "hh:mm:ss.ms": lambda ms: f"00:{ms // 60_000:02}:{ms % 60_000 / 1000:06.3f}",
    "ss.msec": lambda ms: str(ms / 1000),
    "msec": str,
    "PAL": lambda ms: f"00:{ms // 60_000:02}:{ms // 1000 % 60:02}:{ms % 1000 // 40:02}",
}
FORM_CHOICES = [forms for count in range(1, 5) for forms in combinations(FORMS, count)]
EDGES = ("Begin Time", "End Time", "Duration")
EDGE_CHOICES = [EDGES, EDGES[:2], EDGES[::2]]


def elan_times(begin, end, edges, forms):
    times = dict(zip(EDGES, (begin, end, end - begin), strict=True))
    return [FORMS[form](times[edge]) for edge in edges for form in forms]


def elan_rows(annotations=TIERS, edges=EDGES, forms=("hh:mm:ss.ms", "ss.msec"), names=2):
    rows = ([*each[:names], *elan_times(*each[2:4], edges, forms), each[4]] for each in annotations)
    return "".join("\t".join(row) + "\n" for row in rows)


def elan_columns(edges=EDGES, forms=("ss.msec",)):
    rows = [[*(f"{edge} - {form}" for edge in edges for form in forms), "Steps", "Arms"]]
    for tier, _, begin, end, label in TIERS:
        rows.append(
            [*elan_times(begin, end, edges, forms), *((label, "") if tier == "Steps" else ("", label))]
        )
    return "".join("\t".join(row) + "\n" for row in rows)


def tiers_of(lanes):
    return sorted((lane.name, item.start, item.stop, item.label) for lane in lanes for item in lane.items)


def on_take(annotations):
    return sorted((tier, round(a * 0.12), round(b * 0.12), label) for tier, _, a, b, label in annotations)


def events_of(lanes):
    return {
        (lane.name, item.start, item.stop, item.label, item.dancer, item.note)
        for lane in lanes
        for item in lane.items
    }


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path, take = tmp_path_factory.mktemp("exports") / "export.txt", couple(first_frame=101)

    def call(text, *media):
        path.write_text(text, encoding="utf-8")
        return import_lanes(path, take, Project(media=media))

    return call


@pytest.mark.parametrize("text", BORIS)
@pytest.mark.parametrize("delimiter", ",\t")
def test_boris_gives_subjects_modifiers_and_comments(read, text, delimiter):
    imported = read(text.replace(",", delimiter), MediaLink("/elsewhere/film.mp4"))
    assert events_of(imported.lanes) == EVENTS
    assert "are not read" in imported.warnings[0]


def test_boris_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for line in NEW_TABULAR.splitlines():
        book.active.append([float(cell) if cell[:1].isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "export.xlsx")
    assert events_of(import_lanes(tmp_path / "export.xlsx", couple()).lanes) == EVENTS


def test_every_unread_column_is_named(read):
    assert read(NEW_TABULAR).warnings[0].endswith("not read: FPS, Image index.")
    extra = [f"extra{letter}" for letter in "abcdefghijkl"]
    assert ", ".join(extra) in read(f"time,label,{','.join(extra)}\n1,A{',x' * 12}").warnings[0]
    assert "first 200 columns" in read(f"time,label{',' * 199}late\n1,A{',' * 199}x").warnings[0]


@pytest.mark.parametrize(
    "text", [OLD_TABULAR.replace("(s),0.0", "(s),0.25"), NEW_TABULAR.replace("mp4,0,", "mp4,0.25,")]
)
def test_boris_times_are_the_films_plus_an_offset(read, text):
    imported = read(text, MediaLink("/song.wav", 9.0), MediaLink("/film.mp4", -1.0))
    assert places(imported.lanes) == [(150, 330, "turn"), (210, 450, "turn"), (240, None, "clap")]


def test_boris_states_that_lack_an_end_are_reported_and_sorted_rows_still_pair(read):
    header, *rows = NEW_TABULAR.splitlines()
    assert events_of(read("\n".join([header, *reversed(rows)])).lanes) == EVENTS
    imported = read("\n".join([header, *rows[:-1]]))
    assert (120, None, "turn") in places(imported.lanes)
    assert any(text.endswith("are read as marks: 3.") for text in imported.warnings)
    with pytest.raises(MocapError, match=r"Row 4 .* 'PAUSE'"):
        read(NEW_TABULAR.replace("POINT", "PAUSE"))


def test_boris_observations_of_other_films_are_kept_apart(read):
    text = AGGREGATED + "second,,other.mp4,Leader,dip,,,STATE,1.000,2.000,1.000,,\n"
    assert events_of(read(text, MediaLink("/film.mp4")).lanes) == EVENTS
    imported = read(text)
    assert {"first: Leader", "second: Leader"} <= {lane.name for lane in imported.lanes}
    assert any("2 observations" in warning for warning in imported.warnings)


@pytest.mark.parametrize("edges", EDGE_CHOICES)
def test_elan_with_each_choice_of_times(read, edges):
    for forms in FORM_CHOICES:
        assert tiers_of(read(elan_columns(edges, forms)).lanes) == on_take(TIERS), forms
        for names in (1, 2):
            text = elan_rows(TIERS, edges, forms, names)
            if forms == ("PAL",):
                with pytest.raises(MocapError, match="PAL or NTSC"):
                    read(text)
            else:
                assert tiers_of(read(text).lanes) == on_take(TIERS), text


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 20_000), st.integers(50, 9000)), min_size=1, max_size=6),
    st.sampled_from([forms for forms in FORM_CHOICES if forms != ("PAL",)]),
    st.sampled_from(["basic", "7", "1.5", '"so called" turn', '"open', "a, b; c", "Σταυρωτό βήμα"]),
    st.sampled_from(["", "Leader", "01"]),
)
def test_elan_annotations_come_back_whatever_they_say(read, gaps_and_lengths, forms, label, participant):
    edges = np.cumsum(gaps_and_lengths).reshape(-1, 2).tolist()
    annotations = [("Steps", participant, begin, end, label) for begin, end in edges]
    (lane,) = read(elan_rows(annotations, forms=forms)).lanes
    assert tiers_of([lane]) == on_take(annotations)
    assert {item.dancer for item in lane.items} == {participant}


@settings(max_examples=100)
@given(st.sampled_from([*BORIS, elan_rows(), elan_columns(), ",0\n0,1.5\n1,2.5\n"]), st.data())
def test_a_damaged_export_is_read_or_refused(read, text, data):
    for _ in range(3):
        start = data.draw(st.integers(0, len(text)))
        put = data.draw(st.sampled_from(["", "\t", ",", "\n", '"', "#", "9" * 30, "²", "-", ":", "NA"]))
        text = text[:start] + put + text[start + data.draw(st.integers(0, 30)) :]
    try:
        lanes = read(text).lanes
    except MocapError:
        return
    assert all(item.start < item.stop for lane in lanes for item in lane.items)


def test_elan_under_other_headers(read):
    french = elan_columns().replace("Begin Time", "Temps de départ").replace("End Time", "Temps de fin")
    assert tiers_of(read(french.replace("Duration", "Durée")).lanes) == on_take(TIERS)
    from_r = elan_columns().replace(" - ", "...").replace(" ", ".")
    assert tiers_of(read(from_r).lanes) == on_take(TIERS)
    header = "Tier\tParticipant\tBegin Time - msec\tEnd Time - msec\tAnnotation\n"
    imported = read(header + elan_rows(edges=EDGES[:2], forms=["msec"]))
    assert (tiers_of(imported.lanes), imported.warnings) == (on_take(TIERS), [])
    assert imported.lanes[0].segments[0].dancer == "Leader"


def test_elan_without_tier_names_is_no_label_track(read):
    lanes = read(elan_rows(TIERS[:3], forms=["ss.msec"], names=0)).lanes
    assert places(lanes) == [(48, 144, "basic"), (144, 216, "turn"), (240, 480, "basic")]


def test_a_damaged_row_and_a_row_of_totals_are_named(read):
    with pytest.raises(MocapError, match=r"Row 1 .* lacks the times"):
        read(elan_rows().replace("\t0.4\t", "\t#REF!\t"))
    with pytest.raises(MocapError, match=r"Row 3 .* disagree"):
        read(elan_rows(forms=["ss.msec"]).replace("\t4.0\t", "\t5.0\t"))
    imported = read(AGGREGATED + "Total,,,,,,,,2.750,6.250,3.500,,\n")
    assert (events_of(imported.lanes), imported.warnings[0][-12:]) == (EVENTS, "left out: 5.")


def test_elan_with_begin_times_only_gives_marks(read):
    lanes = read(elan_rows(TIERS[:2], EDGES[:1], ["hh:mm:ss.ms"])).lanes
    assert places(lanes) == [(48, None, "basic"), (144, None, "turn")]


def test_elan_drop_frame_timecode(read):
    lanes = read("Begin Time - NTSC\tEnd Time - NTSC\tSteps\n00:01:00:02\t00:10:00:00\tbasic").lanes
    assert places(lanes) == [(round(1800 / 29.97 * 120), 72_000, "basic")]


@pytest.mark.parametrize("text", [elan_rows(), elan_columns()])
def test_elan_times_are_those_of_the_media_above_the_table(read, text):
    above = '"#file:///C:/my%20film.mp4 -- offset: 0, duration: 00:05:00.000 / 300.000 / 300000"\n\n'
    imported = read(above + text, MediaLink("/song.wav", 9.0), MediaLink("/my film.mp4", 0.4))
    assert (places(imported.lanes)[0], imported.warnings) == ((0, 96, "basic"), [])


def test_elan_slices_are_joined_and_single_frames_are_marks(read):
    text = "Begin Time - msec\tEnd Time - msec\tSteps\tPoses\n"
    text += "0\t500\tbasic [a1]\t\n500\t508\tbasic [a1]\tIP [a2]\n508\t1000\tbasic [a1]\t\n"
    assert places(read(text).lanes) == [(0, 120, "basic"), (60, None, "IP")]


def test_elan_files_of_other_takes_are_left_out(read):
    ours, other = (elan_rows().replace("\n", f"\t{name}.eaf\t/x/{name}.eaf\n") for name in ("film", "other"))
    imported = read(other.replace("basic", "dip") + ours, MediaLink("/film.mp4"))
    assert tiers_of(imported.lanes) == on_take(TIERS)
    assert imported.warnings[0].endswith("are read: film.eaf.")


@pytest.mark.parametrize(
    "text",
    [
        "0\n0.5\n2.5\n4.0\n",
        ",0\n0,0.5\n7,2.5\n9,4.0\n",
        "\t0\n0\t0.5\n1\t2.5\n2\t4.0\n",
        "sep=;\n;0\n0;0,5\n1;2,5\n2;4,0\n",
        "0,0.5\n1,2.5\n2,4.0\n",
        "0\t0.5\n1\t2.5\n2\t4.0\n",
        "0,1\n0.5,A\n2.5,B\n4.0,C\n",
        ",0,1\n0,0.5,A\n1,2.5,B\n2,4.0,C\n",
        ",onsets\n0,0.5\n1,2.5\n2,4.0\n",
        "index,time\n0,0.5\n1,2.5\n2,4.0\n",
    ],
)
def test_pandas_numbering_is_no_mark(read, text):
    imported = read(text)
    assert [place[:2] for place in places(imported.lanes)] == [(60, None), (300, None), (480, None)]
    assert len(imported.warnings) == 1


def test_a_mark_at_zero_and_segments_on_each_second_are_no_numbering(read):
    assert len(read("0.0\n0.5\n2.5").lanes[0].marks) == len(read("0\n0.5\n2").lanes[0].marks) == 3
    assert places(read("0,0.5,A\n1,1.5,B\n2,2.5,C").lanes) == [(0, 60, "A"), (120, 180, "B"), (240, 300, "C")]


@pytest.mark.parametrize("text", ["start,end,label\n1.500,3.250,A", "start;end;label\n1,500;3,250;A"])
def test_three_decimals_are_seconds(read, text):
    assert places(read(text).lanes) == [(180, 390, "A")]


def test_three_decimals_that_may_be_frames_of_the_take_are_asked_or_reported(tmp_path):
    path, take = tmp_path / "typed.csv", couple(first_frame=1000)
    path.write_text('start,label\n"1,284",A')
    with pytest.raises(MocapError, match="frames or seconds"):
        import_lanes(path, take)
    for text in ("start,label\n1.284,A", "start;label\n1,284;A", "start;label\n1.284;A"):
        path.write_text(text)
        assert "read as seconds" in import_lanes(path, take).warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        *BORIS,
        elan_rows(),
        elan_columns(),
        elan_rows(forms=["ss.msec", "msec"], names=0),
        ",0\n0,0.5\n1,2.5\n",
    ],
)
def test_exports_are_no_takes(tmp_path, text):
    (tmp_path / "export.txt").write_text(text)
    assert not looks_like_take(tmp_path / "export.txt")


def uneven_take():
    """Its first 300 frames last 1/60 s, and the others 1/20 s."""
    return couple(rate=30.0, frame_times=np.append(0, np.cumsum([1 / 60] * 300 + [1 / 20] * 300)))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json", "a.eaf", "a.txt"])
def test_uneven_frames_come_back(tmp_path, name):
    take, lanes = uneven_take(), detailed_lanes()
    export(take, lanes, tmp_path / name, warn=lambda _: None)
    imported = import_lanes(tmp_path / name, take)
    assert (places(imported.lanes), imported.warnings) == (places(lanes), [])


def test_a_phone_video_has_the_times_of_its_own_frames(tmp_path):
    video = write_numbered(tmp_path / "film.mp4", uneven_times(60))
    take = ms.open_take(video)
    (tmp_path / "export.csv").write_text(AGGREGATED)
    imported = import_lanes(tmp_path / "export.csv", take.recording)
    assert places(imported.lanes)[0] == (15, 45, "turn")
    assert not any("not attached" in warning for warning in imported.warnings)

    for name, label in (("Ann", "IP"), ("Bo", "CL")):
        take.project.lanes.append(
            ms.Lane(name=name, author=name, marks=[ms.Mark(45, label=label)], done=True)
        )
    take.save()
    study = ms.Study(tmp_path)
    ms.build_consensus(study, tolerance=0.1)
    assert [row[2] for row in dispute_table(study).rows] == [pytest.approx(2.0)]


def test_uneven_frames_have_their_own_times(tmp_path):
    take, path = uneven_take(), tmp_path / "a.csv"
    path.write_text("onset,duration,label\n4.0,2.0,A")
    (lane,) = import_lanes(path, take).lanes
    assert places([lane]) == [(240, 320, "A")]
    export(take, lane, tmp_path / "frames.csv", format="frames")
    assert (tmp_path / "frames.csv").read_text().splitlines()[241].endswith(",240,4.0,A")
    export(take, lane, tmp_path / "a.json")
    assert places(import_lanes(tmp_path / "a.json", couple(rate=30.0)).lanes) == [(120, 180, "A")]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "1.5\t3\n2.0\t4\n2.5\t1\n", [(180, 181, "3"), (240, 241, "4"), (300, 301, "1")]),
        ("a.txt", "1.5 1\n2.0 2\n", [(180, 181, "1"), (240, 241, "2")]),
        ("a.txt", "0.5\t1\n1.5\t2\n", [(60, 120, ""), (180, 240, "")]),
        ("a.txt", "1.500 Beat\n2.125 Down beat\n", [(180, 181, "Beat"), (255, 256, "Down beat")]),
        ("a.txt", "0.5 1.25 left, slow\n1.25 2.5 turn\n", [(60, 150, "left, slow"), (150, 300, "turn")]),
        ("a.csv", "feet_onsets\n1.5\n2.25\n", [(180, 181, ""), (270, 271, "")]),
        ("a.csv", ",0,1\n0,0.5,1.25\n1,1.5,2.5\n", [(60, 150, ""), (180, 300, "")]),
    ],
)
def test_lists_of_beats_and_spans(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    (lane,) = import_lanes(tmp_path / name, couple()).lanes
    assert [(item.start, item.stop, item.label) for item in (*lane.marks, *lane.segments)] == expected


def test_times_beside_scores_are_no_spans(tmp_path):
    (tmp_path / "a.csv").write_text("0.5,0.9\n1.5,0.8\n")
    with pytest.raises(MocapError, match="no header"):
        import_lanes(tmp_path / "a.csv", couple())
