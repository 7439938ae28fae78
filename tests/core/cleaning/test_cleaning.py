from dataclasses import replace

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.cleaning.damage import Damage, damaged
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.project.settings import Corrections, Ignored, Swap
from mocapsum_core.util.arrays import Span
from support.marker_takes import column, couple, edited, feature_take, image_take, swapped

HAND, OTHER_HAND = "Leader:HandLeft", "Leader:HandRight"


@pytest.fixture
def take():
    return couple()


def errors(cleaned, take):
    return np.linalg.norm(cleaned.positions - take.positions, axis=2)


def partner(take, joint):
    return f"{take.body.dancers[1].name}:{joint}"


def setting(place, value):
    return lambda positions: positions.__setitem__(place, value)


def test_a_clean_take_is_left_alone_and_shared_read_only(take):
    cleaned = clean(take)
    assert np.array_equal(cleaned.positions, take.positions)
    assert cleaned.usable.all() and not cleaned.altered.any()
    assert clean(replace(take)) is cleaned
    assert not cleaned.positions.flags.writeable and take.positions is not cleaned.positions


@pytest.mark.parametrize("rows", [(200, 201), (200, 215), (100, 400), (360, 720), (0, 200), (120, 720)])
@pytest.mark.parametrize("between_dancers", [False, True])
def test_swaps_are_undone_however_long(take, rows, between_dancers):
    other = partner(take, "ElbowRight") if between_dancers else OTHER_HAND
    cleaned = clean(swapped(take, [HAND], [other], *rows))
    assert errors(cleaned, take).max() == 0
    assert cleaned.swaps == (Span(*rows, (column(take, HAND), column(take, other))),)
    assert cleaned.altered.sum() == 2 * (rows[1] - rows[0])


def test_a_swap_that_starts_inside_a_gap_is_found_by_bone_lengths(take):
    other = partner(take, "KneeLeft")
    hidden = np.s_[490:510, [column(take, HAND), column(take, other)]]
    cleaned = clean(edited(swapped(take, [HAND], [other], 500, 720), setting(hidden, np.nan)))
    assert errors(cleaned, take).max() < 0.03


@pytest.mark.parametrize("rows", [(300, 310), (400, 720)])
def test_whole_limbs_and_whole_dancers_swap_back(take, rows):
    left, right = (
        [f"Leader:{joint}{side}" for joint in ("Knee", "Ankle", "Foot")] for side in ("Left", "Right")
    )
    assert errors(clean(swapped(take, left, right, *rows)), take).max() == 0
    first, second = ([take.point_names[point] for point in dancer.points] for dancer in take.body.dancers)
    assert errors(clean(swapped(take, first, second, *rows)), take).max() == 0


@pytest.mark.parametrize("length", [1, 3, 20, 100])
def test_ghosts_are_dropped_without_spoiling_the_frame(take, length):
    point = column(take, HAND)
    cleaned = clean(edited(take, setting(np.s_[300 : 300 + length, point], (3.0, -2.0, 0.1))))
    assert cleaned.ghosts == (Span(300, 300 + length, (point,)),)
    assert errors(cleaned, take).max() < 0.05
    assert cleaned.usable.all()


def test_a_marker_that_sticks_and_snaps_back_is_dropped(take):
    point = column(take, "Leader:SpineMid")
    stuck = edited(take, setting(np.s_[30:130, point], take.positions[30, point]))
    assert errors(stuck, take).max() > 0.25
    assert errors(clean(stuck), take).max() < 0.06


@pytest.mark.parametrize(("share", "flagged"), [(0.15, []), (0.3, [250, 251, 252])])
def test_a_frame_is_corrupted_when_over_a_fifth_of_its_joints_jump(take, share, flagged):
    random = np.random.default_rng(0)
    points = random.choice(take.positions.shape[1], int(share * take.positions.shape[1]), replace=False)
    thrown = take.positions[250:253, points] + random.choice([-0.4, 0.4], (3, len(points), 3))
    cleaned = clean(edited(take, setting(np.s_[250:253, points], thrown)))
    assert np.flatnonzero(cleaned.corrupted).tolist() == np.flatnonzero(~cleaned.usable).tolist() == flagged


@pytest.mark.parametrize(("scale", "rate"), [(0.01, 60), (100, 60), (1, 30), (1, 240)])
def test_units_and_rate_do_not_matter(scale, rate):
    source = couple(8, rate)
    take = replace(source, positions=source.positions * scale)
    cleaned = clean(edited(take, setting(np.s_[100, ::2], take.positions[100, ::2] + 0.5 * scale)))
    assert np.flatnonzero(cleaned.corrupted).tolist() == [100]


@pytest.mark.parametrize("blend", [1, 5])
def test_an_opening_rest_pose_and_its_blend_are_not_usable(take, blend):
    rest = take.positions[0] * (0.3, 1.5, 1) + (1, 1, 0)
    weights = np.linspace(1, 0, blend + 1)[:-1, None, None]
    cleaned = clean(
        edited(take, setting(np.s_[:blend], weights * rest + (1 - weights) * take.positions[:blend]))
    )
    assert not cleaned.usable[:blend].any() and cleaned.usable[blend + 1 :].all()
    assert (cleaned.positions[:blend] == take.positions[cleaned.usable.argmax()]).all()


def test_frames_with_most_of_a_dancer_missing_are_not_usable_unless_the_dancer_has_left(take):
    second = list(take.body.dancers[1].points)
    brief = clean(edited(take, setting(np.s_[100:120, second], np.nan)))
    assert np.flatnonzero(~brief.usable).tolist() == list(range(100, 120))
    gone = clean(edited(take, setting(np.s_[400:, second], np.nan)))
    assert gone.usable.all() and np.isfinite(gone.positions).all()


