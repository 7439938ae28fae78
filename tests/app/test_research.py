import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from mocapsum_app import theme
from mocapsum_app.session.overlays import Compared
from mocapsum_app.views.research.correlation import CorrelationPanel
from mocapsum_app.views.research.hierarchy import HierarchyPanel
from mocapsum_app.views.research.plots import Plot
from mocapsum_app.views.research.reconstruction import ReconstructionPanel
from mocapsum_app.views.research.structure import StructurePanel
from mocapsum_app.widgets import asking
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.evaluation.comparison import compare
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.project.edits import InsertLane, SetProject
from mocapsum_core.project.model import Lane, Mark
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording
from mocapsum_core.util.cache import forget
from support.pdfs import pdf_text
from support.pictures import BLUE, ORANGE, differing, hue_mask, pixels, show_recording

LEFT = Qt.MouseButton.LeftButton
PANELS = [StructurePanel, ReconstructionPanel, HierarchyPanel, CorrelationPanel]


@pytest.fixture(scope="module")
def short_dance():
    return make_demo(seconds=25, rate=40).recording


@pytest.fixture
def session(session, short_dance, qtbot):
    show_recording(qtbot, session, short_dance)
    return session


def opened(qtbot, kind, session, ready=True):
    panel = kind(session)
    qtbot.addWidget(panel)
    panel.resize(640, 480)
    panel.show()
    if ready:
        qtbot.waitUntil(panel.content.isVisible, timeout=120_000)
        panel.grab()
    return panel


def land(session, result):
    lane = result.to_lane()
    session.edit(InsertLane(lane), "Analyse")
    session.results.put(lane, result)
    return result


def click(qtbot, diagram, place):
    target = diagram.viewport() if isinstance(diagram, Plot) else diagram
    qtbot.mouseClick(target, LEFT, pos=place.toPoint())


@pytest.mark.parametrize("kind", PANELS)
def test_with_nothing_to_show_it_says_what_to_do(empty_session, qtbot, kind):
    panel = opened(qtbot, kind, empty_session, ready=False)
    assert panel.advice.isVisible()
    assert not panel.content.isVisible()
    assert panel.advice.text().split()[0].rstrip(",") in ("Press", "Open", "Choose")


def test_hidden_panels_start_no_work(session, qtbot):
    land(session, summarize(session.recording, "uniform", count=5))
    panels, asked = [kind(session) for kind in PANELS], []
    session.jobs.changed.connect(lambda: asked.append("job"))
    session.results.wanted.connect(asked.append)
    session.edit(InsertLane(Lane(name="Patterns", kind="segments", role="computed")), "Analyse")
    session.selection.set_lane(session.project.lanes[-2])
    session.playback.seek(40)
    qtbot.wait(120)
    assert not asked
    for panel in panels:
        qtbot.addWidget(panel)
    panels[0].show()
    assert asked == [session.project.lanes[-1].id]


