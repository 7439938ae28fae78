"""The default method, from a request to its ranked key frames."""

from dataclasses import replace

import numpy as np

from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.trajectory import pose_trajectory
from mocapsum_core.keyframes.auto.distinct import distinct_poses, poses_by_pattern, rare_poses
from mocapsum_core.keyframes.auto.landings import nearness_to_strikes, strike_rows, through_strikes
from mocapsum_core.keyframes.auto.moments import find_moments
from mocapsum_core.keyframes.auto.nudging import nudge
from mocapsum_core.keyframes.auto.ordering import rank_moments
from mocapsum_core.keyframes.auto.same_poses import same_poses
from mocapsum_core.keyframes.auto.visvalingam import Chords
from mocapsum_core.keyframes.request import Request, Selection, ranking
from mocapsum_core.keyframes.waits import without_waits
from mocapsum_core.util.progress import portion


def select(request: Request) -> Selection:
    settings = request.settings
    share = 0.3 if settings["per_pattern"] else 0.6
    first = portion(request.progress, 0, share)
    last = portion(request.progress, share, 1)
    motion = describe_motion(request.take, request.corrections, portion(first, 0, 0.25))
    path = pose_trajectory(
        motion, request.usable, settings["dancer"], settings["part"], portion(first, 0.25, 0.4)
    )
    kept = path.samples_at(request.kept_inside)
    request = without_waits(request, motion)
    path = path.limited_to(request.start, request.stop)
    chords = Chords(path.points)
    moments = find_moments(path, chords, kept, portion(first, 0.4, 0.85))
    samples, clear = rank_moments(path, moments, kept, portion(first, 0.85, 1))
    rows = path.rows[samples]
    if settings["per_pattern"]:
        return poses_by_pattern(request, rows, clear, last)
    if settings["distinct"]:
        picks, novelty = distinct_poses(request, rows[:clear], request.keep, last)
        return ranking(request, np.r_[picks, rows], len(request.keep) + int((novelty > 1).sum()))
    rows = np.r_[rare_poses(request, rows[:clear], portion(last, 0, 0.1)), rows]
    ranked = ranking(request, rows, len(request.keep) + clear, request.count_limit)
    ranked = replace(ranked, poses=same_poses(path, moments, ranked, portion(last, 0.1, 0.2)))
    strikes = strike_rows(request, motion, portion(last, 0.2, 0.8))
    landings = nearness_to_strikes(path, strikes)
    path = through_strikes(path, strikes)
    return nudge(path, chords, ranked, request.keep, landings, portion(last, 0.8, 1))
