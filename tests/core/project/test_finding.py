"""A take finds its project and its partners by what it is."""

import shutil

import pytest

import mocapsum_core as ms
from mocapsum_core.project.model import Mark
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import ProjectFile
from support.projects import add_marks, rows_of, write_take
from support.read_only import read_only


def marked(path, *rows, seed=0):
    add_marks(ms.open_take(write_take(path, seed=seed)), *rows).save()
    return path


def rows(*paths):
    return rows_of(ms.open_take(*paths).project)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def files(tmp_path):
    return write_take(tmp_path / "a.npz"), write_take(tmp_path / "b.npz", seed=1)


@pytest.fixture
def couple(files):
    add_marks(ms.open_take(*files), 7).save()
    return files


@pytest.mark.parametrize("given", [[0], [1], [0, 1], [1, 0]])
def test_either_file_opens_the_couple_and_its_one_project(couple, given, tmp_path):
    take = ms.open_take(*(couple[each] for each in given))
    assert (take.recording.sources, rows_of(take.project)) == (couple, [7])
    assert len(take.notices) == 2 - len(given)
    add_marks(take, 8).save()
    assert names_in(tmp_path) == ["a.npz", "a.npz.mocapsum", "b.npz"]
    assert ms.load(tmp_path / "a.npz.mocapsum").sources == couple
    assert rows(*couple[::-1]) == [7, 8]


def test_a_partner_in_another_folder_or_a_read_only_one_finds_the_couple(tmp_path):
    (tmp_path / "other").mkdir()
    couple = write_take(tmp_path / "a.npz"), write_take(tmp_path / "other/b.npz", seed=1)
    with read_only(tmp_path):
        add_marks(ms.open_take(*couple), 7).save()
        assert rows(couple[1]) == [7]


def test_a_missing_partner_is_not_dropped_by_a_save(couple, tmp_path_factory):
    away = shutil.move(couple[1], tmp_path_factory.mktemp("away"))
    take = ms.open_take(couple[0])
    assert "b.npz" in take.notices[0]
    add_marks(take, 8).save()
    shutil.move(away, couple[1])
    assert (rows(couple[1]), ms.open_take(couple[1]).recording.sources) == ([7, 8], couple)


def test_a_couple_with_one_file_cropped_says_how_to_go_on(couple):
    write_take(couple[0], start=250, stop=400)
    with pytest.raises(ms.MocapError, match="were marked together, but no longer"):
        ms.open_take(couple[0])
    ms.Study(couple[0].parent).ungroup(["a.npz"])
    assert ms.open_take(couple[0]).recording.sources == couple[:1]


def split_off(couple, order, mark, tmp_path_factory):
    """Give b a project of its own, as if it had been opened where the couple's was out of sight."""
    apart = tmp_path_factory.mktemp("apart")
    take = add_marks(ms.open_take(*(shutil.copy(couple[each], apart) for each in order)))
    take.project.lanes[0].marks.append(mark)
    take.save()
    shutil.copy(take.file.path, couple[1].parent)


@pytest.mark.parametrize(("order", "dancer", "joined_as"), [([1], "", ""), ([1, 0], "A", "B")])
def test_projects_that_have_split_are_joined(couple, order, dancer, joined_as, tmp_path_factory):
    split_off(couple, order, Mark(50, dancer=dancer), tmp_path_factory)
    for given in (couple, couple[::-1], couple[:1], couple[1:], [f"{couple[1]}.mocapsum"]):
        take = ms.open_take(*given)
        (lane,) = take.project.lanes
        assert [(mark.index, mark.dancer) for mark in lane.marks] == [(7, ""), (50, joined_as)]
    del lane.marks[1]
    take.save()
    assert rows(couple[1]) == [7]


def test_a_consensus_record_follows_its_marks_to_a_dancers_new_letter(couple, tmp_path_factory):
    split_off(couple, [1, 0], Mark(50, dancer="A"), tmp_path_factory)
    file = ProjectFile(couple[1].with_name("b.npz.mocapsum"))
    project = file.read()
    mark = Mark(60, dancer="A")
    project.lanes.append(ms.Lane(name="Consensus", marks=[mark], elected=[mark]))
    file.save(project)
    _, lane = ms.open_take(*couple).project.lanes
    assert lane.elected == lane.marks
    assert lane.marks[0].dancer == "B"


def test_marks_made_on_each_dancer_alone_come_into_the_couple(files):
    for path, row in zip(files, (1, 2), strict=True):
        add_marks(ms.open_take(path), row).save()
    take = ms.open_take(*files)
    assert rows_of(take.project) == [1, 2]
    assert not any("has changed" in notice for notice in take.notices)


def test_a_study_sees_one_take_and_can_part_it_again(couple, tmp_path, tmp_path_factory):
    split_off(couple, [1, 0], Mark(50), tmp_path_factory)
    study = ms.Study(tmp_path)
    assert [entry.files for entry in study.entries] == [couple]
    study.ungroup(["a.npz"])
    assert [ms.open_take(path).recording.sources for path in couple] == [couple[:1], couple[1:]]
    assert not ms.open_take(couple[0]).notices


def test_a_studys_group_is_listed_once_after_one_file_is_renamed(couple, tmp_path):
    ms.Study(tmp_path).group(["a.npz", "b.npz"])
    renamed = couple[0].rename(tmp_path / "z.npz")
    assert [entry.files for entry in ms.Study(tmp_path).entries] == [(renamed, couple[1])]


