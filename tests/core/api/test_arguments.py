"""With a path or an opened take, a script gives what the command line gives."""

import io

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.project.settings import Beats, Corrections
from support.studies import marks_lane, segments_lane, write_take

RANGE = Corrections(analysed=(100, 420))


@pytest.fixture
def path(tmp_path):
    opened = ms.open_take(write_take(tmp_path / "take.npz"))
    opened.project.corrections = RANGE
    opened.project.beats = Beats(tuple(range(10, 500, 30)))
    opened.project.lanes += [
        marks_lane((130, "step"), (160, "hop"), name="Mine"),
        segments_lane((100, 260, "A"), (260, 420, "B"), name="Parts"),
    ]
    opened.save()
    return tmp_path / "take.npz"


@pytest.mark.parametrize(
    ("command", "call"),
    [
        (["summarize", "--count", 5], lambda take: ms.summarize(take, count=9).with_count(5)),
        (["summarize", "--keep", "Mine"], lambda take: ms.summarize(take, keep="Mine")),
        (["summarize", "--summary"], ms.summarize_figures),
        (["discover", "--labels", "Parts"], lambda take: ms.discover(take, labels="Parts")),
        (["footfalls"], lambda take: ms.footfalls(take).to_lane()),
        (["beats"], ms.beats),
        (["export", "--lane", "Parts"], lambda take: ms.open_take(take).project.lane_named("Parts")),
        (["measure", "--lane", "Mine", "-o", "-"], lambda take: ms.measure(take, "Mine")),
    ],
    ids=lambda each: " ".join(map(str, each)) if isinstance(each, list) else "",
)
def test_the_dataframe_is_the_commands_csv(command, call, path, cli):
    status, text, errors = cli(command[0], path, *command[1:])
    assert status == 0, errors
    ours = call(path).to_dataframe()
    assert len(ours)
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(ours.to_csv(index=False))), pd.read_csv(io.StringIO(text))
    )


def test_the_saved_range_applies_unless_the_call_gives_its_own(path):
    def first_row(take, **given):
        return ms.summarize(take, "uniform", count=8, **given).indices[0]

    assert first_row(path) == first_row(ms.open_take(path)) >= 100
    assert first_row(path, corrections=Corrections()) == first_row(ms.load(path)) < 100


def test_each_take_brings_its_own_range(path, tmp_path):
    other = write_take(tmp_path / "other.npz", first_frame=1000)
    alignment = ms.align(other, path)
    assert (alignment.ours.start, alignment.theirs.start, alignment.theirs.stop) == (0, 100, 420)
    found = ms.propagate(path, "Mine", target=other).to_dataframe()
    assert found["index"].max() > 420 or found["index"].min() < 100
    assert set(found["frame"] - found["index"]) == {1000}
    second = ms.discover([path, other]).per_take[1].to_dataframe()
    assert set(second["start_frame"] - second["start_index"]) == {1000}


def test_a_lane_may_be_a_name_a_file_a_result_or_marks(path, tmp_path):
    keys = ms.summarize(path, keep="Mine", count=4)
    kept = keys.with_count(2)
    assert list(zip(kept.indices, kept.labels, strict=True)) == [(130, "step"), (160, "hop")]
    (file,) = ms.export(path, keys, tmp_path / "keys.csv")
    for lane in (keys, keys.to_lane(), keys.to_lane().marks, file, ms.import_lanes(file, path)):
        assert ms.compare(path, "Mine", lane)["recall"].value == 1


def test_an_annotation_file_that_was_read_is_not_overwritten(path, tmp_path):
    (file,) = ms.export(path, "Mine", tmp_path / "mine.csv")
    with pytest.raises(ms.MocapError, match=r"mine\.csv"):
        ms.export(path, [file, "Parts"], file, force=True)


def test_blind_annotation_keeps_analysis_off(path):
    opened = ms.open_take(path)
    opened.project = structs.replace(opened.project, blind_for="Anna")
    with pytest.raises(ms.MocapError, match="blind"):
        ms.summarize(opened)


def test_a_lesson_may_name_its_take_and_lane(path, brief_learning):
    assert ms.learn(ms.Lesson(path, "Mine")).labels == ("hop", "step")


def test_what_reading_a_path_found_is_a_warning(tmp_path):
    take = ms.load(write_take(tmp_path / "take.npz"))
    np.savez(
        tmp_path / "flat.npz", positions=-300 * take.positions[..., ::2], rate=50, names=take.point_names
    )
    with pytest.warns(UserWarning, match="2D keypoints") as caught:
        ms.clean(tmp_path / "flat.npz")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda path: ms.summarize(ms.load(path).positions),
            "not an array: make a take of it with from_array",
        ),
        (lambda path: ms.discover(ms.load(path).to_dataframe()), "not a DataFrame: make a take"),
        (lambda path: ms.summarize([path, path]), "as one take with open_take"),
        (lambda path: ms.compare(path, "Mine", "Yours"), "lanes are: 'Mine', 'Parts'"),
        (lambda path: ms.compare(ms.load(path), "Mine", "Mine"), "open it with open_take"),
        (lambda path: ms.summarize(path, cuont=3), "unexpected keyword argument 'cuont'"),
        (lambda path: ms.summarize(path, keep="Parts"), "keep must be a list of rows or a lane of marks"),
        (lambda path: ms.summarize(path).with_count("12"), "count must be a whole number"),
        (lambda path: ms.footfalls(path).to_lane(3), "In to_lane, name must be text"),
        (lambda path: ms.beats(path, bar=4.5), "bar must be text"),
        (lambda path: ms.classify(path, ms.footfalls(path)), "a model or the path of one, not a Footfalls"),
        (lambda path: ms.run_batch(path.parent, "out", model=ms.discover(path).model), "save it"),
        (lambda path: ms.footfalls(path.with_name("absent.npz")), "absent.npz"),
    ],
)
def test_a_refusal_says_what_to_do(call, words, path):
    with pytest.raises(ms.MocapError, match=words):
        call(path)
