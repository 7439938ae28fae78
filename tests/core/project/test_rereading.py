"""What release 0.1.0 stored stays whole where its files are now read differently."""

import json
from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.former_names import current_names
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.patterns.layout import common_layout
from mocapsum_core.patterns.signals import parts_of, read_motion
from mocapsum_core.project.settings import Corrections, Ignored
from mocapsum_core.readers.layout import forget_layout, remember_layout
from support import capture_files as files
from support.capture_files import NAMES, walker
from support.clusters import CLUSTERS, FORMER_NAMES, clusters
from support.layouts import wide


def stored(paths, first_frame, length, marks, **fields):
    """Open the files with a project as 0.1.0 wrote it. Marks are (row, dancer)."""
    take = {"paths": [path.name for path in paths], "content_hash": "0" * 32, "rate": 30}
    items = [{"index": row, "dancer": dancer, "id": f"m{place}"} for place, (row, dancer) in enumerate(marks)]
    project = {
        "format_version": 1,
        "take": take | {"first_frame": first_frame, "length": length},
        "lanes": [{"id": "lane", "name": "Marks", "marks": items}],
    }
    paths[0].with_name(f"{paths[0].name}.mocapsum").write_text(json.dumps(project | fields))
    return ms.open_take(*paths)


def marked_frames(take):
    return [(take.recording.clock.frame_at(mark.index), mark.dancer) for mark in take.project.lanes[0].marks]


def written(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize(("first", "second"), [(0, 10), (10, 0)])
def test_marks_on_a_couple_that_was_joined_row_by_row(tmp_path, first, second):
    paths = [
        written(tmp_path / "a.trc", files.trc(walker(50), first=first)),
        written(tmp_path / "b.trc", files.trc(walker(50, seed=1, place=(2, 0)), first=second)),
    ]
    corrections = {"ignored": [{"point": "B:Head", "start": 3, "stop": 6}]}
    take = stored(paths, first, 50, [(5, ""), (20, "A"), (40, "B")], corrections=corrections)
    expected = [(first + 5, ""), (first + 20, "A"), (second + 40, "B")]
    assert marked_frames(take) == expected
    assert take.project.corrections.ignored == (Ignored("B:Head", second + 3, second + 6),)
    take.save()
    assert marked_frames(ms.open_take(*paths)) == expected


def test_marks_on_a_table_whose_frame_numbers_were_passed_over(tmp_path):
    header, *rows = files.table(walker(60), first=155).splitlines()
    path = written(tmp_path / "take.csv", "\n".join([header, *rows[:20], *rows[40:]]))
    assert marked_frames(stored([path], 0, 40, [(5, ""), (25, "")])) == [(160, ""), (200, "")]


def test_marks_on_a_table_whose_every_line_was_a_frame(tmp_path):
    path = written(tmp_path / "take.csv", files.long_table(walker(20), first=0))
    assert marked_frames(stored([path], 0, 20 * len(NAMES), [(7 * len(NAMES) + 15, "")])) == [(7, "")]


@pytest.mark.parametrize("untracked", [[], [8, 9, 18, 19, 45]])
def test_marks_on_a_table_whose_times_skip_rows(tmp_path, untracked):
    metres = walker(60)
    metres[untracked] = np.nan
    table = wide(metres, time=np.arange(60) / 30).drop(index=range(20, 40))
    path = written(tmp_path / "take.csv", table.to_csv(index=False))
    take = stored([path], 0, 40, [(5, ""), (19, ""), (20, ""), (39, "")])
    expected = [(5, ""), (19, ""), (40, ""), (59, "")]
    assert marked_frames(take) == expected
    take.save()
    assert marked_frames(ms.open_take(path)) == expected


@pytest.fixture
def laboratory(tmp_path):
    return written(tmp_path / "take.trc", files.trc(clusters(), CLUSTERS))


def test_corrections_and_bones_under_former_names(laboratory):
    corrections = {"swaps": [{"first": "RFT", "second": "LSK (3)", "start": 3, "stop": 6}]}
    options = {"layout": {"bones": [["RFT", "RFT (3)"]]}}
    take = stored([laboratory], 1, 60, [(9, "")], corrections=corrections, options=options)
    (swap,) = take.project.corrections.swaps
    assert (swap.first, swap.second, marked_frames(take)) == ("RFT1", "LSK3", [(10, "")])
    assert take.recording.body.bones == ((0, 2),)


def test_a_layout_remembered_under_former_names(laboratory):
    remember_layout(FORMER_NAMES, ms.BodyLayout(bones=(("RFT (2)", "LFT"),)))
    assert ms.load(laboratory).body.bones == ((1, 3),)
    forget_layout(CLUSTERS)
    assert len(ms.load(laboratory).body.bones) > 1


def test_a_model_of_former_names(laboratory):
    take = ms.load(laboratory)
    former = replace(take, point_names=tuple(FORMER_NAMES))
    layout, (values,) = common_layout([former], [parts_of(read_motion(former, Corrections()))])
    arranged, notes = layout.arranged(take, parts_of(read_motion(take, Corrections())))
    np.testing.assert_allclose(arranged, values, atol=1e-5)
    assert notes == []


def test_former_names_of_a_couple_and_of_clusters_taken_for_dancers():
    couple = [f"{dancer}:{name}" for dancer in "AB" for name in CLUSTERS]
    assert current_names(["B:RFT (2)", "Hat"], couple) == ["B:RFT2", "Hat"]
    assert current_names(["C:LTH"], CLUSTERS) == ["LTH3"]


@pytest.mark.parametrize(
    ("saved", "places"),
    [(["L11", "L12"], [11, 12]), (["Point12"], [12]), (["k2", "k33"], [1, 32])],
)
def test_former_numbers_of_a_trackers_landmarks(saved, places):
    order = marker_sets()["mediapipe"].order
    assert current_names([*saved, "Hat"], order) == [*(order[place] for place in places), "Hat"]
