"""What can be imported comes back on the same frames, and a damaged file gives a plain message."""

import io
from contextlib import suppress
from itertools import pairwise
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.encoding import encode
from mocapsum_core.project.model import Lane, Mark, Project, Segment, TakeLink
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.project.versions import Version
from support.annotated import awkward_lane, couple, detailed_lanes, marks_at, places

FULL = (".csv", ".tsv", ".xlsx", ".json", ".eaf")
ALL = (*FULL, ".txt")


def back(take, lanes, path, project=None, onto=None):
    export(take, lanes, path, project=project, warn=lambda message: None)
    return import_lanes(path, onto or take, project)


def without_ids(lane):
    return sorted((structs.replace(item, id="") for item in lane.items), key=repr)


@pytest.mark.parametrize("suffix", ALL)
@given(
    rate=st.sampled_from([10, 29.97, 30000 / 1001, 59.94, 120, 240, 960]),
    first_frame=st.integers(0, 100_000),
    rows=st.lists(st.integers(-50, 500_000), min_size=3, max_size=12, unique=True).map(sorted),
    offset=st.floats(-3, 100),
    speed=st.floats(0.99, 1.01),
)
def test_frames_come_back(tmp_path, suffix, rate, first_frame, rows, offset, speed):
    take = couple(rate=rate, first_frame=first_frame)
    segments = [Segment(start, stop, label="s") for start, stop in pairwise(rows)]
    lanes = [marks_at(*rows), Lane(name="S", kind="segments", segments=segments)]
    project = Project(media=(MediaLink(str(tmp_path / "film.mp4"), offset, speed),))
    assert places(back(take, lanes, tmp_path / f"a{suffix}", project).lanes) == places(lanes)


@pytest.mark.parametrize("suffix", FULL)
def test_details_come_back(tmp_path, suffix):
    lanes = detailed_lanes()
    imported = back(couple(first_frame=725), lanes, tmp_path / f"a{suffix}")
    assert imported.warnings == []
    assert [(lane.name, lane.kind, lane.role) for lane in imported.lanes] == [
        (lane.name, lane.kind, lane.role) for lane in lanes
    ]
    assert list(map(without_ids, imported.lanes)) == list(map(without_ids, lanes))
    assert imported.lanes[1].provenance.method == "hsmrs"


@pytest.mark.parametrize("suffix", ALL)
def test_awkward_labels_come_back(tmp_path, suffix):
    assert places(back(couple(), awkward_lane(), tmp_path / f"a{suffix}").lanes) == places([awkward_lane()])


@pytest.mark.parametrize("suffix", FULL)
@given(label=st.text(st.characters(categories=("L", "N", "P", "S")), max_size=12))
def test_any_label_comes_back(tmp_path, suffix, label):
    lane = Lane(name="Mine", marks=[Mark(5, label=label), Mark(9, label="Σταυρωτό βήμα")])
    assert places(back(couple(), lane, tmp_path / f"a{suffix}").lanes) == places([lane])


@pytest.mark.parametrize("suffix", FULL)
def test_marks_follow_frame_numbers_onto_a_cropped_take(tmp_path, suffix):
    cropped = couple(first_frame=101, positions=couple().positions[100:])
    imported = back(couple(first_frame=1), marks_at(40, 150), tmp_path / f"a{suffix}", onto=cropped)
    assert [mark.index for mark in imported.lanes[0].marks] == [-60, 50]
    assert any("1 of the 2 marks" in warning and "kept" in warning for warning in imported.warnings)


@pytest.mark.parametrize("suffix", ALL)
def test_only_standing_items_leave(tmp_path, suffix):
    marks = [Mark(1, confidence=0.9), Mark(2, confidence=0.1), Mark(3, verdict="rejected")]
    lane = Lane(name="Suggested", role="suggestions", threshold=0.5, marks=marks)
    assert places(back(couple(), lane, tmp_path / f"a{suffix}").lanes) == [(1, None, "")]


def test_another_project_gives_its_open_lanes_under_new_ids(tmp_path):
    lanes = [
        Lane(name="Mine", author="A", marks=[Mark(30)]),
        Lane(name="Theirs", author="B", marks=[Mark(1)]),
    ]
    other = Project(take=TakeLink(("x.c3d",), "", 11, 600, 120), lanes=lanes, blind_for="A")
    path = tmp_path / "x.c3d.mocapsum"
    path.write_bytes(encode(Version(other), path))
    (lane,) = import_lanes(path, couple(first_frame=1)).lanes
    assert (lane.name, lane.author, lane.marks[0].index) == ("Mine", "A", 40)
    assert lane.id != lanes[0].id
    slower = import_lanes(path, couple(rate=60))
    assert slower.lanes[0].marks[0].index == 15
    assert "placed by time" in slower.warnings[0]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for suffix in ALL:
        export(couple(), detailed_lanes(), folder / f"a{suffix}", warn=lambda message: None)
    (folder / "a.mocapsum").write_bytes(
        encode(Version(Project(lanes=detailed_lanes())), folder / "a.mocapsum")
    )
    return {path.suffix: path.read_bytes() for path in folder.iterdir()}


SPLICES = st.one_of(
    st.binary(max_size=4), st.sampled_from([b"9" * 30, b"-", b"1e999", b'"', b"\n", b",", b":"])
)


def spliced(original, changes):
    content = bytearray(original)
    for share, length, splice in changes:
        start = int(share * len(content))
        content[start : start + length] = splice
    return content


@pytest.mark.parametrize("suffix", [*ALL, ".mocapsum"])
@given(changes=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), SPLICES), min_size=1, max_size=4))
def test_a_damaged_file_gives_sound_lanes_or_a_message(tmp_path, originals, suffix, changes):
    path = tmp_path / f"a{suffix}"
    if suffix == ".xlsx":
        # Damage to the archive itself would never get past its checksums.
        with ZipFile(io.BytesIO(originals[suffix])) as whole, ZipFile(path, "w") as archive:
            for name in whole.namelist():
                archive.writestr(name, spliced(whole.read(name), changes * name.endswith("sheet1.xml")))
    else:
        path.write_bytes(spliced(originals[suffix], changes))
    with suppress(MocapError):
        lanes = import_lanes(path, couple()).lanes
        assert all(item.start < item.stop for lane in lanes for item in lane.items)
