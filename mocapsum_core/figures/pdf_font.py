"""The one font that a PDF embeds: a TrueType font with a glyph for each cluster that the pages use.

Built from outlines, it can hold the letters of any number and format of fonts. Since each glyph stands
for its cluster's whole text, a reader can search and copy even an Indic syllable, whose parts are drawn
out of order.
"""

import hashlib
import io
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from string import ascii_uppercase
from typing import Any

import pydyf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from mocapsum_core.figures.fonts import EM
from mocapsum_core.figures.shaping import Cluster

NAME = "MocapsumText"
ASCENT, DESCENT, CAP_HEIGHT, STEM_WIDTH = 928, -236, 729, 87
"""Those of DejaVu Sans. Readers take the height of a selection from them."""
FARTHEST = 16 * EM
"""TrueType's coordinates have 16 bits, which a tall enough pile of accents would overflow."""
SYMBOLIC = 4
"""The flag of a font that has more than the Latin letters."""
MAPPINGS_PER_BLOCK, LONGEST_MAPPING = 100, 128
"""The limits of a map from glyphs to text. 128 characters fit its 512 bytes."""

_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange
<0000> <ffff>
endcodespacerange
{blocks}
endcmap
CMapName currentdict /CMap defineresource pop end end"""


def add_object(document: pydyf.PDF, content: pydyf.Object) -> bytes:
    """Returns the reference by which other objects name it."""
    document.add_object(content)
    return bytes(content.reference)


class EmbeddedFont:
    def __init__(self) -> None:
        self._codes: dict[Cluster, int] = {}
        """A code is also the glyph's number. Glyph 0 is reserved."""

    def encoded(self, clusters: Iterable[Cluster]) -> str:
        """The PDF string that shows these clusters."""
        codes = (self._codes.setdefault(cluster, len(self._codes) + 1) for cluster in clusters)
        return "<" + "".join(f"{code:04x}" for code in codes) + ">"

    def add_to(self, document: pydyf.PDF) -> bytes:
        """Once all text is encoded. Returns a reference to the font's dictionary (ISO 32000-1, 9.7)."""
        program, bounds = self._truetype()
        # A subset's name begins with six capitals that tell it from the subsets in other files.
        tag = "".join(ascii_uppercase[byte % 26] for byte in hashlib.sha256(program).digest()[:6])
        name = f"/{tag}+{NAME}"
        file = add_object(document, pydyf.Stream([program], {"Length1": len(program)}, compress=True))
        to_unicode = add_object(document, pydyf.Stream([self._to_unicode()], compress=True))
        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": name,
            "Flags": SYMBOLIC,
            "FontBBox": pydyf.Array(bounds),
            "ItalicAngle": 0,
            "Ascent": ASCENT,
            "Descent": DESCENT,
            "CapHeight": CAP_HEIGHT,
            "StemV": STEM_WIDTH,
            "FontFile2": file,
        }
        identity = {"Registry": pydyf.String("Adobe"), "Ordering": pydyf.String("Identity"), "Supplement": 0}
        glyphs = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": name,
            "CIDSystemInfo": pydyf.Dictionary(identity),
            "CIDToGIDMap": "/Identity",
            "W": pydyf.Array([1, pydyf.Array([cluster.advance for cluster in self._codes])]),
            "FontDescriptor": add_object(document, pydyf.Dictionary(descriptor)),
        }
        font = {
            "Type": "/Font",
            "Subtype": "/Type0",
            "BaseFont": name,
            "Encoding": "/Identity-H",
            "DescendantFonts": pydyf.Array([add_object(document, pydyf.Dictionary(glyphs))]),
            "ToUnicode": to_unicode,
        }
        return add_object(document, pydyf.Dictionary(font))

    def _truetype(self) -> tuple[bytes, list[int]]:
        """The font file, and the box around all of its glyphs."""
        outlines = {".notdef": TTGlyphPen(None).glyph()}
        metrics = {".notdef": (0, 0)}
        for cluster, code in self._codes.items():
            outline = outlines[f"glyph{code}"] = _outline(cluster)
            metrics[f"glyph{code}"] = min(max(cluster.advance, 0), FARTHEST), outline.xMin
        builder = FontBuilder(EM)
        # Without dates, the same pages give the same file.
        builder.updateHead(created=0, modified=0)
        builder.setupGlyphOrder(list(outlines))
        builder.setupCharacterMap({})
        builder.setupGlyf(outlines, calcGlyphBounds=False)
        builder.setupHorizontalMetrics(metrics)
        builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
        builder.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
        builder.setupPost(keepGlyphNames=False)
        file = io.BytesIO()
        builder.save(file)
        head = builder.font["head"]
        return file.getvalue(), [head.xMin, head.yMin, head.xMax, head.yMax]

    def _to_unicode(self) -> str:
        mappings = (
            f"<{code:04x}> <{each.text[:LONGEST_MAPPING].encode('utf-16-be').hex()}>"
            for each, code in self._codes.items()
        )
        lines = []
        while block := list(islice(mappings, MAPPINGS_PER_BLOCK)):
            lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
        return _TO_UNICODE.format(blocks="\n".join(lines))


@lru_cache(maxsize=4096)
def _outline(cluster: Cluster) -> Any:
    """As a TrueType glyph, whose curves are quadratic."""
    pen = TTGlyphPen(None)
    cluster.draw(Cu2QuPen(pen, max_err=1))
    outline = pen.glyph()
    for place, point in enumerate(outline.coordinates):
        outline.coordinates[place] = [min(max(value, -FARTHEST), FARTHEST) for value in point]
    outline.recalcBounds(None)
    return outline
