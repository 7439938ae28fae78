"""The key frames' slider, set by distance, in the real window."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_app.commands.analysing import KEY_FRAMES
from mocapsum_app.views.panels.distance_slider import STOPS_CM
from mocapsum_app.views.viewer.scene_model import SceneModel
from support.driving import Driver, wait_until
from support.playing import played, strays, swaying, write_swaying

LANE = "Animation keys"


@pytest.fixture
def desk(empty_desk, tmp_path):
    write_swaying(tmp_path / "dance.bvh")
    return empty_desk.open(tmp_path / "dance.bvh")


def sliders(desk):
    return desk.window.workspace.analyse.content.sliders


def by_distance(desk):
    sliders(desk).by_distance.click()
    desk.settle()
    return sliders(desk).distance


def keys_within(desk, metres, **settings):
    return ms.summarize(desk.session.recording, within=metres, **settings).indices.tolist()


def shows_the_truth(desk):
    rows = desk.rows(LANE)
    errors = 100 * np.linalg.norm(played(swaying(), rows) - played(swaying()), axis=2)
    truth = f"{len(rows)} key poses\naverage joint {errors.mean():.2f} cm off\nworst joint {errors.max():.2f}"
    wait_until(lambda: sliders(desk).distance.outcome.text().startswith(truth), 10)


def test_a_drag_is_followed_in_one_undo_step_and_survives_a_restart(desk, tmp_path):
    control = by_distance(desk).slider
    assert desk.rows(LANE) == keys_within(desk, 0.03)
    control.setSliderDown(True)
    for stops in ((4, 5, 6), (8,)):
        for centimetres in stops:
            control.setValue(STOPS_CM.index(centimetres))
        desk.settle()
        assert desk.rows(LANE) == keys_within(desk, stops[-1] / 100)
    for centimetres in (10, 12):
        control.setValue(STOPS_CM.index(centimetres))
    control.setSliderDown(False)
    desk.settle()
    assert desk.rows(LANE) == keys_within(desk, 0.12)
    desk.press("Ctrl+Z")
    desk.settle()
    assert (desk.rows(LANE), STOPS_CM[control.value()]) == (keys_within(desk, 0.03), 3)

    sliders(desk).distance.box.setValue(1.7)
    desk.settle()
    desk.press("Ctrl+Q")
    later = Driver().open(tmp_path / "dance.bvh")
    assert sliders(later).distance.isVisible()
    assert sliders(later).distance.box.value() == 1.7
    shows_the_truth(later)
    later.close()


def test_my_marks_are_kept_and_an_edited_lane_is_measured_as_it_is(desk):
    desk.playback.seek(77)
    desk.press("M")
    distance = by_distance(desk)
    distance.keep.click()
    distance.box.setValue(5)
    desk.settle()
    assert desk.rows(LANE) == keys_within(desk, 0.05, keep=[77])
    assert "have changed" not in distance.outcome.text()
    desk.session.selection.select(desk.lane(LANE), desk.lane(LANE).marks[2:4])
    desk.press("Del")
    shows_the_truth(desk)
    assert "have changed" in distance.outcome.text()
    edited = desk.rows(LANE)
    distance.box.setValue(6)
    desk.settle()
    assert (desk.rows(LANE), desk.rows(f"{LANE} 2")) == (edited, keys_within(desk, 0.06, keep=[77]))


def test_a_count_and_a_distance_each_keep_their_lane(desk):
    distance = by_distance(desk)
    desk.window.groups.analysing.start([KEY_FRAMES])
    desk.settle()
    assert desk.rows(LANE) == keys_within(desk, 0.03)
    desk.session.selection.set_lane(desk.lane("Key frames"))
    desk.settle()
    assert sliders(desk).by_count.isChecked()
    assert not distance.isVisible()
    by_distance(desk)
    assert desk.session.selection.lane is desk.lane(LANE)


def test_a_take_without_points_offers_no_distance(desk, tmp_path):
    by_distance(desk)
    np.savez(tmp_path / "angles.npz", features=swaying(), rate=30)
    desk.open(tmp_path / "angles.npz")
    assert not sliders(desk).by_distance.isVisible()
    assert not sliders(desk).distance.isVisible()
    assert "within" not in desk.window.workspace.analyse.content.key_frame_form.form.fields


def test_the_slider_keeps_the_range_of_a_run_from_the_form(desk):
    form = desk.window.workspace.analyse.content.key_frame_form
    desk.playback.set_range((50, 200))
    form.in_range.setChecked(True)
    form.form.fields["within"].setValue(0.005)
    form.run.click()
    desk.settle()
    assert desk.rows(LANE) == keys_within(desk, 0.005, start=50, stop=200)
    by_distance(desk).box.setValue(2)
    desk.settle()
    assert desk.rows(LANE) == keys_within(desk, 0.02, start=50, stop=200)


def test_the_rebuilt_dancer_keeps_the_distance(tmp_path):
    write_swaying(tmp_path / "dance.bvh")
    take = ms.load(tmp_path / "dance.bvh")
    model, keys = SceneModel(take), ms.summarize(take, within=0.05)
    rebuilt = np.array([model.rebuilt_pose(keys.indices.tolist(), row) for row in range(len(take))])
    joints = [point for point in take.rigs[0].joints if point not in take.rigs[0].end_sites]
    worst = strays(rebuilt[:, joints], model.poses(np.arange(len(take)))[:, joints]).max()
    assert worst == pytest.approx(keys.error.worst, abs=1e-4)
