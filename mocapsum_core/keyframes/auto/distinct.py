"""One typical example of each pose among many key frames, by farthest-point sampling."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from mocapsum_core.features.farthest_points import farthest_points
from mocapsum_core.features.trajectory import norms
from mocapsum_core.keyframes.request import Ranking, Request, ranking
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion

SAME_POSE = 0.55
"""Two poses are the same when they are nearer than this share of the usual way between key poses."""
MOST_POSES = 200
"""Different poses are looked for up to this number, or the count asked for."""
SECONDS_A_RARE_POSE = 30
"""For each stretch this long, one of the first ranks goes to a pose unlike the others, however brief."""


def distinct_poses(
    request: Request, rows: Array, shown: Sequence[int], progress: Progress, most: int | None = None
) -> tuple[Array, Array]:
    """Some of `rows`, each the least like those before it and those already `shown`, whichever way it faces.

    Also returns the novelty of each, which is over 1 for a pose that has not been shown yet.
    """
    if not len(rows):
        return rows, np.empty(0)
    rows = np.sort(rows)
    table = request.poses(np.array([*rows, *shown]), heading_free=True)
    poses = table[: len(rows)]
    steps = norms(np.diff(poses, axis=0))
    radius = SAME_POSE * float(np.median(steps)) if len(steps) else 0.0
    most = most or max(request.count or 0, MOST_POSES)
    seeds = list(range(len(rows), len(table)))
    first = [] if seeds else [0]
    later, distances = farthest_points(table, most - len(first), seeds + first, portion(progress, 0, 0.5))
    picks = np.array(first + later, np.intp)
    novelty = np.array([np.inf] * len(first) + distances) / (radius + 1e-12)

    # The farthest example of a pose is its oddest, so show the one nearest to the mean of those like it.
    for number in paced(range((novelty > 1).sum()), portion(progress, 0.5, 1), "Comparing poses"):
        alike = np.flatnonzero(norms(poses - poses[picks[number]]) <= radius)
        typical = alike[norms(poses[alike] - poses[alike].mean(0)).argmin()]
        picks[number] = typical
        nearest = norms(table[[*seeds, *picks[:number]]] - poses[typical]).min(initial=np.inf)
        if nearest <= radius:
            novelty[number] = nearest / (radius + 1e-12)
    order = np.argsort(-novelty, kind="stable")
    return rows[picks[order]], novelty[order]


def rare_poses(request: Request, rows: Array, progress: Progress) -> Array:
    """The first of the ranked `rows` and, in a long take, those least like it and the kept rows."""
    most = min(int(request.seconds / SECONDS_A_RARE_POSE), MOST_POSES) - 1
    if most < 1:
        return rows[:1]
    shown = [*rows[:1], *request.kept_inside[:MOST_POSES]]
    picks, novelty = distinct_poses(request, rows, shown, progress, most)
    return np.concatenate([rows[:1], picks[novelty > 1]])


def poses_by_pattern(request: Request, rows: Array, clear: int, progress: Progress) -> Ranking:
    """The distinct poses of each discovered pattern among the first `clear` of the ranked `rows`."""
    from mocapsum_core.patterns.discovery import discover

    found = discover(
        request.take,
        corrections=structs.replace(request.corrections, analysed=(request.start, request.stop)),
        seed=request.settings["seed"],
        progress=portion(progress, 0, 0.9),
    )
    patterns = np.full(len(request.take), "", object)
    for segment in found.segments:
        patterns[segment.start : segment.stop] = segment.label
    picks, novelties = [], []
    for pattern in dict.fromkeys(segment.label for segment in found.segments):
        own = rows[:clear][patterns[rows[:clear]] == pattern]
        if not len(own):
            # A pattern of stillness has no turning point, but it has a pose.
            usable = np.flatnonzero((patterns == pattern) & request.usable)
            own = usable[len(usable) // 2 :][:1]
        shown = [row for row in request.keep if patterns[row] == pattern]
        chosen, novelty = distinct_poses(request, own, shown, portion(progress, 0.9, 0.9))
        picks.append(chosen)
        novelties.append(novelty)
    novelty = np.concatenate(novelties)
    order = np.concatenate(picks)[np.argsort(-novelty, kind="stable")]
    ranked = ranking(request, np.r_[order, rows], len(request.keep) + int((novelty > 1).sum()))
    return replace(ranked, labels={row: patterns[row] for row in ranked.order.tolist()})
