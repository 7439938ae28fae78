"""What was not captured never looks measured."""

import re

import numpy as np
import pypdf
import pytest
from PIL import Image

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.exchange.exporting import export
from mocapsum_core.figures.colours import dancer_colour, side_colour
from mocapsum_core.figures.pose import PoseArtist, View
from mocapsum_core.recording import Recording
from support.annotated import couple, couple_without, marks_at

LEADER, FOLLOWER = dancer_colour(0), dancer_colour(1)


def colours_in(path):
    """Of a PNG, or of the strokes in an SVG or a report."""
    if path.suffix == ".png":
        counted = Image.open(path).convert("RGB").getcolors(1_000_000)
        return {"#" + bytes(rgb).hex() for count, rgb in counted if count > 50}
    return set(re.findall(r'stroke="(#\w+)"', path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("rows", [slice(200, 400), slice(200, None), slice(None)])
@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.html"])
def test_a_dancer_who_was_not_captured_is_left_out(tmp_path, name, rows):
    # A bare board has no key to the dancers' colours.
    options = {} if name == "a.html" else {"bare": True}
    export(couple_without("Follower:", rows), marks_at(300), tmp_path / name, **options)
    assert colours_in(tmp_path / name) & {LEADER, FOLLOWER} == {LEADER}


@pytest.mark.parametrize("cleaned", [True, False])
def test_the_caption_says_who_was_not_captured(tmp_path, cleaned):
    export(couple_without("Follower:"), marks_at(100, 300), tmp_path / "a.pdf", cleaned=cleaned)
    before, after = pypdf.PdfReader(tmp_path / "a.pdf").pages[0].extract_text().split("P300")
    assert "not captured" not in before
    assert "Follower not captured" in " ".join(after.split())


def test_single_poses_warn_of_a_dancer_who_is_left_out(tmp_path):
    warnings = []
    take = couple_without("Follower:")
    files = export(take, marks_at(100, 300), tmp_path / "a.svg", format="poses", warn=warnings.append)
    assert [FOLLOWER in colours_in(file) for file in files] == [True, False]
    assert warnings == ["Follower was not captured in 1 of the 2 poses, and is left out there."]


@pytest.mark.parametrize("kind", ["points", "features", "images"])
def test_a_frame_in_which_nothing_was_captured_says_so(tmp_path, kind):
    take = couple_without("")
    if kind != "points":
        values = np.random.default_rng(0).random((600, 6) if kind == "features" else (600, 8, 6), np.float32)
        values[200:400] = np.nan
        take = Recording(120, np.empty((600, 0, 3)), **{kind: values})
    export(take, marks_at(300), tmp_path / "a.svg")
    assert ">nothing captured<" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert not colours_in(tmp_path / "a.svg")


def test_a_filled_limb_is_hollow_and_the_legend_says_why(tmp_path):
    def solid_left_pieces(take):
        export(take, marks_at(300), tmp_path / "a.svg")
        svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
        return svg.count(f'stroke="{side_colour(FOLLOWER, "left")}"'), "Hollow parts" in svg

    whole, explained = solid_left_pieces(couple())
    assert not explained
    # The thigh, whose taper takes three strokes, and the shin.
    assert solid_left_pieces(couple_without("Follower:KneeLeft")) == (whole - 4, True)


def test_a_point_that_is_never_seen_is_not_drawn_on_another():
    take = couple_without("Follower:WristLeft", slice(None))
    view = View("Follower")
    assert PoseArtist(take, view, cleaned=clean(take)).strokes(300) == PoseArtist(take, view).strokes(300)
