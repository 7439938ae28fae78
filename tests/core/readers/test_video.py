import csv
import json
import shutil
import xml.etree.ElementTree as ET
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.project.beats import beats_from_tempo
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats, Corrections, MediaLink
from mocapsum_core.readers import video, video_silhouettes
from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.readers.video_keypoints import PicturePlaces
from mocapsum_core.recording import Clock
from mocapsum_core.util import cache
from support.studies import write_take
from support.videos import encode, filmed, number_in, seen_from_front, uneven_times, write_numbered

FRAMES = 40
EVEN, UNEVEN = np.arange(FRAMES) / 30, uneven_times(FRAMES)


def numbers(take, rows):
    with closing(Decoder(take.video)) as decoder:
        return [number_in(decoder.picture(row, 200)) for row in rows]


def marked(*paths, rows=(5, 33)):
    take = ms.open_take(*paths)
    take.project.lanes.append(Lane(name="Mine", author="Ann", marks=[Mark(index=row) for row in rows]))
    take.save()
    return take


def rows_marked(take):
    return [mark.index for lane in take.project.lanes for mark in lane.marks]


@pytest.fixture(scope="module")
def dance():
    take = make_demo(16).recording
    return take, seen_from_front(take)[:: round(take.rate / 30)]


def write_keypoints(path, dance, frames=FRAMES, **more):
    take, keypoints = dance
    np.savez(path, positions=keypoints[:frames], names=take.point_names, **more)
    return path


@pytest.mark.parametrize(
    ("name", "times", "options"),
    [
        ("even.m4v", EVEN, {}),
        ("phone.MOV", UNEVEN, {"turns": 1}),
        ("upside down.mov", EVEN, {"turns": 2, "codec": "libx265"}),
        ("late.mp4", EVEN + 1.5, {"turns": 3, "sound": np.zeros(130_000, np.int16)}),
        ("pieces.mp4", UNEVEN, {"movflags": "frag_keyframe+empty_moov"}),
        ("http: χορός.mkv", UNEVEN + 2, {}),
        ("web.webm", EVEN, {"codec": "libvpx-vp9"}),
        ("old.avi", EVEN, {"codec": "mpeg4"}),
        ("h264.avi", EVEN, {}),
        ("camcorder.mts", EVEN + 1.4, {}),
        ("dvd.mpg", EVEN, {"codec": "mpeg2video"}),
    ],
)
def test_each_row_is_its_frame_at_its_time_in_any_order(tmp_path, name, times, options):
    take = ms.load(write_numbered(tmp_path / name, times, **options))
    assert take.is_video_alone
    assert take.clock.times_at(np.arange(len(take))) == pytest.approx(times - times[0], abs=1e-3)
    assert (take.frame_times is None) == (np.ptp(np.diff(times)) < 1e-6)
    rows = [*range(FRAMES), *range(FRAMES)[::-1], 3, 35, 11, 23]
    assert numbers(take, rows) == rows


def test_frames_that_were_trimmed_off_are_no_rows(tmp_path):
    take = ms.load(write_numbered(tmp_path / "trimmed.mp4", EVEN - 0.5))
    assert numbers(take, range(len(take))) == list(range(15, FRAMES))


@pytest.mark.parametrize(
    ("name", "times"), [("a.mp4", UNEVEN), ("trimmed.mp4", EVEN - 0.5), ("a.mkv", np.arange(200) / 30)]
)
def test_a_large_file_is_not_read_through(tmp_path, monkeypatch, name, times):
    path = write_numbered(tmp_path / name, times)
    expected = video._from_packets(path, lambda *_: None)
    monkeypatch.setattr(video, "SMALL_BYTES", 0)
    monkeypatch.delattr(video, "_from_packets")
    monkeypatch.delattr(video_silhouettes, "_write")
    assert ms.open_take(path).recording.video.stamps.tolist() == sorted(expected)


def test_a_large_uneven_file_without_an_index_is_not_taken_for_even(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "SMALL_BYTES", 0)
    assert len(ms.load(write_numbered(tmp_path / "a.mkv", uneven_times(200)))) == 200


