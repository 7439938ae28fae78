"""A sheet as a PNG or as pixels: its PDF, rendered by PDFium."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import numpy as np
import pypdfium2

from mocapsum_core.figures.pdf import write_pdf
from mocapsum_core.figures.sheet import Sheet
from mocapsum_core.util.arrays import Array

POINTS_PER_INCH = 72
CLEAR = (255, 255, 255, 0)

_pdfium_lock = Lock()
"""PDFium must not be called from two threads at once, even for different documents."""


def write_png(sheet: Sheet, path: Path | BinaryIO, dpi: float) -> None:
    """The picture is clear wherever the sheet has no shape."""
    with _rendered(sheet, dpi / POINTS_PER_INCH) as bitmap:
        bitmap.to_pil().save(path, "PNG", dpi=(dpi, dpi), compress_level=2)


def pixels_of(sheet: Sheet) -> Array:
    """(height, width, 3) RGB bytes, a pixel to a point, of a sheet that is covered all over."""
    with _rendered(sheet, 1) as bitmap:
        return np.asarray(bitmap.to_pil().convert("RGB"))


@contextmanager
def _rendered(sheet: Sheet, scale: float) -> Iterator[pypdfium2.PdfBitmap]:
    pdf = io.BytesIO()
    write_pdf([sheet], pdf)
    # Everything is closed here, since the garbage collector would do it without the lock.
    with _pdfium_lock, closing(pypdfium2.PdfDocument(pdf.getvalue())) as document:
        page = document[0]
        with closing(page.render(scale, fill_color=CLEAR, rev_byteorder=True)) as bitmap:
            yield bitmap
