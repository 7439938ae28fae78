import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.project.beats import bar_and_count, beats_from_tempo, format_grouping, parse_grouping
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Clock


@pytest.mark.parametrize(
    ("text", "grouping"),
    [("3+2+2", (3, 2, 2)), (" 2 + 2 + 2 + 3", (2, 2, 2, 3)), ("3 2 2", (3, 2, 2)), ("3/4", (1, 1, 1))],
)
def test_groupings_as_typed(text, grouping):
    assert parse_grouping(text) == grouping
    assert parse_grouping(format_grouping(grouping)) == grouping


@pytest.mark.parametrize("text", ["", "0", "3+0", "3+", "slow", "99", "1.5+2"])
def test_what_is_not_a_bar_is_refused(text):
    with pytest.raises(MocapError, match="not a bar"):
        parse_grouping(text)


def test_uneven_bars_from_a_tempo():
    beats = beats_from_tempo(Clock(120, 1, 500), 10, 240, (3, 2, 2))
    assert beats.indices == (10, 100, 160, 220, 310, 370, 430)


def test_an_hour_of_beats_does_not_drift():
    beats = beats_from_tempo(Clock(29.97, 0, 107_892), 0, 97)
    assert beats.indices[5000] == round(5000 * 60 / 97 * 29.97)


@pytest.mark.parametrize("tempo", [0, -5, float("nan"), 1e9])
def test_impossible_tempo_is_refused(tempo):
    with pytest.raises(MocapError, match="tempo"):
        beats_from_tempo(Clock(120, 0, 500), 0, tempo)


def test_bar_and_count_of_the_nearest_beat():
    beats = Beats((100, 190, 250, 310, 400), (3, 2, 2))
    found = [bar_and_count(beats, index) for index in (0, 60, 185, 250, 305, 440, 500)]
    assert found == [None, (1, 1), (1, 2), (1, 3), (2, 1), (2, 2), None]
    assert [bar_and_count(beats, index) for index in (219, 221)] == [(1, 2), (1, 3)]
    assert bar_and_count(Beats(), 5) is None
