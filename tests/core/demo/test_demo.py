import numpy as np
import pytest

from mocapsum_core import Mark, MocapError, open_take
from mocapsum_core.demo.dance import VOCABULARY, make_demo
from mocapsum_core.demo.install import install_demo
from mocapsum_core.project.model import Lane
from support.dances import SIX_STEPS, demo, rows_of


def joint(take, name):
    return take.positions[:, take.point_names.index(name)]


def test_bones_keep_their_length_and_hands_stay_joined():
    take = demo(occlusion=False).recording
    ends = np.array(take.body.bones)
    lengths = np.linalg.norm(take.positions[:, ends[:, 0]] - take.positions[:, ends[:, 1]], axis=2)
    assert lengths.std(0).max() < 0.0015
    assert (
        np.linalg.norm(joint(take, "Leader:HandLeft") - joint(take, "Follower:HandRight"), axis=1).max()
        < 0.06
    )


@pytest.mark.parametrize("dancer", ["Leader", "Follower"])
def test_a_foot_is_always_down_and_never_slides(dancer):
    take = demo(occlusion=False).recording
    ankles = np.stack([joint(take, f"{dancer}:Ankle{side}") for side in ("Left", "Right")])
    down = ankles[..., 2] < np.median(ankles[..., 2]) + 0.003
    assert down.any(0).mean() > 0.99
    moved = np.linalg.norm(ankles[:, 6:, :2] - ankles[:, :-6, :2], axis=2)
    assert moved[down[:, 6:] & down[:, :-6]].max() < 0.01
    assert take.positions[..., 2].min() > 0


def test_the_lanes_tell_what_the_dancers_do():
    dance = demo(occlusion=False)
    take, poses = dance.recording, dance.key_poses.marks
    assert tuple(mark.label for mark in poses[:6]) == SIX_STEPS
    assert {mark.label for mark in poses} == {label.code for label in VOCABULARY}
    for label, side in (("LLU", "Left"), ("RLU", "Right")):
        assert joint(take, f"Leader:Ankle{side}")[rows_of(poses, label), 2].min() > 0.25
    assert all(
        step.start <= mark.index < step.stop for step, mark in zip(dance.steps.segments, poses, strict=True)
    )
    assert [figure.label for figure in dance.figures.segments[:3]] == ["Sirtos", "To the centre", "Sirtos"]
    assert sum(figure.stop - figure.start for figure in dance.figures.segments) == len(take)
    beats = np.diff(rows_of(poses))
    assert beats.max() > 1.15 * beats.min()


def test_the_seed_decides_everything_and_some_points_are_hidden():
    first, again, other = (make_demo(10, seed=seed).recording for seed in (1, 1, 2))
    assert first.content_hash == again.content_hash != other.content_hash
    assert 0 < np.isnan(first.positions).mean() < 0.01


def test_any_length_of_two_frames_or_more_will_do():
    assert len(make_demo(0.1, 30).recording) == 3
    with pytest.raises(MocapError, match="two frames"):
        make_demo(0)


def test_the_installed_demo_opens_with_its_body_and_lanes(home):
    path = install_demo()
    take, made = open_take(path), demo().recording
    assert path.is_relative_to(home)
    assert take.recording.content_hash == made.content_hash
    assert [dancer.name for dancer in take.recording.body.dancers] == ["Leader", "Follower"]
    assert set(map(frozenset, take.recording.body.bones)) == set(map(frozenset, made.body.bones))
    assert [lane.author for lane in take.project.lanes] == ["synthetic"] * 3
    assert not take.notices


def test_installing_again_keeps_the_users_marks(tmp_path):
    take = open_take(install_demo(tmp_path))
    take.project.lanes.append(Lane(name="Mine", marks=[Mark(7)]))
    take.save()
    (tmp_path / "dance.npz").unlink()
    assert open_take(install_demo(tmp_path)).project.lane_named("Mine").marks[0].index == 7
