import pytest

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
