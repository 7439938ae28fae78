from itertools import product

import numpy as np
import pytest

from mocapsum_core.rhythm.paths import best_path, best_path_in_pieces
from mocapsum_core.util.progress import silent


def test_no_path_scores_more_than_the_best():
    random = np.random.default_rng(0)
    scores, costs = random.normal(size=(6, 3)), random.random((3, 3)) * (1 - np.eye(3))

    def total(path):
        return scores[range(6), path].sum() - costs[path[1:], path[:-1]].sum()

    assert tuple(best_path(scores, costs, silent)) == max(product(range(3), repeat=6), key=total)


@pytest.mark.parametrize("steps", [1, 80, 81, 1000])
def test_pieces_give_the_same_path(steps):
    scores = np.random.default_rng(steps).normal(size=(steps, 4))
    costs = 1 - np.eye(4)
    assert np.array_equal(best_path_in_pieces(scores, costs, 20), best_path(scores, costs, silent))
