"""Annotate two generated takes, learn, review the third and learn again, all by keys in the real window.

`pytest -s` prints the key presses, which the manual gives.
"""

import numpy as np

from mocapsum_app.views.storyboard.cards import is_example
from mocapsum_core.demo.dance import VOCABULARY, make_demo
from mocapsum_core.project.model import LEARNED
from support.studies import saved_project

RATE, SECONDS = 30, 30
"""In takes of 20 s every suggestion is right, and rejecting would go untried."""
TOLERANCE = 3
"""Rows: a tenth of a second."""
KEYS = {label.code: label.key for label in VOCABULARY[:6]}
"""The six steps of the Sirtos are marked. The dance's other figure is not, so a suggestion there is wrong."""
RIGHT_IN_A_ROW = 5
"""After this many of the least sure were right, the reviewer accepts the rest."""


def write_dance(path, seed):
    """Returns the synthetic truth: by row, the key of the step there."""
    demo = make_demo(SECONDS, RATE, seed, occlusion=False)
    take = demo.recording
    np.savez(path, positions=take.positions, names=take.point_names, rate=RATE, up_axis="+Z")
    return {mark.index: KEYS[mark.label] for mark in demo.key_poses.marks if mark.label in KEYS}


def keys_to_mark(truth, playhead):
    """Step to each pose by seconds and then by frames, with no slip, and press its label."""
    keys = []
    for row, label in truth.items():
        while distance := row - playhead:
            arrow, step = ("Right", 1) if distance > 0 else ("Left", -1)
            is_far = abs(distance) > RATE / 2
            keys.append(f"Shift+{arrow}" if is_far else arrow)
            playhead += step * RATE if is_far else step
        keys.append(label)
    return keys


def mark_by_hand(desk, truth):
    desk.press(*keys_to_mark(truth, desk.playback.index))


def is_right(mark, truth):
    return any(abs(mark.index - row) <= TOLERANCE and mark.label == key for row, key in truth.items())


def missed(marks, truth):
    return {row: key for row, key in truth.items() if not any(is_right(mark, {row: key}) for mark in marks)}


def review(desk, truth):
    streak = 0
    while desk.window.groups.reviewing.active:
        if streak == RIGHT_IN_A_ROW:
            desk.press("Shift+A")
        elif is_right(desk.session.selection.items[0], truth):
            desk.press("A")
            streak += 1
        else:
            desk.press("X")
            streak = 0


def learn(desk):
    desk.press("Ctrl+Shift+L")
    desk.settle()
    return desk.report()


def next_take(desk):
    desk.press("Ctrl+PgDown")
    desk.settle()


def learned_lanes(path):
    return [lane for lane in saved_project(path).lanes if lane.method == LEARNED]


def test_reviewing_what_was_learned_takes_far_fewer_keys_than_marking(empty_desk, tmp_path, request):
    folder = tmp_path / "study"
    folder.mkdir()
    paths = [folder / f"take {number}.npz" for number in (1, 2, 3, 4)]
    truths = [write_dance(path, seed) for seed, path in enumerate(paths)]
    desk = empty_desk.open(folder)
    for truth in truths[:2]:
        mark_by_hand(desk, truth)
        assert desk.rows() == list(truth)
        next_take(desk)
    by_hand = len(keys_to_mark(truths[2], desk.playback.index))

    desk.do("least_sure_first")
    desk.presses = 0
    report = learn(desk)
    lane = desk.session.selection.lane
    assert (desk.session.recording.name, lane.method) == ("take 3.npz", LEARNED)
    example = desk.window.workspace.strip.items[0]
    assert (is_example(example), example.file in paths[:2]) == (True, True)
    suggested = lane.standing()
    desk.press_in(report, "Return")
    desk.activate()
    assert desk.session.selection.items[0].confidence == min(mark.confidence for mark in suggested)
    review(desk, truths[2])
    to_add = missed(desk.lane("My marks").marks, truths[2])
    mark_by_hand(desk, to_add)
    reviewed = desk.lane("My marks").marks
    wrong = [mark for mark in reviewed if not is_right(mark, truths[2])]
    rejected = sum(mark.verdict == "rejected" for mark in desk.lane(lane.name).marks)
    print(
        f"\n{len(truths[2])} poses: {by_hand} keys by hand, and {desk.presses} to learn and review "
        f"{len(suggested)} suggestions and add {len(to_add)}; {rejected} were rejected, "
        f"and {len(wrong)} wrong ones were accepted unseen."
    )
    assert len(wrong) <= 1
    assert desk.presses < by_hand / 4

    (first_for_fourth,) = learned_lanes(paths[3])
    verdicts = [mark for mark in desk.lane(lane.name).marks if mark.verdict]
    request.getfixturevalue("short_learning")
    learn(desk)
    assert desk.lane("My marks").marks == reviewed
    assert [mark for mark in desk.lane(lane.name).marks if mark.verdict] == verdicts
    (again,) = learned_lanes(paths[3])
    assert again.marks != first_for_fourth.marks
    assert len(missed(again.standing(), truths[3])) <= len(truths[3]) / 10
    assert not learned_lanes(paths[0])
