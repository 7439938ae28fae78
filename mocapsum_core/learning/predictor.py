"""From a take's channels to candidate marks or segments, each with its evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocapsum_core.learning.familiarity import Familiarity, credence, leaning_to_examples, unlikeness_of
from mocapsum_core.learning.lessons import Events
from mocapsum_core.learning.mark_decoding import decode_marks
from mocapsum_core.learning.network import Weights, channel_scales, probabilities
from mocapsum_core.learning.order import Order
from mocapsum_core.learning.segment_decoding import decode_segments, segment_evidence
from mocapsum_core.learning.verification import CERTAIN, Prototypes
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.project.model import Kind
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion, silent

TEMPOS = (0.8, 1.0, 1.25)
"""A take is read at each of these, and the answers are averaged."""


class Candidates(NamedTuple):
    events: Events
    evidence: Array
    """(N, 2) from the decoder."""
    strangeness: Array
    """(N,) beside the examples of each one's label."""
    likeness: Array
    """(N,) log-odds from the `Prototypes`."""

    def only(self, chosen: Array) -> "Candidates":
        return Candidates(self.events.only(chosen), *(column[chosen] for column in self[1:]))


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    kind: Kind
    layout: ChannelLayout
    networks: tuple[Weights, ...]
    order: Order
    familiarity: Familiarity
    prototypes: Prototypes

    def candidates(self, values: Array, breaks: Array, progress: Progress = silent) -> Candidates:
        """From (samples, channels). `breaks` are the samples at which the capture starts again."""
        count = len(self.order.scales)
        curves = self._curves(values, portion(progress, 0, 0.7))[:, 1:]
        unlikeness = unlikeness_of(
            self.familiarity.examples, self.layout, values, count, portion(progress, 0.7, 1)
        )
        strangeness = self.familiarity.strangeness(unlikeness)
        if self.kind == "marks":
            marks, evidence = decode_marks(leaning_to_examples(curves, unlikeness), self.order)
            own_strangeness = marks.means_of(strangeness)
            log_odds_alone = evidence[:, 1] + np.log(credence(own_strangeness))
            likeness = self.prototypes.likeness(self.layout, values, marks, log_odds_alone)
            return Candidates(marks, evidence, own_strangeness, likeness)
        onsets = curves[:, count:]
        inside = leaning_to_examples(curves[:, :count] + onsets, unlikeness)
        # What is like no example must end a segment, not merely lower the confidence of the whole.
        familiar = credence(strangeness.min(1, keepdims=True))
        segments = decode_segments(inside * familiar, onsets, self.order, breaks)
        evidence = segment_evidence(segments, inside, self.order)
        return Candidates(segments, evidence, segments.means_of(strangeness), np.full(len(evidence), CERTAIN))

    def _curves(self, values: Array, progress: Progress) -> Array:
        """(samples, outputs) probabilities."""
        standardized = ((values - self.layout.mean) / channel_scales(self.layout)).astype(np.float32)
        samples = np.arange(len(values))
        answers = []
        for tempo, stage in in_turn(TEMPOS, progress):
            played = _at(standardized, np.arange(0, len(values), tempo))
            each = [probabilities(network, played, share) for network, share in in_turn(self.networks, stage)]
            answers.append(_at(np.mean(each, 0), samples / tempo))
        return np.asarray(np.mean(answers, 0))


def _at(table: Array, places: Array) -> Array:
    """The rows at places with fractions."""
    below = places.astype(np.intp)
    shares = (places - below).astype(np.float32)[:, None]
    return np.asarray(
        (1 - shares) * table.take(below, 0, mode="clip") + shares * table.take(below + 1, 0, mode="clip")
    )
