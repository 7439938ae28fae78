"""What `discover` promises, for each method and each kind of take."""

import inspect
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.patterns.recurrence.descriptor import GAINS, Descriptor
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.progress import BLOCK_FRAMES, blocks
from mocapsum_core.util.smoothing import smooth
from support.patterns import (
    agreement,
    angle_take,
    cropped,
    feature_take,
    matched_accuracy,
    silhouette_take,
    spans,
    spelled,
)

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def demo():
    return make_demo(48, 60)


def assert_tiles(found, start, stop):
    for segments in (found.segments, found.substates):
        assert (segments[0].start, segments[-1].stop) == (start, stop)
        assert all(one.start < one.stop == other.start for one, other in pairwise(segments))
    assert {segment.start for segment in found.segments} <= {segment.start for segment in found.substates}
    assert {segment.label for segment in found.segments} == set(found.model.labels)


@each_method
@pytest.mark.parametrize("kind", ["points", "features", "images"])
def test_every_kind_of_take_is_tiled_the_same_way_each_time(method, kind, demo):
    take = {
        "points": cropped(demo.recording, slice(1300)),
        "features": angle_take()[0],
        "images": silhouette_take()[0],
    }[kind]
    found = ms.discover(take, method)
    assert_tiles(found, 0, len(take))
    assert 1 < found.pattern_count < len(found.model.substate_labels)
    assert spans(ms.discover(take, method).substates) == spans(found.substates)
    assert agreement(ms.classify(take, found.model).segments, found.segments) > 0.95
    lane = found.to_lane()
    assert (lane.kind, lane.role, lane.provenance.take_hash) == ("segments", "computed", take.content_hash)
    assert "A1" in [state.label for state in lane.substates]


@pytest.mark.parametrize(("programme", "rate"), [("AB", 10), ("ABAC", 30), ("ABCDEFBGA", 100)])
def test_the_default_finds_the_actions_and_their_number(programme, rate):
    take, truth = angle_take(programme, rate=rate)
    found = ms.discover(take)
    assert spelled(found) == programme
    assert agreement(found.segments, truth) > 0.96


def test_a_movement_that_goes_on_backwards_is_still_one_action():
    take, _ = angle_take("ABBC")
    take.features[480:720] = take.features[240:480][::-1]
    assert spelled(ms.discover(take)) == "ABC"


def test_a_long_passage_that_never_repeats_is_divided_into_figures():
    wandering = smooth(np.random.default_rng(0).normal(size=(900, 60)), 6)
    found = ms.discover(feature_take(wandering))
    assert found.pattern_count >= 4
    assert min(each.stop - each.start for each in found.segments) > 30


def test_a_brief_action_in_a_long_take_gets_its_segment():
    take, truth = angle_take("AB" * 6 + "C" + "AB" * 6, [25] * 12 + [3] + [25] * 12, rate=15)
    found = ms.discover(take)
    assert spelled(found) == "AB" * 6 + "C" + "AB" * 6
    assert abs(found.segments[12].start - truth[12].start) < 15


def test_the_demo_has_two_figures_and_the_first_a_cycle_of_six_steps(demo):
    assert matched_accuracy(ms.discover(demo.recording).segments, demo.figures.segments) > 0.95
    steps = ms.discover(demo.recording, level="steps")
    assert spelled(steps).startswith("A1A2A3A4A5A6" * 4 + "B1B2B3B4" * 3 + "A1A2A3A4A5A6" * 4)
    assert matched_accuracy(steps.segments, demo.steps.segments) > 0.9
    assert steps.structure.pattern_transitions[:6].argmax(1).tolist() == [1, 2, 3, 4, 5, 0]


def test_minutes_of_one_action_are_one_pattern_of_two_steps():
    take, _ = angle_take("A", 180)
    found = ms.discover(take)
    assert spelled(found) == "A"
    assert found.segments[0].repeats == pytest.approx(len(found.substates) / 2, abs=2)
    assert spelled(ms.discover(take, level="steps")).startswith("A1A2" * 100)


@each_method
@pytest.mark.parametrize("level", ["actions", "steps"])
@pytest.mark.parametrize("count", [1, 2, 7, 15])
def test_the_count_can_be_set(method, level, count):
    take, _ = angle_take(seconds=6)
    found = ms.discover(take, method, patterns=count, level=level)
    assert found.pattern_count == count
    assert_tiles(found, 0, len(take))


