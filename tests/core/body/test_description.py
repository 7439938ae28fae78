"""Up axis, units, dancers, props and bones, from names and from motion alone."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.body.description import describe
from mocapsum_core.body.heading import UP_AXES, upright_matrix
from mocapsum_core.body.marker_sets import best_set, joined_points, marker_sets, set_bones
from mocapsum_core.body.names import parse_names
from mocapsum_core.body.rigidity import connected_components
from support.capture_files import BONES, NAMES, walker

COUNT = len(NAMES)
ANONYMOUS = [f"M{number}" for number in range(2 * COUNT)]
FIRST, SECOND = tuple(range(COUNT)), tuple(range(COUNT, 2 * COUNT))


def couple(apart=1.5):
    return np.concatenate([walker(200), walker(200, seed=1, place=(0.5, 0.3 + apart))], axis=1)


def both_sides(names):
    return [name.replace("~", side) for name in names.split() for side in ("LR" if "~" in name else "-")]


@pytest.mark.parametrize("up", UP_AXES)
@pytest.mark.parametrize("names", [NAMES, ANONYMOUS[:COUNT]], ids=["named", "anonymous"])
@pytest.mark.parametrize(("scale", "units"), [(1, "m"), (100, "cm"), (1000, "mm")])
def test_up_axis_and_units(up, names, scale, units):
    found = describe(walker(100) @ upright_matrix(up) * scale, names)
    assert (found.up_axis, found.units) == (up, units)


def test_floor_work_does_not_turn_the_room():
    standing = walker(100)
    lying = standing[..., [2, 1, 0]] * [1, 1, -0.2] + [0, 0, 0.25]
    travelling = lying + np.linspace(0, 2, 100)[:, None, None] * [1, 0.5, 0]
    assert describe(np.concatenate([standing[:20], travelling]), NAMES).up_axis == "+Z"


@pytest.mark.parametrize(
    ("name", "side", "part"),
    [
        ("LeftForeArm", "left", "arms"),
        ("knee_right", "right", "legs"),
        ("R.Heel", "right", "legs"),
        ("Anna:LFHD", "left", "head"),
        ("lowerback", "centre", "torso"),
        ("Root", "centre", "torso"),
        ("L5", "centre", "torso"),
        ("RT1", "right", "legs"),
        ("LeftHandIndex2", "left", "detail"),
    ],
)
def test_what_a_name_says(name, side, part):
    (label,) = parse_names([name])
    assert (label.side, label.landmark.part) == (side, part)


PLUG_IN_GAIT = "~FHD ~BHD C7 T10 CLAV STRN ~SHO ~ELB ~WRA ~WRB ~FIN ~KNE ~ANK ~HEE ~TOE "
SUIT = "HeadTop HeadFront Chest Back~ Waist~Front Waist~Back ~ShoulderTop ~ElbowOut "
SUIT += "~WristOut ~WristIn ~HandOut ~KneeOut ~AnkleOut "


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("plug-in-gait", both_sides(PLUG_IN_GAIT + "~ASI ~PSI")),
        ("plug-in-gait", both_sides(PLUG_IN_GAIT + "~FWT ~BWT ~MT5")),
        ("motive", [f"Anna_{each}" for each in both_sides(SUIT + "BackTop HeadSide ~Heel ~ToeIn ~ToeOut")]),
        (
            "qualisys-animation",
            both_sides(SUIT + "SpineTop Head~ ~HeelBack ~ForefootIn ~ForefootOut ~ToeTip"),
        ),
        ("qualisys", both_sides("~_IAS ~_IPS SNJ SXS CV7 ~_FTC ~_FLE ~_FAL ~_FCC ~_FM1 ~_SAJ ~_HLE ~_RSP")),
        ("bvh-joints", both_sides("Hip Ab Chest Neck Head ~Shoulder ~UArm ~FArm ~Hand ~Thigh ~Shin ~Foot")),
        *((name, each.order) for name, each in marker_sets().items() if each.order),
    ],
)
def test_a_known_set_is_recognised_and_joins_all_its_points(name, points):
    labels = parse_names(points)
    assert best_set(labels).name == name
    bones = set_bones(marker_sets()[name], labels)
    face = {point for point, each in enumerate(points) if each.startswith("Face")}  # drawn as loose points
    assert joined_points(bones) == set(range(len(points))) - face
    assert len(connected_components(len(points), bones)) == 1 + len(face)


def test_limbs_are_inferred_in_spite_of_gaps_ghosts_and_swaps():
    random = np.random.default_rng(0)
    points = walker(600) + random.normal(0, 0.001, (600, COUNT, 3))
    points[random.random((600, COUNT)) < 0.02] += random.normal(0, 0.5, 3)
    points[random.random((600, COUNT)) < 0.15] = np.nan
    points[100:120, [6, 13]] = points[100:120, [13, 6]]
    bones = describe(points, ANONYMOUS[:COUNT]).body.bones
    found = {frozenset(NAMES[point] for point in bone) for bone in bones}
    assert {bone for bone in BONES if not bone & {"Hips", "Neck"}} <= found
    assert len(connected_components(COUNT, bones)) == 1
    assert len(found) <= len(BONES) + 3


@pytest.mark.parametrize(
    "names",
    [
        [f"{dancer}:{name}" for dancer in ("Anna", "Nikos") for name in NAMES],
        [f"Skeleton 00{dancer}_{name}" for dancer in "12" for name in NAMES],
        NAMES + [f"{name}-1" for name in NAMES],
        NAMES + NAMES,
        ANONYMOUS,
    ],
    ids=["prefixes", "tags", "suffixes", "repeats", "anonymous"],
)
@pytest.mark.parametrize("apart", [3, 0.7], ids=["apart", "hand in hand"])
def test_two_dancers_are_told_apart(names, apart):
    found = describe(couple(apart), names)
    assert [dancer.points for dancer in found.body.dancers] == [FIRST, SECOND]
    assert all((first < COUNT) == (second < COUNT) for first, second in found.body.bones)
    assert found.names[COUNT].startswith(f"{found.body.dancers[1].name}:")


def test_repeated_names_go_to_the_dancer_they_lie_with():
    points = couple()
    points[:, [6, COUNT + 6]] = points[:, [COUNT + 6, 6]]
    first, _ = describe(points, NAMES + NAMES).body.dancers
    assert set(first.points) == set(FIRST) - {6} | {COUNT + 6}


@pytest.mark.parametrize("prefix", ["", "Drum:"])
def test_props_and_stray_markers_are_not_the_dancer(prefix):
    corners = np.array([[0, 0, 0], [0.3, 0, 0], [0, 0.3, 0], [0, 0, 0.3]])
    drum = corners + np.linspace([2, 0, 0], [3, 1, 1], 100)[:, None]
    points = np.concatenate([walker(100), drum, walker(100, 3)[:, :2]], axis=1)
    body = describe(points, [*NAMES, *(f"{prefix}Rim{n}" for n in range(4)), "*22", "Unlabeled 7"]).body
    assert [dancer.points for dancer in body.dancers] == [FIRST]
    assert [prop.points for prop in body.props] == [SECOND[:4]]


def test_unlabelled_markers_are_the_dancer_when_there_is_nothing_else():
    assert describe(walker(), [f"*{number}" for number in FIRST]).body.dancers[0].points == FIRST


@pytest.mark.parametrize(
    ("name", "up", "dancers"),
    [
        ("markers/85_12.c3d", "+Z", 1),
        ("markers/ART-Human_2persons_integer.c3d", "+Z", 2),
        ("formats/c3d/ktk_kinematics_tennis_serve_2players.c3d", "+Z", 2),
        ("salsa/salsa10_a.bvh", "+Y", 1),
        ("dance/salsa_steps.csv", "+Y", 1),
    ],
)
def test_real_takes_with_and_without_their_names(shared_data, name, up, dancers):
    take = ms.load(shared_data / name)
    points = [point for dancer in take.body.dancers for point in dancer.points]
    anonymous = describe(take.positions[:, points], [f"M{point}" for point in points])
    assert (take.up_axis, len(take.body.dancers)) == (up, dancers)
    assert (anonymous.up_axis, len(anonymous.body.dancers)) == (up, dancers)
    assert [anonymous.units, len(anonymous.body.props)] == ["m", 0]


def test_marks_on_the_floor_are_props_but_a_planted_foot_is_not():
    points = walker(200)
    points -= points[:, [NAMES.index("LeftFoot")]] - [0, 0, 0.08]
    floor = np.broadcast_to([[1.0, 0, 0], [0, -1, 0]], (200, 2, 3))
    body = describe(np.concatenate([points, floor], axis=1), ANONYMOUS[: COUNT + 2]).body
    assert [subject.points for subject in body.dancers + body.props] == [FIRST, SECOND[:2]]
