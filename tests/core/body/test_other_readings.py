"""What fails a check against the body is read the other way, or asked."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.description import describe
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.readers.assembly import recording_of
from mocapsum_core.readers.capture import Capture
from mocapsum_core.util.progress import silent
from support import capture_files as files
from support.capture_files import JOINTS, NAMES, walker
from support.projects import add_marks

COUPLE = np.stack([walker(), walker(seed=1, place=(2, 0))], axis=1)
IN_TURN = COUPLE.reshape(120, -1, 3)
STRETCHING = walker() + np.random.default_rng(0).normal(0, 0.3, (60, len(NAMES), 3))


def trc(folder, positions):
    (folder / "take.trc").write_text(files.trc(positions))
    return folder / "take.trc"


def npz(folder, positions):
    np.savez(folder / "take.npz", positions=positions, names=NAMES, rate=30)
    return folder / "take.npz"


def asked(path, **options):
    with pytest.raises(ms.MissingOption) as question:
        ms.load(path, **options)
    return question.value.option


@pytest.mark.parametrize("write", [trc, npz])
def test_rows_in_turn_become_dancers_at_the_rate_given(tmp_path, write):
    path = write(tmp_path, IN_TURN[:-1])
    assert asked(path) == "rate"
    take = ms.load(path, rate=15)
    assert (take.rate, len(take), len(take.body.dancers)) == (15, 60, 2)
    np.testing.assert_allclose(take.positions[:-1], COUPLE.reshape(60, -1, 3)[:-1], atol=1e-4)
    assert np.isnan(take.positions[-1, len(NAMES) :]).all()
    assert "2 dancers" in " ".join(take.warnings)


@pytest.mark.parametrize("rows", [np.delete(IN_TURN, 61, axis=0), np.concatenate([walker(20), IN_TURN])])
def test_turns_that_are_not_kept_are_asked_about(tmp_path, rows):
    path = trc(tmp_path, rows)
    assert asked(path, rate=15) == "columns"
    assert len(ms.load(path, columns=AS_STORED)) == len(rows)


def test_limbs_that_stretch_are_asked_about(tmp_path):
    assert ms.load(trc(tmp_path, walker())).warnings == ()
    path = trc(tmp_path, STRETCHING)
    assert asked(path) == "columns"
    assert "keep their length" in " ".join(ms.load(path, columns=AS_STORED).warnings)


def test_an_array_of_every_x_then_y_then_z_is_read_so(tmp_path):
    take = ms.load(npz(tmp_path, walker().swapaxes(1, 2).reshape(60, -1, 3)))
    np.testing.assert_allclose(take.positions, walker(), atol=1e-5)
    assert "(frames, axes, joints)" in take.warnings[0]


def test_a_guessed_skeleton_that_stretches_is_dropped(tmp_path):
    names = list(marker_sets()["smpl"].order)
    noise = np.random.default_rng(0).normal(0, 0.4, (60, len(names), 3)).astype(np.float32)
    capture = Capture(30, noise, names=names, marker_set="smpl", names_are_guessed=True)
    take = recording_of(tmp_path / "take.npy", capture, LoadOptions(units="m"), silent, is_table=False)
    assert take.point_names[0].endswith("Point1")
    assert "that skeleton is not used" in " ".join(take.warnings)


@pytest.mark.parametrize(("rows", "rate"), [(IN_TURN, None), (IN_TURN, 60), (STRETCHING, None)])
def test_a_take_that_was_marked_as_stored_keeps_its_rows(tmp_path, rows, rate):
    path = trc(tmp_path, rows)
    marked = add_marks(ms.open_take(path, options=LoadOptions(rate=rate, columns=AS_STORED)), 51)
    marked.project.options = LoadOptions(rate=rate)  # as release 0.1.0 saved it
    marked.save()
    again = ms.open_take(path)
    assert again.project.lanes[0].marks[0].index == 51
    np.testing.assert_array_equal(again.recording.positions, marked.recording.positions)


@pytest.mark.parametrize("height", [0.76, 0.85])
def test_a_child_in_centimetres_is_not_taken_for_an_adult_in_inches(tmp_path, height):
    child = walker() * 100 * height / 1.72
    path = npz(tmp_path, child)
    assert asked(path) == "units"
    assert describe(child, NAMES, stated_units="cm").units == "cm"
    marked = add_marks(ms.open_take(path, options=LoadOptions(units="in")), 20)
    marked.project.options = LoadOptions()  # as release 0.1.0 saved it
    marked.save()
    assert ms.open_take(path).recording.units == "in"


def test_proportions_tell_a_toddler_from_an_adult_in_inches():
    adult = describe(walker() / 0.0254, NAMES)
    assert adult.units == "in"
    assert "inches, which makes the dancer about 1." in adult.warnings[0]
    toddler = walker()
    for joint, (name, (parent, _)) in enumerate(JOINTS.items()):
        if parent:
            above = NAMES.index(parent)
            share = 0.7 if any(word in name for word in ("Leg", "Knee", "Foot", "Ankle")) else 1.15
            toddler[:, joint] = toddler[:, above] + share * (walker()[:, joint] - walker()[:, above])
    with pytest.raises(ms.MissingOption, match="a child"):
        describe(toddler * 43, NAMES)
