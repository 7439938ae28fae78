"""A teacher finds each job, and understands what the window says, without the manual."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QUrl
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QPushButton, QWidget

from mocapsum_app.actions.hints import HINTS
from mocapsum_app.dialogs import export
from mocapsum_app.dialogs.manual import ManualDialog, Pages, contents_page
from mocapsum_app.dialogs.markers import MarkersDialog
from mocapsum_app.session.naming import shown_name, with_dancer_titles
from mocapsum_app.views.timeline.geometry import HEADER_WIDTH
from mocapsum_app.views.viewer import solids
from mocapsum_app.views.viewer.legend import legend_of
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.docks import Lazy
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.figures.film.captions import labels_between
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.project.edits import InsertLane
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import Ignored, Swap
from mocapsum_core.takes import open_take
from support.driving import LEFT, wait_until
from support.projects import write_take


def words_of(text):
    """Less a shortcut in brackets, and words too short to say anything."""
    plain = QTextDocumentFragment.fromHtml(text).toPlainText().partition("  (")[0]
    return set(re.findall(r"[a-z]{4,}", plain.lower()))


def says_more(hint, label):
    return len(words_of(hint) - words_of(label)) >= 2


def start(desk, title):
    (button,) = [each for each in desk.window.welcome.findChildren(QPushButton) if each.text() == title]
    QTest.mouseClick(button, LEFT)


def click_marker(desk, point):
    """Returns the marker that the click found, since another may lie in front."""
    view = desk.window.workspace.stage.figures
    place = QPointF(*view.on_screen(view.named_points())[point]).toPoint()
    QTest.mouseClick(view, LEFT, pos=place)
    return desk.session.recording.point_names[view.point_at(QPointF(place))]


def shows_markers_only(view):
    """Every solid is a ball on one of the take's points."""
    ends = view.scene().solid[:, solids.START]
    return ends.shape == view.named_points().shape and np.allclose(ends, view.named_points(), atol=1e-4)


def test_no_hint_only_repeats_its_label(desk):
    window = desk.window
    assert HINTS.keys() <= window.commands.table.keys()
    assert all(panel.content for panel in window.findChildren(Lazy))
    # Qt gives an action's title for its tooltip, and shows that only on a button.
    hints = [(window.commands.hint(name), window.commands.title(name)) for name in HINTS]
    for widget in window.findChildren(QWidget):
        is_button = isinstance(widget, QAbstractButton)
        has_icon = is_button and not widget.icon().isNull()
        label = "" if has_icon else widget.text() if is_button else widget.accessibleName()
        if label and widget.toolTip():
            hints.append((widget.toolTip(), label))
    for each in (*KEY_FRAME_METHODS.values(), *PATTERN_METHODS.values(), *FORMATS.values()):
        hints += [(explained.help, explained.title) for explained in (each, *each.parameters)]
    assert {(hint, label) for hint, label in hints if not says_more(hint, label)} == set()


def test_a_handout_is_made_from_the_first_screen(empty_desk, demo_path, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [demo_path])
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "handout.svg")
    start(empty_desk, "Make a handout")
    wait_until((tmp_path / "handout.svg").exists)
    assert empty_desk.window.commands["summary_page"].isChecked()
    empty_desk.open(write_take(tmp_path / "next.npz"))
    assert empty_desk.window.workspace.stage.isVisible()


def test_a_clip_from_the_first_screen_is_of_the_summary(empty_desk, tmp_path, monkeypatch):
    demo, path, presets = make_demo(seconds=12, rate=30), tmp_path / "short.npz", []
    np.savez(path, positions=demo.recording.positions, rate=30, names=demo.recording.point_names)
    take = open_take(path)
    take.project.lanes.append(demo.figures)
    take.save()
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [path])
    monkeypatch.setattr(export, "ask_export", lambda window, session, preset: presets.append(preset))
    start(empty_desk, "Make a clip")
    wait_until(lambda: presets, 30)
    assert presets == [export.ExportPreset("film", {"summary": True}, None)]


def test_a_comparison_asks_for_the_student_and_then_the_teacher(empty_desk, tmp_path, monkeypatch):
    takes = [write_take(tmp_path / name) for name in ("teacher.npz", "student.npz")]
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [takes.pop()])
    start(empty_desk, "Compare with a teacher")
    wait_until(lambda: empty_desk.session.side_by_side.shown)
    assert empty_desk.session.side_by_side.shown.names == ("student.npz", "teacher.npz")


def test_learning_from_an_unmarked_folder_says_what_comes_first(empty_desk, tmp_path, monkeypatch):
    folder = tmp_path / "takes"
    folder.mkdir()
    write_take(folder / "one.npz")
    monkeypatch.setattr(asking, "folder", lambda *_: folder)
    start(empty_desk, "Learn my marking")
    wait_until(lambda: "Mark about three" in empty_desk.messages)
    assert empty_desk.session.take