def test_a_renamed_take_keeps_its_marks_and_its_project_follows(tmp_path):
    path = marked(tmp_path / "old.npz", 5).rename(tmp_path / "new.npz")
    (entry,) = ms.Study(tmp_path).entries
    assert entry.state.annotators == {"A": False}
    assert rows(tmp_path / "old.npz.mocapsum") == [5]
    add_marks(ms.open_take(path), 6).save()
    assert (rows(path), names_in(tmp_path)) == ([5, 6], ["new.npz", "new.npz.mocapsum"])


def test_a_renamed_take_gets_its_project_and_not_an_older_spare_copy(tmp_path):
    path = marked(tmp_path / "old.npz", 5)
    spare = shutil.copy(f"{path}.mocapsum", tmp_path / "old.npz - Copy.mocapsum")
    add_marks(ms.open_take(path), 6).save()
    renamed = path.rename(tmp_path / "new.npz")
    ms.open_take(renamed).save()
    assert rows(renamed) == [5, 6]
    assert spare.exists()


def test_a_take_renamed_twice_gets_its_latest_project(tmp_path):
    second = marked(tmp_path / "1.npz", 5).rename(tmp_path / "2.npz")
    write_take(tmp_path / "1.npz", seed=1)
    add_marks(ms.open_take(second), 6).save()
    assert rows(second.rename(tmp_path / "3.npz")) == [5, 6]


def test_marks_saved_under_the_old_name_after_a_renaming_are_joined(tmp_path):
    still_open = ms.open_take(marked(tmp_path / "old.npz", 5))
    renamed = (tmp_path / "old.npz").rename(tmp_path / "new.npz")
    add_marks(ms.open_take(renamed), 6).save()
    add_marks(still_open, 7).save()
    assert rows(renamed) == [5, 6, 7]


def test_a_partner_is_not_led_to_the_project_left_under_the_couples_old_name(couple):
    still_open = ms.open_take(*couple)
    add_marks(ms.open_take(couple[0].rename(couple[0].with_name("z.npz"))), 8).save()
    add_marks(still_open, 9).save()
    assert rows(couple[1]) == [7, 8, 9]


def test_the_marks_of_a_copy_that_was_thrown_away_are_mentioned_but_not_joined(tmp_path):
    path = marked(tmp_path / "walk.npz", 5)
    copy = shutil.copy(path, tmp_path / "copy.npz")
    shutil.copy(f"{path}.mocapsum", f"{copy}.mocapsum")
    add_marks(ms.open_take(copy), 6).save()
    copy.unlink()
    take = ms.open_take(path)
    assert rows_of(take.project) == [5]
    assert "copy.npz.mocapsum holds other marks" in take.notices[0]


def test_the_same_motion_in_other_bytes_is_recognised(tmp_path):
    marked(tmp_path / "old.npz", 5).unlink()
    path = write_take(tmp_path / "new.npz", first_frame=1)
    assert rows(path) == [5]


def test_a_renamed_take_is_read_with_its_projects_options(tmp_path):
    old = write_take(tmp_path / "old.npz")
    add_marks(ms.open_take(old, options=LoadOptions(rate=25)), 5).save()
    take = ms.open_take(old.rename(tmp_path / "new.npz"))
    assert (take.recording.rate, rows_of(take.project)) == (25, [5])


@pytest.mark.parametrize("renamed", [[0], [1], [0, 1]])
@pytest.mark.parametrize("given", [0, 1])
def test_a_couple_with_renamed_files_is_still_a_couple(couple, renamed, given):
    now = tuple(
        path.rename(path.with_name(f"new {path.name}")) if place in renamed else path
        for place, path in enumerate(couple)
    )
    take = ms.open_take(now[given])
    assert (take.recording.sources, rows_of(take.project)) == (now, [7])
    add_marks(take, 8).save()
    assert rows(now[1 - given]) == [7, 8]


def test_takes_that_exchanged_names_keep_their_own_marks(tmp_path):
    one, two = marked(tmp_path / "1.npz", 1), marked(tmp_path / "2.npz", 2, seed=1)
    spare = one.rename(tmp_path / "spare")
    two.rename(one)
    spare.rename(two)
    add_marks(ms.open_take(one), 20).save()
    add_marks(ms.open_take(two), 10).save()
    assert (rows(one), rows(two)) == ([2, 20], [1, 10])


@pytest.mark.parametrize("first_frame", [0, 30])
@pytest.mark.parametrize("renamed_is_saved_first", [False, True])
def test_a_new_take_under_an_old_name_does_not_get_the_old_takes_marks(
    tmp_path, first_frame, renamed_is_saved_first
):
    renamed = marked(tmp_path / "1.npz", 1).rename(tmp_path / "2.npz")
    new = write_take(tmp_path / "1.npz", seed=1, first_frame=first_frame)
    if renamed_is_saved_first:
        ms.open_take(renamed).save()
    add_marks(ms.open_take(new), 99).save()
    assert (rows(new), rows(renamed)) == ([99], [1])


def test_a_copy_of_a_take_is_a_take_of_its_own(tmp_path):
    path = marked(tmp_path / "walk.npz", 5)
    add_marks(ms.open_take(shutil.copy(path, tmp_path / "copy.npz")), 6).save()
    assert (rows(path), rows(tmp_path / "copy.npz")) == ([5], [6])


def test_a_backup_and_a_new_export_both_have_the_marks(tmp_path):
    path = marked(tmp_path / "walk.npz", 50)
    backup = shutil.copy(path, tmp_path / "backup.npz")
    write_take(path, start=20, first_frame=0)
    ms.open_take(backup).save()
    assert (rows(path), rows(backup)) == ([30], [50])