@given(st.lists(st.floats(0.004, 2), min_size=1, max_size=30), st.integers(-50, 80))
def test_an_uneven_clock_finds_each_row_again_from_its_milliseconds(steps, row):
    times = np.cumsum([0, *steps])
    clock = Clock(len(steps) / times[-1], 0, len(steps), times)
    assert clock.index_at_time(round(clock.time_at(row), 3)) == row
    assert clock.time_at(row) < clock.time_at(row + 0.5) < clock.time_at(row + 1)


def test_a_tempo_is_even_in_time_not_in_rows():
    times = uneven_times(301)
    clock = Clock(300 / times[-1], 0, 300, times)
    assert np.diff(times[list(beats_from_tempo(clock, 0, 60).indices)]) == pytest.approx(1)


def test_what_is_no_video_gets_one_sentence(tmp_path):
    import av

    whole = write_numbered(tmp_path / "whole.mp4", EVEN).read_bytes()
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "unfinished.mp4").write_bytes(whole[: len(whole) // 3])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    write_numbered(tmp_path / "one.mp4", [0])
    write_numbered(tmp_path / "long.mkv", [0, 1, 6 * 3600])
    with av.open(str(tmp_path / "music.mp4"), "w") as container:
        audio = container.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        container.mux([*audio.encode(frame), *audio.encode()])
    for name, words in {
        "empty.mp4": "is empty",
        "unfinished.mp4": "is damaged",
        "list.mp4": "is damaged",
        "one.mp4": "only one picture",
        "long.mkv": "limit of 5",
        "music.mp4": "only sound",
    }.items():
        with pytest.raises(MocapError, match=f"{name} .*{words}"):
            ms.load(tmp_path / name)


def test_a_copy_that_was_cut_short_opens_as_far_as_it_goes(tmp_path):
    path = write_numbered(tmp_path / "a.mp4", np.arange(200) / 30, movflags="faststart")
    path.write_bytes(path.read_bytes()[:-1500])
    take = ms.load(path)
    assert 100 < len(take) < 200
    assert "cut short" in take.warnings[0]


@pytest.fixture(scope="module", params=["a.mp4", "a.mkv"])
def sound_file(request, tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("video") / request.param, UNEVEN)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=8))
def test_damage_gives_pictures_or_a_sentence(sound_file, changes):
    content = bytearray(sound_file.read_bytes())
    for place, value in changes:
        content[int(place * len(content))] = value
    path = sound_file.with_stem("damaged")
    path.write_bytes(content)
    with suppress(MocapError):
        take = ms.load(path)
        assert (np.diff(take.clock.times_at(np.arange(len(take)))) > 0).all()
        numbers(take, [len(take) - 1, 0])


def test_exports_have_the_videos_times_and_come_back_on_their_frames(tmp_path):
    sound = np.zeros(130_000, np.int16)
    take = marked(write_numbered(tmp_path / "a.mp4", UNEVEN + 0.5, sound=sound), rows=(4, 22, 33))
    for name in ("a.eaf", "a.csv", "b.xlsx", "c.json"):
        ms.export(take.recording, take.project.lanes, tmp_path / name)
        lanes = ms.import_lanes(tmp_path / name, take.recording, take.project).lanes
        assert [mark.index for mark in lanes[0].marks] == [4, 22, 33], name
    assert f"{UNEVEN[33]:.3f}"[:-1] in (tmp_path / "a.csv").read_text()
    document = ET.parse(tmp_path / "a.eaf")
    assert document.find(".//MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL") == "./a.mp4"
    starts = sorted(int(slot.get("TIME_VALUE")) for slot in document.iter("TIME_SLOT"))[::2]
    late_ms = starts - 1000 * (UNEVEN[[4, 22, 33]] + 0.5)
    assert ((late_ms > -1e-6) & (late_ms < 1)).all()


def test_the_storyboard_shows_stills(tmp_path):
    take = marked(write_numbered(tmp_path / "a.mov", UNEVEN, turns=1))
    assert number_in(FrameArtist(take.recording).shape(33, 0, 0, 100).pixels) == 33
    for name, sign in {"a.svg": b"image/jpeg", "a.pdf": b"DeviceRGB"}.items():
        ms.export(take.recording, take.project.lanes, tmp_path / name)
        assert sign in (tmp_path / name).read_bytes()


