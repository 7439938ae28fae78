"""The parameters whose meaning their annotation does not tell. Heavy modules load only when one is met."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from mocapsum_core.api.arguments import Arguments, Misfit, takes_in_turn
from mocapsum_core.api.lookup import Take, recording_of, tables_held, take_of
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake, StrPath
from mocapsum_core.util.shown import Shown


def _study(arguments: Arguments, value: Any, annotation: Any) -> Any:
    from mocapsum_core.study.folder import Study

    return Study(value) if isinstance(value, str | os.PathLike) else arguments.convert("study", value, Study)


def _take_in_study(value: Any) -> Any:
    """A study knows its takes by name or by path."""
    from mocapsum_core.study.entry import Entry

    if isinstance(value, Take) and (sources := recording_of(value).sources):
        return sources[0]
    return value.name if isinstance(value, Entry) else Arguments().convert("take", value, StrPath)


def _takes(arguments: Arguments, value: Any, annotation: Any) -> Any:
    if annotation != Iterable[str]:
        return takes_in_turn(value)
    return [_take_in_study(each) for each in arguments.convert("takes", value, Sequence[Any])]


def _model(arguments: Arguments, value: Any, annotation: Any) -> Any:
    """A path, or also a model where the annotation names its class. A result of `discover` has one."""
    if not isinstance(annotation, str):
        return arguments.convert("model", value, annotation)
    from mocapsum_core.learning.model import MarkingModel

    if isinstance(value, str | os.PathLike | MarkingModel):
        return value
    from mocapsum_core.patterns.model import PatternModel

    return arguments.convert("model", getattr(value, "model", value), PatternModel)


def _tables(arguments: Arguments, value: Any, annotation: Any) -> Any:
    held = tables_held(value) if isinstance(value, Shown) else []
    return held or arguments.convert("tables", value, annotation)


def _lessons(arguments: Arguments, value: Any, annotation: Any) -> Any:
    """Lessons, or else takes, which teach what their annotators marked, as in a study."""
    from mocapsum_core.learning.lessons import Lesson

    given = arguments.convert("lessons", value, Sequence[Any])
    if all(isinstance(each, Lesson) for each in given):
        return [_exact_lesson(each) for each in given]
    from mocapsum_core.study.lessons import lessons_in

    by_name: dict[str, OpenTake] = {}
    for take in map(take_of, given):
        if not isinstance(take, OpenTake):
            raise Misfit
        name = take.recording.name
        by_name[str(take.file.path) if name in by_name else name] = take
        arguments.takes["take"].append(take)
    return lessons_in(by_name, None, None)


def _exact_lesson(lesson: Any) -> Any:
    """A lesson's take and items may be given in any way that a function's may."""
    own = Arguments()
    fields = {"take": own.convert("take", lesson.take, Recording)}
    for name in ("items", "rejected", "unreviewed"):
        fields[name] = own.convert(name, getattr(lesson, name), Sequence[Mark | Segment])
    (take,) = own.takes["take"]
    if isinstance(take, OpenTake) and lesson.corrections == Corrections():
        fields["corrections"] = take.project.corrections
    return replace(lesson, **fields)


SPECIAL: dict[str, Callable[[Arguments, Any, Any], Any]] = {
    "study": _study,
    "takes": _takes,
    "source": lambda arguments, value, annotation: _take_in_study(value),
    "model": _model,
    "lessons": _lessons,
    "tables": _tables,
    # The reader of arrays says best what is wrong with one.
    "positions": lambda arguments, value, annotation: value,
}
"""By the parameter's name: given the call's arguments, the value and the annotation, the value to pass on."""
