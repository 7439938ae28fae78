"""Key poses keep their times: rebuilt in BVH, listed in a table, and told of where C3D loses them."""

from itertools import cycle, permutations

import numpy as np
import pandas as pd
import pytest

from mocapsum_core import load
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.recording import Recording
from support.annotated import couple, couple_without, marks_at
from support.capture_files import NAMES, bvh
from support.gltf_player import Player
from support.playing import played, strays, write_swaying


def test_a_bvh_of_key_poses_has_every_frame(tmp_path):
    motion, keys = write_swaying(tmp_path / "a.bvh"), [20, 70, 130, 200]
    take = load(tmp_path / "a.bvh")
    export(take, marks_at(*keys), tmp_path / "keys.bvh")
    copy = load(tmp_path / "keys.bvh")
    joints = [copy.point_names.index(name) for name in NAMES]
    assert (len(copy), copy.rate) == (len(take), take.rate)
    assert strays(copy.positions[:, joints], played(motion, keys)).max() < 1e-4
    export(take, marks_at(*keys), tmp_path / "part.bvh", start=50, stop=150)
    np.testing.assert_allclose(load(tmp_path / "part.bvh").positions, copy.positions[50:150], atol=1e-4)
    export(take, marks_at(70), tmp_path / "pose.bvh")
    np.testing.assert_allclose(load(tmp_path / "pose.bvh").positions, take.positions[[70]], atol=1e-4)


@pytest.mark.parametrize("orders", [list(permutations("XYZ")), ["ZXY", "Y", "XZ", "ZXZ", ""]])
def test_any_channels_play_as_the_animation_does(tmp_path, orders):
    orders = [order for order, _ in zip(cycle(orders), NAMES, strict=False)]
    motion = np.random.default_rng(0).uniform(-180, 180, (60, 3 + sum(map(len, orders))))
    (tmp_path / "a.bvh").write_text(bvh(motion, orders))
    take = load(tmp_path / "a.bvh", units="cm", up="y")
    for name in ("keys.bvh", "keys.glb"):
        export(take, marks_at(0, 25, 59), tmp_path / name)
    copy = load(tmp_path / "keys.bvh", units="cm", up="y")
    animated = Player(tmp_path / "keys.glb").positions(copy.point_names, np.arange(60) / 30)
    assert strays(copy.positions, animated).max() < 1e-4
    np.testing.assert_allclose(copy.positions[[0, 25, 59]], take.positions[[0, 25, 59]], atol=1e-4)


@pytest.mark.parametrize("column", [3, 4, 5])
def test_angles_go_on_through_whole_turns_about_any_axis(tmp_path, column):
    motion = np.zeros((1500, 3 + 3 * len(NAMES)))
    angles = 0.7 * np.arange(1500) + 0.05
    motion[:, column] = (angles + 180) % 360 - 180
    (tmp_path / "a.bvh").write_text(bvh(motion))
    export(load(tmp_path / "a.bvh"), marks_at(*range(0, 1500, 100), 1499), tmp_path / "keys.bvh")
    motion[:, column] = angles
    np.testing.assert_allclose(load(tmp_path / "keys.bvh").rigs[0].motion, motion, atol=0.01)


def test_a_table_of_positions_is_read_by_pandas_as_it_is(tmp_path):
    take = couple_without("Follower:WristLeft")
    lane = Lane(name="Mine", marks=[Mark(3, label="Σταυρωτό, βήμα"), Mark(300, label="=1+1")])
    export(take, lane, tmp_path / "poses.csv", format="key-poses")
    table = pd.read_csv(tmp_path / "poses.csv")
    assert list(table.columns[:5]) == ["frame", "index", "time_s", "label", f"{take.point_names[0]}_x"]
    assert table["label"].tolist() == ["Σταυρωτό, βήμα", "'=1+1"]
    assert table["time_s"].tolist() == [0.025, 2.5]
    np.testing.assert_allclose(table.iloc[:, 4:], take.positions[[3, 300]].reshape(2, -1), atol=1e-6)


def test_a_table_holds_features_and_declines_images(tmp_path):
    no_points = np.empty((2, 0, 3))
    take = Recording(25, no_points, features=np.array([[1.0, 2.0], [3.5, 4.0]]), feature_names=("a", "b"))
    export(take, marks_at(1), tmp_path / "a.tsv", format="key-poses")
    assert (tmp_path / "a.tsv").read_text() == "frame\tindex\ttime_s\tlabel\ta\tb\n1\t1\t0.04\tP1\t3.5\t4.0\n"
    pictures = Recording(25, no_points, images=np.ones((2, 4, 4)))
    with pytest.raises(MocapError, match="has images"):
        export(pictures, marks_at(1), tmp_path / "b.csv", format="key-poses")


def test_c3d_says_that_it_packs_its_poses_unless_that_was_asked_for(tmp_path):
    told = []
    export(couple(), marks_at(0, 300, 599), tmp_path / "a.c3d", warn=told.append)
    export(couple(), marks_at(0, 300, 599), tmp_path / "b.c3d", warn=told.append, packed=True)
    assert len(told) == 1 and "a.c3d plays its 3 poses in 0.025 s" in told[0]


def test_a_range_of_the_take_with_events(tmp_path):
    take = couple(first_frame=1)
    export(take, marks_at(50, 150, 450), tmp_path / "a.c3d", format="events", start=100, stop=400)
    copy = load(tmp_path / "a.c3d")
    assert (copy.first_frame, [(event.index, event.label) for event in copy.events]) == (101, [(50, "P150")])
    np.testing.assert_allclose(copy.positions, take.positions[100:400], atol=1e-5)
