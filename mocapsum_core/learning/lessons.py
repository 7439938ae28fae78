"""What a person did in one take, as they give it and on the samples of its motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

EVERYONE = -1
SAME_MARK_S = 0.1


@dataclass(frozen=True, repr=False)
class Lesson:
    """One annotated take, for `learn`.

    Parameters
    ----------
    take : Recording
    items : sequence of Mark or of Segment
        What the person marked. They need not have marked all of the take. Segments must not overlap.
    rejected : sequence of Mark or of Segment, optional
        Suggestions that they turned down, which are learned as counter-examples.
    unreviewed : sequence of Mark or of Segment, optional
        Suggestions that they have yet to judge. Nothing is learned about those moments.
    finished : bool, default False
        They have marked all there is, so that every other moment is none of the labels.
    corrections : Corrections, optional
        The range to analyse, and the user's corrections to the cleaning.
    name : str, optional
        For reports; by default the take's.
    """

    take: Recording
    items: Sequence[Mark | Segment]
    rejected: Sequence[Mark | Segment] = ()
    unreviewed: Sequence[Mark | Segment] = ()
    finished: bool = False
    corrections: Corrections = NO_CORRECTIONS
    name: str = ""

    def __repr__(self) -> str:
        return f"<Lesson {self.title!r}: {len(self.items)} items, {len(self.rejected)} rejected>"

    @property
    def title(self) -> str:
        return self.name or self.take.name


class Category(NamedTuple):
    """One of the things that a model tells apart: a label, as given to one dancer or to all."""

    label: str
    dancer: int = EVERYONE
    """The dancer's place in the model's roster."""


class Events(NamedTuple):
    """N marks or segments in order of time. Places are samples with fractions; a mark has no length."""

    categories: Array
    starts: Array
    ends: Array

    @property
    def middles(self) -> Array:
        return np.asarray((self.starts + self.ends) / 2)

    @property
    def middle_samples(self) -> Array:
        return np.asarray(np.round(self.middles), np.intp)

    def only(self, chosen: Array) -> "Events":
        return Events(*(column[chosen] for column in self))

    def spans(self, reach: float | Array = 0) -> list[slice]:
        """The samples of each, and `reach` more on either side."""
        firsts = np.maximum(np.round(self.starts - reach), 0).astype(int).tolist()
        lasts = np.round(self.ends + reach).astype(int).tolist()
        return [slice(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]

    def flags(self, length: int, reach: float | Array = 0) -> Array:
        """(length,): whether each sample lies in any of the `spans`."""
        flags = np.zeros(length, bool)
        for span in self.spans(reach):
            flags[span] = True
        return flags

    def means_of(self, table: Array) -> Array:
        """(N,) the mean of a (samples, K) table over each one's samples, in its category."""
        places = zip(self.spans(), self.categories, strict=True)
        return np.array([table[span, category].mean() for span, category in places])

    def room(self, alone: float) -> Array:
        """(N,) samples from each mark to its nearer neighbour; `alone` for one that has none.

        Marks on the same moment, as of two dancers, are not each other's neighbours.
        """
        moments, owners = np.unique(self.starts, return_inverse=True)
        if len(moments) < 2:
            return np.full(len(self.starts), alone)
        gaps = np.diff(moments)
        return np.asarray(np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])[owners])


@dataclass(frozen=True, eq=False, repr=False)
class SampledLesson:
    """A lesson on the samples of its motion, in a model's layout and categories."""

    name: str
    sampling: Sampling
    values: Array
    """(samples, channels)"""
    events: Events
    rejected: Events
    unreviewed: Events
    finished: bool

    def __len__(self) -> int:
        return len(self.values)


def category_of(item: Mark | Segment, dancers: Sequence[str]) -> Category:
    """`dancers` are the take's own names for those of the model's roster."""
    is_one_of_several = len(dancers) > 1 and item.dancer in dancers
    return Category(item.label, dancers.index(item.dancer) if is_one_of_several else EVERYONE)


def captured(items: Sequence[Mark | Segment], sampling: Sampling) -> list[Mark | Segment]:
    """In order of time, those that touch the rows that were analysed."""
    rows = sampling.rows
    firsts = np.searchsorted(rows, [item.start for item in items])
    pasts = np.searchsorted(rows, [item.stop for item in items])
    kept = [item for item, touches in zip(items, firsts < pasts, strict=True) if touches]
    return sorted(kept, key=lambda item: (item.start, item.label, item.dancer))


def distinct(items: Sequence[Mark | Segment], rate: float) -> list[Mark | Segment]:
    """In order of time, without the marks that repeat another, as a corrected copy of a lane does."""
    latest: dict[tuple[str, str], int] = {}
    kept = []
    for item in sorted(items, key=lambda item: item.start):
        key = item.label, item.dancer
        is_repeat = key in latest and item.start - latest[key] <= SAME_MARK_S * rate
        if not (is_repeat and isinstance(item, Mark)):
            latest[key] = item.start
            kept.append(item)
    return kept


def overlap(items: Sequence[Mark | Segment]) -> bool:
    """Whether any two segments share a frame."""
    spans = sorted((item.start, item.stop) for item in items if isinstance(item, Segment))
    return any(later[0] < earlier[1] for earlier, later in pairwise(spans))


def events_of(
    items: Sequence[Mark | Segment],
    sampling: Sampling,
    categories: Sequence[Category],
    dancers: Sequence[str],
) -> Events:
    """Those of the items that were captured and are of one of the `categories`."""
    numbers = {category: number for number, category in enumerate(categories)}
    kept = [item for item in captured(items, sampling) if category_of(item, dancers) in numbers]
    last = len(sampling) - 1
    return Events(
        np.array([numbers[category_of(item, dancers)] for item in kept], np.intp),
        sampling.places_of(np.array([item.start for item in kept])).clip(0, last),
        sampling.places_of(np.array([item.stop - 1 for item in kept])).clip(0, last),
    )
