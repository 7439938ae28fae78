"""Telling dancers from each other and from props: by name where possible, and else by motion."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.geometry import centres, diameters, usual_extent
from mocapsum_core.body.names import ParsedName, parse_names
from mocapsum_core.body.rigidity import Rigidity, connected_components, spanning_bones
from mocapsum_core.util.arrays import Array, nan_median, nan_quantiles

Groups = dict[str, list[int]]

_FEWEST_POINTS = 6
"""Points that can be a dancer of their own."""
_TAGGED = (
    re.compile(r"(?P<tag>.+?)[_. -](?P<name>.+)"),
    re.compile(r"(?P<tag>.+?[_. -].+?)[_. -](?P<name>.+)"),
    re.compile(r"(?P<name>.+)[_. -](?P<tag>[^_. -]+)"),
    re.compile(r"(?P<name>.+)(?P<tag>\d)"),
)
_NEIGHBOUR_M = 0.75
_MOST_STRETCH_M = 0.25
"""Points are of one body if a chain of neighbours joins them, whose distances vary by less than this."""
_RIGID_M = 0.015
_STILL_M = 0.004
_SHORTEST_DANCER_M = 1.05


def group_by_name(sample: Array, names: Sequence[str], points: Sequence[int]) -> tuple[Groups, list[str]]:
    """Groups by prefix, by tags (`P1_Hip`, `LFHD-1`) or by repeats; and the names without those."""
    groups: Groups = {}
    bare = list(names)
    for point in points:
        prefix, _, name = names[point].rpartition(":")
        bare[point] = name.strip()
        groups.setdefault(prefix.strip(), []).append(point)
    if len(groups) == 1:
        for tagged in (*tag_readings(bare, points), _repeats(sample, bare, points)):
            found: Groups = {}
            for point, (tag, _) in tagged.items():
                found.setdefault(tag, []).append(point)
            stripped = [tagged[point][1] if point in tagged else name for point, name in enumerate(bare)]
            if _are_partners(sample, found, stripped):
                return found, stripped
    return groups, bare


def tag_readings(names: Sequence[str], points: Sequence[int]) -> list[dict[int, tuple[str, str]]]:
    """`_tags` for each way of writing a tag."""
    return [_tags(pattern, names, points) for pattern in _TAGGED]


def _tags(
    pattern: re.Pattern[str], names: Sequence[str], points: Sequence[int]
) -> dict[int, tuple[str, str]]:
    """Each point's tag and the rest of its name. A tag that few points have is none."""
    matches = {point: pattern.fullmatch(names[point][:100]) for point in points}
    sizes = Counter(match["tag"] for match in matches.values() if match)
    return {
        point: (match["tag"], match["name"])
        if match and sizes[match["tag"]] >= _FEWEST_POINTS
        else ("", names[point])
        for point, match in matches.items()
    }


def _repeats(sample: Array, names: Sequence[str], points: Sequence[int]) -> dict[int, tuple[str, str]]:
    """The first of each name goes to one dancer and the second to the next, unless it lies with another."""
    copies: dict[str, list[int]] = {}
    for point in points:
        copies.setdefault(names[point], []).append(point)
    count = max(map(len, copies.values()))
    full = [each for each in copies.values() if len(each) == count]
    if count < 2 or len(full) < _FEWEST_POINTS:
        return {}
    middle = centres(sample[:, [each[0] for each in full]])
    hub = min(full, key=lambda each: float(_usual_distance(sample[:, each[0]], middle)))
    owners = {}
    for name, each in copies.items():
        apart = _usual_distance(sample[:, each, None], sample[:, None, hub])
        nearest = apart.argmin(axis=1).tolist()
        order = nearest if len(set(nearest)) == len(each) else range(len(each))
        owners.update({point: (str(owner + 1), name) for point, owner in zip(each, order, strict=True)})
    return dict(sorted(owners.items()))


def _usual_distance(first: Array, second: Array) -> Array:
    """Infinite for points that are never seen together."""
    return np.nan_to_num(nan_median(np.linalg.norm(first - second, axis=-1)), nan=np.inf)


def _are_partners(sample: Array, groups: Groups, names: Sequence[str]) -> bool:
    """Two groups with the same names, each a body with a left and a right, standing apart."""
    if len(groups) < 2:
        return False
    first, second = sorted(groups.values(), key=len)[-2:]
    shared = {names[point] for point in first} & {names[point] for point in second}
    if len(shared) < max(_FEWEST_POINTS, 0.7 * len(first)):
        return False
    if not {"left", "right"} <= {label.side for label in parse_names(sorted(shared))}:
        return False
    sizes = diameters(sample[:, first])
    if not len(sizes):
        return False
    size = float(np.median(sizes))
    apart = _usual_distance(centres(sample[:, first]), centres(sample[:, second]))
    namesakes = [(one, other) for one in first for other in second if names[one] == names[other]]
    return float(apart) > 0.1 * size and not _are_clusters(sample, namesakes, size)


