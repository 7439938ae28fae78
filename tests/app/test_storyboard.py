import numpy as np
import pytest
from msgspec import structs
from PySide6.QtCore import Qt

from mocapsum_app.views.storyboard import thumbnails
from mocapsum_app.views.storyboard.page import StoryboardPage
from mocapsum_app.views.storyboard.pair import PosePair
from mocapsum_app.views.storyboard.strip import StoryboardStrip
from mocapsum_core.project.edits import InsertLane, SetLane
from mocapsum_core.project.items import replace_items
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Recording
from support.annotated import couple_without
from support.pictures import BLUE, ORANGE, differing, hue_mask, pixels, show_recording

LEFT = Qt.MouseButton.LeftButton


def shown(qtbot, widget, width, height):
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    qtbot.waitExposed(widget)
    return widget


@pytest.fixture
def poses(session):
    session.selection.set_lane(session.project.lane_named("Synthetic key poses"))
    return session.selection.lane.marks


@pytest.fixture
def strip(session, qtbot):
    return shown(qtbot, StoryboardStrip(session), 800, 110)


@pytest.fixture
def page(session, qtbot):
    return shown(qtbot, StoryboardPage(session), 800, 560)


def add_lane(session, **fields):
    lane = Lane(name="Trial", **fields)
    session.edit(InsertLane(lane), "Add")
    session.selection.set_lane(lane)
    return lane


def painted(qtbot, cards):
    qtbot.waitUntil(lambda: bool(cards.grab()) and cards.thumbnails.complete)
    return pixels(cards.viewport())


def picture_of(qtbot, cards, place):
    card = cards.card_rect(place).adjusted(2, 4, -2, -cards.caption_height() - 1)
    return painted(qtbot, cards)[card.top() : card.bottom(), card.left() : card.right()]


def click(qtbot, cards, place, keys=Qt.NoModifier):
    qtbot.mouseClick(cards.viewport(), LEFT, keys, cards.card_rect(place).center())


def test_each_card_shows_its_own_pose(strip, poses, qtbot):
    standing, lifted = picture_of(qtbot, strip, 0), picture_of(qtbot, strip, 3)
    assert min(hue_mask(standing, BLUE).sum(), hue_mask(standing, ORANGE).sum()) > 200
    assert differing(standing, lifted) > 150


def test_a_click_goes_there_and_selects(strip, poses, session, qtbot):
    click(qtbot, strip, 2)
    assert (session.playback.index, session.selection.items) == (poses[2].index, [poses[2]])
    click(qtbot, strip, 4, Qt.ShiftModifier)
    assert session.selection.items == poses[2:5]
    click(qtbot, strip, 3, Qt.ControlModifier)
    assert session.selection.items == [poses[2], poses[4]]
    qtbot.keyClick(strip, Qt.Key.Key_End)
    assert (session.playback.index, session.selection.items) == (poses[-1].index, poses[-1:])


def test_the_strip_follows_the_playhead(strip, poses, session, qtbot):
    for place in (60, 61, 20, 91):
        session.playback.seek(poses[place].index + 3)
        qtbot.waitUntil(lambda place=place: strip.current == place)
        assert strip.viewport().rect().contains(strip.card_rect(place))


def test_only_standing_items_are_shown_and_edits_arrive(strip, session):
    marks = [Mark(10, confidence=0.9), Mark(20, confidence=0.2), Mark(30, verdict="rejected")]
    lane = add_lane(session, role="suggestions", marks=marks, threshold=0.5)
    assert strip.items == marks[:1]
    session.edit(SetLane(lane.id, {"threshold": 0.1}), "Loosen")
    assert strip.items == marks[:2]


def test_a_dancers_mark_shows_that_dancer_and_one_outside_shows_nobody(strip, session, qtbot):
    add_lane(session, marks=[Mark(10, dancer="Follower"), Mark(20, dancer="Gone"), Mark(10**7)])
    blue, orange = (
        [hue_mask(picture_of(qtbot, strip, n), hue).sum() > 200 for n in range(3)] for hue in (BLUE, ORANGE)
    )
    assert (blue, orange) == ([False, True, False], [True, True, False])


def test_a_segment_is_shown_by_its_middle_and_entered_at_its_start(strip, session, qtbot):
    add_lane(session, marks=[Mark(200)])
    middle = picture_of(qtbot, strip, 0)
    add_lane(session, kind="segments", segments=[Segment(100, 301, label="A")])
    assert differing(middle, picture_of(qtbot, strip, 0)) == 0
    click(qtbot, strip, 0)
    assert session.playback.index == 100


