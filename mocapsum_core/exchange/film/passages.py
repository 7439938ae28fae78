"""Which stretches of a take a clip plays, and what is said over each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.summaries import SummarySource, figures_among
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.patterns.counts import counts_or_pulse
from mocapsum_core.patterns.summary import SummarizedFigure, key_rows
from mocapsum_core.patterns.titles import step_title
from mocapsum_core.project.beats import MOST_COUNTED
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.names import same_name
from mocapsum_core.util.progress import Progress, silent


@dataclass(frozen=True)
class Passage:
    """Rows that play without a cut."""

    start: int
    stop: int
    beats: Beats
    lanes: Sequence[Lane]
    """Their items are all standing and labelled."""
    viewpoint_rows: Sequence[int] = ()
    """The camera stands where it shows these best. Without any, it goes by the passage's own rows."""


def passages_of(job: ExportJob, progress: Progress) -> list[Passage]:
    options = job.options
    asked = [name for name in ("summary", "figure", "segment") if options[name]]
    if len(asked) > 1:
        raise MocapError(f"A clip is of one thing: choose either {asked[0]} or {asked[1]}.")
    if options["summary"] or options["figure"]:
        return _figures(job, progress)
    start, stop = _segment_rows(job, options["segment"]) if options["segment"] else job.rows
    lanes = [
        lane.with_items(item for item in lane.standing() if item.label)
        for lane in job.lanes
        if not is_footfall_lane(lane)
    ]
    return [Passage(start, stop, job.project.beats, lanes)]


def _segment_rows(job: ExportJob, number: int) -> tuple[int, int]:
    lanes = [lane for lane in job.lanes if lane.kind == "segments" and lane.standing()]
    if len(lanes) > 1:
        names = ", ".join(f"“{lane.name}”" for lane in lanes)
        raise MocapError(f"Segments are counted in one lane: choose one of {names}.")
    segments = job.inside("segments")
    if number > len(segments):
        raise MocapError(f"There is no segment {number}; the last is number {len(segments)}.")
    segment = segments[number - 1]
    return max(segment.start, 0), min(segment.stop, len(job.take))


def _figures(job: ExportJob, progress: Progress) -> list[Passage]:
    """The typical repetitions that the Summary shows, with its words for their steps."""
    source = SummarySource.of(job.limited_project, figures_among(job))
    figures = source.summarize(job.take, progress).figures
    viewpoint_rows = key_rows(figures)
    if wanted := job.options["figure"]:
        labels = ", ".join(figure.label for figure in figures)
        figures = tuple(figure for figure in figures if same_name(figure.label, wanted))
        if not figures:
            raise MocapError(f"There is no figure {wanted!r}; the figures are {labels}.")
    beats, are_given = counts_or_pulse(describe_motion(job.take, source.corrections), source.counts, silent)
    passages = []
    for figure in figures:
        fills_bars = are_given and (figure.counts or 0) % len(beats.grouping) == 0
        name = Lane(name="", segments=[Segment(figure.start, figure.stop, label=figure.label)])
        steps = Lane(name="", marks=list(_steps_of(figure, job.options["dancer"])))
        counts = beats if fills_bars else _counted_as(figure, beats)
        passages.append(Passage(figure.start, figure.stop, counts, [name, steps], viewpoint_rows))
    return passages


def _steps_of(figure: SummarizedFigure, dancer: str | None) -> Iterator[Mark]:
    """Each step and its turn are named on the way to its pose, which is while they are danced."""
    row = figure.start
    for pose in figure.poses:
        # The count has its own place, and the supporting foot is true only at the pose itself.
        turning = replace(pose, count="", support={})
        words = ", ".join(turning.words_for(dancer)) if dancer else turning.caption
        yield Mark(row, label=" · ".join(filter(None, (step_title(pose.step), words))))
        row = pose.row + 1


def _counted_as(figure: SummarizedFigure, beats: Beats) -> Beats:
    """The beats, numbered so that most of the figure's poses have the counts that the Summary says."""
    counted = [pose for pose in figure.poses if pose.count.isdigit()]
    if not (figure.counts and counted):
        return Beats()
    phrase = figure.counts if figure.counts <= MOST_COUNTED else 8
    rows = np.array(beats.indices)
    ones = [(int(np.abs(rows - pose.row).argmin()) + 1 - int(pose.count)) % phrase for pose in counted]
    return Beats(beats.indices, (1,) * phrase, beats.indices[min(mode(ones), len(rows) - 1)])
