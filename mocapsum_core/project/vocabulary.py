"""The labels that marks are given, and the file that carries them from take to take."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from mocapsum_core.errors import MocapError
from mocapsum_core.util.outputs import Output

VOCABULARY_SUFFIX = ".json"


class Label(Struct, frozen=True):
    code: str
    """Short, such as `IP`. This is what a mark stores."""
    name: str = ""
    colour: str = ""
    """#rrggbb"""
    key: str = ""


class _VocabularyFile(Struct):
    labels: tuple[Label, ...]
    name: str = ""


def built_in_vocabularies() -> dict[str, tuple[Label, ...]]:
    """The dances of Table 1 of the summarization paper, by name."""
    entries = (files("mocapsum_resources") / "vocabularies").iterdir()
    dances = [msgspec.json.decode(entry.read_bytes(), type=_VocabularyFile) for entry in entries]
    return dict(sorted((dance.name, dance.labels) for dance in dances))


def read_vocabulary(path: Path) -> tuple[Label, ...]:
    # The project's model imports this module, and most commands never decode a text file.
    from mocapsum_core.util.text import read_text

    try:
        labels = msgspec.json.decode(read_text(path), type=_VocabularyFile).labels
    except (msgspec.DecodeError, RecursionError) as error:
        raise MocapError(f"{path.name} is not a vocabulary: {error}.") from error
    check_vocabulary(labels)
    return labels


def write_vocabulary(
    path: Path, labels: Iterable[Label], inputs: Iterable[Path] = (), *, force: bool = False
) -> None:
    content = _VocabularyFile(tuple(labels), path.stem)
    check_vocabulary(content.labels)
    output = Output(path, "vocabulary", inputs=tuple(inputs), force=force)
    output.write(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")


def check_vocabulary(labels: tuple[Label, ...]) -> None:
    """Refuse labels that could not be told apart, by code or by key, and colours that are not #rrggbb."""
    for label in labels:
        if not label.code.strip():
            raise MocapError("Every label needs a code.")
        if not re.fullmatch("(#[0-9a-fA-F]{6})?", label.colour):
            raise MocapError(f"The colour of {label.code!r} must read #rrggbb, not {label.colour!r}.")
    for what, used in (("code", [each.code for each in labels]), ("key", [each.key for each in labels])):
        if repeated := [value for value, count in Counter(used).items() if value and count > 1]:
            raise MocapError(f"Two labels have the {what} {repeated[0]!r}.")


def full_names(labels: Iterable[Label]) -> dict[str, str]:
    """By code, for the labels that have one."""
    return {label.code: label.name for label in labels if label.name}


def with_names(own: tuple[Label, ...], names: Mapping[str, str]) -> tuple[Label, ...]:
    """`own`, with these full names, by code, wherever it lacks the name or the whole label."""
    codes = {label.code for label in own}
    named = [structs.replace(label, name=label.name or names.get(label.code, "")) for label in own]
    return (*named, *(Label(code, name) for code, name in names.items() if code not in codes))


def shared_vocabulary(shared: tuple[Label, ...], own: tuple[Label, ...]) -> tuple[Label, ...]:
    """The shared labels, then any others of `own`, which give up keys that are taken."""
    codes = {label.code for label in shared}
    keys = {label.key for label in shared}
    others = [label for label in own if label.code not in codes]
    return (*shared, *(structs.replace(label, key="") if label.key in keys else label for label in others))