@each_method
def test_regrouping_gives_every_count_and_comes_back(method):
    take, _ = angle_take()
    found = ms.discover(take, method)
    assert found.max_patterns > found.pattern_count
    for count in range(1, found.max_patterns + 1):
        other = found.regrouped(count)
        assert other.pattern_count == count
        assert_tiles(other, 0, len(take))
        assert spans(other.regrouped(found.pattern_count).segments) == spans(found.segments)
    coarser = found.regrouped(2)
    assert {each.start for each in coarser.segments} <= {each.start for each in found.segments}
    assert agreement(ms.classify(take, coarser.model).segments, coarser.segments) > 0.95
    with pytest.raises(ms.MocapError, match="regrouped"):
        found.regrouped(found.max_patterns + 1)


@each_method
def test_labels_become_the_patterns_and_keep_their_exact_edges(method):
    take, truth = angle_take(seconds=(5.01, 6.27, 4.13, 5), rate=100)
    truth = [
        ms.Segment(each.start, each.stop, label={"A": "walk", "B": "χορός", "C": "bow"}[each.label])
        for each in truth
    ]
    found = ms.discover(take, method, labels=truth)
    assert spans(found.segments) == spans(truth)
    assert found.substates[0].label.startswith("walk.")
    assert found.regrouped(1).model.labels == ("walk + χορός + bow",)


@each_method
def test_a_partly_labelled_take_is_filled_in(method):
    take, truth = angle_take("ABACBC")
    some = [
        ms.Segment(each.start + 40, each.start + 130, label=each.label)
        for each in (truth[0], truth[1], truth[3])
    ]
    assert agreement(ms.discover(take, method, labels=some).segments, truth) > 0.95


def test_one_labelled_cycle_of_steps_labels_the_other_cycles():
    dance = make_demo(15, 60)
    found = ms.discover(dance.recording, labels=dance.steps.segments[6:12])
    assert agreement(found.segments, dance.steps.segments) > 0.85


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": []}, "nothing to learn"),
        ({"labels": [ms.Segment(5000, 6000, label="far")]}, "nothing to learn"),
        ({"labels": [ms.Mark(5, label="pose")]}, "must be segments"),
        ({"labels": [ms.Segment(0, 9, label="one")], "patterns": 2}, "cannot be 2"),
        ({"patterns": 40}, "too short"),
        ({"level": "bars"}, "actions, steps"),
        ({"corrections": Corrections(analysed=(900, 950))}, "no frame"),
    ],
)
def test_mistakes_get_a_plain_message(options, message):
    with pytest.raises(ms.MocapError, match=message):
        ms.discover(angle_take("A", 2)[0], **options)


@each_method
@pytest.mark.parametrize("level", ["actions", "steps"])
@pytest.mark.parametrize("length", [1, 2, 5, 20])
def test_a_very_short_take_is_one_pattern(method, level, length, demo):
    for take in (cropped(demo.recording, slice(length)), cropped(angle_take(rate=60)[0], slice(length))):
        found = ms.discover(take, method, level=level)
        assert [(each.start, each.stop) for each in found.segments] == [(0, length)]
        assert len(found.structure.patterns) == 1


@each_method
@pytest.mark.parametrize("level", ["actions", "steps"])
def test_a_motionless_take_is_one_pattern(method, level, demo):
    still = cropped(make_demo(1, occlusion=False).recording, np.zeros(900, int))
    noise = np.random.default_rng(0).normal(0, 0.001, still.positions.shape).astype(np.float32)
    blank = replace(silhouette_take("A")[0], images=np.zeros((100, 20, 20), np.uint8))
    for take in (
        still,
        replace(still, positions=still.positions + noise),
        feature_take(np.full((300, 3), 0.1)),
        blank,
    ):
        found = ms.discover(take, method, level=level)
        assert spelled(found) == "A"
        assert "Nothing moves" in found.warnings[0]


