"""Each view that `plot` offers: the analysis behind it, unless its result is given, and then its figure.

Imports are late, since a view needs only its own analysis, and some load torch or hmmlearn.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import structs

from mocapsum_core.errors import MocapError
from mocapsum_core.figures.plots.request import Request
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import even_sample

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure
    from mocapsum_core.keyframes.result import KeyFrames
    from mocapsum_core.measures.result import Measurements
    from mocapsum_core.patterns.result import Patterns

USUAL_POSES, MOST_POSES = 6, 24


def _patterns(request: Request) -> "Patterns":
    from mocapsum_core.patterns.discovery import discover
    from mocapsum_core.patterns.result import Patterns

    if take := request.take_to_analyse():
        project = request.project
        found = discover(
            take, counts=project.beats, corrections=project.corrections, progress=request.progress
        )
    else:
        found = request.result(Patterns, "a take or its patterns")
    if not found.substates:
        raise MocapError("None of the model's patterns was recognised in this take.")
    return found


def _model(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.model_diagram import model_figure

    return model_figure(_patterns(request).structure, request.project.vocabulary, request.width)


def _dendrogram(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.pattern_space import dendrogram_figure

    return dendrogram_figure(_patterns(request).structure, request.project.vocabulary, request.width)


def _trajectory(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.pattern_space import trajectory_figure

    return trajectory_figure(_patterns(request).structure, request.project.vocabulary, request.width)


def _key_frames(request: Request, method: str) -> "KeyFrames":
    from mocapsum_core.keyframes.result import KeyFrames
    from mocapsum_core.keyframes.summary import summarize

    if take := request.take_to_analyse():
        request.rows_of(take)
        return summarize(take, method, corrections=request.project.corrections, progress=request.progress)
    return request.result(KeyFrames, "a take or its key frames")


def _hierarchy(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.key_frames import hierarchy_figure

    keys = _key_frames(request, "hsmrs")
    if keys.run.method != "hsmrs":
        raise MocapError(f"Only H-SMRS has a hierarchy, and these key frames are by {keys.run.method}.")
    if not keys.tree:
        raise MocapError("H-SMRS made no division of this take.")
    asked = keys.run.request
    rows = request.rows_of(asked.take) or (asked.start, asked.stop)
    return hierarchy_figure(keys.tree, asked.take.clock, rows, request.width)


def _correlation(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.layouts.correlation import CorrelationLayout, analysed_coverage, analysed_keys
    from mocapsum_core.figures.plots.key_frames import correlation_figure

    if request.lane and (take := request.take_to_analyse()):
        lane, corrections = request.lane, request.project.corrections
    else:
        picked = _key_frames(request, "auto")
        asked = picked.run.request
        take, lane = asked.take, picked.to_lane()
        # Key frames that were picked from a part of the take stand for that part alone.
        is_part = asked.settings["start"] is not None or asked.settings["stop"] is not None
        corrections = (
            structs.replace(asked.corrections, analysed=(asked.start, asked.stop))
            if is_part
            else asked.corrections
        )
    rows = request.rows_of(take)
    keys = analysed_keys(lane, take, corrections)
    if not len(keys):
        raise MocapError(f"The lane “{lane.name}” has no marks in the analysed part of the take.")
    coverage = analysed_coverage(take, corrections, request.progress)
    layout = CorrelationLayout.of_keys(coverage, keys, lane.name, request.progress)
    return correlation_figure(layout, take.clock, rows, request.width)


def _reconstruction(request: Request) -> "PaperFigure":
    from mocapsum_core.features.autoencoder import load_encoder
    from mocapsum_core.features.reconstruction import reconstruction
    from mocapsum_core.figures.plots.reconstruction import reconstruction_figure

    take = request.result(Recording, "a take")
    rows = list(request.at or ())
    if len(rows) > MOST_POSES:
        raise MocapError(f"A figure holds {MOST_POSES} poses, not {len(rows)}.")
    if outside := [row for row in rows if not take.clock.holds(row)]:
        raise MocapError(f"Row {outside[0]} is not in {take.name}, which has {len(take)}.")
    encoder = load_encoder(request.encoder) if request.encoder else None
    found = reconstruction(take, request.project.corrections, encoder=encoder, progress=request.progress)
    if not rows:
        usable = np.flatnonzero(found.cleaned.usable)
        rows = usable[even_sample(len(usable), USUAL_POSES)].tolist()
    return reconstruction_figure(found, rows, request.width)


def _measurements(request: Request) -> "Measurements":
    from mocapsum_core.measures.result import Measurements
    from mocapsum_core.measures.tabulating import measure

    if not isinstance(request.source, Recording):
        return request.result(Measurements, "a take or its measurements")
    project = request.project
    return measure(
        request.source,
        request.lane,
        request.measures,
        corrections=project.corrections,
        project=project,
        progress=request.progress,
    )


def _measures(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.curves import Curve, curves_figure

    found = _measurements(request)
    curves = [Curve(each.title, each.unit, found.curves[each.name]) for each in found.measures]
    rows = request.rows_of(found.take)
    return curves_figure(
        curves, found.take.clock, found.lane, rows, request.project.vocabulary, request.width
    )


def _repetitions(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.repetitions import repetitions_figure

    return repetitions_figure(_measurements(request).profiles(request.figure), request.width)


def _alignment(request: Request) -> "PaperFigure":
    from mocapsum_core.figures.plots.alignment import alignment_figure
    from mocapsum_core.matching.alignment.result import Alignment

    alignment = request.result(Alignment, "the result of align")
    rows = request.rows_of(alignment.ours.take)
    return alignment_figure(alignment, alignment.differences(request.project.beats), rows, request.width)


class View(NamedTuple):
    draw: Callable[[Request], "PaperFigure"]
    options: tuple[str, ...] = ()


VIEWS = {
    "model": View(_model),
    "dendrogram": View(_dendrogram),
    "trajectory": View(_trajectory),
    "hierarchy": View(_hierarchy, ("rows",)),
    "correlation": View(_correlation, ("lane", "rows")),
    "reconstruction": View(_reconstruction, ("at", "encoder")),
    "measures": View(_measures, ("lane", "measures", "rows")),
    "repetitions": View(_repetitions, ("lane", "measures", "figure")),
    "alignment": View(_alignment, ("rows",)),
}
