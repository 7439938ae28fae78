import numpy as np
import pytest
from scipy.signal import find_peaks

from mocapsum_core.matching.search import prominent_minima
from mocapsum_core.matching.warping import STRIDE, subsequence_dtw


@pytest.mark.parametrize("step", [1, STRIDE, 2 * STRIDE])
@pytest.mark.parametrize("start", [100, 16_370])  # the second straddles two blocks
def test_a_template_is_found_from_half_to_twice_its_speed(step, start):
    rng = np.random.default_rng(0)
    template = rng.normal(size=(20, 6)).astype(np.float32)
    signal = rng.normal(size=(17_000, 6)).astype(np.float32)
    signal[start : start + 20 * step : step] = template
    costs, starts = subsequence_dtw(template, signal, np.full(20, 1 / 20, np.float32), first=3, last=16)
    assert costs.argmin() == start + 16 * step
    assert starts[costs.argmin()] == start + 3 * step
    assert (costs.min() < 0.01) == (step == STRIDE)


@pytest.mark.parametrize("rise", [0.05, 0.5, 3])
def test_prominent_minima_are_those_of_scipy(rise):
    costs = np.random.default_rng(0).normal(size=2000).cumsum() / 5
    expected, _ = find_peaks(-np.r_[np.inf, costs, np.inf], prominence=rise)
    assert prominent_minima(costs, rise).tolist() == (expected - 1).tolist()
