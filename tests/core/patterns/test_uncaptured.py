"""A stretch in which nobody was captured gets no pattern, key frame or suggestion, and changes no model."""

from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.settings import Corrections
from support.patterns import angle_take, matched_accuracy, row_labels, silhouette_take

RATE = 30
START, STOP = 600, 900


@pytest.fixture(scope="module")
def demo():
    return make_demo(seconds=50, rate=RATE, occlusion=False)


def without(take, rows, points=slice(None)):
    positions = take.positions.copy()
    positions[rows, points] = np.nan
    return replace(take, positions=positions)


@pytest.fixture(scope="module")
def gapped(demo):
    return without(demo.recording, slice(START, STOP))


def covered(segments, length):
    flags = np.zeros(length, bool)
    for segment in segments:
        flags[segment.start : segment.stop] = True
    return flags


def uncovered(segments, length):
    return np.flatnonzero(~covered(segments, length)).tolist()


@pytest.mark.parametrize("level", ["actions", "steps"])
@pytest.mark.parametrize("method", ["auto", "isomap"])
def test_the_stretch_gets_no_pattern_and_its_length_changes_no_model(gapped, method, level):
    found = ms.discover(gapped, method, level=level)
    longer = replace(gapped, positions=np.insert(gapped.positions, [START] * 600, np.nan, axis=0))
    for result in (found, found.regrouped(1), ms.classify(gapped, found.model)):
        assert uncovered(result.segments, len(gapped)) == list(range(START, STOP))
        assert uncovered(result.substates, len(gapped)) == list(range(START, STOP))
        assert "Nobody was captured for 10.0 s, which get no pattern." in result.warnings
    assert not any(START <= (node.row or 0) < STOP for node in found.structure.substates)
    again = ms.discover(longer, method, level=level)
    assert again.model.hhmm.gaussians.means == pytest.approx(found.model.hhmm.gaussians.means, abs=1e-3)


def test_the_figures_on_both_sides_are_still_found(demo, gapped):
    found = ms.discover(gapped)
    truth = ms.discover(gapped, labels=demo.figures.segments)
    assert found.pattern_count == 2
    assert matched_accuracy(found.segments, truth.segments) > 0.9


def test_labels_keep_their_edges_and_stop_at_the_stretch(demo, gapped):
    found = ms.discover(gapped, labels=demo.figures.segments)
    expected = np.delete(row_labels(demo.figures.segments), np.s_[START:STOP])
    assert row_labels(found.segments).tolist() == expected.tolist()


def test_a_brief_dropout_divides_no_pattern(demo):
    take = without(demo.recording, slice(100, 105))
    assert not uncovered(ms.discover(take).segments, len(take))


def test_a_range_with_nobody_in_it_is_refused(gapped):
    with pytest.raises(ms.MocapError, match="Nobody was captured"):
        ms.discover(gapped, corrections=Corrections(analysed=(START + 10, STOP - 10)))


@pytest.mark.parametrize(
    ("make", "field", "nothing"), [(angle_take, "features", np.nan), (silhouette_take, "images", 0)]
)
def test_rows_without_numbers_and_blank_pictures_get_no_pattern_or_key_frame(make, field, nothing):
    take, _ = make()
    values = getattr(take, field).copy()
    values[:60] = nothing
    take = replace(take, **{field: values})
    assert uncovered(ms.discover(take).segments, len(take)) == list(range(60))
    assert ms.summarize(take, "uniform", count=30).indices.min() >= 60


@pytest.mark.parametrize("method", ["auto", "uniform", "kennard-stone"])
def test_key_frames_avoid_the_absence_of_everyone_or_of_the_chosen_dancer(demo, gapped, method):
    settings = {"features": "raw"} if method == "kennard-stone" else {}
    leader = demo.recording.body.dancers[0]
    left = without(demo.recording, slice(START, STOP), list(leader.points))
    for take, dancer in ((gapped, ""), (left, leader.name)):
        keys = ms.summarize(take, method, count=150, dancer=dancer, **settings).indices
        assert not ((keys >= START) & (keys < STOP)).any()


def test_a_mark_in_the_stretch_is_not_looked_for(gapped):
    with pytest.raises(ms.MocapError, match="not captured"):
        ms.propagate(gapped, [ms.Mark(750)])


def test_suggested_segments_stop_where_the_dancer_is_lost(demo):
    poses, leader = demo.key_poses.marks, demo.recording.body.dancers[0]
    cycle = ms.Segment(poses[6].index, poses[12].index, label="cycle")
    lost = slice(poses[17].index, poses[17].index + 45)
    take = without(demo.recording, lost, list(leader.points))
    found = covered(ms.propagate(take, [cycle], dancer=leader.name).segments, len(take))
    assert found[lost.start - 5] and not found[lost].any()


def test_the_stretch_does_not_count_in_the_rebuild_error(demo, gapped):
    def error(take, shift):
        rows = [mark.index for mark in demo.key_poses.marks if not START <= mark.index < STOP]
        rows = sorted([START - 1, STOP + shift, *(row + shift if row >= STOP else row for row in rows)])
        lane = ms.Lane(name="keys", marks=[ms.Mark(row) for row in rows])
        return ms.compare(take, lane, lane)["rebuild_error"].value

    longer = replace(gapped, positions=np.insert(gapped.positions, [START] * 600, np.nan, axis=0))
    assert error(longer, 600) == pytest.approx(error(gapped, 0), rel=0.01)
