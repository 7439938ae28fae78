"""TRC, vendors' exports and plain tables, clean and as people save them again."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.loading import looks_like_take, preview
from mocapsum_core.readers.numbers import RowParser
from support import capture_files as files
from support.capture_files import NAMES, POINT_FORMATS, walker


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, name="take.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ms.load(tmp_path / name, **options)

    return write_and_load


def with_gaps(frames=20, seed=0):
    metres = walker(frames, seed)
    metres[np.random.default_rng(seed).random(metres.shape[:2]) < 0.1] = np.nan
    metres[0] = walker(1, seed)
    return metres


def surprises(take):
    """The warnings, but for those about the subject's prefix and the prop of the vendors' samples."""
    return tuple(each for each in take.warnings if not re.search("The prefix|not read: Box", each, re.I))


def rows_text(values, delimiter=","):
    return "".join(delimiter.join(f"{value:.12g}" for value in row) + "\n" for row in values)


@pytest.mark.parametrize("name", POINT_FORMATS)
@given(
    frames=st.integers(25, 40),
    seed=st.integers(0, 99),
    rate=st.sampled_from([24, 30000 / 1001, 60, 120, 250]),
    first=st.integers(0, 90_000),
)
def test_round_trip(load, name, frames, seed, rate, first):
    metres = with_gaps(frames, seed)
    take = load(POINT_FORMATS[name](metres, rate=rate, first=first), name)
    np.testing.assert_allclose(take.positions, metres, atol=2e-6)
    assert take.rate == pytest.approx(rate, rel=1e-6)
    assert (take.first_frame, take.up_axis, take.point_names, surprises(take)) == (
        first,
        "+Z",
        tuple(NAMES),
        (),
    )
    assert files.named_bones(take) == files.BONES


def test_numbers_of_any_length_are_rounded_correctly():
    # A take's content hash would change with the last bit of one number.
    numbers = np.random.default_rng(0).normal(size=(500, 4)) * [1e-5, 1e-2, 1, 1e4]
    rows = [",".join(f"{value:.25f}" for value in row) for row in numbers]
    expected = [[float(cell) for cell in row.split(",")] for row in rows]
    assert RowParser(",", range(4)).parse(rows).tolist() == expected


@pytest.mark.parametrize("cell", ["7\x005", "True", "0x1F", "1_000", "2 3"])
def test_what_only_looks_like_a_number_is_refused_with_its_line(load, cell):
    rows = [f"{row / 10},{row},{row}.5" for row in range(900)]
    rows[800] = f"80,{cell},1.5"
    with pytest.raises(ms.MocapError, match="Line 802 "):
        load("time,knee,hip\n" + "\n".join(rows) + "\n")


def delimited(text, delimiter):
    return re.sub("[,\t]", delimiter, text)


VARIANTS = {
    "semicolons and decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", delimited(text, ";")),
    "tabs": lambda text: delimited(text, "\t"),
    "commas": lambda text: delimited(text, ","),
    "quoted": lambda text: re.sub(r"[^,\t\n]+", r'"\g<0>"', text),
    "upper case": str.upper,
    "a title": lambda text: "Rehearsal 3\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "no last line break": str.rstrip,
    "padded": lambda text: delimited(text, ",").replace("\n", ",,,\n") + ",,,,\n",
    "no leading zeros": lambda text: re.sub(r"(?<![\d])0\.", ".", text),
    "UTF-16": lambda text: text.encode("utf-16"),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", POINT_FORMATS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_variant_gives_the_clean_result(load, name, variant):
    metres = with_gaps()
    take = load(VARIANTS[variant](POINT_FORMATS[name](metres)), name)
    np.testing.assert_allclose(take.positions, metres, atol=2e-6)
    assert (take.rate, take.first_frame, surprises(take)) == (30, 1, ())
    assert [each.lower() for each in take.point_names] == [each.lower() for each in NAMES]


def test_greek_names(load):
    names = ["Λεκάνη", "Σπονδυλική στήλη", "Αυχένας", "Κεφάλι"]
    for encoding in ("utf-8", "cp1253"):
        assert load(files.table(walker(3)[:, :4], names).encode(encoding)).point_names == tuple(names)


def test_trc_with_short_rows_and_spaces(load):
    metres = walker(6)
    metres[2:, -2:] = np.nan
    take = load(re.sub(r"\t+\n", "\n", files.trc(metres)), "take.trc")
    np.testing.assert_allclose(take.positions, metres, atol=1e-6)
    take = load(files.trc(walker(6)).replace("\t", "  "), "take.trc")
    np.testing.assert_allclose(take.positions, walker(6), atol=1e-6)


@pytest.mark.parametrize("name", ["take.trc", "table.csv", "qualisys.tsv"])
def test_a_cut_file_opens_as_far_as_it_goes(load, name):
    take = load(POINT_FORMATS[name](walker(10))[:-100], name)
    np.testing.assert_allclose(take.positions, walker(9), atol=1e-6)
    assert "ends inside a frame" in take.warnings[0]


def test_dropped_rows_become_gaps_so_that_frames_keep_their_numbers(load):
    lines = files.table(walker(10), first=725).splitlines(keepends=True)
    take = load("".join(lines[:4] + lines[6:]))
    assert (len(take), take.first_frame, take.rate) == (10, 725, 30)
    assert np.isnan(take.positions[3:5]).all()
    np.testing.assert_allclose(take.positions[5:], walker(10)[5:], atol=1e-6)


def test_the_origin_is_a_gap_unless_the_pelvis_is_pinned_there(load):
    metres = walker(10)
    metres[4, 3] = 0
    assert np.argwhere(np.isnan(load(files.table(metres)).positions[..., 0])).tolist() == [[4, 3]]
    assert np.isfinite(load(files.table(walker(10) - walker(10)[:, :1])).positions).all()


def test_features(load):
    take = load("Time (ms),knee angle,note,acc_x,acc_y,acc_z\n0,1.5,a,1,2,3\n40,,b,4,5,6\n80,3,c,7,8,9\n")
    assert (take.kind, take.rate) == ("features", 25)
    assert take.feature_names == ("knee angle", "acc_x", "acc_y", "acc_z")
    np.testing.assert_array_equal(take.features[:, 0], [1.5, np.nan, 3])


def test_names_axes_and_units_in_rows_of_their_own(load):
    take = load("Time,Hand,,,Foot,,\n,X,Y,Z,X,Y,Z\ns,cm,cm,cm,cm,cm,cm\n0,1,2,3,4,5,6\n0.1,1,2,3,4,5,7\n")
    assert (take.point_names, take.units, take.rate) == (("Hand", "Foot"), "cm", 10)
    np.testing.assert_allclose(take.positions[1, 1], [0.04, 0.05, 0.07])


def test_a_rate_is_never_assumed(load):
    text = "a_x,a_y,a_z\n1,2,3\n4,5,6\n"
    with pytest.raises(MissingOption, match="--rate") as asked:
        load(text)
    assert asked.value.option == "rate"
    assert load(text, rate=50).rate == 50


def test_milliseconds_of_no_stated_unit_are_not_taken_for_seconds(load):
    rows = "".join(f"{40 * row},{row},1,2\n" for row in range(9))
    with pytest.raises(MissingOption, match="--rate"):
        load(f"timestamp,a_x,a_y,a_z\n{rows}")
    assert load(f"timestamp,a_x,a_y,a_z\n{rows}", rate=25).rate == 25
    for title, rate in (("time_ms", 25), ("time (s)", 0.025), ("seconds", 0.025)):
        assert load(f"{title},a_x,a_y,a_z\n{rows}").rate == rate


def test_columns_are_asked_for_with_a_preview(load, tmp_path):
    text = rows_text(np.c_[np.arange(5) / 25, walker(5).reshape(5, -1)])
    with pytest.raises(MissingOption, match="55 columns") as asked:
        load(text)
    assert asked.value.option == "columns"
    assert preview(tmp_path / "take.csv", width=2000) == text.strip()
    with pytest.raises(MissingOption, match="do not fit"):
        load(text, columns="xyz")
    take = load(text, columns="time,xyz")
    assert take.rate == 25
    np.testing.assert_allclose(take.positions, walker(5), atol=1e-6)


@pytest.mark.parametrize(("joints", "delimiter", "tick"), [(25, ",", 1e-7), (20, " ", 1e-3)])
def test_kinect_without_a_header(load, joints, delimiter, tick):
    seconds = np.delete(np.arange(40), [10, 11, 12]) / 30
    body = np.random.default_rng(0).uniform(0.5, 2, (37, joints, 4))
    body[..., 3] = 2
    take = load(rows_text(np.c_[(900 + seconds) / tick, body.reshape(37, -1)], delimiter), "take.txt")
    assert take.rate == pytest.approx(30, rel=1e-3)
    assert "ElbowLeft" in take.point_names
    assert len(take.body.bones) == joints - 1
    assert "uneven" in take.warnings[0]


def test_motive_keeps_its_markers_among_thousands_of_reflections(load):
    metres = np.concatenate([walker(3), np.full((3, 1100, 3), np.nan)], axis=1)
    take = load(files.motive(metres, NAMES + [f"Unlabeled {number}" for number in range(1100)]))
    assert take.point_names == tuple(NAMES)
    assert "1,100 unlabelled trajectories were not read: Anna:Unlabeled 0, " in " ".join(take.warnings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,a,b\n0,1,2\n0.1,oops,3\n", "Line 3 of take.csv has “oops”"),
        ("time;a;b\n0,1;1,5;2,5\n0,2;1.5;3,5\n", "“1.5” where a number"),
        ("frame,label\n3,turn\n9,bow\n", "annotations|no rows of numbers"),
        ("frame,x,y,z\n1,1,1,1\n1,2,2,2\n2,1,1,1\n2,2,2,2\n", "several rows for each frame"),
        ("Devices\n1000\nFrame,Sub Frame,Fz\n1,0,9\n", "without a Trajectories"),
        ("", "is empty"),
    ],
)
def test_a_refusal_names_its_cause(load, text, cause):
    with pytest.raises(ms.MocapError, match=cause):
        load(text)


def test_takes_are_told_from_the_files_beside_them(tmp_path):
    takes = {name: write(walker(3)) for name, write in POINT_FORMATS.items()} | {
        "angles.csv": "time,a\n0,1\n"
    }
    others = {
        "take.marks.csv": "index,label\n3,1\n9,2\n",
        "take.segments.csv": "start_index,stop_index,label\n0,40,1\n40,90,2\n",
        "keys.csv": "frame,index,time_s,label,rank\n4,3,0.1,,1\n",
        "audacity.txt": "0.5\t0.9\t1\n1.5\t1.9\t2\n",
        "notes.txt": "Second rehearsal, 3 dancers\n",
        "take.asf": files.ASF,
        "._take.trc": "",
        "take.trc.mocapsum": "{}",
    }
    for name, text in (takes | others).items():
        (tmp_path / name).write_text(text)
    np.savez(tmp_path / "model.npz", means=np.zeros(3))
    assert {path.name for path in tmp_path.iterdir() if looks_like_take(path)} == set(takes)


@pytest.mark.parametrize(("title", "dancers"), [("model", 1), ("person", 2)])
def test_a_long_table_of_two_people_or_of_parts_of_one(load, title, dancers):
    groups = ("mediapipe.body", "mediapipe.right_hand") if dancers == 1 else ("Anna", "Nikos")
    hand = walker(9)[:, [NAMES.index("RightHand")]] + walker(9, 1) / 10
    second = (hand, marker_sets()["mediapipe-hand"].order) if dancers == 1 else (walker(9, 1) + 1, NAMES)
    rows = [
        f"{frame},{group},{name},{x},{y},{z}\n"
        for group, (metres, names) in zip(groups, [(walker(9), NAMES), second], strict=True)
        for frame, pose in enumerate(metres)
        for name, (x, y, z) in zip(names, pose, strict=False)
    ]
    take = load(f"frame,{title},keypoint,x,y,z\n" + "".join(rows), rate=30)
    assert [len(dancer.points) for dancer in take.body.dancers] == [36 // dancers] * dancers
    np.testing.assert_allclose(take.positions[:, 18:], second[0], atol=1e-6)


@pytest.mark.parametrize(("empty", "frames", "meaning"), [(5, 30, "untracked frames"), (1, 20, "spacing")])
def test_rows_of_empty_cells_in_a_table_without_a_clock(load, empty, frames, meaning):
    rows, hollow = [f"{row},1,2\n" for row in range(20)], ",,\n" * empty
    take = load(
        "knee,hip,ankle\n" + hollow + "".join(rows[:8]) + hollow + "".join(rows[8:]) + hollow, rate=25
    )
    assert (len(take), take.features[-12, 0]) == (frames, 8)
    assert meaning in take.warnings[0]


@pytest.mark.parametrize("is_last_section", [True, False])
def test_a_large_nexus_export_ends_where_a_small_one_does(tmp_path, monkeypatch, is_last_section):
    text = files.nexus(walker(40))
    (path := tmp_path / "take.csv").write_text(text.split("Model Outputs")[0] if is_last_section else text)
    small = ms.load(path)
    monkeypatch.setattr("mocapsum_core.readers.numbers._LARGE_FILE", 0)
    large = ms.load(path)
    assert (len(large), large.warnings) == (40, small.warnings)
    np.testing.assert_allclose(large.positions, small.positions, atol=1e-6)
