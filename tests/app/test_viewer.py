import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox
from shiboken6 import Shiboken

from mocapsum_app import theme
from mocapsum_app.views.viewer import renderer, solids
from mocapsum_app.views.viewer.layout_dialog import LayoutDialog
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_app.widgets import asking
from mocapsum_core.body.heading import upright, upright_matrix
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.features.rebuild import between_keys
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.layout import apply_layout, remembered_layout
from mocapsum_core.readers.loading import read_take
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import silent
from support.annotated import couple_without
from support.pictures import BLUE, ORANGE, centre_of, differing, hue_mask, pixels, show_recording

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@pytest.fixture
def stage(session, qtbot):
    stage = Stage(session)
    qtbot.addWidget(stage)
    stage.resize(720, 420)
    stage.show()
    return stage


def on_screen(view, name):
    names = (view.model if hasattr(view, "model") else view._model).recording.point_names
    return QPointF(*view.on_screen(view.named_points())[names.index(name)]).toPoint()


def figure(stage):
    picture = pixels(stage)
    return hue_mask(picture, BLUE) | hue_mask(picture, ORANGE)


def assert_framed(mask, least_height):
    rows = np.flatnonzero(mask.any(1))
    assert np.ptp(rows) > least_height * len(mask)
    assert not (mask[[0, -1]].any() or mask[:, [0, -1]].any())


def drag(qtbot, view, button, step):
    start = QPoint(300, 200)
    qtbot.mousePress(view, button, pos=start)
    qtbot.mouseMove(view, start + step)
    qtbot.mouseRelease(view, button, pos=start + step)


def test_both_dancers_are_drawn_solid_and_move(stage, session):
    first = pixels(stage)
    assert min(hue_mask(first, BLUE).sum(), hue_mask(first, ORANGE).sum()) > 2500
    session.playback.seek(900)
    assert differing(first, pixels(stage)) > 4000
    session.playback.seek(0)
    assert differing(first, pixels(stage)) == 0


@pytest.mark.parametrize("follow", [False, True])
def test_the_dancers_stay_in_the_picture(stage, session, follow):
    stage.set_option("follow", follow)
    for row in range(0, len(session.recording), 601):
        session.playback.seek(row)
        assert_framed(figure(stage), 0.55 if follow else 0.25)


def test_the_figure_is_upright_and_its_left_is_paler(stage):
    stage.set_view("front")
    head, left, right = (
        on_screen(stage.figures, f"Leader:{name}") for name in ("Head", "KneeLeft", "KneeRight")
    )
    assert head.y() < left.y() - 80
    image = stage.picture()
    assert image.pixelColor(left).lightness() > image.pixelColor(right).lightness() + 40


@pytest.mark.parametrize("up", ["+Y", "-X"])
def test_the_files_axes_and_origin_do_not_change_the_picture(stage, session, qtbot, up):
    expected, take = figure(stage), session.recording
    moved = upright(take.positions, take.up_axis) @ upright_matrix(up) + np.float32([3, -2, 5])
    show_recording(qtbot, session, replace(take, positions=moved, up_axis=up))
    assert (figure(stage) != expected).sum() < 0.03 * expected.sum()


