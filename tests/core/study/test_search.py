import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from mocapsum_core import MocapError, Study, open_take
from mocapsum_core.project.settings import Corrections
from mocapsum_core.readers.loading import read_take
from mocapsum_core.readers.table_layout import remember_columns
from mocapsum_core.readers.tables import head_of
from mocapsum_core.study.performances import performance_of
from mocapsum_core.study.search import search_study
from mocapsum_core.util.progress import silent
from support.capture_files import table, walker
from support.dances import demo, rows_of, turned
from support.patterns import angle_take
from support.studies import marks_lane

STEP = "LLU"


def save(path, take, points=slice(None), **more):
    arrays = {"positions": take.positions[:, points], "names": np.array(take.point_names)[points]}
    np.savez(path, rate=take.rate, **(arrays | {"up_axis": "+Z"} | more))


def own():
    return demo(20, 30)


def other():
    return demo(20, 50, 4)


def steps(dance):
    return rows_of(dance.key_poses.marks, STEP)


def example():
    return int(steps(own())[1])


def is_step(match, dance):
    return np.abs(steps(dance) - match.start).min() <= 0.15 * dance.recording.rate


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    save(folder / "own.npz", own().recording, first_frame=700)
    take = other().recording
    save(folder / "other.npz", turned(replace(take, positions=0.8 * take.positions), 2.5))
    return folder


def test_every_repetition_comes_first_at_any_rate_size_and_facing(folder):
    dances = {"own.npz": own(), "other.npz": other()}
    due = len(steps(own())) + len(steps(other())) - 1
    found = search_study(Study(folder), "own.npz", example(), count=due + 3)
    assert (found.example.take, found.example.start, found.example.stop) == (
        "own.npz",
        example(),
        example() + 1,
    )
    assert [is_step(match, dances[match.take]) for match in found.matches] == [True] * due + [False] * 3
    assert all(abs(match.start - example()) > 15 for match in found.matches if match.take == "own.npz")
    similarities = [match.similarity for match in found.matches]
    assert similarities == sorted(similarities, reverse=True)
    assert 0 < similarities[-1] < similarities[0] < 1
    assert not found.problems


def test_a_similarity_does_not_depend_on_the_other_takes(folder):
    (alone,) = search_study(Study(folder), "own.npz", example(), takes=["other.npz"], count=1).matches
    save(folder / "copy.npz", own().recording)
    best, *rest = search_study(Study(folder), "own.npz", example()).matches
    assert (best.take, best.start) == ("copy.npz", example()) and best.similarity > 0.999
    assert alone in rest


def test_a_stretch_is_found_with_its_own_length(folder):
    first, second = steps(own())[:2].tolist()
    (match,) = search_study(Study(folder), "own.npz", first, second, ["other.npz"], count=1).matches
    assert is_step(match, other())
    assert match.stop - match.start == pytest.approx(np.diff(steps(other()))[0], rel=0.15)


def test_a_mirror_image_is_found_when_asked_for(folder):
    take = own().recording
    names = [
        name.replace("Left", "*").replace("Right", "Left").replace("*", "Right") for name in take.point_names
    ]
    save(folder / "image.npz", replace(take, positions=take.positions * np.float32([-1, 1, 1])), names=names)
    best, *rest = search_study(Study(folder), "own.npz", example(), mirrored=True, count=4).matches
    assert (best.take, best.start, best.mirrored) == ("image.npz", example(), True)
    assert all(match.mirrored == (match.take == "image.npz") for match in rest)


def test_one_dancer_is_sought_in_each_of_a_couple(folder):
    take = own().recording
    save(
        folder / "solo.npz",
        take,
        list(take.body.dancers[1].points),
        names=[name.split(":")[1] for name in take.point_names if name.startswith("Follower")],
    )
    found = search_study(Study(folder), "solo.npz", example())
    assert (found.matches[0].take, found.matches[0].dancer) == ("own.npz", "Follower")
    assert not found.problems
    assert list(search_study(Study(folder), "own.npz", example()).problems) == ["solo.npz"]
    assert not search_study(Study(folder), "own.npz", example(), dancer="Leader").problems


def test_keypoints_of_another_picture_size(tmp_path):
    for name, dance, pixels in (("near", own(), 400), ("far", other(), 150)):
        take = dance.recording
        points = list(take.body.dancers[0].points)
        seen = take.positions[:, points][..., [0, 2]] * [pixels, -pixels] + 1000
        np.savez(
            tmp_path / f"{name}.npz", positions=seen, names=np.array(take.point_names)[points], rate=take.rate
        )
    found = search_study(Study(tmp_path), "near.npz", example(), takes=["far.npz"], count=2)
    assert [is_step(match, other()) for match in found.matches] == [True, True]


