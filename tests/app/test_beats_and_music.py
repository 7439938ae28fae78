"""Beats move with the music that they were set against, and with nothing else."""

import pytest

from mocapsum_app.dialogs.tempo import TempoDialog
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.settings import Beats
from mocapsum_core.takes import open_take
from support.driving import answering, wait_until
from support.media import write_sound, write_video


def attach(desk, path):
    media = desk.window.workspace.media
    media.attach(path)
    wait_until(lambda: not media.line_up.isHidden())
    return media


@pytest.fixture
def music(tmp_path):
    return write_sound(tmp_path / "music.wav", 12, [1.0])


def tap(desk, *rows):
    for row in rows:
        desk.playback.seek(row)
        desk.press("T")
    desk.playback.seek(0)


def beats(desk):
    return desk.session.project.beats.indices


def test_beats_tapped_to_the_music_move_with_it_in_one_undo_step(desk, music, demo_path):
    lining_up = attach(desk, music).lining_up
    tap(desk, 60, 240, 360)
    lining_up.time.setValue(1.0)
    assert beats(desk) == (-60, 120, 240)
    desk.wait_saved()
    assert open_take(demo_path).project.media[0].carries_beats
    desk.press("Ctrl+Z")
    assert (beats(desk), desk.session.project.media[0].offset_s) == ((60, 240, 360), 0)
    desk.press("Ctrl+Y")
    lining_up.reset.click()
    assert beats(desk) == (60, 240, 360)


def test_beats_from_a_tempo_follow_a_change_of_speed(desk, music):
    lining_up = attach(desk, music).lining_up
    with answering(TempoDialog):
        desk.do("set_tempo")
    lining_up.hold.setChecked(True)
    desk.playback.seek(480)
    lining_up.time.setValue(5.0)
    assert beats(desk)[:3] == (0, 48, 96)


def test_moves_of_under_half_a_frame_add_up(desk, music):
    lining_up = attach(desk, music).lining_up
    tap(desk, 240)
    for milliseconds in range(2, 102, 2):
        lining_up.slider.setValue(milliseconds)
    assert beats(desk) == (228,)


def test_beats_set_before_the_music_or_while_it_is_muted_stay(desk, music):
    tap(desk, 240)
    media = attach(desk, music)
    media.lining_up.time.setValue(1.0)
    assert beats(desk) == (240,)
    desk.do("clear_beats")
    media.mute.setChecked(True)
    tap(desk, 120)
    media.lining_up.time.setValue(2.0)
    assert beats(desk) == (120,)
    media.lining_up.with_beats.click()
    media.lining_up.time.setValue(2.5)
    assert beats(desk) == (60,)


def test_lining_up_another_file_leaves_the_beats(desk, music, tmp_path):
    attach(desk, music)
    tap(desk, 240)
    attach(desk, write_sound(tmp_path / "camera.wav", 5, [1.0])).lining_up.time.setValue(1.0)
    assert [link.offset_s for link in desk.session.project.media] == [0, 1]
    assert beats(desk) == (240,)


@pytest.mark.parametrize(("sound", "expected"), [(True, 120), (False, 240)])
def test_beats_of_an_earlier_project_move_with_its_only_file_if_that_has_sound(
    desk, music, tmp_path, sound, expected
):
    lining_up = attach(desk, music if sound else write_video(tmp_path / "silent.mp4", 2)).lining_up
    desk.session.edit(SetProject({"beats": Beats((240,))}), "As saved")
    lining_up.time.setValue(1.0)
    assert beats(desk) == (expected,)
