"""Opening an hour of 1080p, stepping through it, and looking through it for analysis."""

from contextlib import closing
from functools import partial
from itertools import islice

import av
import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.readers.video_silhouettes import pictures_of
from support.measuring import best_seconds, report

RATE, SECONDS = 30, 2


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    room = np.random.default_rng(0).integers(0, 255, (27, 48), np.uint8).repeat(40, 0).repeat(40, 1)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=RATE, options={"preset": "veryfast", "g": "60"})
        stream.height, stream.width = room.shape
        for row in range(RATE * SECONDS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(room, 5 * row, 1), "gray")))
        container.mux(stream.encode())
    return path


def repeated(clip, path, times):
    with av.open(str(clip)) as source, av.open(str(path), "w") as target:
        model = source.streams.video[0]
        stream = target.add_stream_from_template(model)
        packets = [each for each in source.demux(model) if each.size]
        for turn in range(times):
            shift = int(turn * SECONDS / model.time_base)
            for each in packets:
                packet = av.Packet(bytes(each))
                packet.pts, packet.dts, packet.duration = each.pts + shift, each.dts + shift, each.duration
                packet.time_base, packet.is_keyframe, packet.stream = each.time_base, each.is_keyframe, stream
                target.mux(packet)
    return path


def read_packets(path):
    with av.open(str(path)) as container:
        return sum(1 for _ in container.demux())


def decode(path, frames):
    with av.open(str(path)) as container:
        return sum(1 for _ in islice(container.decode(video=0), frames))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_an_hour(clip, suffix):
    path = repeated(clip, clip.with_name(f"hour{suffix}"), 3600 // SECONDS)
    seconds, take = best_seconds(partial(ms.open_take, path), 1)
    assert len(take.recording) == 3600 * RATE
    what = f"an hour of 1080p ({suffix}, {path.stat().st_size / 1e6:.0f} MB)"
    baseline = best_seconds(partial(read_packets, path), 1)[0]
    report(f"opening {what}", seconds, baseline=baseline, baseline_name="reading its packets", target="2 s")
    with closing(Decoder(take.recording.video)) as decoder:
        report(f"a jump in {what}", best_seconds(partial(decoder.picture, 90_030, 960), 1)[0])
        steps = best_seconds(lambda: [decoder.picture(row, 960) for row in range(90_031, 90_091)], 1)[0]
        report(f"the next frame of {what}", steps / 60 * 1000, "ms", target="33 ms")
    path.unlink()


def test_looking_through(clip):
    path = repeated(clip, clip.with_name("short.mp4"), 5)
    take = ms.load(path)
    seconds = best_seconds(partial(pictures_of, take), 1)[0]
    baseline = best_seconds(partial(decode, path, len(take)), 1)[0]
    report("pictures for analysis, 10 s of 1080p", seconds, baseline=baseline, baseline_name="decoding alone")
