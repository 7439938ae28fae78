"""Clips are decoded again, and their frames and sound are measured."""

import wave
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.figures.colours import dancer_colour, side_colour
from mocapsum_core.figures.film.captions import count_at, labels_between
from mocapsum_core.project.model import Lane, Mark, Pairing, Project, Segment
from mocapsum_core.project.settings import Beats, MediaLink
from mocapsum_core.project.vocabulary import Label
from support.dances import channels
from support.media import write_sound
from support.posing import RATE, TIMES, couple, posed, take_of
from support.videos import number_in, uneven_times, write_numbered

RAISED = np.where((TIMES >= 2) & (TIMES < 2.2), 80.0, 0.0)
"""The left leg kicks out sideways at 2 s."""


@pytest.fixture(scope="module")
def kick():
    return take_of(posed(left_out=RAISED))


@pytest.fixture
def clip(tmp_path):
    # Cleaning would take so sudden a kick for a fault.
    usual = {"size": 144, "force": True, "cleaned": False}

    def write(take, lanes=(), name="clip.mp4", **options):
        (path,) = ms.export(take, lanes, tmp_path / name, **usual | options)
        with av.open(path) as container:
            frames = [(each.time, each.to_ndarray(format="rgb24")) for each in container.decode(video=0)]
        with av.open(path) as container:
            pieces = container.decode(audio=0) if container.streams.audio else ()
            sound = np.concatenate([[], *(each.to_ndarray()[0] for each in pieces)])
        times, pictures = map(np.array, zip(*frames, strict=True))
        return SimpleNamespace(path=path, times=times, pictures=pictures, sound=sound)

    return write


def where(pictures, colour):
    return np.abs(pictures.astype(int) - list(bytes.fromhex(colour[1:]))).max(axis=-1) < 22


def dancers(pictures):
    """Blue pixels, lighter than the captions' band."""
    return pictures[..., 2].astype(int) - pictures[..., 0] > 45


def kicks(film):
    widths = dancers(film.pictures).any(axis=1).sum(axis=1)
    return film.times[np.flatnonzero(np.diff(widths > 0.9 * widths.max(), prepend=False))[::2]]


