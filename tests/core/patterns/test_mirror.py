"""The description of a movement to the other side."""

import numpy as np

from mocapsum_core.demo.dance import make_demo
from mocapsum_core.features.mirror import mirror_of_points
from mocapsum_core.patterns.layout import common_layout
from mocapsum_core.patterns.recurrence.descriptor import fit_descriptor
from mocapsum_core.patterns.signals import dancing_parts, read_motion
from mocapsum_core.project.settings import Corrections


def test_points_that_share_a_name_pair_off_so_that_mirroring_twice_changes_nothing():
    mirror = mirror_of_points(["Head", "LeftHand", "LeftHand", "RightHand", "RightHand", "RightBack"])
    pose = np.arange(18.0)
    assert mirror.of(pose).reshape(6, 3)[:, 0].tolist() == [0, 9, 12, 3, 6, 15]
    assert mirror.of(mirror.of(pose)).tolist() == pose.tolist()
    assert mirror_of_points(["Head", "LeftHand"]) is None


def test_mirroring_the_description_equals_describing_the_mirror_image():
    take = make_demo(6, 30).recording
    _, parts = dancing_parts(read_motion(take, Corrections()))
    layout, (values,) = common_layout([take], [parts])
    descriptor = fit_descriptor(layout, [values], "actions")
    plain, mirrored = descriptor.encode_sides(values, layout.mirror)
    np.testing.assert_allclose(plain, descriptor.encode(values), atol=1e-3)
    np.testing.assert_allclose(mirrored, descriptor.encode(layout.mirror.of(values)), atol=1e-3)
    assert np.abs(mirrored - plain).max() > 0.1
