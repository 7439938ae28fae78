"""A widget that shows a scene through a camera, which the mouse and keys orbit, pan and zoom."""

import sys
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.views.viewer.camera import Camera
from mocapsum_app.views.viewer.solids import COLUMNS, Floor, Scene, rgb
from mocapsum_app.views.viewer.surface import NoOpenGL
from mocapsum_app.widgets.painting import paint_message, paint_tag
from mocapsum_core.util.arrays import Array

if TYPE_CHECKING:
    from mocapsum_app.views.viewer.renderer import Renderer

PICK_PX = 14
CLICK_PX = 4
"""A press that moves further than this is a drag."""
KEY_STEP_PX = 25
TURN_MS = 10
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
ZOOM_KEYS = {Qt.Key.Key_PageUp: 1.15, Qt.Key.Key_PageDown: 1 / 1.15}


def themed_floor() -> Floor:
    colours = theme.colours()
    sky, text = rgb(colours.stage), rgb(colours.text)
    dark = sky.mean() < 0.5
    ground = sky + (0.15 if dark else 0.08) * (0.75 * text + 0.25 * rgb(colours.accent) - sky)
    return Floor(tuple(sky), tuple(ground), (*text, 0.14), 0.55 if dark else 0.26)


def picked(pixels: Array, pointer: QPointF) -> int | None:
    """The nearest of (count, 2) `pixels`, if any is within reach of the pointer."""
    distances = np.linalg.norm(pixels - (pointer.x(), pointer.y()), axis=1)
    return int(np.nanargmin(distances)) if (distances < PICK_PX).any() else None


class OrbitView(QWidget):
    """Subclasses give `scene`, and for names on hover `named_points` and `describe`."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleDescription(
            self.tr(
                "Drag or press Ctrl+Shift+arrows to orbit; drag with the right button or press "
                "Alt+Shift+arrows to pan; scroll or press Ctrl+Shift+Page Up or Page Down to zoom."
            )
        )
        self.camera = Camera()
        self.moved_by_user = False
        self.lacks_opengl = False
        self.hovered: int | None = None
        self._renderer: Renderer | None = None
        self._image: QImage | None = None
        self._pointer: QPointF | None = None
        self._dragged_from = QPointF()
        theme.notifier.changed.connect(self.redraw)

    def scene(self) -> Scene:
        raise NotImplementedError

    def named_points(self) -> Array:
        """(count, 3), NaN for those that are not shown."""
        raise NotImplementedError

    def describe(self, point: int) -> str:
        raise NotImplementedError

    def paint_overlay(self, painter: QPainter) -> None:
        """Whatever goes flat on top of the scene."""

    def redraw(self) -> None:
        self._image = None
        self.update()

    def compile_shaders(self) -> None:
        """Some drivers finish compiling only when they first draw. The window gets a turn before that."""
        self._make_renderer()
        one = np.ones((1, COLUMNS), np.float32)
        QTimer.singleShot(TURN_MS, self, lambda: self._render(Scene(one, one), QSize(64, 64)))

    def on_screen(self, points: Array) -> Array:
        return self.camera.project(points, self.width(), self.height())

    def ring(self, painter: QPainter, points: Array, radius: float) -> None:
        places = self.on_screen(points)
        for x, y in places[np.isfinite(places).all(1)]:
            painter.drawEllipse(QPointF(x, y), radius, radius)

    def title_halves(self, painter: QPainter, gap: float, left: str, right: str) -> None:
        """Titles over two copies that stand `gap` metres apart."""
        middles = self.on_screen(self.camera.target + np.outer((-gap / 2, gap / 2), self.camera.axes()[0]))
        for text, (x, _) in zip((left, right), middles, strict=True):
            paint_tag(painter, text, QPointF(x, 18), QRectF(self.rect()))

    def point_at(self, place: QPointF) -> int | None:
        return picked(self.on_screen(self.named_points()), place)

    def paintEvent(self, event: QPaintEvent) -> None:
        image = self._rendered()
        with QPainter(self) as painter:
            if image is None:
                paint_message(painter, self.rect(), self._advice())
                return
            painter.drawImage(0, 0, image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_overlay(painter)
            self.hovered = None if self._pointer is None else self.point_at(self._pointer)
            if self.hovered is not None:
                place = QPointF(*self.on_screen(self.named_points())[self.hovered])
                painter.setPen(QColor(theme.colours().text))
                painter.drawEllipse(place, 5, 5)
                paint_tag(painter, self.describe(self.hovered), place - QPointF(0, 22), QRectF(self.rect()))

    def _rendered(self) -> QImage | None:
        ratio = self.devicePixelRatioF()
        size = self.size() * ratio
        if self._image is None or self._image.size() != size:
            self._image = self._render(self.scene(), size)
            if self._image is not None:
                self._image.setDevicePixelRatio(ratio)
        return self._image

    def _make_renderer(self) -> None:
        if self._renderer is None and not self.lacks_opengl:
            try:
                # PyOpenGL's import fails where the system has no OpenGL library.
                from mocapsum_app.views.viewer.renderer import Renderer

                self._renderer = Renderer(self)
            except (ImportError, NoOpenGL):
                self.lacks_opengl = True

    def _render(self, scene: Scene, size: QSize) -> QImage | None:
        self._make_renderer()
        if self._renderer is None:
            return None
        try:
            return self._renderer.draw(scene, self.camera, themed_floor(), size)
        except NoOpenGL:
            # A driver reset loses the context; the next picture makes another.
            self._renderer.deleteLater()
            self._renderer = None
            return None

    def _advice(self) -> str:
        remedies = {
            "linux": self.tr("On Debian or Ubuntu, install libgl1 and libgl1-mesa-dri."),
            "win32": self.tr("If there is none, install Microsoft's OpenGL Compatibility Pack."),
        }
        return self.tr(
            "The dancers cannot be shown, because OpenGL 3.3 is not available.\n\n"
            "Update the graphics driver. {0}\n\n"
            "The storyboard, the timeline, analysis and export work without it."
        ).format(remedies.get(sys.platform, ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton:
            self._pointer = event.position()
            if self.point_at(self._pointer) != self.hovered:
                self.update()
            return
        step = event.position() - self._dragged_from
        self._dragged_from = event.position()
        self._pointer = None
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._move(step.x(), step.y(), pan=shifted or event.buttons() != Qt.MouseButton.LeftButton)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.0012 ** event.angleDelta().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS:
            across, down = ARROWS[key]
            pan = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
            self._move(across * KEY_STEP_PX, down * KEY_STEP_PX, pan)
        elif key in ZOOM_KEYS:
            self._zoom(ZOOM_KEYS[key])
        else:
            super().keyPressEvent(event)

    def _move(self, across: float, down: float, pan: bool) -> None:
        if pan:
            self.camera.pan(across / self.height(), down / self.height())
        else:
            self.camera.orbit(-0.008 * across, 0.006 * down)
        self.moved_by_user = True
        self.redraw()

    def _zoom(self, factor: float) -> None:
        self.camera.zoom(factor)
        self.moved_by_user = True
        self.redraw()
