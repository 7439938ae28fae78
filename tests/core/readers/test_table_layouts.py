"""A table is read by a layout: known, guessed, given or remembered, and checked against the body."""

import csv
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers import numbers
from mocapsum_core.readers.known_layouts import ROLES
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import listed_layout, remember_columns, text_of
from mocapsum_core.readers.table_trial import proposed_columns
from mocapsum_core.readers.tables import head_of
from support.capture_files import NAMES, walker

ONE, OTHER = walker(24), walker(24, 1) + np.array([1.5, 0, 0])
PEOPLE = {"Ann": ONE, "Bo": OTHER}
COUPLE = np.concatenate([ONE, OTHER], axis=1)


@pytest.fixture
def load(tmp_path):
    def write_and_load(table, rate=30, **options):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "take.csv").write_text(text, encoding="utf-8")
        return ms.load(tmp_path / "take.csv", rate=rate, **options)

    return write_and_load


def wide(metres=ONE, heading="{}_{}", names=NAMES, **lead):
    headings = [heading.format(name, axis) for name in names for axis in "xyz"[: metres.shape[2]]]
    values = pd.DataFrame(metres.reshape(len(metres), -1), columns=headings)
    return pd.concat([pd.DataFrame(lead), values], axis=1)


def long(metres=ONE, frame="frame", point="joint", names=NAMES, **more):
    keys = {frame: np.repeat(range(len(metres)), len(names)), point: list(names) * len(metres)}
    return pd.DataFrame(keys | more | dict(zip("xyz", metres.reshape(-1, 3).T, strict=True)))


def in_turn(*tables):
    return pd.concat(tables).sort_index(kind="stable")


def said(take):
    return " ".join(take.warnings)


def same(take, metres):
    np.testing.assert_allclose(take.positions, metres, atol=1e-5)


@pytest.mark.parametrize("heading", ["{}.{}", "{1}_{0}", "{}_p{}", "{} pos {}", "{}_{}position", "{}{}"])
def test_a_coordinate_is_known_by_its_siblings(load, heading):
    take = load(wide(heading=heading))
    same(take, ONE)
    assert take.point_names == tuple(NAMES)


@pytest.mark.parametrize("heading", ["frame_idx", "fnum", "Bild"])
def test_the_frame_is_known_by_counting(load, heading):
    take = load(wide(**{heading: [*range(155, 165), *range(170, 184)]}))
    assert (take.first_frame, len(take)) == (155, 29)
    assert np.isnan(take.positions[10:15]).all()


@settings(max_examples=12)
@given(
    headings=st.sampled_from(
        [("frame", "joint", "person"), ("time", "keypoints", "individuals"), ("a", "b", "d")]
    ),
    order=st.permutations(range(6)),
    names=st.sampled_from([NAMES, range(len(NAMES))]),
)
def test_a_row_for_each_point_of_each_person_under_any_headings(load, headings, order, names):
    frame, point, person = headings
    both = [long(own, frame, point, names, **{person: who}) for who, own in (("Ann", ONE), ("Bo", OTHER))]
    take = load(pd.concat(both).sort_values(frame, kind="stable").iloc[:, order])
    same(take, COUPLE)
    assert [dancer.name for dancer in take.body.dancers] == ["Ann", "Bo"]


@pytest.mark.parametrize("clock", [{"frame": range(24)}, {}])
def test_a_row_for_each_person(load, clock):
    take = load(in_turn(wide(ONE, **clock, who=[7] * 24), wide(OTHER, **clock, who=[9] * 24)))
    same(take, COUPLE)
    assert "“who” in take.csv is taken as the person" in said(take)


def test_a_second_person_far_below_the_first(load):
    first = walker(400)
    both = [wide(first + np.array([shift, 0, 0]), frame=range(400), who=[shift] * 400) for shift in (0, 2)]
    take = load(pd.concat(both))
    assert (len(take), len(take.body.dancers)) == (400, 2)


@pytest.mark.parametrize("clock", [{"frame": range(24)}, {}])
def test_rows_that_nothing_tells_apart_are_asked_about(load, clock):
    with pytest.raises(MissingOption, match=r"several rows for each frame|take turns between 2") as asked:
        load(in_turn(wide(ONE, **clock), wide(OTHER, **clock)))
    assert asked.value.option == "columns"


