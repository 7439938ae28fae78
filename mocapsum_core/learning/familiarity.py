"""How like the annotator's own examples a movement is. A network alone names even what it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.learning.lessons import Events, SampledLesson
from mocapsum_core.patterns.examples import Examples, choose_examples
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, silent
from mocapsum_core.util.smoothing import smooth

AROUND_MARK = 1.2 * RATE
"""The movement that belongs to a mark lies within this many samples."""
TOGETHER = 0.15 * RATE
SIGMA = 0.6 * RATE
LEAST_USUAL, MOST_USUAL = 0.35, 0.5
"""The unlikeness that is allowed for another performer, however alike or unlike the few that were seen."""
USUAL_UNTRIED = 0.4
"""Where only one take has the label."""
TOO_STRANGE, FADE = 0.25, 0.04
"""The strangeness at which a confidence is halved, and how gradually."""
TEMPERATURE = 0.07
"""A label whose examples are more unlike by this much is less likely by a factor of e."""


@dataclass(frozen=True, eq=False, repr=False)
class Familiarity:
    examples: Examples
    """Their `states` are the categories."""
    usual: Array
    """(K,) how unlike its examples a category is when it is seen in another take."""

    def strangeness(self, unlikeness: Array) -> Array:
        """(samples, K): by how much each sample is more unlike each category than is usual, or 0."""
        return np.asarray(np.maximum(unlikeness - self.usual, 0))

    def among(self, shown: Array) -> "Familiarity":
        """With only the examples at the flagged samples, counted through one lesson after another."""
        return replace(self, examples=_only(self.examples, shown[self.examples.places]))


def credence(strangeness: Array) -> Array:
    """A factor for a probability: 1 for what is familiar, falling to 0 for what is not."""
    at_zero = 1 + np.exp(-TOO_STRANGE / FADE)
    return np.asarray(at_zero / (1 + np.exp((strangeness - TOO_STRANGE) / FADE)))


def leaning_to_examples(curves: Array, unlikeness: Array) -> Array:
    """The (samples, K) probabilities with the same sums, shifted to the labels whose examples are nearest.

    It is a product of two experts. From a few examples, the nearest one is a better guide than a network.
    """
    nearness = np.exp((unlikeness.min(1, keepdims=True) - unlikeness) / TEMPERATURE)
    joint = (curves + 1e-2 * curves.mean(1, keepdims=True) + 1e-12) * nearness
    return np.asarray(curves.sum(1, keepdims=True) * joint / joint.sum(1, keepdims=True))


def fit_familiarity(
    lessons: Sequence[SampledLesson], layout: ChannelLayout, count: int, are_marks: bool, progress: Progress
) -> Familiarity:
    """Keep moments in each segment or about each mark, and hold each take's against the others'."""
    nearest = [_nearest_category(lesson.events, len(lesson), are_marks) for lesson in lessons]
    taught = [lesson.events.flags(len(lesson), AROUND_MARK if are_marks else 0) for lesson in lessons]
    values = [lesson.values for lesson in lessons]
    examples = choose_examples(layout, values, nearest, taught, np.arange(count), silent)

    owners = np.repeat(np.arange(len(lessons)), [len(lesson) for lesson in lessons])
    seen: list[list[float]] = [[] for _ in range(count)]
    for number in paced(range(len(lessons)), progress, "Comparing the takes"):
        events = lessons[number].events
        is_other = np.isin(examples.states, events.categories) & (owners[examples.places] != number)
        others = _only(examples, is_other)
        unlikeness = events.means_of(unlikeness_of(others, layout, values[number], count))
        for category in np.intersect1d(events.categories, others.states):
            seen[category] += unlikeness[events.categories == category].tolist()
    usual = [np.median(each) if each else USUAL_UNTRIED for each in seen]
    return Familiarity(examples, np.clip(usual, LEAST_USUAL, MOST_USUAL))


def unlikeness_of(
    examples: Examples, layout: ChannelLayout, values: Array, count: int, progress: Progress = silent
) -> Array:
    """(samples, K): about 0 where the movement is one of a category's examples, and 1 where unrelated."""
    if not len(examples.states):
        return np.ones((len(values), count), np.float32)
    return smooth(examples.unlikeness(layout, values, np.arange(count), progress), SIGMA)


def _nearest_category(events: Events, length: int, are_marks: bool) -> Array:
    """(length,) the category of the segment that each sample is in or after, or of the nearest mark.

    Marks that all but coincide take the samples around them in turn. Were each to get one side, its examples
    would draw its suggestions that way.
    """
    samples = np.arange(length)
    if not len(events.starts):
        return np.zeros(length, np.intp)
    if not are_marks:
        return np.asarray(events.categories[np.searchsorted(np.round(events.starts[1:]), samples, "right")])
    firsts = np.flatnonzero(np.diff(events.starts, prepend=-np.inf) > TOGETHER)
    sizes = np.diff(firsts, append=len(events.starts))
    edges = (events.starts[firsts[1:] - 1] + events.starts[firsts[1:]]) / 2
    groups = np.searchsorted(edges, samples, "right")
    return np.asarray(events.categories[firsts[groups] + samples % sizes[groups]])


def _only(examples: Examples, kept: Array) -> Examples:
    columns = ("vectors", "places", "states", "variation")
    return replace(examples, **{name: getattr(examples, name)[kept] for name in columns})
