"""Tables with a row for each point or person."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mocapsum_core.errors import MissingOption
from support.capture_files import NAMES, walker
from support.layouts import COUPLE, ONE, OTHER, PEOPLE, in_turn, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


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
