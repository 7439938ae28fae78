"""The pose beside what the auto-encoder makes of it, as in Figure 12 of the summarization paper."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.viewer import framing
from mocapsum_app.views.viewer.orbit_view import OrbitView
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_app.views.viewer.solids import Scene
from mocapsum_app.widgets.painting import paint_tag
from mocapsum_core.figures.layouts.reconstruction import pose_pair
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.features.reconstruction import Reconstruction
    from mocapsum_core.figures.plots.paper import PaperFigure

SLOT = 0.55
"""The width that each dancer gets, over their height. Partners stand in line, wherever they dance."""
AISLE = 0.4
"""Between the captured and the reconstructed dancers, in slots."""


class ReconstructionView(OrbitView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("The pose and its reconstruction"))
        self.setMinimumHeight(160)
        self._session = session
        self._shown: tuple[SceneModel, Reconstruction] | None = None
        self._points: Array = np.zeros((0, 3))
        self._gap = self._slot = self.mean_cm = self.worst_cm = 0.0
        session.playback.moved.connect(self.redraw)
        session.take_changed.connect(self._forget)

    def _forget(self) -> None:
        self._shown = None
        self._points = np.zeros((0, 3))

    def show_reconstruction(self, reconstruction: "Reconstruction") -> None:
        model = SceneModel(reconstruction.take)
        model.use_cleaned(reconstruction.cleaned)
        self._shown = (model, reconstruction)
        self.moved_by_user = False
        self.camera.azimuth = model.front()
        self._frame()

    @property
    def reconstruction(self) -> "Reconstruction":
        assert self._shown
        return self._shown[1]

    def _frame(self) -> None:
        if self._shown and not self.moved_by_user:
            model = self._shown[0]
            heights = np.percentile(framing.extent(model, True)[:, 2], [0, 99.8])
            self._slot = SLOT * float(np.ptp(heights))
            self._gap = (len(model.dancers) + AISLE) * self._slot
            reach = (self._gap - AISLE * self._slot / 2 - framing.FLESH_M) * self.camera.axes()[0]
            corners = [side * reach + (0, 0, height) for side in (-1, 1) for height in heights]
            framing.frame(self.camera, np.array(corners), self.width() / self.height())
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._frame()

    def scene(self) -> Scene:
        if self._shown is None:
            return Scene()
        model, reconstruction = self._shown
        index = self._session.playback.index
        poses, self.mean_cm, self.worst_cm = pose_pair(reconstruction, index)
        pose, rebuilt = model.placed(poses, index)
        right = self.camera.axes()[0]
        both = np.full((2, *pose.shape), np.nan)
        for place, dancer in enumerate(model.dancers):
            own = list(dancer.points)
            if not np.isfinite(pose[own]).any():
                continue
            slot = (place - (len(model.dancers) - 1) / 2) * self._slot
            shift = slot * right - np.nanmean(pose[own], 0) * (1, 1, 0)
            for side, each in enumerate((pose, rebuilt)):
                aside = (side - 0.5) * self._gap * right
                both[side, own] = each[own] + shift + aside
        self._points = np.concatenate(both)
        return Scene(np.concatenate([model.figures(each, altered=model.altered_at(index)) for each in both]))

    def named_points(self) -> Array:
        return self._points

    def describe(self, point: int) -> str:
        assert self._shown
        return self._shown[0].name_of(point % (len(self._points) // 2))

    def paint_overlay(self, painter: QPainter) -> None:
        self.title_halves(painter, self._gap, self.tr("Captured"), self.tr("Reconstructed"))
        area = QRectF(self.rect())
        text = self.tr("Joints off by {0:.1f} cm on average, {1:.1f} cm at worst")
        if self._shown and self._shown[0].recording.is_flat:
            text = self.tr("Joints off by about {0:.0f} cm on average, {1:.0f} cm at worst")
        paint_tag(painter, text.format(self.mean_cm, self.worst_cm), area.bottomRight(), area)


class ReconstructionPanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.view = ReconstructionView(session)
        super().__init__(session, self.view)
        self.setAccessibleName(self.tr("Auto-encoder"))

    def figure(self) -> tuple[str, Draw]:
        shown, index, heading = (
            self.view.reconstruction,
            self.session.playback.index,
            self.view.camera.azimuth,
        )

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.reconstruction import reconstruction_figure

            return reconstruction_figure(shown, [index], heading=heading)

        return f"reconstruction {shown.take.clock.frame_at(index)}", draw

    def refresh(self) -> None:
        take = self.session.recording
        corrections = self.session.project.corrections
        if take is None or take.kind != "points":
            self.advise(self.tr("Open a take of 3D points to see a pose beside its reconstruction."))
            return

        def work(progress: Progress) -> "Reconstruction":
            from mocapsum_core.features.reconstruction import reconstruction

            return reconstruction(take, corrections, progress=progress)

        def done(found: "Reconstruction") -> None:
            self.view.show_reconstruction(found)
            encoder = found.encoder
            caption = self.tr(
                "With default settings, the auto-encoder squeezes {0} values a frame into {1} and rebuilds "
                "them. Its error is {2:.2f} times that of PCA of the same size."
            )
            size = min(len(bias) for _, bias in encoder.layers)
            self.present(caption.format(encoder.mean.size, size, encoder.error_ratio))

        self.compute((take, corrections), self.tr("Training the auto-encoder"), work, done)