def test_markers_are_repaired_by_clicking_them(desk):
    view = desk.window.workspace.stage.figures
    desk.playback.set_range((10, 50))
    desk.do("swap_markers")
    assert shows_markers_only(view)
    names = [click_marker(desk, point) for point in (3, 12)]
    desk.window.findChild(MarkersDialog).accept()
    assert desk.session.project.corrections.swaps == (Swap(*names, 10, 50),)
    assert not shows_markers_only(view)

    desk.settle()
    name = click_marker(desk, 5)
    menu = desk.window.workspace.picker.menu
    wait_until(menu.isVisible)
    menu.close()
    menu.actions()[-1].trigger()
    desk.window.findChildren(MarkersDialog)[-1].accept()
    assert desk.session.project.corrections.ignored == (Ignored(name, 10, 50),)

    desk.do("markers_only")
    assert shows_markers_only(view)


def test_a_click_prefers_a_dancers_marker_to_a_loose_point_in_its_place(empty_desk, tmp_path):
    take = make_demo(seconds=4, rate=30, occlusion=False).recording
    positions = np.concatenate([take.positions[:, :1], take.positions], axis=1)
    names = ["*1", *take.point_names]
    np.savez(tmp_path / "take.npz", positions=positions, names=names, rate=30, up_axis=take.up_axis)
    view = empty_desk.open(tmp_path / "take.npz").window.workspace.stage.figures
    assert list(view.model.loose) == [0]
    assert view.point_at(QPointF(*view.on_screen(view.named_points())[0])) == 1


def test_snapping_is_chosen_in_the_mark_menu(desk):
    entries = desk.window.commands.menus["snapping"].findChildren(QAction)
    next(entry for entry in entries if entry.text() == "Beats").trigger()
    assert desk.window.groups.marking.snapping == "beats"
    assert [entry.text() for entry in entries if entry.isChecked()] == ["Beats"]


def test_help_shows_the_manual_and_follows_its_links(empty_desk):
    empty_desk.do("manual")
    pages = empty_desk.window.findChild(ManualDialog).pages
    contents = pages.toPlainText()
    assert "](" not in contents
    pages.anchorClicked.emit(QUrl("guide/handout.md"))
    assert "handout" in pages.document().firstBlock().text().lower()
    pages.anchorClicked.emit(QUrl("../README.md"))
    assert pages.toPlainText() == contents


def test_no_page_of_the_manual_loses_words(qtbot):
    """Qt takes a word in angle brackets for HTML, and drops the text after it."""
    pages, lost = Pages(), {}
    for path in contents_page().parent.rglob("*.md"):
        pages.setSource(QUrl.fromLocalFile(path))
        source = re.sub(
            r"!\[.*?\]\(.*?\)|\]\(.*?\)|```\w*", " ", path.read_text(encoding="utf-8"), flags=re.S
        )
        shown = pages.toPlainText()
        if missing := {word for word in re.findall("[a-z]{4,}", source) if word not in shown}:
            lost[path.name] = missing
    assert lost == {}


def test_every_paragraph_of_a_long_page_is_drawn(empty_desk):
    empty_desk.do("manual")
    pages = empty_desk.window.findChild(ManualDialog).pages
    pages.follow(QUrl("import-export.md"))
    document = pages.document()
    blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
    assert len(blocks) > 50
    wait_until(lambda: all(block.layout().lineCount() for block in blocks if block.text()), 5)


def test_the_strip_under_patterns_and_the_lighter_side_are_explained(desk):
    steps = [Segment(0, 200, label="A1"), Segment(200, 400, label="A2")]
    lane = Lane(name="Found", kind="segments", segments=[Segment(0, 400, label="A")], substates=steps)
    desk.session.edit(InsertLane(lane), "Add")
    desk.settle()
    band = next(band for band in desk.timeline.bands if band.lane is lane)
    assert desk.timeline.describe(QPointF(desk.timeline.axis.x_of(300), band.bottom - 4)).startswith(
        "step A2"
    )
    assert "steps" in desk.timeline.describe(QPointF(HEADER_WIDTH / 2, band.middle))
    assert legend_of(desk.session.recording.body, ())[-1] == ("The left side is lighter", "")


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("H-SMRS", "Typical poses"), ("H-SMRS 2", "Typical poses 2"), ("H-SMRS of mine", "H-SMRS of mine")],
)
def test_a_method_s_lane_is_shown_in_plain_words(stored, shown):
    assert shown_name(Lane(name=stored, role="computed", provenance=Provenance("hsmrs", {}))) == shown


def test_dancers_figures_and_steps_do_not_look_alike():
    lanes = [
        Lane(name="Figures", segments=[Segment(0, 9, label="B")]),
        Lane(name="Steps", segments=[Segment(0, 9, label="B2")]),
        Lane(name="Marks", marks=[Mark(1, label="dip", dancer="B")]),
    ]
    assert labels_between(lanes, 0, 2, (), "") == ("Figure B · step B2", "Dancer 2: dip")
    assert with_dancer_titles("A to B distance") == "Dancer 1 to Dancer 2 distance"
    assert with_dancer_titles("A's arms are higher than B's") == "Dancer 1's arms are higher than Dancer 2's"
