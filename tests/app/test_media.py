import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.views.media.panel import MediaPanel
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.takes import open_take
from support.media import NTSC, number_shown, write_sound, write_turned_video, write_video
from support.pictures import pixels

CLICK = Qt.MouseButton.LeftButton
RATE = 120
WAIT = 10_000


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("media") / "χορός #1 50%.mp4", 12, click_times=[2.0, 7.5])


@pytest.fixture
def panel(session, qtbot):
    window = QWidget()
    panel = MediaPanel(session, Actions(session, window))
    qtbot.addWidget(panel)
    panel.resize(400, 420)
    panel.show()
    yield panel
    window.deleteLater()


def shows(qtbot, panel, number):
    def check():
        assert not panel.display.message
        assert number_shown(panel.display) == number

    qtbot.waitUntil(check, timeout=WAIT)


def link_to(session, *links):
    session.edit(SetProject({"media": links}), "Attach")


def click_times(waveform):
    return np.flatnonzero(np.diff((waveform.peaks > 0.4).astype(int), prepend=0) > 0) / waveform.rate


@pytest.mark.parametrize(("rate", "suffix"), [(NTSC, ".mp4"), (30, ".mp4"), (25, ".mkv"), (NTSC, ".mov")])
def test_paused_video_shows_the_exact_frame(panel, session, qtbot, tmp_path, rate, suffix):
    panel.attach(write_video(tmp_path / f"take{suffix}", 10, rate))
    for row in (600, 0, 4, 3, 5, 12, 11, 24, 23, 1001, 1000, 125, 120, 119, 1197, 360):
        session.playback.seek(row)
        shows(qtbot, panel, math.floor(Fraction(row, RATE) * rate))


def test_a_large_video_from_a_phone_is_shown_upright_in_its_colours(panel, qtbot, tmp_path):
    stored = np.zeros((1080, 1920, 3), np.uint8)
    stored[:, :960, 0] = stored[:540, :, 2] = 255
    panel.attach(write_turned_video(tmp_path / "phone.mp4", stored))
    qtbot.waitUntil(lambda: panel.display.row_shown is not None)
    picture = pixels(panel.display)
    y, x = np.array(picture.shape[:2]) // 2
    assert (
        np.abs(picture[np.ix_([y - 60, y + 60], [x - 40, x + 40])] - np.rot90(stored[::540, ::960])).max()
        < 45
    )


def test_a_scrub_ends_on_the_frame_of_its_last_moment(panel, session, qtbot, video):
    panel.attach(video)
    shows(qtbot, panel, 0)
    for row in range(1300, 700, -13):
        session.playback.seek(row)
        qtbot.wait(1)
    shows(qtbot, panel, math.floor(session.playback.seconds * NTSC))


@pytest.mark.parametrize("speed", [1.0, 2.0, -1.0])
def test_one_clock_drives_the_picture(panel, session, qtbot, video, speed):
    link_to(session, MediaLink(str(video), offset_s=1.0))
    session.playback.seek(3 * RATE)
    shows(qtbot, panel, 119)
    session.playback.play(speed)
    qtbot.waitUntil(lambda: abs(session.playback.seconds - 3) > abs(speed))
    qtbot.waitUntil(
        lambda: abs(number_shown(panel.display) / NTSC - 1 - session.playback.seconds) < 0.15 * abs(speed)
    )
    assert session.playback.playing
    session.playback.pause()
    shows(qtbot, panel, math.floor((1 + session.playback.seconds) * NTSC + 0.03))


def test_outside_the_video_it_says_so_and_comes_back(panel, session, qtbot, video):
    link_to(session, MediaLink(str(video), offset_s=-2.0))
    qtbot.waitUntil(lambda: "later" in panel.display.message)
    session.playback.seek(round(13.8 * RATE))
    session.playback.play()
    qtbot.waitUntil(lambda: "ended" in panel.display.message)
    session.playback.pause()
    session.playback.seek(3 * RATE)
    shows(qtbot, panel, 29)


def type_time(qtbot, panel, seconds):
    field = panel.lining_up.time
    field.selectAll()
    qtbot.keyClicks(field, field.textFromValue(seconds))
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_lining_up_one_moment_is_one_undo_step_and_is_saved(panel, session, qtbot, video, demo_path):
    panel.attach(video)
    session.playback.seek(2 * RATE)
    shows(qtbot, panel, 59)
    qtbot.mouseClick(panel.line_up, CLICK)
    type_time(qtbot, panel, 5.0)
    shows(qtbot, panel, 149)
    for button, number in (
        (panel.lining_up.later, 150),
        (panel.lining_up.later, 151),
        (panel.lining_up.earlier, 150),
    ):
        qtbot.mouseClick(button, CLICK)
        shows(qtbot, panel, number)
    assert session.playback.index == 2 * RATE
    session.autosave.flush()
    (saved,) = open_take(demo_path).project.media
    assert saved.offset_s == pytest.approx(150 / NTSC - 2)
    session.undo()
    assert session.project.media == (MediaLink(str(video)),)
    shows(qtbot, panel, 59)


