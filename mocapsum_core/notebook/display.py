"""What Jupyter shows: a PNG of what is a picture alone, and HTML of what has tables."""

import base64
import io
import logging
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import jinja2
from PIL import Image

from mocapsum_core.figures.png import POINTS_PER_INCH, write_png
from mocapsum_core.figures.sheet import PAPER, Sheet
from mocapsum_core.notebook.charts import chart_and_tables
from mocapsum_core.notebook.contents import tables_in
from mocapsum_core.notebook.pictures import sheets_of
from mocapsum_core.util.table import cell_text
from mocapsum_core.util.text import printable

WIDTH, MARGIN = 900, 10
"""In pixels."""
MOST_ROWS, MOST_COLUMNS, MOST_TABLES, MOST_NOTICES = 30, 30, 12, 10

T = TypeVar("T")


def as_png(value: Any) -> bytes | None:
    return _or_none(_picture, value)


def as_html(value: Any) -> str | None:
    return _or_none(_page, value)


def _or_none(show: Callable[[Any], T | None], value: Any) -> T | None:
    """A result that cannot be drawn is still a result: with None, Jupyter prints its `repr`."""
    try:
        return show(value)
    except Exception as error:
        logging.getLogger(__name__).warning("This %s cannot be shown: %s", type(value).__name__, error)
        return None


def _picture(value: Any) -> bytes | None:
    return None if _has_tables(value) else _stacked(sheets_of(value))


def _has_tables(value: Any) -> bool:
    # An hour's table takes a while to make, and need not be made to know that there is one.
    return hasattr(value, "table") or bool(tables_in(value))


def _page(value: Any) -> str | None:
    chart, tables = chart_and_tables(value)
    if not tables:
        return None
    picture = chart._repr_png_() if chart else _stacked(sheets_of(value))
    notices = getattr(value, "notices", None) or getattr(value, "warnings", ())
    page = _template().render(
        tables=tables[:MOST_TABLES],
        more_tables=len(tables) - MOST_TABLES,
        notices=notices[:MOST_NOTICES],
        more_notices=len(notices) - MOST_NOTICES,
        picture=base64.b64encode(picture or b"").decode(),
    )
    return printable(page)


def _stacked(sheets: Sequence[Sheet]) -> bytes | None:
    """One picture of them all, on paper, so that it can be read in a dark notebook too."""
    if not sheets:
        return None
    parts = []
    for sheet in sheets:
        part = io.BytesIO()
        write_png(sheet, part, POINTS_PER_INCH * WIDTH / sheet.width)
        parts.append(Image.open(part).convert("RGBA"))
    height = sum(part.height + MARGIN for part in parts) + MARGIN
    whole = Image.new("RGB", (WIDTH + 2 * MARGIN, height), PAPER)
    top = MARGIN
    for image in parts:
        whole.paste(image, (MARGIN, top), image)
        top += image.height + MARGIN
    file = io.BytesIO()
    whole.save(file, "PNG")
    return file.getvalue()


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    source = (files("mocapsum_resources") / "templates" / "notebook.html").read_text(encoding="utf-8")
    helpers = {"cell_text": cell_text, "most_rows": MOST_ROWS, "most_columns": MOST_COLUMNS}
    return environment.from_string(source, helpers)