def test_deeplabcut_and_sleap_with_two_people_and_a_doubtful_point(load):
    cells = np.concatenate([COUPLE[..., [0, 2]] * [300, -300] + 900, np.full((24, 36, 1), 0.9)], axis=2)
    cells[5, 20, 2] = 0.1
    levels = [["net"], ["a", "b"], NAMES, ["x", "y", "likelihood"]]
    header = pd.MultiIndex.from_product(levels, names=["scorer", "individuals", "bodyparts", "coords"])
    deeplabcut = pd.DataFrame(cells.reshape(24, -1), columns=header).to_csv()
    sleap = pd.DataFrame(
        cells.reshape(48, -1), columns=[f"{name}.{each}" for name in NAMES for each in ("x", "y", "score")]
    )
    sleap = sleap.sort_index(axis=1).assign(track=["a", "b"] * 24, frame_idx=np.repeat(range(24), 2))
    for take in (load(deeplabcut), load(sleap.assign(**{"instance.score": 0.8}))):
        assert [dancer.name for dancer in take.body.dancers] == ["a", "b"]
        assert [take.point_names[point] for point in np.argwhere(np.isnan(take.positions[..., 0]))[:, 1]] == [
            f"b:{NAMES[2]}"
        ]


def test_a_long_table_with_numbers_and_names_and_two_spaces(load):
    table = long(point="landmark_id", names=range(18), name=NAMES * 24).assign(
        world_x=1, world_y=2, world_z=3
    )
    take = load(table)
    same(take, ONE)
    assert take.point_names == tuple(NAMES)
    assert "not read: landmark_id, world_x, world_y, world_z." in said(take)


def test_each_point_stamped_with_a_time_of_its_own(load):
    table = long(frame="time")
    take = load(table.assign(time=table.time / 25 + table.index % 18 / 1e4), rate=None)
    same(take, ONE)
    assert take.rate == 25


def test_a_confidence_that_is_always_zero_says_nothing(load):
    same(load(long(visibility=0)), ONE)


def test_percentages_and_ids_saved_as_decimals(load):
    take = load(long(names=np.arange(18.0), confidence=[20, *[95] * (24 * 18 - 1)]))
    assert take.point_names[:2] == ("0", "1")
    assert np.argwhere(np.isnan(take.positions[..., 0])).tolist() == [[0, 0]]


@pytest.mark.parametrize("cell", ["inf", "-1e308"])
def test_placeholders_do_not_upset_the_guess(tmp_path, cell):
    (tmp_path / "take.csv").write_text("frame,joint,x,y,z\n" + f"0,{cell},{cell},1,1\n0,1,1,1,1\n" * 9)
    assert looks_like_take(tmp_path / "take.csv")


def test_anipose_names_what_it_leaves(load):
    take = load(wide().assign(Hips_error=3.5, Hips_ncams=2, Hips_score=0.9, M_00=1, fnum=range(4, 28)))
    assert (take.first_frame, take.channel_names) == (4, ())
    assert "not read: Hips_error, Hips_ncams, M_00." in said(take)


@pytest.mark.parametrize("form", ["wide", "long", "version 2"])
def test_freemocap_that_starts_untracked(load, tmp_path, form):
    metres = walker(90)
    metres[:70] = np.nan
    stamps = {"timestamp": np.nan, "timestamp_by_camera": "{'0': 1.5, '1': 2.5}"}
    if form == "wide":
        table = wide(metres, **{heading: [cell] * 90 for heading, cell in stamps.items()})
    elif form == "long":
        table = long(metres, point="keypoint", **stamps, model="body")
    else:
        kinds = {"rigid_3d_xyz": metres + 1, "3d_xyz": metres}
        table = in_turn(
            *(long(own, point="keypoint", model="body", trajectory=k) for k, own in kinds.items())
        )
    take = load(table)
    same(take, metres)
    assert ("rigid_3d_xyz" if form == "version 2" else "timestamp_by_camera") in said(take)
    assert looks_like_take(tmp_path / "take.csv")


def test_captury_ends_before_its_cameras(load):
    names = "".join(f"{name}Positions;;;{name}Angles;;;" for name in NAMES)
    values = np.concatenate([ONE * 1000, np.ones_like(ONE)], axis=2).reshape(24, -1)
    rows = "".join(f"{frame};0;;{';'.join(map(str, row))};\n" for frame, row in enumerate(values))
    take = load(
        f"Frames;24\n;;;{names}\nFrame;Sub Frame;Annotations;{'X;Y;Z;' * 36}\n"
        f";;;{'mm;mm;mm;deg;deg;deg;' * 18}\n{rows}\nCamera Calibration;Origin;;;Forward\nCamera 1;1;2;3;4\n"
    )
    same(take, ONE)
    assert (take.point_names, take.channel_names[0]) == (tuple(NAMES), "HipsAngles_X (deg)")


