import numpy as np
import pytest

from mocapsum_core.figures.colours import dancer_colour, side_colour
from mocapsum_core.figures.mannequin import Mannequins
from mocapsum_core.figures.pose import PoseArtist, View
from mocapsum_core.recording import Recording
from support.annotated import couple

LEADER = View("Leader", turn=0)


def lines(take, index, view=LEADER):
    return np.array([stroke[:5] for stroke in PoseArtist(take, view).strokes(index)])


def mean_x(strokes, colour):
    return np.mean([stroke.x1 for stroke in strokes if stroke.colour == colour])


def test_every_pose_fits_its_box():
    artist = PoseArtist(couple())
    for aspect in (0.4, artist.aspect):
        artist.aspect = aspect
        for x1, y1, x2, y2, *_ in (stroke for row in range(0, 600, 40) for stroke in artist.strokes(row)):
            assert 0 < min(x1, x2) <= max(x1, x2) < aspect
            assert 0 < min(y1, y2) <= max(y1, y2) < 1


@pytest.mark.parametrize("behind", [False, True])
def test_the_left_side_is_on_the_right_from_the_front(behind):
    strokes = PoseArtist(couple(), View("Leader", behind=behind, turn=0)).strokes(0)
    left, right = (mean_x(strokes, side_colour(dancer_colour(0), side)) for side in ("left", "right"))
    assert (left > right) != behind


def test_one_dancer_keeps_their_colour():
    colours = {stroke.colour for stroke in PoseArtist(couple(), View("Follower")).strokes(0)}
    assert dancer_colour(1) in colours
    assert dancer_colour(0) not in colours


def test_the_up_axis_does_not_change_the_picture():
    lying = couple(positions=couple().positions[..., [1, 2, 0]], up_axis="+Y")
    np.testing.assert_allclose(lines(lying, 100), lines(couple(), 100), atol=1e-4)


def test_a_following_camera_undoes_a_turn_and_a_fixed_one_shows_it():
    positions = couple().positions.copy()
    positions[101] = positions[100] @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    take, fixed = couple(positions=positions), View("Leader", follow=False)
    np.testing.assert_allclose(lines(take, 101), lines(take, 100), atol=5e-3)
    assert np.abs(lines(take, 101, fixed) - lines(take, 100, fixed)).max() > 0.1


def test_a_jump_leaves_the_floor():
    positions = couple().positions.copy()
    positions[90:110, :, 2] += 0.1
    assert lines(couple(positions=positions), 100)[:, 1].min() < lines(couple(), 100)[:, 1].min() - 0.03


def test_gaps_and_rows_outside_the_take():
    positions = couple().positions.copy()
    positions[5, :8], positions[6] = np.nan, np.nan
    take = couple(positions=positions)
    assert 0 < len(lines(take, 5)) < len(lines(take, 4))
    assert np.isfinite(lines(take, 5)).all()
    assert [PoseArtist(take).strokes(row) for row in (-1, 6, 600)] == [[], [], []]


def test_points_without_a_body_are_dots():
    strokes = PoseArtist(Recording(120, couple().positions[:, :5])).strokes(0)
    assert strokes
    assert all(stroke[:2] == stroke[2:4] for stroke in strokes)


def test_the_trunk_is_narrower_from_the_side():
    def widest(turn):
        strokes = PoseArtist(couple(), View("Leader", turn=turn)).strokes(0)
        return max(stroke.width for stroke in strokes if stroke.colour == dancer_colour(0))

    assert widest(90) < 0.8 * widest(0)


def test_a_mannequin_grows_with_its_dancer():
    take = couple()
    small, large = (Mannequins(take.body, take.body.dancers, take.positions[::10] * size) for size in (1, 2))
    assert large.radii == pytest.approx(2 * small.radii)
    assert [capsule.kind for capsule in small.capsules].count("head") == 2


def test_a_dancer_who_is_captured_only_briefly_is_drawn():
    positions = np.full_like(couple().positions, np.nan)
    positions[302] = couple().positions[302]
    assert len(lines(couple(positions=positions), 302)) > 0.8 * len(lines(couple(), 302))


def test_partners_change_sides_from_picture_to_picture_only_when_they_really_do():
    take = couple()
    positions = np.repeat(take.positions[:1], 600, axis=0)
    half_turn = (-1, -1, 1)
    for dancer in take.body.dancers:  # each turns on the spot
        own = positions[200:400, dancer.points]
        centre = own.mean(axis=1, keepdims=True) * (1, 1, 0)
        positions[200:400, dancer.points] = (own - centre) * half_turn + centre
    positions[400:] *= half_turn  # they have gone round each other
    artist = PoseArtist(couple(positions=positions))
    leader_is_left = [
        mean_x(strokes, dancer_colour(0)) < mean_x(strokes, dancer_colour(1))
        for strokes in map(artist.strokes, (0, 300, 500))
    ]
    assert leader_is_left[0] == leader_is_left[1] != leader_is_left[2]