def test_analysis_sees_the_dancer_alone_and_in_true_time(tmp_path, dance):
    take, keypoints = dance
    pictures = filmed(keypoints[:240], take.body.bones)
    kept = np.r_[0:120, 120:240:2, 239]
    even, uneven = (
        ms.load(encode(tmp_path / f"{len(rows)}.mp4", pictures[rows], rows / 30))
        for rows in (np.arange(240), kept)
    )
    is_dancer = pictures[:, 1::5, 1::5] < 45
    figure = video_silhouettes.pictures_of(even)[:, ::2, ::2] > 128
    assert figure[~is_dancer].mean() < 0.03
    assert figure[is_dancer].mean() > 0.3
    ours, theirs = describe_motion(even), describe_motion(uneven)
    assert len(theirs) == len(ours)
    assert (
        np.corrcoef(ours.standardized_channels().ravel(), theirs.standardized_channels().ravel())[0, 1] > 0.9
    )
    assert kept[theirs.sampling.rows_at(np.arange(240))] == pytest.approx(np.arange(240), abs=1)
    assert len(ms.summarize(uneven, count=5).indices) == 5


def test_a_video_is_decoded_once_and_that_can_be_cancelled(tmp_path, monkeypatch):
    take = ms.load(write_numbered(tmp_path / "a.mp4", EVEN[:37]))

    def cancel(done, stage):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        ms.clean(take, progress=cancel)
    assert not video_silhouettes.is_decoded(take.video)
    values = ms.clean(take).values
    cache.forget()
    monkeypatch.delattr(video_silhouettes, "Decoder")
    assert np.array_equal(ms.clean(take).values, values)


def test_keypoints_take_the_videos_frames_and_times(tmp_path, dance):
    film = write_numbered(tmp_path / "film.mp4", UNEVEN)
    take = ms.load(film, write_keypoints(tmp_path / "pose.npz", dance, first_frame=1))
    assert (take.kind, take.first_frame, len(take)) == ("points", 0, FRAMES)
    assert take.clock.time_at(33) == pytest.approx(UNEVEN[33])
    size = take.video.width, take.video.height
    assert PicturePlaces(take, take.video).at(33) * size == pytest.approx(dance[1][33], abs=0.01)
    with pytest.raises(MocapError, match="not the keypoints of that video"):
        ms.load(film, write_keypoints(tmp_path / "other.npz", dance, frames=200, rate=30))


@pytest.mark.parametrize("given_names", [("a.npz",), ("a.mp4", "pose.npz"), ("pose.npz", "a.mp4")])
def test_marks_on_a_video_stay_when_its_keypoints_come(tmp_path, dance, given_names):
    marked(write_numbered(tmp_path / "a.mp4", UNEVEN))
    write_keypoints(tmp_path / next(name for name in given_names if name != "a.mp4"), dance)
    take = ms.open_take(*(tmp_path / name for name in given_names))
    assert (take.recording.kind, rows_marked(take)) == ("points", [5, 33])
    take.save()
    again = ms.open_take(tmp_path / "a.mp4")
    assert (again.recording.kind, rows_marked(again)) == ("points", [5, 33])
    assert len(again.project.media) == len(ms.Study(tmp_path).entries) == 1


def test_marks_on_keypoints_of_another_rate_keep_their_time_on_an_uneven_video(tmp_path, dance):
    film = write_numbered(tmp_path / "film.mp4", UNEVEN)
    keypoints = write_keypoints(tmp_path / "pose.npz", dance, frames=117, rate=60)
    marked(keypoints, rows=[round(60 * UNEVEN[row]) for row in (5, 20, 33)])
    assert rows_marked(ms.open_take(keypoints, film)) == [5, 20, 33]


@pytest.mark.parametrize("kept", [20, 35])
def test_marks_stay_on_their_frames_when_an_uneven_video_loses_its_end(tmp_path, kept):
    marked(path := write_numbered(tmp_path / "a.mp4", UNEVEN), rows=(5, 18))
    assert rows_marked(ms.open_take(write_numbered(path, UNEVEN[:kept]))) == [5, 18]


def test_marks_keep_their_time_when_a_video_is_encoded_at_half_the_rate(tmp_path):
    marked(path := write_numbered(tmp_path / "a.mp4", EVEN), rows=(6, 18))
    assert rows_marked(ms.open_take(write_numbered(path, EVEN[:24:2]))) == [3, 9]