def test_gaps_are_filled_far_better_than_by_straight_lines(take):
    holed = damaged(take, 1, Damage(swaps=0, ghosts=0, bursts=0))
    missing = np.isnan(holed.positions[..., 0])
    ours, straight = (errors(clean(holed, mend=mend), take)[missing] for mend in (True, False))
    assert np.sqrt(np.mean(ours**2)) < 0.3 * np.sqrt(np.mean(straight**2))
    assert sum(gap.stop - gap.start for gap in clean(holed).gaps) == missing.sum()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("labelled", [True, False])
def test_simulated_damage_is_mended_with_or_without_subjects(take, seed, labelled):
    worse = damaged(take, seed)
    cleaned = clean(worse if labelled else replace(worse, body=Body()))
    assert np.nanmax(errors(worse, take)) > 0.5
    assert np.sqrt(np.mean(errors(cleaned, take) ** 2)) < 0.005


def test_the_user_overrules_detection(take):
    point = column(take, HAND)
    worse = edited(swapped(take, [HAND], [OTHER_HAND], 100, 120), setting(np.s_[300, ::2], 2.0))
    trusted = clean(worse, Corrections(trusted=((90, 130), (295, 305))))
    assert np.array_equal(trusted.positions, worse.positions) and trusted.usable.all()

    by_hand = clean(take, Corrections(swaps=(Swap(HAND, OTHER_HAND, 100, 120),)))
    assert np.array_equal(by_hand.positions[:200], worse.positions[:200])

    nudged = edited(take, setting(np.s_[500:520, point, 0], take.positions[500:520, point, 0] + 0.004))
    ignored = clean(nudged, Corrections(ignored=(Ignored(HAND, 500, 520), Ignored("gone since", -5, 9999))))
    assert ignored.gaps == (Span(500, 520, (point,)),) and ignored.altered.sum() == 20

    ranged = clean(take, Corrections(analysed=(-10, 50), corrupted=((10, 20),)))
    assert np.flatnonzero(ranged.usable).tolist() == [*range(10), *range(20, 50)]
    assert ranged.positions is clean(take).positions


def test_a_marker_swapped_by_hand_with_an_unlabelled_one_takes_its_path(take):
    hand = column(take, HAND)
    with_stray = np.concatenate([take.positions, np.full((len(take), 1, 3), 3, np.float32)], axis=1)
    body = replace(take.body, sides=(*take.body.sides, "centre"), parts=(*take.body.parts, "unknown"))
    true = replace(take, positions=with_stray, point_names=(*take.point_names, "*1"), body=body)
    wrong = swapped(true, [HAND], ["*1"], 100, 300)
    cleaned = clean(wrong, Corrections(swaps=(Swap(HAND, "*1", 100, 300),)))
    assert np.array_equal(cleaned.positions, true.positions)
    assert not cleaned.gaps and cleaned.altered[100:300, hand].all()


def test_simulated_swaps_leave_a_prop_alone_where_the_dancer_is_hidden(take):
    prop, dancer = take.body.dancers
    hidden = edited(take, setting(np.s_[:, dancer.points[-5:]], np.nan))
    hidden = replace(hidden, body=replace(take.body, dancers=(dancer,), props=(prop,)))
    worse = damaged(hidden, damage=Damage(swaps=5, noise_m=0))
    assert np.array_equal(worse.positions[:, prop.points], take.positions[:, prop.points])


def test_props_stay_as_they_are_and_a_point_never_seen_is_left_out(take):
    first, second = take.body.dancers
    holed = edited(take, setting(np.s_[:, [3, second.points[0]]], np.nan))
    cleaned = clean(replace(holed, body=replace(take.body, dancers=(first,), props=(second,))))
    assert 3 not in cleaned.dancers[first.name] and np.isfinite(cleaned.positions[:, first.points]).all()
    assert np.array_equal(
        cleaned.positions[:, second.points], holed.positions[:, second.points], equal_nan=True
    )


@pytest.mark.parametrize("frames", [1, 2, 3, 9, 40])
@pytest.mark.parametrize("points", [1, 2, 5])
def test_tiny_takes(take, frames, points):
    positions = take.positions[:frames, :points].copy()
    positions[1 : frames // 2, 0] = np.inf
    cleaned = clean(ms.Recording(60, positions, body=Body((Subject("", tuple(range(points))),))))
    assert np.isfinite(cleaned.positions).all() and cleaned.usable[0]


def test_a_take_with_nothing_in_it_is_refused(take):
    with pytest.raises(ms.MocapError, match="ever seen"):
        clean(edited(take, setting(np.s_[:], np.nan)))


def test_features_are_filled_and_images_shrunk():
    values = np.outer(np.arange(10.0), [1, 2, 3])
    holed = values.copy()
    holed[4], holed[7, 0] = np.nan, np.nan
    cleaned = clean(feature_take(holed))
    assert np.allclose(cleaned.values, values) and np.flatnonzero(~cleaned.usable).tolist() == [4]
    assert clean(image_take()).values.shape == (150, 24 * 24)


@pytest.mark.parametrize("name", ["markers/85_12.c3d", "markers/135_02.c3d", "gestures/P2_1_8_p03.trc"])
def test_fast_or_noisy_real_motion_is_left_alone(shared_data, name):
    take = ms.load(shared_data / name)
    cleaned = clean(take)
    assert not cleaned.swaps and not cleaned.corrupted.any()
    assert cleaned.altered[np.isfinite(take.positions[..., 0])].mean() < 0.002


def test_a_real_t_pose_is_not_usable(shared_data):
    usable = clean(ms.load(shared_data / "salsa/salsa01_a.bvh")).usable
    assert not usable[:5].any() and usable[10:].all()