def test_mouse_and_keys_orbit_pan_and_zoom(stage, qtbot):
    view, start = stage.figures, figure(stage)
    drag(qtbot, view, RIGHT, QPoint(-60, 0))
    assert centre_of(figure(stage))[0] - centre_of(start)[0] == pytest.approx(-60, abs=12)
    qtbot.mouseDClick(view, LEFT)
    assert (figure(stage) == start).all()
    drag(qtbot, view, LEFT, QPoint(90, 0))
    assert (figure(stage) != start).sum() > start.sum() / 2
    stage.set_view("reset")
    wheel = QWheelEvent(
        QPointF(), QPointF(), QPoint(), QPoint(0, -480), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(view, wheel)
    small = figure(stage).sum()
    assert small < start.sum() / 2
    qtbot.keyClick(view, Qt.Key.Key_PageUp, Qt.ControlModifier | Qt.ShiftModifier)
    assert figure(stage).sum() > 1.2 * small
    before = pixels(stage)
    qtbot.keyClick(view, Qt.Key.Key_Left, Qt.ControlModifier | Qt.ShiftModifier)
    assert differing(before, pixels(stage)) > 500


def test_the_top_view_looks_down(stage):
    stage.set_view("top")
    head, hips = (on_screen(stage.figures, f"Leader:{name}") for name in ("Head", "SpineBase"))
    assert (head - hips).manhattanLength() < 45


def test_a_hidden_dancer_is_not_drawn(stage):
    stage.set_dancer_hidden("Follower", True)
    assert hue_mask(pixels(stage), ORANGE).sum() == 0 < hue_mask(pixels(stage), BLUE).sum()
    stage.set_dancer_hidden("Follower", False)
    assert hue_mask(pixels(stage), ORANGE).sum() > 2500


@pytest.mark.parametrize("option", ["trails", "onion_skin"])
def test_options_add_to_the_picture_and_go_again(stage, session, option):
    session.playback.seek(270)
    plain = pixels(stage)
    stage.set_option(option, True)
    assert differing(plain, pixels(stage)) > 80
    stage.set_option(option, False)
    assert differing(plain, pixels(stage)) == 0


def test_the_compared_pose_shows_where_poses_differ(stage, session):
    marks = session.project.lane_named("Synthetic key poses").marks
    session.playback.seek(marks[0].index)
    plain, changes = pixels(stage), []
    for mark in (marks[0], marks[3]):
        session.overlays.set_compared_index(mark.index)
        changes.append(differing(plain[:-40], pixels(stage)[:-40]))
    assert changes[1] > 400 + 3 * changes[0]


def test_the_summary_stands_beside_the_original(stage, session):
    session.overlays.set_summary_keys([100, 2000])
    for row in (100, 1000):
        session.playback.seek(row)
        mask = figure(stage)
        assert min(mask[:, :360].sum(), mask[:, 360:].sum()) > 0.35 * mask.sum()
    model = stage.figures.model
    assert model.rebuilt_pose([100, 2000], 100) == pytest.approx(model.poses(100), abs=1e-5)


def test_rebuilding_is_linear_between_keys_and_the_ends():
    values = np.arange(11.0)[:, None] ** 2
    assert between_keys(values, [4, 99], np.array([0, 2, 4, 7, 10])).ravel() == pytest.approx(
        [0, 8, 16, 58, 100]
    )


def test_a_filled_point_looks_different_and_says_so(stage, session, qtbot):
    take = session.recording
    knee = take.point_names.index("Follower:KneeLeft")
    row = int(np.flatnonzero(~session.cleaning.cleaned.altered.any(1))[300])
    session.playback.seek(row)
    measured, positions = pixels(stage), take.positions.copy()
    positions[row, knee] = np.nan
    show_recording(qtbot, session, replace(take, positions=positions))
    session.playback.seek(row)
    assert differing(measured, pixels(stage)) > 150
    filled = pixels(stage)
    qtbot.mouseMove(stage.figures, on_screen(stage.figures, "Follower:KneeLeft"))
    qtbot.waitUntil(lambda: stage.figures.hovered == knee)
    assert stage.figures.describe(knee) == "Follower:KneeLeft (filled or mended)"
    assert differing(filled, pixels(stage)) > 500


def test_props_and_unlabelled_points_have_no_dancers_colour(stage, session, qtbot):
    leader, follower = session.recording.body.dancers
    brightness = []
    for props in ((follower,), ()):
        body = replace(session.recording.body, dancers=(leader,), props=props)
        show_recording(qtbot, session, replace(session.recording, body=body))
        stage.set_option("follow", True)
        assert not hue_mask(pixels(stage), ORANGE).any()
        brightness.append(stage.picture().pixelColor(on_screen(stage.figures, "Follower:Head")).lightness())
    assert brightness[0] > brightness[1] > stage.picture().pixelColor(2, 2).lightness() + 10


def test_it_follows_the_theme(stage):
    try:
        theme.apply_theme(theme.LIGHT)
        assert stage.picture().pixelColor(2, 2).name() == theme.LIGHT.stage
    finally:
        theme.apply_theme(theme.DARK)
    assert stage.picture().pixelColor(2, 2).name() == theme.DARK.stage


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("frames", "points", "fill"), [(1, 1, 0.0), (3, 5, 0.0), (50, 4, np.nan), (2, 42, 1.0)]
)
def test_degenerate_takes_are_shown_without_an_error(stage, session, frames, points, fill):
    body = session.recording.body if points == 42 else Body(dancers=(Subject("A", tuple(range(points))),))
    positions = np.full((frames, points, 3), fill, np.float32)
    session.take.recording = Recording(30, positions, tuple(map(str, range(points))), body)
    session.cleaning.cleaned = None
    session.playback.reset(session.recording.clock)
    session.take_changed.emit()
    for option in ("follow", "trails", "onion_skin"):
        stage.set_option(option, True)
    session.overlays.set_compared_index(0)
    session.overlays.set_summary_keys([0])
    assert np.isfinite(stage.figures.camera.eye()).all()
    assert figure(stage).any() == (fill == fill)


