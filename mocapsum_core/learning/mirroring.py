"""What each label becomes in a mirror, so that a lesson can teach its other side too."""

import re
from collections.abc import Sequence

import numpy as np

from mocapsum_core.features.algebra import squared_distances
from mocapsum_core.learning.lessons import Category, SampledLesson
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.patterns.movement import MovementSpace
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array, even_sample

NO_MIRROR = -1
_SIDE = re.compile(r"(?<![^\W\d_])(left|right|l|r|anticlockwise|counterclockwise|clockwise)(?![^\W\d_])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l", "clockwise": "anticlockwise"}
MOST_TRIED = 40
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
    numbers = {
        (name, each.dancer): number for number, (name, each) in enumerate(zip(names, categories, strict=True))
    }
    contradictions = np.sum(
        [_contradictions(*pair, len(categories), layout, space) for pair in zip(lessons, known, strict=True)],
        0,
    )
    for number, (name, category) in enumerate(zip(names, categories, strict=True)):
        if _SIDE.search(name):
            other = _SIDE.sub(lambda side: _OTHER_SIDE.get(side[0], "clockwise"), name)
            images[number] = numbers.get((other, category.dancer), NO_MIRROR)
        elif not contradictions[number]:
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
    places = np.union1d(np.flatnonzero(known)[even_sample(known.sum(), 5000)], events.middle_samples)
    if not len(places):
        return flags
    plain, mirrored = space.sides(layout, lesson.values, places).reshape(2, len(places), -1)
    for category in np.unique(events.categories):
        own = events.only(events.categories == category)
        tried = own.middle_samples[even_sample(len(own.starts), MOST_TRIED)]
        distances = squared_distances(mirrored[np.searchsorted(places, tried)], plain)
        is_own = own.flags(len(lesson), 3)[places]
        to_own = distances[:, is_own].min(1)
        to_other = distances[:, ~is_own].min(1, initial=np.inf)
        # Stillness is nearer to any movement than its opposite is, and says nothing of the label.
        to_stillness = (
            mirrored[np.searchsorted(places, tried)].reshape(len(tried), -1, space.axes.shape[1])[:, :-1] ** 2
        ).sum((1, 2))
        flags[category] = np.mean(to_other < CLEARLY_NEARER * np.minimum(to_own, to_stillness)) > 0.5
    return flags
