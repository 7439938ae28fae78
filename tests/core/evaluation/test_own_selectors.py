"""A user's own function in the table of methods."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.project.settings import Corrections
from support.studies import dance, marks_lane, row_of

MARKS = marks_lane(100, 200, 300)


def compared(*methods, **settings):
    return ms.compare_methods(dance().recording, MARKS, methods=methods, count=3, **settings)


def test_a_function_is_scored_beside_the_built_in_methods():
    def oracle(take, count):
        return np.array([300, 100, 200])

    matching = compared("uniform", oracle, ("One of three", lambda take, count: [100.0, 150, 250]))[0]
    assert len(matching.rows) == 3
    assert row_of(matching, "oracle")["F1"] == 1
    assert row_of(matching, "One of three")["F1"] == pytest.approx(1 / 3)


def test_what_it_does_to_the_take_reaches_nobody_else():
    def centring(take, count):
        take.positions[:] -= take.positions[:, :1]
        return range(count)

    take = dance().recording
    before = take.positions.copy()
    assert row_of(ms.compare_methods(take, MARKS, methods=[("", centring)], count=3)[0], "centring")
    np.testing.assert_array_equal(take.positions, before)


def test_it_may_ask_for_the_usable_rows_and_the_seed():
    def from_seed(take, count, usable, seed):
        return np.flatnonzero(usable)[seed::100][:count]

    tables = compared(from_seed, seed=50, tolerance=0, corrections=Corrections(analysed=(50, 400)))
    assert tables[0].records()[0]["F1"] == 1


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (None, "a list of rows, not NoneType"),
        ([1, 2], "2 rows, but every method must pick the same 3"),
        ([1, 2, 2], "row 2 more than once"),
        ([1, 2, 500], "row 500, but only rows 0 to 499"),
        ([-1, 2, 3], "row -1, but"),
        ([1, 2, np.inf], "row inf, but"),
        ([1.5, 2, 3], "1.5, but rows are whole numbers"),
        ([np.nan, 2, 3], "nan, but rows are whole numbers"),
        ([[1, 2, 3]], "a flat list"),
        ([True, False, True], "a flat list"),
    ],
)
def test_what_it_returns_is_checked(rows, said):
    with pytest.raises(ms.MocapError, match=f"The selector “Mine” .*{said}"):
        compared(("Mine", lambda take, count: rows))


def test_wrong_functions_and_repeated_titles_are_refused():
    with pytest.raises(ms.MocapError, match=r"failed when called with \(take, count\): TypeError"):
        compared(lambda take: [])
    with pytest.raises(ms.MocapError, match="Two methods are called"):
        compared(lambda take, count: [], lambda take, count: [])
    with pytest.raises(ms.MocapError, match="methods must be a list"):
        compared(3)
