"""The hierarchical HMM against its definition."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from mocapsum_core.patterns import inference
from mocapsum_core.patterns.hhmm import FREE, HHMM, Gaussians, Hierarchy
from mocapsum_core.patterns.learning import Example, Prior, at_random, first_guess, improve, learn

KNOWN = Hierarchy(
    owner=np.array([0, 0, 1, 1, 2]),
    start=np.array([0.5, 0.3, 0.2]),
    entry=np.array([0.9, 0.1, 0.3, 0.7, 1.0]),
    within=np.array(
        [[0.7, 0.3, 0, 0, 0], [0.2, 0.8, 0, 0, 0], [0, 0, 0.6, 0.4, 0], [0, 0, 0.1, 0.9, 0], [0, 0, 0, 0, 1]]
    ),
    exit=np.array([0.02, 0.2, 0.25, 0.05, 0.15]),
    between=np.array([[0, 0.8, 0.2], [0.4, 0, 0.6], [1, 0, 0]]),
)
EMITTED = Gaussians(
    np.array([[0, 0], [3, 0], [0, 3], [3, 3], [6, 1.5]]), np.tile([[0.6, 0.2], [0.2, 0.5]], (5, 1, 1))
)
WEAK = Prior(np.eye(2), 1e-3)


def sampled(length, seed=0):
    """Run the two levels as the definition says, with no flattening."""
    random, states = np.random.default_rng(seed), []
    pattern, entering = random.choice(3, p=KNOWN.start), True
    for _ in range(length):
        states.append(
            random.choice(
                5, p=KNOWN.entry * (KNOWN.owner == pattern) if entering else KNOWN.within[states[-1]]
            )
        )
        if entering := random.random() < KNOWN.exit[states[-1]]:
            pattern = random.choice(3, p=KNOWN.between[pattern])
    return EMITTED.means[states] + random.multivariate_normal(
        [0, 0], EMITTED.covariances[0], length
    ), np.array(states)


def roughly_guessed(samples):
    """An example whose first guess is the nearest of some misplaced means."""
    states = np.linalg.norm(samples[:, None] - (EMITTED.means + 0.7), axis=2).argmin(1)
    return Example(samples, states, np.full(len(samples), FREE))


def test_inference_equals_enumerating_every_path_and_every_exit():
    samples, _ = sampled(4)
    densities = np.array(
        [
            multivariate_normal(*each).pdf(samples)
            for each in zip(EMITTED.means, EMITTED.covariances, strict=True)
        ]
    ).T
    owner, paths = KNOWN.owner, {}
    for path, exits in product(product(range(5), repeat=4), product((False, True), repeat=3)):
        odds = KNOWN.start[owner[path[0]]] * KNOWN.entry[path[0]] * densities[range(4), path].prod()
        for (old, new), left in zip(pairwise(path), exits, strict=True):
            if left:
                odds *= KNOWN.exit[old] * KNOWN.between[owner[old], owner[new]] * KNOWN.entry[new]
            else:
                odds *= (1 - KNOWN.exit[old]) * KNOWN.within[old, new]
        paths[path] = paths.get(path, 0) + odds
    total, states, moves = sum(paths.values()), np.zeros((4, 5)), np.zeros((5, 5))
    for path, odds in paths.items():
        states[range(4), path] += odds / total
        np.add.at(moves, (path[:-1], path[1:]), odds / total)

    emissions = EMITTED.log_densities(samples)
    found = inference.posterior(*KNOWN.flattened(), emissions)
    assert found.log_likelihood == pytest.approx(np.log(total))
    np.testing.assert_allclose(found.states, states, atol=1e-12)
    np.testing.assert_allclose(found.moves, moves, atol=1e-12)
    assert tuple(inference.best_path(*KNOWN.flattened(), emissions)) == max(paths, key=paths.get)


def test_inference_in_pieces_equals_hmmlearns_own_on_the_whole(monkeypatch):
    from hmmlearn.hmm import GaussianHMM

    samples, _ = sampled(1000)
    whole = GaussianHMM(5, "full")
    whole.startprob_, whole.transmat_ = KNOWN.flattened()
    whole.means_, whole.covars_ = EMITTED.means, EMITTED.covariances
    monkeypatch.setattr(inference, "PIECE_WORK", 1)
    emissions = EMITTED.log_densities(samples)
    found = inference.posterior(*KNOWN.flattened(), emissions)
    assert found.log_likelihood == pytest.approx(whole.score(samples))
    np.testing.assert_allclose(found.states, whole.predict_proba(samples), atol=1e-9)
    assert (inference.best_path(*KNOWN.flattened(), emissions) == whole.predict(samples)).all()


@pytest.mark.parametrize("prior", [WEAK, Prior(np.eye(2), 200)])
@pytest.mark.parametrize("start", ["guess", "random", "flat"])
def test_em_never_lowers_the_likelihood(start, prior):
    examples = [roughly_guessed(sampled(400, seed)[0]) for seed in (1, 2)]
    model = first_guess(examples, KNOWN.owner, prior, flat=start == "flat")
    if start == "random":
        model = at_random(model, examples, prior, np.random.default_rng(0))
    objectives = []
    for _ in range(15):
        model, objective = improve(model, examples, prior)
        objectives.append(objective)
    assert np.diff(objectives).min() > -1e-7
    assert objectives[-1] > objectives[0] + 10


def test_a_known_model_is_recovered_from_its_samples():
    model = learn([roughly_guessed(sampled(15_000)[0])], KNOWN.owner, WEAK, "hierarchical", 0)
    for name in ("entry", "within", "exit", "between"):
        np.testing.assert_allclose(
            getattr(model.hierarchy, name), getattr(KNOWN, name), atol=0.05, err_msg=name
        )
    np.testing.assert_allclose(model.gaussians.means, EMITTED.means, atol=0.06)
    np.testing.assert_allclose(model.gaussians.covariances, EMITTED.covariances, atol=0.06)


def test_only_observed_moves_are_learned_yet_no_new_take_is_impossible():
    samples, states = sampled(1500)
    model = learn([Example(samples, states, np.full(1500, FREE))], KNOWN.owner, WEAK, "hierarchical", 0)
    assert model.hierarchy.between[2, 1] == 0
    unseen = EMITTED.means[[4] * 30 + [3] * 30]
    assert model.best_path(model.log_emissions(unseen))[[0, 29, 31, 59]].tolist() == [4, 4, 3, 3]


def test_the_hierarchy_ties_moves_that_a_flat_model_keeps_apart():
    moves = np.eye(4) * 50 + np.array([[0, 0, 9, 0], [0, 0, 0, 9], [9, 0, 0, 0], [0, 9, 0, 0]])
    owner, gaussians = np.array([0, 0, 1, 1]), Gaussians(np.zeros((4, 1)), np.ones((4, 1, 1)))
    tied, flat = (HHMM(owner, np.ones(4), moves, gaussians, flat).transitions()[1] for flat in (False, True))
    assert tied[0, 3] == pytest.approx(tied[1, 3])
    assert flat[0, 3] == 0 < flat[1, 3]
    np.testing.assert_allclose(tied.sum(1), 1)
