"""From probabilities over time to marks and segments, in the order of the labels."""

from itertools import pairwise, product

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from mocapsum_core.learning import mark_decoding, network
from mocapsum_core.learning.lessons import Events
from mocapsum_core.learning.order import fit_order
from mocapsum_core.learning.segment_decoding import decode_segments


def order_of(categories, gap=20, are_marks=True):
    starts = gap * np.arange(len(categories), dtype=float)
    events = Events(np.array(categories), starts, starts + (0 if are_marks else gap - 1))
    return fit_order([(events, np.ones(gap * len(categories), bool))], max(categories) + 1, are_marks)


def test_the_order_decides_between_labels_that_look_alike():
    curves = np.zeros((100, 3))
    for place, heights in ((20, (0.9, 0, 0)), (40, (0, 0.4, 0.5)), (60, (0, 0.5, 0.4)), (80, (0.9, 0, 0))):
        curves += np.exp(-0.5 * ((np.arange(100) - place) / 4) ** 2)[:, None] * heights
    for taught, expected in (([0, 1, 2], [0, 1, 2, 0]), ([0, 2, 1], [0, 2, 1, 0])):
        marks, evidence = mark_decoding.decode_marks(curves, order_of(taught * 6))
        likely = marks.only(evidence[:, 0] > 0)
        assert (likely.categories.tolist(), likely.middle_samples.tolist()) == (expected, [20, 40, 60, 80])


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 1), st.floats(-3, 3)), min_size=1, max_size=6))
def test_the_posterior_is_that_of_all_sequences_written_out(peaks):
    order = order_of([0, 1, 1, 0, 1])
    places, categories, scores = map(np.array, zip(*sorted(peaks), strict=True))
    choices = np.array(list(product((False, True), repeat=len(peaks))))
    weights = []
    for choice in choices:
        chosen = np.flatnonzero(choice)
        score = scores[chosen].sum()
        if len(chosen):
            score -= order.costs[-1, categories[chosen[0]]] + order.costs[categories[chosen[-1]], -1]
        for first, second in pairwise(chosen):
            pair = categories[first], categories[second]
            haste = max(
                1 - (places[second] - places[first]) / (mark_decoding.TOO_SOON * order.soonest[pair]), 0
            )
            score -= order.costs[pair] + mark_decoding.TOO_SOON_COST * haste**0.5
        weights.append(np.exp(score))
    posterior = mark_decoding._posterior(Events(categories, 1.0 * places, 1.0 * places), scores, order)
    assert np.allclose(posterior, np.average(choices, 0, weights))


def test_a_segment_ends_at_a_break_and_at_an_onset_but_not_at_a_flicker():
    inside, onsets = np.zeros((2, 200, 2))
    inside[20:140, 0] = 0.95
    inside[50] = 0, 0.95
    onsets[60, 0] = 0.6
    found = decode_segments(inside, onsets, order_of([0, 1, 0], 40, are_marks=False), np.array([0, 100, 200]))
    assert list(zip(*found, strict=True)) == [(0, 20, 59), (0, 60, 99), (0, 100, 139)]


def test_numpy_in_blocks_gives_what_torch_gives_at_once():
    random = np.random.default_rng(0)
    weights = {
        name: (
            np.float32(random.normal(0, shape[0] ** -0.5, shape)),
            np.float32(random.normal(0, 0.1, shape[1])),
        )
        for name, shape in network.layer_shapes(5, 3).items()
    }
    values = np.float32(random.normal(size=(600 * network.STRIDE, 5)))
    tensors = {name: [torch.from_numpy(each) for each in layer] for name, layer in weights.items()}
    expected = network.logits(torch, tensors, torch.from_numpy(values)[None])[0].softmax(1).numpy()
    inner = slice(network.CONTEXT, -network.CONTEXT)
    assert np.allclose(network.probabilities(weights, values)[inner], expected[inner], atol=2e-3)
