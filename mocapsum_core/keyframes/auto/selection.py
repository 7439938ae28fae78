"""The default method, from a request to its ranked key frames."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.trajectory import Trajectory, pose_trajectory
from mocapsum_core.keyframes.auto.distinct import distinct_poses, same_pose_radius
from mocapsum_core.keyframes.auto.landmarks import Landmarks, find_landmarks
from mocapsum_core.keyframes.auto.nudging import nudge
from mocapsum_core.keyframes.auto.ordering import spread_out
from mocapsum_core.keyframes.auto.simplifying import Chords
from mocapsum_core.keyframes.request import Request, Selection, ranking
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion

SECONDS_A_LEADER = 30
"""For each stretch this long, one of the first ranks goes to a pose unlike the others, however brief."""
MOST_POSES = 200
"""Different poses are looked for up to this number, or the count asked for."""


def select(request: Request) -> Selection:
    settings = request.settings
    progress = portion(request.progress, 0, 0.4) if settings["per_pattern"] else request.progress
    motion = describe_motion(request.take, request.corrections, portion(progress, 0, 0.2))
    path = pose_trajectory(
        motion, request.usable, settings["dancer"], settings["part"], portion(progress, 0.2, 0.3)
    )
    inside = [row for row in request.keep if request.start <= row < request.stop]
    kept = path.samples_at(np.array(inside, np.intp))
    chords = Chords(path.points)
    landmarks = find_landmarks(path, chords, kept, portion(progress, 0.3, 0.7))
    leading = _leaders(request, path, landmarks, kept, portion(progress, 0.7, 0.75))
    order, clear = spread_out(
        path, landmarks, kept, leading, request.count_limit, portion(progress, 0.75, 0.8)
    )
    rows = path.rows[landmarks.samples[order]]
    if settings["per_pattern"]:
        return _by_pattern(request, rows, clear, portion(request.progress, 0.4, 1))
    if settings["distinct"]:
        picks, novelty = _distinct(request, rows[:clear], request.keep, portion(progress, 0.8, 1))
        return ranking(request, np.r_[picks, rows], len(request.keep) + int((novelty > 1).sum()))
    ranked = ranking(request, rows, len(request.keep) + clear)
    movable = np.setdiff1d(rows[~landmarks.held[order]], request.keep)
    return nudge(path, chords, ranked, movable, portion(progress, 0.8, 1))


def _leaders(
    request: Request, path: Trajectory, landmarks: Landmarks, kept: Array, progress: Progress
) -> Array:
    """The most important landmark, and then those least like it, each other and the kept frames."""
    clear = np.flatnonzero(landmarks.clear)
    most = min(int(request.seconds / SECONDS_A_LEADER), MOST_POSES)
    if not len(clear) or most < 2:
        return clear[:0]
    clear = clear[np.argsort(landmarks.samples[clear])]
    shapes = _shapes(request, path.rows[landmarks.samples[clear]])
    first = landmarks.importance[clear].argmax()
    shown = np.vstack([shapes[first], _shapes(request, path.rows[kept[:MOST_POSES]])])
    radius = same_pose_radius(shapes)
    picks, novelty = distinct_poses(shapes, shown, radius, most - 1, progress)
    return np.asarray(clear[np.r_[first, picks[novelty > radius]]])


def _shapes(request: Request, rows: Array) -> Array:
    """The poses at `rows`, whichever way they face."""
    dancer, part = request.settings["dancer"], request.settings["part"]
    return poses(request.take, request.cleaned, dancer, part, heading_free=True, rows=rows)


def _distinct(
    request: Request, rows: Array, given: tuple[int, ...], progress: Progress
) -> tuple[Array, Array]:
    """Some of `rows`, and the novelty of each: over 1 for a pose that has not been shown yet."""
    rows = np.sort(rows)
    shapes = _shapes(request, rows)
    radius = same_pose_radius(shapes)
    most = max(request.count or 0, MOST_POSES)
    picks, novelty = distinct_poses(
        shapes, _shapes(request, np.array(given, np.intp)), radius, most, progress
    )
    return rows[picks], novelty / (radius + 1e-12)


def _by_pattern(request: Request, rows: Array, clear: int, progress: Progress) -> Selection:
    from mocapsum_core.patterns.discovery import discover

    corrections = structs.replace(request.corrections, analysed=(request.start, request.stop))
    found = discover(
        request.take,
        corrections=corrections,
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
            # A pattern of stillness has no clear landmark, but it has a pose.
            usable = np.flatnonzero((patterns == pattern) & request.usable)
            own = usable[len(usable) // 2 :][:1]
        given = tuple(row for row in request.keep if patterns[row] == pattern)
        chosen, novelty = _distinct(request, own, given, portion(progress, 0.9, 0.9))
        picks.append(chosen)
        novelties.append(novelty)
    novelty = np.concatenate(novelties)
    order = np.concatenate(picks)[np.argsort(-novelty, kind="stable")]
    ranked = ranking(request, np.r_[order, rows], len(request.keep) + int((novelty > 1).sum()))
    return replace(ranked, labels={row: patterns[row] for row in ranked.order.tolist()})
