"""The handout, checked against a synthetic dance whose steps and turns are known."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageSequence

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.figures.colours import WEIGHT_COLOUR, dancer_colour, side_colour
from mocapsum_core.figures.floor_plan import FloorPlan
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.handout import Handout
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import CARD, Box, Drawing, Polygon, Text
from mocapsum_core.figures.step_signs import foot_fill, step_caption
from mocapsum_core.figures.storyboard import PAGE_HEIGHT
from mocapsum_core.figures.summary_pages import PORTRAIT, paged, summary_sheet
from mocapsum_core.figures.wrapping import text_width
from mocapsum_core.patterns.counting_out import count_out
from mocapsum_core.patterns.notation import KeyPose, Notation
from mocapsum_core.patterns.summary import SummarizedFigure, Summary
from mocapsum_core.project.model import Lane, Provenance, Segment
from mocapsum_core.project.settings import Beats
from support.annotated import AWKWARD_LABELS
from support.posing import TIMES, couple, posed, take_of, wave
from support.stepping import RATE, STANDING, load_points, stepping

BEAT = 72
BLUE = dancer_colour(0)
# The count, the foot, where it lands (ahead, to the left), and the degrees that the dancer has then turned.
BOX = [
    (1, "Left", (0.5, 0.1), 0),
    (2, "Right", (0.5, -0.5), 0),
    (3, "Left", (0.5, -0.25), 0),
    (4, "Right", (0.0, -0.5), 0),
    (5, "Left", (0.0, 0.1), 0),
    (6, "Right", (0.0, -0.1), 0),
]


def row_of(count):
    return round((count + 1) * BEAT)


def circling(degrees):
    """Eight steps round a circle, each turning by `degrees`."""
    steps = []
    for count in range(1, 9):
        side, offset = ("Left", 0.1j) if count % 2 else ("Right", -0.1j)
        centre = 0.5j * np.sign(degrees)
        place = centre + (offset - centre) * np.exp(1j * np.radians(count * degrees))
        steps.append((count, side, (place.real, place.imag), count * degrees))
    return steps


def danced(folder, steps, up="+Z", facing=0.0):
    """The weight goes over each foot as it lands. The dancer sets out `facing` radians from X."""
    rows = np.arange(row_of(steps[-1][0] + 2))
    feet = {"Left": np.full(len(rows), 0.1j), "Right": np.full(len(rows), -0.1j)}
    lifts = {side: np.zeros(len(rows)) for side in feet}
    angles = {side: np.zeros(len(rows)) for side in feet}
    trunk, heading = np.zeros(len(rows), complex), np.zeros(len(rows))
    for count, side, place, degrees in steps:
        shares = np.clip((rows - row_of(count)) / 32 + 1, 0, 1)
        eased = (1 - np.cos(np.pi * shares)) / 2
        feet[side] += eased * (complex(*place) - feet[side][-1])
        angles[side] += eased * (np.radians(degrees) - angles[side][-1])
        lifts[side] += 0.12 * np.sin(np.pi * shares) ** 2
        heading += eased * (np.radians(degrees) - heading[-1])
        trunk += np.clip((rows - row_of(count) + 32) / 48, 0, 1) * (complex(*place) - trunk[-1])
    points = {}
    for name, (x, y, z) in STANDING.items():
        side = "Left" if name.startswith("Left") else "Right"
        with_foot = np.interp(z, (0.1, 0.9), (1, 0))
        on_foot = feet[side] + (x - 0.05) * np.exp(1j * angles[side])
        level = with_foot * on_foot + (1 - with_foot) * (trunk + complex(x, y) * np.exp(1j * heading))
        level = level * np.exp(1j * facing)
        x, y, z = level.real, level.imag, z + with_foot * lifts[side]
        points[name] = np.c_[x, y, z] if up == "+Z" else np.c_[x, z, -y]
    take = load_points(folder, points)
    assert take.up_axis == up
    return take


def summary_of(*figures):
    order = [Segment(each.start, each.stop, label=each.label) for each in figures]
    return Summary(figures, tuple(order), Provenance("summary"))


def figure(numbers, label="A", first=1):
    """It has one key pose, so the handout has to find the other counts' pictures."""
    counts = tuple((row_of(first + place), number) for place, number in enumerate(numbers))
    start, stop = row_of(first - 0.5), row_of(first + len(counts) - 0.5)
    pose = KeyPose(counts[0][0] + 12, f"{label}1", str(counts[0][1]), {}, {})
    return SummarizedFigure(label, start, stop, len(counts), 1, (pose,), counts)


