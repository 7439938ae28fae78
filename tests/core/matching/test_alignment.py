"""Aligning the demo with itself, retimed in known ways."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.matching.alignment import path
from mocapsum_core.matching.alignment.pins import pinning_marks
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.util.smoothing import smooth
from support.dances import channels, demo, turned
from support.performances import RATE, as_markers, improvisation, mirrored, retimed, uneven


def errors(alignment, rows):
    """For each of our rows that is matched: how far its counterpart's true row is from it."""
    matched = np.flatnonzero(np.isfinite(alignment.to_positions))
    return np.abs(np.interp(alignment.to_positions[matched], np.arange(len(rows)), rows) - matched)


def share_matched(alignment, start=0, stop=None):
    return np.isfinite(alignment.to_positions[start:stop]).mean()


@pytest.fixture(scope="module")
def teacher():
    return improvisation()


def test_a_copy_maps_each_row_to_itself(teacher):
    alignment = ms.align(teacher, replace(teacher))
    assert np.array_equal(np.rint(alignment.to_positions), np.arange(len(teacher)))
    assert alignment.similarity > 0.99
    assert not alignment.warnings


@pytest.mark.parametrize("tempo", [0.45, 0.8, 1.4, 2.2])
def test_follows_an_uneven_tempo_through_facing_size_and_rate(teacher, tempo):
    rows = np.repeat(uneven(len(teacher), tempo), 2)
    student = turned(retimed(teacher, rows, rate=2 * RATE), 2.0)
    alignment = ms.align(teacher, replace(student, positions=0.8 * student.positions))
    assert share_matched(alignment) > 0.97
    assert np.quantile(errors(alignment, rows), 0.95) < 0.1 * RATE
    assert not alignment.mirrored


def test_finds_a_mirror_image_unless_told_not_to(teacher):
    rows = uneven(len(teacher))
    student = mirrored(retimed(teacher, rows))
    alignment = ms.align(teacher, student)
    assert alignment.mirrored
    assert np.quantile(errors(alignment, rows), 0.95) < 2
    assert not ms.align(teacher, student, mirrored=False).is_same_dance


def test_another_marker_set(teacher):
    rows = uneven(len(teacher))
    student = as_markers(retimed(teacher, rows))
    alignment = ms.align(teacher, student)
    assert share_matched(alignment) > 0.97
    assert np.quantile(errors(alignment, rows), 0.95) < 2


def test_a_part_has_a_counterpart_and_the_rest_has_none(teacher):
    rows = np.arange(240, 480, 0.9)
    alignment = ms.align(teacher, retimed(teacher, rows))
    assert share_matched(alignment, 245, 475) == 1
    assert share_matched(alignment, 0, 230) == share_matched(alignment, 490) == 0
    assert errors(alignment, rows).max() < 2


def test_takes_that_only_overlap():
    whole = improvisation(60)
    alignment = ms.align(retimed(whole, np.arange(1200.0)), retimed(whole, np.arange(600.0, 1800)))
    assert share_matched(alignment, 0, 570) == 0
    assert np.abs(alignment.to_positions[620:1190] - np.arange(20, 590)).max() < 2


def test_a_student_who_starts_late_and_waits_in_the_middle(teacher):
    rows = np.r_[np.zeros(90), np.arange(300), np.full(150, 300), np.arange(300, len(teacher))]
    alignment = ms.align(teacher, retimed(teacher, rows))
    assert share_matched(alignment) > 0.97
    assert np.quantile(errors(alignment, rows), 0.97) < 2
    assert share_matched(alignment.reversed(), 420, 510) == 0


def test_a_brief_mistake_stays_matched(teacher):
    positions = teacher.positions.copy()
    positions[300:390] = improvisation(seed=5).positions[300:390]
    alignment = ms.align(teacher, replace(teacher, positions=positions))
    assert share_matched(alignment) == 1


def test_another_dance_is_called_so_but_pins_align_it(teacher):
    other = improvisation(seed=1)
    alignment = ms.align(teacher, other)
    assert not alignment.is_same_dance
    assert share_matched(alignment) == 0
    assert "not look like the same dance" in alignment.warnings[0]
    pinned = ms.align(teacher, other, pins=[(100, 150), (400, 420)])
    assert (pinned.to_index(100), pinned.to_index(400)) == (150, 420)
    assert share_matched(pinned, 100, 400) > 0.5
    assert "only as good as its pins" in pinned.warnings[0]


