"""A C3D file with events is its source, whole, plus the events."""

import struct
from dataclasses import replace

import c3d
import ezc3d
import numpy as np
import pytest

from mocapsum_core import load
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.exchange.transfer import events_lane
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import BodyLayout, Corrections
from support.annotated import couple, marks_at, places
from support.capture_files import NAMES, trc, walker, write_c3d

pytestmark = pytest.mark.filterwarnings("ignore:No analog data", "ignore:incomplete reading")

OWN_EVENT = ("Left", "Foot Strike", "Anna", "heel down", 1)


def laboratory_file(path, subject="Anna", seed=0, metres=None):
    """Frames 31 to 90 at 30 Hz, with a model output, analog channels, rotations and an event on row 15."""
    random, file = np.random.default_rng(seed), ezc3d.c3d()
    metres = walker(seed=seed) if metres is None else metres
    points = np.ones((4, len(NAMES) + 1, 60))
    points[:3, 0] = 45
    points[:3, 1:] = 1000 * metres.T
    parameters = file["parameters"]
    parameters["POINT"]["RATE"]["value"] = [30]
    parameters["POINT"]["LABELS"]["value"] = [f"{subject}:{name}" for name in ("LKneeAngles", *NAMES)]
    parameters["POINT"]["UNITS"]["value"] = ["mm"]
    parameters["ANALOG"]["RATE"]["value"] = [120]
    parameters["ANALOG"]["LABELS"]["value"] = ["Fz", "EMG"]
    file["header"]["points"]["first_frame"] = 30
    file["data"]["points"] = points
    file["data"]["meta_points"]["residuals"] = np.full((1, len(NAMES) + 1, 60), 2.0)
    file["data"]["analogs"] = random.normal(size=(1, 2, 240))
    file["data"]["rotations"] = np.tile(np.eye(4)[..., None, None], (1, 1, 1, 60))
    file["data"]["rotations"][:3, 3] = random.normal(size=(3, 1, 60))
    file.add_parameter("ROTATION", "LABELS", ["pelvis"])
    file.add_parameter("ROTATION", "RATE", 30.0)
    file.add_parameter("PROCESSING", "Bodymass", 61.5)
    file.add_event([0, 1.5], "Left", "Foot Strike", "heel down", subject, 1)
    file.write(str(path))
    return path


def all_but_events(path):
    """What ezc3d and the c3d package each read."""
    file = ezc3d.c3d(str(path))
    found = {name: file["data"][name] for name in ("points", "analogs", "rotations")}
    found["residuals"] = file["data"]["meta_points"]["residuals"]
    found["header"] = {name: dict(part) for name, part in file["header"].items()}
    for group, members in file["parameters"].items():
        if not group.startswith("EVENT"):
            found[group] = {name: dict(each) for name, each in members.items() if name != "DATA_START"}
    with path.open("rb") as handle:
        found["frames"] = list(c3d.Reader(handle).read_frames())
    return found


def events_in(path):
    group = ezc3d.c3d(str(path))["parameters"]["EVENT"]
    columns = ("CONTEXTS", "LABELS", "SUBJECTS", "DESCRIPTIONS", "ICON_IDS")
    return list(zip(*(group[name]["value"] for name in columns), strict=True))


def add_header_events(path, *events):
    content = bytearray(path.read_bytes())
    struct.pack_into("<H", content, 300, len(events))
    for slot, (seconds, label) in enumerate(events):
        struct.pack_into("<f", content, 304 + 4 * slot, seconds)
        struct.pack_into("4s", content, 396 + 4 * slot, label)
    path.write_bytes(content)


@pytest.fixture
def source(tmp_path):
    return laboratory_file(tmp_path / "walk.c3d")


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy.c3d"


@pytest.mark.parametrize("count", [1, 200])
def test_everything_but_the_events_is_unchanged(source, copy, count):
    before = all_but_events(source)
    assert before["rotations"].size and before["analogs"].size
    lane = Lane(name="Mine", marks=[Mark(number % 60, label=f"Pose {number}") for number in range(count)])
    export(load(source), lane, copy, format="events")
    np.testing.assert_equal(all_but_events(copy), before)
    assert places([events_lane(load(copy))]) == places([lane, events_lane(load(source))])


