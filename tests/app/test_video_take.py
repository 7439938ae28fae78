import threading

import numpy as np
import pytest
from PySide6.QtCore import QSize

from mocapsum_app.session import cleaning
from mocapsum_app.session.playback import Playback
from mocapsum_app.widgets import asking
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.readers.video_silhouettes import is_decoded
from mocapsum_core.recording import Clock
from support.driving import wait_until
from support.media import number_shown
from support.pictures import pixels
from support.videos import HEIGHT, WIDTH, seen_from_front, uneven_times, write_numbered

FRAMES = 90


@pytest.fixture
def film(tmp_path):
    return write_numbered(tmp_path / "phone.mov", uneven_times(FRAMES), turns=1)


def shown_at(desk, row):
    screen = desk.window.workspace.stage.video
    desk.playback.seek(row)
    wait_until(lambda: screen.row_shown == row, 10)
    return screen


def test_a_long_video_opens_undecoded_and_the_window_never_decodes(empty_desk, film, monkeypatch):
    monkeypatch.setattr(cleaning, "UNASKED_PIXELS", 0)
    threads, picture = set(), Decoder.picture

    def noting(*arguments, **keywords):
        threads.add(threading.current_thread())
        return picture(*arguments, **keywords)

    monkeypatch.setattr(Decoder, "picture", noting)
    desk = empty_desk.open(film)
    for row in (70, 69, 3, 89):
        assert number_shown(shown_at(desk, row)) == row
        desk.press("M")
    thumbnails = desk.window.workspace.strip.thumbnails
    wait_until(lambda: thumbnails.begin() or thumbnails.get(70, "", QSize(90, 50), 1), 10)
    assert desk.rows() == [3, 69, 70, 89]
    assert not is_decoded(desk.session.recording.video)
    assert not desk.window.workspace.video.isVisible()
    desk.do("analyse")
    desk.settle()
    assert any(lane.role == "computed" and lane.marks for lane in desk.session.project.lanes)
    assert desk.session.cleaning.cleaned is not None
    assert threading.main_thread() not in threads


def test_keypoints_are_drawn_over_their_video_and_keep_its_marks(empty_desk, film):
    desk = empty_desk.open(film)
    bare = pixels(shown_at(desk, 40))
    desk.press("M")
    desk.wait_saved()
    dance = make_demo(8).recording
    keypoints = seen_from_front(dance, (WIDTH, HEIGHT))[::4][:FRAMES]
    np.savez(path := film.with_name("pose.npz"), positions=keypoints, names=dance.point_names, rate=30)
    desk.open(path).open(film).settle()
    assert desk.session.recording.sources == (path, film)
    assert desk.rows() == [40]
    drawn = pixels(shown_at(desk, 40))
    assert np.ptp(bare[..., :3], axis=2).max() < 40 < np.ptp(drawn[..., :3], axis=2).max()


def test_keypoints_of_a_part_of_a_video_are_drawn_over_it_in_the_panel(empty_desk, film):
    dance = make_demo(8).recording
    keypoints = seen_from_front(dance, (WIDTH, HEIGHT))[::4][:50]
    np.savez(path := film.with_name("pose.npz"), positions=keypoints, names=dance.point_names, rate=30)
    desk = empty_desk.open(path).open(film)
    screen = desk.window.workspace.media.display
    desk.playback.seek(20)
    wait_until(lambda: screen.row_shown == 20, 10)
    assert desk.session.recording.video is None
    assert np.ptp(pixels(screen)[..., :3], axis=2).max() > 40


def test_a_video_with_3d_motion_is_only_attached(empty_desk, film, demo_path):
    desk = empty_desk.open(demo_path, film)
    desk.settle()
    assert desk.session.recording.video is None
    assert [link.path for link in desk.session.project.media] == [str(film)]


def test_a_take_opens_though_the_video_given_with_it_is_damaged(empty_desk, tmp_path, demo_path):
    (film := tmp_path / "camera.mp4").write_bytes(b"no video")
    empty_desk.open(demo_path, film).settle()
    assert empty_desk.session.recording.sources == (demo_path,)


def test_a_video_chosen_with_3d_motion_is_attached(empty_desk, film, demo_path, monkeypatch):
    monkeypatch.setattr(asking, "files_to_open", lambda *_: [demo_path, film])
    empty_desk.do("open")
    wait_until(lambda: empty_desk.session.project.media, 10)
    assert [link.path for link in empty_desk.session.project.media] == [str(film)]


def test_playback_keeps_to_the_times_of_the_frames(qtbot):
    times, now = uneven_times(FRAMES + 1), [0.0]
    playback = Playback(now=lambda: now[0])
    playback.reset(Clock(FRAMES / times[-1], 0, FRAMES, times))
    playback.play()
    for row in (30, 45, 80):
        now[0] = times[row] + 0.01
        playback.tick()
        assert playback.index == row
    playback.pause()
