"""The Summary: each figure once, as the key poses of its typical repetition, and the order of the figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import structs

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import Motion, describe_motion
from mocapsum_core.features.trajectory import pose_trajectory
from mocapsum_core.patterns.counts import counts_or_pulse
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.patterns.notation import KeyPose, Notation
from mocapsum_core.patterns.typical import PoseChooser, repetitions_by_figure, rounds_of
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment, cut_to
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.footfalls import footfalls as find_footfalls
from mocapsum_core.util.progress import Progress, paced, portion, silent
from mocapsum_core.util.shown import Shown, public_method

METHOD = "summary"


@dataclass(frozen=True)
class SummarizedFigure:
    """One figure, by its typical repetition.

    Attributes
    ----------
    label : str
    start, stop : int
        The rows of that repetition.
    counts : int or None
        How many counts it lasts, if there are counts.
    times : int
        How often the figure is danced in all, to either side.
    poses : tuple of KeyPose
        One for each of its steps, in order.
    count_rows : tuple of (int, int)
        The row on which each of its counts falls, and that count's number. Empty without counts.
    """

    label: str
    start: int
    stop: int
    counts: int | None
    times: int
    poses: tuple[KeyPose, ...]
    count_rows: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, repr=False)
class Summary(Shown):
    """A dance as a teacher would write it down. `str` gives it as text.

    Attributes
    ----------
    figures : tuple of SummarizedFigure
        Each figure once, as they first appear.
    order : tuple of Segment
        The figures as they are danced. A segment's `caption` reads "B ×4" or "B mirrored".
    provenance : Provenance
    """

    figures: tuple[SummarizedFigure, ...]
    order: tuple[Segment, ...]
    provenance: Provenance

    def __repr__(self) -> str:
        return (
            f"<Summary: {len(self.figures)} figures, {sum(len(each.poses) for each in self.figures)} poses>"
        )

    def __str__(self) -> str:
        lines = []
        for figure in self.figures:
            lines.append(figure.label + (f", {figure.counts} counts" if figure.counts else ""))
            lines += [f"  {pose.step}: {pose.description}".rstrip(": ") for pose in figure.poses]
        return "\n".join([*lines, "Order: " + ", ".join(segment.caption for segment in self.order)])

    @public_method
    def to_lane(self, name: str = "Summary") -> Lane:
        """The key poses as marks, labelled by step, with count, supporting foot and turn as their notes."""
        marks = [
            Mark(pose.row, label=pose.step, note=pose.description, origin="computed", source=METHOD)
            for figure in self.figures
            for pose in figure.poses
        ]
        lane = Lane(name=name, role="computed", provenance=self.provenance, marks=marks)
        return self._hand_on(lane)


def key_rows(figures: Sequence[SummarizedFigure]) -> list[int]:
    """The Summary, its handout and its clips all choose their one viewpoint by these."""
    return [pose.row for figure in figures for pose in figure.poses]


def summarize_figures(
    take: Recording,
    figures: Lane | None = None,
    *,
    footfalls: Sequence[Mark] | None = None,
    counts: Beats | None = None,
    seed: int = 0,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Summary:
    """Show each figure of a dance once: the key poses of its steps, with count, supporting foot and turn.

    Parameters
    ----------
    take : Recording
    figures : Lane, optional
        Labelled segments: a result of `discover`, corrected or not, or a person's own. By default they are
        discovered.
    footfalls : sequence of Mark, optional
        Such as a corrected lane's. By default they are found.
    counts : Beats, optional
        A project's counts. By default they come from the pulse of the motion, if it has one.
    seed : int
        Seeds every random choice.
    corrections : Corrections, optional
        The range to analyse, and the user's corrections to the cleaning.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    Summary

    Raises
    ------
    MocapError
        If `figures` has no labelled segment in the analysed range.
    """
    motion = describe_motion(take, corrections, portion(progress, 0, 0.15))
    if figures is not None and figures.kind != "segments":
        raise MocapError(f"The lane “{figures.name}” holds marks, and a summary is made from segments.")
    beats, are_given = counts_or_pulse(motion, counts, portion(progress, 0.15, 0.3))
    order, steps = _order_and_steps(motion, figures, counts, seed, portion(progress, 0.3, 0.8))
    if footfalls is None:
        footfalls = find_footfalls(take, corrections=corrections, progress=portion(progress, 0.8, 0.9)).marks
    notation = Notation(motion, footfalls, beats, follows_bars=are_given)
    path = pose_trajectory(motion, motion.cleaned.usable, progress=portion(progress, 0.9, 0.95))
    chooser = PoseChooser(motion, path, notation)

    summarized = []
    times_in: dict[str, int] = {}
    by_label = repetitions_by_figure(order, steps)
    for label in paced(list(by_label), portion(progress, 0.95, 1), "Choosing key poses"):
        typical = chooser.typical(by_label[label])
        start, stop = typical[0].start, typical[-1].stop
        own = [segment for segment in order if segment.label == label]
        model = next((each for each in own if each.repeats), Segment(start, stop))
        times_in |= {each.id: _times_in(each, model, notation, corrections.analysed or ()) for each in own}
        times = max(sum(times_in[each.id] for each in own), 1)
        length = notation.usual_length(rounds_of(by_label[label]), start, stop)
        distinct = chooser.distinct_steps(typical)
        key_poses = notation.key_poses(distinct, start, length)
        count_rows = notation.count_rows(distinct, start, length)
        summarized.append(SummarizedFigure(label, start, stop, length, times, key_poses, count_rows))
    # The order must add up to how often each figure is said to be danced.
    order = [
        structs.replace(each, repeats=times_in[each.id]) if times_in.get(each.id, 0) > 1 else each
        for each in order
    ]
    progress(1, "Done")
    return Summary(tuple(summarized), tuple(order), Provenance(METHOD, {"seed": seed}, take.content_hash))


def _order_and_steps(
    motion: Motion, figures: Lane | None, counts: Beats | None, seed: int, progress: Progress
) -> tuple[list[Segment], Lane]:
    """The labelled figures in the analysed range, and a lane with at least one step under each of them."""
    take, corrections = motion.take, motion.sampling.corrections
    find = partial(discover, take, seed=seed, counts=counts, corrections=corrections, progress=progress)
    if figures is None:
        found = find()
        return found.segments, _lane_of(found.substates)

    start, stop = analysed_rows(take, corrections)
    order = [segment for segment in cut_to(figures.standing(), start, stop) if segment.label]
    if not order:
        raise MocapError(
            f"The lane “{figures.name}” has no labelled segment in the analysed range, "
            "so there is nothing to summarize."
        )
    steps = _lane_of(figures.substates)
    if _substates_are_steps(figures) and all(steps.between(each.start, each.stop) for each in order):
        return order, steps
    found = find(labels=order)
    steps = _lane_of(found.substates)
    # A lane that says how its figures repeat, or to which side, is taken at its word.
    if any(each.repeats or each.mirrored for each in order):
        return [each for each in order if steps.between(each.start, each.stop)], steps
    return found.labelled_segments, steps


def _substates_are_steps(lane: Lane) -> bool:
    made = lane.provenance
    return made is not None and made.method == "auto" and made.parameters.get("level") == "actions"


def _lane_of(segments: Sequence[Segment]) -> Lane:
    return Lane(name="", kind="segments", segments=list(segments))


def _times_in(segment: Segment, model: Segment, notation: Notation, range_edges: Sequence[int]) -> int:
    """What the segment says itself, or else what its length says beside a `model` whose repeats are known."""
    if segment.repeats:
        return segment.repeats
    # The tempo may have changed, so lengths are compared in counts where there are any.
    own, known = (notation.counts_between(each.start, each.stop) for each in (segment, model))
    if not (own and known):
        own, known = segment.stop - segment.start, model.stop - model.start
    # What an edge of the analysed range leaves of a figure may be too little to count.
    least = 0 if segment.start in range_edges or segment.stop in range_edges else 1
    return max(round((model.repeats or 1) * own / known), least)
