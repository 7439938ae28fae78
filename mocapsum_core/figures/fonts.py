"""Which font draws which letters: DejaVu Sans where it has them, and otherwise one of the system's."""

from collections.abc import Collection
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import uharfbuzz as hb
from fontTools.pens.recordingPen import RecordingPen
from fontTools.unicodedata import ot_tags_from_script, script

EM = 1000
"""Every font is scaled to this many units for its size."""
REGULAR_WEIGHT, BOLD_WEIGHT = 400, 700
NORMAL_WIDTH = 100
MOST_LETTERS_NAMED = 8


@cache
def default_font(bold: bool) -> hb.Font:
    """DejaVu Sans, from matplotlib's data without importing it."""
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    file = Path(package.origin).parent / "mpl-data/fonts/ttf" / name
    return _scaled(hb.Face(file.read_bytes()), bold)


@lru_cache(maxsize=8192)
def font_for(letters: str, bold: bool) -> hb.Font | None:
    """The best font that has all of `letters`, if there is one."""
    if _draws(default_font(bold), letters):
        return default_font(bold)
    fonts = [font for font in _system_fonts(bold) if _draws(font, letters)]
    return min(fonts, key=lambda font: _unsuitability(font, script(letters[0]), bold), default=None)


def families_for(text: str) -> list[str]:
    """The names of the font families that draw `text` between them, DejaVu Sans first."""
    letters = [letter for letter in text if not (letter.isascii() or letter.isspace())]
    fonts = [default_font(False), *(font_for(letter, False) for letter in letters)]
    names = (font.face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) for font in fonts if font)
    return list(dict.fromkeys(filter(None, names)))


def missing_letters_warning(letters: Collection[str]) -> str:
    named = " ".join(sorted(letters)[:MOST_LETTERS_NAMED])
    if len(letters) > MOST_LETTERS_NAMED:
        named += f" and {len(letters) - MOST_LETTERS_NAMED} more"
    return (
        f"No font on this computer has an outline for {named}, so boxes are drawn instead. "
        "Install a font that has, such as one of the Noto fonts, and start mocapsum again."
    )


@cache
def _system_fonts(bold: bool) -> list[hb.Font]:
    """HarfBuzz maps the files into memory, and reads only the parts that are asked for."""
    from matplotlib.font_manager import findSystemFonts

    fonts = []
    for file in sorted(findSystemFonts()):
        try:
            blob = hb.Blob.from_file_path(file)
        except hb.HarfBuzzError:
            continue  # one unreadable file must not hide the other fonts
        # A file may hold a collection of fonts.
        fonts += [_scaled(hb.Face(blob, index), bold) for index in range(hb.Face(blob).count)]
    # This font of macOS has a placeholder box for every letter.
    return [font for font in fonts if "LastResort" not in _name(font)]


def _scaled(face: hb.Face, bold: bool) -> hb.Font:
    font = hb.Font(face)
    font.scale = EM, EM
    # Only a variable font has this axis.
    font.set_variations({"wght": BOLD_WEIGHT if bold else REGULAR_WEIGHT})
    return font


def _name(font: hb.Font) -> str:
    return font.face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or ""


def _draws(font: hb.Font, letters: str) -> bool:
    """A font may list a letter and have no outline for it, as with colour emoji that are pictures."""
    for letter in letters:
        glyph = font.get_nominal_glyph(ord(letter))
        if not glyph:
            return False
        pen = RecordingPen()
        font.draw_glyph_with_pen(glyph, pen)
        if not pen.value:
            return False
    return True


def _unsuitability(font: hb.Font, script_code: str, bold: bool) -> tuple[bool, bool, bool, float, float]:
    """First a font with rules for joining the script's letters, then the one most like DejaVu Sans."""
    shaped_scripts = set(font.face.get_table_script_tags("GSUB"))
    has_opentype_rules = not shaped_scripts.isdisjoint(ot_tags_from_script(script_code))
    has_apple_rules = "morx" in font.face.table_tags
    return (
        not (has_opentype_rules or has_apple_rules),
        bool(font.get_style_value(hb.StyleTag.ITALIC)),
        "Sans" not in _name(font),
        abs(font.get_style_value(hb.StyleTag.WEIGHT) - (BOLD_WEIGHT if bold else REGULAR_WEIGHT)),
        abs(font.get_style_value(hb.StyleTag.WIDTH) - NORMAL_WIDTH),
    )
