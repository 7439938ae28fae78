"""A sheet as a PNG: its PDF, rendered by PDFium."""

import io
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import pypdfium2

from mocapsum_core.figures.pdf import write_pdf
from mocapsum_core.figures.sheet import Sheet

POINTS_PER_INCH = 72
CLEAR = (255, 255, 255, 0)

_pdfium_lock = Lock()
"""PDFium must not be called from two threads at once, even for different documents."""


def write_png(sheet: Sheet, path: Path | BinaryIO, dpi: float) -> None:
    """The picture is clear wherever the sheet has no shape."""
    pdf = io.BytesIO()
    write_pdf([sheet], pdf)
    # Everything is closed here, since the garbage collector would do it without the lock.
    with _pdfium_lock, closing(pypdfium2.PdfDocument(pdf.getvalue())) as document:
        page = document[0]
        with closing(page.render(dpi / POINTS_PER_INCH, fill_color=CLEAR, rev_byteorder=True)) as bitmap:
            bitmap.to_pil().save(path, "PNG", dpi=(dpi, dpi), compress_level=2)
