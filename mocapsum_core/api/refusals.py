"""The sentence for an argument of the wrong kind."""

import os
import reprlib
from collections.abc import Callable, Sequence
from numbers import Number
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from mocapsum_core.api.arguments import SEQUENCES, members
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.recording import Recording

_BY_NAME = {
    "study": "a Study or its folder",
    "takes": "a list of takes",
    "source": "a take of the study, by name or path",
    "lessons": "a list of Lessons, each with a take and its marks, or else of annotated takes' paths",
    "keep": "a list of rows or a lane of marks",
}
_WORDS: dict[Any, str] = {
    Recording: "a take (a Recording, an OpenTake or a path)",
    Lane: "a lane (a Lane, a result that has one, its name or an annotation file)",
    Sequence[Mark]: "marks",
    Sequence[Segment]: "segments",
    Callable: "a function",
    Path: "a path",
    os.PathLike: "a path",
    bool: "True or False",
    float: "a number",
    int: "a whole number",
    str: "text",
}


def refusal(function: str, name: str, value: object, annotation: Any) -> MocapError:
    wanted = _BY_NAME.get(name) or _in_words(annotation)
    advice = ""
    if hasattr(value, "shape") and (Recording in members(annotation) or name == "takes"):
        advice = ": make a take of it with from_array(positions, rate)"
    elif hasattr(value, "save") and name in ("model", "encoder"):
        advice = ": save it, and give the path"
    elif isinstance(value, list | tuple) and annotation is Recording:
        advice = ": open several dancers' files as one take with open_take(first, second)"
    return MocapError(f"In {function}, {name} must be {wanted}, not {_described(value)}{advice}.")


def _in_words(annotation: Any) -> str:
    if isinstance(annotation, str):
        return "a model or the path of one"
    alternatives = [each for each in members(annotation) if each is not NoneType]
    if any(get_origin(each) is os.PathLike for each in alternatives):
        alternatives = [each for each in alternatives if each is not str]
    return " or ".join(dict.fromkeys(map(_one_in_words, alternatives)))


def _one_in_words(wanted: Any) -> str:
    origin, inner = get_origin(wanted), get_args(wanted)
    if words := _WORDS.get(wanted) or _WORDS.get(origin):
        return words
    if origin is Literal:
        return " or ".join(map(repr, inner))
    if origin in SEQUENCES:
        is_named = inner[0] in (Recording, Lane, Sequence[Segment])
        return "a list of those" if is_named else f"a list, each {_in_words(inner[0])}"
    if origin is tuple:
        return f"({', '.join(getattr(each, '__name__', '...') for each in inner)})"
    return _with_article((origin or wanted).__name__)


def _described(value: object) -> str:
    if value is None or isinstance(value, str | Number | list | tuple):
        return reprlib.repr(value)
    kind = type(value).__name__
    return "an array" if kind == "ndarray" else _with_article(kind)


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'AEIOUaeiou' else 'a'} {noun}"
