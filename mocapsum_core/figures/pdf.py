"""Sheets as the pages of a PDF, with embedded TrueType text, as publishers ask."""

import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from mocapsum_core.figures.plain import one_line
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Shape, Sheet, Text, font_file

# Binary streams: reportlab's ASCII encoder is pure Python, and would be a third of the time.
rl_config.useA85 = 0
# reportlab's fonts are shared by all documents, and subsetting one moves its read position.
_FONTS_IN_USE = threading.Lock()


def write_pdf(sheets: Iterable[Sheet], path: Path, title: str = "") -> None:
    with _FONTS_IN_USE, path.open("wb") as file:
        # Otherwise the file names Helvetica without embedding it.
        first_font: dict[str, Any] = {"initialFontName": _font(False)}
        canvas = Canvas(file, invariant=True, pageCompression=1, **first_font)
        canvas.setTitle(one_line(title))
        canvas.setAuthor("")
        canvas.setCreator("mocapsum")
        for sheet in sheets:
            canvas.setPageSize((sheet.width, sheet.height))
            canvas.setLineCap(1)
            for shape in sheet.shapes:
                _draw(canvas, shape, sheet.height - shape.y)
            canvas.showPage()
        canvas.save()


@cache
def _font(bold: bool) -> str:
    file = font_file(bold)
    pdfmetrics.registerFont(TTFont(file.stem, str(file)))
    return file.stem


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(colour[1:]))


def _draw(canvas: Canvas, shape: Shape, top: float) -> None:
    match shape:
        case Box():
            canvas.setFillColor(shape.colour)
            place = shape.x, top - shape.height, shape.width, shape.height
            canvas.roundRect(*place, shape.radius, stroke=0, fill=1)
        case Text():
            canvas.setFillColor(shape.colour)
            canvas.setFont(_font(shape.bold), shape.size)
            canvas.drawString(shape.left, top, one_line(shape.text))
        case Drawing():
            canvas.saveState()
            canvas.transform(shape.scale, 0, 0, -shape.scale, shape.x, top)
            # One literal is ten times faster than three calls a stroke.
            canvas.addLiteral(
                "\n".join(
                    f"{_rgb(colour)} RG {width:.4f} w {x1:.3f} {y1:.3f} m {x2 + 0.001:.3f} {y2:.3f} l S"
                    for x1, y1, x2, y2, width, colour in shape.strokes
                )
            )
            canvas.restoreState()
        case Picture():
            image = ImageReader(Image.fromarray(shape.greys))
            canvas.drawImage(image, shape.x, top - shape.height, shape.width, shape.height)
