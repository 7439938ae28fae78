"""Telling dancers from each other and from props: by name where possible, and else by motion."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.names import Label, labels_of
from mocapsum_core.body.rigidity import Rigidity, pieces, spanning_bones
from mocapsum_core.body.sampling import Array, centres, diameters, median, quantiles

Groups = dict[str, list[int]]

_FEWEST = 6
"""Points that can be a dancer of their own."""
_TAGGED = (
    re.compile(r"(?P<tag>.+?)[_. -](?P<name>.+)"),
    re.compile(r"(?P<tag>.+?[_. -].+?)[_. -](?P<name>.+)"),
    re.compile(r"(?P<name>.+)[_. -](?P<tag>[^_. -]+)"),
    re.compile(r"(?P<name>.+)(?P<tag>\d)"),
)
# In metres.
_REACH, _SLACK, _RIGID, _STILL, _TALL = 0.75, 0.25, 0.015, 0.004, 1.05


def by_name(sample: Array, names: Sequence[str], points: Sequence[int]) -> tuple[Groups, list[str]]:
    """Groups by prefix, by tags (`P1_Hip`, `LFHD-1`) or by repeats; and the names without those."""
    groups: Groups = {}
    bare = list(names)
    for point in points:
        prefix, _, bare[point] = (part.strip() for part in names[point].rpartition(":"))
        groups.setdefault(prefix, []).append(point)
    if len(groups) == 1:
        for tagged in (
            *(_tags(pattern, bare, points) for pattern in _TAGGED),
            _repeats(sample, bare, points),
        ):
            found: Groups = {}
            for point, (tag, _) in tagged.items():
                found.setdefault(tag, []).append(point)
            stripped = [tagged[point][1] if point in tagged else name for point, name in enumerate(bare)]
            if _are_partners(sample, found, stripped):
                return found, stripped
    return groups, bare


def _tags(
    pattern: re.Pattern[str], names: Sequence[str], points: Sequence[int]
) -> dict[int, tuple[str, str]]:
    matches = {point: pattern.fullmatch(names[point][:100]) for point in points}
    sizes = Counter(match["tag"] for match in matches.values() if match)
    return {
        point: (match["tag"], match["name"])
        if match and sizes[match["tag"]] >= _FEWEST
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
    if count < 2 or len(full) < _FEWEST:
        return {}
    middle = centres(sample[:, [each[0] for each in full]])
    hub = min(full, key=lambda each: _usual_distance(sample[:, each[0]], middle))
    owners = {}
    for name, each in copies.items():
        apart = np.nan_to_num(
            median(np.linalg.norm(sample[:, each, None] - sample[:, None, hub], axis=-1)), nan=np.inf
        )
        nearest = apart.argmin(axis=1).tolist()
        order = nearest if len(set(nearest)) == len(each) else range(len(each))
        owners.update({point: (str(owner + 1), name) for point, owner in zip(each, order, strict=True)})
    return dict(sorted(owners.items()))


def _usual_distance(first: Array, second: Array) -> float:
    return float(np.nan_to_num(median(np.linalg.norm(first - second, axis=-1)), nan=np.inf))


def _are_partners(sample: Array, groups: Groups, names: Sequence[str]) -> bool:
    """Two groups with the same names, each a body with a left and a right, standing apart."""
    if len(groups) < 2:
        return False
    first, second = sorted(groups.values(), key=len)[-2:]
    shared = {names[point] for point in first} & {names[point] for point in second}
    if len(shared) < max(_FEWEST, 0.7 * len(first)):
        return False
    if not {"left", "right"} <= {label.side for label in labels_of(sorted(shared))}:
        return False
    sizes = diameters(sample[:, first])
    apart = _usual_distance(centres(sample[:, first]), centres(sample[:, second]))
    return bool(len(sizes)) and apart > 0.1 * float(np.median(sizes))


def is_body(labels: Sequence[Label], links: Rigidity) -> bool:
    """Named like a body, or with many points that do not move as one. `links` is in metres."""
    if len({label.landmark.name for label in labels if label.landmark}) >= 4:
        return True
    stretch = links.stretch[np.isfinite(links.stretch)]
    return len(labels) >= 2 * _FEWEST and len(stretch) > 0 and float(np.quantile(stretch, 0.75)) > _RIGID


def by_motion(
    sample: Array, labels: Sequence[Label], links: Rigidity
) -> tuple[list[list[int]], list[list[int]]]:
    """The dancers and the props in one group of upright points, in metres."""
    fixed = _fixtures(sample, labels, links)
    rest = sorted(set(range(len(labels))) - set(fixed))
    near = links.among(rest)
    bones = [b for b in spanning_bones(near.cost) if near.length[b] < _REACH and near.stretch[b] < _SLACK]
    parts = [[rest[index] for index in piece] for piece in pieces(len(rest), bones)]
    named = [point for point in rest if labels[point].landmark]
    if len(named) >= _FEWEST and len(named) >= len(rest) / 2:
        bodies = [[point for part in parts if not set(named).isdisjoint(part) for point in part]]
    else:
        tall = [part for part in parts if len(part) >= _FEWEST and _height(sample[:, part]) > _TALL]
        tall = [part for part in tall if is_body([labels[p] for p in part], links.among(part))]
        bodies = [body for part in tall for body in _unlinked(sample, links, part)]
    if not bodies:
        return [rest], [fixed] if fixed else []
    props = [fixed] if fixed else []
    cost = links.cost
    for part in (part for part in parts if not any(part[0] in body for body in bodies)):
        if len(part) >= 3 and np.all(links.among(part).stretch < _RIGID):
            props.append(part)
        else:
            min(bodies, key=lambda body: cost[np.ix_(part, body)].min()).extend(part)
    return [sorted(body) for body in bodies], props


def _fixtures(sample: Array, labels: Sequence[Label], links: Rigidity) -> list[int]:
    """Unnamed points that stand still while most move, and are not joined to them as a planted foot is."""
    low, high = quantiles(sample, [0.05, 0.95])
    travel = np.nan_to_num(np.linalg.norm(high - low, axis=1), nan=np.inf)
    if float(np.median(travel)) < 25 * _STILL:
        return []
    still = (travel < _STILL) & np.array([not label.landmark for label in labels])
    attached = ((links.stretch < 2 * _RIGID) & (links.length < _REACH))[:, ~still].any(axis=1)
    return np.flatnonzero(still & ~attached).tolist()


def _height(sample: Array) -> float:
    heights = sample[..., 2]
    return float(np.nan_to_num(median(np.fmax.reduce(heights, axis=1) - np.fmin.reduce(heights, axis=1))))


def _unlinked(sample: Array, links: Rigidity, points: list[int]) -> list[list[int]]:
    """Parts dancers who hold on to each other, at the link that leaves two of the most equal, full height."""
    if not 2 * _FEWEST <= len(points) <= 300:
        return [points]
    cost = links.among(points).cost
    bones = spanning_bones(cost)
    beyond = [[index] for index in range(len(points))]
    cuts = []
    for parent, child in reversed(bones):
        beyond[parent] += beyond[child]
        one = sorted(points[index] for index in beyond[child])
        other = sorted(set(points) - set(one))
        if (
            min(len(one), len(other)) >= _FEWEST
            and min(_height(sample[:, one]), _height(sample[:, other])) > _TALL
        ):
            cuts.append((abs(len(one) - len(other)), -cost[parent, child], other, one))
    if not cuts:
        return [points]
    return [body for half in min(cuts)[2:] for body in _unlinked(sample, links, half)]
