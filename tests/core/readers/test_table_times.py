"""A table's times give its rate and its gaps."""

import numpy as np
import pytest

from mocapsum_core.util.time_gaps import frames_by_time
from support.layouts import ONE, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


def test_times_of_a_body_in_milliseconds(load):
    take = load(wide(time=np.arange(24) * 40), rate=None)
    assert take.rate == 25
    assert "milliseconds" in said(take)


@pytest.mark.parametrize("heading", ["elapsed_ms", "frame_time_ms", "ms"])
def test_other_headings_for_times(load, heading):
    assert load(wide(**{heading: np.arange(24) * 200}), rate=None).rate == 5


CLOCKS = {
    "exact": lambda rows, random: rows / 30,
    "Kinect": lambda rows, random: np.round(rows / 30 + random.normal(0, 0.002, len(rows)), 3),
    "phone": lambda rows, random: 1.7e9 + (rows + random.uniform(-0.15, 0.15, len(rows))) / 30,
    "hundredths at 30 Hz": lambda rows, random: np.round(rows / 30, 2),
    "Windows ticks": lambda rows, random: np.floor(rows / 30 * 64) / 64,
}
ROUGH_CLOCKS = {
    "hundredths at 60 Hz": lambda rows, random: np.round(rows / 60, 2),
    "hundredths at 75 Hz": lambda rows, random: np.round(rows / 75, 2),
    "hundredths at 240 Hz": lambda rows, random: np.round(rows / 240, 2),
    "Windows ticks at 50 Hz": lambda rows, random: np.floor(rows / 50 * 64) / 64,
    "much jitter": lambda rows, random: (rows + random.uniform(-0.45, 0.45, len(rows))) / 30,
    "late stamps": lambda rows, random: (rows + 0.9 * (rows % 17 == 5)) / 30,
    "bursts": lambda rows, random: np.where(rows % 50 > 40, rows // 50 * 50 + 49, rows) / 30,
}


@pytest.mark.parametrize("clock", CLOCKS | ROUGH_CLOCKS)
def test_an_unsteady_clock_makes_no_gaps(clock):
    rows = np.arange(3000)
    times = (CLOCKS | ROUGH_CLOCKS)[clock](rows, np.random.default_rng(0))
    np.testing.assert_array_equal(frames_by_time(times), rows)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("missing", [[150], [20, 22, *range(100, 160), 297], range(5, 290, 10)])
def test_an_unsteady_clock_shows_missing_rows(clock, missing):
    rows = np.delete(np.arange(300), missing)
    np.testing.assert_array_equal(frames_by_time(CLOCKS[clock](rows, np.random.default_rng(0))), rows)


@pytest.mark.parametrize("missing", [[12], [5, 6, 7, 20]])
def test_rows_that_the_times_skip_are_gaps(load, missing):
    expected = ONE.copy()
    expected[missing] = np.nan
    for table in (wide(time=range(24)), long(frame="time")):
        kept = table[~table.time.isin(missing)]
        take = load(kept.assign(time=kept.time / 25), rate=None)
        same(take, expected)
        assert (take.rate, take.is_numbered) == (25, False)
        assert f"skips {len(missing)} frames" in said(take)


def test_a_table_without_a_header_has_gaps_by_its_given_times(load):
    text = wide(time=np.arange(24) / 25).drop(index=[5, 6]).to_csv(index=False, header=False)
    assert np.flatnonzero(np.isnan(load(text, columns="time,xyz").positions[:, 0, 0])).tolist() == [5, 6]