def test_only_the_cards_in_sight_are_drawn(strip, page, session, qtbot, monkeypatch):
    drawn, paint_frame = [], thumbnails.paint_frame
    monkeypatch.setattr(
        thumbnails, "paint_frame", lambda *given: drawn.append(given[2]) or paint_frame(*given)
    )
    add_lane(session, marks=[Mark(number // 3, label=str(number % 7)) for number in range(20_000)])
    painted(qtbot, strip)
    painted(qtbot, page.grid)
    assert 10 < len(drawn) < 60
    page.grid.verticalScrollBar().setValue(10**9)
    assert max(page.grid.places_in_sight()) == 19_999


@pytest.mark.parametrize("kind", ["features", "images"])
def test_takes_without_points_have_cards_too(strip, session, qtbot, kind):
    values = np.random.default_rng(0).random((100, 12) if kind == "features" else (100, 12, 9))
    show_recording(qtbot, session, Recording(25, np.zeros((100, 0, 3)), **{kind: values}))
    add_lane(session, marks=[Mark(5), Mark(50)])
    assert differing(picture_of(qtbot, strip, 0), picture_of(qtbot, strip, 1)) > 200


def test_the_page_groups_by_label_or_by_pattern(page, poses, session, qtbot):
    assert list(page.grid.groups) == list(dict.fromkeys(mark.label for mark in poses))
    click(qtbot, page.grid, 1)
    again = [mark for mark in poses if mark.label == poses[0].label][1]
    assert (session.selection.items, session.playback.index) == ([again], again.index)
    figures = session.project.lane_named("Synthetic figures")
    page.grouping.setCurrentIndex(page.grouping.findData(figures.id))
    assert set(page.grid.groups) - {""} == {segment.label for segment in figures.segments}
    for segment in figures.segments:
        assert {mark for mark in poses if segment.start <= mark.index < segment.stop} <= set(
            page.grid.groups[segment.label]
        )


def test_a_wrong_pose_comes_first_in_its_group(page, poses, session, qtbot):
    wrong = structs.replace([mark for mark in poses if mark.label == "LLU"][6], label="IP1")
    add_lane(session, marks=[wrong if mark.id == wrong.id else mark for mark in poses])
    assert page.grid.items[0] != wrong
    qtbot.keyClick(page.oddest_first, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: page.grid.items[0] == wrong)


def test_arrows_walk_the_whole_page(page, poses, session, qtbot):
    grid = page.grid
    click(qtbot, grid, 1)
    left = grid.card_rect(1).left()
    qtbot.keyClick(grid, Qt.Key.Key_Down)
    assert grid.current > 2
    assert grid.card_rect(grid.current).left() == left
    for _ in range(40):
        qtbot.keyClick(grid, Qt.Key.Key_Down)
    assert session.selection.items[0].label == list(grid.groups)[-1]
    assert grid.viewport().rect().contains(grid.card_rect(grid.current))
    for _ in range(40):
        qtbot.keyClick(grid, Qt.Key.Key_Up)
    assert grid.current <= 1


def test_the_pair_shows_two_poses(session, poses, qtbot):
    pair = shown(qtbot, PosePair(session), 306, 200)
    differences = []
    for other in (poses[0], poses[3]):
        pair.show_pair(poses[0].index, other.index, "Mine", "<b>H-SMRS</b>")
        picture = pixels(pair)[22:-22]
        differences.append(differing(picture[:, :150], picture[:, 156:]))
    assert differences[0] == 0 < differences[1]


def test_a_silhouette_is_the_coloured_part_in_the_light_theme_too(session, monkeypatch):
    monkeypatch.setattr(thumbnails.theme, "colours", lambda: thumbnails.theme.LIGHT)
    images = np.zeros((20, 16, 16), np.uint8)
    images[:, 6:10, 6:10] = 255
    take = Recording(25, np.zeros((20, 0, 3)), images=images)
    greys = thumbnails.artist_for(take, None).shape(0, 0, 0, 100).pixels
    assert (greys[8, 8], greys[0, 0]) == (255, 0)


def test_a_card_leaves_out_a_dancer_who_was_not_captured(strip, session, qtbot):
    show_recording(qtbot, session, couple_without("Follower:"))
    add_lane(session, marks=[Mark(100), Mark(300)])
    assert [hue_mask(picture_of(qtbot, strip, place), ORANGE).any() for place in (0, 1)] == [True, False]
    click(qtbot, strip, 1)
    assert "Follower not captured" in strip.accessibleDescription()


def test_shift_extends_from_the_clicked_card_after_an_earlier_one_is_deleted(strip, poses, session, qtbot):
    first, _, clicked, between, last = poses[:5]
    lane = add_lane(session, marks=poses)
    click(qtbot, strip, 2)
    session.change(replace_items(lane, [first], []), "Delete")
    click(qtbot, strip, 3, Qt.ShiftModifier)
    assert session.selection.items == [clicked, between, last]


def test_end_goes_to_the_last_card_from_between_cards(page, poses, session, qtbot):
    session.playback.seek(poses[1].index + 1)
    qtbot.waitUntil(lambda: page.grid.current is None)
    qtbot.keyClick(page.grid, Qt.Key.Key_End)
    assert session.selection.items == page.grid.items[-1:]
