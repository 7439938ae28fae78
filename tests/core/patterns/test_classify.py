"""A model on other takes, and in its file."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.learning.applying import load_model
from support.patterns import (
    agreement,
    angle_take,
    danced_to_both_sides,
    feature_take,
    flattened,
    silhouette_take,
    spans,
)

FIXTURE = Path(__file__).parents[2] / "fixtures" / "model-format-1.npz"
"""Saved from `discover(take, labels=truth)` on `angle_take("ABC")`. It is never made again."""
SECOND_FIXTURE = FIXTURE.with_name("model-format-2.npz")
"""Saved from `discover` on the follower of `danced_to_both_sides`. It is never made again either."""


@pytest.fixture(scope="module")
def model():
    dance = make_demo(36, 60)
    return ms.discover(dance.recording, labels=dance.steps.segments).model


@pytest.fixture(scope="module")
def other():
    return make_demo(26, 25, seed=3, occlusion=False)


def with_points(take, kept):
    """Only these columns, in this order."""
    new, body = {old: place for place, old in enumerate(kept)}, take.body
    dancers = [
        Subject(each.name, tuple(sorted(new[point] for point in each.points if point in new)))
        for each in body.dancers
    ]
    body = Body(
        tuple(each for each in dancers if each.points),
        bones=tuple((new[one], new[two]) for one, two in body.bones if one in new and two in new),
        sides=tuple(body.sides[point] for point in kept),
        parts=tuple(body.parts[point] for point in kept),
    )
    return replace(
        take,
        positions=take.positions[:, kept],
        point_names=tuple(take.point_names[point] for point in kept),
        body=body,
    )


def without(take, *words):
    return with_points(
        take,
        [point for point, name in enumerate(take.point_names) if not any(word in name for word in words)],
    )


def test_rate_size_place_up_axis_order_and_case_do_not_matter(model, other):
    plain = ms.classify(other.recording, model)
    assert agreement(plain.segments, other.steps.segments) > 0.88
    assert plain.provenance.parameters["classified"]
    take = with_points(other.recording, range(len(other.recording.point_names))[::-1])
    y_up_and_turned = np.array([[0.6, 0, 0.8], [0.8, 0, -0.6], [0, 1, 0]], np.float32)
    take = replace(
        take,
        positions=0.7 * take.positions @ y_up_and_turned + 3,
        up_axis="+Y",
        point_names=tuple(name.upper() for name in take.point_names),
    )
    assert agreement(ms.classify(take, model).segments, plain.segments) > 0.99


def test_a_few_missing_points_are_estimated_and_named(model, other):
    found = ms.classify(without(other.recording, "FootLeft", "Wrist"), model)
    assert agreement(found.segments, other.steps.segments) > 0.85
    assert "Leader:FootLeft" in found.warnings[0]


def test_a_take_that_lacks_too_much_is_refused(model, other):
    with pytest.raises(ms.MocapError, match=r"lacks 12 of the model's 42 points: .*Leader:KneeLeft"):
        ms.classify(without(other.recording, "Knee", "Ankle", "Foot"), model)
    with pytest.raises(ms.MocapError, match="needs 2 dancers"):
        ms.classify(without(other.recording, "Follower"), model)
    with pytest.raises(ms.MocapError, match=r"of points, but .* feature channels"):
        ms.classify(angle_take()[0], model)


def test_2d_keypoints_and_3d_points_are_not_taken_for_one_another(model, other, tmp_path):
    flat = flattened(other.recording)
    with pytest.raises(ms.MocapError, match=r"of 3D points, but .* holds 2D keypoints"):
        ms.classify(flat, model)
    with pytest.raises(ms.MocapError, match=r"of 3D points, but .* holds 2D keypoints"):
        ms.discover([other.recording, flat])
    ms.discover(flat, labels=other.figures.segments).model.save(tmp_path / "flat.npz")
    assert agreement(ms.classify(flat, tmp_path / "flat.npz").segments, other.figures.segments) > 0.95
    with pytest.raises(ms.MocapError, match=r"of 2D keypoints, but .* holds 3D points"):
        ms.classify(other.recording, tmp_path / "flat.npz")


def test_a_model_of_one_dancer_says_whom_it_followed(other):
    solo = ms.discover(without(other.recording, "Leader"), labels=other.figures.segments).model
    assert "only Follower" in ms.classify(other.recording, solo).warnings[0]


def test_silhouettes_may_differ_in_size_place_side_and_shade():
    take, truth = silhouette_take("AB")
    new, new_truth = silhouette_take("BAB", height=80, seed=1)
    new = replace(new, images=255 - np.pad(new.images[:, :, ::-1], ((0, 0), (9, 0), (40, 0))))
    assert agreement(ms.classify(new, ms.discover(take, labels=truth).model).segments, new_truth) > 0.93


@pytest.mark.parametrize("method", ["auto", "isomap"])
def test_a_saved_model_labels_as_it_did_before(method, tmp_path):
    model, new = ms.discover(angle_take()[0], method).model, angle_take("CBA", seed=1)[0]
    model.save(tmp_path / "μοντέλο.model")
    assert load_model(tmp_path / "μοντέλο.model").provenance == model.provenance
    assert spans(ms.classify(new, tmp_path / "μοντέλο.model").substates) == spans(
        ms.classify(new, model).substates
    )


def test_the_first_format_still_opens_whole_and_classifies():
    model = load_model(FIXTURE)
    assert model.labels == ("A", "B", "C")
    assert len(model.substate_labels) == 18
    assert model.layout.roster == (("", tuple(f"angle{number}" for number in range(9))),)
    assert (model.provenance.method, model.provenance.parameters["labelled"]) == ("auto", True)
    take, truth = angle_take("CABA", rate=50, seed=5)
    assert agreement(ms.classify(take, model).segments, truth) > 0.95


def test_the_second_format_still_opens_whole_with_its_steps_and_sides():
    model = load_model(SECOND_FIXTURE)
    sirtos = [f"A{step}{side}" for side in ("", "′") for step in range(1, 7)]
    assert model.substate_labels == (*sirtos, "B1", "B2", "B3", "B4")
    take = without(danced_to_both_sides(make_demo(26, 50, seed=3, occlusion=False)), "Leader")
    assert [each.caption for each in ms.classify(take, model).segments] == ["A ×4", "B ×3", "A mirrored ×4"]


def test_an_isomap_model_of_the_first_format_projects_and_classifies_as_it_did():
    """It was saved from three actions so far apart that no neighbourhood connects them."""
    model = load_model(FIXTURE.with_name("model-isomap-format-1.npz"))
    apart = 2000 * np.eye(9)[np.repeat([2, 0, 1], 30)]
    take = feature_take(angle_take("CAB", seconds=1, seed=1)[0].features + apart)
    before = [[-1.91712, -0.14976, 0.08574], [0.0573, 0.43787, 0.00029], [1.81396, -0.14515, 0.00006]]
    np.testing.assert_allclose(model.encoder.encode(take.features[::40]), before, atol=1e-5)
    assert spans(ms.classify(take, model).substates) == [(0, 30, "B1"), (30, 60, "A1"), (60, 90, "A2")]


def test_a_long_take_is_labelled_throughout_despite_its_performers_offset():
    take, truth = angle_take("CAB" * 30, seconds=9, seed=5)
    shifted = feature_take(take.features + 15, take.rate)
    assert agreement(ms.classify(shifted, load_model(FIXTURE)).segments, truth) > 0.993


def header_with(**changes):
    return lambda old: np.frombuffer(json.dumps(json.loads(old.tobytes()) | changes).encode(), np.uint8)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("mocapsum_model", header_with(format_version=3), "newer"),
        ("mocapsum_model", header_with(labels=["A"]), "damaged"),
        ("mocapsum_model", None, "not a model"),
        ("moves", None, "lacks moves"),
        ("moves", np.negative, "damaged"),
        ("means", lambda old: old * np.nan, "damaged"),
        ("means", lambda old: old.astype(object), "damaged"),
        ("covariances", np.negative, "damaged"),
        ("encoder_axes", lambda old: old[1:], "damaged"),
        ("mocapsum_model", header_with(in_2d="no"), "damaged"),
        ("steps", None, "lacks steps"),
        ("steps", np.negative, "wrong with steps"),
        ("steps", np.zeros_like, "wrong with steps"),
        ("steps", lambda old: old + 0.5, "wrong with steps"),
        ("steps", lambda old: old + 2**60, "wrong with steps"),
        ("steps", lambda old: old[1:], "wrong with steps"),
        ("mirrored", None, "lacks mirrored"),
        ("mirrored", lambda old: old + 1, "wrong with mirrored"),
        ("mirrored", lambda old: old[:, None], "wrong with mirrored"),
    ],
)
def test_a_damaged_model_is_refused(name, change, message, tmp_path):
    with np.load(SECOND_FIXTURE) as archive:
        arrays = dict(archive)
    old = arrays.pop(name)
    np.savez(tmp_path / "model.npz", **arrays, **({name: change(old)} if change else {}))
    with pytest.raises(ms.MocapError, match=message):
        load_model(tmp_path / "model.npz")


def test_what_is_no_model_is_refused(tmp_path):
    (tmp_path / "half.npz").write_bytes(FIXTURE.read_bytes()[:3000])
    for path in (tmp_path / "half.npz", tmp_path / "absent.npz", tmp_path):
        with pytest.raises(ms.MocapError, match="model"):
            load_model(path)
