"""A self-contained HTML page of tables, figures and sentences, in which all text stays text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import Self
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from mocapsum_core.figures.sheet import Sheet
from mocapsum_core.figures.svg import as_svg
from mocapsum_core.util.table import Table, cell_text
from mocapsum_core.util.text import printable
from mocapsum_core.version import __version__

ROOM = 112
"""The characters of a table that fit across a printed page. A wider one is cut into parts."""


class Heading(str):
    """A heading within a section."""


class Note(str):
    """A paragraph in small print."""


class Notice(str):
    """A paragraph that must not be overlooked."""


class Link(str):
    """A table cell or a paragraph that leads to a file, given relative to the page."""

    href: str

    def __new__(cls, text: str, target: PurePath) -> Self:
        link = super().__new__(cls, text)
        link.href = "./" + quote(target.as_posix(), errors="surrogateescape")
        return link


class Swatch(str):
    """A table cell with a patch of colour (#rrggbb) before it."""

    colour: str

    def __new__(cls, text: str, colour: str) -> Self:
        swatch = super().__new__(cls, text)
        swatch.colour = colour
        return swatch


Block = str | Table | Sheet
"""A plain string is a paragraph. Only `markupsafe.Markup`, such as a finished SVG, is not escaped."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def render_page(title: str, sections: Iterable[Section], subtitle: str = "") -> str:
    """The whole page. Sections without blocks are left out."""
    filled = [section for section in sections if section.blocks]
    return printable(_template().render(title=title, subtitle=subtitle, sections=filled))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.tests["kind"] = lambda value, name: type(value).__name__ == name
    helpers = {
        "as_svg": lambda sheet: Markup(as_svg(sheet)),
        "cell_text": cell_text,
        "room": ROOM,
        "version": __version__,
    }
    source = (files("mocapsum_resources") / "templates" / "page.html").read_text(encoding="utf-8")
    return environment.from_string(source, helpers)
