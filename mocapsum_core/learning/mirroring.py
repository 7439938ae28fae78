"""What each label becomes in a mirror, so that a lesson can teach its other side too."""

import re
from collections.abc import Sequence

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.learning.lessons import Category, SampledLesson
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.patterns.movement import MovementSpace, squared_speeds
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array, even_sample

NO_MIRROR = -1
_SIDE = re.compile(r"(?<![^\W\d_])(left|right|l|r|anticlockwise|counterclockwise|clockwise)(?![^\W\d_])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l", "clockwise": "anticlockwise"}
MOST_TRIED, MOST_COMPARED = 40, 5000
AROUND_OWN = 3
"""Samples."""
CLEARLY_NEARER = 0.4
"""A ratio of squared distances."""


def mirrored_categories(
    categories: Sequence[Category],
    vocabulary: Sequence[Label],
    lessons: Sequence[SampledLesson],
    known: Sequence[Array],
    layout: ChannelLayout,
    space: MovementSpace,
) -> Array:
    """(K,): each category's mirror image, or `NO_MIRROR` where the labels do not allow one.

    A label that names a side becomes its namesake of the other side. Any other stays itself, unless the
    lessons hold its mirror image under another label, or under none.
    """
    images = np.full(len(categories), NO_MIRROR)
    if layout.mirror is None:
        return images
    full_names = {label.code: label.name for label in vocabulary}
    names = [_spelled(full_names.get(each.label) or each.label) for each in categories]
    keys = [(name, each.dancer) for name, each in zip(names, categories, strict=True)]
    numbers = {key: number for number, key in enumerate(keys)}
    contradicted = np.zeros(len(categories), bool)
    for lesson, own_known in zip(lessons, known, strict=True):
        contradicted |= _contradictions(lesson, own_known, len(categories), layout, space)
    for number, (name, dancer) in enumerate(keys):
        if _SIDE.search(name):
            other = _SIDE.sub(lambda side: _OTHER_SIDE.get(side[0], "clockwise"), name)
            images[number] = numbers.get((other, dancer), NO_MIRROR)
        elif not contradicted[number]:
            images[number] = number
    return images


def _spelled(name: str) -> str:
    """In lower case, with the words of `LeftKick` apart."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold().replace("counterclockwise", "anticlockwise")


def _contradictions(
    lesson: SampledLesson, known: Array, count: int, layout: ChannelLayout, space: MovementSpace
) -> Array:
    """(K,) flags: most of a label's mirror images are clearly nearer to something else in this take."""
    flags = np.zeros(count, bool)
    events = lesson.events
    some_known = np.flatnonzero(known)[even_sample(known.sum(), MOST_COMPARED)]
    places = np.union1d(some_known, events.middle_samples)
    if not len(places):
        return flags
    plain, mirrored = space.sides(layout, lesson.values, places)
    for category in np.unique(events.categories):
        own = events.only(events.categories == category)
        tried = own.middle_samples[even_sample(len(own.starts), MOST_TRIED)]
        images = mirrored[np.searchsorted(places, tried)]
        distances = squared_distances(images.reshape(len(images), -1), plain.reshape(len(plain), -1))
        is_own = own.flags(len(lesson), AROUND_OWN)[places]
        to_own = distances[:, is_own].min(1)
        to_other = distances[:, ~is_own].min(1, initial=np.inf)
        # Stillness is nearer to any movement than its opposite is, and says nothing of the label.
        to_stillness = squared_speeds(images)
        flags[category] = np.mean(to_other < CLEARLY_NEARER * np.minimum(to_own, to_stillness)) > 0.5
    return flags
