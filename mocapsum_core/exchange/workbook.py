"""Rows as the sheets of an Excel workbook, in which no text is a formula."""

import datetime
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mocapsum_core.util.table import Cell, Table
from mocapsum_core.util.text import printable

PICTURE = "picture"
"""The heading of the column that holds a sheet's pictures."""
PIXELS_PER_INCH = 96
PICTURE_MARGIN = 3


@dataclass(frozen=True, repr=False)
class IllustratedTable(Table):
    pictures: Sequence[bytes] = ()
    """A PNG for each row, which belongs in the column `PICTURE`."""


class Workbook:
    def __init__(self) -> None:
        import xlsxwriter

        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        # A fixed date keeps the same rows the same bytes.
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        self._bold = self._book.add_format({"bold": True, "bottom": 1})

    def add_sheet(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[Cell]],
        widths: Sequence[int],
        pictures: Sequence[bytes] = (),
    ) -> None:
        """`widths` are those of the columns, in characters. `pictures` are as in `IllustratedTable`."""
        alignment = {"align": "left", "valign": "vcenter"} if pictures else {}
        text_style = self._book.add_format({"num_format": "@", **alignment})
        number_style = self._book.add_format(alignment)
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, (title, width) in enumerate(zip(header, widths, strict=True)):
            sheet.set_column(column, column, width)
            _write_text(sheet, 0, column, title, self._bold)
        number = 0
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    if cell:
                        _write_text(sheet, number, column, printable(cell), text_style)
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(number, column, cell, number_style)
        sheet.autofilter(0, 0, number, len(header) - 1)
        if pictures:
            _insert_pictures(sheet, header.index(PICTURE), pictures)

    def finish(self) -> bytes:
        self._book.close()
        return self._file.getvalue()


def _insert_pictures(sheet: Any, column: int, pictures: Sequence[bytes]) -> None:
    """They are all of one size, and their cells are made to fit them."""
    from PIL import Image

    first = Image.open(io.BytesIO(pictures[0]))
    dpi, _ = first.info["dpi"]
    width, height = (math.ceil(size * PIXELS_PER_INCH / dpi) + 2 * PICTURE_MARGIN for size in first.size)
    sheet.set_column_pixels(column, column, width)
    # Tied to its cell, a picture is hidden with its row when the sheet is filtered.
    placing = {"x_offset": PICTURE_MARGIN, "y_offset": PICTURE_MARGIN, "object_position": 1}
    for row, picture in enumerate(pictures, 1):
        sheet.set_row_pixels(row, height)
        sheet.insert_image(row, column, "pose.png", {"image_data": io.BytesIO(picture), **placing})


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter takes a string between these tags for ready-made XML; in several runs it is escaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
