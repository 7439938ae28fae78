"""The dancers at the playhead."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.viewer import framing, solids
from mocapsum_app.views.viewer.cast import SceneModel
from mocapsum_app.views.viewer.orbit_view import OrbitView
from mocapsum_app.views.viewer.painting import paint_tag
from mocapsum_app.views.viewer.renderer import Scene
from mocapsum_core.figures.captured import uncaptured
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

ONION_LAYERS = ((-0.4, 0.12), (0.4, 0.12), (-0.2, 0.24), (0.2, 0.24))
"""Seconds from the playhead, and opacity."""
GHOST_OPACITY = 0.42


def _cast_of(recording: Recording | None) -> SceneModel | None:
    return SceneModel(recording) if recording is not None and recording.kind == "points" else None


class FigureView(OrbitView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The dancers"))
        self._session = session
        self.options = {"follow": False, "trails": False, "onion_skin": False}
        self.hidden: set[str] = set()
        self.cast: SceneModel | None = None
        self._prepared: SceneModel | None = None
        self._followed = np.zeros(3)
        self._extents: dict[bool, Array] = {}
        self._summary_shift: float | None = None
        session.playback.moved.connect(self.redraw)
        session.cleaning.changed.connect(self._use_cleaned)
        session.overlays.poses_changed.connect(self._show_overlay)

    def prepare(self, recording: Recording) -> None:
        """Work out the figures of a take that is about to open. Safe on a job's thread."""
        self._prepared = _cast_of(recording)

    def show_take(self) -> None:
        recording, prepared, self._prepared = self._session.recording, self._prepared, None
        self.cast = prepared if prepared and prepared.recording is recording else _cast_of(recording)
        self.hidden.clear()
        self._extents.clear()
        self._use_cleaned()
        self.set_view("reset")

    def set_view(self, view: str) -> None:
        turn, self.camera.elevation = framing.VIEWS[view]
        self.camera.azimuth = turn + (self.cast.front() if self.cast else 0)
        self._frame()

    def set_option(self, name: str, on: bool) -> None:
        changed, self.options[name] = self.options[name] != on, on
        if changed and name == "follow":
            self._frame()
        self.redraw()

    def _use_cleaned(self) -> None:
        if self.cast and (cleaned := self._session.cleaning.cleaned):
            self.cast.positions, self.cast.altered = cleaned.positions, cleaned.altered
        self.redraw()

    def _show_overlay(self) -> None:
        if (self._session.overlays.summary_keys is None) != (self._summary_shift is None):
            self._frame()
        self.redraw()

    @property
    def _following(self) -> bool:
        # Two copies of a travelling dance fit side by side only if the camera travels too.
        return self.options["follow"] or self._session.overlays.summary_keys is not None

    def _frame(self) -> None:
        self.moved_by_user, self._followed, self._summary_shift = False, np.zeros(3), None
        if self.cast:
            if self._following not in self._extents:
                self._extents[self._following] = framing.extent(self.cast, self._following)
            points = self._extents[self._following]
            if self._session.overlays.summary_keys is not None:
                points, self._summary_shift = framing.side_by_side(self.camera, points)
            framing.frame(self.camera, points, self.width() / max(self.height(), 1))
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.moved_by_user:
            self._frame()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.set_view("reset")

    def _aside(self) -> Array:
        """How far the original stands from its true place, to make room for the summary."""
        return np.asarray(-(self._summary_shift or 0) / 2 * self.camera.axes()[0])

    def scene(self) -> Scene:
        cast, session = self.cast, self._session
        if cast is None:
            return Scene()
        index, hidden, clock = session.playback.index, self.hidden, cast.recording.clock
        if self._following and (centre := framing.followed_centre(cast, index)) is not None:
            self.camera.target, self._followed = self.camera.target + centre - self._followed, centre
        aside = self._aside()
        pose = cast.poses(index) + aside
        solid = [cast.figures(pose, hidden, self._altered()), cast.props(pose)]
        faint = [cast.loose_points(pose)]
        ghosts = []
        if session.overlays.summary_keys is not None:
            rebuilt = cast.rebuilt_pose(session.overlays.summary_keys, index) - aside
            solid.append(
                cast.figures(rebuilt, hidden, cast.rebuilt_altered(session.overlays.summary_keys, index))
            )
        if self.options["trails"]:
            faint.append(solids.shifted(cast.trails(index, hidden), aside))
        if self.options["onion_skin"]:
            for seconds, opacity in ONION_LAYERS:
                if clock.holds(row := index + clock.index_at_time(seconds)):
                    layer = cast.figures(cast.poses(row) + aside, hidden, cast.altered_at(row))
                    ghosts.append(solids.faded(layer, opacity))
        if session.overlays.compared_index is not None and clock.holds(session.overlays.compared_index):
            moved = cast.moved_onto(cast.poses(session.overlays.compared_index), pose)
            ghost = cast.figures(moved, hidden, cast.altered_at(session.overlays.compared_index))
            ghosts.append(solids.faded(ghost, GHOST_OPACITY, solids.rgb(theme.colours().text)))
        return Scene(np.concatenate(solid), np.concatenate(faint), ghosts)

    def _altered(self) -> Array | None:
        return self.cast.altered_at(self._session.playback.index) if self.cast else None

    def named_points(self) -> Array:
        if self.cast is None:
            return np.zeros((0, 3))
        pose = self.cast.poses(self._session.playback.index) + self._aside()
        pose[self.cast.points_of(self.hidden)] = np.nan
        return np.asarray(pose)

    def describe(self, point: int) -> str:
        assert self.cast
        name, altered = self.cast.name_of(point), self._altered()
        return (
            self.tr("{0} (filled or mended)").format(name) if altered is not None and altered[point] else name
        )

    def notes(self) -> list[str]:
        """What the corner of the view says about this frame."""
        assert self.cast
        session, recording, index = self._session, self.cast.recording, self._session.playback.index
        notes = []
        if not np.isfinite(recording.positions[index]).any():
            notes.append(self.tr("Nothing was captured in this frame"))
        else:
            absent = ", ".join(dancer.name for dancer in uncaptured(recording, index, recording.body.dancers))
            if absent:
                notes.append(self.tr("{0} not captured").format(absent))
            if session.cleaning.cleaned and session.cleaning.cleaned.corrupted[index]:
                notes.append(self.tr("Corrupted frame"))
        if session.overlays.compared_index is not None:
            notes.append(
                self.tr("Ghost: frame {0}").format(recording.clock.frame_at(session.overlays.compared_index))
            )
        return notes

    def paint_overlay(self, painter: QPainter) -> None:
        if self.cast is None:
            return
        session, colours, area = self._session, theme.colours(), QRectF(self.rect())
        points, altered = self.named_points(), self._altered()
        if altered is not None and altered.any():
            painter.setPen(QPen(QColor(colours.playhead), 1.5))
            self.ring(painter, points[altered], 4.5)
        if notes := self.notes():
            paint_tag(painter, " · ".join(notes), area.bottomLeft(), area.adjusted(4, 4, -4, -4))
        if session.overlays.summary_keys is not None:
            summary = self.tr("Rebuilt from {0} key poses").format(len(session.overlays.summary_keys))
            self.title_halves(painter, self._summary_shift or 0, self.tr("Original"), summary)