def test_features_are_curves_that_slide(stage, session, qtbot):
    waves = np.sin(np.arange(600)[:, None] / (9, 14, 20))
    waves[200:220] = np.nan
    show_recording(
        qtbot, session, Recording(30, np.zeros((600, 0, 3)), features=waves, feature_names=("a", "b", "c"))
    )
    session.playback.seek(150)
    first = pixels(stage)
    assert hue_mask(first, ORANGE).sum() > 400
    session.playback.seek(160)
    assert differing(first, pixels(stage)) > 2000


def test_silhouettes_are_pictures(stage, session, qtbot):
    images = np.zeros((40, 30, 40), bool)
    for row in range(40):
        images[row, 10:20, row // 2 : row // 2 + 8] = True
    show_recording(qtbot, session, Recording(25, np.zeros((40, 0, 3)), images=images))
    first = centre_of(figure(stage))
    session.playback.seek(39)
    assert centre_of(figure(stage)) - first == pytest.approx([19 * 396 / 30, 0], abs=3)


@pytest.mark.parametrize("lacking", ["context", "library", "shared library", "shader"])
def test_without_opengl_it_says_what_to_do(session, qtbot, monkeypatch, lacking):
    if lacking == "context":
        monkeypatch.setattr(renderer.QOpenGLContext, "create", lambda self: False)
    elif lacking == "library":
        monkeypatch.setitem(sys.modules, renderer.__name__, None)
    elif lacking == "shared library":
        monkeypatch.setattr(renderer.platform, "GetCurrentContext", lambda: None)
    else:
        monkeypatch.setattr(renderer.shaders, "GRID_VERTEX", "#version 990")
    stage = Stage(session)
    qtbot.addWidget(stage)
    stage.show()
    session.playback.seek(50)
    assert not figure(stage).any()
    assert stage.figures.lacks_opengl
    assert (pixels(stage).min(2) > 100).sum() > 500


@pytest.mark.parametrize("name", ["markers/135_02.c3d", "salsa/salsa01_a.bvh", "actions/86_01.amc"])
def test_real_takes_get_a_torso_and_thick_limbs(shared_data, name):
    model = SceneModel(read_take([shared_data / name], LoadOptions(), silent))
    table = model.figures(model.poses(200))
    assert table[:, solids.THIN].any(1).sum() == 2
    lengths = np.linalg.norm(table[:, solids.END] - table[:, solids.START], axis=1)
    assert (table[lengths > 0.15, solids.START_RADIUS] > 0.02).sum() >= 8


@pytest.fixture
def dialog(session, qtbot):
    dialog = LayoutDialog(session)
    qtbot.addWidget(dialog)
    dialog.show()
    qtbot.waitExposed(dialog)
    return dialog


def pick(qtbot, dialog, *names):
    for name in names:
        qtbot.mouseClick(dialog.view, LEFT, pos=on_screen(dialog.view, name))


def accept(qtbot, dialog):
    qtbot.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)


