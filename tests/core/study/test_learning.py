"""Learning from a folder: what counts as a lesson, and where the suggestions go."""

from types import SimpleNamespace

import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.project.items import amend
from mocapsum_core.project.model import LEARNED
from mocapsum_core.study.lessons import lessons_in
from support.gestures import LESSONS, labelled_f1, model_of_a_and_b, write_gestures
from support.studies import (
    add_lanes,
    annotate,
    marks_lane,
    saved_project,
    segments_lane,
    work_in_this_process,
)

NEW = {"clear.csv": "BAAB", "mixed.csv": "ACBDAB", "absent.csv": "CDC"}


@pytest.fixture
def truths(tmp_path):
    """By name, the marks of the new takes, which lie in `tmp_path / "takes"` beside three annotated ones."""
    (folder := tmp_path / "takes").mkdir()
    for seed, programme in enumerate(LESSONS):
        path = folder / f"lesson{seed}.csv"
        add_lanes(path, ms.Lane(name="Mine", author="Owner", marks=write_gestures(path, programme, seed)))
    return {name: write_gestures(folder / name, NEW[name], seed) for seed, name in enumerate(NEW, 10)}


@pytest.fixture
def folder(tmp_path, truths):
    return tmp_path / "takes"


@pytest.fixture
def learned_already(monkeypatch):
    """Spares the time to learn the same three takes again."""
    model = model_of_a_and_b()
    monkeypatch.setattr("mocapsum_core.study.learning.learn", lambda *lessons, **settings: model)


def learned_lanes(path):
    project = saved_project(path)
    return [lane for lane in project.lanes if lane.method == LEARNED] if project else []


def judge(path, **verdicts):
    """Give the first suggestion of each label a verdict, as a review does."""
    take = ms.open_take(path)
    (lane,) = (each for each in take.project.lanes if each.method == LEARNED)
    for label, verdict in verdicts.items():
        first = next(mark for mark in lane.standing() if mark.label == label)
        amend(lane, [first], verdict=verdict).edit.apply(take.project)
    take.save()


def lessons_of(folder, kind=None, annotator=None):
    study = ms.Study(folder)
    found = lessons_in({entry.name: entry.open() for entry in study.entries}, kind, annotator)
    return {lesson.name: lesson for lesson in found}


def test_each_take_without_marks_gets_one_lane_however_often_it_learns(folder, truths, cli, learned_already):
    before = saved_project(folder / "lesson0.csv")
    for _ in range(2):
        status, printed, _ = cli("study", "learn", folder)
        assert status == 0
    (lane,) = learned_lanes(folder / "clear.csv")
    assert (lane.role, labelled_f1(truths["clear.csv"], lane.standing())) == ("suggestions", 1)
    assert not any(lane.standing() for lane in learned_lanes(folder / "absent.csv"))
    assert saved_project(folder / "lesson0.csv") == before
    assert "takes that it left out" in printed and "were found in absent.csv" in printed


def test_the_folder_names_the_take_with_most_doubt(folder, learned_already):
    study = ms.Study(folder)
    assert study.most_doubtful is None
    ms.learn_marking(study)
    take = ms.open_take(folder / "clear.csv")
    lane = take.project.lanes[0]
    lane.marks = [structs.replace(mark, confidence=0.5) for mark in lane.marks]
    take.save()
    study.refresh()
    assert (study.most_doubtful.name, study.most_doubtful.state.doubt) == ("clear.csv", len(lane.marks) / 2)
    assert "Reviewing clear.csv" in study.table().note


