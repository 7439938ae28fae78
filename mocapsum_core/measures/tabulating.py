"""Measuring a take at the marks or over the segments of a lane."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.errors import MocapError
from mocapsum_core.measures.catalog import OF_STEPS, Catalog
from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.measurer import Measurer, marked_steps
from mocapsum_core.measures.result import Measurements
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import is_footfall_lane
from mocapsum_core.util.progress import Progress, in_turn, silent
from mocapsum_core.util.table import Table


def measure(
    take: Recording,
    lane: Lane | None = None,
    measures: Sequence[str] | None = None,
    *,
    beats: Beats | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    project: Project | None = None,
    progress: Progress = silent,
) -> Measurements:
    """Measure angles, heights, speeds, distances, steps or the file's own channels.

    Parameters
    ----------
    take : Recording
    lane : Lane, optional
        The table has a row for each of its marks or segments. Without it, there is one for each frame.
    measures : sequence of str, optional
        Names such as ``left_knee_angle``, ``LTOE_height`` or ``left_wrist_to_right_wrist``, which
        `list_measures` gives. By default the main angles, a few heights and speeds, and the turn.
    beats : Beats, optional
        The counts, for each row's offset from the beat.
    corrections : Corrections, optional
        A project's repairs to the take.
    project : Project, optional
        Its lane of footfalls, if it has one, says when the steps are taken.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    Measurements

    Raises
    ------
    MocapError
        If the take has no measure of such a name.
    """
    catalog = Catalog(take)
    project = project or Project()
    chosen = usual_measures(catalog, lane) if measures is None else catalog.chosen(measures)
    refuse_steps_if_blind(chosen, project)
    measurer = Measurer(catalog, corrections, marked_steps(lane, project))
    return measured(measurer, chosen, lane, beats or Beats(), progress)


def list_measures(take: Recording) -> Table:
    """The name, unit and definition of each measure that a take offers.

    Parameters
    ----------
    take : Recording

    Returns
    -------
    Table
        A row for each measure, with the name that `measure` takes.
    """
    return Catalog(take).table()


def usual_measures(catalog: Catalog, lane: Lane | None) -> list[Measure]:
    return catalog.usual(with_steps=lane is not None and is_footfall_lane(lane))


def refuse_steps_if_blind(measures: Sequence[Measure], project: Project) -> None:
    """Their curves would show an annotator where the footfalls are found."""
    if any(each.words in OF_STEPS for each in measures):
        project.refuse_if_blind()


def measured(
    measurer: Measurer, measures: Sequence[Measure], lane: Lane | None, beats: Beats, progress: Progress
) -> Measurements:
    take = measurer.catalog.take
    if not measures and lane is None:
        raise MocapError(
            f"Nothing is measured in {take.name}: name a measure, or a lane for its timing alone."
        )
    curves = {each.name: measurer.curve(each, stage) for each, stage in in_turn(measures, progress)}
    warnings = []
    if not measures:
        warnings.append(f"{take.name} has no known joints or channels, so the table holds only the timing.")
    if empty := [name for name, values in curves.items() if np.isnan(values).all()]:
        warnings.append(f"No frame has a value of {listed(empty)}.")
    if lane is not None and not beats.indices:
        warnings.append("The take has no counts, so there are no offsets from the beat.")
    progress(1.0, "Done")
    return Measurements(tuple(measures), curves, lane, beats, tuple(warnings), measurer)
