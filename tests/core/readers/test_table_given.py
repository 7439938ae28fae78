"""Layouts that the user gives, and those that are remembered."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.known_layouts import ROLES
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import listed_layout, remember_columns, text_of
from mocapsum_core.readers.tables import head_of
from support.layouts import ONE, OTHER, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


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
