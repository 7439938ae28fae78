"""The figures that the default method proposes to the HHMM.

Takes are cut into stretches, which are grouped. What its group does not repeat is then cut again, into single
phrases or actions, and everything is grouped once more.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.clustering import ClusterTree, average_linkage, cut_tree, nested_linkage
from mocapsum_core.patterns.recurrence.descriptor import Descriptor
from mocapsum_core.patterns.recurrence.grouping import Graph, Links, distances_of, matched_across_takes
from mocapsum_core.patterns.recurrence.one_offs import with_one_offs_apart
from mocapsum_core.patterns.recurrence.segmentation import Stretch, segment
from mocapsum_core.patterns.recurrence.similarity import EXCLUSION_ZONE, STRIDE, Moments
from mocapsum_core.patterns.recurrence.take import DancedTake
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion
from mocapsum_core.util.threads import together

SAME_ACTION, SAME_FIGURE = 0.26, 0.33
"""The density of links between two stretches, as a share of that within them. The figures of one counted
dance share their steps, and so are more alike than different actions are."""


def propose_figures(takes: Sequence[DancedTake], descriptor: Descriptor, progress: Progress) -> ClusterTree:
    """A tree of the stretches of the takes."""
    speeds = [take.speed[::STRIDE] for take in takes]
    edges = np.cumsum([0, *map(len, speeds)])
    owners = np.repeat(np.arange(len(takes)), np.diff(edges))
    times = np.arange(len(owners)) + EXCLUSION_ZONE * owners
    moments = Moments(np.concatenate([take.views[:, ::STRIDE] for take in takes], 1, dtype=np.float32), times)

    def cut(progress: Progress) -> list[Stretch]:
        found = []
        for (take, stage), (start, stop) in zip(
            in_turn(takes, progress), pairwise(edges.tolist()), strict=True
        ):
            found += segment(moments, start, stop, take.metre(start), stage)
        return found

    stretches, links = together(cut, partial(Links, moments), portion(progress, 0, 0.6))
    either_way = None
    if not all(stretch.phrase for stretch in stretches):
        describing = in_turn(takes, portion(progress, 0.6, 0.65))
        undirected = [descriptor.undirected(take.values, STRIDE, stage) for take, stage in describing]
        either_way = Graph(Moments(np.concatenate(undirected)[None], times), portion(progress, 0.65, 0.75))

    groups = _groups(average_linkage(_distances(moments, stretches, links, either_way)), stretches)
    speed = np.concatenate(speeds)
    stretches = with_one_offs_apart(moments, stretches, groups, speed, portion(progress, 0.75, 0.95))
    distances = _distances(moments, stretches, links, either_way)
    merges = average_linkage(distances)
    groups = _groups(merges, stretches)
    stretches = links.with_settled_edges(stretches, groups)

    leaves = np.repeat(np.arange(len(stretches)), [stretch.length for stretch in stretches])
    if len(takes) > 1:
        matched = matched_across_takes(moments.views[0], groups[leaves], owners, portion(progress, 0.95, 1))
        merges = nested_linkage(distances, groups, matched[groups])
        groups = matched[groups]
    by_take = zip(np.split(leaves, edges[1:-1]), takes, strict=True)
    of_samples = tuple(np.repeat(own, STRIDE)[: len(take)] for own, take in by_take)
    return ClusterTree(of_samples, merges, min(int(groups.max()) + 1, MOST_PATTERNS))


def _distances(
    moments: Moments, stretches: Sequence[Stretch], links: Links, either_way: Graph | None
) -> Array:
    """Condensed. Without counts, a movement that turns round and goes on the other way is one action."""
    similarities = links.relative_density(stretches) * links.credibility(stretches)
    if either_way:
        actions = links.repeat_themselves(stretches) & [not stretch.phrase for stretch in stretches]
        successive = np.eye(len(stretches), k=1, dtype=bool) & np.outer(actions, actions)
        np.maximum(similarities, either_way.relative_density(stretches), out=similarities, where=successive)
    return distances_of(similarities, moments, stretches)


def _groups(merges: Array, stretches: Sequence[Stretch]) -> Array:
    is_counted = np.mean([stretch.phrase > 0 for stretch in stretches]) > 0.5
    least = SAME_FIGURE if is_counted else SAME_ACTION
    return cut_tree(merges, 1 + int((merges[:, 2] > 1 - least).sum()))
