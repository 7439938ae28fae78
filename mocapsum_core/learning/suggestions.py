"""What a model of someone's marking suggests in a take, as a lane to review."""

from dataclasses import dataclass
from typing import Any

import msgspec

from mocapsum_core.features.sampling import Sampling
from mocapsum_core.learning.lessons import EVERYONE, Events
from mocapsum_core.learning.model import MarkingModel
from mocapsum_core.patterns.signals import parts_of, read_motion
from mocapsum_core.project.model import LEARNED, Lane, Mark, Provenance, Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion
from mocapsum_core.util.shown import Shown

LANE_NAME = "Learned"
LEAST_CONFIDENCE = 0.1
"""Suggestions down to this are kept in the lane, behind its threshold."""


@dataclass(frozen=True, repr=False)
class Suggestions(Shown):
    """What a model of someone's marking suggests in a take.

    Attributes
    ----------
    marks, segments : list
        Those that it is sure enough of, each with its `confidence`. One of the two is empty.
    warnings : list of str
        What the user should know, such as that nothing was recognised.
    """

    lane: Lane
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Suggestions: {len(self.lane.standing())} {self.lane.kind}>"

    @property
    def marks(self) -> list[Mark]:
        return [mark for mark in self.lane.marks if self.lane.counts(mark)]

    @property
    def segments(self) -> list[Segment]:
        return [segment for segment in self.lane.segments if self.lane.counts(segment)]

    def to_lane(self) -> Lane:
        """A lane to review. Behind its `threshold` it also holds the doubtful ones."""
        return self._hand_on(self.lane.with_items(self.lane.items))


def suggest(
    take: Recording, model: MarkingModel, corrections: Corrections, progress: Progress
) -> Suggestions:
    """What `classify` gives for a model of marking."""
    layout = model.predictor.layout
    motion = read_motion(take, corrections, portion(progress, 0, 0.4))
    parts = parts_of(motion)
    # A label may hang on the very point that is missing, so none is estimated.
    values, warnings = layout.arranged(take, parts, most_missing=0)
    candidates = model.predictor.candidates(values, motion.sampling.sample_edges, portion(progress, 0.4, 1))
    confidences = model.calibration.confidences(candidates)
    kept = confidences >= LEAST_CONFIDENCE
    dancers = layout.dancers_in(take, parts)
    items = _items(model, candidates.events.only(kept), confidences[kept], motion.sampling, dancers)

    parameters = model.provenance.parameters | {"examples": msgspec.to_builtins(list(model.examples))}
    made = Provenance(LEARNED, parameters, take.content_hash)
    lane = Lane(
        name=LANE_NAME, kind=model.kind, role="suggestions", provenance=made, threshold=model.threshold
    )
    lane = lane.with_items(items)
    if not lane.standing():
        warnings.append(f"None of the {model.kind} that the model learned were found in {take.name}.")
    progress(1, "Done")
    return Suggestions(lane, warnings)


def _items(
    model: MarkingModel, events: Events, confidences: Array, sampling: Sampling, dancers: list[str]
) -> list[Mark | Segment]:
    if model.kind == "marks":
        starts = stops = sampling.rows_at(events.starts)
    else:
        starts, stops = sampling.rows_of_spans(events.starts, events.ends + 1)
    items: list[Mark | Segment] = []
    columns = (events.categories, starts, stops, confidences.round(3))
    for number, start, stop, confidence in zip(*(column.tolist() for column in columns), strict=True):
        label, dancer = model.categories[number]
        fields: dict[str, Any] = {
            "label": label,
            "dancer": "" if dancer == EVERYONE else dancers[dancer],
            "origin": "computed",
            "source": LEARNED,
            "confidence": confidence,
        }
        if model.kind == "marks":
            items.append(Mark(start, **fields))
        elif start < stop:
            items.append(Segment(start, stop, **fields))
    return items