def test_contexts_icons_and_subjects(source, copy):
    marks = [Mark(20, label="Left Foot Off"), Mark(30, label="Right Foot Strike"), Mark(40, label="Leftover")]
    turn = Lane(name="Turns", kind="segments", segments=[Segment(45, 50, label="Right turn")])
    take = load(source)
    export(take, [events_lane(take), Lane(name="Mine", marks=marks), turn], copy, format="events")
    assert events_in(copy) == [
        OWN_EVENT,
        ("Left", "Foot Off", "Anna", "", 2),
        ("Right", "Foot Strike", "Anna", "", 1),
        ("General", "Leftover", "Anna", "", 0),
        ("Right", "turn start", "Anna", "", 0),
        ("Right", "turn end", "Anna", "", 0),
    ]
    times = ezc3d.c3d(str(copy))["parameters"]["EVENT"]["TIMES"]["value"]
    np.testing.assert_allclose(times[:, :2], [[0, 0], [1.5, 1 + 20 / 30]], atol=1e-6)


def test_corrected_events_can_replace_the_files_own(source, copy):
    add_header_events(source, (2.0, b"RHS"), (2.5, b"RTO"))
    take = load(source)
    corrected = Lane(name="Events", marks=[Mark(17, label="Left Foot Strike"), Mark(45, label="RTO")])
    with pytest.warns(UserWarning, match="2 of the take's own events"):
        export(take, corrected, copy, format="events")
    assert [event.index for event in load(copy).events] == [15, 17, 30, 45]
    export(take, corrected, copy, format="events", replace_events=True)
    assert places([events_lane(load(copy))]) == places([corrected])


def test_header_events_outlast_a_mark_on_their_frame(tmp_path, copy):
    source = write_c3d(tmp_path / "old.c3d", walker())
    add_header_events(source, (1.0, b"RHS"))
    export(load(source), marks_at(30), copy, format="events")
    assert sorted((event.index, event.label) for event in load(copy).events) == [(30, "P30"), (30, "RHS")]


def test_labels_in_a_code_page_stay_readable_beside_ours(tmp_path, copy):
    label = "Début de la révérence à côté"
    source = write_c3d(tmp_path / "old.c3d", walker(), events=[(0, 1.0, "General", "x" * len(label))])
    source.write_bytes(source.read_bytes().replace(b"x" * len(label), label.encode("cp1252")))
    export(load(source), Lane(name="Mine", marks=[Mark(40, label="Στροφή")]), copy, format="events")
    assert [event.label for event in load(copy).events] == [label, "Στροφή"]


def test_each_file_of_a_couple_is_copied_with_its_dancers_marks(source, copy, tmp_path):
    partner = laboratory_file(tmp_path / "partner.c3d", "Ben", seed=1)
    add_header_events(partner, (2.5, b"RTO"))
    take = load(source, partner)
    anna, ben = (dancer.name for dancer in take.body.dancers)
    assert [(event.label, event.dancer) for event in take.events] == [("Left Foot Strike", ""), ("RTO", ben)]
    marks = [Mark(1, label="hers", dancer=anna), Mark(2, label="his", dancer=ben), Mark(3, label="both")]
    written = export(take, [events_lane(take), Lane(name="Mine", marks=marks)], copy, format="events")
    assert [[event[1:3] for event in events_in(path)] for path in written] == [
        [("Foot Strike", "Anna"), ("hers", "Anna"), ("both", "Anna")],
        [("Foot Strike", "Ben"), ("his", "Ben"), ("both", "Ben")],
    ]
    for original, path in zip((source, partner), written, strict=True):
        np.testing.assert_equal(all_but_events(path), all_but_events(original))
    assert [event.dancer for event in load(*written).events[:3]] == [anna, ben, ""]


def test_two_dancers_in_one_file_keep_their_own_events(tmp_path, copy):
    step = Mark(5, label="Left Foot Off", dancer="Leader")
    export(couple(), Lane(name="Mine", marks=[step]), tmp_path / "both.c3d", format="events")
    both = Lane(name="Mine", marks=[step, Mark(5, label="Left Foot Off", dancer="Follower")])
    take = load(tmp_path / "both.c3d")
    export(take, both, copy, format="events")
    assert events_in(copy) == [("Left", "Foot Off", name, "", 2) for name in ("Leader", "Follower")]
    renamed = {
        dancer.name.upper(): tuple(take.point_names[point] for point in dancer.points)
        for dancer in take.body.dancers
    }
    assert [event.dancer for event in load(copy, layout=BodyLayout(renamed)).events] == ["LEADER", "FOLLOWER"]


@pytest.mark.filterwarnings("ignore:C3D gives its frames")
@pytest.mark.parametrize("format", ["events", "key-poses"])
def test_a_methods_marks_come_back_as_its_own(source, copy, format):
    take = load(source)
    lane = Lane(name="Keys", provenance=Provenance("uniform"), marks=marks_at(2, 9, origin="computed").marks)
    export(take, lane, copy, format=format)
    marks = import_lanes(copy, take).lanes[0].marks[:2]
    assert [(mark.index, mark.origin, mark.source) for mark in marks] == [
        (2, "computed", "uniform"),
        (9, "computed", "uniform"),
    ]


