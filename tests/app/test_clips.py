"""Clips from the window and from the command line."""

import av
import pytest

from mocapsum_app.dialogs.export import ExportDialog
from mocapsum_app.widgets import asking
from mocapsum_core.project.lanes import add_lane
from mocapsum_core.project.model import Lane, Segment
from support.driving import answering


def seconds_of(path):
    with av.open(path) as container:
        return container.streams.video[0].frames / 30


def test_the_command_needs_no_lane(cli, demo_path, tmp_path):
    path = tmp_path / "clip.mp4"
    status, _, _ = cli("export", demo_path, "--frames", 120, 179, "--speed", 0.5, "--size", 144, "-o", path)
    assert (status, seconds_of(path)) == (0, 1)


def test_make_a_clip_is_of_the_selected_segment_before_the_range(desk, tmp_path, monkeypatch):
    path = tmp_path / "clip.mp4"
    monkeypatch.setattr(asking, "file_to_save", lambda *_: path)
    desk.playback.set_range((0, 24))
    for expected in (0.2, 0.1):
        with answering(ExportDialog):
            desk.do("make_clip")
        desk.settle()
        assert seconds_of(path) == pytest.approx(expected)
        lane = Lane(name="Figures", segments=[Segment(100, 112, label="Turn")])
        edit, lane = add_lane(desk.session.project, lane)
        desk.session.edit(edit, "Add")
        desk.session.selection.select(lane, lane.segments)
