"""Labels in a format that has no place for them: as the scene's extras, and as empty nodes with keys."""

import numpy as np

from mocapsum_core.exchange.gltf.container import Glb
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.project.columns import TIME_DECIMALS
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.vocabulary import full_names
from mocapsum_core.readers.gltf_document import LABEL_EXTRA, LabelNote, Node
from mocapsum_core.util.text import one_line


def label_notes(job: ExportJob) -> list[LabelNote]:
    """One for each mark and segment, in order of time."""
    clock = job.take.clock
    zero = clock.time_at(job.rows[0])
    names = full_names(job.project.vocabulary)
    notes = [
        LabelNote(
            label=one_line(item.label),
            name=one_line(names.get(item.label, "")),
            lane=one_line(lane.name),
            dancer=one_line(item.dancer),
            start=round(clock.time_at(max(item.start, 0)) - zero, TIME_DECIMALS),
            end=None if isinstance(item, Mark) else round(clock.time_at(item.stop) - zero, TIME_DECIMALS),
        )
        for lane in job.lanes
        for item in _inside(job, lane)
    ]
    return sorted(notes, key=lambda note: note.start)


def add_label_nodes(glb: Glb, job: ExportJob) -> None:
    """A node for each label, which is there through its segments, and from each of its marks to the next."""
    stretches: dict[str, list[tuple[int, int]]] = {}
    for lane in job.lanes:
        items = _inside(job, lane)
        starts = np.unique([*(item.start for item in items), len(job.take)])
        for item in items:
            stop = int(starts[starts.searchsorted(item.start) + 1]) if isinstance(item, Mark) else item.stop
            if label := one_line(item.label):
                stretches.setdefault(label, []).append((item.start, stop))
    if not stretches:
        return
    holder = glb.node(Node("Labels"))
    for label, own in stretches.items():
        node = glb.node(Node(f"Label {label}", extras={LABEL_EXTRA: label}), holder)
        glb.show_only(node, np.array(_merged(own)))


def _inside(job: ExportJob, lane: Lane) -> list[Mark | Segment]:
    return [item for item in lane.standing() if item.stop > 0 and item.start < len(job.take)]


def _merged(stretches: list[tuple[int, int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for start, stop in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], stop)
        else:
            merged.append([start, stop])
    return merged
