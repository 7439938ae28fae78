"""Searching the folder from the real window, and the user's example at the head of every grid."""

import pytest
from msgspec import structs
from PySide6.QtTest import QTest

import mocapsum_core as ms
from mocapsum_app.views.storyboard.cards import is_example
from mocapsum_app.widgets import asking
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import LEARNED, Lane, Mark, Provenance, Segment
from support.driving import LEFT, NO_KEYS, wait_until
from support.pictures import BLUE, differing, hue_mask, pixels
from support.studies import add_lanes, annotate, dance, make_folder, marks_lane, write_take


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "study", ["a", "b", "c"])


@pytest.fixture
def desk(empty_desk, folder):
    """On the first take, without its folder."""
    return empty_desk.open(folder / "a.npz")


def poses(seed):
    return dance(seed).key_poses.marks


def search(desk):
    desk.press("Ctrl+F")
    desk.settle()
    return desk.window.workspace.search.content.grid


def click(cards, place, keys=NO_KEYS):
    QTest.mouseClick(cards.viewport(), LEFT, keys, cards.card_rect(place).center())


def picture_of(cards, place):
    wait_until(lambda: bool(cards.grab()) and cards.thumbnails.complete)
    card = cards.card_rect(place).adjusted(2, 4, -2, -cards.caption_height() - 1)
    return pixels(cards.viewport())[card.top() : card.bottom(), card.left() : card.right()]


def learned_lane(take, *examples, **fields):
    """Suggestions of a model that learned from `take`, with one of each example's label."""
    records = [
        {"label": each.label, "take": take, "start": each.start, "stop": each.stop} for each in examples
    ]
    marks = [Mark(each.index + 5, label=each.label, confidence=0.9) for each in examples]
    made = Provenance(LEARNED, {"examples": records})
    return Lane(name="Learned", role="suggestions", provenance=made, marks=marks, **fields)


def show_lane(desk, lane):
    desk.session.edit(InsertLane(lane), "Add")
    desk.session.selection.set_lane(lane)
    desk.settle()
    return desk.window.workspace.strip


def test_a_pose_is_found_across_the_folder_and_a_click_opens_it(desk):
    sought = poses(0)[3]
    desk.playback.seek(sought.index)
    grid = search(desk)
    example, *matches = grid.items
    assert (is_example(example), example.file.name, example.start) == (True, "a.npz", sought.index)
    assert [each.confidence for each in matches] == sorted(
        (each.confidence for each in matches), reverse=True
    )
    place, match = next((place, each) for place, each in enumerate(grid.items) if each.file.name == "b.npz")
    assert min(poses(1), key=lambda mark: abs(mark.index - match.start)).label == sought.label
    assert hue_mask(picture_of(grid, place), BLUE).sum() > 100
    click(grid, place)
    desk.settle()
    assert (desk.session.recording.name, desk.playback.index) == ("b.npz", match.start)
    assert grid.isVisible()
    assert grid.items == [example, *matches]
    desk.press("Right", "Return")
    assert desk.rows() == [match.start + 1]


def test_a_stretch_is_visited_by_keys_which_place_no_mark(desk):
    start, stop = poses(0)[1].index, poses(0)[4].index
    desk.playback.set_range((start, stop))
    grid = search(desk)
    assert (grid.items[0].start, grid.items[0].stop) == (start, stop)
    for match in grid.items[1:4]:
        desk.press("Right", "Return")
        desk.settle()
        assert desk.session.recording.name == match.file.name
        assert (desk.playback.index, desk.playback.range) == (match.start, (match.start, match.stop))
        assert desk.rows() == []
    assert {match.file.name for match in grid.items[1:4]} != {"a.npz"}


def test_the_selection_is_sought_before_the_range_and_mirroring_searches_again(desk):
    lane = Lane(name="Figures", kind="segments", segments=[Segment(100, 160, label="A"), Segment(200, 260)])
    show_lane(desk, lane)
    desk.playback.set_range((300, 400))
    desk.session.selection.select(lane, lane.segments)
    desk.press("Ctrl+F")
    assert "Select one" in desk.messages
    desk.session.selection.select(lane, lane.segments[:1])
    grid = search(desk)
    assert (grid.items[0].start, grid.items[0].stop) == (100, 160)
    assert not any(match.mirrored for match in grid.items)
    desk.window.workspace.search.content.mirrored.click()
    desk.settle()
    assert any(match.mirrored for match in grid.items)


def test_a_take_that_cannot_be_searched_is_named(desk, folder):
    write_take(folder / "few.npz", points=slice(0, 3))
    search(desk)
    problems = desk.window.workspace.search.content.problems
    assert problems.isVisible()
    assert "few.npz" in problems.toolTip()


