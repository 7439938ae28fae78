"""Sheets as the pages of a PDF, with embedded TrueType text, as publishers ask."""

import zlib
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from typing import BinaryIO

import pydyf

from mocapsum_core.figures.pdf_font import EmbeddedFont
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Polygon, Shape, Sheet, Text
from mocapsum_core.util.text import one_line

CORNER = 0.4477
"""How far from a corner, in radii, the control points of a quarter circle lie."""
ROUND_CAP = ROUND_JOIN = 1


def write_pdf(sheets: Iterable[Sheet], file: BinaryIO, title: str = "") -> None:
    # One page is compressed while the next is drawn.
    with ThreadPoolExecutor(1) as compressor:
        document = _PdfWriter(compressor)
        for sheet in sheets:
            document.add_page(sheet)
        document.save(file, title)


class _PdfWriter:
    def __init__(self, compressor: Executor) -> None:
        self._compressor = compressor
        self._compressing: list[tuple[pydyf.Stream, Future[bytes]]] = []
        self._pdf = pydyf.PDF()
        self._font = EmbeddedFont()
        self._resources = pydyf.Dictionary({"XObject": pydyf.Dictionary()})
        self._pdf.add_object(self._resources)

    def add_page(self, sheet: Sheet) -> None:
        # A PDF's y points up, and a sheet's down.
        setup = f"1 0 0 -1 0 {sheet.height:.3f} cm {ROUND_CAP} J {ROUND_JOIN} j"
        operators = [setup, *map(self._operators, sheet.shapes)]
        content = self._add_stream("\n".join(operators).encode(), {})
        page = {
            "Type": "/Page",
            "Parent": self._pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, sheet.width, sheet.height]),
            "Resources": self._resources.reference,
            "Contents": content.reference,
        }
        self._pdf.add_page(pydyf.Dictionary(page))

    def save(self, file: BinaryIO, title: str) -> None:
        for stream, compressed in self._compressing:
            stream.stream = [compressed.result()]
        self._resources["Font"] = pydyf.Dictionary({"Text": self._font.add_to(self._pdf)})
        self._pdf.info["Title"] = pydyf.String(one_line(title))
        self._pdf.info["Creator"] = pydyf.String("mocapsum")
        self._pdf.write(file)

    def _add_stream(self, data: bytes, entries: dict[str, object]) -> pydyf.Stream:
        # pydyf's own compression takes the slowest level.
        stream = pydyf.Stream(extra={**entries, "Filter": "/FlateDecode"})
        self._compressing.append((stream, self._compressor.submit(zlib.compress, data)))
        self._pdf.add_object(stream)
        return stream

    def _operators(self, shape: Shape) -> str:
        """Written as text (ISO 32000-1, annex A), which is ten times faster than a call for each."""
        match shape:
            case Box():
                return f"{_rgb(shape.colour)} rg {_rounded_rectangle(shape)} f"
            case Text():
                place = f"1 0 0 -1 {shape.left:.3f} {shape.y:.3f} Tm"
                letters = self._font.encoded(shape.clusters)
                return f"{_rgb(shape.colour)} rg BT /Text {shape.size:.3f} Tf {place} {letters} Tj ET"
            case Drawing():
                # A line of no length would not be drawn.
                lines = "\n".join(
                    f"{_rgb(colour)} RG {width:.4f} w {x1:.3f} {y1:.3f} m {x2 + 0.001:.3f} {y2:.3f} l S"
                    for x1, y1, x2, y2, width, colour in shape.strokes
                )
                return f"q {shape.scale:.3f} 0 0 {shape.scale:.3f} {shape.x:.3f} {shape.y:.3f} cm\n{lines}\nQ"
            case Polygon():
                first, *others = (f"{x:.3f} {y:.3f}" for x, y in shape.corners.tolist())
                paint = f"{_rgb(shape.colour)} rg {_rgb(shape.edge)} RG {shape.edge_width:.3f} w"
                return f"{paint} {first} m {' l '.join(others)} l b"
            case Picture():
                place = (
                    f"{shape.width:.3f} 0 0 {-shape.height:.3f} {shape.x:.3f} {shape.y + shape.height:.3f} cm"
                )
                return f"q {place} /{self._add_image(shape)} Do Q"

    def _add_image(self, picture: Picture) -> str:
        """Returns its name."""
        rows, columns = picture.pixels.shape[:2]
        entries = {
            "Type": "/XObject",
            "Subtype": "/Image",
            "Width": columns,
            "Height": rows,
            "ColorSpace": "/DeviceRGB" if picture.is_photograph else "/DeviceGray",
            "BitsPerComponent": 8,
        }
        image = self._add_stream(picture.pixels.tobytes(), entries)
        name = f"Image{image.number}"
        self._resources["XObject"][name] = image.reference
        return name


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(colour[1:]))


def _rounded_rectangle(box: Box) -> str:
    """Clockwise from the top edge: a line and a corner, four times."""
    insets = (0, CORNER * box.radius, box.radius)
    left, left_control, left_end = (f"{box.x + inset:.3f}" for inset in insets)
    right, right_control, right_end = (f"{box.x + box.width - inset:.3f}" for inset in insets)
    top, top_control, top_end = (f"{box.y + inset:.3f}" for inset in insets)
    bottom, bottom_control, bottom_end = (f"{box.y + box.height - inset:.3f}" for inset in insets)
    return (
        f"{left_end} {top} m "
        f"{right_end} {top} l {right_control} {top} {right} {top_control} {right} {top_end} c "
        f"{right} {bottom_end} l {right} {bottom_control} {right_control} {bottom} {right_end} {bottom} c "
        f"{left_end} {bottom} l {left_control} {bottom} {left} {bottom_control} {left} {bottom_end} c "
        f"{left} {top_end} l {left} {top_control} {left_control} {top} {left_end} {top} c"
    )