def test_bones_are_added_and_removed_on_the_picture(dialog, session, qtbot):
    before = pixels(dialog.view)
    pick(qtbot, dialog, "Leader:Head", "Leader:ElbowRight")
    qtbot.mouseClick(dialog.join, LEFT)
    assert differing(before, pixels(dialog.view)) > 100
    pick(qtbot, dialog, "Follower:Head")
    qtbot.mouseClick(dialog.part, LEFT)
    pick(qtbot, dialog, "Follower:SpineMid")
    qtbot.mouseClick(dialog.part, LEFT)
    qtbot.mouseClick(dialog.undo, LEFT)
    assert session.project.options.layout is None
    with qtbot.waitSignal(session.options_changed):
        accept(qtbot, dialog)
    bones = session.project.options.layout.bones
    assert ("Leader:Head", "Leader:ElbowRight") in bones
    assert len(bones) == len(session.recording.body.bones)
    assert all("Follower:Head" not in bone for bone in bones)
    assert remembered_layout(session.recording.point_names) is None
    session.undo()
    assert session.project.options.layout is None


def test_a_subject_is_corrected_and_kept_for_the_next_take(dialog, session, qtbot, monkeypatch):
    monkeypatch.setattr(asking, "text", lambda *_: "Stand: <b>1</b>")
    pick(qtbot, dialog, "Follower:Head")
    qtbot.mouseClick(dialog.spread, LEFT)
    qtbot.keyClicks(dialog.owner, "A")
    assert [each.name for each in dialog.body.dancers] == ["Leader", "Stand: <b>1</b>"]
    qtbot.keyClick(dialog.keep, Qt.Key.Key_Space)
    accept(qtbot, dialog)
    body = apply_layout(session.recording, remembered_layout(session.recording.point_names)).body
    assert body.dancers[1] == Subject("Stand: <b>1</b>", session.recording.body.dancers[1].points)


def test_a_layout_without_a_dancer_cannot_be_accepted(dialog, qtbot):
    qtbot.keyClick(dialog.points, Qt.Key.Key_A, Qt.ControlModifier)
    qtbot.keyClick(dialog.owner, Qt.Key.Key_End)
    assert not dialog.body.dancers
    assert not dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled()


def test_views_keep_their_own_contexts_when_another_closes(stage, session):
    expected = pixels(stage)
    other = Stage(session)
    assert figure(other).any()
    Shiboken.delete(other)
    stage.figures.redraw()
    assert differing(expected, pixels(stage)) == 0


def test_no_copy_of_a_dancer_who_was_not_captured_looks_measured(stage, session, qtbot):
    show_recording(qtbot, session, couple_without("Follower:"))
    stage.set_dancer_hidden("Leader", True)
    for option in ("trails", "onion_skin"):
        stage.set_option(option, True)
    session.overlays.set_summary_keys([310])
    session.overlays.set_compared_index(320)
    session.playback.seek(300)
    scene = stage.figures.scene()
    assert len(scene.translucent) == 5
    assert all(table[:, solids.STRIPED].all() for table in (scene.solid, *scene.translucent))
    assert np.isnan(scene.faint).any(axis=1).all()
    assert "Follower not captured" in stage.figures.notes()


def test_a_curve_breaks_off_where_nothing_was_captured(stage, session, qtbot):
    features = np.sin(np.arange(600, dtype=np.float32) / 20)[:, None]
    features[200:400] = np.nan
    show_recording(qtbot, session, Recording(120, np.empty((600, 0, 3)), features=features))
    session.playback.seek(300)
    picture = pixels(stage)
    inked_columns = (picture != picture[0, 0]).any(axis=(0, 2))
    assert inked_columns[200:300].all()
    assert not inked_columns[340:390].any()


def test_stripes_show_on_the_lighter_side_too(stage, session, qtbot):
    show_recording(qtbot, session, couple_without("Follower:KneeLeft"))
    session.playback.seek(300)
    shin = (
        on_screen(stage.figures, "Follower:KneeLeft") + on_screen(stage.figures, "Follower:AnkleLeft")
    ) / 2
    reds = pixels(stage)[shin.y() - 8 : shin.y() + 8, shin.x(), 0]
    assert np.ptp(reds) > 60
