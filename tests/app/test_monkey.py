"""Random use of the real window. MOCAPSUM_MONKEY=STEPS gives a long run, with every action and take."""

import os

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.encoding import encode
from mocapsum_core.project.versions import Version
from support.monkey import Monkey
from support.projects import add_marks, write_take
from support.videos import uneven_times, write_numbered

LONG = int(os.environ.get("MOCAPSUM_MONKEY", "0"))


def write_dance(path):
    demo = make_demo(seconds=12, rate=30)
    np.savez(path, positions=demo.recording.positions, rate=30, names=demo.recording.point_names)
    take = ms.open_take(path)
    demo.steps.locked = False
    take.project.lanes += [demo.key_poses, demo.steps]
    take.save()


def write_cropped_blind(path):
    take = add_marks(ms.open_take(write_take(path)), 3, 60, 190)
    take.project.blind_for = "A"
    take.save()
    write_take(path, 20, 150)


TAKES = {
    "dance": write_dance,
    "cropped and blind": write_cropped_blind,
    "video": lambda path: write_numbered(path, uneven_times(90)),
    "one frame": lambda path: write_take(path, 0, 1),
    "features": lambda path: np.savez(path, features=np.sin(np.arange(600).reshape(200, 3) / 9), rate=25),
    "silhouettes": lambda path: np.savez(path, images=np.random.default_rng(0).random((60, 8, 8)), rate=25),
}


def content(take):
    """What would be saved, less the count of saves."""
    project = take.project.snapshot()
    return encode(Version(project), take.file.path).decode().splitlines()


@pytest.mark.parametrize("first", TAKES)
def test_random_use_breaks_nothing_saves_all_and_can_be_undone(empty_desk, tmp_path, monkeypatch, first):
    names = dict.fromkeys([first, *(TAKES if LONG else ())])
    paths = [tmp_path / f"{name}.{'mp4' if name == 'video' else 'npz'}" for name in names]
    for path in paths:
        TAKES[path.stem](path)
    session, starts, failures = empty_desk.session, {}, []
    # Another take, or a join, begins another history.
    session.project_changed.connect(
        lambda: starts.setdefault(session.history, session.project.snapshot().lanes)
    )
    session.notices.failed.connect(failures.append)
    desk = empty_desk.open(paths[0])
    monkey = Monkey(desk, f"{first} {LONG}", paths, monkeypatch, slow=bool(LONG))
    try:
        for _ in range(LONG or 100):
            monkey.step()
            monkey.check()
    finally:
        print(*monkey.done[-15:], sep="\n")
        monkey.let_go()
    desk.window.workspace.tabs.setCurrentIndex(1)
    desk.settle()
    assert not [text for text in failures if "unexpected" in text]

    desk.do("save_now")
    assert content(ms.open_take(session.take.file.path)) == content(session.take)
    while session.history.undo_title is not None:
        session.undo()
    assert session.project.lanes == starts[session.history]
