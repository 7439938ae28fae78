"""What is taken from the lessons: which moments are known, and what each label becomes in a mirror."""

from dataclasses import replace

import numpy as np

import mocapsum_core as ms
from mocapsum_core.demo.dance import VOCABULARY
from mocapsum_core.learning.augmentation import Material, Variations
from mocapsum_core.learning.folds import FOLDS, NO_FOLD, assign_folds
from mocapsum_core.learning.mirroring import NO_MIRROR
from mocapsum_core.learning.training_set import training_set
from mocapsum_core.util.progress import silent
from support.dances import demo, rows_of
from support.gestures import gestures
from support.patterns import to_the_other_side
from support.studies import dance, write_take


def taught_by(*lessons, vocabulary=()):
    return training_set(lessons, "marks", vocabulary, silent)


def mirror_images(taught):
    labels = [category.label for category in taught.categories]
    images = zip(labels, taught.mirror_images, strict=True)
    return {label: None if image == NO_MIRROR else labels[image] for label, image in images}


def test_repetitions_that_were_not_reached_are_no_counter_examples_until_the_take_is_finished():
    take, marks = gestures("AAACCCAA")
    other_movement = slice(marks[3].index - 30, marks[5].index + 30)
    take.features[other_movement] += np.sin(np.arange(len(take))[other_movement, None] / 4 + np.arange(9))
    (known,) = taught_by(ms.Lesson(take, marks[:3])).known
    assert known[rows_of(marks)[[0, 1, 2, 4, 6, 7]]].tolist() == [True, True, True, True, False, False]
    (known,) = taught_by(ms.Lesson(take, marks[:3], finished=True)).known
    assert known.all()


def test_nothing_is_learned_about_a_suggestion_that_awaits_its_verdict():
    take, marks = gestures("AAAC")
    waiting = ms.Mark(marks[3].index, label="A")
    (known,) = taught_by(ms.Lesson(take, marks[:3], unreviewed=[waiting])).known
    assert not known[waiting.index]


def test_a_label_that_names_a_side_becomes_its_namesake_or_is_not_mirrored():
    dance = demo(20, 30)
    marks = [mark for mark in dance.key_poses.marks if mark.label in ("LLU", "RLU")]
    both = taught_by(ms.Lesson(dance.recording, marks), vocabulary=VOCABULARY)
    assert mirror_images(both) == {"LLU": "RLU", "RLU": "LLU"}
    left = [mark for mark in marks if mark.label == "LLU"]
    assert mirror_images(taught_by(ms.Lesson(dance.recording, left), vocabulary=VOCABULARY)) == {"LLU": None}


def test_labels_that_are_each_others_mirror_image_are_not_mirrored_whatever_their_names():
    dance = demo(14, 30)
    take, length = dance.recording, len(dance.recording)
    both_sides = replace(
        take, positions=np.concatenate([take.positions, to_the_other_side(take, slice(None))])
    )
    rows = rows_of(dance.key_poses.marks, "CL").tolist()
    there = [ms.Mark(row, label="there") for row in rows]
    back = [ms.Mark(length + row, label="back") for row in rows]
    assert mirror_images(taught_by(ms.Lesson(both_sides, there + back))) == {"there": None, "back": None}
    one_name = [ms.Mark(mark.index, label="cross") for mark in there + back]
    assert mirror_images(taught_by(ms.Lesson(both_sides, one_name))) == {"cross": "cross"}


def test_a_mirrored_stretch_teaches_the_other_sides_label(monkeypatch):
    dance = demo(14, 30)
    marks = [mark for mark in dance.key_poses.marks if mark.label in ("LLU", "RLU")]
    taught = taught_by(ms.Lesson(dance.recording, marks), vocabulary=VOCABULARY)
    batches = []
    for share in (0, 1):
        monkeypatch.setattr("mocapsum_core.learning.augmentation.MIRRORED", share)
        batches.append(Variations(Material(taught), np.ones(len(taught.lessons[0]), bool), [0]).batch())
    plain, mirrored = batches
    assert plain.answers[..., 1].max() > 0.9
    assert np.array_equal(mirrored.answers, plain.answers[..., [0, 2, 1]])
    assert np.array_equal(mirrored.values, taught.layout.mirror.of(plain.values.numpy()))


def test_a_copy_of_the_marks_a_frame_later_adds_nothing():
    take, marks = gestures("ABAB")
    copies = [ms.Mark(mark.index + 1, label=mark.label) for mark in marks]
    (lesson,) = taught_by(ms.Lesson(take, marks + copies)).lessons
    assert lesson.events.middle_samples.tolist() == rows_of(marks).tolist()


def test_marks_on_one_frame_each_have_examples_on_both_sides():
    take, (mark,) = gestures("A")
    taught = taught_by(ms.Lesson(take, [mark, ms.Mark(mark.index, label="B")]))
    examples = taught.familiarity.examples
    assert [abs(examples.places[examples.states == state].mean() - mark.index) < 2 for state in (0, 1)] == [
        True
    ] * 2
    assert (assign_folds(taught.lessons, 2)[0] == NO_FOLD).all()


def test_what_had_to_be_left_out_is_named_whatever_the_order_of_the_takes(tmp_path):
    marks = dance().key_poses.marks
    points = {"fewer": slice(19), "solo": slice(21), "couple": slice(None), "solo again": slice(21)}
    takes = {name: ms.load(write_take(tmp_path / f"{name}.npz", points=own)) for name, own in points.items()}
    taught = taught_by(*(ms.Lesson(take, marks, name=name) for name, take in takes.items()))
    assert list(taught.left_out) == ["couple"]
    assert taught.warnings == ["The model does without AnkleRight, FootRight, for want of them in fewer."]


def test_whole_takes_are_left_out_unless_no_other_has_their_labels():
    lessons = [ms.Lesson(*gestures(programme, seed)) for seed, programme in enumerate(("AA", "AA", "BBBB"))]
    first, second, alone = (set(folds.tolist()) for folds in assign_folds(taught_by(*lessons).lessons, 2))
    assert len(first) == len(second) == 1 and first != second
    assert alone == set(range(FOLDS))
