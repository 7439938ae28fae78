"""Count 1, repetitions and mirroring last wherever a project or its lanes go."""

import re

import numpy as np
import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.figures.sheet import Text
from mocapsum_core.figures.timeline import timeline_sheet
from mocapsum_core.project.beats import count_text
from mocapsum_core.project.following import follow_take
from mocapsum_core.project.merge import merge_edits
from mocapsum_core.project.model import Lane, Project, Segment
from mocapsum_core.project.settings import Beats
from support.annotated import couple
from support.studies import make_folder

CAPTIONS = ["A ×4", "B mirrored", "B mirrored ×2", "C"]
BEATS = Beats(tuple(range(10, 400, 20)), (1,) * 8, 70)


def figures(**fields):
    segments = [
        Segment(0, 160, label="A", repeats=4),
        Segment(160, 240, label="B", mirrored=True),
        Segment(240, 400, label="B", repeats=2, mirrored=True),
        Segment(400, 480, label="C"),
    ]
    return Lane(name="Figures", kind="segments", segments=segments, **fields)


def captions(lane):
    return [segment.caption for segment in lane.segments]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".eaf"])
def test_they_come_back_from_a_table(tmp_path, suffix):
    path = tmp_path / f"figures{suffix}"
    ms.export(couple(), figures(), path, project=Project(beats=BEATS))
    assert captions(ms.import_lanes(path, couple()).lanes[0]) == CAPTIONS


def test_they_are_saved_packed_and_collected(tmp_path):
    study = ms.Study(make_folder(tmp_path / "study", ["one"]))
    ours = ms.open_take(tmp_path / "study/one.npz")
    ours.project.beats = BEATS
    ours.project.lanes.append(figures(author="Ann"))
    ours.save()
    ms.make_pack(study, "Ann", tmp_path / "pack")
    theirs = ms.open_take(tmp_path / "pack/one.npz")
    lane = theirs.project.lane_named("Figures")
    assert (theirs.project.beats, captions(lane)) == (BEATS, CAPTIONS)
    lane.segments[3] = structs.replace(lane.segments[3], repeats=3)
    theirs.save()
    ms.collect(study, tmp_path / "pack")
    collected = ms.open_take(tmp_path / "study/one.npz").project
    assert (collected.beats, captions(collected.lane_named("Figures"))) == (BEATS, [*CAPTIONS[:3], "C ×3"])


def test_two_copies_keep_each_others_changes():
    base = Project(beats=BEATS, lanes=[figures()])
    ours, theirs = base.snapshot(), base.snapshot()
    ours.beats = structs.replace(BEATS, indices=(*BEATS.indices, 410))
    theirs.beats = structs.replace(BEATS, count_one=110)
    last = base.lanes[0].segments[3]
    ours.lanes[0].segments[3] = structs.replace(last, repeats=2)
    theirs.lanes[0].segments[3] = structs.replace(last, mirrored=True)
    merged = merge_edits(base, ours, theirs)
    assert merged.beats == Beats(ours.beats.indices, BEATS.grouping, 110)
    assert captions(merged.lanes[0]) == [*CAPTIONS[:3], "C mirrored ×2"]


def test_they_follow_an_export_at_another_rate(tmp_path):
    def opened(name, rate):
        seconds = np.arange(10 * rate)[:, None] / rate
        np.savez(tmp_path / name, rate=rate, features=np.sin(seconds**2 / [3, 5]))
        return ms.open_take(tmp_path / name).project

    project = structs.replace(opened("first.npz", 60), beats=BEATS, lanes=[figures()])
    followed = follow_take(project, opened("again.npz", 120).take)
    assert (count_text(followed.beats, 140), count_text(followed.beats, 180)) == ("1", "2")
    assert captions(followed.lanes[0]) == CAPTIONS


def test_pictures_show_them(tmp_path):
    shapes = timeline_sheet(couple().clock, [figures()]).shapes
    assert set(CAPTIONS) <= {shape.text for shape in shapes if isinstance(shape, Text)}
    ms.export(couple(), figures(), tmp_path / "board.svg")
    assert "B mirrored ×2" in (tmp_path / "board.svg").read_text(encoding="utf-8")


def test_a_report_counts_each_repetition(tmp_path):
    ms.export(couple(), figures(), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    table = page[page.index("Occurrences") :]
    numbers = re.findall(r"<td[^>]*>([\d.]+)</td>", table)
    assert [float(number) for number in numbers[:2]] == pytest.approx([4, 40 / couple().rate], abs=0.01)