def test_a_second_search_reads_no_recording_until_it_or_its_corrections_change(folder):
    read = []

    def reader(paths, *rest):
        read.append(paths[0].name)
        return read_take(paths, *rest)

    def search():
        read.clear()
        return search_study(Study(folder, reader=reader), "own.npz", example(), takes=["other.npz"]).matches

    first = search()
    assert search() == first and not read

    take = open_take(folder / "other.npz")
    take.project.corrections = Corrections(analysed=(500, 1000))
    take.save()
    assert min(match.start for match in first) < 500 <= min(match.start for match in search())
    assert read == ["other.npz"]

    positions = own().recording.positions.copy()
    positions[150, 0] += 0.001
    save(folder / "own.npz", replace(own().recording, positions=positions), first_frame=700)
    search()
    assert read == ["own.npz"]


def test_takes_that_cannot_be_searched_are_named(folder):
    take = own().recording
    save(folder / "renamed.npz", take, names=[f"{name}x" for name in take.point_names])
    search_study(Study(folder), "own.npz", example())
    blind = open_take(folder / "other.npz")
    blind.project.blind_for = "Ann"
    blind.project.lanes.append(marks_lane(5, author="Ann"))
    blind.save()
    found = search_study(Study(folder), "own.npz", example())
    assert {match.take for match in found.matches} == {"own.npz"}
    assert "blind" in found.problems["other.npz"] and "same skeleton" in found.problems["renamed.npz"]
    with pytest.raises(MocapError, match="blind"):
        search_study(Study(folder), "other.npz", 100)


@pytest.mark.parametrize("frames", [1, 2, 40])
def test_a_tiny_or_still_take(tmp_path, frames):
    for name in ("one", "two"):
        np.savez(tmp_path / f"{name}.npz", features=np.ones((frames, 2)), rate=30)
    found = search_study(Study(tmp_path), "one.npz", 0)
    assert not found.problems
    assert all(0 <= match.similarity <= 1 for match in found.matches)


def test_the_command_counts_in_frame_numbers(cli, folder):
    arguments = "study", "search", folder, "--from", "own.npz", "--frame", 700 + example(), "--take", "own*"
    status, output, errors = cli(*arguments, "--count", 2)
    rows = list(csv.DictReader(io.StringIO(output)))
    assert (status, errors, len(rows)) == (0, "", 2)
    for row in rows:
        assert int(row["frame"]) == 700 + int(row["index"])
        assert float(row["time_s"]) == pytest.approx(int(row["index"]) / 30)
        assert np.abs(steps(own()) - int(row["index"])).min() <= 4

    assert cli(*arguments, "--to-frame", 730 + example(), "-o", folder / "found.csv")[0] == 0
    best = next(csv.DictReader(io.StringIO((folder / "found.csv").read_text("utf-8-sig"))))
    assert int(best["end_frame"]) - int(best["frame"]) == pytest.approx(30, abs=5)
    assert len(Study(folder).entries) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--frame", 5], "frames 700 to 1299"),
        (["--frame", 800, "--to-frame", 790], "ends before it starts"),
        (["--frame", 800, "--count", 0], "at least 1"),
        (["--frame", 800, "--dancer", "Ann"], "no dancer 'Ann'"),
        (["--frame", 800, "-o", "found.c3d"], "must end in .csv"),
    ],
)
def test_mistakes_are_named(cli, folder, options, message):
    status, _, errors = cli("study", "search", folder, "--from", "own.npz", *options)
    assert status == 2 and message in errors


def test_dancers_and_features_are_paired_by_name(tmp_path):
    take = own().recording
    half = len(take.point_names) // 2
    save(tmp_path / "couple.npz", take)
    save(tmp_path / "couple swapped.npz", take, np.r_[half : 2 * half, :half])
    angles = angle_take()[0]
    names = np.array(angles.feature_names)
    np.savez(tmp_path / "angles.npz", rate=30, features=angles.features, names=names)
    np.savez(tmp_path / "angles reversed.npz", rate=30, features=angles.features[:, ::-1], names=names[::-1])
    np.savez(tmp_path / "angles other.npz", rate=30, features=angles.features, names=np.char.add(names, "x"))
    for source, twin in (("couple", "couple swapped"), ("angles", "angles reversed")):
        found = search_study(Study(tmp_path), f"{source}.npz", 200)
        best = found.matches[0]
        assert (best.take, best.start, best.similarity) == (f"{twin}.npz", 200, pytest.approx(1, abs=0.01))
    assert "same channels" in found.problems["angles other.npz"]


def test_a_table_is_read_again_once_another_layout_is_remembered(tmp_path):
    (path := tmp_path / "take.csv").write_text(table(walker(60)))
    study = Study(tmp_path)
    assert performance_of(study, study.entries[0], silent).kind == "points"
    remember_columns(head_of(path), "named-features")
    assert performance_of(study, study.entries[0], silent).kind == "features"