def test_standing_still_is_no_dance(teacher):
    still = retimed(teacher, np.zeros(200))
    assert not ms.align(teacher, still).is_same_dance
    assert not ms.align(still, teacher).is_same_dance


def test_a_shared_mark_chooses_the_repetition(teacher):
    once = retimed(teacher, np.arange(180.0))
    thrice = retimed(teacher, np.tile(np.arange(180.0), 3))
    for repetition in range(3):
        marks = {"marks": [Mark(90, label="Turn")], "to_marks": [Mark(180 * repetition + 90, label="turn")]}
        alignment = ms.align(once, thrice, **marks)
        assert alignment.pins == ((90, 180 * repetition + 90),)
        assert abs(alignment.to_index(40) - (180 * repetition + 40)) <= 1


@pytest.mark.parametrize("by", ["pins", "marks"])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_pins_choose_the_side_of_a_symmetrical_movement(teacher, by, is_mirrored):
    """Each second is the mirror image of the one before, as in a walk."""
    step = retimed(teacher, np.arange(60.0, 90))
    cycles = np.tile(np.concatenate([step.positions, mirrored(step).positions]), (6, 1, 1))
    walk = replace(step, positions=smooth(cycles, 2).astype(np.float32))
    other = mirrored(walk) if is_mirrored else replace(walk)
    marks = [Mark(165, label="Clap")]
    pinning = {"pins": [(165, 165)]} if by == "pins" else {"marks": marks, "to_marks": marks}
    # The middle of the walk has a counterpart throughout, whichever side is chosen.
    alignment = ms.align(walk, other, rows=(60, 270), **pinning)
    assert alignment.mirrored == is_mirrored
    assert [alignment.to_index(row) for row in (100, 230)] == pytest.approx([100, 230], abs=1)


def test_only_what_a_person_marked_pins():
    own = Lane(name="Mine", marks=[Mark(1, label="a")])
    found = Lane(name="Found", role="computed", marks=[Mark(2, label="a", origin="computed")])
    assert pinning_marks(Project(lanes=[own, found])) == own.marks


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 719), min_size=2, max_size=8, unique=True), st.randoms(use_true_random=False))
def test_the_map_meets_any_pins_and_never_runs_backwards(teacher, rows, random):
    pins = list(zip(sorted(rows), sorted(random.sample(range(len(teacher)), len(rows))), strict=True))
    alignment = ms.align(teacher, replace(teacher), pins=pins, mirrored=False)
    assert [(row, alignment.to_index(row)) for row, _ in pins] == pins
    positions = alignment.to_positions[np.isfinite(alignment.to_positions)]
    assert (np.diff(positions) >= 0).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pins": [(10, 50), (20, 40)]}, "not in the same order"),
        ({"pins": [(10, 5000)]}, "lies outside"),
        ({"rows": (5, 8)}, "too little"),
        ({"to_rows": (0, 5000)}, "not a range"),
        ({"dancer": "Nobody"}, "no dancer"),
    ],
)
def test_refusals(teacher, settings, message):
    with pytest.raises(ms.MocapError, match=message):
        ms.align(teacher, teacher, **settings)


def test_two_dancers_and_two_repetitions_of_one_take():
    made = demo(30, RATE)
    take = made.recording
    with pytest.raises(ms.MocapError, match="Say what to align with"):
        ms.align(take)
    first, second = (dancer.name for dancer in take.body.dancers)
    partners = ms.align(take, dancer=first, to_dancer=second, marks=made.key_poses.marks)
    assert partners.pins == ()
    assert np.nanmedian(np.abs(partners.to_positions - np.arange(len(take)))) < 4
    beats = [mark.index for mark in made.key_poses.marks]
    repetitions = ms.align(take, rows=(beats[0], beats[6]), to_rows=(beats[6], beats[12]))
    assert abs(repetitions.to_index(beats[3]) - beats[9]) <= 2
    assert repetitions.to_index(beats[8]) is None


