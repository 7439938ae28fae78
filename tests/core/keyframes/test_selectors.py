import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.hsmrs import Rules, hierarchy
from mocapsum_core.keyframes.k_optics import k_optics
from mocapsum_core.keyframes.kennard_stone import kennard_stone
from mocapsum_core.keyframes.smrs import _newton_step, ranked, representatives, row_norms
from support.dense_smrs import admm, coefficients_and_gradient, objective


def walk(frames, width, seed=0):
    return np.cumsum(np.random.default_rng(seed).normal(size=(frames, width)), 0)


def tour(corners, steps=40):
    """Straight lines through `corners`, which are at every `steps`-th row."""
    rows = np.arange((len(corners) - 1) * steps + 1) / steps
    return np.stack([np.interp(rows, np.arange(len(corners)), axis) for axis in np.transpose(corners)], 1)


def test_the_exact_solver_agrees_with_admm_run_to_convergence():
    samples = walk(40, 5)
    dense = admm(samples, tolerance=1e-12, most_iterations=100_000)
    assert np.allclose(row_norms(samples), np.linalg.norm(dense, axis=1), atol=1e-5)


def test_its_objective_is_no_higher_than_admm_s():
    samples = walk(200, 20)
    exact, _ = coefficients_and_gradient(samples, row_norms(samples), 5)
    assert objective(samples, exact, 5) <= objective(samples, admm(samples), 5) * (1 + 1e-4)


@given(st.integers(2, 300), st.integers(1, 60), st.floats(0.5, 500), st.integers(1, 3), st.integers(0, 99))
def test_the_gradient_proves_optimality(frames, width, alpha, copies, seed):
    samples = np.repeat(walk(frames, width, seed), copies, 0)
    norms = row_norms(samples, alpha)
    coefficients, gradient = coefficients_and_gradient(samples, norms, alpha)
    assert gradient.min() > -1e-5 and np.abs(gradient[norms > 0]).max() < 1e-5
    assert np.allclose(coefficients.sum(0), 1) and np.allclose(
        np.linalg.norm(coefficients, axis=1), norms, rtol=1e-4
    )


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e5)])
def test_smrs_ignores_scale_and_offset(scale, offset):
    samples = walk(200, 8)
    assert np.allclose(row_norms(samples * scale + offset), row_norms(samples), atol=1e-4)


@pytest.mark.parametrize("frames", [1, 50])
def test_one_frame_stands_for_constant_data(frames):
    norms = row_norms(np.full((frames, 3), 0.1))
    assert np.count_nonzero(norms) == 1 and norms.sum() == pytest.approx(np.sqrt(frames))


@pytest.mark.parametrize(("samples", "alpha"), [([], 5), ([1, 2], 5), ([[np.nan], [1]], 5), ([[0], [1]], 0)])
def test_smrs_refuses_nonsense(samples, alpha):
    with pytest.raises(MocapError):
        row_norms(samples, alpha)


@pytest.mark.parametrize("select", [row_norms, lambda samples: kennard_stone(samples, 50, exact_pair=True)])
def test_no_square_array_is_made(select):
    samples = walk(20_000, 12)
    select(samples[:50])
    tracemalloc.start()
    select(samples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(samples) ** 2 / 8


def test_smrs_finds_the_corners_and_a_larger_alpha_finds_more():
    samples = tour(np.eye(5))
    assert sorted(representatives(samples, row_norms(samples, 50))) == [0, 40, 80, 120, 160]
    order, own = ranked(walk(500, 30), 5, 25)
    assert own < 25 <= len(order) and order[:own] == ranked(walk(500, 30), 5, 1)[0]


def test_the_authors_selection_drops_the_last_percent_and_near_duplicates():
    samples = np.array([[0.0], [0.01], [5], [10]])
    assert representatives(samples, np.array([40, 50, 0.5, 9.5])).tolist() == [1, 3]


def test_hsmrs_spends_its_keys_where_there_is_motion_and_keeps_a_true_tree():
    samples = np.r_[np.zeros((400, 6)), walk(400, 6)] + np.random.default_rng(1).normal(0, 0.01, (800, 6))
    found = hierarchy(samples, 40, Rules(margin=5))
    assert len(set(found.order)) == len(found.order) >= 40
    assert sum(key < 390 for key in found.order) <= 5
    assert found.splits[0][:2] == (0, 799) and max(split.depth for split in found.splits) >= 2
    for number, split in enumerate(found.splits[1:], 1):
        parent = found.splits[split.parent]
        cuts = sorted([parent.start, *parent.keys, parent.end])
        assert split.parent < number and cuts[cuts.index(split.start) + 1] == split.end
        assert all(split.start < key < split.end for key in split.keys)


def test_hsmrs_stops_at_the_error_level_or_the_shortest_length():
    samples = walk(600, 6)
    rough, fine = (hierarchy(samples, 200, Rules(error=error)).enough for error in (0.5, 0.15))
    assert 0 < rough < fine < 200
    splits = hierarchy(samples, 600, Rules(shortest=50)).splits
    assert min(split.end - split.start for split in splits) >= 50


def test_kennard_stone_picks_as_the_package_does():
    package = pytest.importorskip("kennard_stone")
    samples = walk(1300, 10)
    train, test = package.train_test_split(samples, np.arange(1300), test_size=1)[2:]
    standardized = (samples - samples.mean(0)) / samples.std(0)
    assert kennard_stone(standardized, 1300) == [*train[::-1], *test]


def test_kennard_stone_from_the_farthest_pair_or_from_given_frames():
    samples = np.random.default_rng(0).normal(size=(1500, 7))
    distances = cdist(samples, samples)
    picks = kennard_stone(samples, 300, exact_pair=True)
    assert distances[picks[0], picks[1]] == distances.max()
    assert all(picks[n] == distances[picks[:n]].min(0).argmax() for n in range(2, 300))
    assert kennard_stone(samples, 20, chosen=picks[:5]) == picks[5:25]
    assert len(kennard_stone(np.repeat(samples[:3], 4, 0), 10)) == 3


def test_kennard_stone_finds_every_frame_of_a_brief_action_in_a_very_long_take():
    samples = np.random.default_rng(0).normal(size=(100_000, 6))
    brief = [61_234, 61_235, 61_236]
    samples[brief] += 60 * np.eye(3, 6)
    picks = kennard_stone(samples, 200, chosen=[7])
    assert sorted(picks[:3]) == brief
    assert len({7, *picks}) == 201


@pytest.mark.parametrize("rank", [2, 8, 40])
def test_the_newton_step_is_that_of_non_negative_least_squares(rank):
    random = np.random.default_rng(rank)
    for _ in range(20):
        root = np.vstack([random.normal(size=(rank, 30)), 1e-3 * np.eye(30)])
        target, weights = random.normal(size=len(root)), random.normal(size=30).clip(0)
        step = _newton_step(root.T @ root, root.T @ (root @ weights - target), weights)
        assert weights + step == pytest.approx(nnls(root, target)[0], rel=1e-4, abs=1e-4)


def test_k_optics_gives_each_cluster_a_frame_first():
    random = np.random.default_rng(0)
    samples = np.repeat(20 * np.eye(4), 100, 0) + random.normal(size=(400, 4))
    order = k_optics(samples, 50)
    assert sorted(row // 100 for row in order[:4]) == [0, 1, 2, 3] and len(set(order)) == len(order) > 50
