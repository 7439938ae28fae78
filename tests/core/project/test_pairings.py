import shutil

from msgspec import structs

from mocapsum_core.project.merge import merge_edits
from mocapsum_core.project.model import Pairing, Project, TakeLink
from mocapsum_core.project.pairings import remembered, usable_pins, with_latest
from mocapsum_core.takes import open_take
from support.projects import write_take

TEACHER = TakeLink(("/takes/teacher.npz",), "hash")


def paired(*pins, **fields):
    return remembered((), Pairing(pins=pins, **fields))


def test_pins_and_the_other_take_move_with_their_folder(tmp_path):
    (tmp_path / "class").mkdir()
    take = open_take(write_take(tmp_path / "class" / "student.npz"))
    teacher = open_take(write_take(tmp_path / "class" / "teacher.npz", seed=1))
    take.project.pairings = (paired((10, 20), other=teacher.project.take),)
    take.save()
    shutil.move(tmp_path / "class", tmp_path / "moved")

    (pairing,) = open_take(tmp_path / "moved" / "student.npz").project.pairings
    assert pairing.other.paths == (str(tmp_path / "moved" / "teacher.npz"),)
    assert pairing.pins == ((10, 20),)


def test_a_cropped_export_moves_only_its_own_side_of_a_pin(tmp_path):
    take = open_take(write_take(tmp_path / "take.npz"))
    take.project.pairings = (
        paired((50, 60), other=TEACHER),
        paired((50, 150), rows=(40, 100), to_rows=(120, 190)),
    )
    take.save()

    with_teacher, repetitions = open_take(write_take(tmp_path / "take.npz", start=30)).project.pairings
    assert with_teacher.pins == ((20, 60),)
    assert (repetitions.rows, repetitions.to_rows, repetitions.pins) == ((10, 70), (90, 160), ((20, 120),))


def test_two_copies_keep_the_pins_and_pairings_of_both():
    ours = Project(pairings=(paired((10, 20), other=TEACHER),))
    theirs = Project(pairings=(paired((30, 40), other=TEACHER), paired(dancer="A", to_dancer="B")))
    joined = merge_edits(Project(), ours, theirs)
    assert [each.pins for each in joined.pairings] == [((10, 20), (30, 40)), ()]


def test_a_pin_that_one_copy_removed_stays_removed():
    base = Project(pairings=(paired((10, 20), (30, 40), other=TEACHER),))
    theirs = Project(pairings=(paired((30, 40), other=TEACHER),))
    assert merge_edits(base, structs.replace(base, tags={"a": "b"}), theirs).pairings == theirs.pairings


def test_the_same_take_is_known_again_in_another_place():
    earlier = paired((10, 20), other=TEACHER)
    moved = Pairing(other=structs.replace(TEACHER, paths=("/elsewhere/renamed.npz",)))
    assert remembered([earlier], moved) is earlier
    namesake = remembered([earlier], Pairing(other=TakeLink(("/elsewhere/teacher.npz",), "another")))
    assert with_latest([earlier], namesake) == (earlier, namesake)
    assert with_latest([earlier, namesake], earlier) == (namesake, earlier)


def test_pins_out_of_order_or_out_of_range_are_left_out():
    pins = [(10, 20), (30, 15), (10, 25), (40, 50), (5, 8), (90, 500)]
    assert usable_pins(pins, (0, 100), (0, 100)) == [(10, 20), (40, 50), (5, 8)]