def marked_all_over(path, rows):
    take = marked(path, rows=rows)
    take.project.lanes.append(Lane(name="Figures", kind="segments", segments=[Segment(rows[0], rows[1])]))
    take.project.corrections = Corrections(analysed=(rows[1], rows[2]))
    take.project.beats = Beats(rows)
    take.save()
    return take


@pytest.mark.parametrize(
    ("before", "rows", "after", "expected"),
    [
        (UNEVEN, (6, 20, 33), np.arange(60) / 30, (6, 20, 46)),
        (UNEVEN, (6, 20, 33), np.arange(30) / 15, (3, 10, 23)),
        (UNEVEN, (6, 20, 33), np.arange(40) / 20, (6, 20, 33)),
        (UNEVEN, (6, 20, 33), np.arange(50) / 30, (6, 20, 46)),
        (UNEVEN, (6, 20, 33), np.delete(UNEVEN, [1, 2, 25]), (4, 18, 30)),
        (np.arange(60) / 30, (6, 20, 46), UNEVEN, (6, 20, 33)),
        (UNEVEN, (6, 20, 33), EVEN, (6, 20, 33)),
    ],
    ids=["faster", "slower", "frame for frame", "end cut", "frames dropped", "made uneven", "same frames"],
)
def test_marks_stay_on_their_moments_when_an_uneven_video_is_encoded_again(
    tmp_path, before, rows, after, expected
):
    marked_all_over(path := write_numbered(tmp_path / "a.mp4", before), rows)
    write_numbered(path, after)
    for _ in ("carried", "saved"):
        take = ms.open_take(path)
        (segment,) = take.project.lane_named("Figures").segments
        assert tuple(rows_marked(take)) == take.project.beats.indices == expected
        assert (segment.start, segment.stop) == expected[:2]
        assert take.project.corrections.analysed == expected[1:]
        take.save()


def test_a_copy_that_was_marked_before_the_encoding_is_joined_by_time(tmp_path):
    other_window = marked(path := write_numbered(tmp_path / "a.mp4", UNEVEN), rows=(20,))
    ms.open_take(write_numbered(path, np.arange(60) / 30)).save()
    other_window.project.lanes[0].marks.append(Mark(33))
    other_window.save()
    assert rows_marked(ms.open_take(path)) == [20, 46]


def test_marks_keep_their_time_when_a_video_is_encoded_and_tracked_again(tmp_path, dance):
    film = write_numbered(tmp_path / "a.mp4", UNEVEN)
    marked(write_keypoints(tmp_path / "a.npz", dance), rows=(20, 33))
    write_numbered(film, np.arange(60) / 30)
    write_keypoints(tmp_path / "a.npz", dance, frames=60)
    assert rows_marked(ms.open_take(film)) == [20, 46]


def test_a_video_opens_though_its_keypoints_no_longer_fit(tmp_path, dance):
    film = write_numbered(tmp_path / "a.mp4", UNEVEN)
    marked(write_keypoints(tmp_path / "a.npz", dance))
    write_keypoints(tmp_path / "a.npz", dance, frames=200, rate=30)
    take = ms.open_take(film)
    assert (take.recording.is_video_alone, rows_marked(take)) == (True, [5, 33])
    assert "not the keypoints" in take.notices[0]


def test_keypoints_without_a_rate_open_though_their_video_is_gone(tmp_path, dance):
    film = write_numbered(tmp_path / "a.mp4", EVEN)
    marked(keypoints := write_keypoints(tmp_path / "a.npz", dance))
    film.unlink()
    take = ms.open_take(keypoints)
    assert (take.recording.rate, rows_marked(take)) == (30, [5, 33])


@pytest.mark.parametrize("suffix", [".json", ".csv", ".eaf"])
def test_lanes_of_an_even_take_are_imported_at_an_uneven_videos_own_times(tmp_path, suffix):
    even = marked(write_numbered(tmp_path / "even.mp4", np.arange(60) / 30), rows=(5, 20, 46))
    ms.export(even.recording, even.project.lanes, tmp_path / f"lanes{suffix}")
    uneven = ms.open_take(write_numbered(tmp_path / "uneven.mp4", UNEVEN))
    (lane,) = ms.import_lanes(tmp_path / f"lanes{suffix}", uneven.recording, uneven.project).lanes
    assert [mark.index for mark in lane.marks] == [5, 20, 33]


