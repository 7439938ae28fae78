"""Footfall marks as contacts and weight, and kept apart from key frames."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core import Lane, Mark
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.rhythm.contacts import Footing, contacts_of, is_footfall_lane
from mocapsum_core.study.experts import expert_lanes
from support.stepping import RATE, STANDING, load_points, stepping
from support.studies import add_lanes, marks_lane, write_take


def left(*rows, dancer=""):
    """Strikes, and foot-offs as negative rows."""
    labels = ["Left Foot Strike" if row > 0 else "Left Foot Off" for row in rows]
    return [Mark(abs(row), label=label, dancer=dancer) for row, label in zip(rows, labels, strict=True)]


@pytest.mark.parametrize(
    ("rows", "spans"),
    [
        ((10, -20, 30, -40), [(10, 20), (30, 40)]),
        ((-5, 30), [(0, 5), (30, 100)]),
        ((10, 30, -40), [(10, 30), (30, 40)]),
        ((10, -20, -40), [(10, 20)]),
    ],
    ids=["whole", "down at the ends", "no foot-off", "no strike"],
)
def test_marks_pair_into_contacts(rows, spans):
    contacts = contacts_of([Mark(15, label="Clap"), *left(*rows)], 100)
    assert [(contact.start, contact.stop) for contact in contacts] == spans


def test_dancers_keep_their_own_contacts():
    contacts = contacts_of([*left(10, -30, dancer="A"), *left(20, -40, dancer="B")], 100)
    assert [contact[:4] for contact in contacts] == [("A", "left", 10, 30), ("B", "left", 20, 40)]


def test_a_lane_of_mostly_foot_events_holds_footfalls():
    assert is_footfall_lane(Lane(name="Events", marks=[*left(10, -20), Mark(5, label="Start")]))
    assert not is_footfall_lane(Lane(name="Mine", marks=[*left(10), Mark(5), Mark(6)]))
    assert not is_footfall_lane(Lane(name="Empty"))


def test_the_weight_is_on_the_foot_that_is_down(tmp_path):
    take = load_points(tmp_path, stepping((0, 0)))
    contacts = contacts_of(ms.footfalls(take).marks, len(take))
    motion = describe_motion(take)
    supports = [Footing(contacts, "Dancer").support(motion, int(time * RATE)) for time in (0.2, 0.8, 1.3)]
    assert supports == ["both", "right", "left"]


@pytest.mark.parametrize("marks", [left(1), []], ids=["one step", "no step"])
def test_with_both_feet_down_the_weight_follows_the_trunk(tmp_path, marks):
    sway = 0.1 * np.sin(2 * np.pi * np.arange(4 * RATE) / (4 * RATE))[:, None] * (0, 1, 0)
    take = load_points(tmp_path, {name: place + sway * (place[2] > 0.4) for name, place in STANDING.items()})
    motion = describe_motion(take)
    # A foot that never moves has no marks.
    contacts = contacts_of(marks, len(take))
    supports = [Footing(contacts, "Dancer").support(motion, second * RATE) for second in (1, 2, 3)]
    assert supports == ["left", "both", "right"]


def test_footfalls_are_no_annotators_key_frames_unless_they_are_all_there_is(tmp_path):
    path = tmp_path / "dance.npz"
    write_take(path)
    add_lanes(path, Lane(name="Events", marks=left(10, -20)))
    assert [lane.name for lane in expert_lanes(ms.open_take(path))] == ["Events"]
    add_lanes(path, marks_lane(5, 50, author="Anna"))
    assert [lane.name for lane in expert_lanes(ms.open_take(path))] == ["Anna"]


def test_exported_key_poses_leave_out_footfalls(tmp_path):
    take = load_points(tmp_path, stepping((0, 0)))
    lanes = [marks_lane(5, 50), ms.footfalls(take).to_lane()]
    warnings = []
    ms.export(take, lanes, tmp_path / "poses.trc", warn=warnings.append)
    assert len(ms.load(tmp_path / "poses.trc")) == 2
    assert any("“Footfalls” are left out" in warning for warning in warnings)
