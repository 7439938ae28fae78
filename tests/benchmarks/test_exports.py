"""Exports and imports of 20,000 marks on an hour's take, each beside the plain library call for the job."""

import csv
from dataclasses import replace

import ezc3d
import numpy as np
import openpyxl
import pympi
import pytest
from matplotlib.figure import Figure

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.exchange.previews import preview
from mocapsum_core.exchange.tables.rows import lane_rows
from mocapsum_core.figures.pose import PoseArtist
from mocapsum_core.project.model import Lane, Mark, Segment
from support.measuring import best_seconds, report

HOUR, MARKS = 432_000, 20_000


def once(function):
    return best_seconds(function, repeats=1)[0]


def lane_of(count, length):
    rows = np.linspace(0, length - 1, count).astype(int).tolist()
    return Lane(name="Mine", marks=[Mark(row, label=f"P{row % 7}", author="Ann") for row in rows])


@pytest.fixture(scope="module")
def minute():
    return make_demo(seconds=60).recording


@pytest.fixture(scope="module")
def hour(minute):
    return replace(minute, positions=np.tile(minute.positions, (60, 1, 1)), first_frame=1)


def plain_csv(rows, path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def plain_workbook(rows, path):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def plain_elan(rows, path):
    eaf = pympi.Eaf()
    for _, _, seconds, label, *_ in rows[1:]:
        eaf.add_annotation("default", int(1000 * seconds), int(1000 * seconds) + 8, label)
    eaf.to_file(path)


@pytest.mark.parametrize(
    ("suffix", "library", "plain"),
    [
        (".csv", "csv", plain_csv),
        (".json", "csv", plain_csv),
        (".txt", "csv", plain_csv),
        (".xlsx", "openpyxl", plain_workbook),
        (".eaf", "pympi", plain_elan),
    ],
)
def test_annotations(hour, tmp_path, suffix, library, plain):
    lane, path = lane_of(MARKS, HOUR), tmp_path / f"a{suffix}"
    baseline = once(lambda: plain(lane_rows(hour, [lane]), tmp_path / f"b{suffix}"))
    seconds = once(lambda: export(hour, lane, path))
    report(f"export 20,000 marks as {suffix}", seconds, baseline=baseline, baseline_name=library)
    seconds, imported = best_seconds(lambda: import_lanes(path, hour), repeats=1)
    report(f"import 20,000 marks from {suffix}", seconds)
    assert [mark.index for mark in imported.lanes[0].marks] == [mark.index for mark in lane.marks]


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("key-poses", ".npz"),
        ("key-poses", ".trc"),
        ("key-poses", ".c3d"),
        ("events", ".c3d"),
        ("frames", ".csv"),
    ],
)
def test_motion(hour, tmp_path, name, suffix):
    lane = lane_of(MARKS, HOUR)
    seconds = once(
        lambda: export(hour, lane, tmp_path / f"a{suffix}", format=name, warn=lambda message: None)
    )
    report(f"export {name} as {suffix}, an hour with 20,000 marks", seconds)


def test_c3d_beside_ezc3d_alone(hour, tmp_path):
    take = replace(hour, positions=hour.positions[:50_000])

    def plain():
        file = ezc3d.c3d()
        file["parameters"]["POINT"]["RATE"]["value"] = [take.rate]
        file["parameters"]["POINT"]["LABELS"]["value"] = list(take.point_names)
        file["data"]["points"] = take.positions.T.astype(float)
        file.write(str(tmp_path / "b.c3d"))

    seconds = once(lambda: export(take, lane_of(200, len(take)), tmp_path / "a.c3d", format="events"))
    report("export 50,000 frames as C3D", seconds, baseline=once(plain), baseline_name="ezc3d")


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".png"])
def test_storyboard(minute, tmp_path, suffix):
    lane = lane_of(30, len(minute))

    def plain():
        figure = Figure(figsize=(8.3, 11.7), dpi=200)
        for axes, mark in zip(figure.subplots(6, 5).flat, lane.marks, strict=True):
            for bone in minute.body.bones:
                axes.plot(*minute.positions[mark.index, bone, 1:].T)
            axes.set(title=mark.label, xticks=[], yticks=[])
        figure.savefig(tmp_path / f"b{suffix}")

    seconds, _ = best_seconds(lambda: export(minute, lane, tmp_path / f"a{suffix}"), repeats=2)
    report(f"storyboard of 30 poses as {suffix}", seconds, baseline=once(plain), baseline_name="matplotlib")


def test_long_storyboard_report_and_one_pose(hour, minute, tmp_path):
    seconds = once(lambda: export(hour, lane_of(2000, HOUR), tmp_path / "a.pdf", cleaned=False))
    report("storyboard of 2,000 poses as .pdf", seconds)
    seconds = once(lambda: export(hour, lane_of(MARKS, HOUR), tmp_path / "a.html"))
    report("report of an hour with 20,000 marks, with cleaning", seconds)
    artist = PoseArtist(minute)
    seconds, _ = best_seconds(lambda: [artist.strokes(row) for row in range(1000)])
    report("strokes of one pose of a couple", seconds, "ms", target="under 1 ms")


@pytest.mark.parametrize("name", FORMATS)
def test_preview(hour, tmp_path, name):
    figures = [Segment(start, start + 480, label="AB"[start // 480 % 2]) for start in range(0, HOUR, 480)]
    lanes = [lane_of(7200, HOUR), Lane(name="Figures", segments=figures)]
    clean(hour)  # as the window has by then
    path = tmp_path / f"a{FORMATS[name].suffixes[0]}"
    seconds, seen = best_seconds(lambda: preview(hour, lanes, path.name, format=name), repeats=1)
    is_quick_to_write = FORMATS[name].holds == "annotations"
    baseline = once(lambda: export(hour, lanes, path, warn=print)) if is_quick_to_write else None
    report(f"preview of {name}, an hour with 7,200 marks", seconds, baseline=baseline, baseline_name="export")
    assert seen.files