def test_json_of_an_uneven_video_is_placed_by_time_in_another_take(tmp_path, dance):
    uneven, other = ms.load(write_numbered(tmp_path / "phone.mp4", UNEVEN)), dance[0]
    ms.export(uneven, Lane(name="Marks", marks=[Mark(30)]), tmp_path / "marks.json")
    (lane,) = ms.import_lanes(tmp_path / "marks.json", other).lanes
    assert lane.marks[0].index == other.clock.index_at_time(uneven.clock.time_at(30))
    assert lane.marks[0].index != other.clock.index_at_time(30 / uneven.rate)


def test_a_video_that_is_named_after_a_capture_is_no_take(tmp_path):
    write_take(tmp_path / "dance.npz")
    (tmp_path / "videos").mkdir()
    for name in ("videos/Dance.mp4", "dance_cam1.mp4", "dancers.mp4"):
        (tmp_path / name).touch()
    assert [entry.name for entry in ms.Study(tmp_path).entries] == ["dance.npz", "dancers.mp4"]


def test_a_stray_video_does_not_stop_a_fit_on_motion(tmp_path, dance):
    write_numbered(tmp_path / "camera.mp4", EVEN)
    np.savez(tmp_path / "a.npz", positions=dance[0].positions, names=dance[0].point_names, rate=dance[0].rate)
    outcome = ms.fit_model(ms.Study(tmp_path), tmp_path / "out" / "model.npz", encoder=False)
    assert list(outcome.results) == ["a.npz"]
    assert "left out" in outcome.warnings[0]


def test_a_renamed_video_keeps_its_marks_and_its_sound(tmp_path):
    path = write_numbered(tmp_path / "a.mp4", EVEN)
    marked(path)
    take = ms.open_take(path.rename(tmp_path / "b.mp4"))
    assert rows_marked(take) == [5, 33]
    assert [link.path for link in take.project.media] == [str(tmp_path / "b.mp4")]


def test_a_folder_lists_only_the_videos_that_are_takes_and_packs_them(tmp_path, dance):
    (folder := tmp_path / "study").mkdir()
    alone = write_numbered(folder / "alone.mp4", UNEVEN)
    for name in ("motion.MOV", "camera 2.mp4"):
        shutil.copy(alone, folder / name)
    np.savez(folder / "motion.npz", positions=dance[0].positions[:200], rate=120)
    take = ms.open_take(folder / "motion.npz")
    take.project.media = (MediaLink(str(folder / "camera 2.mp4")),)
    take.save()
    study = ms.Study(folder)
    assert [entry.name for entry in study.entries] == ["alone.mp4", "motion.npz"]
    ms.make_pack(study, "Ann", tmp_path / "pack", ["alone.mp4"])
    assert len(list((tmp_path / "pack").rglob("*.mp4"))) == 1
    marked(tmp_path / "pack" / "alone.mp4")
    ms.collect(study, tmp_path / "pack")
    assert rows_marked(ms.open_take(alone)) == [5, 33]


def test_a_batch_counts_the_true_seconds_of_each_pattern(tmp_path, dance):
    (folder := tmp_path / "study").mkdir()
    times = uneven_times(len(dance[1]))
    write_numbered(folder / "a.mp4", times)
    write_keypoints(folder / "a.npz", dance, frames=len(times))
    ms.run_batch(ms.Study(folder), tmp_path / "out")
    (receipt,) = (tmp_path / "out" / ".mocapsum-output").glob("*.json")
    with (tmp_path / "out" / "a.npz.patterns.csv").open(encoding="utf-8-sig") as file:
        first = [row for row in csv.DictReader(file) if row["label"] == "A"]
    seconds = sum(float(row["end_s"]) - float(row["start_s"]) for row in first)
    assert json.loads(receipt.read_text())["patterns"]["A"] == pytest.approx(seconds)


def test_marks_follow_a_video_that_is_encoded_again_though_its_keypoints_cannot(tmp_path, dance):
    film = write_numbered(tmp_path / "a.mp4", UNEVEN)
    marked(keypoints := write_keypoints(tmp_path / "a.npz", dance), rows=(20, 33))
    take = ms.open_take(write_numbered(film, np.arange(30) / 15))
    assert rows_marked(take) == [10, 23]
    assert str(keypoints) in take.project.take.paths