def test_a_second_moment_sets_the_drift_and_keeps_the_first(panel, session, qtbot, video):
    panel.attach(video)
    session.playback.seek(RATE)
    shows(qtbot, panel, 29)
    qtbot.mouseClick(panel.line_up, CLICK)
    type_time(qtbot, panel, 1.5)
    qtbot.keyClick(panel.lining_up.hold, Qt.Key.Key_Space)
    session.playback.seek(11 * RATE)
    type_time(qtbot, panel, 11.7)
    link = panel.link
    assert (link.media_time(1), link.media_time(11), link.speed) == pytest.approx((1.5, 11.7, 1.02))
    with qtbot.waitSignal(session.notices.said):
        type_time(qtbot, panel, 0.2)
    assert panel.link == link
    session.playback.seek(6 * RATE)
    shows(qtbot, panel, math.floor(6.6 * NTSC))


def test_the_waveform_is_that_of_the_chosen_file(panel, session, qtbot, video, tmp_path):
    panel.attach(video)
    qtbot.waitUntil(lambda: session.overlays.waveform is not None)
    assert click_times(session.overlays.waveform) == pytest.approx([2.0, 7.5], abs=0.008)
    music = write_sound(tmp_path / "music.wav", 5, [0.5, 1.25, 4.0])
    panel.attach(music)
    qtbot.waitUntil(
        lambda: session.overlays.waveform is not None and session.overlays.waveform.path == str(music)
    )
    assert click_times(session.overlays.waveform) == pytest.approx([0.5, 1.25, 4.0], abs=0.008)
    assert len(session.overlays.waveform.peaks) / session.overlays.waveform.rate == pytest.approx(5, abs=0.02)
    session.playback.seek(RATE)
    shows(qtbot, panel, 29)
    qtbot.mouseClick(panel.remover, CLICK)
    qtbot.mouseClick(panel.remover, CLICK)
    assert (session.project.media, session.overlays.waveform) == ((), None)


def test_missing_media_is_told_once_and_can_be_located(panel, session, qtbot, video, tmp_path, monkeypatch):
    failures = []
    session.notices.failed.connect(failures.append)
    link_to(session, MediaLink(str(tmp_path / "gone.mp4"), offset_s=2.0))
    session.playback.seek(RATE)
    session.edit(SetProject({"tags": {"dance": "sirtos"}}), "Tag")
    assert len(failures) == 1
    assert "gone.mp4" in failures[0] == panel.display.message
    monkeypatch.setattr(asking, "file_to_open", lambda *_: video)
    qtbot.mouseClick(panel.locator, CLICK)
    assert session.project.media == (MediaLink(str(video), offset_s=2.0),)
    shows(qtbot, panel, 89)
    assert not panel.locator.isVisible()


@pytest.mark.parametrize("content", [b"", b"not a video" * 100])
def test_media_that_will_not_decode_gives_a_message(panel, session, qtbot, tmp_path, video, content):
    broken = tmp_path / "broken.mp4"
    broken.write_bytes(content)
    with qtbot.waitSignal(session.notices.failed) as failure:
        panel.attach(broken)
    assert "broken.mp4 cannot be played" in failure.args[0]
    session.playback.seek(RATE)
    panel.attach(video)
    shows(qtbot, panel, 29)


def test_a_file_that_is_not_there_is_refused(panel, session, tmp_path):
    with pytest.raises(MocapError, match="no file"):
        panel.attach(tmp_path / "nothing.mp4")
    assert session.project.media == ()


def test_multimedia_is_not_loaded_until_media_is_opened():
    code = "import sys, mocapsum_app.views.media.panel; sys.exit('PySide6.QtMultimedia' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_held_moment_does_not_reach_into_the_next_take(panel, session, qtbot, video):
    """One long video often covers several takes."""
    panel.attach(video)
    shows(qtbot, panel, 0)
    qtbot.mouseClick(panel.line_up, CLICK)
    qtbot.keyClick(panel.lining_up.hold, Qt.Key.Key_Space)
    session.open(session.take)
    session.playback.seek(4 * RATE)
    type_time(qtbot, panel, 6)
    assert (panel.link.offset_s, panel.link.speed) == pytest.approx((2, 1))
