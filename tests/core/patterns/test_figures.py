"""Figures as a dancer sees them: steps in order, repetitions, sides, counts and waits. And their Summary."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.patterns import discovery
from mocapsum_core.patterns.clustering import ClusterTree
from mocapsum_core.patterns.counts import Counts
from mocapsum_core.patterns.hhmm.parameters import Gaussians, HHMMParameters
from mocapsum_core.patterns.paths import without_transitions
from mocapsum_core.project.beats import counted_by_figures
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.util.arrays import stretches
from mocapsum_core.util.smoothing import smooth
from support.patterns import agreement, angle_take, cropped, danced_to_both_sides, feature_take

RATE = 60


@pytest.fixture(scope="module")
def demo():
    return make_demo(48, RATE, occlusion=False)


@pytest.fixture(scope="module")
def found(demo):
    return ms.discover(demo.recording)


def captions(segments):
    return [segment.caption for segment in segments]


def test_a_repetition_is_shown_as_one_and_the_sub_states_are_the_steps_in_order(found):
    assert captions(found.segments) == ["A ×4", "B ×3", "A ×4", "B ×3"]
    assert found.model.substate_labels == ("A1", "A2", "A3", "A4", "A5", "A6", "B1", "B2", "B3", "B4")
    assert found.structure.substate_transitions[:5].argmax(1).tolist() == [1, 2, 3, 4, 5]


def test_viterbi_overrules_a_wrong_proposal(monkeypatch):
    take, truth = angle_take("ABABABAB", seconds=6)
    wrong = np.repeat([0, 1, 0, 1, 0, 1, 0, 1], 180)
    wrong[360 + 60 : 360 + 120] = 1
    tree = ClusterTree((wrong,), np.array([[0, 1, 1.0, 2]]), 2)
    monkeypatch.setattr(discovery, "propose_figures", lambda *_: tree)
    monkeypatch.setattr(discovery, "counts_of", lambda *_: None)
    segments = ms.discover(take).segments
    assert len(segments) == 8
    assert agreement(segments, truth) > 0.97


def test_a_figure_to_the_other_side_is_its_mirror_also_in_a_saved_model(demo, tmp_path):
    take = danced_to_both_sides(demo)
    found = ms.discover(take)
    assert captions(found.segments) == ["A ×4", "B ×3", "A mirrored ×4"]
    assert "A1′" in found.model.substate_labels
    found.model.save(tmp_path / "model.npz")
    assert captions(ms.classify(take, tmp_path / "model.npz").segments) == captions(found.segments)
    assert [len(figure.poses) for figure in ms.summarize_figures(take).figures] == [6, 4]


def test_figures_begin_exactly_on_the_given_counts(demo):
    counts = Beats(tuple(mark.index for mark in demo.key_poses.marks))
    starts = [segment.start for segment in ms.discover(demo.recording, counts=counts).segments]
    assert starts[1:] == [counts.indices[number] for number in (24, 36, 60)]


def lengths_after_snapping(lengths, rounds):
    counts = Counts(np.arange(0, 2000, 10.0), 4, are_given=False)
    figures = np.repeat(np.arange(len(lengths)) % 2, 10 * np.array(lengths))
    return (np.diff(stretches(counts.snapped(figures, rounds)), axis=0)[0] // 10).tolist()


def test_in_a_dance_of_whole_bars_an_edge_that_is_one_count_out_is_mended():
    assert lengths_after_snapping([8, 8, 7, 9, 8, 16, 8], [None] * 7) == [8, 8, 8, 8, 8, 16, 8]


def test_figures_of_seven_counts_are_not_bent_into_bars_of_four():
    lengths = [8, 21, 8, 7, 8, 35, 8]
    assert lengths_after_snapping(lengths, [None, 70, None, None, None, 70, None]) == lengths
    assert lengths_after_snapping([5, 7, 9, 5, 7, 9, 5], [10] * 7) == [5, 7, 9, 5, 7, 9, 5]


def test_count_one_falls_where_most_figures_begin():
    beats = Beats(tuple(range(0, 1000, 10)))

    def counted(starts, repeats=None, beats=beats):
        return counted_by_figures(beats, [ms.Segment(start, start + 1, repeats) for start in starts])

    assert counted([0, 31, 110, 190, 350]) == Beats(beats.indices, (1,) * 8, 30)
    assert counted([20, 60, 180, 220]) == Beats(beats.indices, (1,) * 4, 20)
    assert counted([20, 160, 300, 440], repeats=2) == Beats(beats.indices, (1,) * 7, 20)
    uneven = Beats(beats.indices, (3, 2, 2))
    assert counted([20], beats=uneven) == uneven


@pytest.mark.parametrize(
    ("rounds", "repeats", "bar"),
    [
        ([6, 4, 6, 4], [4, 3, 4, 3], 6),
        ([6, 6, 6, 6], [4, 4, 4, 4], 6),
        ([6, 6, 6, 3, 6], [2, 4, 2, 3, 2], 6),
        ([4, 4, 4, 3, 4], [3, 3, 3, 2, 3], 4),
        ([4, 4, 4, 4], [2, 4, 2, 2], 8),
    ],
)
def test_the_bar_is_a_round_of_the_most_danced_figure(rounds, repeats, bar):
    edges = (10 * np.cumsum([0, *np.multiply(rounds, repeats)])).tolist()
    figures = [ms.Segment(edges[number], edges[number + 1], times) for number, times in enumerate(repeats)]
    assert counted_by_figures(Beats(tuple(range(0, 1200, 10))), figures).grouping == (1,) * bar


def test_figures_that_begin_on_given_counts_keep_their_length_in_the_summary(demo):
    counts = Beats(tuple(mark.index for mark in demo.key_poses.marks), (1,) * 6)
    summary = ms.summarize_figures(demo.recording, counts=counts)
    assert [[pose.count for pose in figure.poses] for figure in summary.figures] == [
        list("123456"),
        list("1234"),
    ]
    assert [figure.counts for figure in summary.figures] == [6, 4]


def test_standing_about_gets_no_pattern_unless_the_user_labels_it():
    take, _ = angle_take("AB")
    waits = np.r_[np.zeros(150, int), np.arange(len(take)), np.full(120, len(take) - 1)]
    take = cropped(take, waits)
    found = ms.discover(take)
    assert [segment.label for segment in found.segments] == ["A", "B"]
    assert found.segments[0].start == pytest.approx(150, abs=15)
    assert found.segments[-1].stop == pytest.approx(630, abs=15)
    assert not found.warnings
    labels = [ms.Segment(0, 150, label="waiting"), ms.Segment(150, 390, label="first")]
    assert ms.discover(take, labels=labels).segments[0].start == 0


def test_short_actions_that_are_done_once_stay_apart():
    random = np.random.default_rng(0)
    lengths = [100, 120, 90, 110, 100, 120, 90, 100]
    envelopes = [np.sin(np.linspace(0, np.pi, length))[:, None] ** 2 for length in lengths]
    actions = [
        each * (smooth(random.normal(size=(len(each), 30)), 8) + 0.2 * random.normal(size=30))
        for each in envelopes
    ]
    segments = ms.discover(feature_take(np.concatenate(actions))).segments
    assert len({segment.label for segment in segments}) == len(segments) == len(lengths)
    for segment, stop, length in zip(segments, np.cumsum(lengths), lengths, strict=True):
        assert segment.start < stop - 0.75 * length
        assert segment.stop > stop - 0.25 * length


def test_the_summary_of_the_demo_is_the_six_steps_of_the_sirtos_and_the_four_of_the_other_figure(demo):
    summary = ms.summarize_figures(demo.recording)
    beats = np.array([mark.index for mark in demo.key_poses.marks])
    rows = []
    for figure in summary.figures:
        nearest = [np.abs(beats - pose.row).argmin() for pose in figure.poses]
        assert [pose.row for pose in figure.poses] == pytest.approx(beats[nearest], abs=0.12 * RATE)
        assert [pose.count for pose in figure.poses] == list("123456"[: figure.counts])
        rows.append([demo.key_poses.marks[number].label for number in nearest])
    assert rows == [["IP1", "CL", "IP2", "LLU", "IP3", "RLU"], ["FW", "AH", "BK", "DIP"]]
    assert [figure.times for figure in summary.figures] == [8, 6]
    left_leg_up, right_leg_up = summary.figures[0].poses[3::2]
    assert set(left_leg_up.support.values()) == {"right"}
    assert set(right_leg_up.support.values()) == {"left"}
    assert str(summary).endswith("Order: A ×4, B ×3, A ×4, B ×3")


def test_the_summary_follows_a_renamed_figure_and_keeps_its_poses(demo, found):
    lane = found.to_lane()
    before = ms.summarize_figures(demo.recording, lane)
    lane.segments = [structs.replace(each, label=each.label.replace("A", "Sirtos")) for each in lane.segments]
    lane.edited = True
    after = ms.summarize_figures(demo.recording, lane)
    assert [figure.label for figure in after.figures] == ["Sirtos", "B"]
    assert after.figures[0].poses == before.figures[0].poses


def test_the_summary_of_a_persons_segments_shows_only_what_they_labelled(demo):
    own = ms.Lane(name="Mine", kind="segments", segments=demo.figures.segments[:1])
    summary = ms.summarize_figures(demo.recording, own)
    assert captions(summary.order) == ["Sirtos ×4"]
    assert [pose.step for pose in summary.figures[0].poses] == [f"Sirtos.{step}" for step in range(1, 7)]
    with pytest.raises(ms.MocapError, match="holds marks"):
        ms.summarize_figures(demo.recording, demo.key_poses)


def test_the_summary_leaves_out_what_is_unlabelled_or_not_analysed(demo, found):
    lane = found.to_lane()
    lane.segments = [structs.replace(each, label=each.label.replace("A", "")) for each in lane.segments]
    first = lane.segments[1]
    summary = ms.summarize_figures(demo.recording, lane, corrections=Corrections(analysed=(0, first.stop)))
    assert captions(summary.order) == ["B ×3"]
    with pytest.raises(ms.MocapError, match="nothing to summarize"):
        ms.summarize_figures(demo.recording, lane, corrections=Corrections(analysed=(0, first.start)))


def test_the_summary_takes_a_persons_repeats_and_sides_at_their_word(demo):
    first, _, second, _ = demo.figures.segments
    said = [structs.replace(first, repeats=2), structs.replace(second, repeats=2, mirrored=True)]
    summary = ms.summarize_figures(demo.recording, ms.Lane(name="Mine", kind="segments", segments=said))
    assert captions(summary.order) == ["Sirtos ×2", "Sirtos mirrored ×2"]
    assert summary.figures[0].times == 4


def test_the_order_adds_up_to_the_times_danced(demo):
    first, _, second, _ = demo.figures.segments
    said = [structs.replace(first, repeats=4), structs.replace(second, repeats=None)]
    summary = ms.summarize_figures(demo.recording, ms.Lane(name="Mine", kind="segments", segments=said))
    assert captions(summary.order) == ["Sirtos ×4", "Sirtos ×4"]
    assert summary.figures[0].times == 8


def test_labelled_figures_that_are_joined_keep_a_name_for_each_step(demo):
    joined = ms.discover(demo.recording, labels=demo.figures.segments).regrouped(1)
    assert len({step.label for step in joined.substates}) == 10


def test_the_change_from_one_figure_to_the_next_is_no_figure_but_a_brief_action_is():
    gaussians = Gaussians(np.zeros((3, 1)), np.ones((3, 1, 1)))
    hhmm = HHMMParameters(np.arange(3), np.ones(3), np.eye(3), gaussians)
    path = np.repeat([0, 2, 1], [270, 60, 270])
    straddling = np.repeat([0, 2, 1], [210, 180, 210])
    direct, (shared,) = without_transitions(hhmm, [path], [straddling])
    assert shared.tolist() == [0] * 300 + [1] * 300
    assert direct.moves[0].tolist() == [1, 1, 0]
    _, (kept,) = without_transitions(hhmm, [path], [path])
    assert kept.tolist() == path.tolist()


def test_a_turn_is_named_in_quarters_and_to_its_side(demo):
    take = demo.recording
    # The whole floor turns anticlockwise, by a quarter in each count of the Sirtos.
    beats = [mark.index for mark in demo.key_poses.marks]
    angles = np.pi / 2 * np.interp(np.arange(len(take)), beats, np.arange(len(beats)))
    ground = (take.positions[..., 0] + 1j * take.positions[..., 1]) * np.exp(1j * angles)[:, None]
    spun = replace(
        take, positions=np.stack([ground.real, ground.imag, take.positions[..., 2]], 2, dtype="f4")
    )
    poses = (
        ms.summarize_figures(spun, ms.discover(take).to_lane(), footfalls=ms.footfalls(take).marks)
        .figures[1]
        .poses
    )
    assert {pose.words_for("Leader")[-1] for pose in poses[1:]} == {"¼ turn left"}


def test_the_indian_dance_has_its_opening_stance_once_and_a_figure_to_both_sides(shared_data):
    summary = ms.summarize_figures(ms.load(shared_data / "dance/indian13.bvh"))
    assert captions(summary.order)[:3] == ["A", "B", "B mirrored"]
    (stance,) = summary.figures[0].poses
    assert stance.row < summary.order[1].start
