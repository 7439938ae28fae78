"""A table's layout is guessed from its headings and values, and checked against the body."""

import numpy as np
import pytest

from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.readers.table_trial import proposed_columns
from mocapsum_core.readers.tables import head_of
from support.capture_files import NAMES
from support.layouts import ONE, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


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


@pytest.mark.parametrize("cell", ["inf", "-1e308"])
def test_placeholders_do_not_upset_the_guess(tmp_path, cell):
    (tmp_path / "take.csv").write_text("frame,joint,x,y,z\n" + f"0,{cell},{cell},1,1\n0,1,1,1,1\n" * 9)
    assert looks_like_take(tmp_path / "take.csv")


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


def test_an_index_that_shows_cut_rows_numbers_the_frames(load):
    take = load(wide().drop(index=[0, 1, 2, 10, 11]).to_csv())
    assert (take.first_frame, len(take)) == (3, 21)
    assert np.isnan(take.positions[7:9]).all()


def test_values_beyond_the_last_heading_are_mentioned(load):
    take = load(wide(frame=range(24)).assign(a=1, b=2).to_csv(index=False).replace(",a,b", ""))
    assert "The rows of take.csv have more values than headings: the last 2 are not read." in take.warnings
