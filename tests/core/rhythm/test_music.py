"""The beat in music, and how it lands on a take."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.settings import MediaLink
from support.media import write_sound, write_video
from support.music import RATE, drifting_pulses, make_music, share_matched, write_wave

TAKE_RATE = 100


@pytest.fixture(scope="module")
def still():
    """A take of 45 s that has no pulse of its own."""
    frames = 45 * TAKE_RATE
    return ms.Recording(
        TAKE_RATE, np.zeros((frames, 0, 3), np.float32), features=np.ones((frames, 1)), feature_names=("a",)
    )


@pytest.fixture(scope="module")
def demo():
    return make_demo(20, 60, occlusion=False)


def times_of(found):
    return np.array(found.indices) / TAKE_RATE


@pytest.mark.parametrize("every_pulse", [True, False])
@pytest.mark.parametrize(
    ("grouping", "pulse_s", "told", "heard"),
    [
        ((2, 2, 2, 2), 0.25, None, (1,) * 8),
        ((2, 2, 2, 2), 0.36, "4", (1,) * 4),
        ((3, 2, 2), 0.22, None, (3, 2, 2)),
        ((3, 2, 2), 0.3, "3+2+2", (3, 2, 2)),
        ((2, 2, 3), 0.16, None, (2, 2, 3)),
        ((2, 2, 2, 3), 0.2, None, (2, 2, 2, 3)),
    ],
)
def test_drifting_music_is_followed_within_50_ms(
    still, tmp_path, grouping, pulse_s, told, heard, every_pulse
):
    sound, counts = make_music(grouping, pulse_s, every_pulse=every_pulse)
    found = ms.beats(still, sound=write_wave(tmp_path / "music.wav", sound), bar=told)
    assert share_matched(times_of(found), counts) >= 0.95
    assert found.counts.grouping == heard
    assert np.abs(counts[:: len(grouping)] - found.counts.count_one / TAKE_RATE).min() <= 0.05


def test_syncopation_over_an_even_beat_is_not_an_uneven_bar(still, tmp_path):
    even, counts = make_music((2, 2, 2, 2), 0.25)
    tresillo, _ = make_music((3, 3, 2), 0.25, seed=1, every_pulse=False)
    found = ms.beats(still, sound=write_wave(tmp_path / "music.wav", (even + tresillo) / 2))
    assert found.counts.grouping == (1,) * 8
    assert share_matched(times_of(found), counts) >= 0.95


@pytest.mark.parametrize(("offset_s", "speed"), [(10.3, 1.0), (-12.0, 1.0), (2.0, 1.25)])
def test_the_counts_land_on_the_take_as_the_file_is_lined_up(still, tmp_path, offset_s, speed):
    sound, counts = make_music((2, 2, 2, 2), 0.25)
    link = MediaLink(str(write_wave(tmp_path / "music.wav", sound)), offset_s, speed)
    found = ms.beats(still, media=[link])
    on_take = (counts - offset_s) / speed
    assert share_matched(times_of(found), on_take[(on_take >= 0) & (on_take < 45)]) >= 0.95
    assert found.sound == link


def test_the_sound_of_a_video_is_heard(still, tmp_path):
    clicks = drifting_pulses(12, 0.5, 0.02)
    video = write_video(tmp_path / "film: 1.mp4", 12, 5, clicks)
    assert share_matched(times_of(ms.beats(still, sound=video)), clicks) >= 0.95


def test_a_dancer_who_counts_twice_as_fast_as_the_music_is_followed(tmp_path):
    made = make_demo(24, 60, occlusion=False)
    quick = ms.Recording(100.0, made.recording.positions, made.recording.point_names, made.recording.body)
    steps = np.array([mark.index for mark in made.key_poses.marks]) / 100
    found = ms.beats(quick, sound=write_sound(tmp_path / "slow.wav", 15, steps[::2]))
    assert share_matched(times_of(found), steps) > 0.9


def test_noise_has_no_beat(still, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.1, 20 * RATE)
    found = ms.beats(still, sound=write_wave(tmp_path / "hiss.wav", hiss))
    assert (found.indices, found.warnings) == ((), ("hiss.wav has no clear beat during the take.",))


def test_attached_files_without_a_beat_give_way_to_the_motion(demo, tmp_path):
    paths = [
        write_video(tmp_path / "silent.mp4", 1),
        tmp_path / "moved.wav",
        write_sound(tmp_path / "clap.wav", 10, [1.0]),
    ]
    found = ms.beats(demo.recording, media=[MediaLink(str(path)) for path in paths])
    assert found.indices == ms.beats(demo.recording).indices != ()
    assert found.sound is None
    assert [name in " ".join(found.warnings) for name in ("silent", "moved", "clap")] == [False, True, True]


def test_a_sound_that_cannot_be_read_is_refused(still, tmp_path):
    (tmp_path / "notes.mp3").write_text("not music")
    for path, reason in (
        (tmp_path / "notes.mp3", "cannot be read"),
        (tmp_path / "absent.wav", "cannot be read"),
        (write_video(tmp_path / "silent.mp4", 1), "has no sound"),
    ):
        with pytest.raises(ms.MocapError, match=reason):
            ms.beats(still, sound=path)
