"""The dancers at the playhead."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent

from mocapsum_app import theme
from mocapsum_app.session.footwork import LaneFootwork
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import Aligned
from mocapsum_app.views.viewer import framing, solids
from mocapsum_app.views.viewer.counterpart import Counterpart
from mocapsum_app.views.viewer.footprints import Trail, paint_numbers, trail_at
from mocapsum_app.views.viewer.frame_notes import frame_notes
from mocapsum_app.views.viewer.legend import legend_of, paint_legend
from mocapsum_app.views.viewer.orbit_view import OrbitView, picked
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_app.views.viewer.solids import Scene
from mocapsum_app.widgets.painting import paint_tag
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

ONION_LAYERS = ((-0.4, 0.12), (0.4, 0.12), (-0.2, 0.24), (0.2, 0.24))
"""Seconds from the playhead, and opacity."""
COMPARED_OPACITY = 0.42
OVERLAID_OPACITY = 0.6


def _model_of(recording: Recording | None) -> SceneModel | None:
    if recording is None or recording.kind != "points" or recording.video:
        return None
    return SceneModel(recording)


def _import_opengl(progress: Progress) -> None:
    # Where that fails, the view says what to do in place of its first picture.
    with suppress(ImportError):
        import mocapsum_app.views.viewer.renderer  # noqa: F401


class FigureView(OrbitView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The dancers"))
        self._session = session
        self.options = {
            "follow": False,
            "trails": False,
            "footprints": True,
            "onion_skin": False,
            "markers_only": False,
        }
        self.chosen_markers: list[int] | None = None
        """Those picked so far, while the user is choosing markers to repair."""
        self.hidden: set[str] = set()
        self.model: SceneModel | None = None
        self._prepared: SceneModel | None = None
        self._followed = np.zeros(3)
        self._extents: dict[tuple[bool, bytes], framing.Extent] = {}
        self._gap = 0.0
        """Metres between two copies that stand side by side."""
        self._framed: tuple[bool, bytes] | None = None
        """Whether the camera was set for two copies, and for which points."""
        self.counterpart: Counterpart | None = None
        self._prepared_counterpart: Counterpart | None = None
        self._footwork: LaneFootwork | None = None
        self.trails: list[Trail] = []
        session.playback.moved.connect(self.redraw)
        session.cleaning.changed.connect(self._use_cleaned)
        for signal in (session.project_changed, session.selection.lane_changed, session.dancing.changed):
            signal.connect(self._follow_footfalls)
        for signal in (session.overlays.poses_changed, session.side_by_side.changed):
            signal.connect(self._show_overlay)
        session.side_by_side.look_changed.connect(self._reframe)

    def warm_up(self) -> None:
        """Get OpenGL ready once the window is up, so that it holds up neither that nor the first picture."""

        def start() -> None:
            self._session.jobs.start(
                self.tr("Preparing the viewer"),
                _import_opengl,
                lambda _: self.compile_shaders(),
                for_take=False,
                quiet=True,
            )

        QTimer.singleShot(0, self, start)

    def prepare(self, recording: Recording) -> None:
        """Work out the figures of a take that is about to open. Safe on a job's thread."""
        self._prepared = _model_of(recording)

    def prepare_counterpart(self, aligned: Aligned) -> Counterpart | None:
        """Likewise for the performance that is to play beside it, if that is drawn as figures."""
        model, earlier = self.model, self._prepared_counterpart
        if not (model and model.recording is aligned.alignment.ours.take and aligned.has_figures):
            return None
        if earlier and earlier.aligned is aligned:
            return earlier
        their_take = aligned.alignment.theirs.take
        theirs = earlier.theirs if earlier and earlier.theirs.recording is their_take else model
        if theirs.recording is not their_take:
            theirs = SceneModel(their_take)
        prepared = self._prepared_counterpart = Counterpart(aligned, model, theirs)
        return prepared

    def show_take(self) -> None:
        recording = self._session.recording
        self.counterpart = self._prepared_counterpart = None
        if self._prepared and self._prepared.recording is recording:
            self.model = self._prepared
        else:
            self.model = _model_of(recording)
        self._prepared = None
        self.hidden.clear()
        self._extents.clear()
        self._use_cleaned()
        self.set_view("reset")

    def set_view(self, view: str) -> None:
        turn, self.camera.elevation = framing.VIEWS[view]
        recording = self._session.recording
        if view == "reset" and recording is not None and recording.is_flat:
            turn = 0
        self.camera.azimuth = turn + (self.model.front() if self.model else 0)
        self._frame()
        self._session.overlays.set_view(view, self.hidden)

    def set_option(self, name: str, on: bool) -> None:
        changed = self.options[name] != on
        self.options[name] = on
        if changed and name == "follow":
            self._frame()
        self.redraw()

    def _use_cleaned(self) -> None:
        if self.model and (cleaned := self._session.cleaning.cleaned):
            self.model.use_cleaned(cleaned)
        self.redraw()

    def _follow_footfalls(self) -> None:
        before, self._footwork = self._footwork, self._session.footwork.shown()
        if before or self._footwork:
            self.redraw()

    def _show_overlay(self) -> None:
        shown = self._session.shown_beside
        self.counterpart = self.prepare_counterpart(shown) if shown else None
        self._reframe()

    def _reframe(self) -> None:
        if self.model and self._framed != (self._has_two_copies, self._columns(self.model).tobytes()):
            self._frame()
        self.redraw()

    def _columns(self, model: SceneModel) -> Array:
        """The points that the camera keeps in view."""
        return self.counterpart.points if self.counterpart else model.danced

    @property
    def _unseen(self) -> set[str]:
        """The dancers who are hidden, or have no part in the comparison."""
        return self.hidden | self.counterpart.left_out if self.counterpart else self.hidden

    @property
    def _has_two_copies(self) -> bool:
        if self.counterpart:
            return not self._session.side_by_side.overlaid
        return self._session.overlays.summary_keys is not None

    @property
    def _following(self) -> bool:
        # Two copies of a travelling dance fit side by side only if the camera travels too.
        return self.options["follow"] or self._has_two_copies

    def _frame(self) -> None:
        self.moved_by_user = False
        self._followed = np.zeros(3)
        self._gap = 0.0
        if self.model:
            columns = self._columns(self.model)
            self._framed = self._has_two_copies, columns.tobytes()
            key = self._following, columns.tobytes()
            if key not in self._extents:
                self._extents[key] = framing.Extent(framing.extent(self.model, self._following, columns))
            points = self._extents[key].outermost
            if self._has_two_copies:
                points, self._gap = self._extents[key].side_by_side(self.camera)
            framing.frame(self.camera, points, self.width() / max(self.height(), 1))
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.moved_by_user:
            self._frame()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.set_view("reset")

    def _aside(self) -> Array:
        """How far the original stands from its true place, to make room for the other copy."""
        return np.asarray(-self._gap / 2 * self.camera.axes()[0])

    def scene(self) -> Scene:
        model, session = self.model, self._session
        if model is None:
            return Scene()
        index = session.playback.index
        if self._following:
            self._follow(model, index)
        aside = self._aside()
        pose = model.poses(index) + aside
        hidden, beside = self._unseen, session.side_by_side
        # The differences were found for the aligned pose, and say nothing of one that was moved by hand.
        paints = (
            self.counterpart.our_paints(index if beside.nudged is None else None)
            if self.counterpart
            else None
        )
        if self.options["markers_only"] or self.chosen_markers is not None:
            solid = [model.markers(pose, hidden), model.props(pose)]
        else:
            solid = [model.figures(pose, hidden, self._altered(), paints), model.props(pose)]
        keys = session.overlays.summary_keys
        if keys is not None:
            rebuilt = model.rebuilt_pose(keys, index) - aside
            solid.append(model.figures(rebuilt, hidden, model.rebuilt_altered(keys, index)))
        faint = [model.loose_points(pose)]
        if self.options["trails"]:
            faint.append(solids.shifted(model.trails(index, hidden, session.plain_colour), aside))
        self.trails = self._footprints(model, index)
        faint += [solids.shifted(trail.solids, aside) for trail in self.trails]
        translucent = self._onion_skin(model, index) if self.options["onion_skin"] else []
        compared = session.overlays.compared_index
        if compared is not None and model.recording.clock.holds(compared):
            moved = model.moved_onto(model.poses(compared), pose)
            figures = model.figures(moved, hidden, model.altered_at(compared))
            translucent.append(solids.faded(figures, COMPARED_OPACITY, solids.rgb(theme.colours().text)))
        if self.counterpart and (to_index := beside.to_index) is not None:
            figures = self.counterpart.their_figures(index, to_index, hidden)
            if beside.overlaid:
                translucent.append(solids.faded(figures, OVERLAID_OPACITY))
            else:
                solid.append(solids.shifted(figures, -aside))
        return Scene(np.concatenate(solid), np.concatenate(faint), translucent)

    def _footprints(self, model: SceneModel, index: int) -> list[Trail]:
        motion = self._session.dancing.motion
        if not (self.options["footprints"] and self._footwork and motion):
            return []
        shown = [
            name for name in self._footwork.footings if name in motion.bodies and name not in self._unseen
        ]
        colour = self._session.plain_colour
        return [trail_at(model, motion, self._footwork.footings[name], index, colour) for name in shown]

    def _follow(self, model: SceneModel, index: int) -> None:
        """Move the camera as far as the dancers went, which keeps whatever the user panned."""
        centre = framing.followed_centre(model, self._columns(model), index)
        if centre is not None:
            self.camera.target = self.camera.target + centre - self._followed
            self._followed = centre

    def _onion_skin(self, model: SceneModel, index: int) -> list[Array]:
        clock = model.recording.clock
        layers = []
        for seconds, opacity in ONION_LAYERS:
            row = index + clock.index_at_time(seconds)
            if clock.holds(row):
                figures = model.figures(model.poses(row) + self._aside(), self._unseen, model.altered_at(row))
                layers.append(solids.faded(figures, opacity))
        return layers

    def _altered(self) -> Array | None:
        return self.model.altered_at(self._session.playback.index) if self.model else None

    def named_points(self) -> Array:
        if self.model is None:
            return np.zeros((0, 3))
        pose = self.model.poses(self._session.playback.index) + self._aside()
        pose[self.model.points_of(self._unseen)] = np.nan
        return np.asarray(pose)

    def point_at(self, place: QPointF) -> int | None:
        """A dancer's point comes first, since a loose one may lie in the same place and is hardly seen."""
        if self.model is None:
            return None
        points = self.named_points()
        points[self.model.loose] = np.nan
        point = picked(self.on_screen(points), place)
        return super().point_at(place) if point is None else point

    def describe(self, point: int) -> str:
        assert self.model
        name = self.model.name_of(point)
        altered = self._altered()
        if altered is not None and altered[point]:
            return self.tr("{0} (filled or mended)").format(name)
        return name

    def notes(self) -> list[str]:
        """What the corner of the view says about this frame."""
        assert self.model
        return frame_notes(self._session, self.model.recording, self.trails)

    def _paint_comparison(self, painter: QPainter, counterpart: Counterpart) -> None:
        beside = self._session.side_by_side
        if beside.to_index is None and not beside.overlaid:
            place = self.on_screen((self.camera.target - self._aside())[None])[0]
            paint_tag(painter, self.tr("No counterpart"), QPointF(*place), QRectF(self.rect()))
        if (difference := beside.difference) and difference.joint:
            points = self.named_points()[counterpart.columns_of(difference.dancer, difference.joint)]
            painter.setPen(QPen(QColor(theme.colours().text), 2))
            self.ring(painter, points.mean(axis=0, keepdims=True), 16)

    def paint_overlay(self, painter: QPainter) -> None:
        if self.model is None:
            return
        session = self._session
        area = QRectF(self.rect())
        altered = self._altered()
        if altered is not None and altered.any():
            painter.setPen(QPen(QColor(theme.colours().playhead), 1.5))
            self.ring(painter, self.named_points()[altered], 4.5)
        if self.chosen_markers:
            painter.setPen(QPen(QColor(theme.colours().text), 2))
            self.ring(painter, self.named_points()[self.chosen_markers], 9)
        paint_numbers(painter, self.trails, lambda places: self.on_screen(places + self._aside()))
        if self.counterpart:
            self._paint_comparison(painter, self.counterpart)
        if not (self.counterpart or self._has_two_copies):
            paint_legend(painter, legend_of(self.model.body, self.hidden))
        if notes := self.notes():
            paint_tag(painter, " · ".join(notes), area.bottomLeft(), area.adjusted(4, 4, -4, -4))
        if session.overlays.summary_keys is not None:
            summary = self.tr("Rebuilt from {0} key poses").format(len(session.overlays.summary_keys))
            self.title_halves(painter, self._gap, self.tr("Original"), summary)
