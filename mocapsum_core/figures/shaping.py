"""A line of text in any script as positioned glyphs, for every kind of picture alike.

The line is split into runs of one direction, script and font, and HarfBuzz shapes each run.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import uharfbuzz as hb
from fontTools.pens.transformPen import TransformPen
from fontTools.unicodedata import script

from mocapsum_core.figures.fonts import EM, default_font, font_for

COMMON, INHERITED = "Zyyy", "Zinh"
"""Unicode's scripts for digits and punctuation, and for accents and joiners."""
_REORDERING_CLASSES = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_MISSING_GLYPH = 0

_script_of = lru_cache(maxsize=8192)(script)


class Glyph(NamedTuple):
    font: hb.Font
    number: int
    x: int
    y: int


class Cluster(NamedTuple):
    """Characters that are drawn as one: a letter with its accents, a ligature or an Indic syllable.

    Lengths are in `EM` units, with y up.
    """

    text: str
    glyphs: tuple[Glyph, ...]
    advance: int
    level: int
    """The embedding level of Unicode's bidirectional algorithm: odd from right to left."""

    @property
    def missing(self) -> bool:
        """Whether it is drawn as a box, because no font has it."""
        return any(glyph.number == _MISSING_GLYPH for glyph in self.glyphs)

    def draw(self, pen: Any) -> None:
        """Trace the outline with a fontTools pen."""
        for font, number, x, y in self.glyphs:
            font.draw_glyph_with_pen(number, TransformPen(pen, (1, 0, 0, 1, x, y)))


@dataclass
class _Run:
    start: int
    stop: int
    script: str
    level: int
    font: hb.Font | None = None


@lru_cache(maxsize=8192)
def _shared(cluster: Cluster) -> Cluster:
    """One object for equal clusters. With one for every cached letter, garbage collection would be slow."""
    return cluster


@lru_cache(maxsize=8192)
def clusters_of(line: str, bold: bool) -> tuple[Cluster, ...]:
    """In the order of reading. Their texts add up to `line`."""
    return tuple(_shared(cluster) for run in _runs(line, bold) for cluster in _shaped(line, run))


def left_to_right(line: str, bold: bool) -> tuple[Cluster, ...]:
    """The clusters in the order in which they stand on the page."""
    clusters = clusters_of(line, bold)
    if not any(cluster.level for cluster in clusters):
        return clusters
    from fpdf.bidi import reorder_by_level

    return tuple(reorder_by_level(clusters, lambda cluster: cluster.level))


def is_right_to_left(text: str) -> bool:
    """A paragraph runs the way its first letter does."""
    classes = map(unicodedata.bidirectional, text)
    return next((each for each in classes if each in ("L", "R", "AL")), "L") != "L"


def _levels(line: str) -> list[int]:
    if _REORDERING_CLASSES.isdisjoint(map(unicodedata.bidirectional, line)):
        return [0] * len(line)
    from fpdf.bidi import BidiParagraph

    characters = BidiParagraph(line, preserve_bn_chars=True).get_characters_with_embedding_level()
    return [character.embedding_level for character in characters]


def _words(line: str) -> list[_Run]:
    """Stretches that need one font, since letters join only within a font. A sign or digit stands alone."""
    words: list[_Run] = []
    for place, (code, level) in enumerate(zip(map(_script_of, line), _levels(line), strict=True)):
        same_word = words and code != COMMON and code in (INHERITED, words[-1].script)
        if same_word and level == words[-1].level:
            words[-1].stop = place + 1
        else:
            words.append(_Run(place, place + 1, code, level))
    return words


def _font_of(text: str, bold: bool) -> hb.Font | None:
    if text.isascii():
        return default_font(bold)
    return font_for("".join(filter(_is_visible, text)), bold)


def _is_visible(character: str) -> bool:
    """Joiners, direction marks and variation selectors only steer the shaping, and need no glyph."""
    is_selector = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return not is_selector and unicodedata.category(character) != "Cf"


def _with_fonts(line: str, bold: bool) -> Iterator[_Run]:
    """The words with their fonts; letter by letter where no one font has the whole word."""
    for word in _words(line):
        word.font = _font_of(line[word.start : word.stop], bold)
        if word.font:
            yield word
            continue
        for place in range(word.start, word.stop):
            font = _font_of(line[place], bold) or default_font(bold)
            yield _Run(place, place + 1, word.script, word.level, font)


def _runs(line: str, bold: bool) -> list[_Run]:
    runs: list[_Run] = []
    for word in _with_fonts(line, bold):
        same_style = runs and word.font is runs[-1].font and word.level == runs[-1].level
        if same_style and word.script in (COMMON, runs[-1].script):
            runs[-1].stop = word.stop
        else:
            runs.append(word)
    return runs


def _shaped(line: str, run: _Run) -> Iterator[Cluster]:
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, line)), run.start, run.stop - run.start)
    buffer.direction = "rtl" if run.level % 2 else "ltr"
    buffer.script = run.script
    # Otherwise the result would depend on the computer's locale.
    buffer.language = "und"
    hb.shape(run.font, buffer)

    # HarfBuzz names a cluster by the place of its first character.
    glyphs: dict[int, tuple[Glyph, ...]] = {run.start: ()}
    advances = {run.start: 0}
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
        start, number = info.cluster, info.codepoint
        x = advances.get(start, 0)
        glyph = Glyph(run.font, number, x + position.x_offset, position.y_offset)
        glyphs[start] = (*glyphs.get(start, ()), glyph)
        # Whoever views an SVG may have the missing letter, which is likely a wide one.
        advances[start] = x + (EM if number == _MISSING_GLYPH else position.x_advance)
    for start, stop in pairwise([*sorted(glyphs), run.stop]):
        yield Cluster(line[start:stop], glyphs[start], advances[start], run.level)
