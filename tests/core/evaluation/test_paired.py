"""The paired test and its correction, against R's `t.test` and `p.adjust`."""

import numpy as np
from pytest import approx

from mocapsum_core.evaluation.paired import holm, paired_test

# Student's (1908) hours of sleep gained under two drugs, in tenths so that they lie in F1's range.
SLEEP = np.array([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]) / 10


def test_students_own_example():
    assert paired_test(SLEEP) == approx((0.158, 0.07001142, 0.24598858, 1.284558, 4.062128, 0.00283289), 1e-5)


def test_too_few_takes_or_no_spread_give_no_test():
    assert paired_test(SLEEP[:5]) == (approx(0.124), None, None, None, None, None)
    assert paired_test(SLEEP[:6]).p is not None
    assert paired_test(np.full(10, 0.1)).p is None


def test_holms_correction():
    adjusted = holm([0.01, 0.04, None, 0.03, 0.005, 0.6, 0.7])
    assert adjusted == approx([0.05, 0.12, None, 0.12, 0.03, 1, 1])
