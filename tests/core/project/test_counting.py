"""Correcting counts, and saying them."""

import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.project import beats as counting
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.recording import Clock

EVEN = Beats(tuple(range(100, 500, 40)))
UNEVEN = Beats((0, 30, 50, 70, 100, 120, 140), (3, 2, 2))


def said(beats):
    return [counting.count_text(beats, row) for row in beats.indices]


def test_rows_are_said_as_counts_and_half_counts():
    rows = (60, 85, 100, 108, 120, 140, 240, 465, 490)
    texts = [counting.count_text(EVEN, row) for row in rows]
    assert texts == ["", "4 &", "1", "1", "1 &", "2", "4 &", "2", ""]
    assert counting.count_text(Beats(), 5) == ""


def test_a_break_has_no_counts_and_gets_none_by_doubling():
    beats = Beats((0, 40, 80, 1000, 1040))
    assert counting.bar_and_count(beats, 500) is None
    assert counting.doubled(beats).indices == (0, 20, 40, 60, 80, 1000, 1020, 1040)
    assert counting.counts_a_minute(beats, Clock(80, 0, 2000)) == 120


def test_count_one_keeps_the_counts_before_it_and_sets_their_phase():
    counted = counting.with_count_one(EVEN, 188, shift=True)
    assert counted.indices == tuple(range(108, 508, 40))
    assert said(counted)[:4] == ["3", "4", "1", "2"]
    assert counting.bar_and_count(counted, 108) == (0, 3)
    assert counting.with_count_one(EVEN, 188, shift=False).indices == EVEN.indices


def test_bar_1_is_the_first_whole_bar_wherever_count_one_is_tapped():
    counted = counting.with_count_one(EVEN, EVEN.indices[9], shift=False)
    places = [counting.bar_and_count(counted, EVEN.indices[number]) for number in (0, 1, 9)]
    assert places == [(0, 4), (1, 1), (3, 1)]
    assert counting.halved(counted).count_one == counting.doubled(counted).count_one == EVEN.indices[9]


def test_count_one_on_a_short_count_turns_the_bar():
    assert counting.with_count_one(UNEVEN, 30, shift=True).grouping == (2, 2, 3)
    assert counting.with_count_one(UNEVEN, 70, shift=True).grouping == (3, 2, 2)


def test_halving_keeps_count_one_and_doubling_undoes_it():
    counted = counting.with_count_one(EVEN, 140, shift=False)
    halved = counting.halved(counted)
    assert (halved.indices, said(halved)[0]) == ((140, 220, 300, 380, 460), "1")
    assert counting.doubled(halved).indices == EVEN.indices[1:]


def test_an_uneven_bar_splits_into_its_pulses_and_gathers_again():
    pulses = counting.doubled(UNEVEN)
    assert (pulses.indices, pulses.grouping) == (tuple(range(0, 141, 10)), (1,) * 7)
    assert counting.with_bar(pulses, (3, 2, 2)).indices == UNEVEN.indices
    with pytest.raises(MocapError, match="uneven"):
        counting.halved(UNEVEN)


def test_the_counts_keep_their_numbers_when_count_one_is_removed():
    counted = counting.with_count_one(EVEN, 180, shift=False)
    assert said(counting.only(counted, lambda row: row > 200)) == said(counted)[3:]


def test_count_one_moves_with_the_music():
    counted = counting.with_count_one(EVEN, 180, shift=False)
    moved = counting.moved_beats(counted, MediaLink("a"), MediaLink("a", 1.0), Clock(100, 0, 600))
    assert (moved.indices[0], said(moved)) == (0, said(counted))


def test_a_ruler_marks_counts_or_bars_in_step_with_count_one():
    counted = counting.with_count_one(EVEN, 140, shift=False)
    assert list(counting.ruled_counts(counted, 0, 500, 30)) == list(range(10))
    assert list(counting.ruled_counts(counted, 0, 500, 100)) == [1, 5, 9]
    assert list(counting.ruled_counts(counted, 0, 500, 200)) == [1, 9]