def counted(take, counts):
    """The motion, its dancer and the moments of one figure."""
    motion = describe_motion(take)
    (moments,) = count_out(motion, summary_of(figure(range(1, counts + 1))), ms.footfalls(take).marks)
    return motion, next(iter(motion.bodies)), moments


def sheets(take, summary, view=None):
    handout = Handout(describe_motion(take), summary, ms.footfalls(take).marks, FrameArtist(take, view))
    room = PAGE_HEIGHT - PORTRAIT.frame_height
    pages = paged(handout.bands(PORTRAIT.inner_width, room), room)
    return [summary_sheet(page, "Title", "", PAGE_HEIGHT, PORTRAIT) for page in pages]


def of_kind(shapes, kind):
    return [shape for shape in shapes if isinstance(shape, kind)]


def large_counts(sheet):
    numbers = [text for text in of_kind(sheet.shapes, Text) if text.text.isdigit()]
    return [text for text in numbers if text.size == max(each.size for each in numbers)]


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    return danced(tmp_path_factory.mktemp("box"), BOX)


@pytest.mark.parametrize(("up", "facing"), [("+Z", 0), ("+Z", 2.0), ("+Y", -1.0)])
def test_footprints_and_supporting_feet_are_where_the_dancer_stepped(tmp_path, up, facing):
    motion, dancer, moments = counted(danced(tmp_path, BOX, up, facing), 6)
    assert [moment.pose.support[dancer] for moment in moments] == [side.lower() for _, side, _, _ in BOX]
    plan = FloorPlan(motion, dancer, moments)
    assert [tread.counts for tread in plan.treads] == [[str(count)] for count in range(1, 7)]
    for tread, (_, side, (ahead, left), _) in zip(plan.treads, BOX, strict=True):
        assert tread.footprint.side == side.lower()
        # Whichever way the dancer faced in the room, ahead is up the page.
        assert tread.footprint.middle == pytest.approx((-left, ahead), abs=0.02)
        assert tread.footprint.pointing == pytest.approx((0, 1), abs=0.02)


def test_the_drawn_plan_is_to_its_scale_and_keeps_left_from_right_in_grey(box):
    plan = FloorPlan(*counted(box, 6))
    shapes = list(plan.draw(Box(0, 0, 200, 200, CARD), 150, BLUE, "", 8))
    shoes = [shape for shape in of_kind(shapes, Polygon) if len(shape.corners) > 3]
    lefts, rights = (
        [shoe.corners.mean(axis=0) for shoe in shoes if shoe.colour == foot_fill(BLUE, side)]
        for side in ("left", "right")
    )
    assert lefts[0] - lefts[2] == pytest.approx((0, -0.5 * 150), abs=3)
    assert rights[1] - rights[2] == pytest.approx((0.4 * 150, 0), abs=3)
    bar = of_kind(shapes, Drawing)[0].strokes[1]
    assert bar.x2 - bar.x1 == pytest.approx(0.25 * 150)
    assert "25 cm" in [text.text for text in of_kind(shapes, Text)]
    for colour in map(dancer_colour, range(4)):
        left, right = (
            np.mean(list(bytes.fromhex(foot_fill(colour, side)[1:]))) for side in ("left", "right")
        )
        assert left - right > 128


