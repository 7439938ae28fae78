"""What a project gives to its Summary: a lane of figures, its footfalls, its counts and its corrections."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec import json, structs

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Project
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.cache import Memory, content_key
from mocapsum_core.util.progress import Progress, portion

if TYPE_CHECKING:
    from mocapsum_core.exchange.job import ExportJob
    from mocapsum_core.patterns.summary import Summary

MOST_FIGURES_KEPT = 1000
_MEMORY: "Memory[Summary]" = Memory(MOST_FIGURES_KEPT, lambda summary: len(summary.figures))


def is_figure_lane(lane: Lane) -> bool:
    """Whether it has labelled segments that are not the steps within figures."""
    is_steps = lane.provenance is not None and lane.provenance.parameters.get("level") == "steps"
    return not is_steps and any(segment.label and lane.counts(segment) for segment in lane.segments)


def patterns_lane(lanes: Iterable[Lane]) -> Lane | None:
    """The first computed lane of figures that is not hidden."""
    computed = (lane for lane in lanes if lane.role == "computed" and not lane.hidden)
    return next(filter(is_figure_lane, computed), None)


def figures_among(job: "ExportJob") -> Lane | None:
    """The patterns among the job's lanes, or else the coarsest figures, or else any segments."""
    segments = [lane for lane in job.lanes if lane.kind == "segments"]
    candidates = list(filter(is_figure_lane, segments)) or segments
    chosen = patterns_lane(segments) or min(candidates, key=lambda lane: len(lane.segments), default=None)
    if chosen and len(segments) > 1:
        job.warn(f"A summary is of one lane, and this one is of “{chosen.name}”.")
    return chosen


@dataclass(frozen=True)
class SummarySource:
    """A copy that later edits leave alone. Equal sources give equal summaries. What is None is found."""

    figures: Lane | None
    footfalls: list[Mark] | None
    counts: Beats
    corrections: Corrections

    @classmethod
    def of(cls, project: Project, figures: Lane | None = None) -> "SummarySource":
        """Without `figures`, the project's own patterns are taken."""
        project.refuse_if_blind()
        figures = figures or patterns_lane(project.lanes)
        if figures is not None:
            labelled = [segment for segment in figures.standing() if segment.label]
            if figures.kind != "segments" or not labelled:
                raise MocapError(f"The lane “{figures.name}” has no labelled segments to summarize.")
            figures = structs.replace(figures, segments=labelled)
        footfalls = [lane for lane in project.lanes if lane.role != "suggestions" and is_footfall_lane(lane)]
        # What a person has corrected comes first. Hiding it does not make it wrong.
        best = min(footfalls, key=lambda lane: (not lane.edited, lane.hidden), default=None)
        return cls(figures, best.standing() if best else None, project.beats, project.corrections)

    def summarize(self, take: Recording, progress: Progress) -> "Summary":
        """It is remembered, since a preview asks for it again after each change of a setting."""
        cleaned = clean(take, self.corrections, portion(progress, 0, 0.1))
        # Not its `repr`, which leaves out what a lane holds.
        contents = json.encode(self, enc_hook=lambda scalar: scalar.item())
        key = content_key(cleaned.key, take.rate, contents)
        return _MEMORY.get(key, lambda: self._summarize(take, portion(progress, 0.1, 1)), progress)

    def _summarize(self, take: Recording, progress: Progress) -> "Summary":
        from mocapsum_core.patterns.summary import summarize_figures

        summary = summarize_figures(
            take,
            self.figures,
            footfalls=self.footfalls,
            counts=self.counts,
            corrections=self.corrections,
            progress=progress,
        )
        if not summary.figures:
            raise MocapError(f"{take.name} has no figures to summarize.")
        return summary
