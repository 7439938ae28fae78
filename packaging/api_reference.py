"""Makes docs/api.md from the docstrings of the public API: `python packaging/api_reference.py`."""

import inspect
import pkgutil
import textwrap
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import griffe

import mocapsum_core
from mocapsum_core.util.shown import Shown

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
RETURNED = (
    "cleaning.pipeline:Cleaned",
    "evaluation.comparison:Comparison",
    "exchange.importing:Imported",
    "features.autoencoder:AutoEncoder",
    "keyframes.result:KeyFrames",
    "learning.model:MarkingModel",
    "learning.suggestions:Suggestions",
    "matching.alignment.differences:Differences",
    "matching.alignment.result:Alignment",
    "measures.lag:Lag",
    "measures.measure:Measure",
    "measures.repetitions:Profile",
    "measures.result:Measurements",
    "patterns.model:PatternModel",
    "patterns.result:Patterns",
    "patterns.summary:Summary",
    "project.settings:Corrections",
    "recording:Clock",
    "rhythm.footfalls:Footfalls",
    "study.outcome:Outcome",
    "study.report:Report",
    "study.search:Match",
    "study.search:Matches",
    "util.table:Tables",
)
"""The classes that a script meets, but has no need to name."""
INTRODUCTION = """\
# Python reference

Everything that `import mocapsum_core as ms` offers. [The guide](python.md) shows it in use.
`python packaging/api_reference.py` makes this page from the docstrings, so change those and not the page.

These hold for every function:

- A `Recording` may also be given as an `OpenTake` or a path. The take's saved repairs, analysed range and
  counts then apply, unless the call gives its own.
- A `Lane`, or a list of marks or segments, may also be given as a result that has `to_lane()`, as an
  annotation file or, with an opened take or a path, as a lane's name.
- A `Study` may also be given as its folder.
- `progress` is called with the share done, from 0 to 1, and the stage. It may raise `Cancelled`.
- `None` stands for a parameter's default. An argument of the wrong kind raises `MocapError`.
- Positions are rows, counted from 0.
"""
LINE = 100


def reference() -> str:
    exported = {name: getattr(mocapsum_core, name) for name in dir(mocapsum_core)}
    returned = (pkgutil.resolve_name(f"mocapsum_core.{place}") for place in RETURNED)
    everything = exported | {each.__name__: each for each in returned}
    functions = sorted(name for name, each in everything.items() if inspect.isfunction(each))
    classes = sorted(name for name, each in everything.items() if inspect.isclass(each))
    parts = [INTRODUCTION.strip()]
    for title, names in (("Functions", functions), ("Classes", classes)):
        parts += [f"## {title}", ", ".join(f"[{name}](#{name.lower()})" for name in names)]
        for name in names:
            parts += [f"### {name}", *_entry(name, everything[name])]
    return "\n\n".join(parts) + "\n"


def _entry(name: str, documented: Any) -> Iterator[str]:
    if inspect.isfunction(documented):
        yield f"```text\n{_call(f'ms.{name}', documented)}\n```"
    yield from _sections(documented)
    if inspect.isclass(documented):
        if issubclass(documented, Shown):
            yield "It has `to_dataframe()`, and shows itself in a notebook."
        if members := list(_members(documented)):
            yield from ("**Methods and properties**", "\n".join(members))


def _call(name: str, function: Any, width: int = LINE) -> str:
    """Its signature with the defaults. The types are in the docstring."""
    parameters = [
        each.replace(annotation=each.empty, default=_default(each.default))
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    line = f"{name}{inspect.Signature(parameters)}".replace("Ellipsis", "...")
    return textwrap.fill(line, width, subsequent_indent="    ", break_on_hyphens=False)


def _default(value: Any) -> Any:
    is_plain = value is inspect.Parameter.empty or isinstance(value, str | int | float | tuple | None)
    return value if is_plain else ...


def _sections(documented: Any) -> Iterator[str]:
    docstring = griffe.Docstring(inspect.getdoc(inspect.unwrap(documented)) or "")
    for section in docstring.parse("numpy", warnings=False):
        if isinstance(section, griffe.DocstringSectionText):
            yield section.value
        elif isinstance(section, griffe.DocstringSectionAdmonition):
            yield f"**{section.title}**: {_one_line(section.value.description)}"
        else:
            yield f"**{section.kind.value.capitalize()}**"
            yield "\n".join(_items(section.value))


def _items(elements: list[Any]) -> Iterator[str]:
    """griffe gives names that share a description one by one."""
    for (kind, description), group in groupby(elements, lambda each: (_kind(each), each.description)):
        listed = (name for each in group for name in getattr(each, "name", "").split(", "))
        names = ", ".join(f"`{name}`" for name in listed if name)
        heading = f"{names} ({kind})" if names and kind else names or f"`{kind}`"
        yield f"- {heading}: {_one_line(description)}".rstrip(": ")


def _kind(element: Any) -> str:
    """With the default where the docstring states one, as it does where the signature has None."""
    default = getattr(element, "value", None)
    return ", ".join(filter(None, [element.annotation, default and f"by default {default}"]))


def _members(documented: type) -> Iterator[str]:
    """Those that have a docstring, each with all of it."""
    for name, member in vars(documented).items():
        is_property = isinstance(member, property | cached_property)
        if name.startswith("_") or not (is_property or inspect.isfunction(member)) or not member.__doc__:
            continue
        summary, *details = _sections(member)
        yield f"- `{name if is_property else _call(name, member, 10 * LINE)}`: {_one_line(summary)}"
        if details:
            yield "\n" + textwrap.indent("\n\n".join(details), "  ") + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