def test_steps_on_one_spot_keep_every_number_legible(tmp_path):
    steps = [(n, "Left", (0, 0.1), 0) if n % 2 else (n, "Right", (0, -0.1), 0) for n in range(1, 9)]
    plan = FloorPlan(*counted(danced(tmp_path, steps), 8))
    tags = [text for text in of_kind(plan.draw(Box(0, 0, 70, 70, CARD), 30, BLUE, "", 6), Text) if text.bold]
    assert [tag.text for tag in tags] == ["1,3,5,7", "2,4,6,8"]
    for one, other in combinations(tags, 2):
        assert abs(one.y - other.y) > 6 or abs(one.x - other.x) > text_width(one.text, 6, True)


def test_a_step_between_counts_is_on_the_and(tmp_path):
    steps = [*BOX[:2], (2.5, "Left", (0.5, -0.25), 0), (3, "Right", (0, -0.5), 0), (5, "Left", (0, 0.1), 0)]
    motion, dancer, moments = counted(danced(tmp_path, steps), 6)
    assert [tread.counts[0] for tread in FloorPlan(motion, dancer, moments).treads] == [
        "1",
        "2",
        "2&",
        "3",
        "5",
    ]
    assert [moment.pose.count for moment in moments] == list("123456")
    # A short figure has room for its picture too.
    assert [moment.pose.count for moment in counted(motion.take, 4)[2]] == ["1", "2", "2 &", "3", "4"]


def test_the_foot_that_steps_on_the_and_has_no_weight_on_the_count(tmp_path):
    take = danced(tmp_path, [*BOX[:2], (3.4, "Left", (0.5, -0.25), 0), *BOX[3:]])
    motion = describe_motion(take)
    (dancer,) = motion.bodies
    walk = figure(range(1, 7))
    # Its key pose for count 3 comes just as that foot lands.
    late = KeyPose(row_of(3.4), "A1", "3", {}, {})
    (moments,) = count_out(motion, summary_of(replace(walk, poses=(late,))), ms.footfalls(take).marks)
    assert letters_under(moments[2], dancer) == ["R", "&L"]


def test_a_step_is_written_though_the_weight_is_still_on_the_other_foot(box):
    _, dancer, moments = counted(box, 6)
    slow = replace(moments[1], pose=replace(moments[1].pose, support={dancer: "left"}))
    assert letters_under(slow, dancer) == ["L", "R"]


def letters_under(moment, dancer):
    return [
        text.text for text in of_kind(step_caption(moment, dancer, Box(0, 0, 80, 10, BLUE), 8, False), Text)
    ]


def is_clockwise_on_the_page(drawing):
    starts = np.array([stroke[:2] for stroke in drawing.strokes])
    x, y = (starts - starts.mean(axis=0)).T
    return (x[:-1] * y[1:] - x[1:] * y[:-1]).sum() > 0  # y runs down


@pytest.mark.parametrize("up", ["+Z", "+Y"])
@pytest.mark.parametrize("degrees", [45, -45])
def test_a_slow_turn_adds_up_and_its_arrows_go_the_way_that_is_seen(tmp_path, up, degrees):
    _, dancer, moments = counted(danced(tmp_path, circling(degrees), up), 8)
    assert [moment.pose.turn[dancer] for moment in moments] == [0, 2 * degrees] * 4
    for mirrored in (False, True):
        shapes = list(step_caption(moments[1], dancer, Box(0, 0, 80, 10, BLUE), 8, mirrored))
        assert [text.text for text in of_kind(shapes, Text)] == ["R", "¼", "left" if degrees > 0 else "right"]
        assert is_clockwise_on_the_page(*of_kind(shapes, Drawing)) == ((degrees < 0) != mirrored)


@pytest.mark.parametrize(
    ("view", "left_is_on_the_left"), [(View(), False), (View(behind=True), True), (View(mirrored=True), True)]
)
def test_the_pictures_follow_the_view_and_the_feet_stay_the_dancers_own(box, view, left_is_on_the_left):
    (sheet,) = sheets(box, summary_of(figure(range(1, 7))), view)
    strokes = [drawing for drawing in of_kind(sheet.shapes, Drawing) if drawing.scale > 1][4].strokes
    left, right, patch = (
        np.mean([stroke.x1 + stroke.x2 for stroke in strokes if stroke.colour == colour])
        for colour in (side_colour(BLUE, "left"), side_colour(BLUE, "right"), WEIGHT_COLOUR)
    )
    assert (left < right) == left_is_on_the_left
    assert abs(patch - left) < abs(patch - right)
    letters = [text.text for text in of_kind(sheet.shapes, Text) if text.text in ("L", "R") and text.bold]
    assert letters == list("LRLRLR")


