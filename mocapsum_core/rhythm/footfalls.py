"""When each foot lands and leaves, as marks."""

from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from mocapsum_core.cleaning.pipeline import LONGEST_DROPOUT_S, NO_CORRECTIONS
from mocapsum_core.features.motion import Motion, describe_motion
from mocapsum_core.project.model import Lane, Mark, Provenance, new_id
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import METHOD, FootEvent
from mocapsum_core.rhythm.feet import feet_of, foot_positions, has_feet
from mocapsum_core.rhythm.foot_tracks import track_feet
from mocapsum_core.rhythm.stance import feet_down
from mocapsum_core.rhythm.steps_in_place import with_steps_in_place
from mocapsum_core.rhythm.swings import swings_of
from mocapsum_core.util.arrays import Array, runs
from mocapsum_core.util.cache import Memory
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.threads import in_parallel

LANE_NAME = "Footfalls"

_Events = dict[FootEvent, Array]
"""The rows at which each foot of one dancer lands, and those at which it leaves."""
_MEMORY: Memory[dict[str, _Events]] = Memory(1, lambda _: 0)


@dataclass(frozen=True, repr=False)
class Footfalls(Shown):
    """The moments at which the feet of a take land and leave.

    Attributes
    ----------
    marks : tuple of Mark
        In order of time, each with its `dancer`, and labelled `Left Foot Strike`, `Left Foot Off`,
        `Right Foot Strike` or `Right Foot Off`. A foot that is down when the take begins has no strike there.
    warnings : tuple of str
        Why there are no marks, or none for some dancer or stretch of time.
    provenance : Provenance
        How they were found.
    """

    marks: tuple[Mark, ...]
    warnings: tuple[str, ...]
    provenance: Provenance

    def __repr__(self) -> str:
        return f"<Footfalls: {len(self.marks)} marks>"

    @public_method
    def to_lane(self, name: str = LANE_NAME) -> Lane:
        """A computed lane of the marks."""
        lane = Lane(name=name, role="computed", provenance=self.provenance, marks=list(self.marks))
        return self._hand_on(lane)


def footfalls(
    take: Recording, *, corrections: Corrections = NO_CORRECTIONS, progress: Progress = silent
) -> Footfalls:
    """Find when each foot of each dancer lands and leaves.

    Parameters
    ----------
    take : Recording
        Markers, a skeleton or keypoints. One without feet gives no marks, and a warning.
    corrections : Corrections, optional
        A project's corrections to the cleaning of the take, and its analysed range.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    Footfalls
    """
    provenance = Provenance(METHOD, take_hash=take.content_hash)
    if not has_feet(take):
        reason = f"{take.name} has no points that are known to be feet, so it has no footfalls."
        return Footfalls((), (reason,), provenance)
    motion = describe_motion(take, corrections, portion(progress, 0, 0.6))
    marks: list[Mark] = []
    warnings = []
    # A lane orders the marks of one frame by id, so rising ids make every run list them alike.
    prefix = new_id()
    ids = (f"{prefix}{number:08x}" for number in count())
    for dancer, events in _find_events(motion, portion(progress, 0.6, 1)).items():
        who = dancer if len(motion.bodies) > 1 else take.name
        if not feet_of(take, dancer):
            warnings.append(f"{who} has no points that are known to be feet, and so no footfalls.")
        elif (unseen := _unseen_feet(motion, dancer) & motion.cleaned.usable_for(dancer)).any():
            seconds = unseen.sum() / take.rate
            warnings.append(f"No steps of {who} are looked for in {seconds:.1f} s in which a foot is unseen.")
        elif not any(len(rows) for rows in events.values()):
            warnings.append(f"No foot of {who} lands or leaves the floor.")
        # The marks are made anew each time, since no two lanes may share an id.
        for event, rows in events.items():
            marks += [
                Mark(row, label=event.label, dancer=dancer, origin="computed", source=METHOD, id=next(ids))
                for row in rows.tolist()
            ]
    progress(1.0, "Done")
    return Footfalls(tuple(sorted(marks, key=lambda mark: mark.index)), tuple(warnings), provenance)


def strikes_by_dancer(motion: Motion, progress: Progress = silent) -> dict[str, Array]:
    """The rows, in order, at which either foot lands. Dancers whose feet never land are left out."""
    strikes = {}
    for dancer, events in _find_events(motion, progress).items():
        landings = [rows for event, rows in events.items() if event.lands and len(rows)]
        if landings:
            strikes[dancer] = np.sort(np.concatenate(landings))
    return strikes


def _find_events(motion: Motion, progress: Progress) -> dict[str, _Events]:
    """By dancer. Callers share one computation."""

    def compute() -> dict[str, _Events]:
        dancers = list(motion.bodies)
        events = in_parallel(partial(_dancer_events, motion), dancers, progress)
        return dict(zip(dancers, events, strict=True))

    return _MEMORY.get(motion.cleaned.key, compute, progress)


def _dancer_events(motion: Motion, dancer: str, progress: Progress) -> _Events:
    take = motion.take
    feet = feet_of(take, dancer)
    seen = motion.cleaned.usable_for(dancer) & ~_unseen_feet(motion, dancer)
    if not feet or not seen.any():
        return {}
    first, last = np.flatnonzero(seen)[[0, -1]].tolist()
    rows = slice(first, last + 1)
    positions = [foot_positions(take, motion.cleaned.positions, foot, rows) for foot in feet.values()]
    tracks = track_feet(positions, take.rate, progress)
    stances = feet_down(motion, dancer, tracks, rows, seen[rows])
    swings = [swings_of(track, down, take.rate) for track, down in zip(tracks, stances, strict=True)]
    if len(feet) == 2:
        swings = with_steps_in_place(motion, dancer, first, tracks, swings)
    events = {}
    for side, own in zip(feet, swings, strict=True):
        offs, strikes = own.T
        events[FootEvent(side, lands=False)] = first + offs[offs > 0]
        events[FootEvent(side, lands=True)] = first + strikes[first + strikes <= last]
    return events


def _unseen_feet(motion: Motion, dancer: str) -> Array:
    """(rows,): a whole foot is missing for so long that what fills the gap says nothing of its steps."""
    take = motion.take
    unseen = np.zeros(len(take), bool)
    for foot in feet_of(take, dancer).values():
        missing = np.asarray(np.isnan(take.positions[:, foot.points, 0]).all(axis=1))
        for start, stop in runs(missing):
            unseen[start:stop] |= stop - start > LONGEST_DROPOUT_S * take.rate
    return unseen
