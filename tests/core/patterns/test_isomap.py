"""The paper's first stage."""

import numpy as np
from scipy.spatial.distance import pdist

from mocapsum_core.patterns.clustering import average_linkage
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.patterns.paper.isomap import fit_isomap
from mocapsum_core.patterns.paper.mixture import count_at_cut, gaussian_clusters, rosin_corner
from support.patterns import angle_take, matched_accuracy


def rolled_sheet(count, seed):
    along, across = np.random.default_rng(seed).uniform(size=(2, count))
    angle = 4 + 5 * along
    return np.c_[angle * np.cos(angle), 12 * across, angle * np.sin(angle)], np.c_[angle**2 / 2, 12 * across]


def test_a_rolled_sheet_is_unrolled_and_new_samples_land_where_scikit_learn_puts_them():
    from sklearn.manifold import Isomap

    embedding = fit_isomap(rolled_sheet(2000, 0)[0], np.ones(3))
    new, flat = rolled_sheet(200, 1)
    found = pdist(embedding.encode(new))
    assert np.corrcoef(found, pdist(flat))[0, 1] > 0.99
    theirs = Isomap(n_neighbors=embedding.neighbours, n_components=3).fit(embedding.landmarks)
    np.testing.assert_allclose(
        found, pdist(theirs.transform((new - embedding.mean) @ embedding.axes)), atol=1e-6
    )


def test_clouds_that_no_neighbourhood_connects_stay_apart():
    clouds = np.random.default_rng(0).normal(size=(2, 300, 4)) + np.array([0, 100])[:, None, None]
    points = fit_isomap(clouds.reshape(-1, 4), np.ones(4)).encode(clouds.mean(1))
    assert 190 < pdist(points)[0] < 220


def test_rosins_rule_finds_the_corner():
    sizes = np.arange(1, 21)
    assert rosin_corner(sizes, np.interp(sizes, [1, 6, 20], [10, 2, 1])) == 6


def test_the_mixture_finds_the_gaussians_and_the_cut_their_branches():
    means = np.array([[0, 0, 0], [3, 0, 0], [0, 3, 0], [12, 0, 0], [12, 3, 0], [0, 0, 12], [0, 3, 12]])
    points = np.repeat(means, 100, 0) + np.random.default_rng(0).normal(0, 0.2, (700, 3))
    assert (gaussian_clusters(points, 1, 0) == np.repeat(range(7), 100)).all()
    assert count_at_cut(average_linkage(pdist(means)), "actions") == 3


def test_actions_that_lie_apart_are_found():
    take, truth = angle_take()
    assert matched_accuracy(discover(take, "isomap", patterns=3).segments, truth) > 0.95
