"""Storyboards and the report, read back as a viewer would."""

import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PIL import Image

from mocapsum_core.exchange.exporting import export
from mocapsum_core.figures.colours import dancer_colour
from mocapsum_core.figures.timeline import timeline_sheet
from mocapsum_core.figures.wrapping import text_width, wrapped
from mocapsum_core.project.model import Lane, Project, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Clock, Recording
from support.annotated import AWKWARD_LABELS, awkward_lane, couple, detailed_lanes, marks_at


def svg_texts(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def pixels_of(path, colour):
    return np.all(np.array(Image.open(path).convert("RGB")) == list(bytes.fromhex(colour[1:])), axis=-1).sum()


def test_captions(tmp_path):
    project = Project(vocabulary=(Label("CL", "Cross Leg"),), beats=Beats((0, 80, 160, 240), (1, 1)))
    lanes = [*detailed_lanes(), marks_at(700, name="Late")]
    export(couple(first_frame=1), lanes, tmp_path / "a.svg", project=project, per_row=3, title="Sirtos")
    assert set(svg_texts(tmp_path / "a.svg")) >= {
        "Sirtos", "H-SMRS", "CL", "Cross Leg", "0:01.32 · frame 160", "bar 2, count 1", "Follower",
        "weight on the left, heel down", "frames 301 – 600", "outside the take",
    }  # fmt: skip


def test_labels_stay_text_in_every_picture(tmp_path):
    for suffix in (".svg", ".pdf", ".png"):
        export(couple(), awkward_lane(), tmp_path / f"a{suffix}", per_row=3, dpi=40)
    assert set(svg_texts(tmp_path / "a.svg")) >= set(AWKWARD_LABELS)
    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "a.pdf").pages)
    assert set(text.splitlines()) >= set(AWKWARD_LABELS)


def test_a_long_storyboard_is_paged_and_loses_no_pose(tmp_path):
    lane = marks_at(*range(0, 600, 6))
    export(couple(), lane, tmp_path / "a.pdf")
    pages = pypdf.PdfReader(tmp_path / "a.pdf").pages
    labels = [mark.label for mark in lane.marks]
    assert len(pages) > 1
    assert {round(page.mediabox.height) for page in pages} == {842}
    assert [label for page in pages for label in re.findall(r"P\d+", page.extract_text())] == labels
    written = export(couple(), lane, tmp_path / "a.svg")
    assert [path.name for path in written] == ["a.svg", "a-2.svg"]
    assert [text for path in written for text in svg_texts(path) if text in labels] == labels


def test_both_dancers_or_one_and_a_single_pose_on_a_clear_ground(tmp_path):
    export(couple(), marks_at(50), tmp_path / "both.png", bare=True)
    export(couple(), marks_at(50), tmp_path / "one.png", format="poses", dancer="Follower", dpi=72)
    seen = [
        [pixels_of(tmp_path / name, dancer_colour(n)) > 100 for n in (0, 1)]
        for name in ("both.png", "one.png")
    ]
    assert seen == [[True, True], [False, True]]
    assert Image.open(tmp_path / "one.png").getpixel((0, 0))[3] == 0


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".html"])
@pytest.mark.parametrize("kind", ["features", "images"])
def test_takes_of_features_and_images_show_the_marked_frame(tmp_path, kind, suffix):
    values = np.random.default_rng(0).random((50, 6) if kind == "features" else (50, 8, 6), np.float32)
    contents = set()
    for shift in (0, 1):
        take = Recording(25, np.empty((50, 0, 3)), **{kind: np.roll(values, shift, axis=0)})
        contents.add(export(take, marks_at(7), tmp_path / f"a{suffix}")[0].read_bytes())
    assert len(contents) == 2


def test_an_image_is_drawn_the_right_way_up(tmp_path):
    images = np.zeros((3, 8, 8), np.uint8)
    images[:, :4] = 255
    export(
        Recording(25, np.empty((3, 0, 3)), images=images),
        marks_at(1),
        tmp_path / "a.png",
        format="poses",
        dpi=72,
    )
    picture = Image.open(tmp_path / "a.png")
    assert [picture.getpixel((144, y)) for y in (50, 240)] == [(255, 255, 255, 255), (0, 0, 0, 255)]


@pytest.mark.parametrize("suffix", [".png", ".pdf"])
def test_several_threads_draw_alike(tmp_path, suffix):
    def draw(number):
        return export(couple(), awkward_lane(), tmp_path / f"{number}{suffix}", dpi=40)[0].read_bytes()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(draw, range(3)))) == 1


def test_wrapping_keeps_within_its_width():
    lines = wrapped("a note that goes on " * 9 + "x" * 50, 60, 7, most=4)
    assert len(lines) == 4
    assert lines[-1].endswith("…")
    assert max(text_width(line, 7) for line in lines) <= 60


def test_a_timeline_of_many_marks_stays_small():
    assert len(timeline_sheet(Clock(120, 0, 432_000), [marks_at(*range(0, 432_000, 21))]).shapes) < 1200


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), set(), set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name in ("href", "src")}

    def handle_data(self, text):
        self.texts.add(text.strip())


def test_the_report_is_one_file_with_everything_and_no_markup_of_the_users(tmp_path):
    lanes = [*detailed_lanes(), awkward_lane()]
    export(couple(), lanes, tmp_path / "a.html", title="<script>x</script>", per_row=3)
    page = Page(tmp_path / "a.html")
    assert page.texts >= {"Timeline", "Storyboard", "Patterns", "Comparison", "Settings", "seed = 3", "F1"}
    assert page.texts >= {"“H-SMRS” against “Mine”", "turn", awkward_lane().name, *AWKWARD_LABELS}
    assert not page.tags & {"script", "b", "i"}
    assert all(link.startswith("#") for link in page.links)
    export(couple(), lanes, tmp_path / "a.html", reference="H-SMRS")
    assert "“Mine” against “H-SMRS”" in Page(tmp_path / "a.html").texts


def test_the_report_says_when_it_draws_only_some_patterns(tmp_path):
    segments = [Segment(row, row + 1, label=f"S{row}") for row in range(21)]
    export(couple(), Lane(name="Many", kind="segments", segments=segments), tmp_path / "a.html")
    assert "Below, a typical occurrence of each of the first 20." in Page(tmp_path / "a.html").texts
