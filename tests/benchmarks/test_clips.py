"""Writing a clip of a couple at 720p, beside the time that it takes to watch."""

import sys
import time

import numpy as np
import pytest

from mocapsum_core.demo.dance import make_demo
from mocapsum_core.exchange.exporting import export
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import Beats, MediaLink
from support.measuring import report, run_measured
from support.media import write_sound
from support.videos import encode, filmed, seen_from_front

SECONDS = 10


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """The demo, with music and a synthetic video of 1280 × 720."""
    folder = tmp_path_factory.mktemp("lesson")
    demo = make_demo(SECONDS, 30)
    size = (1280, 720)
    pictures = filmed(seen_from_front(demo.recording, size), demo.recording.body.bones, size)
    video = encode(folder / "video.mp4", pictures, np.arange(len(pictures)) / 30)
    music = write_sound(folder / "music.wav", SECONDS, np.arange(0, SECONDS, 0.5))
    beats = Beats(tuple(mark.index for mark in demo.key_poses.marks))
    return demo, Project(media=(MediaLink(str(video)), MediaLink(str(music))), beats=beats)


@pytest.mark.parametrize(
    ("what", "name", "options"),
    [
        ("MP4 of a couple", "clip.mp4", {}),
        ("MP4 with the video beside it", "clip.mp4", {"beside": "video"}),
        ("MP4 at half speed", "clip.mp4", {"speed": 0.5}),
        ("GIF at 720p", "clip.gif", {"size": 720}),
    ],
)
def test_writing_is_quicker_than_watching(lesson, tmp_path, what, name, options):
    demo, project = lesson
    start, processor_start = time.perf_counter(), time.process_time()
    export(demo.recording, [demo.figures, demo.key_poses], tmp_path / name, project=project, **options)
    beside = {"baseline": SECONDS / options.get("speed", 1), "baseline_name": "watching it"}
    report(what, time.perf_counter() - start, target="no longer than watching", **beside)
    report(f"{what}, processor time", time.process_time() - processor_start, **beside)


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(seconds):
        code = (
            "import mocapsum_core as ms; from mocapsum_core.demo.dance import make_demo; "
            f"ms.export(make_demo(60, 30).recording, [], 'clip.mp4', stop={30 * seconds})"
        )
        return run_measured([sys.executable, "-c", code], tmp_path)[1]

    report("Peak memory, clip of 60 s", peak(60), "MB", baseline=peak(6), baseline_name="clip of 6 s")