def test_cleaning_changes_only_the_samples_that_it_mends(tmp_path, copy):
    metres = walker()
    metres[20:22, 3] = np.nan
    source = laboratory_file(tmp_path / "gap.c3d", metres=metres)
    take = load(source)
    export(take, marks_at(5), copy, format="events", cleaned=True)
    np.testing.assert_allclose(load(copy).positions, clean(take, Corrections()).in_place_of(take), atol=1e-5)
    before, after = all_but_events(source), all_but_events(copy)
    assert np.argwhere((after["points"] != before["points"]).any(axis=0)).tolist() == [[4, 20], [4, 21]]
    np.testing.assert_equal(after["analogs"], before["analogs"])


def test_over_255_events_go_on_in_further_whole_copies(source, copy):
    take = load(source)
    lane = Lane(name="Mine", marks=[Mark(number // 10, label=f"{number:x>99}") for number in range(600)])
    with pytest.warns(UserWarning, match="601 events .* copy.c3d, copy-2.c3d, copy-3.c3d"):
        written = export(take, lane, copy, format="events")
    assert [len(events_in(path)) for path in written] == [255, 255, 91]
    for path in written:
        np.testing.assert_equal(all_but_events(path), all_but_events(source))
    rows = [event.index for path in written for event in load(path).events]
    assert rows == sorted(rows)
    assert places(events_lane(load(path)) for path in written) == places([lane, events_lane(take)])


def test_a_couples_files_come_before_their_further_copies(source, copy, tmp_path):
    take = load(source, laboratory_file(tmp_path / "partner.c3d", "Ben", seed=1))
    marks = [Mark(number // 5, label=str(number), dancer=take.body.dancers[0].name) for number in range(300)]
    with pytest.warns(UserWarning, match="walk.c3d .* copy.c3d, copy-3.c3d"):
        written = export(take, Lane(name="Mine", marks=marks), copy, format="events")
    subjects = [[event[2] for event in events_in(path)] for path in written]
    assert subjects == [["Anna"] * 255, ["Ben"], ["Anna"] * 46]


def test_events_that_do_not_fit_beside_the_other_parameters_are_refused(source, copy, monkeypatch):
    monkeypatch.setattr("mocapsum_core.readers.c3d_structure.MAX_PARAMETER_BLOCKS", 10)
    with pytest.raises(MocapError, match="no room for these events"):
        export(load(source), marks_at(*range(200)), copy, format="events")
    assert not copy.exists()


def test_what_cannot_be_copied_whole_is_refused(source, copy, tmp_path):
    take = load(source)
    (tmp_path / "partner.trc").write_text(trc(walker()))
    with pytest.raises(MocapError, match="only some of its files are C3D"):
        export(load(source, tmp_path / "partner.trc"), marks_at(1), copy, format="events")
    source.write_bytes(source.read_bytes().replace(b"Bodymass", b"Bodymass\0\0\4\2\xff\xff", 1))
    with pytest.raises(MocapError, match=r"parameters of walk\.c3d are damaged"):
        export(take, marks_at(1), copy, format="events")
    write_c3d(source, walker(50))
    with pytest.raises(MocapError, match="has changed since it was opened"):
        export(take, marks_at(1), copy, format="events")
    with pytest.raises(MocapError, match=r"Cannot read .*gone\.c3d"):
        export(replace(take, sources=(tmp_path / "gone.c3d",)), marks_at(1), copy, format="events")
    assert sorted(path.name for path in tmp_path.glob("*.c3d")) == ["walk.c3d"]


def test_real_files_in_every_number_format(shared_data, tmp_path):
    sources = sorted(shared_data.glob("formats/c3d/*sample01*"))
    assert len(sources) == 6
    lane = Lane(name="Mine", marks=[Mark(row, label="Left Foot Off") for row in range(0, 400, 4)])
    for source in sources:
        take, copy = load(source), tmp_path / source.name
        export(take, lane, copy, format="events")
        assert copy.read_bytes().endswith(source.read_bytes()[10 * 512 :])
        assert places([events_lane(load(copy))]) == places([lane, events_lane(take)])
        export(take, lane, copy, format="events", cleaned=True)
        cleaned = clean(take, Corrections()).in_place_of(take)
        np.testing.assert_allclose(load(copy).positions, cleaned, atol=1e-4)