def test_counts_line_up_from_row_to_row(box):
    (sheet,) = sheets(box, summary_of(figure(range(1, 7)), figure([5, 6, 1, 2], "B"), figure([1, 2], "C")))
    counts = [text for text in large_counts(sheet) if text.size > 12]
    assert "".join(text.text for text in counts) == "123456" + "5612" + "12"
    assert len({(text.text, round(text.x, 3)) for text in counts}) == 6


@pytest.mark.parametrize(("figures", "is_one_page"), [(1, True), (9, True), (30, False)])
def test_a_dance_fits_a_page_and_letter_paper_and_very_many_figures_go_on(box, figures, is_one_page):
    labels = ["W" * 500, *AWKWARD_LABELS, *map(str, range(100, 130))][:figures]
    pages = sheets(box, summary_of(*(figure(range(1, 7), label) for label in labels)))
    assert (len(pages) == 1) == is_one_page
    shapes = [shape for sheet in pages for shape in sheet.shapes[1:]]
    assert sum(drawing.scale > 1 for drawing in of_kind(shapes, Drawing)) == 6 * figures
    unprintable = (PAGE_HEIGHT - 792) / 2 + 18
    for shape in of_kind(shapes, Box):
        assert unprintable <= shape.y < shape.y + shape.height <= PAGE_HEIGHT - unprintable
        assert 18 < shape.x < shape.x + shape.width < PORTRAIT.width - 18
    assert max(text.y for text in of_kind(shapes, Text)) < PAGE_HEIGHT - unprintable