def test_numbered_landmarks_in_a_picture_are_mediapipes(load):
    across = [0, *[0.02, 0.03, 0.04], *[-0.02, -0.03, -0.04], 0.07, -0.07, 0.02, -0.02]
    limbs = [(0.2, 1.45), (0.3, 1.2), (0.35, 0.95), (0.37, 0.87), (0.35, 0.85), (0.32, 0.9), (0.1, 0.95)]
    limbs += [(0.1, 0.5), (0.1, 0.1), (0.1, 0.03), (0.15, 0)]
    flat = [(x, 1.62) for x in across] + [(side * x, y) for x, y in limbs for side in (1, -1)]
    pose = np.array([(0.5 + x / 2, 0.95 - y / 2, 1.5 * (0.95 - y)) for x, y in flat])
    poses = pose + np.linspace([0, 0, 0], [0.02, 0, 0], 20)[:, None]
    take = load(wide(poses, "L{}_{}", range(33)))
    assert (take.point_names, take.up_axis) == (marker_sets()["mediapipe"].order, "-Y")
    assert "L0 is now nose" in said(take)
    shuffled = poses[:, np.random.default_rng(0).permutation(33)]
    assert load(wide(shuffled, "M{}_{}", range(33))).point_names[0] == "M0"


def test_a_marker_on_an_angle_is_a_point_and_an_angle_is_a_channel(load):
    marker = ONE[:, [NAMES.index("Head")]] + 0.05
    angle = np.linspace(10, 80, 72).reshape(24, 1, 3)
    take = load(wide(np.concatenate([ONE, marker, angle], axis=1), names=[*NAMES, "JawAngle", "KneeAngle"]))
    assert (take.point_names[-1], take.channel_names[0]) == ("JawAngle", "KneeAngle_x")
    assert "channels: KneeAngle." in said(take)


def test_angles_under_the_names_of_joints_are_asked_about(load):
    turns = np.random.default_rng(0).uniform(0.05, 0.2, (2, 18, 3))
    table = wide(60 * np.sin(np.arange(200)[:, None, None] * turns[0] + 40 * turns[1]))
    with pytest.raises(MissingOption, match="do not keep their length"):
        load(table)
    assert load(table, columns="named-features").features.shape == (200, 54)
    assert load(table, columns="x,y,z,...").point_names == tuple(NAMES)


def test_a_body_under_headings_that_say_nothing_is_not_taken_for_features(load, tmp_path):
    table = wide().set_axis([f"c{column}" for column in range(54)], axis=1)
    with pytest.raises(MissingOption, match="move like a body"):
        load(table)
    same(load(table, columns=proposed_columns(head_of(tmp_path / "take.csv"))), ONE)
    table[:] = np.random.default_rng(0).normal(size=table.shape).cumsum(axis=0)
    assert load(table).kind == "features"


def test_sensor_channels_stay_features(load):
    table = wide(ONE[:, :4], "{}{}", ["a", "g", "F", "acc_"])
    assert load(table).feature_names == tuple(table.columns)


def test_times_of_a_body_in_milliseconds(load):
    take = load(wide(time=np.arange(24) * 40), rate=None)
    assert take.rate == 25
    assert "milliseconds" in said(take)


@pytest.mark.parametrize("columns", ["frame,point,x,z,y", "h=z,d=y,w=x", "3=x, 4=z, 5=y"])
def test_a_layout_can_be_given(load, columns):
    table = long(ONE[..., [0, 2, 1]]).set_axis(["frame", "joint", "w", "h", "d"], axis=1)
    same(load(table, columns=columns), ONE)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("frame,joint,x,y,z", "cannot be"),
        ("frame,point,x,y", "do not fit"),
        ("frame,frame,x,y,z", "Only one column"),
        ("frame,point,x,x,y", "2 columns for X, 1 for Y"),
        ("who=person", "no column “who”"),
        ("sleap", "lacks the headings of SLEAP"),
    ],
)
def test_a_wrong_layout_names_its_fault(load, columns, cause):
    with pytest.raises(MissingOption, match=cause):
        load(long(), columns=columns)


def test_the_short_forms_that_projects_hold_still_number_their_points(load):
    assert load(wide(frame=range(24)), columns="frame,xyz").point_names[:2] == ("Point1", "Point2")


@given(
    lead=st.lists(st.sampled_from(list(ROLES)), max_size=4),
    group=st.lists(st.sampled_from(list(ROLES)), min_size=1, max_size=4),
    repeats=st.integers(1, 4),
)
def test_any_roles_come_back_from_their_text(tmp_path, lead, group, repeats):
    roles = lead + group * repeats
    head = Head(tmp_path, ",", [""] * len(roles), [], [])
    assert listed_layout(head, text_of(roles)).roles == roles


