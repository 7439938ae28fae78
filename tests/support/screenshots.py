"""Makes the manual's pictures from the real window, by doing the guide's jobs on synthetic takes.

`cd tests; xvfb-run -s "-screen 0 1600x1000x24" python -m support.screenshots [JOB ...]`
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest

import mocapsum_core as ms
from mocapsum_app.application import create_application
from mocapsum_app.dialogs.export import ExportDialog, ExportPreset
from mocapsum_app.widgets import asking
from mocapsum_core.demo.dance import VOCABULARY, make_demo
from support.driving import Driver
from support.studies import add_lanes, marks_lane

IMAGES = Path(__file__).parents[2] / "docs" / "images"
WINDOW = (1366, 800)


def shrink(path):
    """A palette makes the file a third of the size."""
    Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        path, optimize=True
    )


def picture(desk, name, widget=None):
    desk.settle()
    desk.wait_saved()
    desk.window.workspace.transport.said.clear()
    QTest.qWait(1500)  # for the thumbnails
    path = IMAGES / f"{name}.png"
    (widget or desk.window).grab().save(str(path))
    shrink(path)


def write_dance(path, seed, change=lambda take: take.positions):
    """Write a synthetic take of twenty seconds, and return its key poses."""
    demo = make_demo(seconds=20, rate=60, seed=seed, occlusion=False)
    take = demo.recording
    np.savez(path, positions=change(take), rate=take.rate, names=take.point_names, up_axis=take.up_axis)
    return demo.key_poses.marks


def open_demo(desk):
    """Open it with the lanes of right answers hidden, and return its key poses."""
    desk.do("open_demo")
    desk.settle()
    for name in ("Synthetic key poses", "Synthetic steps", "Synthetic figures"):
        desk.session.selection.set_lane(desk.lane(name))
        desk.do("hide_lane")
    return desk.lane("Synthetic key poses").marks


def mark_one_repetition(desk, poses):
    for key, pose in zip("123456", poses, strict=False):
        desk.playback.seek(pose.index)
        desk.press(key)


def hold_review(desk):
    """Stop the loop that a review plays, just before the suggested pose."""
    desk.settle()
    desk.playback.step(desk.session.overlays.compared_index - desk.playback.index - 15)


def first_steps(desk, folder):
    mark_one_repetition(desk, open_demo(desk))
    desk.timeline.show_rows(0, 2100)
    desk.press("F")
    desk.settle()
    desk.press("R", "A", "A", "A")
    hold_review(desk)
    picture(desk, "review")


def handout(desk, folder):
    mark_one_repetition(desk, open_demo(desk))
    desk.press("U")
    desk.settle()
    desk.timeline.show_rows(0, 3600)
    picture(desk, "summary")
    figures = desk.lane("Patterns")
    page = IMAGES / "handout.png"
    options = {"format": "handout", "title": "Sirtos (synthetic)", "dpi": 100, "force": True}
    ms.export(desk.session.recording, figures, page, project=desk.session.project, **options)
    shrink(page)
    desk.session.selection.set_lane(figures)
    dialog = ExportDialog(desk.window, desk.session, ExportPreset("film", {"summary": True, "speed": 0.5}))
    dialog.show()
    QTest.qWait(500)
    picture(desk, "clip", dialog)
    dialog.close()


def with_a_stray_arm(take):
    """The leader's right arm swings out once, for about a second."""
    positions = take.positions.copy()
    lift = np.exp(-(((np.arange(len(positions)) / take.rate - 8) / 0.5) ** 2))
    for column, name in enumerate(take.point_names):
        if name.startswith("Leader") and name.endswith(("WristRight", "HandRight")):
            positions[:, column, 2] += 0.35 * lift
    return positions


def compare(desk, folder):
    write_dance(folder / "student.npz", 1, with_a_stray_arm)
    write_dance(folder / "teacher.npz", 2)
    desk.open(folder / "student.npz")
    asking.files_to_open = lambda *question: [folder / "teacher.npz"]
    desk.do("compare_with_teacher")
    desk.settle()
    desk.press("W")
    picture(desk, "compare")


def learn(desk, folder):
    for number in range(1, 7):
        path = folder / f"take {number}.npz"
        poses = write_dance(path, number)
        if number <= 3:
            add_lanes(path, ms.Lane(name="My marks", marks=[ms.Mark(m.index, label=m.label) for m in poses]))
    ms.Study(folder).set_vocabulary(VOCABULARY)
    desk.open(folder)
    desk.do("learn_marking")
    desk.settle()
    desk.press_in(desk.report(), "Return")
    hold_review(desk)
    picture(desk, "learn")


def video(desk, folder):
    demo = make_demo(seconds=14, rate=30, occlusion=False)
    ms.export(demo.recording, [], folder / "lesson.mp4", size=480, counts=False, footprints=False)
    desk.open(folder / "lesson.mp4")
    poses = demo.key_poses.marks
    desk.playback.set_range((poses[6].index, poses[12].index))
    desk.press("Shift+M", "Shift+X")
    mark_one_repetition(desk, poses)
    picture(desk, "video")


def study(desk, folder):
    for number in range(1, 4):
        path = folder / f"take {number}.npz"
        poses = [(pose.index, pose.label) for pose in write_dance(path, number)]
        later = [(index + 2, label) for place, (index, label) in enumerate(poses[:-1]) if place % 7 != 3]
        for author, marks in (("Annotator A", poses), ("Annotator B", later)):
            add_lanes(path, marks_lane(*marks, name=author, author=author, done=True))
    ms.Study(folder).set_vocabulary(VOCABULARY)
    ms.build_consensus(ms.Study(folder))
    desk.open(folder)
    desk.do("next_disputed_take")
    picture(desk, "study")


JOBS = {job.__name__: job for job in (first_steps, handout, compare, learn, video, study)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOCAPSUM_HOME"] = scratch
        application = create_application()
        for name in sys.argv[1:] or JOBS:
            # Each job starts as a newcomer does, with an unmarked demo.
            os.environ["MOCAPSUM_HOME"] = str(Path(scratch, name))
            takes = Path(scratch, name, "Synthetic takes")
            takes.mkdir(parents=True)
            driver = Driver(WINDOW)
            JOBS[name](driver, takes)
            driver.close()
