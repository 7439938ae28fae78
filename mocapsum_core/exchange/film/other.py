"""The other performance that plays beside a clip's own, matched in time."""

from pathlib import Path
from typing import NamedTuple

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.matching.alignment.paired import MarkedTake, align_pairing
from mocapsum_core.matching.alignment.pins import pinning_marks
from mocapsum_core.matching.alignment.result import Alignment
from mocapsum_core.project.model import Pairing, Project
from mocapsum_core.project.pairings import on_export, remembered, warnings_beside
from mocapsum_core.recording import Recording
from mocapsum_core.takes import open_take
from mocapsum_core.util.outputs import refuse_to_overwrite
from mocapsum_core.util.progress import Progress, portion


class Other(NamedTuple):
    alignment: Alignment
    pairing: Pairing
    project: Project


def other_performance(job: ExportJob, name: str, progress: Progress) -> Other:
    """`name` is a take's file, or "other" for the project's latest pairing. Saved pins are kept."""
    project = job.project
    project.refuse_if_blind()
    if name != "other":
        opened = open_take(name, progress=portion(progress, 0, 0.3))
        pairing = remembered(project.pairings, Pairing(other=opened.project.take))
    elif not project.pairings:
        raise MocapError("This take has not been side by side with another yet: name the other take's file.")
    else:
        pairing = project.pairings[-1]
        if pairing.other is None:
            return _aligned(job, pairing, None, project, progress)
        paths = pairing.other.paths
        opened = open_take(*paths, options=pairing.options, progress=portion(progress, 0, 0.3))
    media = [Path(link.path) for link in opened.project.media]
    refuse_to_overwrite(job.path, [*opened.recording.sources, *media])
    for message in warnings_beside(job.take, opened.recording, opened.notices):
        job.warn(message)
    pairing = on_export(pairing, opened.recording, opened.project.take)
    return _aligned(job, pairing, opened.recording, opened.project, portion(progress, 0.3, 1))


def _aligned(
    job: ExportJob, pairing: Pairing, other: Recording | None, theirs: Project, progress: Progress
) -> Other:
    def marked(take: Recording, project: Project) -> MarkedTake:
        return MarkedTake(take, project.corrections, pinning_marks(project))

    beside = None if other is None else marked(other, theirs)
    alignment, _ = align_pairing(pairing, marked(job.take, job.project), beside, progress)
    if not alignment.is_same_dance and not alignment.pins:
        raise MocapError("The two performances do not look like the same dance, so they cannot play in step.")
    for message in alignment.warnings:
        job.warn(message)
    return Other(alignment, pairing, theirs)
