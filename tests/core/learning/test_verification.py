from dataclasses import replace

import numpy as np

import mocapsum_core as ms
from mocapsum_core.demo.dance import VOCABULARY
from mocapsum_core.learning.calibration import fit_calibration
from mocapsum_core.learning.lessons import Events
from mocapsum_core.learning.predictor import Candidates
from mocapsum_core.learning.training_set import training_set
from mocapsum_core.learning.verification import CERTAIN, fit_prototypes
from mocapsum_core.util.progress import silent
from support.dances import demo
from support.patterns import to_the_other_side


def test_marks_are_verified_where_they_show_their_labels_movement_or_its_mirror_image():
    dance, other = demo(30, 30), demo(30, 30, seed=3)
    mirrored = replace(other.recording, positions=to_the_other_side(other.recording, slice(None)))
    takes = [(dance.recording, dance), (other.recording, other), (mirrored, other)]
    taught = training_set(
        [ms.Lesson(take, of.key_poses.marks) for take, of in takes], "marks", VOCABULARY, silent
    )
    first, same_side, other_side = taught.lessons
    numbers = {category.label: number for number, category in enumerate(taught.categories)}
    prototypes = fit_prototypes([first], [first.events], taught.layout, np.arange(len(numbers)))

    def likeness(lesson, at, called):
        marks = lesson.events.only(lesson.events.categories == numbers[at])
        marks = marks._replace(categories=np.full_like(marks.categories, numbers[called]))
        return prototypes.likeness(taught.layout, lesson.values, marks, np.zeros(len(marks.starts)))[0]

    assert likeness(same_side, "CL", "CL") == likeness(other_side, "CL", "CL") == CERTAIN
    assert likeness(same_side, "AH", "CL") < -1


def candidates(evidence, likeness=CERTAIN):
    zeros = np.zeros(len(evidence))
    events = Events(zeros.astype(int), zeros, zeros)
    return Candidates(events, np.c_[evidence, evidence], zeros, zeros + likeness)


def test_confidences_follow_how_often_the_trials_were_right():
    random = np.random.default_rng(0)
    evidence = random.uniform(-4, 6, 4000)
    chance = 1 / (1 + np.exp(1.5 - 0.6 * evidence))
    right = random.random(len(chance)) < chance
    takes = np.arange(len(right))
    fitted = fit_calibration("marks", 1, candidates(evidence), right, takes, takes >= 0)
    assert np.abs(fitted.confidences(candidates(evidence)) - chance).max() < 0.04
    assert fitted.confidences(candidates(evidence, likeness=-2)).max() < 0.05