def test_every_part_of_the_structure_leads_to_its_moment(session, qtbot):
    found = land(session, discover(session.recording, patterns=2))
    panel, structure = opened(qtbot, StructurePanel, session), found.structure
    state = structure.substates[structure.patterns[0].substates[1]]
    (card,) = (spot for spot in panel.model.spots() if spot.text.startswith(f"{state.label}:"))
    inside = card.area.toRect().adjusted(4, 4, -4, -4)
    assert (
        hue_mask(
            pixels(panel.model.scroller.viewport())[
                inside.top() : inside.bottom(), inside.left() : inside.right()
            ],
            ORANGE,
        ).sum()
        > 100
    )
    click(qtbot, panel.model, card.area.center())
    assert session.playback.index == state.row
    qtbot.keyClick(panel.model, Qt.Key.Key_Right)
    assert session.playback.index == structure.patterns[0].row

    panel.tabs.setCurrentIndex(1)
    assert hue_mask(pixels(panel.dendrogram), BLUE).any()
    click(qtbot, panel.dendrogram, panel.dendrogram.spots()[-1].area.center())
    assert session.playback.index == [row for row in structure.dendrogram.leaf_rows if row is not None][-1]

    panel.tabs.setCurrentIndex(2)
    assert hue_mask(pixels(panel.trajectory), ORANGE).sum() > 100
    places = panel.trajectory.pixels_at(panel.trajectory.places)
    place = places[len(places) // 2]
    click(qtbot, panel.trajectory, QPointF(*place))
    landed = places[np.abs(structure.trajectory.rows - session.playback.index).argmin()]
    assert np.hypot(*(landed - place)) < 12

    session.results.put(session.project.lanes[-1], found.regrouped(1))
    qtbot.waitUntil(lambda: len(panel.model.structure.patterns) == 1)


@pytest.mark.parametrize("kind", ["features", "images"])
def test_the_structure_of_takes_without_points(session, qtbot, kind):
    time = np.arange(500)[:, None]
    values = np.sin(time / 4 + np.arange(24)) + 3 * (time // 125 % 2) * np.cos(np.arange(24))
    values = values if kind == "features" else values.reshape(500, 6, 4)
    show_recording(qtbot, session, Recording(25, np.zeros((500, 0, 3)), **{kind: values}))
    found = land(session, discover(session.recording, patterns=2))
    panel = opened(qtbot, StructurePanel, session)
    assert len(panel.model.spots()) == 2 + sum(state.row is not None for state in found.structure.substates)


def test_blind_mode_hides_the_model(session, qtbot):
    land(session, summarize(session.recording, "hsmrs", features="pca", count=12))
    panel = opened(qtbot, HierarchyPanel, session)
    session.edit(SetProject({"blind_for": "Eleni"}), "Blind")
    qtbot.waitUntil(panel.advice.isVisible)
    assert not panel.content.isVisible()


def test_the_hierarchy_shows_each_key_frame_and_goes_to_it(session, qtbot):
    keys = land(session, summarize(session.recording, "hsmrs", features="pca", count=20))
    panel = opened(qtbot, HierarchyPanel, session)
    plot = panel.plot
    assert [spot.row for spot in plot.spots()] == keys.indices.tolist()
    before = pixels(plot)
    click(qtbot, plot, plot.spots()[-1].area.center())
    assert session.playback.index == keys.indices[-1]
    assert differing(before, pixels(plot)) > 100
    qtbot.keyClick(plot, Qt.Key.Key_PageUp)
    plot.grab()
    assert 0 < len(plot.spots()) < 20


def test_the_correlation_curve_peaks_at_the_current_lanes_marks(session, qtbot):
    rows = np.flatnonzero(session.cleaning.cleaned.usable)[[100, 430, 800]].tolist()
    lane = Lane(name="Trial", marks=[Mark(row) for row in (*rows, 10**6)])
    session.edit(InsertLane(lane), "Add")
    session.selection.set_lane(lane)
    panel = opened(qtbot, CorrelationPanel, session)
    curve, few = panel.plot.shown.curve, panel.plot.shown.mean
    assert np.interp(rows, curve.indices, curve.values) == pytest.approx(1, abs=0.01)
    assert hue_mask(pixels(panel.plot), BLUE).sum() > 500
    click(qtbot, panel.plot, panel.plot.pixel_at(600, 0.5))
    assert session.playback.index == pytest.approx(600, abs=2)
    land(session, summarize(session.recording, "uniform", count=60))
    session.selection.set_lane(session.project.lanes[-1])
    qtbot.waitUntil(lambda: panel.plot.shown.mean > few + 0.1)


@pytest.fixture
def curve_panel(session, qtbot):
    lane = Lane(name="Trial", marks=[Mark(row) for row in (100, 430, 800)])
    session.edit(InsertLane(lane), "Add")
    session.selection.set_lane(lane)
    return opened(qtbot, CorrelationPanel, session)


def test_the_wheel_zooms_about_the_pointer_and_no_further_than_the_take(curve_panel):
    plot = curve_panel.plot

    def scroll(place, angle):
        turn = QPoint(0, angle)
        where = plot.mapToGlobal(place)
        event = QWheelEvent(place, where, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
        QApplication.sendEvent(plot.viewport(), event)
        plot.grab()

    pointer = plot.pixel_at(430, 0.5)
    scroll(pointer, 600)
    assert [spot.row for spot in plot.spots()] == [430]
    assert plot.pixel_at(430, 0.5).toTuple() == pytest.approx(pointer.toTuple(), abs=2)
    scroll(pointer, -2400)
    assert plot.box.viewRange()[0] == pytest.approx([-0.5, 999.5])


def test_a_plot_scrubs_steps_and_names_its_key_frames(curve_panel, session, qtbot):
    plot = curve_panel.plot
    qtbot.mousePress(plot.viewport(), LEFT, pos=plot.pixel_at(200, 0.5).toPoint())
    qtbot.mouseMove(plot.viewport(), plot.pixel_at(300, 0.5).toPoint())
    qtbot.mouseRelease(plot.viewport(), LEFT)
    qtbot.mouseMove(plot.viewport(), plot.pixel_at(700, 0.5).toPoint())
    assert session.playback.index == pytest.approx(300, abs=2)
    for row in (100, 430):
        qtbot.keyClick(plot, Qt.Key.Key_Right)
        assert session.playback.index == row
        assert f"frame {row}" in plot.accessibleDescription()
    last = plot.pixel_at(800, 1).toPoint()
    QApplication.sendEvent(plot.viewport(), QHelpEvent(QHelpEvent.Type.ToolTip, last, plot.mapToGlobal(last)))
    assert "frame 800" in QToolTip.text()


def test_a_plot_follows_the_theme(curve_panel):
    try:
        theme.apply_theme(theme.LIGHT)
        assert curve_panel.plot.grab().toImage().pixelColor(2, 2).name() == theme.LIGHT.base
    finally:
        theme.apply_theme(theme.DARK)


def test_a_running_comparison_has_the_correlation_curve(session, qtbot):
    truth = Lane(name="Truth", marks=[Mark(row) for row in range(50, 950, 80)])
    session.edit(InsertLane(truth), "Add")
    session.selection.set_lane(truth)
    rival = Lane(name="Rival", marks=[Mark(mark.index + 9) for mark in truth.marks[2:8]])
    comparison = compare(session.recording, truth, rival)
    panel = opened(qtbot, CorrelationPanel, session)
    session.overlays.set_compared(Compared(truth.id, rival.id, comparison))
    qtbot.waitUntil(lambda: panel.plot.shown.curve is comparison.correlation)
    assert (
        panel.plot.shown.keys.tolist() == [mark.index for mark in rival.marks]
        and "Rival" in panel.caption.text()
    )
    session.overlays.set_compared(None)
    qtbot.waitUntil(lambda: len(panel.plot.shown.keys) == len(truth.marks))


def test_the_reconstruction_stands_beside_the_pose(session, qtbot, monkeypatch):
    monkeypatch.setattr("mocapsum_core.features.autoencoder.MOST_STEPS", 200)
    forget()  # another test may have left a barely trained one
    panel = opened(qtbot, ReconstructionPanel, session)
    view = panel.view
    first = pixels(view)
    blue, half = hue_mask(first, BLUE), view.width() // 2
    assert blue[:, :half].sum() == pytest.approx(blue[:, half:].sum(), rel=0.3)
    assert blue.sum() > 2000
    assert 0 < view.mean_cm < min(view.worst_cm, 5)
    session.playback.seek(90)
    assert differing(first, pixels(view)) > 2000


def test_the_structure_takes_a_labels_new_colour(session, qtbot):
    found = land(session, discover(session.recording, patterns=2))
    panel = opened(qtbot, StructurePanel, session)
    panel.tabs.setCurrentWidget(panel.dendrogram)
    magenta = Label(found.structure.patterns[0].label, colour="#ff00ff")
    session.edit(SetProject({"vocabulary": (magenta,)}), "Colour")
    qtbot.waitUntil(lambda: bool((pixels(panel.dendrogram)[..., :3] == (255, 0, 255)).all(-1).any()))


@pytest.fixture
def saved(session, qtbot, monkeypatch, tmp_path):
    """Presses a panel's button, and gives the words of the PDF that it writes."""
    path = tmp_path / "figure.pdf"
    monkeypatch.setattr(asking, "file_to_save", lambda *question: path)

    def save(panel):
        with qtbot.waitSignal(session.notices.exported, timeout=60_000):
            qtbot.mouseClick(panel.save_button, LEFT)
            assert [job.title for job in session.jobs.running if not job.quiet] == ["Saving figure.pdf"]
        return pdf_text(path)

    return save


def test_each_tab_of_the_structure_is_saved_as_a_figure(session, qtbot, saved):
    land(session, discover(session.recording, patterns=2))
    panel = opened(qtbot, StructurePanel, session)
    for tab, words in enumerate(("Transition probability", "Cut into 2 patterns", "Isomap 1")):
        panel.tabs.setCurrentIndex(tab)
        assert words in saved(panel)


def test_a_saved_figure_shows_the_stretch_in_sight(curve_panel, saved):
    curve_panel.plot.box.setXRange(400, 800, padding=0)
    words = saved(curve_panel)
    assert "Trial, n = 3" in words and words.startswith("10 ") and "25" not in words.split()


def test_the_hierarchy_and_the_reconstruction_at_the_playhead_are_saved(session, qtbot, saved):
    land(session, summarize(session.recording, "hsmrs", features="pca", count=12))
    assert "Layer" in saved(opened(qtbot, HierarchyPanel, session))
    session.playback.seek(90)
    panel = opened(qtbot, ReconstructionPanel, session)
    words = saved(panel)
    assert "2.25 s" in words and f"mean error {panel.view.mean_cm:.1f} cm" in words
