"""Cases worked by hand, on a take of 500 frames at 50 Hz."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from msgspec import structs
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import mocapsum_core as ms
from mocapsum_core.features.kinematics import poses
from mocapsum_core.project.model import Provenance
from mocapsum_core.project.settings import Corrections
from support.studies import dance, marks_lane, segments_lane


@pytest.fixture(scope="module")
def take():
    return dance().recording


def values(comparison, *keys):
    return [comparison[key].value for key in keys]


def rows(marks):
    return [mark.index for mark in marks]


def test_every_figure_of_a_small_case(take):
    result = ms.compare(take, marks_lane(100, 200, 300), marks_lane(95, 102, 230, 301), tolerance=0.1)
    assert [rows(pair) for pair in result.pairs] == [[100, 102], [300, 301]]
    assert (rows(result.misses), rows(result.extras)) == ([200], [95, 230])
    assert result.disagreements() == [95, 200, 230]
    assert values(result, "precision", "recall", "f1") == approx([2 / 4, 2 / 3, 4 / 7])
    shifts = np.array([5, 2, 30, 1]) / 50
    keys = ("key_to_mark_s", "key_to_mark_sd_s", "key_to_mark_min_s", "key_to_mark_max_s")
    assert values(result, *keys) == approx([0.19, shifts.std(), 0.02, 0.6])
    assert result["mark_to_key_s"].value == approx((2 + 30 + 1) / 3 / 50)
    assert all(each.meaning and None not in (each.even, each.chance) for each in result.metrics)


def test_key_frames_heaped_on_one_mark_win_only_the_papers_figure(take):
    result = ms.compare(take, marks_lane(*range(25, 500, 50)), marks_lane(*range(209, 241)))
    assert result["key_to_mark_s"].value == approx(8 / 50)
    assert result["key_to_mark_s"].value < result["key_to_mark_s"].chance
    assert values(result, "recall", "precision") == approx([1 / 10, 1 / 32])
    assert result["f1"].value < result["f1"].even / 5
    assert result["mark_to_key_s"].value > 2
    assert result["shift_p"].value > 0.5


def test_chance_is_the_mean_over_every_circular_shift(take):
    # The stretch is rows 90 to 150. One key frame hits one of three marks on 3 x 5 of those 61 rows.
    result = ms.compare(take, marks_lane(100, 120, 140), marks_lane(120), tolerance=0.04)
    assert (result.stretch.start, result.stretch.stop) == (90, 151)
    assert result["precision"].chance == result["shift_p"].value == approx(15 / 61)


def test_random_frames_score_a_quarter_of_the_gap(take):
    keys = np.random.default_rng(0).integers(0, 500, 30)
    result = ms.compare(take, marks_lane(*range(25, 500, 50)), marks_lane(*keys))
    assert result["key_to_mark_s"].chance == approx(0.25, abs=0.01)


def test_evenly_spaced_frames_score_the_evenly_spaced_figure(take):
    result = ms.compare(take, marks_lane(130, 210, 260), ms.summarize(take, "uniform", count=17).to_lane())
    assert [each.value for each in result.metrics] == approx([each.even for each in result.metrics])


def test_only_the_stretch_of_the_reference_is_scored(take):
    result = ms.compare(take, marks_lane(100, 150), marks_lane(10, 100, 150, 400, 450))
    assert result["f1"].value == 1 and not result.extras
    assert any("3 of the 5" in warning for warning in result.warnings)


@pytest.mark.parametrize(("gap", "frames"), [(2, 1), (30, 5), (60, 10), (200, 17)])
def test_the_tolerance_follows_the_gap_between_marks(take, gap, frames):
    assert ms.compare(take, marks_lane(0, gap, 2 * gap), marks_lane(5)).stretch.tolerance == frames


@pytest.mark.parametrize("tolerance", [-1, float("nan"), float("inf")])
def test_a_senseless_tolerance_is_refused(take, tolerance):
    with pytest.raises(ms.MocapError, match="tolerance"):
        ms.compare(take, marks_lane(1), marks_lane(1), tolerance)


def test_empty_lanes_give_no_figure_that_does_not_exist(take):
    nothing_found = ms.compare(take, marks_lane(100, 200), marks_lane(name="None"))
    assert values(nothing_found, "f1", "recall", "precision", "mark_to_key_s") == [0, 0, None, None]
    assert "“None” is empty." in nothing_found.warnings
    no_marks = ms.compare(take, marks_lane(), marks_lane(100, 200))
    assert values(no_marks, "f1", "precision", "key_to_mark_s", "shift_p") == [None] * 4
    assert no_marks["rebuild_error"].value > 0
    for make in (marks_lane, segments_lane):
        neither = ms.compare(take, make(), make())
        assert {each.value for each in neither.metrics} == {None}
        assert json.loads(json.dumps(neither.as_dict(), allow_nan=False))["pairs"] == []


def test_labels_are_compared_on_the_matched_pairs(take):
    first = marks_lane((100, "a"), (200, "a"), (300, "b"), (400, "b"))
    second = marks_lane((100, "a"), (200, "b"), (300, "b"), (400, "b"))
    result = ms.compare(take, first, second)
    assert (result["same_label"].value, result["same_label"].chance) == (0.75, 0.5)
    assert result.disagreements() == [200]


def test_rejected_and_outside_marks_are_not_scored(take):
    candidate = marks_lane(100, 150, 200, role="computed")
    candidate.marks[1] = structs.replace(candidate.marks[1], verdict="rejected")
    result = ms.compare(take, marks_lane(-5, 100, 200, 900), candidate)
    assert result["f1"].value == 1
    assert sum("outside" in text or "edited" in text for text in result.warnings) == 2


def test_an_algorithm_is_not_scored_against_its_own_output_unawares(take):
    computed = ms.summarize(take, "uniform", count=5).to_lane()
    mine = marks_lane(50, 150, name="Mine")
    assert not any("own output" in text for text in ms.compare(take, mine, computed).warnings)
    mine.marks[0] = structs.replace(mine.marks[0], origin="accepted", source="uniform")
    for lanes in ((mine, computed), (computed, mine)):
        assert any("own output" in text for text in ms.compare(take, *lanes).warnings)


def test_a_stale_lane_is_named(take):
    old = marks_lane(100, name="Old", role="computed", provenance=Provenance("auto", take_hash="other"))
    assert any("“Old” is stale" in text for text in ms.compare(take, marks_lane(100), old).warnings)


def test_coverage_equals_a_plain_computation(take):
    smooth = np.sin(np.arange(200)[:, None] * np.array([0.05, 0.11, 0.07, 0.02]))
    features = replace(take, positions=np.zeros((200, 0, 3), "f4"), point_names=(), features=smooth)
    features = replace(features, body=type(take.body)())
    keys = [20, 90, 160]
    result = ms.compare(features, marks_lane(), marks_lane(*keys))
    frames = (smooth - smooth.mean(0)) / smooth.std(0)
    assert result.correlation.values == approx(np.corrcoef(frames)[:, keys].max(1), abs=1e-3)
    knots = [0, *keys, 199]
    rebuilt = np.stack([np.interp(np.arange(200), knots, channel[knots]) for channel in frames.T], 1)
    assert result["rebuild_error"].value == approx(np.sqrt(((rebuilt - frames) ** 2).mean()), rel=1e-3)


def test_corrupted_frames_are_counted_apart(take):
    corrections = Corrections(corrupted=((100, 150),))
    result = ms.compare(take, marks_lane(), marks_lane(50, 250, 400), corrections=corrections)
    curve = result.correlation
    assert set(range(100, 150)) <= set(curve.indices[curve.corrupted])
    assert result["correlation"].value == approx(curve.values[~curve.corrupted].mean())
    assert result["correlation_with_corrupted"].value == approx(curve.values.mean())


def test_a_corrupted_frame_is_scored_as_it_was_captured(take):
    positions = take.positions.copy()
    positions[300] += np.random.default_rng(0).normal(0, 1, positions[300].shape)
    scattered, flagged = replace(take, positions=positions), Corrections(corrupted=((100, 150),))
    curve = ms.compare(scattered, marks_lane(), marks_lane(120, 299, 400), corrections=flagged).correlation
    assert curve.corrupted[[120, 300]].all()
    assert curve.values[120] == approx(1, abs=1e-4)
    assert curve.values[300] < 0.5


def test_segments_by_hand(take):
    truth = segments_lane((0, 200, "walk"), (200, 300, "turn"), (300, 400, "walk"))
    found = segments_lane((0, 190, "B"), (190, 350, "A"), (350, 380, "B"), (450, 500, "C"))
    result = ms.compare(take, truth, found, tolerance=0.2)
    assert result["accuracy"].value == approx((190 + 30 + 100) / 400)
    frames = np.repeat([0, 1, 0], [200, 100, 100]), np.repeat([1, 0, 1, 2], [190, 160, 30, 20])
    assert result["ari"].value == approx(adjusted_rand_score(*frames))
    assert result["ari"].chance < result["ari"].value
    # 190 meets 200; 300 is missed; 350 and 380 are extra.
    assert result["boundary_f1"].value == approx(2 / 5)
    assert list(result.confusion.columns) == ["Reference", "A", "B", "(no segment)"]
    assert result.confusion.rows == [["turn", 2.0, 0.0, 0.0], ["walk", 1.2, 4.4, 0.4]]


def test_exchanged_names_are_seen_where_both_lanes_use_them(take):
    truth, found = (segments_lane((0, 250, first), (250, 500, second)) for first, second in ("ab", "ba"))
    assert values(ms.compare(take, truth, found), "accuracy", "ari", "label_accuracy") == [1, 1, 0]


def test_marks_are_compared_with_the_boundaries_of_segments(take):
    found = segments_lane((0, 100, "A"), (100, 300, "B"), (300, 500, "A"))
    assert ms.compare(take, marks_lane(100, 300), found)["f1"].value == 1


def test_the_rebuild_error_is_the_distance_of_the_average_and_of_the_worst_joint(take):
    # Two joints move 3-4-5 cm apart from the others, and back, between two key poses.
    positions = np.tile(ms.clean(take).positions[:1], (101, 1, 1))
    bump = 1 - np.abs(np.linspace(-1, 1, 101))
    hands = [take.point_names.index(f"Leader:Hand{side}") for side in ("Left", "Right")]
    for hand, direction in zip(hands, (1, -1), strict=True):
        positions[:, hand] += direction * bump[:, None] * (0.03, 0.04, 0)
    still, ends = replace(take, positions=positions), marks_lane(0, 100)
    joints = poses(still, ms.clean(still)).shape[1] // 3
    found = values(ms.compare(still, ends, ends), "rebuild_error", "rebuild_error_worst")
    assert found == approx([2 * 5 * bump.mean() / joints, 5], rel=1e-3)


def test_a_mark_matches_only_its_own_dancers_where_the_lanes_tell_dancers_apart(take):
    def lane(*marks):
        return ms.Lane(name="Marks", marks=[ms.Mark(row, label=who, dancer=who) for row, who in marks])

    ours = lane((100, "Leader"), (102, "Follower"), (200, "Leader"))
    theirs = lane((100, "Follower"), (102, "Leader"), (200, "Follower"))
    result = ms.compare(take, ours, theirs, tolerance=0.1)
    assert [rows(pair) for pair in result.pairs] == [[100, 102], [102, 100]]
    assert values(result, "f1", "same_label") == approx([2 / 3, 1])
    assert ms.compare(take, lane((100, "Leader")), lane((100, "Follower")))["f1"].value == 1


def test_boundaries_beyond_the_reference_are_counted(take):
    def lane(name, *edges):
        return ms.Lane(name=name, kind="segments", segments=[ms.Segment(*span) for span in pairwise(edges)])

    result = ms.compare(take, lane("Mine", 0, 100, 200), lane("Found", 0, 100, 200, 300, 400, 500))
    assert any(text.startswith("2 of the 4 boundaries in “Found” lie beyond") for text in result.warnings)