@settings(max_examples=25)
@given(roles=st.lists(st.sampled_from(list(ROLES)), min_size=6, max_size=6))
def test_any_layout_opens_or_is_refused_in_a_sentence(load, roles):
    try:
        assert len(load(long(ONE[:4], score=0.5), columns=",".join(roles)))
    except ms.MocapError as error:
        assert "take.csv" in str(error)


def test_a_layout_is_remembered_for_like_headings(load, tmp_path):
    assert load(wide()).kind == "points"
    head = head_of(tmp_path / "take.csv")
    remember_columns(head, "named-features")
    assert "chosen for a like file" in said(load(wide(OTHER)))
    assert load(wide(OTHER)).kind == "features"
    assert load(wide(OTHER), columns="x,y,z,...").kind == load(long()).kind == "points"
    remember_columns(head, None)
    assert load(wide()).kind == "points"


CHANGES = {
    "none": lambda text: text,
    "Windows": lambda text: "\ufeffTitle\r\n\r\n" + text.replace("\n", "\r\n"),
    "empty cells": lambda text: text.replace("\n9,", "\n,,,,\n9,", 1),
    "cut": lambda text: text[: text.rindex(",") - 9],
    "a placeholder": lambda text: text[: text.rindex(",")] + ",1e33\n",
    "a point called NA": lambda text: text.replace("Head,", "NA,"),
    "a word": lambda text: text[:-3] + "oops\n",
    "a NUL": lambda text: text[:-3] + "\x005\n",
    "a long first row": lambda text: re.sub(r"(\n.*)", r"\g<1>" + "0" * 3000, text, count=1),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("table", [wide, long])
def test_the_quick_way_through_a_large_file_gives_the_same(load, monkeypatch, table, change):
    def outcome():
        try:
            take = load(CHANGES[change](table().to_csv(index=False)))
        except ms.MocapError as error:
            return str(error)
        return take.content_hash, take.point_names, take.warnings

    careful = outcome()
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    if change in ("none", "Windows", "a long first row"):
        monkeypatch.delattr(numbers, "RowParser")
    assert outcome() == careful


@pytest.mark.parametrize(("dancer", "prop"), [("Ann:", "Ball:"), ("Take_1:", "Take_2:"), ("Ann:", "Ann:")])
def test_motive_keeps_a_skeletons_bones_beside_a_props_markers(load, dancer, prop):
    names = [dancer + name for name in NAMES] + [f"{prop}Marker{number}" for number in range(3)]
    metres = np.concatenate([ONE, OTHER[:, :1] + 0.1 * np.eye(3)], axis=1)
    header = [["Bone"] * 18 + ["Marker"] * 3, names, ["Position"] * 21]
    text = "Format Version,1.23,Length Units,Meters\n"
    text += "".join(f",,{','.join(np.repeat(cells, 3))}\n" for cells in header) + "Frame,Time" + ",X,Y,Z" * 21
    take = load(
        text + "\n" + wide(metres, names=names, frame=range(24), time=0).to_csv(index=False, header=False)
    )
    assert [len(each.points) for each in (*take.body.dancers, *take.body.props)] == [18, 3]


def test_qualisys_accelerations_are_features(load):
    take = load("NO_OF_FRAMES\t2\nDATA_INCLUDED\t3D_ACCELERATION\nMARKER_NAMES\tToe\n1\t2\t3\n4\t5\t6\n")
    assert take.feature_names == tuple(f"Toe acceleration {axis}" for axis in "XYZ")


@pytest.mark.parametrize("axes", ["xyz", "yx"])
def test_movement_with_a_row_for_each_axis(load, axes):
    table = pd.concat([long(each, "time", "keypoints", individuals=who) for who, each in PEOPLE.items()])
    table = table.melt(["time", "keypoints", "individuals"], list(axes), "space", "position")
    take = load(table.sort_values("time", kind="stable"))
    flat = pd.concat([long(each, person=who) for who, each in PEOPLE.items()])
    expected = load(flat if "z" in axes else flat.drop(columns="z"))
    assert take.point_names == expected.point_names
    np.testing.assert_array_equal(take.positions, expected.positions)
    with pytest.raises(MissingOption, match="axes of each point"):
        load(table.replace({"space": {"y": "w"}}))


def test_other_headings_for_positions(load):
    bare = long().rename(columns={axis: f"p{axis}" for axis in "xyz"}).assign(qx=0, qy=0, qz=0, qw=1)
    for table in (bare, wide(heading="{} ({})")):
        take = load(table)
        assert take.point_names == tuple(NAMES)
        np.testing.assert_allclose(take.positions, ONE, atol=1e-5)


def test_joints_whose_axes_are_not_named_are_asked_about(load):
    flat = long().drop(columns="z")
    numbered = wide().rename(columns=lambda heading: heading[:-1] + str("xyz".index(heading[-1])))
    for table in (flat.rename(columns={"x": "u", "y": "v"}), numbered):
        with pytest.raises(MissingOption, match="which are X and Y"):
            load(table)
    assert load(flat.rename(columns={"x": "angle", "y": "velocity"})).features.shape == (24, 36)


def test_rows_that_name_no_person_are_no_dancer(load):
    one, other = (wide(each, track=who, frame=range(24)) for who, each in PEOPLE.items())
    take = load(pd.concat([one, other, one[3:4].assign(track=""), other[3:4].assign(track="")]))
    np.testing.assert_allclose(take.positions, COUPLE, atol=1e-5)
    assert "2 rows of take.csv name no person, and are left out." in take.warnings
    np.testing.assert_allclose(load(pd.concat([one[:5].assign(track=""), one[5:]])).positions, ONE, atol=1e-5)
    with pytest.raises(MissingOption, match="track the people"):
        load(pd.concat([one, other]).assign(track="").sort_values("frame"))


def test_people_whose_rows_are_stamped_a_moment_apart_share_frames(load):
    times = np.arange(24) / 30
    table = pd.concat([wide(ONE, time=times, person="Ann"), wide(OTHER, time=times + 0.002, person="Bo")])
    take = load(table.sort_values("time"), rate=None)
    assert take.rate == 30
    np.testing.assert_allclose(take.positions, COUPLE, atol=1e-5)


def test_an_index_that_shows_cut_rows_numbers_the_frames(load):
    take = load(wide().drop(index=[0, 1, 2, 10, 11]).to_csv())
    assert (take.first_frame, len(take)) == (3, 21)
    assert np.isnan(take.positions[7:9]).all()


@pytest.mark.parametrize("heading", ["elapsed_ms", "frame_time_ms", "ms"])
def test_other_headings_for_times(load, heading):
    assert load(wide(**{heading: np.arange(24) * 200}), rate=None).rate == 5


@pytest.mark.parametrize(
    "dialect",
    [
        {"sep": ";", "decimal": ","},
        {"quoting": csv.QUOTE_ALL},
        {"quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": "\t", "encoding": "utf-16", "lineterminator": "\r\n"},
    ],
)
def test_a_spreadsheets_large_table_goes_the_quick_way(load, tmp_path, monkeypatch, dialect):
    table = long(person="Zoë").round(4)
    table.loc[40, ["x", "y", "z"]] = np.nan
    clean = load(table)
    table.to_csv(tmp_path / "saved.csv", index=False, **dialect)
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    monkeypatch.delattr(numbers, "RowParser")
    saved = ms.load(tmp_path / "saved.csv", rate=30)
    assert (saved.content_hash, saved.point_names) == (clean.content_hash, clean.point_names)


def test_stray_quotes_in_a_large_table_swallow_no_rows(load, monkeypatch):
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    text = wide(frame=range(24)).assign(note=["a"] * 3 + ["<", "b", ">"] + ["a"] * 18).to_csv(index=False)
    take = load(text.replace("<", '"').replace(">", 'c"'))
    np.testing.assert_allclose(take.positions, ONE, atol=1e-5)


@pytest.mark.parametrize("unheaded", [0, 3])
def test_captury_leaves_the_angles_of_a_hands_end_out_of_its_header(load, unheaded):
    names = ["LHandEnd", *NAMES[1:]]
    text = ",,," + "".join(f"{name}Positions,,," for name in names)
    text += "\nFrame,Sub Frame,Annotations" + ",X,Y,Z" * len(names) + "\n"
    values = np.insert(ONE.reshape(24, -1), [3] * unheaded, 7, axis=1)
    take = load(text + "".join(f"{at},0,,{','.join(map(str, row))}\n" for at, row in enumerate(values)))
    assert take.point_names == tuple(names)
    np.testing.assert_allclose(take.positions, ONE, atol=1e-5)


def test_values_beyond_the_last_heading_are_mentioned(load):
    take = load(wide(frame=range(24)).assign(a=1, b=2).to_csv(index=False).replace(",a,b", ""))
    assert "The rows of take.csv have more values than headings: the last 2 are not read." in take.warnings
