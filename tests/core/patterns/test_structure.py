"""What the Structure panel is given."""

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from support.patterns import row_labels


@pytest.fixture(scope="module")
def take():
    return make_demo(30, 30, occlusion=False).recording


@pytest.fixture(scope="module", params=["auto", "steps", "isomap", "finer", "coarser", "classified"])
def found(request, take):
    name = request.param
    found = ms.discover(
        take,
        "isomap" if name in ("isomap", "coarser") else "auto",
        level="steps" if name == "steps" else None,
    )
    if name == "classified":
        return ms.classify(take, found.model)
    return found.regrouped(found.pattern_count + {"finer": 2, "coarser": -1}.get(name, 0))


def test_every_click_goes_to_a_moment_of_that_pattern_or_sub_state(found):
    structure, patterns, substates = found.structure, row_labels(found.segments), row_labels(found.substates)
    assert all(patterns[node.row] == node.label for node in structure.patterns)
    assert all(substates[node.row] == node.label for node in structure.substates if node.share)
    tree, path = structure.dendrogram, structure.trajectory
    assert [patterns[row] for row in tree.leaf_rows] == [
        structure.patterns[own].label for own in tree.leaf_patterns
    ]
    assert substates[path.rows].tolist() == [structure.substates[own].label for own in path.substates]
    assert path.points.shape == (len(path.rows), 3)


def test_the_cut_leaves_one_branch_a_pattern(found):
    tree = found.structure.dendrogram
    above = tree.links[:, 1, 1] > tree.cut
    assert above.sum() == found.pattern_count - 1
    assert (above == (np.array(tree.link_patterns) == -1)).all()


def test_transitions_are_probabilities(found):
    structure = found.structure
    totals = structure.substate_transitions.sum(1) + [node.exit for node in structure.substates]
    assert set(totals.round(9)) | set(structure.pattern_transitions.sum(1).round(9)) <= {0, 1}
    assert totals.mean() > 0.8
    assert sum(node.share for node in structure.patterns) == pytest.approx(1)


def test_a_mean_pose_is_a_whole_body_standing_where_its_moment_does(found, take):
    for node in filter(lambda node: node.share, found.structure.substates):
        assert np.linalg.norm(node.pose - take.positions[node.row], axis=1).mean() < 0.12
