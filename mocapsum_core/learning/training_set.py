"""All the lessons in one layout, with what is known in each and what the network should answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import Motion
from mocapsum_core.learning.coverage import known_samples
from mocapsum_core.learning.familiarity import Familiarity, fit_familiarity, unlikeness_of
from mocapsum_core.learning.lessons import (
    Category,
    Lesson,
    SampledLesson,
    captured,
    category_of,
    distinct,
    events_of,
    overlap,
)
from mocapsum_core.learning.mirroring import mirrored_categories
from mocapsum_core.patterns.layout import NAMES_SHOWN, ChannelLayout, check_alike, common_layout
from mocapsum_core.patterns.signals import Part, parts_of, read_motion
from mocapsum_core.project.model import Kind
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, paced, portion

MOST_LABELS = 100


@dataclass(frozen=True, eq=False, repr=False)
class TrainingSet:
    kind: Kind
    layout: ChannelLayout
    categories: tuple[Category, ...]
    lessons: list[SampledLesson]
    known: list[Array]
    """For each lesson, (samples,) flags: whether the annotator's answer there is known."""
    familiarity: Familiarity
    mirror_images: Array
    """(K,) the category that each becomes in a mirror, or `NO_MIRROR`."""
    warnings: list[str]
    left_out: dict[str, str]
    """By title, why a lesson could not be used."""

    @property
    def are_marks(self) -> bool:
        return self.kind == "marks"


def training_set(
    lessons: Sequence[Lesson], kind: Kind, vocabulary: Sequence[Label], progress: Progress
) -> TrainingSet:
    lessons = [replace(lesson, items=distinct(lesson.items, lesson.take.rate)) for lesson in lessons]
    usable, left_out = _usable(lessons, portion(progress, 0, 0.6))
    lessons, motions, parts = zip(*usable, strict=True)
    layout, values = common_layout([lesson.take for lesson in lessons], parts)
    dancers = [layout.dancers_in(lesson.take, own) for lesson, own in zip(lessons, parts, strict=True)]
    categories = _categories(
        {
            category_of(item, names)
            for lesson, motion, names in zip(lessons, motions, dancers, strict=True)
            for item in captured(lesson.items, motion.sampling)
        },
        kind,
    )
    sampled = []
    for lesson, motion, own, names in zip(lessons, motions, values, dancers, strict=True):
        given = (lesson.items, lesson.rejected, lesson.unreviewed)
        events, rejected, unreviewed = (
            events_of(items, motion.sampling, categories, names) for items in given
        )
        sampled.append(
            SampledLesson(lesson.title, motion.sampling, own, events, rejected, unreviewed, lesson.finished)
        )

    are_marks = kind == "marks"
    familiarity = fit_familiarity(sampled, layout, len(categories), are_marks, portion(progress, 0.6, 0.7))
    examples = familiarity.examples
    known = [
        known_samples(
            lesson, unlikeness_of(examples, layout, lesson.values, len(categories)).min(1), are_marks
        )
        for lesson in paced(sampled, portion(progress, 0.7, 1), "Reading the annotations")
    ]
    images = mirrored_categories(categories, vocabulary, sampled, known, layout, examples.space)
    warnings = _left_out_points(layout, lessons, parts) + _left_out_items(lessons, sampled, kind)
    return TrainingSet(kind, layout, categories, sampled, known, familiarity, images, warnings, left_out)


def _usable(
    lessons: Sequence[Lesson], progress: Progress
) -> tuple[list[tuple[Lesson, Motion, list[Part]]], dict[str, str]]:
    """The lessons that fit the commonest kind of capture, and why each of the others is left out."""
    commonness = Counter(_capture(lesson) for lesson in lessons if lesson.items)
    in_order = sorted(
        lessons, key=lambda lesson: (-commonness[_capture(lesson)], -len(lesson.take.point_names))
    )
    usable: list[tuple[Lesson, Motion, list[Part]]] = []
    left_out = {}
    for lesson, stage in in_turn(in_order, progress):
        try:
            if overlap(lesson.items):
                raise MocapError("Its segments overlap, and a model gives one label at a time.")
            motion = read_motion(lesson.take, lesson.corrections, stage)
            parts = parts_of(motion)
            if usable:
                first, _, its_parts = usable[0]
                check_alike(first.take, its_parts, lesson.take, parts)
                if len(parts) > len(its_parts):
                    raise MocapError(
                        f"It has more dancers than {first.title}, and one model is of one number."
                    )
        except MocapError as error:
            left_out[lesson.title] = str(error)
        else:
            usable.append((lesson, motion, parts))
    if not usable:
        raise MocapError(f"No take could be used. {next(iter(left_out.values()))}")
    return usable, left_out


def _capture(lesson: Lesson) -> tuple[object, ...]:
    take = lesson.take
    return take.kind, take.is_flat, len(take.point_names), take.feature_names


def _categories(found: set[Category], kind: Kind) -> tuple[Category, ...]:
    if not found:
        raise MocapError(f"There are no {kind} to learn from where a dancer was captured.")
    if len(found) > MOST_LABELS:
        raise MocapError(f"The {kind} have {len(found)} different labels, and the limit is {MOST_LABELS}.")
    return tuple(sorted(found))


def _left_out_points(
    layout: ChannelLayout, lessons: Sequence[Lesson], parts: Sequence[Sequence[Part]]
) -> list[str]:
    kept = {name.casefold() for _, members in layout.roster for name in members}
    each = [{name.casefold(): name for part in own for name in part.members} for own in parts]
    dropped = {key: name for own in each for key, name in own.items() if key not in kept}
    if not dropped:
        return []
    lacking = [lesson.title for lesson, own in zip(lessons, each, strict=True) if dropped.keys() - own.keys()]
    points, takes = listed(list(dropped.values()), NAMES_SHOWN), listed(lacking, NAMES_SHOWN)
    return [f"The model does without {points}, for want of them in {takes}."]


def _left_out_items(lessons: Sequence[Lesson], sampled: Sequence[SampledLesson], kind: Kind) -> list[str]:
    return [
        f"In {own.name}, {count} of the {kind} lie outside the analysed range or where nobody was captured."
        for lesson, own in zip(lessons, sampled, strict=True)
        if (count := len(lesson.items) - len(own.events.starts))
    ]
