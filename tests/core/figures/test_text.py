"""Text in any script, and whatever else a person can type, in pictures and pages."""

import io
from dataclasses import replace
from pathlib import PurePath
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image

from mocapsum_core.body.model import Subject
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.page import Heading, Link, Notice, Section, render_page
from mocapsum_core.figures import fonts, shaping
from mocapsum_core.figures.png import write_png
from mocapsum_core.figures.sheet import Sheet, Text
from mocapsum_core.figures.svg import as_svg
from mocapsum_core.figures.wrapping import RIGHT_TO_LEFT_MARK, text_width, wrapped
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.table import Table
from mocapsum_core.util.text import one_line
from support.annotated import couple

HEBREW, ARABIC = "ריקוד", "رقصة"
SQUARE = [(100, 0), (900, 0), (900, 800), (100, 800)]


def write_font(path):
    """PostScript outlines, as in most Chinese fonts. Each glyph is a square, and क्ष is a conjunct."""
    letters = {"舞": "dance", "क": "ka", "्": "virama", "ष": "ssa", "ि": "sign_i"}
    names = [".notdef", *letters.values(), "kssa"]
    pen = T2CharStringPen(1000, None)
    pen.moveTo(SQUARE[0])
    for corner in SQUARE[1:]:
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(letter): name for letter, name in letters.items()})
    builder.setupCFF("Squares", {}, {name: pen.getCharString() for name in names}, {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupPost()
    builder.addOpenTypeFeatures("languagesystem dev2 dflt; feature akhn { sub ka virama ssa by kssa; } akhn;")
    builder.save(path)


@pytest.fixture
def small_system(tmp_path, monkeypatch):
    """A computer with one good font and two bad ones."""
    write_font(tmp_path / "squares.otf")
    (tmp_path / "broken.ttf").write_bytes(b"not a font")
    files = [str(tmp_path / name) for name in ("broken.ttf", "gone.ttf", "squares.otf")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: files)
    caches = fonts.font_for, fonts._system_fonts, shaping.clusters_of
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def glyph_names(text):
    clusters = Text(0, 0, text, 10).clusters
    return [glyph.font.glyph_to_string(glyph.number) for cluster in clusters for glyph in cluster.glyphs]


def labelled(label):
    return Lane(name="Mine", marks=[Mark(10, label=label)])


def test_right_to_left_text_is_reordered_around_numbers_and_latin_words():
    def on_the_page(text):
        return "".join(cluster.text for cluster in Text(0, 0, text, 10).clusters)

    assert on_the_page(f"{HEBREW} 12 step!") == f"!step 12 {HEBREW[::-1]}"
    assert on_the_page(f"step {HEBREW} 12") == f"step 12 {HEBREW[::-1]}"
    brackets = glyph_names(f"{HEBREW} (א)")
    assert (brackets[0], brackets[2]) == ("parenleft", "parenright")


def test_arabic_letters_join():
    final_teh, medial_sad, initial_qaf, lone_reh = "uniFE94", "uniFEBC", "uniFED7", "uni0631"
    assert glyph_names(ARABIC) == [final_teh, medial_sad, initial_qaf, lone_reh]


@pytest.mark.parametrize("word", [HEBREW, ARABIC])
def test_a_pdf_reader_finds_right_to_left_words(tmp_path, word):
    export(couple(), labelled(word), tmp_path / "a.pdf")
    assert word in pypdf.PdfReader(tmp_path / "a.pdf").pages[0].extract_text()


def test_an_svg_tells_its_viewer_the_direction():
    svg = as_svg(Sheet(100, 20, [Text(0, 10, f"{HEBREW} step!", 10)]))
    assert f">\u202b{HEBREW} step!\u202c<" in svg


def test_a_wrapped_line_keeps_the_direction_of_its_paragraph():
    lines = wrapped(f"{HEBREW} {HEBREW} step {HEBREW}", text_width(f"{HEBREW} {HEBREW} ", 10), 10, most=2)
    assert lines == [f"{HEBREW} {HEBREW}", f"{RIGHT_TO_LEFT_MARK}step {HEBREW}"]


def test_a_label_mixes_fonts_and_forms_conjuncts(small_system):
    assert glyph_names("A舞क्षि") == ["A", "dance", "sign_i", "kssa"]
    assert wrapped("क्षिक्षि", 30, 10, most=2) == ["क्षि", "क्षि"]


def test_a_png_draws_the_system_fonts_outline(small_system, tmp_path):
    write_png(Sheet(100, 100, [Text(0, 90, "舞", 100)]), tmp_path / "a.png", dpi=72)
    inked = np.array(Image.open(tmp_path / "a.png"))[..., 3] > 128
    assert inked[10:90, 10:90].all()
    # An edge may be rounded outwards.
    assert inked.sum() == inked[9:91, 9:91].sum()


def test_a_pdf_embeds_the_system_fonts_outline_as_text(small_system, tmp_path):
    warnings = []
    export(couple(), labelled("A舞क्षि"), tmp_path / "a.pdf", warn=warnings.append)
    page = pypdf.PdfReader(tmp_path / "a.pdf", strict=True).pages[0]
    assert "A舞क्षि" in page.extract_text()
    descriptor = page["/Resources"]["/Font"]["/Text"]["/DescendantFonts"][0]["/FontDescriptor"]
    outlines = TTFont(io.BytesIO(descriptor["/FontFile2"].get_data()))["glyf"]
    assert SQUARE in [list(outlines[name].getCoordinates(outlines)[0]) for name in outlines.glyphOrder]
    assert not warnings


@pytest.mark.parametrize(("suffix", "count"), [(".pdf", 1), (".png", 1), (".svg", 0)])
def test_letters_that_no_font_has_are_named(small_system, tmp_path, suffix, count):
    warnings = []
    export(couple(), labelled("舞蹈 ❤\ufe0f"), tmp_path / f"a{suffix}", warn=warnings.append)
    assert len(warnings) == count
    assert all("an outline for 蹈, so" in warning for warning in warnings)


CONTROLS = "\n\r\t\x00\x1b\x7f\x85\u2028\u200d\u200f\u202e\u202c\u2067\u2069\ufe0f\ufeff\uffff"
AWKWARD = CONTROLS + " <&\"'\\()%$\u0301אב1क्舞💃"
typed = st.text(st.sampled_from(AWKWARD) | st.characters(), max_size=12)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(typed)
def test_shaping_loses_no_character(text):
    line = one_line(text)
    assert "".join(cluster.text for cluster in shaping.clusters_of(line, False)) == line


@settings(max_examples=8, derandomize=True, deadline=None)
@given(typed)
@example("left\nright")
@example("\udc80")
@example("\u200d")
@example("a" + "\u0301" * 400)
@example("long " * 5000)
def test_anything_typed_anywhere_gives_a_sound_file(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("typed")
    body = couple().body
    dancers = (Subject(text, body.dancers[0].points), body.dancers[1])
    take = couple(body=replace(body, dancers=dancers))
    details = {"label": text, "note": text, "author": text, "dancer": text}
    lanes = [
        Lane(name=text, author=text, marks=[Mark(300, **details)]),
        Lane(name="Other", marks=[Mark(301, label="B")]),
        Lane(name=text, kind="segments", segments=[Segment(0, 300, **details)]),
    ]
    project = Project(vocabulary=(Label(text, text),), tags={text: text})
    options = {"project": project, "title": text, "cleaned": False, "warn": lambda message: None}

    [svg] = export(take, lanes, folder / "a.svg", **options)
    assert "B" in ElementTree.parse(svg).getroot().itertext()
    [pdf] = export(take, lanes, folder / "a.pdf", **options)
    assert "frame 301" in pypdf.PdfReader(pdf, strict=True).pages[0].extract_text()
    [png] = export(take, lanes, folder / "a.png", dpi=40, **options)
    Image.open(png).verify()
    [report] = export(take, lanes, folder / "a.html", **options)
    assert "frame 301" in report.read_text(encoding="utf-8")

    table = Table(text, [text], [[text], [Link(text, PurePath("a.html"))]], text)
    page = render_page(text, [Section(text, [Heading(text), Notice(text), table])] * 3, text)
    assert page.encode().count(b"<td") == 6
