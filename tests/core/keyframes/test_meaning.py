"""The default key frames leave out the waiting, repeat with the dance, and say which poses are the same."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.settings import Corrections
from support.dances import channels, demo, labels_at, recall, rows_of
from support.waiting import DANCE_START, DANCE_STOP, between_waits


def in_waits(rows):
    return [row for row in rows if not DANCE_START - 45 <= row < DANCE_STOP + 45]


def strikes_of(take):
    return np.array([mark.index for mark in ms.footfalls(take).marks if mark.label.endswith("Strike")])


@pytest.mark.parametrize("count", [None, 5, 100])
def test_standing_about_gets_no_key_frames(count):
    keys = ms.summarize(between_waits(), count=count)
    assert len(keys) == (count or keys.default_count)
    assert not in_waits(keys.indices)


def test_the_papers_methods_leave_it_out_too_unless_run_as_published():
    settings = {"method": "kennard-stone", "features": "pca", "count": 350}
    assert not in_waits(ms.summarize(between_waits(), **settings).indices)
    assert in_waits(ms.summarize(between_waits(), as_published=True, **settings).indices)


def test_a_range_a_kept_row_or_a_large_count_reaches_into_the_wait():
    take = between_waits()
    assert in_waits(ms.summarize(take, start=0, count=100).indices)
    whole = Corrections(analysed=(0, len(take)))
    assert in_waits(ms.summarize(take, corrections=whole, count=100).indices)
    assert in_waits(ms.summarize(take, keep=[30]).indices) == [30]
    assert len(set(ms.summarize(take, count=700).indices)) == 700


def test_a_held_opening_stance_is_one_key_frame():
    keys = ms.summarize(between_waits(arms_out=True)).indices
    assert (keys < DANCE_START - 15).sum() == 1


def test_standing_about_gets_no_suggestions_unless_an_example_lies_there():
    # The pause between two swings looks just like the waits.
    times = np.arange(900) / 30
    swinging = ((times > 8) & (times < 12)) | ((times > 18) & (times < 22))
    noise = np.random.default_rng(0).normal(0, 0.003, (900, 2))
    take = channels((swinging * np.sin(np.pi * times))[:, None] + noise)

    def waiting(row, **settings):
        rows = rows_of(ms.propagate(take, [ms.Mark(row)], **settings).marks)
        return ((rows < 200) | (rows > 700)).sum()

    assert waiting(450) == 0
    assert waiting(100) > 0
    assert waiting(450, corrections=Corrections(analysed=(0, 900))) > 0


def test_the_rest_between_gestures_ranks_last_though_the_take_opens_and_closes_a_little_differently():
    # Each gesture is two poses, which are nearer to each other than to the rest.
    times = np.arange(30 * 44) / 30
    phases = (times - 2) % 4
    raised = np.interp(phases, [1, 1.6, 3, 3.6], [0, 1, 1, 0])
    aside = np.interp(phases, [1, 1.6, 1.9, 2.6, 3, 3.6], [0, -0.4, -0.4, 0.4, 0.4, 0])
    relaxed = np.interp(times, [1.5, 2, 42, 42.5], [0.4, 0, 0, 0.4])
    gesturing = (times > 2) & (times < 42)
    take = channels(np.stack([raised * gesturing - relaxed, raised * gesturing, aside * gesturing], 1))
    keys = ms.summarize(take, count=20).indices
    assert raised[keys].min() > 0.9


@pytest.mark.parametrize("per_repetition", [2, 3])
def test_a_small_count_falls_on_the_same_moments_of_each_repetition(per_repetition):
    # Four poses that matter almost equally, danced a little differently each time.
    corners = np.array([[1.2, 0], [0, 1.1], [-1, 0], [0, -0.9]])
    poses = np.tile(corners, (12, 1)) + np.random.default_rng(0).normal(0, 0.08, (48, 2))
    beats = np.arange(47 * 20) / 20
    eased = np.floor(beats) + (1 - np.cos(np.pi * (beats % 1))) / 2
    take = channels(np.stack([np.interp(eased, np.arange(48), axis) for axis in poses.T], 1)[10:-10])
    keys = ms.summarize(take, count=11 * per_repetition).indices
    moments = Counter(np.round((keys + 10) / 20) % 4)
    assert sum(times for _, times in moments.most_common(per_repetition)) >= 0.9 * len(keys)


@pytest.mark.parametrize("count", [None, 30])
def test_the_repeats_of_a_pose_share_a_label_numbered_in_order_of_time(count):
    dance = demo()
    keys = ms.summarize(dance.recording, count=count)
    steps = [step.rstrip("123") for step in labels_at(keys.indices, dance.key_poses)]
    labels = [mark.label for mark in keys.to_lane().marks]
    assert labels == list(keys.labels)
    repeated = [step for step, times in Counter(steps).items() if times > 1]
    expected = {step: f"pose {number}" for number, step in enumerate(repeated, 1)}
    assert labels == [expected.get(step, "") for step in steps]


def test_a_pose_that_is_shown_once_has_no_label():
    take = demo(20).recording
    assert ms.summarize(take).with_count(1).labels == ("",)
    assert set(ms.summarize(take, distinct=True).labels) == {""}
    assert set(ms.summarize(take, "uniform").labels) == {""}


def test_numbered_poses_differ_in_colour_and_are_not_compared_with_a_persons_labels():
    assert len({label_colour(f"pose {number}") for number in range(1, 13)}) == 12
    dance = demo(20)
    lane = ms.summarize(dance.recording).to_lane()
    assert any(mark.label for mark in lane.marks)
    for pair in ((dance.key_poses, lane), (lane, dance.key_poses)):
        comparison = ms.compare(dance.recording, *pair)
        assert "same_label" not in [metric.key for metric in comparison.metrics]
        assert len(comparison.disagreements()) <= 2


def test_key_frames_lie_on_the_very_rows_at_which_feet_land():
    take = demo(20, occlusion=False).recording
    keys = ms.summarize(take).indices
    nameless = ms.summarize(replace(take, point_names=())).indices
    strikes = strikes_of(take)
    assert np.isin(keys, strikes).sum() >= np.isin(nameless, strikes).sum() + 5


def test_real_salsa_has_its_key_frames_on_the_steps(shared_data):
    take = ms.load(shared_data / "dance" / "salsa_steps.csv")
    starts = np.loadtxt(
        shared_data / "dance" / "salsa_steps.marks.csv", int, delimiter=",", skiprows=1, usecols=0
    )
    keys = ms.summarize(take).indices
    even = ms.summarize(take, "uniform", count=len(keys)).indices
    assert keys.min() >= 450
    assert recall(starts, keys, 3) > recall(starts, even, 3)


def test_the_indian_dance_opens_with_its_stance_and_shows_no_pose_twice_in_a_row(shared_data):
    keys = ms.summarize(ms.load(shared_data / "dance" / "indian13.bvh"))
    assert (keys.indices < 330).sum() == 1
    assert not any(label and label == following for label, following in pairwise(keys.labels))
