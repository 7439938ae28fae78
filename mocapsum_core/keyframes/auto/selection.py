"""The default method, from a request to its ranked key frames."""

import numpy as np

from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.trajectory import pose_trajectory
from mocapsum_core.keyframes.auto.distinct import distinct_poses, poses_by_pattern, rare_poses
from mocapsum_core.keyframes.auto.moments import rank_moments
from mocapsum_core.keyframes.auto.nudging import nudge
from mocapsum_core.keyframes.auto.visvalingam import Chords
from mocapsum_core.keyframes.request import Request, Selection, ranking
from mocapsum_core.util.progress import portion


def select(request: Request) -> Selection:
    settings = request.settings
    share = 0.3 if settings["per_pattern"] else 0.8
    first = portion(request.progress, 0, share)
    last = portion(request.progress, share, 1)
    motion = describe_motion(request.take, request.corrections, portion(first, 0, 0.25))
    path = pose_trajectory(
        motion, request.usable, settings["dancer"], settings["part"], portion(first, 0.25, 0.4)
    )
    chords = Chords(path.points)
    moments = rank_moments(path, chords, path.samples_at(request.kept_inside), portion(first, 0.4, 1))
    rows = path.rows[moments.samples]
    clear = int(moments.clear.sum())
    if settings["per_pattern"]:
        return poses_by_pattern(request, rows, clear, last)
    if settings["distinct"]:
        picks, novelty = distinct_poses(request, rows[:clear], request.keep, last)
        return ranking(request, np.r_[picks, rows], len(request.keep) + int((novelty > 1).sum()))
    rows = np.r_[rare_poses(request, rows[:clear], portion(last, 0, 0.3)), rows]
    ranked = ranking(request, rows, len(request.keep) + clear, request.count_limit)
    return nudge(path, chords, ranked, request.keep, portion(last, 0.3, 1))
