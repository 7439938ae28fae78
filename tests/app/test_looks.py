"""What must be seen: ticks, icons, a card's time, the chosen view, and dancers who stand on the floor."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QFileDialog, QListWidget, QListWidgetItem

from mocapsum_app import theme
from mocapsum_app.views.viewer.floor import SOLE_M
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import Lane, Mark
from support.driving import wait_until
from support.pictures import BLUE, ORANGE, hue_mask, pixels
from support.posing import RATE, TIMES, posed, take_of, wave


@pytest.fixture(params=[theme.DARK, theme.LIGHT], ids=["dark", "light"])
def colours(request, qapp):
    theme.apply_theme(request.param)
    yield request.param
    theme.apply_theme(theme.DARK)


def near(picture, colour, within=40):
    return (np.abs(picture[..., :3].astype(int) - QColor(colour).getRgb()[:3]) < within).all(axis=-1)


def test_a_ticked_box_has_a_tick(colours, qtbot):
    box, listed = QCheckBox(checked=True), QListWidget()
    QListWidgetItem(listed).setCheckState(Qt.CheckState.Checked)
    for widget in (box, listed):
        qtbot.addWidget(widget)
        picture = pixels(widget)
        rows, columns = np.nonzero(near(picture, colours.accent, 8))
        inside = picture[rows.min() + 2 : rows.max() - 1, columns.min() + 2 : columns.max() - 1]
        assert 8 < near(inside, colours.on_accent).sum() < 50


def test_the_buttons_of_docks_and_of_the_file_dialog_stand_out(colours, desk):
    dialog = QFileDialog(desk.window, options=QFileDialog.Option.DontUseNativeDialog)
    video = desk.window.workspace.video
    names = ("backButton", "forwardButton", "toParentButton", "listModeButton", "detailModeButton")
    buttons = [dialog.findChild(QAbstractButton, name) for name in names]
    buttons += [
        video.findChild(QAbstractButton, f"qt_dockwidget_{name}button") for name in ("close", "float")
    ]
    for button in buttons:
        icon = button.icon().pixmap(48).toImage()
        ink = [each for x in range(icon.width()) if (each := icon.pixelColor(x, x)).alpha() == 255]
        assert ink
        assert all(abs(each.lightness() - QColor(colours.raised).lightness()) > 80 for each in ink)


def lowest(**movement):
    model = SceneModel(take_of(posed(**movement)))
    return model.poses(np.arange(len(TIMES)))[..., 2].min(axis=1) - SOLE_M


def test_a_dancer_stands_on_a_tilted_cameras_floor_and_still_jumps():
    travel = wave(0, 2, period=12)
    jump = np.where(abs(TIMES - 2) < 0.15, 0.2, 0)
    heights = lowest(travel=travel, rise=0.1 * travel + jump)
    assert np.abs(heights[jump == 0]).max() < 0.02
    assert heights[2 * RATE] == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    "rise", [np.where(TIMES > 6, 0.2, 0), np.maximum(TIMES - 1, 0) / 10], ids=["box", "stairs"]
)
def test_a_real_climb_is_shown(rise):
    heights = lowest(rise=rise)
    np.testing.assert_allclose(heights - heights[0], rise, atol=1e-3)


def test_feet_that_fold_up_in_a_squat_are_no_jump():
    points = posed(rise=wave(0, 0.2, period=12))
    squat = abs(TIMES - 3) < 0.25
    for name, track in points.items():
        track[squat, 2] += 0.15 if "Ankle" in name or "Toe" in name else -0.2
    pose = SceneModel(take_of(points)).poses(3 * RATE)
    assert pose[:, 2].min() == pytest.approx(SOLE_M, abs=0.02)


def first_card(cards):
    wait_until(lambda: bool(cards.grab()) and cards.thumbnails.complete)
    card = cards.card_rect(0)
    return pixels(cards.viewport())[card.top() + 4 : card.bottom(), card.left() + 1 : card.right()]


def show_mark(desk, label=""):
    lane = Lane(name="Trial", marks=[Mark(600, label=label)])
    desk.session.edit(InsertLane(lane))
    desk.session.selection.set_lane(lane)
    return lane.marks[0]


def test_a_long_label_leaves_a_card_its_time(desk):
    mark = show_mark(desk, "cross body lead with an inside turn")
    desk.do("storyboard_page")
    for cards in (desk.window.workspace.strip, desk.window.workspace.page.content.grid):
        assert cards.caption(mark, 90)[-1][1] == "0:05.0"


def test_thumbnails_follow_the_chosen_view_and_dancers(desk):
    show_mark(desk)
    strip = desk.window.workspace.strip
    sizes = {}
    for view in ("front", "side", "top"):
        desk.do(f"view_{view}")
        picture = first_card(strip)
        sizes[view] = np.ptp(np.nonzero(hue_mask(picture, BLUE) | hue_mask(picture, ORANGE)), axis=1)
    assert sizes["side"][1] < 0.7 * sizes["front"][1]
    assert sizes["top"][0] < 0.7 * sizes["front"][0]
    desk.window.workspace.stage.set_dancer_hidden("Follower", True)
    picture = first_card(strip)
    assert hue_mask(picture, BLUE).any()
    assert not hue_mask(picture, ORANGE).any()


def test_beside_another_performance_only_that_one_is_blue(desk):
    show_mark(desk)
    strip = desk.window.workspace.strip
    desk.do("align_dancer")
    desk.settle()
    assert not hue_mask(first_card(strip), BLUE).any()
    desk.do("close_alignment")
    assert hue_mask(first_card(strip), BLUE).any()
