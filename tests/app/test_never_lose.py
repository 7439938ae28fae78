"""Whatever happens, a mark that was shown as saved is there next time."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

import mocapsum_core as ms
from mocapsum_app.session import crashes
from mocapsum_app.widgets import asking
from mocapsum_core.project.encoding import read_project
from support.driving import Driver, wait_until
from support.projects import add_marks, rows_of, write_take
from support.read_only import read_only

TESTS = Path(__file__).parents[1]
KILLED_WINDOW = """
import sys
from contextlib import ExitStack
from pathlib import Path
from mocapsum_app.application import create_application
application = create_application()
from mocapsum_core.project.encoding import read_project
from support.driving import Driver
desk = Driver().open(Path(sys.argv[1]))
desk.press("M", "Shift+Right", "1", "Shift+Right", "M", "Ctrl+Z")
desk.wait_saved()
print("saved", flush=True)
application.exec()
"""


def python(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(TESTS), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.PIPE, text=True
    )


def saved_rows(path):
    return rows_of(ms.open_take(path).project)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "drive").mkdir()
    return write_take(tmp_path / "drive" / "walk.npz")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the rig forks")
def test_two_hundred_kills_lose_nothing_that_was_shown_as_saved(path):
    assert python("-m", "support.kill_rig", path, 200).communicate()[0] == "200\n"


def test_the_real_window_is_killed_and_the_project_reopens(path, empty_desk):
    with python("-c", KILLED_WINDOW, path) as victim:
        assert victim.stdout.readline() == "saved\n"
        victim.kill()
    assert empty_desk.open(path).rows() == [0, 50]


def test_quitting_straight_after_an_edit_saves_it(path, empty_desk):
    empty_desk.open(path).press("M", "Ctrl+Q")
    assert saved_rows(path) == [0]


@pytest.mark.parametrize("mishap", ["read-only", "gone", "No space"])
def test_a_failed_save_is_told_and_another_place_offered(path, empty_desk, tmp_path, monkeypatch, mishap):
    desk = empty_desk.open(path)
    locks = ExitStack()
    if mishap == "read-only":
        locks.enter_context(read_only(path.parent))
    elif mishap == "gone":
        shutil.move(path.parent, tmp_path / "unplugged")
    else:
        write = Path.write_bytes
        full = Path("/dev/full")
        if not full.exists():
            pytest.skip("no device that is always full")
        monkeypatch.setattr(
            Path, "write_bytes", lambda to, data: write(full if to.parent == path.parent else to, data)
        )
    desk.press("M")
    wait_until(lambda: mishap in desk.messages)
    assert desk.window.workspace.transport.saved.text() == "Not saved"
    desk.press("Shift+Right", "M")
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "safe.mocapsum")
    desk.window.notices.saving.offer.click()
    desk.wait_saved()
    assert desk.messages == ""
    if mishap == "gone":
        shutil.move(tmp_path / "unplugged", path.parent)
    locks.close()
    assert saved_rows(tmp_path / "safe.mocapsum") == saved_rows(path) == [0, 50]


def test_the_window_will_not_close_on_work_that_is_saved_nowhere(path, empty_desk, monkeypatch):
    desk, questions = empty_desk.open(path), []
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        patch.setattr(asking, "choose", lambda *arguments: questions.append(arguments[2]))
        desk.press("M", "Ctrl+Q")
    assert "not saved anywhere" in questions[0]
    assert desk.window.isVisible()
    desk.wait_saved()
    assert saved_rows(path) == [0]


def test_two_windows_on_one_project_keep_each_others_marks(path, empty_desk):
    first, second = empty_desk.open(path), Driver().open(path)
    second.press("Shift+Right", "M")
    first.activate()
    first.press("M")
    wait_until(lambda: first.rows() == second.rows() == [0, 50])
    second.close()
    assert saved_rows(path) == [0, 50]


def test_a_damaged_project_offers_its_earlier_generation(path, empty_desk, monkeypatch):
    take = add_marks(ms.open_take(path), 5, 6)
    take.save()
    take.file.path.write_bytes(b"\0" * 100)
    monkeypatch.setattr(
        asking, "choose", lambda *arguments: ["Restore 2" in each for each in arguments[3]].index(True)
    )
    assert empty_desk.open(path).rows("Marks") == [5, 6]


def test_a_damaged_conflict_copy_is_set_aside_and_not_the_project(path, empty_desk, monkeypatch):
    take = add_marks(ms.open_take(path), 5, 6)
    take.save()
    damaged = take.file.path.read_text().replace('"index": 5', '"index": "five"')
    path.with_name(f"{path.name} (conflicted copy).mocapsum").write_text(damaged)
    monkeypatch.setattr(asking, "choose", lambda *arguments: arguments[3].index("Start afresh"))
    assert empty_desk.open(path).rows("Marks") == [5, 6]


def test_a_moved_recording_is_asked_for(path, empty_desk, monkeypatch, tmp_path):
    take = add_marks(ms.open_take(path), 5)
    take.save()
    moved = path.rename(tmp_path / "moved.npz")
    monkeypatch.setattr(asking, "choose", lambda *_: 0)
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [moved])
    empty_desk.open(take.file.path).wait_saved()
    assert saved_rows(take.file.path) == [5]


def test_a_bad_file_gives_a_message_and_the_open_take_stays(path, empty_desk, tmp_path):
    desk = empty_desk.open(path)
    desk.press("M")
    (tmp_path / "bad.bvh").write_text("HIERARCHY\nROOT")
    desk.open(tmp_path / "bad.bvh")
    assert "bad.bvh" in desk.messages
    assert desk.rows() == [0]


def slow_result(started):
    def compute(progress):
        started.set()
        while True:
            progress(0.5, "never ending")
            threading.Event().wait(0.002)

    return compute


def test_closing_in_the_middle_of_a_job_leaves_no_thread(desk):
    started = threading.Event()
    desk.window.groups.analysing.land("Slow", slow_result(started))
    assert started.wait(30)
    desk.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("job")]


def test_a_result_never_lands_on_another_take(desk, path):
    keys, release = ms.summarize(desk.session.recording, "uniform"), threading.Event()
    desk.window.groups.analysing.land("Deaf to cancel", lambda progress: release.wait(60) and keys)
    desk.window.receive([path])
    wait_until(lambda: desk.session.recording.name == "walk.npz")
    release.set()
    desk.settle()
    assert [lane.name for lane in desk.session.project.lanes] == ["My marks"]


def test_a_job_that_breaks_gives_a_message(desk):
    desk.window.groups.analysing.land("Broken", lambda progress: 1 / 0)
    desk.settle()
    assert "ZeroDivisionError" in desk.messages


def test_an_unexpected_error_is_shown_logged_and_loses_nothing(path, empty_desk, monkeypatch):
    desk = empty_desk.open(path)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(crashes.log, "handlers", [])
    crashes.catch_unexpected_errors(desk.session)
    desk.window.commands.handlers["about"] = lambda: [][1]
    desk.press("M")
    desk.do("about")
    assert "IndexError" in desk.messages
    assert "Traceback" in crashes.log_path().read_text(encoding="utf-8")
    assert saved_rows(path) == [0]
    crashes.log.handlers[0].close()


def test_marks_in_a_pack_carry_its_annotators_name_and_not_the_login(empty_desk, path, tmp_path):
    study = ms.Study(path.parent)
    for name in ("Annotator A", "Annotator B"):
        ms.make_pack(study, name, tmp_path / "packs" / name, blind=False)
        empty_desk.open(tmp_path / "packs" / name / path.name).press("M")
        empty_desk.wait_saved()
    ms.collect(study, tmp_path / "packs")
    lanes = ms.open_take(path).project.lanes
    assert [(lane.author, len(lane.marks)) for lane in lanes] == [("Annotator A", 1), ("Annotator B", 1)]


def test_the_window_mends_a_project_that_an_older_copy_replaced(empty_desk, path):
    take = add_marks(ms.open_take(path), 10)
    take.save()
    older = take.file.path.read_bytes()
    add_marks(take, 20).save()
    take.file.path.write_bytes(older)
    empty_desk.open(path).wait_saved()
    assert rows_of(read_project(take.file.path)) == [10, 20]


def test_a_take_opened_by_itself_shows_its_annotation_file(empty_desk, path):
    path.with_name("walk.marks.csv").write_text("index\n42\n")
    assert rows_of(empty_desk.open(path).session.project) == [42]