def _are_clusters(sample: Array, namesakes: Sequence[tuple[int, int]], size: float) -> bool:
    """Whether points such as RFT1 and RFT2 sit close together on one limb, and so keep their distance."""
    ones, others = np.array(namesakes).T
    lengths = np.linalg.norm(sample[:, ones] - sample[:, others], axis=2)
    low, middle, high = nan_quantiles(lengths, [0.1, 0.5, 0.9])
    return bool(nan_median(middle) < 0.2 * size and nan_median(high - low) < 0.02 * size)


def is_body(labels: Sequence[ParsedName], rigidity: Rigidity) -> bool:
    """Named like a body, or with many points that do not move as one. `rigidity` is in metres."""
    if len({label.landmark.name for label in labels if label.landmark}) >= 4:
        return True
    stretch = rigidity.stretch[np.isfinite(rigidity.stretch)]
    if len(labels) < 2 * _FEWEST_POINTS or not len(stretch):
        return False
    return float(np.quantile(stretch, 0.75)) > _RIGID_M


def group_by_motion(
    sample: Array, labels: Sequence[ParsedName], rigidity: Rigidity
) -> tuple[list[list[int]], list[list[int]]]:
    """The dancers and the props in one group of upright points, in metres."""
    fixed = _fixtures(sample, labels, rigidity)
    rest = sorted(set(range(len(labels))) - set(fixed))
    near = rigidity.among(rest)
    neighbours = (near.length < _NEIGHBOUR_M) & (near.stretch < _MOST_STRETCH_M)
    bones = [bone for bone in spanning_bones(near.cost) if neighbours[bone]]
    parts = [[rest[index] for index in piece] for piece in connected_components(len(rest), bones)]
    named = [point for point in rest if labels[point].landmark]
    if len(named) >= _FEWEST_POINTS and len(named) >= len(rest) / 2:
        bodies = [[point for part in parts if not set(named).isdisjoint(part) for point in part]]
    else:
        tall = [part for part in parts if _could_be_dancer(sample[:, part])]
        tall = [part for part in tall if is_body([labels[point] for point in part], rigidity.among(part))]
        bodies = [body for part in tall for body in _split_partners(sample, rigidity, part)]
    props = [fixed] if fixed else []
    if not bodies:
        return [rest], props
    loose = [part for part in parts if not any(part[0] in body for body in bodies)]
    for part in loose:
        if len(part) >= 3 and np.all(rigidity.among(part).stretch < _RIGID_M):
            props.append(part)
        else:
            nearest = min(bodies, key=lambda body: rigidity.cost[np.ix_(part, body)].min())
            nearest.extend(part)
    return [sorted(body) for body in bodies], props


def _fixtures(sample: Array, labels: Sequence[ParsedName], rigidity: Rigidity) -> list[int]:
    """Unnamed points that stand still while most move, and are not joined to them as a planted foot is."""
    low, high = nan_quantiles(sample, [0.05, 0.95])
    travel = np.nan_to_num(np.linalg.norm(high - low, axis=1), nan=np.inf)
    if float(np.median(travel)) < 25 * _STILL_M:
        return []
    still = (travel < _STILL_M) & np.array([not label.landmark for label in labels])
    attached = ((rigidity.stretch < 2 * _RIGID_M) & (rigidity.length < _NEIGHBOUR_M))[:, ~still].any(axis=1)
    return np.flatnonzero(still & ~attached).tolist()


def _could_be_dancer(sample: Array) -> bool:
    return sample.shape[1] >= _FEWEST_POINTS and float(usual_extent(sample[..., 2])) > _SHORTEST_DANCER_M


def _split_partners(sample: Array, rigidity: Rigidity, points: list[int]) -> list[list[int]]:
    """Separate dancers who hold each other: cut the spanning tree into the most equal two bodies."""
    if not 2 * _FEWEST_POINTS <= len(points) <= 300:
        return [points]
    cost = rigidity.among(points).cost
    bones = spanning_bones(cost)
    subtree = [[index] for index in range(len(points))]
    cuts = []
    for parent, child in reversed(bones):
        subtree[parent] += subtree[child]
        one = sorted(points[index] for index in subtree[child])
        other = sorted(set(points) - set(one))
        if _could_be_dancer(sample[:, one]) and _could_be_dancer(sample[:, other]):
            cuts.append((abs(len(one) - len(other)), -cost[parent, child], other, one))
    if not cuts:
        return [points]
    _, _, first, second = min(cuts)
    return _split_partners(sample, rigidity, first) + _split_partners(sample, rigidity, second)
