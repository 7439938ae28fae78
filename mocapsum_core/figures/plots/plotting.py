"""`plot`: any research view, from a take or from a result. matplotlib loads only when one is drawn."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.errors import MocapError
from mocapsum_core.figures.plots.request import Request
from mocapsum_core.figures.plots.saving import check_figure_output, save_figure
from mocapsum_core.figures.plots.views import VIEWS
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.takes import StrPath
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.shown import Shown

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

MM_PER_INCH = 25.4
NARROWEST_MM, WIDEST_MM = 70, 500


def plot(
    take: Recording | Shown,
    view: str,
    path: StrPath | None = None,
    *,
    lane: Lane | None = None,
    measures: Sequence[str] | None = None,
    figure: str | None = None,
    rows: tuple[int, int] | None = None,
    at: Sequence[int] | None = None,
    encoder: StrPath | None = None,
    width_mm: float | None = None,
    project: Project | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> "PaperFigure":
    """Draw a research view for a paper, and save it if there is a `path`.

    Parameters
    ----------
    take : Recording or result
        A take is analysed with the default settings. For others, give the result of `discover` or
        `classify` (model, dendrogram, trajectory), `summarize` (hierarchy, correlation), `measure`
        (measures, repetitions) or `align` (alignment, which needs its result).
    view : str
        "model", "dendrogram", "trajectory", "hierarchy", "correlation", "reconstruction", "measures",
        "repetitions" or "alignment".
    path : path, optional
        A file that ends in .pdf, .svg or .png.
    lane : Lane, optional
        With a take: the key frames of correlation, or the marks or segments of measures and repetitions.
    measures : sequence of str, optional
        With a take, for measures and repetitions: their names, as for `measure`.
    figure : str, optional
        For repetitions: only the figure of the dance that has this label.
    rows : (int, int), optional
        For a view along time: the start and stop of the stretch to show.
    at : sequence of int, optional
        For reconstruction: the rows to draw. By default, six that are evenly spaced.
    encoder : path, optional
        For reconstruction: a saved auto-encoder, in place of the take's own.
    width_mm : float, optional
        From 70 to 500. By default 89, which is one column of a journal, or 182, which is two.
    project : Project, optional
        Gives the corrections, the counts and the labels' colours.
    force : bool
        Replace a file that is not this function's own untouched output.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    matplotlib.figure.Figure
        It is not known to pyplot, and keeps its style when you change it and call its `savefig`.

    Raises
    ------
    MocapError
        If the view cannot be made from what is given, or an option does not belong to it.
    """
    if view not in VIEWS:
        raise MocapError(f"There is no view {view!r}; the views are: {', '.join(VIEWS)}.")
    if project is None and (context := take._context):
        project = Project(beats=context.beats, vocabulary=context.vocabulary)
    request = Request(
        view,
        take,
        project or Project(),
        lane,
        measures,
        figure,
        rows,
        at,
        encoder,
        inches_of(width_mm),
        progress,
    )
    request.check(VIEWS[view].options)
    output = None
    if path is not None:
        sources = request.sources()
        output = Output(Path(path), "plot", sources, sources, force)
        check_figure_output(output)
    drawn = VIEWS[view].draw(request)
    if output:
        for message in save_figure(drawn, output):
            warnings.warn(message, stacklevel=3)
    return drawn


def inches_of(width_mm: float | None) -> float | None:
    if width_mm is None:
        return None
    if not NARROWEST_MM <= width_mm <= WIDEST_MM:
        raise MocapError(f"A figure is {NARROWEST_MM} to {WIDEST_MM} mm wide, not {width_mm:g}.")
    return width_mm / MM_PER_INCH