@each_method
def test_the_signature_and_docstring_agree_with_the_declared_parameters(method):
    declared = {each.name: each.default for each in METHODS[method].parameters}
    signature = inspect.signature(ms.discover).parameters
    others = {"take", "method", "labels", "counts", "corrections", "progress"}
    assert {name: each.default for name, each in signature.items() if name not in others} == declared
    assert all(f"\n{name} : " in inspect.getdoc(ms.discover) for name in signature)
    assert all(
        f'"{choice}"' in ms.discover.__doc__ for each in METHODS[method].parameters for choice in each.choices
    )


def test_results_show_themselves_in_a_line():
    found = ms.discover(angle_take("ABAC")[0])
    assert repr(found).endswith("method='auto', patterns=3, segments=4)")
    assert repr(found.model) == "PatternModel(method='auto', kind='features', patterns=3, substates=6)"
    assert repr(found.structure) == "Structure(patterns=3, substates=6)"


def test_swaying_in_a_held_pose_is_not_cut_into_steps():
    take, _ = angle_take("A", 12)
    take.features[150:210] = take.features[150] + np.random.default_rng(0).normal(0, 0.1, (60, 9))
    steps = ms.discover(take, level="steps").segments
    assert not [each.start for each in steps if 160 < each.start < 200]


def test_noise_alone_is_one_action():
    assert spelled(ms.discover(feature_take(np.random.default_rng(0).normal(size=(1500, 20))))) == "A"


def test_only_the_analysed_range_is_labelled_and_corrupted_frames_are_passed_over():
    take, _ = angle_take()
    take.features[400:420] = 1e5
    found = ms.discover(take, corrections=Corrections(analysed=(250, 900), corrupted=((400, 420),)))
    assert_tiles(found, 250, 900)
    assert spelled(found) == "ABC"


@each_method
def test_a_pattern_means_the_same_in_each_of_several_takes(method):
    (first, _), (second, truth) = angle_take("AB"), angle_take("CBA", rate=50, seed=1)
    found = ms.discover([first, second], method, patterns=3 if method == "isomap" else None)
    assert spelled(found) == "AB"
    assert agreement(found.per_take[1].segments, truth) > 0.95
    assert found.per_take[1].provenance.take_hash == second.content_hash
    assert found.structure.patterns[2].row is None


def test_another_performers_manner_does_not_make_new_patterns():
    (first, _), (second, _) = angle_take("ABC"), angle_take("CAB", seed=1)
    found = ms.discover([first, replace(second, features=second.features * 1.1 + 6)])
    assert [spelled(each) for each in found.per_take] == ["ABC", "CAB"]


@each_method
@pytest.mark.parametrize("variant", ["random-start", "flat"])
def test_the_rivals_of_table_2_answer_in_the_users_words(method, variant):
    (take, truth), (other, other_truth) = angle_take(), angle_take("CAB", seed=1)
    model = ms.discover(take, method, labels=truth, variant=variant).model
    assert model.hhmm.flat == (variant == "flat")
    assert agreement(ms.classify(other, model).segments, other_truth) > (0.9 if variant == "flat" else 1 / 3)


@each_method
def test_progress_rises_to_one_and_can_cancel(method):
    take, shares = angle_take()[0], []
    ms.discover(take, method, progress=lambda done, stage: shares.append(done))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1

    def cancel(done, stage):
        if done > 0.8:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.discover(take, method, progress=cancel)


@pytest.mark.parametrize("name", ["formats/asf_amc/16_15.amc", "markers/treadmill_events.c3d"])
def test_a_real_walk_gives_left_and_right(shared_data, name):
    take = ms.load(shared_data / name)
    found = ms.discover(take, level="steps")
    assert spelled(found) in "A1A2" * 20
    assert all(0.45 < (each.stop - each.start) / take.rate < 0.7 for each in found.segments[1:-1])


@pytest.mark.parametrize("level", ["actions", "steps"])
def test_every_third_description_is_the_same_alone_as_among_all(level):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2 * BLOCK_FRAMES + 1, 2)).astype(np.float32)
    descriptor = Descriptor(np.zeros(2), np.ones(2), np.array(GAINS[level]), np.zeros(8), np.eye(8))
    thirds = [descriptor.described(values, rows, 3) for rows in blocks(len(values))]
    assert np.allclose(np.concatenate(thirds), descriptor.encode(values)[::3])
