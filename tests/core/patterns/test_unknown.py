"""What a model never saw gets no label."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.learning.applying import load_model
from mocapsum_core.project.settings import Corrections
from support.patterns import (
    angle_take,
    cropped,
    feature_take,
    silhouette_take,
    spans,
    spelled,
    to_the_other_side,
)

FIXTURES = Path(__file__).parents[2] / "fixtures"

each_method = pytest.mark.parametrize("method", ["auto", "isomap"])


def labels_of_rows(segments, length):
    labels = np.full(length, "", object)
    for segment in segments:
        labels[segment.start : segment.stop] = segment.label
    return labels


def share_right(found, truth, known="ABC"):
    """Of the rows: a known action has its label, and any other has none."""
    length = truth[-1].stop
    due = labels_of_rows([each for each in truth if each.label in known], length)
    return (labels_of_rows(found.segments, length) == due).mean()


def model_of_abc(method="auto"):
    take, truth = angle_take("ABC")
    return ms.discover(take, method, labels=truth).model


@each_method
def test_an_unseen_action_is_left_out_and_a_warning_says_how_much(method, tmp_path):
    model_of_abc(method).save(tmp_path / "model.npz")
    take, truth = angle_take("BXACY", seed=1)
    found = ms.classify(take, tmp_path / "model.npz")
    assert spelled(found) == "BAC"
    assert share_right(found, truth) > 0.97
    seconds = 40 - sum(each.stop - each.start for each in found.segments) / 30
    assert f"{seconds:.1f} s of 40.0 s" in found.warnings[0]
    assert (
        (labels_of_rows(found.substates, 1200) == "") == (labels_of_rows(found.segments, 1200) == "")
    ).all()


def test_a_take_of_known_actions_has_no_gap_at_their_changes_and_no_warning():
    take, truth = angle_take("CBACA", seed=1)
    found = ms.classify(take, model_of_abc())
    assert sum(each.stop - each.start for each in found.segments) == truth[-1].stop
    assert not found.warnings


@each_method
def test_a_take_in_which_nothing_is_known_gives_an_empty_result_that_can_still_be_used(method):
    found = ms.classify(angle_take("XYZ")[0], model_of_abc(method))
    assert found.segments == found.substates == found.to_lane().segments == []
    assert "Nothing in" in found.warnings[0]
    assert found.regrouped(2).segments == []
    structure = found.structure
    assert {(node.row, node.share) for node in (*structure.patterns, *structure.substates)} == {(None, 0)}
    assert set(structure.dendrogram.leaf_rows) == {None}
    assert not structure.trajectory.recognised.any()


def test_the_structure_and_a_regrouping_leave_the_unknown_out():
    take, truth = angle_take("XAB", seconds=[16, 8, 8], seed=1)
    found = ms.classify(take, model_of_abc())
    nodes = (*found.structure.patterns, *found.structure.substates)
    assert min(node.row for node in nodes if node.row is not None) > truth[0].stop - 15
    assert sum(node.share for node in found.structure.patterns) == pytest.approx(0.5, abs=0.02)
    assert spans(found.regrouped(1).segments) == [(found.segments[0].start, 960, "A + B + C")]


def test_another_performer_is_recognised_though_far_from_the_examples():
    take, truth = angle_take("CXAB", seed=1)
    random = np.random.default_rng(0)
    manner = np.eye(9) + random.normal(0, 0.15, (9, 9))
    other = feature_take(take.features @ manner + random.normal(0, 8, 9), rate=36)
    assert share_right(ms.classify(other, model_of_abc()), truth) > 0.95


def test_an_action_done_backwards_keeps_its_label():
    take, _ = angle_take("ABC", seed=1)
    assert spelled(ms.classify(feature_take(take.features[::-1]), model_of_abc())) == "CBA"


def test_a_dance_to_the_other_side_is_known_and_another_figure_is_not():
    lesson, dance = make_demo(26, 30, occlusion=False), make_demo(26, 30, seed=3, occlusion=False)
    first = lesson.figures.segments[0]
    model = ms.discover(cropped(lesson.recording, slice(first.stop)), labels=[first]).model
    truth = dance.figures.segments
    mirrored = replace(dance.recording, positions=to_the_other_side(dance.recording, slice(None)))
    for take in (dance.recording, mirrored):
        assert share_right(ms.classify(take, model), truth, [first.label]) > 0.9


def test_silhouettes_of_an_unseen_action_get_no_label():
    take, truth = silhouette_take("A")
    new, new_truth = silhouette_take("ABA", seed=1)
    assert share_right(ms.classify(new, ms.discover(take, labels=truth).model), new_truth, "A") > 0.93


def test_held_poses_are_told_from_an_unseen_one_despite_noise():
    def held(programme, seed):
        poses = np.repeat([np.random.default_rng(ord(each)).normal(0, 30, 9) for each in programme], 150, 0)
        truth = [ms.Segment(150 * n, 150 * (n + 1), label=each) for n, each in enumerate(programme)]
        return feature_take(poses + np.random.default_rng(seed).normal(0, 1, poses.shape)), truth

    take, truth = held("ABC", 0)
    inside = [ms.Segment(each.start + 30, each.stop - 30, label=each.label) for each in truth]
    new, new_truth = held("CAXB", 1)
    whole = Corrections(analysed=(0, len(new)))  # or its first and last poses would be standing about
    found = ms.classify(new, ms.discover(take, labels=inside).model, corrections=whole)
    assert share_right(found, new_truth) > 0.93


@pytest.mark.parametrize("level", ["actions", "steps"])
@pytest.mark.parametrize("more", [-1, 0, 1])
def test_a_discovered_model_knows_its_own_take_however_it_is_regrouped(level, more):
    take, _ = angle_take("ABCA")
    found = ms.discover(take, level=level)
    model = found.regrouped(min(found.pattern_count + more, found.max_patterns)).model
    assert not ms.classify(take, model).warnings
    assert not ms.classify(angle_take("XY")[0], model).segments


@each_method
def test_only_what_is_like_the_labels_is_filled_in_and_the_labels_stay(method):
    take, truth = angle_take("ABXAYB")
    brief = ms.Segment(truth[2].start + 100, truth[2].start + 103, label="A")
    found = ms.discover(take, method, labels=[*truth[:2], brief])
    assert share_right(found, truth) > 0.95
    assert spans([brief])[0] in spans(found.segments)
    assert spans(found.labelled_segments) == spans([*truth[:2], brief])
    assert "unlike what you labelled" in found.warnings[0]


def test_a_further_take_without_labels_is_filled_in_alike():
    first, truth = angle_take("ABC")
    second, second_truth = angle_take("CXA", seed=1)
    found = ms.discover([first, second], labels=truth)
    assert not found.warnings
    assert share_right(found.per_take[1], second_truth) > 0.95


def test_the_examples_of_a_saved_model_still_mean_the_same():
    """It was saved from the labels of `angle_take("ABC", seconds=4)`, and is never made again."""
    take, truth = angle_take("BXAC", seed=1)
    assert share_right(ms.classify(take, FIXTURES / "model-examples-format-2.npz"), truth) > 0.95


def test_a_model_of_the_first_format_says_no_too():
    """It knows little more than how much each channel moves, so here the unseen action moves only three."""
    take, truth = angle_take("BXAC", seed=1)
    features = take.features.copy()
    features[240:480, 3:] = features[240, 3:]
    take = feature_take(features)
    assert share_right(ms.classify(take, FIXTURES / "model-format-1.npz"), truth) > 0.9


def test_an_old_model_that_cannot_say_no_warns_of_that():
    found = ms.classify(angle_take("X")[0], FIXTURES / "model-isomap-format-1.npz")
    assert found.segments
    assert "Learn it again" in found.warnings[0]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("movement_axes", None),
        ("movement_axes", lambda old: old[1:]),
        ("movement_stillness", np.negative),
        ("example_vectors", lambda old: old[:, 1:]),
        ("example_vectors", lambda old: old[1:]),
        ("example_states", lambda old: old + 1000),
        ("example_states", lambda old: old.astype(float)),
        ("example_variation", lambda old: old[1:]),
    ],
)
def test_damaged_examples_are_refused(name, change, tmp_path):
    model_of_abc().save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as archive:
        arrays = dict(archive)
    old = arrays.pop(name)
    np.savez(tmp_path / "damaged.npz", **arrays, **({name: change(old)} if change else {}))
    with pytest.raises(ms.MocapError, match="damaged"):
        load_model(tmp_path / "damaged.npz")