def test_verdicts_are_kept_and_become_lessons(folder, learned_already, tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    ms.learn_marking(ms.Study(folder))
    judge(folder / "clear.csv", A="rejected")
    (reviewed,) = learned_lanes(folder / "clear.csv")
    ms.learn_marking(ms.Study(folder))
    ms.learn_marking(ms.Study(folder), annotator="owner")
    assert learned_lanes(folder / "clear.csv") == [reviewed]
    lesson = lessons_of(folder)["clear.csv"]
    assert [len(each) for each in (lesson.items, lesson.rejected, lesson.unreviewed)] == [0, 1, 3]

    model_of_a_and_b().save(tmp_path / "model.npz")
    ms.run_batch(
        ms.Study(folder),
        tmp_path / "out",
        ["clear.csv", "mixed.csv"],
        model=tmp_path / "model.npz",
        in_place=True,
    )
    assert learned_lanes(folder / "clear.csv") == [reviewed]
    assert len(learned_lanes(folder / "mixed.csv")) == 1


def test_the_consensus_comes_first_and_an_annotator_can_be_chosen(folder):
    path = folder / "clear.csv"
    add_lanes(
        path,
        marks_lane((100, "A"), (200, "B"), author="P"),
        marks_lane((102, "A"), (200, "B"), (150, "A"), name="Q", author="Q"),
    )

    def rows(**choice):
        return [mark.index for mark in lessons_of(folder, **choice)["clear.csv"].items]

    assert rows() == [102, 150, 200]
    ms.build_consensus(ms.Study(folder))
    assert rows() == rows(annotator="Consensus") == [101, 200]
    assert [mark.index for mark in lessons_of(folder)["clear.csv"].unreviewed] == [150]
    assert rows(annotator="P") == [100, 200]
    assert list(lessons_of(folder, annotator="P")) == ["clear.csv"]
    with pytest.raises(ms.MocapError, match="by Nobody"):
        lessons_of(folder, annotator="Nobody")


def test_the_kind_is_what_more_takes_have(folder):
    add_lanes(
        folder / "clear.csv",
        segments_lane(author="A", done=True),
        segments_lane((0, 90, "x"), name="B's", author="B"),
    )
    assert list(lessons_of(folder)) == ["lesson0.csv", "lesson1.csv", "lesson2.csv"]
    assert [segment.label for segment in lessons_of(folder, kind="segments")["clear.csv"].items] == ["x"]


def test_a_renamed_lane_is_kept_and_a_threshold_carries_over(folder, learned_already):
    ms.learn_marking(ms.Study(folder))
    for name, change in (("clear.csv", {"name": "Keep"}), ("mixed.csv", {"threshold": 0.8})):
        take = ms.open_take(folder / name)
        take.project.lanes[0] = structs.replace(take.project.lanes[0], **change)
        take.save()
    ms.learn_marking(ms.Study(folder))
    assert [lane.name for lane in learned_lanes(folder / "clear.csv")] == ["Keep", "Learned"]
    assert [lane.threshold for lane in learned_lanes(folder / "mixed.csv")] == [0.8]


def test_another_annotators_take_gets_nothing_and_a_damaged_project_is_named(folder, learned_already):
    add_lanes(folder / "clear.csv", marks_lane(100, author="Other"))
    (folder / "lesson0.csv.mocapsum").write_text("{")
    report = ms.learn_marking(ms.Study(folder), annotator="Owner")
    assert not learned_lanes(folder / "clear.csv")
    assert list(report.problems) == ["lesson0.csv"]


def test_what_was_marked_since_the_consensus_was_made_is_in_it(folder):
    path = folder / "clear.csv"
    add_lanes(path, *(marks_lane(100, name=name, author=name) for name in "PQ"))
    ms.build_consensus(ms.Study(folder))
    for name in "PQ":
        annotate(path, name, add=[200], done=True)
    lesson = lessons_of(folder)["clear.csv"]
    assert ([mark.index for mark in lesson.items], lesson.finished) == ([100, 200], True)


def test_footfalls_and_overlapping_tiers_are_not_mixed_into_the_lessons(folder):
    steps = segments_lane((0, 40, "step"), (40, 90, "step"), name="Steps", author="P")
    figures = segments_lane((0, 90, "figure"), author="P")
    add_lanes(folder / "clear.csv", marks_lane((50, "Left Foot Strike"), done=True), figures, steps)
    assert "clear.csv" not in lessons_of(folder)
    assert lessons_of(folder, kind="segments")["clear.csv"].items == steps.segments


def test_a_blind_take_neither_teaches_nor_gets_suggestions(folder, learned_already):
    for name in ("lesson0.csv", "clear.csv"):
        take = ms.open_take(folder / name)
        take.project.blind_for = "Owner"
        take.save()
    report = ms.learn_marking(ms.Study(folder))
    assert set(report.problems) == {"lesson0.csv", "clear.csv"}
    assert not learned_lanes(folder / "clear.csv")


def test_fit_classify_and_batch_answer_in_marks(folder, truths, tmp_path, cli, monkeypatch, short_learning):
    work_in_this_process(monkeypatch)
    model, out = tmp_path / "model.npz", tmp_path / "out"
    status, printed, _ = cli("study", "fit", folder, "--labelled", "-o", model)
    assert (status, "Precision" in printed) == (0, True)
    assert not model.with_name("model.encoder.npz").exists()
    assert cli("classify", folder / "clear.csv", "--model", model, "-o", tmp_path / "marks.csv")[0] == 0
    assert (
        cli(
            "batch",
            folder,
            "--out-dir",
            out,
            "--model",
            model,
            "--take",
            "clear.csv",
            "--take",
            "lesson0.csv",
        )[0]
        == 0
    )
    take = ms.load(folder / "clear.csv")
    for table in (tmp_path / "marks.csv", out / "clear.csv.keyframes.csv"):
        (lane,) = ms.import_lanes(table, take).lanes
        assert labelled_f1(truths["clear.csv"], lane.marks) == 1
    waiting = {entry.name: entry.state.to_review for entry in ms.Study(out).entries}
    assert sorted(waiting.values()) == [0, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--labelled", "--take", "clear.csv"], "None of the chosen takes has marks or segments"),
        (["--labelled", "--kind", "segments"], "None of the chosen takes has segments"),
        (["--labelled", "--patterns", "3"], "neither patterns nor a level"),
        (["--annotator", "Owner"], "only for a labelled fit"),
    ],
)
def test_a_fit_that_cannot_be_done_says_why(folder, tmp_path, cli, options, message):
    status, _, error = cli("study", "fit", folder, "-o", tmp_path / "model.npz", *options)
    assert (status, message in error) == (2, True)


def test_it_says_so_when_no_take_is_left_for_suggestions(folder, learned_already):
    study = ms.Study(folder)
    assert "No take is left" in ms.learn_marking(study, ["lesson*"]).warnings[-1]
    assert not any("No take is left" in warning for warning in ms.learn_marking(study).warnings)


def test_it_says_so_when_it_has_nothing_to_suggest(folder, learned_already, monkeypatch):
    def nothing(*arguments):
        return SimpleNamespace(lane=ms.Lane(name="Learned"), warnings=[])

    monkeypatch.setattr("mocapsum_core.study.learning.suggest", nothing)
    assert "no suggestions" in ms.learn_marking(ms.Study(folder)).warnings[-1]
