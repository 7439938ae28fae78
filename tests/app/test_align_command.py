"""`mocapsum align`"""

import csv

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.project.model import Pairing
from support.performances import improvisation, mirrored, retimed
from support.studies import add_lanes, marks_lane


def write(name, take):
    np.savez(name, positions=take.positions, rate=take.rate, names=take.point_names, up_axis="+Z")


def records(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(scope="module")
def teacher():
    return improvisation(12)


@pytest.fixture(autouse=True)
def lesson(teacher, tmp_path, monkeypatch):
    """The student leaves out the first two seconds."""
    monkeypatch.chdir(tmp_path)
    write("teacher.npz", teacher)
    write("student.npz", retimed(teacher, np.arange(60.0, 360)))


def test_a_row_for_each_frame_on_the_terminal_or_in_a_file(cli, tmp_path):
    status, output, warnings = cli("align", "teacher.npz", "--to", "student.npz")
    rows = records(output)
    assert (status, warnings, len(rows)) == (0, "", 360)
    assert (rows[10]["to_index"], rows[200]["index"], rows[200]["to_index"]) == ("", "200", "140")
    cli("align", "teacher.npz", "--to", "student.npz", "-o", "map.csv")
    assert records((tmp_path / "map.csv").read_text()) == rows


def test_another_dance_is_a_warning_and_pins_align_it(cli):
    write("other.npz", improvisation(12, seed=1))
    status, output, warnings = cli("align", "teacher.npz", "--to", "other.npz")
    assert (status, {row["to_index"] for row in records(output)}) == (0, {""})
    assert "not look like the same dance" in warnings
    _, output, _ = cli("align", "teacher.npz", "--to", "other.npz", "--pin", 50, 70, "--pin", 200, 190)
    assert [records(output)[row]["to_frame"] for row in (50, 200)] == ["70", "190"]


def test_marks_that_both_have_pin_it_unless_ignored(cli, tmp_path):
    add_lanes(tmp_path / "teacher.npz", marks_lane((200, "Turn")))
    add_lanes(tmp_path / "student.npz", marks_lane((146, "Turn")))
    _, output, warnings = cli("align", "teacher.npz", "--to", "student.npz")
    assert records(output)[200]["to_index"] == "146"
    assert "pinned at 1 of the marks" in warnings
    assert (
        records(cli("align", "teacher.npz", "--to", "student.npz", "--ignore-marks")[1])[200]["to_index"]
        == "140"
    )


def test_the_pins_and_the_side_of_the_window_hold_in_both_directions(cli, teacher):
    student = ms.open_take("student.npz")
    link = ms.open_take("teacher.npz").project.take
    student.project.pairings = (Pairing(id="a", other=link, mirrored=False, pins=((146, 200),)),)
    student.save()

    def counterpart(row, *arguments):
        return records(cli("align", *arguments)[1])[row]["to_index"]

    lesson = "student.npz", "--to", "teacher.npz"
    warnings = cli("align", *lesson)[2]
    assert "1 of the pins came from the window" in warnings
    assert "Left is matched with left" in warnings
    assert counterpart(146, *lesson) == "200"
    assert counterpart(200, "teacher.npz", "--to", "student.npz") == "146"
    assert counterpart(146, *lesson, "--ignore-marks") == "206"
    assert counterpart(146, *lesson, "--pin", 146, 203) == "203"
    write("teacher.npz", retimed(teacher, np.arange(30.0, 360)))
    assert counterpart(146, *lesson) == "170"


def test_a_warning_about_the_other_take_names_it(cli, teacher):
    np.savez("flat.npz", positions=300 * teacher.positions[..., ::2], rate=30, names=teacher.point_names)
    np.savez("copy.npz", **np.load("flat.npz"))
    assert cli("align", "flat.npz", "--to", "copy.npz")[2].count("2D keypoints") == 1
    assert "warning: flat.npz: These are 2D" in cli("align", "teacher.npz", "--to", "flat.npz")[2]


def test_two_repetitions_of_one_take(cli, teacher):
    write("twice.npz", retimed(teacher, np.tile(np.arange(150.0), 2)))
    rows = records(cli("align", "twice.npz", "--frames", 0, 149, "--to-frames", 150, 299)[1])
    assert (rows[70]["to_index"], rows[200]["to_index"]) == ("220", "")


def test_differences(cli, teacher):
    jumping = retimed(teacher, np.arange(360.0))
    jumping.positions[:, :, 2] += 0.2 * np.exp(-0.5 * ((np.arange(360) - 150) / 9) ** 2)[:, None]
    write("jump.npz", jumping)
    command = "align", "jump.npz", "--to", "teacher.npz", "--differences"
    assert "0:05.0: pelvis 20 cm higher than in teacher.npz" in cli(*command)[1]
    assert [(row["index"], row["joint"]) for row in records(cli(*command, "-o", "-")[1])] == [
        ("150", "pelvis")
    ]
    status, _, warnings = cli("align", "student.npz", "--to", "teacher.npz", "--differences")
    assert status == 0
    assert "do not differ enough" in warnings


def test_carrying_marks_to_a_mirror_image(cli, teacher, tmp_path):
    write("facing.npz", mirrored(retimed(teacher, np.arange(60.0, 360))))
    (tmp_path / "keys.csv").write_text("index,label\n10,Start\n200,Left kick\n")
    _, _, warnings = cli("align", "teacher.npz", "--to", "facing.npz", "--carry", "keys.csv", "-o", "out.csv")
    [row] = records((tmp_path / "out.csv").read_text())
    assert (row["index"], row["label"]) == ("140", "Right kick")
    assert "opposite sides" in warnings
    assert "1 of the marks or segments had no counterpart" in warnings
    options = "--carry", "keys.csv", "-o", "keys.csv", "--force"
    assert cli("align", "teacher.npz", "--to", "facing.npz", *options)[0] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Say what to align with"),
        (("--to", "student.npz", "--to-frames", 0, 300), "from 0 to 299"),
        (("--to", "student.npz", "--pin", 10, 900), "lies outside"),
        (("--to", "student.npz", "--differences", "--carry", "Marks"), "either"),
        (("--to", "student.npz", "-o", "map.png"), "must end in"),
        (("--frames", 0, 100, "--frames", 0, 90), "one value"),
    ],
)
def test_refusals(cli, options, message):
    status, output, error = cli("align", "teacher.npz", *options)
    assert (status, output) == (2, "")
    assert message in error
