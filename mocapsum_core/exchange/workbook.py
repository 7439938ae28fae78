"""Rows as the sheets of an Excel workbook, in which no text is a formula."""

import datetime
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

from mocapsum_core.util.table import Cell
from mocapsum_core.util.text import printable


class Workbook:
    def __init__(self) -> None:
        import xlsxwriter

        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        # A fixed date keeps the same rows the same bytes.
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        self._bold = self._book.add_format({"bold": True, "bottom": 1})
        self._text = self._book.add_format({"num_format": "@"})

    def add_sheet(
        self, name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], widths: Sequence[int]
    ) -> None:
        """`widths` are those of the columns, in characters."""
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
                        _write_text(sheet, number, column, printable(cell), self._text)
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(number, column, cell)
        sheet.autofilter(0, 0, number, len(header) - 1)

    def finish(self) -> bytes:
        self._book.close()
        return self._file.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter takes a string between these tags for ready-made XML; in several runs it is escaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
