"""Makes the manual's pictures from the real window: `cd tests; xvfb-run python -m support.screenshots`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest

from mocapsum_app.application import create_application
from support.driving import Driver

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def take_pictures():
    desk = Driver((1366, 820))

    def picture(name):
        desk.settle()
        desk.window.workspace.transport.said.clear()
        desk.wait_saved()
        QTest.qWait(500)
        desk.window.grab().save(str(IMAGES / f"{name}.png"), quality=0)

    desk.do("open_demo")
    desk.settle()
    truth = desk.lane("Synthetic key poses")
    for name in ("Synthetic steps", "Synthetic figures"):
        desk.session.selection.set_lane(desk.lane(name))
        desk.do("hide_lane")
    for key, mark in zip("123456", truth.marks, strict=False):
        desk.playback.seek(mark.index)
        desk.press(key)
    desk.timeline.show_rows(0, 2100)
    desk.press("F")
    desk.settle()
    desk.press("R", "A", "A", "A")
    desk.settle()
    desk.playback.step(desk.session.overlays.compared_index - desk.playback.index - 30)
    picture("review")
    desk.press("Esc", "B")
    desk.do("light_theme")
    picture("storyboard-page")
    desk.do("light_theme")
    desk.press("B", "Shift+A")
    desk.session.selection.set_lane(desk.lane("Suggestions"))
    desk.do("hide_lane")
    desk.press("F5")
    desk.window.workspace.show_tab(desk.window.workspace.analyse)
    desk.playback.seek(desk.lane("My marks").marks[9].index)
    picture("window")
    desk.press("U")
    desk.settle()
    picture("summary")
    desk.press("U")
    desk.window.groups.comparing.reference_id, desk.window.groups.comparing.candidate_id = (
        truth.id,
        desk.lane("H-SMRS").id,
    )
    desk.timeline.show_rows(0, 1100)
    desk.press("Ctrl+D")
    desk.playback.seek(truth.marks[5].index)
    picture("compare")
    desk.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOCAPSUM_HOME"] = home
        application = create_application()
        IMAGES.mkdir(exist_ok=True)
        take_pictures()
