"""Figures for a paper, as their saved files read back."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pypdf
import pytest
from matplotlib.figure import Figure
from PIL import Image

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.evaluation.coverage import CorrelationCurve
from mocapsum_core.figures.layouts.correlation import CorrelationLayout
from mocapsum_core.figures.layouts.model_diagram import ModelLayout, share_text
from mocapsum_core.figures.plots.curves import Curve, curves_figure
from mocapsum_core.figures.plots.key_frames import correlation_figure, hierarchy_figure
from mocapsum_core.figures.plots.pattern_space import trajectory_figure
from mocapsum_core.figures.plots.saving import SUFFIXES, figure_bytes
from mocapsum_core.figures.plots.views import VIEWS
from mocapsum_core.keyframes.request import Split
from mocapsum_core.recording import Clock
from support.pdfs import pdf_text

SVG = "{http://www.w3.org/2000/svg}"
GREEK, MATH = "Συρτός", "_$x^$"
KNEES = ["left_knee_angle", "right_knee_angle"]


@pytest.fixture(scope="module")
def take():
    return make_demo(seconds=20, rate=30).recording


@pytest.fixture(scope="module")
def figures():
    rows = ((100, 200, GREEK), (200, 300, GREEK), (300, 500, MATH))
    segments = [ms.Segment(start, stop, label=label) for start, stop, label in rows]
    return ms.Lane(name="Figures", kind="segments", segments=segments)


@pytest.fixture(scope="module")
def sources(take, figures):
    patterns = ms.discover(take, labels=figures)
    keys = ms.summarize(take, "hsmrs", features="pca", count=15)
    measured = ms.measure(take, figures, KNEES[:1])
    slower = replace(take, rate=take.rate / 1.25)
    return dict.fromkeys(["model", "dendrogram", "trajectory"], patterns) | {
        "hierarchy": keys,
        "correlation": keys,
        "reconstruction": take,
        "measures": measured,
        "repetitions": measured,
        "alignment": ms.align(take, slower),
    }


def svg_words(content):
    return "\n".join(text.text for text in ElementTree.fromstring(content).iter(f"{SVG}text"))


def clock_of(seconds, rate):
    return Clock(rate, 0, seconds * rate, None)


WORDS = {
    "model": [GREEK, MATH, "Transition probability"],
    "dendrogram": [GREEK, MATH, "Linkage distance"],
    "trajectory": [GREEK, MATH, "Isomap 3"],
    "hierarchy": ["Layer", "Time (s)"],
    "correlation": ["H-SMRS, n = 15", "Chance"],
    "reconstruction": ["Captured", "Reconstructed", " cm"],
    "measures": [GREEK, MATH, "(°)", "Time (s)"],
    "repetitions": [f"{GREEK}, n = 2", MATH, "± 1 SD"],
    "alignment": ["RMS (m)", "Late by (s)", "Same tempo"],
}


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_is_vectors_and_real_text_on_the_page(sources, view, tmp_path):
    figure = ms.plot(sources[view], view, tmp_path / "view.pdf")
    assert isinstance(figure, Figure)
    (page,) = pypdf.PdfReader(tmp_path / "view.pdf").pages
    assert page.mediabox.width <= 182 / 25.4 * 72
    assert b"/Subtype /Image" not in (tmp_path / "view.pdf").read_bytes()
    assert {font.get_object()["/Subtype"] for font in page["/Resources"]["/Font"].values()} == {"/Type0"}
    svg = figure_bytes(figure, ".svg")
    assert b"<image" not in svg
    for words in WORDS[view]:
        assert words in svg_words(svg) and words in pdf_text(tmp_path / "view.pdf")
    assert min(text.get_size() for text in figure.texts_shown()) >= 7


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_same_input_gives_the_same_bytes_on_any_day_thread_and_settings(sources, suffix, monkeypatch):
    def content(_=None):
        return figure_bytes(ms.plot(sources["dendrogram"], "dendrogram"), suffix)

    first = content()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}), ThreadPoolExecutor(2) as pool:
        assert set(pool.map(content, range(2))) == {first}
        assert matplotlib.rcParams["lines.linewidth"] == 9


def test_a_returned_figure_keeps_its_style_in_its_own_savefig(sources):
    content = io.BytesIO()
    ms.plot(sources["measures"], "measures").savefig(content, format="svg")
    assert MATH in svg_words(content.getvalue())


def test_a_png_has_the_asked_width_at_300_dpi(sources, tmp_path):
    ms.plot(sources["hierarchy"], "hierarchy", tmp_path / "tree.png", width_mm=127)
    with Image.open(tmp_path / "tree.png") as picture:
        assert picture.width == 1500 and round(picture.info["dpi"][0]) == 300


def test_the_figures_hold_the_results_own_numbers(sources, take):
    keys = sources["hierarchy"]
    dots = [line for line in ms.plot(keys, "hierarchy").axes[0].lines if line.get_marker() == "o"]
    assert sorted(np.concatenate([line.get_xdata() for line in dots])) == pytest.approx(keys.indices / 30)

    profile = sources["repetitions"].profiles(GREEK)[0]
    axes = ms.plot(sources["repetitions"], "repetitions", figure=GREEK).axes[0]
    assert axes.lines[0].get_ydata() == pytest.approx(profile.mean)
    band = np.concatenate([path.vertices[:, 1] for path in axes.collections[0].get_paths()])
    assert band.max() == np.nanmax(profile.mean + profile.sd)

    times, to_times = ms.plot(sources["alignment"], "alignment").axes[0].lines[0].get_data()
    assert np.nanmedian(np.abs(to_times - 1.25 * times)) < 0.05


def test_left_and_right_share_a_panel_over_the_asked_rows(take):
    found = ms.measure(take, None, KNEES)
    figure = ms.plot(found, "measures", rows=(60, 121))
    assert [len(axes.lines) for axes in figure.axes] == [2] * (len(found.measures) // 2)
    assert figure.axes[0].get_xlim() == (2, 4)
    times, values = figure.axes[0].lines[0].get_data()
    assert values[times == 3] == found.curves[found.measures[0].name][90]


def test_uneven_frames_are_drawn_at_their_own_times():
    clock = Clock(1.0, 0, 3, np.array([0, 0.5, 2.5, 3]))
    (axes,) = curves_figure([Curve("height", "m", np.ones(3))], clock).axes
    assert axes.lines[0].get_xdata().tolist() == [0, 0.5, 2.5]


def test_an_hour_is_a_small_file_that_keeps_its_peaks_and_gaps():
    clock = clock_of(3600, 120)
    values = np.random.default_rng(0).normal(size=clock.length)
    values[123_457], values[200_000:210_000] = 50, np.nan
    rows = np.arange(0, clock.length, 30)
    lane = ms.Lane(name="Marks", marks=[ms.Mark(row, label=str(row)) for row in rows.tolist()])
    curves = curves_figure([Curve("speed", "m/s", values)], clock, lane)
    times, drawn = curves.axes[0].lines[0].get_data()
    assert times[np.nanargmax(drawn)] == 123_457 / 120
    assert np.isnan(drawn[(times > 1670) & (times < 1745)]).all()

    tree = [Split(row, row + 20, (row + 9,), row // 30 % 3, 0) for row in rows.tolist()]
    curve = CorrelationCurve(rows, np.tanh(values[rows]), np.ones(len(rows), bool))
    correlation = correlation_figure(CorrelationLayout(curve, rows, "Keys", 0.5, 0.4, 0.3), clock)
    for figure in (curves, hierarchy_figure(tree, clock), correlation):
        assert len(figure_bytes(figure, ".svg")) < 800_000


def test_the_correlation_curve_breaks_where_nobody_was_captured():
    rows = np.r_[0:50, 200:250]
    layout = CorrelationLayout(
        CorrelationCurve(rows, np.ones(100), np.zeros(100, bool)), rows[:1], "", 1, 1, 1
    )
    assert np.flatnonzero(np.isnan(layout.line[1])).tolist() == [50]


@pytest.mark.parametrize("room", [None, 280, 1000])
def test_the_models_cards_fit_the_room_and_never_overlap(sources, room):
    structure = sources["model"].structure
    layout = ModelLayout(structure, room)
    assert len(layout.cards) == len(structure.substates) and layout.width <= (room or np.inf)
    assert all(card.right <= layout.width and card.bottom <= layout.height for card in layout.cards.values())
    for one, other in combinations(layout.cards.values(), 2):
        assert abs(one.x - other.x) >= one.width or abs(one.y - other.y) >= one.height


@pytest.mark.parametrize("azimuth", [-1.1, 2.4])
def test_the_trajectorys_labels_stay_on_the_page_from_any_side(sources, azimuth):
    figure = trajectory_figure(sources["trajectory"].structure, azimuth=azimuth, elevation=0.3)
    figure.draw_without_rendering()
    labels = [text for text in figure.texts_shown() if text.get_text().startswith("Isomap")]
    assert [figure.bbox.count_contains(label.get_window_extent().corners()) for label in labels] == [4] * 3


def test_many_patterns_share_no_colour_in_a_legend_and_a_wide_diagram_says_so(take, tmp_path):
    segments = [ms.Segment(40 * number, 40 * number + 40, label=f"P{number}") for number in range(14)]
    found = ms.discover(take, labels=ms.Lane(name="Figures", kind="segments", segments=segments))
    (legend,) = ms.plot(found, "trajectory").legends
    colours = [handle.get_color() for handle in legend.legend_handles[:-1]]
    assert len(set(colours)) == len(colours)
    assert "2 other patterns" in [text.get_text() for text in legend.texts]
    with pytest.warns(UserWarning, match="14 patterns makes the diagram 1.4 times as wide"):
        ms.plot(found, "model", tmp_path / "model.svg", width_mm=89)
    assert [share_text(share) for share in (0, 0.004, 0.26)] == ["0%", "<1%", "26%"]


def test_letters_that_no_font_has_are_named(take, tmp_path):
    lane = ms.Lane(name="Marks", marks=[ms.Mark(90, label="\U0010fffd")])
    with pytest.warns(UserWarning, match="No font on this computer") as caught:
        ms.plot(take, "measures", tmp_path / "knee.pdf", lane=lane, measures=KNEES[:1])
    assert len(caught) == 1


def test_it_refuses_in_a_sentence(sources, take, tmp_path):
    features = ms.Recording(25, np.zeros((50, 0, 3)), features=np.ones((50, 3)))
    (tmp_path / "mine.pdf").write_text("my own")
    for source, view, options, words in [
        (take, "pie", {}, "the views are"),
        (take, "model", {"path": tmp_path / "model.jpg"}, "ends in .pdf"),
        (take, "model", {"path": tmp_path / "mine.pdf"}, "already exists"),
        (take, "model", {"rows": (0, 9)}, "no option rows"),
        (take, "model", {"width_mm": 3.5}, "70 to 500 mm"),
        (take, "model", {"project": ms.Project(blind_for="Eleni")}, "blind"),
        (take, "measures", {"rows": (9, 9)}, "not a range"),
        (take, "repetitions", {}, "need a lane"),
        (take, "reconstruction", {"at": [-1]}, "Row -1"),
        (take, "alignment", {}, "result of align"),
        (features, "reconstruction", {}, "no poses"),
        (sources["hierarchy"], "model", {}, "not a KeyFrames"),
        (sources["measures"], "measures", {"measures": KNEES}, "goes with a take"),
        (ms.summarize(take, "uniform"), "hierarchy", {}, "Only H-SMRS"),
    ]:
        with pytest.raises(ms.MocapError, match=words):
            ms.plot(source, view, **options)
    assert [path.read_text() for path in tmp_path.glob("*.*")] == ["my own"]
