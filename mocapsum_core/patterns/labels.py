"""A user's labelled segments as a pattern for each row."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import RATE, Sampling
from mocapsum_core.patterns.catalog import MOST_PATTERNS
from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.project.model import Segment
from mocapsum_core.util.arrays import Array, stretches

LONGEST_STEP_SECONDS = 1.2

Labels = Sequence[Segment] | Sequence[Sequence[Segment]]


def labels_by_take(labels: Labels, count: int) -> Sequence[Sequence[Segment]]:
    """Segments that are not listed by take belong to the first."""
    if all(isinstance(item, Segment) for item in labels):
        labels = [cast("Sequence[Segment]", labels), *[()] * (count - 1)]
    by_take = cast("Sequence[Sequence[Segment]]", labels)
    if len(by_take) != count or not all(
        isinstance(segments, Sequence) and all(isinstance(item, Segment) for item in segments)
        for segments in by_take
    ):
        raise MocapError("The labels must be segments, or one list of segments for each take.")
    return by_take


def label_rows(
    by_take: Sequence[Sequence[Segment]], samplings: Sequence[Sampling]
) -> tuple[tuple[str, ...], list[Array]]:
    """The labels in order of first appearance, and for each take each sampled row's number, or `FREE`.

    A segment without a label says nothing.
    """
    numbers: dict[str, int] = {}
    given = []
    for segments, sampling in zip(by_take, samplings, strict=True):
        sampled = sampling.rows
        rows = np.full(len(sampled), FREE)
        for segment in sorted(segments, key=lambda segment: (segment.start, -segment.stop)):
            start, stop = np.searchsorted(sampled, (segment.start, segment.stop))
            if segment.label:
                rows[start:stop] = numbers.setdefault(segment.label, len(numbers))
        given.append(rows)
    used = _used(given)
    if not len(used):
        raise MocapError("No labelled segment lies in the take, so there is nothing to learn from.")
    if len(used) > MOST_PATTERNS:
        raise MocapError(
            f"There are {len(used)} different labels, and at most {MOST_PATTERNS} can be learned."
        )
    names = list(numbers)
    renumbered = [np.where(rows == FREE, FREE, np.searchsorted(used, rows)) for rows in given]
    return tuple(names[number] for number in used), renumbered


def label_samples(given: Sequence[Array], samplings: Sequence[Sampling]) -> list[Array]:
    """Each sample's pattern, or `FREE`. A label too brief to fall on any sample takes the nearest."""
    known = [each.at_samples(rows) for rows, each in zip(given, samplings, strict=True)]
    for rows, own, sampling in zip(given, known, samplings, strict=True):
        for pattern in np.setdiff1d(_used([rows]), _used(known)):
            own[sampling.sample_of_each_row()[rows == pattern]] = pattern
    if len(_used(known)) < len(_used(given)):
        raise MocapError("Some labels last under a thirtieth of a second, which is too brief to learn from.")
    return known


def are_steps(known: Sequence[Array]) -> bool:
    """Whether the labelled stretches of these samples are usually as brief as steps."""
    lengths = []
    for patterns in known:
        starts, stops = stretches(patterns)
        lengths.append((stops - starts)[patterns[starts] != FREE])
    return bool(np.median(np.concatenate(lengths)) < LONGEST_STEP_SECONDS * RATE)


def _used(patterns: Sequence[Array]) -> Array:
    return np.setdiff1d(np.concatenate(patterns), [FREE])
