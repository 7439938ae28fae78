import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from mocapsum_core.evaluation.matching import first_free_partners, match

rows = st.lists(st.integers(0, 60), max_size=25).map(lambda values: np.array(sorted(values), int))
few_rows = st.lists(st.integers(0, 30), max_size=6).map(lambda values: np.array(sorted(values), int))


def best_matching(reference, candidate, tolerance):
    """(pairs, total distance), by the Hungarian method."""
    apart = np.abs(reference[:, None] - candidate)
    chosen = apart[linear_sum_assignment(np.where(apart <= tolerance, apart, 10**6))]
    return int((chosen <= tolerance).sum()), int(chosen[chosen <= tolerance].sum())


@settings(max_examples=200)
@given(rows, rows, st.integers(0, 40))
def test_the_matching_is_one_to_one_and_as_large_as_any(reference, candidate, tolerance):
    pairs = match(reference, candidate, tolerance)
    most, _ = best_matching(reference, candidate, tolerance)
    assert len({first for first, _ in pairs}) == len({second for _, second in pairs}) == len(pairs) == most
    assert all(abs(reference[first] - candidate[second]) <= tolerance for first, second in pairs)
    assert (first_free_partners(reference, candidate, tolerance) >= 0).sum() == most


@settings(max_examples=200)
@given(few_rows, few_rows, st.integers(0, 12))
def test_of_the_largest_matchings_the_closest_is_chosen(reference, candidate, tolerance):
    pairs = match(reference, candidate, tolerance)
    distance = sum(abs(reference[first] - candidate[second]) for first, second in pairs)
    assert distance == best_matching(reference, candidate, tolerance)[1]


def test_a_mark_gives_up_its_nearest_partner_for_one_more_pair():
    assert match(np.array([10, 14]), np.array([6, 11]), 4) == [(0, 0), (1, 1)]


def test_twenty_thousand_marks_on_one_frame_all_match():
    heap = np.zeros(20_000, int)
    assert len(match(heap, heap, 5)) == 20_000
