"""The Summary on the command line and in the real window."""

import csv

import pytest
from msgspec import structs
from PySide6.QtTest import QTest

import mocapsum_core as ms
from mocapsum_app.commands import analysing
from mocapsum_app.widgets import asking
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.errors import MocapError
from mocapsum_core.project import items
from mocapsum_core.project.edits import InsertLane, SetProject
from mocapsum_core.project.model import Lane, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from support.driving import LEFT, NO_KEYS, wait_until


@pytest.fixture(scope="module")
def patterns():
    return ms.discover(make_demo().recording).to_lane()


@pytest.fixture
def analysed(demo_path, patterns):
    """The demo, with patterns saved in its project."""
    take = ms.open_take(demo_path)
    made = structs.replace(patterns.provenance, take_hash=take.recording.content_hash)
    take.project.lanes.append(structs.replace(patterns, provenance=made))
    take.save()
    return take


def table(cli, *arguments):
    status, output, errors = cli("summarize", *arguments, "--summary")
    assert status == 0, errors
    return list(csv.DictReader(output.splitlines()))


def test_the_demo_is_six_steps_and_four(cli, demo_path):
    rows = table(cli, demo_path)
    assert [row["label"][0] for row in rows] == list("AAAAAABBBB")
    assert all(row["note"].startswith("count ") and "Leader: on " in row["note"] for row in rows)


def test_the_projects_own_names_footfalls_and_counts_are_used(cli, demo_path, analysed, tmp_path):
    project = analysed.project
    items.rename(project.lane_named("Patterns"), "A", "Συρτός").edit.apply(project)
    always_left = [ms.Mark(0, label="Left Foot Strike"), ms.Mark(1, label="Right Foot Off")]
    project.lanes.append(ms.Lane(name="Feet", marks=always_left))
    project.beats = Beats(tuple(range(0, len(analysed.recording), 30)))
    analysed.save()
    assert all("Leader: on left" in row["note"] for row in table(cli, demo_path))
    assert cli("summarize", demo_path, "--summary", "-o", tmp_path / "wall.svg")[0] == 0
    picture = (tmp_path / "wall.svg").read_text(encoding="utf-8")
    assert ">Συρτός ×4<" in picture
    assert " counts<" in picture
    assert ">6 counts<" not in picture


def test_a_persons_own_figures_are_drawn(cli, demo_path, tmp_path):
    arguments = "--summary", "--lane", "Synthetic figures", "-o", tmp_path / "wall.svg"
    assert cli("summarize", demo_path, *arguments)[0] == 0
    assert ">Sirtos<" in (tmp_path / "wall.svg").read_text(encoding="utf-8")
    assert cli("summarize", demo_path, *arguments[:-1], tmp_path / "class.svg", "--handout")[0] == 0
    handout = (tmp_path / "class.svg").read_text(encoding="utf-8")
    assert ">Sirtos<" in handout
    assert ">2,5<" in handout  # the left foot comes back to where it crossed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--summary", "--count", "5"), "--count is for picking key frames"),
        (("--summary", "--method", "auto"), "--method is for picking key frames"),
        (("--summary", "--keep", "Synthetic key poses"), "--keep is for picking key frames"),
        (("--summary", "--lane", "Synthetic key poses"), "holds marks"),
        (("--summary", "--lane", "Nobody"), "no lane 'Nobody'"),
        (("--lane", "Synthetic figures"), "needs --summary"),
        (("--handout",), "needs --summary"),
        (("--summary", "--handout"), "needs a file"),
    ],
)
def test_what_makes_no_sense_is_refused(cli, demo_path, arguments, cause):
    status, output, errors = cli("summarize", demo_path, *arguments)
    assert (bool(status), output) == (True, "")
    assert cause in errors


def test_an_export_refuses_unlabelled_segments_and_blind_mode(demo_path, tmp_path):
    take = ms.open_take(demo_path)
    lane = ms.Lane(name="Mine", kind="segments", segments=[ms.Segment(0, 500)])
    with pytest.raises(MocapError, match="no labelled segments"):
        ms.export(take.recording, lane, tmp_path / "wall.pdf", format="summary")
    take.project.blind_for = "Ann"
    with pytest.raises(MocapError, match="blind"):
        ms.export(take.recording, [], tmp_path / "wall.pdf", project=take.project, format="summary")


def canvas(desk):
    return desk.window.workspace.summary.content.canvas


def on_show(desk):
    """The first line of what each heading, pose and block in the Summary says of itself."""
    return [spot.description.splitlines()[0] for band in canvas(desk).bands for spot in band.spots]


def shows_summary(desk):
    workspace = desk.window.workspace
    is_shown = workspace.views.currentWidget() is workspace.summary
    assert desk.window.commands["summary_page"].isChecked() == is_shown
    return is_shown


@pytest.fixture
def wall(empty_desk, analysed, demo_path):
    """The window, showing the Summary."""
    empty_desk.open(demo_path).press("U")
    wait_until(lambda: on_show(empty_desk))
    return empty_desk


