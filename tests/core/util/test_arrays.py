import numpy as np
import pytest

from mocapsum_core.util.arrays import nan_median, nan_quantiles


@pytest.mark.parametrize("method", ["linear", "nearest"])
@pytest.mark.parametrize("axis", [0, 1])
def test_quantiles_are_those_of_numpy(axis, method):
    values = np.random.default_rng(0).normal(size=(12, 11, 3))
    values[values > 1] = np.nan
    expected = np.nanquantile(values, [0.1, 0.5, 1], axis, method=method)
    assert np.allclose(nan_quantiles(values, [0.1, 0.5, 1], axis, method), expected)


def test_the_median_of_nothing_finite_is_nan():
    values = np.array([[np.nan, np.inf, np.nan], [1, -np.inf, 2]])
    assert np.array_equal(nan_median(values, 1), [np.nan, 1.5], equal_nan=True)
    assert np.isnan(nan_median(np.empty((0, 2)))).all()
