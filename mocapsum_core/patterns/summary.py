"""The Summary: each figure once, as the key poses of its typical repetition, and the order of the figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.motion import Motion, describe_motion
from mocapsum_core.features.trajectory import Trajectory, norms, pose_trajectory
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.patterns.notation import KeyPose, Notation
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.footfalls import footfalls as find_footfalls
from mocapsum_core.rhythm.pulse import find_pulse
from mocapsum_core.util.arrays import even_sample
from mocapsum_core.util.progress import Progress, paced, portion, silent

METHOD = "summary"
MOST_COMPARED = 30  # repetitions
SAME_POSE = 0.5  # of the spread of the poses that the dance passes through
CUT_OFF_S = 0.5

Repetition = Sequence[Segment]
"""Its steps."""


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
    """

    label: str
    start: int
    stop: int
    counts: int | None
    times: int
    poses: tuple[KeyPose, ...]


@dataclass(frozen=True, repr=False)
class Summary:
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

    def to_lane(self, name: str = "Summary") -> Lane:
        """The key poses as marks, labelled by step, with count, supporting foot and turn as their notes."""
        marks = [
            Mark(pose.row, label=pose.step, note=pose.description, origin="computed", source=METHOD)
            for figure in self.figures
            for pose in figure.poses
        ]
        return Lane(name=name, role="computed", provenance=self.provenance, marks=marks)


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
        If `figures` has no labelled segment in the take.
    """
    motion = describe_motion(take, corrections, portion(progress, 0, 0.2))
    if figures is not None and figures.kind != "segments":
        raise MocapError(f"The lane “{figures.name}” holds marks, and a summary is made from segments.")
    if figures is None or not _has_own_steps(figures):
        labels = None if figures is None else figures.standing()
        stage = portion(progress, 0.2, 0.8)
        found = discover(
            take, seed=seed, labels=labels, counts=counts, corrections=corrections, progress=stage
        )
        order = found.segments if labels is None else found.labelled_segments
        steps = found.substates
    else:
        order, steps = figures.standing(), figures.substates
    if footfalls is None:
        footfalls = find_footfalls(take, corrections=corrections, progress=portion(progress, 0.8, 0.9)).marks
    is_given = counts is not None and len(counts.indices) > 1
    beats = counts if counts and is_given else Beats(tuple(find_pulse(motion).tolist()))
    notation = Notation(motion, footfalls, beats, follows_bars=is_given)
    path = pose_trajectory(motion, motion.cleaned.usable, progress=portion(progress, 0.9, 0.95))

    sample = poses(take, motion.cleaned, heading_free=True, rows=path.rows[even_sample(len(path), 1000)])
    radius = SAME_POSE * float(np.sqrt(sample.var(0).sum()))
    summarized = []
    by_label = _repetitions(order, steps)
    for label in paced(list(by_label), portion(progress, 0.95, 1), "Choosing key poses"):
        typical = _typical(motion, path, notation, by_label[label])
        start, stop = typical[0].start, typical[-1].stop
        own = [segment for segment in order if segment.label == label]
        times = sum(each.repeats or round((each.stop - each.start) / (stop - start)) for each in own) or 1
        key_poses = notation.key_poses(_distinct_steps(motion, path, notation, typical, radius), start, stop)
        summarized.append(
            SummarizedFigure(label, start, stop, notation.length(start, stop), times, key_poses)
        )
    progress(1, "Done")
    return Summary(tuple(summarized), tuple(order), Provenance(METHOD, {"seed": seed}, take.content_hash))


def _has_own_steps(lane: Lane) -> bool:
    """Whether a lane's sub-states are steps, and lie under all of its segments, however those were edited."""
    made = lane.provenance
    is_default = made is not None and made.method == "auto" and made.parameters.get("level") == "actions"
    steps = Lane(name="", kind="segments", segments=lane.substates)
    return is_default and all(steps.between(each.start, each.stop) for each in lane.standing())


def _repetitions(order: Sequence[Segment], steps: Sequence[Segment]) -> dict[str, list[Repetition]]:
    """By figure. Each begins with the first step, and has no step twice."""
    lane = Lane(name="", kind="segments", segments=list(steps))
    best = {segment.label: _merit(segment) for segment in sorted(order, key=_merit)}
    found: dict[str, list[Repetition]] = {segment.label: [] for segment in order}
    for segment in order:
        if _merit(segment) < best[segment.label]:
            continue
        inside = [
            step.resized(max(step.start, segment.start), min(step.stop, segment.stop))
            for step in lane.between(segment.start, segment.stop)
        ]
        labels = [step.label for step in inside]
        goes_round = len(set(labels)) < len(labels)
        first = min(labels, key=lambda label: (len(label), label)) if goes_round else None
        repetition: list[Segment] = []
        for step in inside:
            if not repetition or step.label == first or step.label in (each.label for each in repetition):
                repetition = []
                found[segment.label].append(repetition)
            repetition.append(step)
    return {label: own for label, own in found.items() if own}


def _merit(segment: Segment) -> tuple[bool, bool]:
    """A figure is shown to its first side, and from where it is steadily repeated, if it can be."""
    return not segment.mirrored, bool(segment.repeats)


def _typical(
    motion: Motion, path: Trajectory, notation: Notation, repetitions: Sequence[Repetition]
) -> Repetition:
    """Of those with the most different steps in their usual order, the most typical that was not repaired."""
    spellings = [tuple(step.label for step in repetition) for repetition in repetitions]
    frequency = Counter(spellings)
    usual = max(
        frequency, key=lambda spelling: (len(set(spelling)) ** 2 * frequency[spelling] ** 0.5, -len(spelling))
    )
    whole = [each for each, spelling in zip(repetitions, spellings, strict=True) if spelling == usual]
    whole = [whole[place] for place in even_sample(len(whole), MOST_COMPARED)]
    rows = np.array([[notation.key_row(path, step) for step in repetition] for repetition in whole])
    shapes = poses(motion.take, motion.cleaned, heading_free=True, rows=rows.ravel()).reshape(len(whole), -1)
    unusual = norms(shapes - np.median(shapes, axis=0))
    repairs = motion.cleaned.altered[rows].reshape(len(whole), -1).any(1)
    return whole[int(np.lexsort([unusual, repairs])[0])]


def _distinct_steps(
    motion: Motion, path: Trajectory, notation: Notation, repetition: Repetition, radius: float
) -> Mapping[int, Segment]:
    """The steps by their key rows, without those that neither change the pose nor put a foot down."""
    rate = motion.take.rate
    rows = np.array([notation.key_row(path, step) for step in repetition])
    shapes = poses(motion.take, motion.cleaned, heading_free=True, rows=rows)
    kept: dict[int, Segment] = {}
    shown = None
    for step, row, shape in zip(repetition, rows.tolist(), shapes, strict=True):
        # The take may begin or end in the midst of a movement, which only seems to be slowest there.
        is_at_end = step.start <= path.rows[0] or step.stop > path.rows[-1]
        is_cut_off = is_at_end and step.stop - step.start < CUT_OFF_S * rate and len(repetition) > 2
        is_new = shown is None or norms(shape - shown) > radius
        if notation.lands_in(step) or (is_new and not is_cut_off):
            kept[row] = step
            shown = shape
    return kept