def test_an_mp4_is_what_phones_play(clip, kick):
    film = clip(kick, stop=RATE // 2, size=None)
    with av.open(film.path) as container:
        video, audio = (stream.codec_context for stream in container.streams)
        assert (video.name, video.profile, video.pix_fmt, audio.name) == ("h264", "Main", "yuv420p", "aac")
    assert film.pictures.shape == (15, 720, 1280, 3)
    assert film.times == pytest.approx(np.arange(15) / 30)
    content = film.path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.parametrize(("speed", "offset_s", "media_speed"), [(1, 3, 1), (0.5, -1.8, 1), (0.25, 1, 1.01)])
def test_a_click_sounds_with_its_pose_in_every_loop(clip, kick, tmp_path, speed, offset_s, media_speed):
    link = MediaLink(str(tmp_path / "music.wav"), offset_s, media_speed)
    write_sound(link.path, link.media_time(2.3), [link.media_time(2)])
    film = clip(kick, project=Project(media=(link,)), start=90, stop=150, speed=speed, loops=2)
    expected = np.array([0.5, 1.5]) / speed
    assert len(film.times) == 60 / speed
    assert kicks(film) == pytest.approx(expected, abs=0.034)
    loud = np.flatnonzero(np.abs(film.sound) > 0.2) / 48_000
    assert loud[np.diff(loud, prepend=-1) > 0.3] == pytest.approx(expected, abs=1 / 30)
    pitch = np.abs(np.fft.rfft(film.sound)).argmax() * 48_000 / len(film.sound)
    assert pitch == pytest.approx(1000, rel=0.03)


def test_loud_stereo_music_stays_under_full_scale(clip, kick, tmp_path):
    tone = 0.9 * np.sin(2 * np.pi * 440 * np.arange(22_050) / 22_050)
    with wave.open(str(tmp_path / "music.wav"), "wb") as file:
        file.setparams((2, 2, 22_050, 0, "NONE", ""))
        file.writeframes(np.repeat(32_767 * tone, 2).astype("<i2").tobytes())
    film = clip(kick, project=Project(media=(MediaLink(str(tmp_path / "music.wav")),)), stop=30)
    assert film.sound[4800:19_200].std() == pytest.approx(tone.std(), rel=0.05)


@pytest.mark.parametrize(("side", "is_on_the_right"), [("front", True), ("behind", False), ("mirror", False)])
def test_the_left_leg_is_where_it_would_be_seen(clip, kick, side, is_on_the_right):
    picture = clip(kick, start=123, stop=127, side=side, size=360, footprints=False).pictures[0]
    left, right = (where(picture, side_colour(dancer_colour(0), each)) for each in ("left", "right"))
    assert (np.nonzero(left)[1].mean() > np.nonzero(right)[1].mean()) == is_on_the_right


def test_a_traveller_stays_large_and_in_the_picture(clip):
    seen = dancers(clip(take_of(posed(travel=1.5 * TIMES)), turn=90, speed=2, stop=8 * RATE).pictures)
    assert not seen[:, [0, -1]].any()
    assert not seen[:, :, [0, -1]].any()
    assert seen.any(axis=2).mean(axis=1).min() > 0.55
    middles = [np.nonzero(each)[1].mean() for each in seen]
    assert np.abs(np.diff(middles)).max() < 2


def test_a_gif_keeps_time_and_has_a_limit(clip, kick):
    film = clip(kick, name="clip.gif", start=90, stop=150, speed=0.5)
    with Image.open(film.path) as gif:
        assert gif.info["loop"] == 0
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 2000
    assert kicks(film) == pytest.approx([1.0])
    assert where(film.pictures[0], dancer_colour(0)).sum() > 100
    with pytest.raises(MocapError, match="would last 1:12, and the limit for GIF is 1:00"):
        clip(kick, name="long.gif", loops=6)


def test_captions_change_on_their_frames(clip, kick):
    project = Project(beats=Beats((0, 30, 60, 90)))
    lane = Lane(name="Figures", segments=[Segment(0, 10, label="A"), Segment(10, 46, label="Kick")])
    bands = clip(kick, lane, project=project, stop=60).pictures[:, :19].astype(int)
    assert (np.flatnonzero(np.abs(np.diff(bands, axis=0)).max(axis=(1, 2, 3)) > 90) + 1).tolist() == [
        5,
        15,
        23,
    ]
    assert len(clip(kick, lane, segment=2).times) == 18


def test_what_the_captions_say():
    beats = Beats((10, 20, 30, 40, 200, 210), (1, 1, 1))
    assert [count_at(beats, row) for row in (9, 10, 19.9, 20, 40, 100)] == [None, 1, 1, 2, 1, None]
    lanes = [
        Lane(name="Figures", segments=[Segment(0, 50, label="T", repeats=2)]),
        Lane(name="Steps", marks=[Mark(5, label="Left foot", dancer="Ann"), Mark(30, label="Hop")]),
    ]
    assert labels_between(lanes, 0, 29, [Label("T", "Turn")], "") == ("Turn ×2", "Ann: Left foot")
    assert labels_between(lanes, 0, 29, [], "Bo") == ("Figure T ×2", "")


def test_the_summary_plays_each_figure_once(clip):
    demo = make_demo(30, 30)
    figures = ms.summarize_figures(demo.recording, demo.figures).figures
    whole = clip(demo.recording, demo.figures, summary=True, cleaned=True)
    assert len(whole.times) == sum(each.stop - each.start for each in figures)
    last = figures[-1]
    one = clip(demo.recording, demo.figures, figure=last.label, cleaned=True)
    differences = np.abs(whole.pictures[-len(one.times) :].astype(int) - one.pictures).max(axis=3) > 40
    assert differences.mean() < 0.01
    with pytest.raises(MocapError, match="There is no figure 'Nothing'"):
        clip(demo.recording, demo.figures, figure="Nothing")


def test_footprints_are_left_where_the_feet_landed(clip):
    take = take_of(posed(travel=TIMES))
    steps = Lane(name="Footfalls", marks=[Mark(6, label="Right Foot Strike")])
    options = {"project": Project(lanes=[steps]), "stop": 80, "turn": 90, "size": 360, "speed": 2}
    printed, bare = (dancers(clip(take, footprints=each, **options).pictures) for each in (True, False))
    behind = np.flatnonzero(bare[2].any(axis=0))
    assert not bare[-1][:, behind].any()
    assert printed[-1][300:, behind].sum() > 20


def test_a_video_alone_plays_at_its_uneven_times(clip, tmp_path):
    times = uneven_times(20)
    film = clip(ms.load(write_numbered(tmp_path / "phone.mp4", times)))
    assert list(map(number_in, film.pictures)) == (times.searchsorted(film.times + 0.001) - 1).tolist()


def test_the_attached_video_plays_beside_at_its_offset(clip, kick, tmp_path):
    link = MediaLink(str(write_numbered(tmp_path / "phone.mp4", np.arange(40) / 30)), offset_s=-1.5)
    film = clip(kick, project=Project(media=(link,)), start=105, stop=135, beside="video", size=216)
    assert [number_in(picture[:, 192:]) for picture in film.pictures] == list(range(7, 22))
    assert dancers(film.pictures[:, :, :192]).any(axis=(1, 2)).all()


def test_the_other_performance_plays_in_step(clip):
    late = np.roll(RAISED, RATE)
    take = couple(posed(left_out=RAISED), posed(left_out=late))
    pairing = Pairing(dancer="Ann", to_dancer="Bo", mirrored=False, pins=((120, 180), (132, 192)))
    film = clip(take, project=Project(pairings=(pairing,)), start=110, stop=150, beside="other", warn=len)
    film.pictures = film.pictures[:, :, 128:, ::-1]  # Bo is orange
    assert kicks(film) == pytest.approx([10 / RATE], abs=0.04)


def test_gaps_and_features_are_drawn(clip, kick):
    positions = kick.positions.copy()
    positions[10:20] = np.nan
    positions[:, 3] = np.nan
    seen = dancers(clip(replace(kick, positions=positions), stop=30).pictures).any(axis=(1, 2))
    assert seen.tolist() == [True] * 5 + [False] * 5 + [True] * 5
    assert dancers(clip(channels(np.random.default_rng(0).random((9, 5)))).pictures).any()


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"beside": "video"}, "No video is attached"),
        ({"beside": "other"}, "has not been side by side"),
        ({"music": "tune.mp3"}, "not attached"),
        ({"segment": 1}, "no segments"),
        ({"segment": 1, "summary": True}, "of one thing"),
    ],
)
def test_what_cannot_be_filmed_is_said(clip, kick, options, sentence):
    with pytest.raises(MocapError, match=sentence):
        clip(kick, **options)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif"])
def test_cancelling_leaves_nothing(clip, kick, tmp_path, name):
    def cancel(done, stage):
        if done > 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        clip(kick, name=name, stop=2 * RATE, progress=cancel)
    assert not list(tmp_path.iterdir())