def test_one_click_analyses_and_the_summary_follows_the_slider(desk, monkeypatch):
    monkeypatch.setattr(analysing, "HSMRS", analysing.KEY_FRAMES)  # spares the auto-encoder
    QTest.mouseClick(desk.window.workspace.analyse.content.summary, LEFT)
    assert shows_summary(desk)
    wait_until(lambda: on_show(desk))
    assert {"step A6", "step B4"} < set(on_show(desk))
    desk.settle()
    desk.window.groups.analysing.recount(desk.lane("Patterns"), 1, object())
    wait_until(lambda: "B" not in on_show(desk))
    desk.press("F7")
    assert not shows_summary(desk)


def test_asking_for_it_while_analyse_runs_does_not_start_that_again(desk):
    desk.do("analyse")
    first_step = [job for job in desk.session.jobs.running if not job.quiet]
    desk.press("U")
    assert first_step
    assert not any(job.cancelled for job in first_step)
    desk.do("cancel_jobs")


def test_figures_that_land_below_the_timelines_edge_are_scrolled_into_sight(desk):
    for number in range(4):
        desk.session.edit(InsertLane(Lane(name=f"Marks {number}")))
    desk.session.selection.set_lane(desk.lane("Marks 0"))
    figures = Lane(name="Figures", kind="segments", segments=[Segment(0, 100, label="A")])
    desk.session.edit(InsertLane(figures))
    wait_until(lambda: desk.timeline.bands[-1].bottom <= desk.timeline.height(), 5)
    assert desk.timeline.bands[-1].lane is figures
    assert desk.timeline.bands[0].top < 0


def test_it_follows_names_lanes_and_the_theme(wall):
    wall.session.change(items.rename(wall.lane("Patterns"), "B", "In"), "Rename")
    wait_until(lambda: "In" in on_show(wall))
    wall.session.edit(SetProject({"vocabulary": (Label("In", "To the middle"),)}))
    wait_until(lambda: "To the middle" in on_show(wall))
    wall.session.selection.set_lane(wall.lane("Synthetic figures"))
    wait_until(lambda: "Sirtos" in on_show(wall))
    wall.session.selection.set_lane(wall.lane("My marks"))
    assert wall.window.groups.summarizing.figures() is wall.lane("Synthetic figures")

    def card_lightness():
        _, area = list(canvas(wall).spots_in_sight())[1]
        return (
            canvas(wall)
            .viewport()
            .grab()
            .toImage()
            .pixelColor(area.toRect().topRight().x() - 3, 30)
            .lightness()
        )

    assert card_lightness() < 60
    wall.do("light_theme")
    wall.settle()
    assert card_lightness() > 200
    wall.do("light_theme")


def test_a_click_goes_there_and_a_double_click_plays_the_repetition(wall):
    viewport = canvas(wall).viewport()
    figure = wall.window.groups.summarizing.summary.figures[0]
    spots = list(canvas(wall).spots_in_sight())
    third_pose, last_block = (spots[place][1].center().toPoint() for place in (3, -1))
    QTest.mouseClick(viewport, LEFT, NO_KEYS, last_block)
    assert wall.playback.index == wall.lane("Patterns").segments[-1].start
    QTest.mouseClick(viewport, LEFT, NO_KEYS, third_pose)
    assert wall.playback.index == figure.poses[2].row
    wall.playback.set_speed(4)
    QTest.mouseDClick(viewport, LEFT, NO_KEYS, third_pose)
    assert wall.playback.playing
    assert not shows_summary(wall)
    wait_until(lambda: not wall.playback.playing)
    assert wall.playback.index == figure.stop - 1
    assert shows_summary(wall)
    QTest.mouseDClick(viewport, LEFT, NO_KEYS, third_pose)
    wall.playback.pause()
    assert not shows_summary(wall)


def test_it_is_saved_and_put_on_the_timeline(wall, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "file_to_save", lambda *arguments: tmp_path / "wall.pdf")
    page = wall.window.workspace.summary.content
    for button in (page.save, page.to_lane, page.to_lane):
        QTest.mouseClick(button, LEFT)
        wall.settle()
    assert (tmp_path / "wall.pdf").read_bytes().startswith(b"%PDF")
    assert [len(lane.marks) for lane in wall.session.project.lanes if lane.name.startswith("Summary")] == [10]
    assert not wall.messages


def test_a_button_saves_its_handout(wall, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "file_to_save", lambda *arguments: tmp_path / "class.svg")
    QTest.mouseClick(wall.window.workspace.summary.content.handout, LEFT)
    wall.settle()
    assert "Floor plan" in (tmp_path / "class.svg").read_text(encoding="utf-8")
    assert not wall.messages


def test_the_buttons_stay_whole_between_panels(wall):
    workspace = wall.window.workspace
    page = workspace.summary.content
    workspace.folder.show()
    workspace.video.show()
    wall.settle()
    for button in (page.to_lane, page.save, page.handout, page.clip):
        assert button.visibleRegion().boundingRect().width() >= button.sizeHint().width()


def test_blind_mode_takes_it_away_and_keeps_it_away(wall):
    wall.session.edit(SetProject({"blind_for": "Ann"}))
    assert on_show(wall) == []
    assert "blind" in canvas(wall).message
    wall.press("U", "U")
    assert not shows_summary(wall)
    wall.do("summary_to_lane")
    assert "Summary" not in [lane.name for lane in wall.session.project.lanes]