def test_the_strip_keeps_the_example_of_the_label_under_review_in_sight(desk):
    for key, mark in zip("12", poses(0)[2:4], strict=True):
        desk.playback.seek(mark.index)
        desk.press(key)
    desk.press("F")
    desk.settle()
    strip = desk.window.workspace.strip
    strip.setFixedWidth(240)
    mine = {mark.label: mark.index for mark in desk.lane("My marks").marks}
    seen = set()
    for _ in desk.rows("Suggestions"):
        desk.press("R")
        (item,) = desk.session.selection.items
        assert (is_example(strip.items[0]), strip.items[0].start) == (True, mine[item.label])
        seen.add(item.label)
    assert seen == {"1", "2"}
    desk.press("Esc", "End")
    wait_until(lambda: strip.current == len(strip.items) - 1)
    assert strip.horizontalScrollBar().value() > 0
    assert strip.place_at(strip.card_rect(0).center()) == 0
    assert not strip.card_rect(0).intersects(strip.card_rect(strip.current))


def test_an_example_is_never_selected_or_judged(desk):
    desk.playback.seek(poses(0)[3].index)
    desk.press("1", "F")
    desk.settle()
    desk.press("B")
    grid = desk.window.workspace.page.content.grid
    suggestions = desk.lane("Suggestions").standing()
    assert is_example(grid.items[0])
    assert grid.items[1:] == suggestions
    click(grid, 1)
    desk.press("Left", "Home")
    assert desk.session.selection.items == suggestions[:1]
    click(grid, 0)
    desk.press("X", "Del")
    assert (desk.playback.index, desk.rows()) == (poses(0)[3].index, [poses(0)[3].index])
    assert desk.lane("Suggestions").standing() == suggestions


def test_find_in_another_take_shows_the_example_from_the_first(desk, tmp_path, monkeypatch):
    elsewhere = write_take(tmp_path / "other" / "a.npz", seed=1)
    desk.playback.seek(poses(0)[3].index)
    desk.press("1")
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [elsewhere])
    desk.do("propagate_elsewhere")
    desk.settle()
    strip = desk.window.workspace.strip
    assert strip.items[0].file == tmp_path / "study" / "a.npz"
    assert hue_mask(picture_of(strip, 0), BLUE).sum() > 100


def test_an_example_in_another_take_is_drawn_where_its_mark_is_now(desk, folder):
    standing, lifted = poses(1)[0], poses(1)[3]
    add_lanes(folder / "b.npz", marks_lane((standing.index, standing.label), author="A"))
    strip = show_lane(desk, learned_lane("b.npz", standing))
    before = picture_of(strip, 0)
    assert hue_mask(before, BLUE).sum() > 100
    click(strip, 0)
    desk.settle()
    assert desk.session.recording.name == "a.npz"
    QTest.mouseDClick(strip.viewport(), LEFT, NO_KEYS, strip.card_rect(0).center())
    desk.settle()
    assert (desk.session.recording.name, desk.playback.index) == ("b.npz", standing.index)
    desk.open(folder / "a.npz")
    desk.session.selection.set_lane(desk.lane("My marks"))
    annotate(folder / "b.npz", "A", change={standing.index: {"index": lifted.index}})
    desk.session.selection.set_lane(desk.lane("Learned"))
    desk.settle()
    assert differing(before, picture_of(strip, 0)) > 100


@pytest.mark.parametrize("take", ["gone.npz", "c.npz"])
def test_an_example_that_is_gone_or_not_marked_shows_no_pose(desk, take):
    strip = show_lane(desk, learned_lane(take, poses(1)[0]))
    assert strip.other_takes.get(strip.items[0]).problem
    assert not hue_mask(picture_of(strip, 0), BLUE).any()
    assert not desk.messages


def test_a_malformed_list_of_examples_is_passed_over(desk):
    lane = learned_lane("b.npz", poses(1)[0])
    lane.provenance = structs.replace(lane.provenance, parameters={"examples": [7, {"label": "IP"}]})
    assert show_lane(desk, lane).items == lane.marks


def test_a_blind_annotator_gets_no_search_and_nobody_elses_example(empty_desk, folder):
    take = ms.open_take(folder / "a.npz")
    take.project.blind_for = "A"
    take.save()
    desk = empty_desk.open(folder / "a.npz")
    lane = learned_lane("b.npz", poses(1)[0], author="A")
    assert show_lane(desk, lane).items == lane.marks
    desk.press("Ctrl+F")
    desk.settle()
    assert "blind" in desk.messages
    assert not desk.window.workspace.matches.isVisible()
