import runpy
import time

import pytest

from mocapsum_app.session import playback as playback_module
from mocapsum_app.session.playback import Playback
from mocapsum_core.recording import Clock


class Wall:
    seconds = 0.0


@pytest.fixture
def play_for(qapp):
    """A playback of 10 s at 100 Hz, and a function that lets wall time pass between two pictures."""
    wall = Wall()
    playback = Playback(now=lambda: wall.seconds)
    playback.reset(Clock(100, 0, 1000))

    def passing(seconds):
        wall.seconds += seconds
        playback.tick()
        return playback.index

    yield playback, passing
    playback.pause()


def test_slow_drawing_drops_pictures_and_keeps_the_clock(play_for):
    playback, passing = play_for
    playback.play()
    assert [passing(0.25), passing(3.0)] == [25, 325]


def test_a_change_of_speed_or_direction_carries_on_from_the_same_place(play_for):
    playback, passing = play_for
    playback.play(4.0)
    passing(1.0)
    playback.set_speed(-0.5)
    assert passing(2.0) == 300


def test_it_stops_on_the_last_frame_and_starts_again_from_the_first(play_for):
    playback, passing = play_for
    playback.play()
    assert (passing(60), playback.playing) == (999, False)
    playback.play()
    assert passing(0.5) == 50


def test_a_loop_loses_no_time_at_its_seam(play_for):
    playback, passing = play_for
    playback.set_range((100, 200))
    playback.set_looping(True)
    playback.play()
    assert [passing(1.25), passing(1.25)] == [125, 150]


def test_every_frame_is_shown_where_the_monotonic_clock_ticks_every_16_ms(qapp, monkeypatch):
    wall = Wall()
    monkeypatch.setattr(time, "perf_counter", lambda: wall.seconds)
    monkeypatch.setattr(time, "monotonic", lambda: wall.seconds // (1 / 64) / 64)
    # Run afresh, so that the module picks its clock from among these.
    playback = runpy.run_path(playback_module.__file__)["Playback"]()
    playback.reset(Clock(120, 0, 1000))
    playback.play()
    shown = []
    for row in range(20):
        wall.seconds = (row + 0.5) / 120
        playback.tick()
        shown.append(playback.index)
    playback.pause()
    assert shown == list(range(20))


def test_the_speed_box_goes_back_to_normal_with_the_next_take(desk, demo_path):
    desk.playback.set_speed(0.25)
    desk.open(demo_path)
    assert desk.window.workspace.transport.speed.currentData() == desk.playback.speed == 1
