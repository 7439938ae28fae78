"""The viewer and the storyboard on an hour with 20,000 marks beside a short take, and two takes at once."""

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocapsum_app.application import create_application
from mocapsum_app.commands.opening import add_own_lane
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.page import StoryboardPage
from mocapsum_app.views.storyboard.strip import StoryboardStrip
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_core.project.edits import SetLane
from mocapsum_core.project.model import Mark
from mocapsum_core.takes import open_take
from support.driving import Driver, pictures_a_second, wait_until
from support.long_takes import MARK_SPACING
from support.measuring import best_seconds, report

RATE = "pictures/s"
TARGETS = {
    "Viewer, one picture": "8 ms",
    "Strip, one step of a scrub": "",
    "Strip, after a change of count": "20 ms",
    "Page, one step of scrolling": "20 ms",
}


@pytest.fixture(scope="module")
def application():
    return QApplication.instance() or create_application()


def milliseconds_a_step(widget, size, step, steps=40):
    widget.resize(*size)
    widget.show()
    QTest.qWaitForWindowExposed(widget)
    QTest.qWait(150)
    rounds = iter(range(3 * steps))

    def run():
        for _ in range(steps):
            step(next(rounds))
            QApplication.processEvents()

    seconds, _ = best_seconds(run)
    widget.hide()
    return 1000 * seconds / steps


def measure(path, count):
    session = Session()
    take = open_take(path)
    add_own_lane(session, take)
    session.open(take)
    wait_until(lambda: session.jobs.idle)
    length, lane = len(session.recording), session.selection.lane
    rows = np.linspace(0, length - 1, count).astype(int).tolist()
    marks = [Mark(row, label=f"L{number % 6}") for number, row in enumerate(rows)]

    def scrub(number):
        session.playback.seek(number * length // 120)

    def recount(number):
        # Not through the session, whose saving is not what is measured here.
        SetLane(lane.id, {"marks": marks[number % 7 :: 1 + number % 2]}).apply(session.project)
        strip.refresh()

    stage, strip, page = Stage(session), StoryboardStrip(session), StoryboardPage(session)
    recount(0)
    stage.set_option("follow", True)
    bar = page.grid.verticalScrollBar()
    times = (
        milliseconds_a_step(stage, (1120, 500), scrub),
        milliseconds_a_step(strip, (1440, 104), scrub),
        milliseconds_a_step(strip, (1440, 104), recount),
        milliseconds_a_step(page, (1120, 600), lambda number: bar.setValue(20 * number)),
    )
    session.shut_down()
    return times


def test_views(application, long_take):
    short, hour = measure(long_take(5000), 230), measure(long_take(432_000), 20_000)
    for (what, target), on_short, on_hour in zip(TARGETS.items(), short, hour, strict=True):
        report(
            f"{what}, an hour", on_hour, "ms", baseline=on_short, baseline_name="short take", target=target
        )


@pytest.mark.parametrize("frames", [5000, 432_000])
def test_scrubbing(application, two_takes, frames):
    """A couple in the whole window, with more and more shown."""
    desk = Driver((1440, 900)).open(two_takes(frames))
    size = f"{frames:,} frames"
    desk.mark_evenly(frames // MARK_SPACING)
    plain = desk.scrubbing_rate()

    def scrub(what, target):
        desk.settle()
        rate = desk.scrubbing_rate()
        report(f"Scrub {what}, {size}", rate, RATE, baseline=plain, baseline_name="marks only", target=target)

    desk.do("find_footfalls")
    measures = desk.window.groups.measuring.measures
    measures.add(measures.catalog.chosen(["left_knee_angle", "step_length"]))
    scrub("with footprints and four curves", "100")
    assert len(desk.window.workspace.stage.figures.trails) == 2 and len(desk.session.curves.shown) == 4
    zoom = pictures_a_second(lambda n: desk.timeline.zoom(1.05 if n < 75 else 1 / 1.05, frames / 2))
    report(f"Zoom with them, {size}", zoom, RATE, target="50")
    desk.timeline.show_all()

    desk.do("align_take")
    scrub("two performances side by side", "50")
    assert desk.session.side_by_side.shown.alignment.is_same_dance
    desk.do("overlay")
    scrub("two performances overlaid", "50")
    desk.close()
