"""The export of an animation: which keys it has, and what moves in it."""

from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.gltf.container import Glb
from mocapsum_core.exchange.gltf.labels import add_label_nodes, label_notes
from mocapsum_core.exchange.gltf.points import add_points
from mocapsum_core.exchange.gltf.skeleton import add_skeleton
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.motion.keys import Keys
from mocapsum_core.readers.gltf_document import TakeNotes
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import portions
from mocapsum_core.util.text import one_line


def write_animation(job: ExportJob) -> list[Path]:
    """A key at each mark. Without marks, or with the option `every_frame`, a key in every frame."""
    take = job.take
    if not np.isfinite(take.positions[slice(*job.rows), :, 0]).any():
        raise MocapError("Nothing was captured in this range, so there is nothing to animate.")
    if take.is_flat:
        job.warn(f"{job.path.name} gives 2D keypoints in estimated metres, with a depth of 0.")
    marked = None if job.options["every_frame"] else _marked_keys(job)
    keys = marked or Keys.every_frame(job)

    def glimpse() -> str:
        poses = f"{len(keys.inside):,} key poses" if marked else "Every frame"
        figure = "a skeleton with a mannequin for each dancer" if take.rigs else "moving points"
        return f"{poses} as {figure}, to play for {keys.duration:.1f} s."

    return job.write_with(lambda path: _write(path, job, keys), glimpse)


def _marked_keys(job: ExportJob) -> Keys | None:
    posed = job.without_footfalls()
    if any(lane.kind == "marks" and lane.standing() for lane in posed.lanes):
        posed.inside("marks")  # which tells of those outside the take
    return Keys.marked(job)


def _write(path: Path, job: ExportJob, keys: Keys) -> None:
    take = job.take
    glb = Glb(one_line(take.name), keys)
    loose = _loose_points(take)
    stages = portions(job.progress, len(take.rigs) + bool(loose))
    for rig, progress in zip(take.rigs, stages, strict=False):
        add_skeleton(glb, take, rig, progress)
    if loose:
        add_points(glb, job, loose, stages[-1])
    add_label_nodes(glb, job)
    glb.write(path, TakeNotes(float(take.rate), int(take.clock.frame_at(keys.start)), label_notes(job)))


def _loose_points(take: Recording) -> list[int]:
    return sorted(set(range(take.positions.shape[1])).difference(*(rig.joints for rig in take.rigs)))
