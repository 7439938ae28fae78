"""The hierarchical HMM against its definition."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from mocapsum_core.errors import Cancelled
from mocapsum_core.patterns.hhmm import decoder, emissions, estimator
from mocapsum_core.patterns.hhmm.decoder import Decoder
from mocapsum_core.patterns.hhmm.estimator import HHMM, observations
from mocapsum_core.patterns.hhmm.initialisation import FREE, TrainingSequence, initial_parameters, randomised
from mocapsum_core.patterns.hhmm.parameters import CovariancePrior, Gaussians, HHMMParameters, Transitions

KNOWN = Transitions(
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
WEAK = CovariancePrior(np.eye(2), 1e-3)
COUNTED = HHMMParameters(KNOWN.owner, *(1000 * each for each in KNOWN.flattened()), EMITTED)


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
    """A sequence whose first guess is the nearest of some misplaced means."""
    states = np.linalg.norm(samples[:, None] - (EMITTED.means + 0.7), axis=2).argmin(1)
    return TrainingSequence(samples, states, np.full(len(samples), FREE))


def learned(sequence, **options):
    return HHMM(initial_parameters([sequence], KNOWN.owner, WEAK)).learn([sequence], WEAK, **options)


def test_inference_equals_enumerating_every_path_and_every_exit(monkeypatch):
    truth = Transitions.from_counts(COUNTED.owner, COUNTED.first, COUNTED.moves)
    samples, _ = sampled(4)
    densities = np.array(
        [
            multivariate_normal(*each).pdf(samples)
            for each in zip(EMITTED.means, EMITTED.covariances, strict=True)
        ]
    ).T
    owner, paths = KNOWN.owner, {}
    for path, exits in product(product(range(5), repeat=4), product((False, True), repeat=3)):
        odds = truth.start[owner[path[0]]] * truth.entry[path[0]] * densities[range(4), path].prod()
        for (old, new), left in zip(pairwise(path), exits, strict=True):
            if left:
                odds *= truth.exit[old] * truth.between[owner[old], owner[new]] * truth.entry[new]
            else:
                odds *= (1 - truth.exit[old]) * truth.within[old, new]
        paths[path] = paths.get(path, 0) + odds
    total, states, moves = sum(paths.values()), np.zeros((4, 5)), np.zeros((5, 5))
    for path, odds in paths.items():
        states[range(4), path] += odds / total
        np.add.at(moves, (path[:-1], path[1:]), odds / total)

    log_likelihood, posteriors = HHMM(COUNTED).score_samples(observations(samples))
    assert log_likelihood == pytest.approx(np.log(total / 5))  # hmmlearn's own start is uniform
    np.testing.assert_allclose(posteriors, states, atol=1e-12)
    assert tuple(Decoder(COUNTED).path([samples])) == max(paths, key=paths.get)
    monkeypatch.setattr(estimator, "MOST_ROUNDS", 1)
    counts = HHMM(COUNTED).learn([roughly_guessed(samples)], WEAK)
    np.testing.assert_allclose(counts.first, states[0], atol=1e-12)
    np.testing.assert_allclose(counts.moves, moves, atol=1e-12)


def test_decoding_in_pieces_equals_hmmlearns_own_on_the_whole(monkeypatch):
    from hmmlearn.hmm import GaussianHMM

    samples, _ = sampled(1000)
    whole = GaussianHMM(5, "full")
    whole.startprob_, whole.transmat_ = COUNTED.flattened(decoder.PSEUDO_COUNT)
    whole.means_, whole.covars_ = EMITTED.means, EMITTED.covariances
    monkeypatch.setattr(emissions, "PIECE_WORK", 1)
    assert (Decoder(COUNTED).path([samples]) == whole.predict(samples)).all()


def test_learning_in_pieces_counts_one_start_and_every_move(monkeypatch):
    sequence = roughly_guessed(sampled(1000)[0])
    whole = learned(sequence)
    monkeypatch.setattr(emissions, "PIECE_WORK", 1)
    pieces = learned(sequence)
    assert (pieces.first.sum(), pieces.moves.sum()) == pytest.approx((1, 999))
    np.testing.assert_allclose(pieces.moves, whole.moves, atol=1.5)


def test_learning_can_be_cancelled_within_its_first_round():
    shares = []

    def cancel(done, stage):
        shares.append(done)
        if done > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        learned(roughly_guessed(sampled(9000)[0]), progress=cancel)
    assert shares[-1] < 1 / estimator.MOST_ROUNDS


@pytest.mark.parametrize("prior", [WEAK, CovariancePrior(np.eye(2), 200)])
@pytest.mark.parametrize("start", ["guess", "random", "flat"])
def test_em_never_lowers_the_posterior(start, prior, monkeypatch):
    monkeypatch.setattr(estimator, "TOLERANCE", -np.inf)
    sequences = [roughly_guessed(sampled(400, seed)[0]) for seed in (1, 2)]
    parameters = initial_parameters(sequences, KNOWN.owner, prior, flat=start == "flat")
    if start == "random":
        parameters = randomised(parameters, sequences, prior, 0)
    hhmm = HHMM(parameters)
    hhmm.learn(sequences, prior)
    objectives = 800 * np.array(hhmm.monitor_.history)
    assert len(objectives) == estimator.MOST_ROUNDS
    assert np.diff(objectives).min() > -1e-7
    assert objectives[-1] > objectives[0] + 10


def test_a_known_model_is_recovered_from_its_samples():
    model = learned(roughly_guessed(sampled(15_000)[0]))
    found = Transitions.from_counts(model.owner, model.first, model.moves)
    for name in ("entry", "within", "exit", "between"):
        np.testing.assert_allclose(getattr(found, name), getattr(KNOWN, name), atol=0.05, err_msg=name)
    np.testing.assert_allclose(model.gaussians.means, EMITTED.means, atol=0.06)
    np.testing.assert_allclose(model.gaussians.covariances, EMITTED.covariances, atol=0.06)


def test_only_observed_moves_are_learned_yet_no_new_take_is_impossible():
    samples, states = sampled(1500)
    model = learned(TrainingSequence(samples, states, np.full(1500, FREE)))
    assert not model.moves[4, 2:4].any()
    unseen = EMITTED.means[[4] * 30 + [3] * 30]
    assert Decoder(model).path([unseen])[[0, 29, 31, 59]].tolist() == [4, 4, 3, 3]


def test_the_hierarchy_ties_moves_that_a_flat_model_keeps_apart():
    moves = np.eye(4) * 50 + np.array([[0, 0, 9, 0], [0, 0, 0, 9], [9, 0, 0, 0], [0, 9, 0, 0]])
    owner, gaussians = np.array([0, 0, 1, 1]), Gaussians(np.zeros((4, 1)), np.ones((4, 1, 1)))
    tied, flat = (
        HHMMParameters(owner, np.ones(4), moves, gaussians, flat).flattened()[1] for flat in (False, True)
    )
    assert tied[0, 3] == pytest.approx(tied[1, 3])
    assert flat[0, 3] == 0 < flat[1, 3]
    np.testing.assert_allclose(tied.sum(1), 1)


def test_following_only_the_patterns_within_the_beam_changes_neither_the_path_nor_the_counts(monkeypatch):
    random = np.random.default_rng(0)
    owner = np.repeat(np.arange(12), 4)
    rounds = np.tile(np.repeat(np.arange(4), 10), 3)
    states = np.concatenate([4 * pattern + rounds for pattern in [*range(12), *random.permutation(12)]])
    samples = random.normal(0, 2, (48, 8))[states] + random.normal(size=(len(states), 8))
    sequences = [TrainingSequence(samples, states, np.full(len(states), FREE))]
    prior = CovariancePrior(np.eye(8), 50)
    start = initial_parameters(sequences, owner, prior)
    assert emissions.within_beam(owner, start.gaussians.log_densities(samples[:240]), 0).sum() < 40
    monkeypatch.setattr(emissions, "PIECE_WORK", 1)
    monkeypatch.setattr(estimator, "BEAM", 2)
    monkeypatch.setattr(estimator, "MOST_ROUNDS", 2)
    narrow = HHMM(start).learn(sequences, prior)
    narrow_path = Decoder(narrow).path([samples])
    monkeypatch.setattr(emissions, "FEW_STATES", 48)
    whole = HHMM(start).learn(sequences, prior)
    np.testing.assert_allclose(narrow.moves, whole.moves, atol=0.1)
    np.testing.assert_allclose(narrow.gaussians.means, whole.gaussians.means, atol=0.02)
    assert (narrow_path == Decoder(narrow).path([samples])).all()