def test_plain_features():
    values = smooth(np.random.default_rng(0).standard_normal((600, 10)), 5)
    rows = uneven(600)
    alignment = ms.align(channels(values), channels(values[np.rint(rows).astype(int)]))
    assert share_matched(alignment) > 0.95
    assert np.quantile(errors(alignment, rows), 0.95) < 2


def test_frames_that_were_not_captured_have_no_counterpart(teacher):
    positions = teacher.positions.copy()
    positions[300:420] = np.nan
    alignment = ms.align(teacher, replace(teacher, positions=positions))
    assert share_matched(alignment, 330, 390) == 0
    assert abs(alignment.to_index(600) - 600) <= 1
    assert share_matched(alignment.reversed(), 300, 420) == 0
    with pytest.raises(ms.MocapError, match="has no dancer"):
        ms.align(teacher, replace(teacher, positions=positions), pins=[(350, 350)])


def test_a_long_take_is_aligned_coarsely_first(monkeypatch):
    monkeypatch.setattr(path, "MOST_CELLS", 20_000)
    take = improvisation(60)
    rows = uneven(len(take))
    alignment = ms.align(take, retimed(take, rows))
    assert share_matched(alignment) > 0.97
    assert np.quantile(errors(alignment, rows), 0.95) < 2


def test_carrying_marks_and_segments(teacher):
    alignment = ms.align(teacher, retimed(teacher, np.arange(100, 500, 0.5)))
    marks = alignment.carry(Lane(name="Mine", marks=[Mark(20), Mark(200, label="Turn", author="T")])).marks
    assert [(mark.label, mark.origin, mark.author) for mark in marks] == [("Turn", "computed", "")]
    assert abs(marks[0].index - 200) <= 2
    figures = Lane(name="Figures", kind="segments", segments=[Segment(150, 250), Segment(250, 300)])
    first, second = alignment.carry(figures).segments
    assert first.stop == second.start
    assert np.allclose([first.start, first.stop, second.stop], [100, 300, 400], atol=2)


def test_carrying_to_a_mirror_image_exchanges_the_sides(teacher):
    alignment = ms.align(teacher, mirrored(teacher))
    labels = ["Left Foot Strike", "turn_right", "Upright", "Cleft"]
    marks = [Mark(100 * place, label=label) for place, label in enumerate(labels, 1)]
    carried = alignment.carry(Lane(name="Mine", marks=marks)).marks
    assert [mark.label for mark in carried] == ["Right Foot Strike", "turn_left", "Upright", "Cleft"]
    figures = [Segment(0, 90, label="A"), Segment(90, 180, label="A", mirrored=True)]
    carried = alignment.carry(Lane(name="Figures", kind="segments", segments=figures)).segments
    assert [segment.caption for segment in carried] == ["A mirrored", "A"]


def test_a_figure_that_is_partly_carried_has_fewer_repeats(teacher):
    alignment = ms.align(teacher, retimed(teacher, np.arange(300.0)))
    lane = Lane(name="Figures", kind="segments", segments=[Segment(0, 400, repeats=4), Segment(400, 2000)])
    assert [(each.stop, each.repeats) for each in alignment.carry(lane).segments] == [(300, 3)]


def test_a_label_that_names_a_side_does_not_pin_a_mirror_image(teacher):
    marks = [Mark(100, label="Left step"), Mark(130, label="Right step"), Mark(400, label="Clap")]
    to_marks = [Mark(100, label="Right step"), Mark(130, label="Left step"), Mark(400, label="Clap")]
    assert ms.align(teacher, mirrored(teacher), marks=marks, to_marks=to_marks).pins == ((400, 400),)


def test_a_range_is_not_aligned_with_itself(teacher):
    with pytest.raises(ms.MocapError, match="Say what to align with"):
        ms.align(teacher, rows=(100, 300))


def test_the_table_has_a_row_for_each_frame(teacher):
    student = replace(retimed(teacher, np.arange(100.0, 500)), first_frame=7)
    records = ms.align(teacher, student).table().records()
    assert len(records) == len(teacher)
    assert records[0]["to_index"] is None
    assert (records[130]["to_index"], records[130]["to_frame"], records[130]["to_time_s"]) == (30, 37, 1.0)
