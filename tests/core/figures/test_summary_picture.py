"""The Summary as a picture, from summaries made by hand."""

from dataclasses import replace

import numpy as np
import pytest

from mocapsum_core.figures.colours import WEIGHT_COLOUR, dancer_colour, label_colour
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.sheet import Box, Drawing, Picture, Text
from mocapsum_core.figures.summary import SummaryBoard
from mocapsum_core.figures.summary_pages import HEIGHT, WIDTH, summary_pages, summary_sheet
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.patterns.notation import KeyPose
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.project.model import Provenance, Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.takes import load
from support.annotated import AWKWARD_LABELS, couple, couple_without


def figure(label, rows, support=None, turn=None, counted=True):
    poses = [
        KeyPose(row, f"{label}{number}", str(number) if counted else "", support or {}, turn or {})
        for number, row in enumerate(rows, 1)
    ]
    return SummarizedFigure(label, rows[0], rows[-1] + 1, len(rows) if counted else None, 4, tuple(poses))


def sheets(take, figures, order=None, vocabulary=()):
    order = order or [Segment(each.start, each.stop, label=each.label) for each in figures]
    summary = Summary(tuple(figures), tuple(order), Provenance("summary"))
    board = SummaryBoard(take, summary, FrameArtist(take), vocabulary)
    return [summary_sheet(page, "Title", "", HEIGHT) for page in summary_pages(board, HEIGHT)]


def shapes(pages, kind):
    return [shape for sheet in pages for shape in sheet.shapes if isinstance(shape, kind)]


def words(pages):
    return [text.text for text in shapes(pages, Text)]


def across(drawing, colour):
    """Where the strokes of a colour lie, from left to right."""
    return [(stroke.x1 + stroke.x2) / 2 for stroke in drawing.strokes if stroke.colour == colour]


def test_a_row_has_its_name_colour_counts_feet_and_turns():
    sirtos = figure("S", [10, 90, 170], {"Leader": "left", "Follower": "both"}, {"Follower": -175})
    order = [Segment(0, 240, label="S", repeats=4), Segment(240, 600, label="S", mirrored=True)]
    pages = sheets(couple(), [sirtos], order, [Label("S", "Sirtos", "#123456")])
    assert {"Sirtos", "3 counts", "danced 4 times", "1", "2", "3", "S ×4", "S mirrored", "0:02.0"} < set(
        words(pages)
    )
    assert [words(pages).count(each) for each in ("on left", "on both feet", "½ turn right")] == [3, 3, 3]
    *_, shorter, longer = (box for box in shapes(pages, Box) if box.colour == "#123456")
    assert longer.width / shorter.width == pytest.approx(1.5, abs=0.02)


def test_the_supporting_foot_stands_on_a_patch():
    def patches(support):
        (drawing,) = shapes(sheets(couple(), [figure("A", [30], {"Leader": support})]), Drawing)
        return across(drawing, WEIGHT_COLOUR)

    (left,), (right,) = patches("left"), patches("right")
    assert left > right  # seen from the front
    assert sorted(patches("both")) == [right, left]
    assert patches("neither") == []


@pytest.mark.parametrize("rows", [[[0, 100, 400]], [[0, 100], [400]]], ids=["in a row", "from row to row"])
def test_partners_change_sides_only_when_they_really_do(rows):
    take = couple()
    positions = np.repeat(take.positions[:1], 600, axis=0)
    level = [axis for axis in range(3) if axis != "XYZ".index(take.up_axis[-1])]
    positions[300:, :, level] *= -1  # the couple has gone half way round
    drawings = shapes(sheets(replace(take, positions=positions), list(map(figure, "AB", rows))), Drawing)
    leader_is_left = [
        np.mean(across(each, dancer_colour(0))) < np.mean(across(each, dancer_colour(1))) for each in drawings
    ]
    assert leader_is_left[0] == leader_is_left[1] != leader_is_left[2]


def test_a_row_is_at_one_scale_though_the_partners_part():
    take = couple()
    positions = np.repeat(take.positions[:1], 600, axis=0)
    leader, follower = (list(dancer.points) for dancer in take.body.dancers)
    positions[300:, follower] += 4 * (positions[0, follower].mean(axis=0) - positions[0, leader].mean(axis=0))
    drawings = shapes(sheets(replace(take, positions=positions), [figure("A", [0, 500])]), Drawing)
    near, far = (each.scale * max(stroke.width for stroke in each.strokes) for each in drawings)
    assert near == pytest.approx(far, rel=0.01)


def test_sixty_figures_with_long_rows_and_any_labels_stay_on_their_pages():
    labels = [
        *AWKWARD_LABELS,
        "رقصة " * 40,
        "舞" * 90,
        "W" * 500,
        *(f"Figure {number}" for number in range(42)),
    ]
    figures = [figure(label, [10 * place]) for place, label in enumerate(labels[:-1])]
    figures.append(figure(labels[-1], list(range(0, 600, 15)), {"Leader": "both"}, {"Leader": 450}))
    order = [Segment(row, row + 2, label=labels[row // 2 % 60], repeats=2) for row in range(0, 600, 2)]
    pages = sheets(couple(), figures, order)
    assert len(shapes(pages, Drawing)) == 59 + 40
    assert {sheet.height for sheet in pages} == {HEIGHT}
    assert sum(text.endswith(" ×2") for text in words(pages)) == 300
    assert max(box.x + box.width for box in shapes(pages, Box) if box.x) < WIDTH - 31
    assert (
        max(text.left + text_width(text.text, text.size, text.bold) for text in shapes(pages, Text))
        < WIDTH - 31
    )


def test_a_dancer_who_was_not_captured_is_named_so():
    assert words(sheets(couple_without("Follower"), [figure("A", [100, 300])])).count("not captured") == 1


@pytest.mark.parametrize(
    ("kind", "shape", "drawn"), [("features", (5,), Drawing), ("images", (12, 9), Picture)]
)
def test_takes_without_a_body_or_counts(tmp_path, kind, shape, drawn):
    np.savez(tmp_path / "take.npz", rate=10, **{kind: np.random.default_rng(0).random((40, *shape))})
    pages = sheets(load(tmp_path / "take.npz"), [figure("B", [0, 19], counted=False)])
    assert len(shapes(pages, drawn)) == 2
    assert "2.0 s" in words(pages)
    assert "supporting foot" not in words(pages)
    assert label_colour("B") in {box.colour for box in shapes(pages, Box)}