def test_the_summary_puts_its_counts_where_the_feet_land(tmp_path):
    take = load_points(tmp_path, stepping((0.6, 0)))
    lane = Lane(
        name="Mine",
        kind="segments",
        segments=[Segment(start, start + 240, label="Walk") for start in (90, 330, 570)],
    )
    summary = ms.summarize_figures(take, lane, counts=Beats(tuple(range(0, 840, RATE // 2))))
    motion = describe_motion(take)
    (moments,) = count_out(motion, summary, ms.footfalls(take).marks)
    assert len(moments) == summary.figures[0].counts
    for (row, _), moment in zip(summary.figures[0].count_rows, moments, strict=True):
        ((landing,),) = moment.steps.values()
        assert abs(landing.start - row) <= 6
    said = {moment.pose.row: moment.pose.count for moment in moments}
    assert all(said[pose.row] == pose.count for pose in summary.figures[0].poses)


def test_a_last_pose_that_is_no_step_does_not_move_the_figure_a_count_on(box):
    beats = Beats(tuple(row_of(count) for count in range(8)))
    notation = Notation(describe_motion(box), ms.footfalls(box).marks, beats, follows_bars=False)
    # The figure starts on the count before its first step, and ends just before the next lands.
    spans = [(0.5, 1.5), (1.5, 2.5), (2.5, 3.5), (3.7, 3.8)]
    steps = {row_of(start): Segment(row_of(start), row_of(stop), label="A") for start, stop in spans}
    assert [pose.count for pose in notation.key_poses(steps, row_of(0), 4)] == ["2", "3", "4", "4 &"]


def test_one_wide_picture_does_not_shrink_its_row(tmp_path):
    apart = np.where(np.abs(np.arange(len(TIMES)) - row_of(1)) < 30, 2.0, 0.7)
    points = {f"Ann:{name}": track for name, track in posed().items()}
    points |= {f"Bo:{name}": track + np.outer(apart, (0, 1, 0)) for name, track in posed().items()}
    take = take_of(points)
    summary = summary_of(figure(range(1, 9)), figure(range(1, 7), "B", first=3))
    bands = Handout(describe_motion(take), summary, [], FrameArtist(take)).bands(PORTRAIT.inner_width, 700)
    shapes = [shape for band in bands for shape in band.draw(0, 0)]
    wide, *others = (
        drawing.scale * np.ptp([stroke.y1 for stroke in drawing.strokes])
        for drawing in of_kind(shapes, Drawing)
    )
    assert others == pytest.approx([others[-1]] * 13, rel=0.02)
    assert wide < 0.8 * others[-1]


def test_the_summarys_clip_has_one_viewpoint_so_a_change_of_places_shows(tmp_path):
    turn = np.interp(TIMES, (5, 7), (0, 180))
    swing = wave(0, 60)
    take = couple(posed(left_shoulder=swing), posed(left_elbow=swing))
    around = np.exp(1j * np.radians(turn))[:, None] * (take.positions[..., 0] + 1j * take.positions[..., 1])
    take = replace(take, positions=np.dstack([around.real, around.imag, take.positions[..., 2]]).astype("f"))
    segments = [Segment(60, 240, label="Here"), Segment(480, 660, label="There")]
    lane = Lane(name="Mine", kind="segments", segments=segments)
    ms.export(take, lane, tmp_path / "clip.gif", summary=True, size=144, speed=2, labels=False)
    with Image.open(tmp_path / "clip.gif") as clip:
        pictures = [np.array(each.convert("RGB"), int) for each in ImageSequence.Iterator(clip)]
    first, last = (
        np.nonzero(each[..., 2] - each[..., 0] > 60)[1].mean() for each in (pictures[0], pictures[-1])
    )
    assert (first < 128) != (last < 128)


def exported_words(take, path, **options):
    lane = Lane(name="Mine", kind="segments", segments=[Segment(0, len(take), label="Mine")])
    ms.export(take, lane, path, format="handout", **options)
    (page,) = pypdfium2.PdfDocument(path)
    assert page.get_size() == pytest.approx((595.28, 841.89))
    return page.get_textpage().get_text_range()


def test_each_partner_has_a_plan_and_may_have_a_page(tmp_path):
    take = make_demo(8, 60).recording
    both = exported_words(take, tmp_path / "both.pdf")
    assert both.count("Leader") > 2 and both.count("Leader") == both.count("Follower")
    assert "Leader" not in exported_words(take, tmp_path / "one.pdf", dancer="Follower", side="mirror")


def test_flat_keypoints_get_no_floor_plan_or_turn(tmp_path):
    points = {name: 300 * track[:, [0, 2]] * (1, -1) + 600 for name, track in stepping((0.4, 0)).items()}
    take = load_points(tmp_path, points)
    assert take.is_flat
    words = exported_words(take, tmp_path / "flat.pdf")
    assert "Floor plan" not in words and "arrow" not in words


@pytest.mark.parametrize(("kind", "shape"), [("features", (5,)), ("images", (12, 9))])
def test_takes_without_a_body_or_counts_get_only_numbered_pictures(tmp_path, kind, shape):
    np.savez(tmp_path / "take.npz", rate=10, **{kind: np.random.default_rng(0).random((40, *shape))})
    poses = tuple(KeyPose(row, "", "", {}, {}) for row in (0, 19, 39))
    (sheet,) = sheets(
        ms.load(tmp_path / "take.npz"), summary_of(SummarizedFigure("A", 0, 40, None, 1, poses))
    )
    assert [text.text for text in large_counts(sheet)] == ["1", "2", "3"]
    words = " ".join(text.text for text in of_kind(sheet.shapes, Text))
    assert "has no counts" in words
    assert "foot" not in words
    assert not of_kind(sheet.shapes, Polygon)


def test_a_sliver_at_the_edge_of_a_range_is_not_a_time_danced(tmp_path):
    take = load_points(tmp_path, stepping((0.6, 0)))
    segments = [
        Segment(90 + 120 * place, 210 + 120 * place, label=label) for place, label in enumerate("ABA")
    ]
    lane = Lane(name="Mine", kind="segments", segments=segments)
    ms.export(take, lane, tmp_path / "range.svg", format="handout", start=190)
    assert (tmp_path / "range.svg").read_text(encoding="utf-8").count("danced once") == 2
