"""What a model learns of generated gestures and dances."""

from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import VOCABULARY
from support.dances import SIX_STEPS, demo, turned
from support.gestures import gestures, labelled_f1, lessons, model_of_a_and_b
from support.patterns import angle_take, flattened


def test_the_marks_are_found_in_another_performers_take_at_any_rate():
    for rate in (15, 30, 100):
        take, truth = gestures("BAABABBA", seed=10, rate=rate)
        found = ms.classify(take, model_of_a_and_b())
        assert labelled_f1(truth, found.marks, rate // 10) == 1
        assert min(mark.confidence for mark in found.marks) > 0.7
        assert (found.segments, found.warnings) == ([], [])


def test_without_training_nothing_is_found(monkeypatch):
    monkeypatch.setattr("mocapsum_core.learning.training.LEARNING_RATE", 0)
    monkeypatch.setattr("mocapsum_core.learning.training._step_count", lambda taught: 4)
    take, truth = gestures("BAABABBA", seed=10)
    model = ms.learn(lessons())
    assert labelled_f1(truth, ms.classify(take, model).marks) < 0.3
    assert model.quality.total.right < model.quality.total.tried / 3


def test_a_gesture_that_it_never_saw_gets_no_mark():
    take, truth = gestures("ACBDAEB", seed=11)
    known = [mark for mark in truth if mark.label in "AB"]
    assert labelled_f1(known, ms.classify(take, model_of_a_and_b()).marks) == 1
    nothing = ms.classify(gestures("CDEC", seed=12)[0], model_of_a_and_b())
    assert nothing.marks == []
    assert "None of the marks" in nothing.warnings[0]


def test_it_says_label_by_label_how_it_did_on_takes_left_out():
    quality = model_of_a_and_b().quality
    scores, reliability = (table.records() for table in quality.tables())
    assert [(row["Label"], row["Taught"], row["Tried"]) for row in scores] == [
        ("A", 12, 12),
        ("B", 12, 12),
        ("All", 24, 24),
    ]
    assert scores[-1]["F1"] > 0.9
    assert reliability[-1]["Share right"] == pytest.approx(reliability[-1]["Mean confidence"], abs=0.1)
    assert "only one take" not in quality.verdict


def test_labels_given_at_random_are_reported_as_unreliable():
    random = np.random.default_rng(0)
    noise = []
    for seed in range(4):
        take, marks = gestures("A" * 10, seed)
        noise.append(
            ms.Lesson(take, [ms.Mark(mark.index, label=random.choice(list("xyz")).item()) for mark in marks])
        )
    model = ms.learn(noise)
    assert model.quality.total.right < 0.6 * model.quality.total.tried
    confidences = [mark.confidence for mark in ms.classify(gestures("A" * 10, 9)[0], model).to_lane().marks]
    assert np.median(confidences) < 0.5


def test_one_partly_marked_dance_teaches_a_larger_couple_who_face_another_way(short_learning):
    taught, other = demo(40, 30), demo(30, 60, seed=5)
    first_rounds = [mark for mark in taught.key_poses.marks if mark.label in SIX_STEPS][:18]
    model = ms.learn([ms.Lesson(taught.recording, first_rounds)], vocabulary=VOCABULARY)
    take = turned(replace(other.recording, positions=1.2 * other.recording.positions), 2.0)
    truth = [mark for mark in other.key_poses.marks if mark.label in SIX_STEPS]
    assert labelled_f1(truth, ms.classify(take, model).marks, 6) > 0.9
    assert "only one take" in model.quality.verdict


def test_rejected_suggestions_are_not_made_again(short_learning):
    """C is A with a twitch. Past the last mark, only a verdict can tell that it is not an unmarked A."""

    def with_lookalikes(programme, seed):
        take, marks = gestures(programme.replace("C", "A"), seed)
        lookalikes = [mark for mark, letter in zip(marks, programme, strict=True) if letter == "C"]
        features = take.features.copy()
        for mark in lookalikes:
            features[:, 0] += 0.8 * np.exp(-0.5 * ((np.arange(len(take)) - mark.index) / 10) ** 2)
        return (
            replace(take, features=features),
            [mark for mark in marks if mark not in lookalikes],
            lookalikes,
        )

    take, marks, lookalikes = with_lookalikes("AAAAAACCCCCC", 0)
    other, truth, _ = with_lookalikes("ACCACA", 1)
    untold = ms.learn([ms.Lesson(take, marks)])
    told = ms.learn([ms.Lesson(take, marks, rejected=lookalikes)])
    assert len(ms.classify(other, untold).marks) > len(truth)
    assert labelled_f1(truth, ms.classify(other, told).marks) == 1


def test_segments_are_learned_and_what_is_none_of_them_gets_none(short_learning):
    model = ms.learn(
        [ms.Lesson(*angle_take(programme, 4, seed=seed)) for seed, programme in enumerate(("ABC", "CAB"))]
    )
    take, truth = angle_take("BZAC", 5, seed=7)
    found = ms.classify(take, model)
    assert (model.kind, found.marks) == ("segments", [])
    assert [segment.label for segment in found.segments] == ["B", "A", "C"]
    edges = [(segment.start, segment.stop) for segment in truth if segment.label != "Z"]
    assert np.abs(np.subtract([(each.start, each.stop) for each in found.segments], edges)).max() <= 20


def test_the_same_seed_gives_the_same_model(brief_learning, tmp_path, monkeypatch):
    def arrays(seed, cores):
        monkeypatch.setattr("os.cpu_count", lambda: cores)
        ms.learn(lessons(), seed=seed).save(tmp_path / "model.npz", force=True)
        with np.load(tmp_path / "model.npz") as archive:
            return [
                archive[name].tobytes() for name in archive.files if name.startswith(("network", "calib"))
            ]

    assert arrays(1, cores=1) == arrays(1, cores=4) != arrays(2, cores=4)


def test_progress_rises_and_learning_can_be_cancelled():
    shares = []

    def cancel_in_training(share, stage):
        shares.append(share)
        if stage == "Learning" and share > 0.12:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.learn(lessons(), progress=cancel_in_training)
    assert np.diff(shares).min() > -1e-9


def test_a_take_that_lacks_the_models_points_is_refused_with_their_names(brief_learning):
    dance = demo(10, 30)
    take = dance.recording
    model = ms.learn([ms.Lesson(take, dance.key_poses.marks)])
    renamed = tuple(name.replace("Leader:HandLeft", "Leader:Fan") for name in take.point_names)
    with pytest.raises(ms.MocapError, match=r"lacks 1 of .*Leader:HandLeft"):
        ms.classify(replace(take, point_names=renamed), model)
    with pytest.raises(ms.MocapError, match="2D keypoints"):
        ms.classify(flattened(take), model)


def test_a_lesson_of_another_kind_of_capture_is_left_out_by_name(brief_learning):
    dance = demo(10, 30)
    model = ms.learn([ms.Lesson(dance.recording, dance.key_poses.marks, name="odd"), *lessons()])
    assert (model.labels, list(model.left_out)) == (("A", "B"), ["odd"])


def test_a_single_mark_and_a_finished_take_without_any_are_enough(brief_learning):
    take, marks = gestures("A")
    model = ms.learn([ms.Lesson(take, marks), ms.Lesson(gestures("CD")[0], [], finished=True)])
    assert "not measured" in model.quality.verdict


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([], "no marks or segments"),
        ([ms.Mark(10), ms.Segment(20, 30)], "either marks or segments"),
        ([ms.Segment(0, 90), ms.Segment(5, 20)], "segments overlap"),
        ([ms.Mark(10**6)], "where a dancer was captured"),
        ([ms.Mark(row, label=str(row)) for row in range(101)], "101 different labels"),
    ],
)
def test_what_cannot_be_learned_is_refused(items, message):
    with pytest.raises(ms.MocapError, match=message):
        ms.learn([ms.Lesson(gestures("AB")[0], items)])
