"""Draws solids, their shadows and the floor with OpenGL, into an image.

Drawing off screen keeps the window an ordinary one that repaints only what changed. With a QOpenGLWidget in
it, Qt would compose the whole window through OpenGL for every picture, which software OpenGL does slowly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QImage, QMatrix4x4, QOffscreenSurface, QOpenGLContext, QOpenGLExtraFunctions
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLFramebufferObject,
    QOpenGLShader,
    QOpenGLShaderProgram,
    QOpenGLVertexArrayObject,
)

from mocapsum_app.views.viewer import shaders
from mocapsum_app.views.viewer.camera import Camera, focal_length
from mocapsum_app.views.viewer.solids import COLUMNS, END, NOTHING, START
from mocapsum_app.views.viewer.surface import surface_format
from mocapsum_core.util.arrays import Array

# From the OpenGL specification. PyOpenGL has them too, but importing it would hold up the first window.
GL_ZERO, GL_ONE, GL_TRIANGLE_STRIP = 0, 1, 5
GL_DEPTH_BUFFER_BIT, GL_COLOR_BUFFER_BIT = 0x0100, 0x4000
GL_LEQUAL, GL_DEPTH_TEST, GL_BLEND, GL_FLOAT = 0x0203, 0x0B71, 0x0BE2, 0x1406
GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA = 0x0302, 0x0303
GL_FUNC_ADD, GL_MIN = 0x8006, 0x8007

SQUARE_M = 0.5
MOST_LINES = 120


class NoOpenGL(Exception):
    """This computer cannot draw with OpenGL 3.3."""


class Floor(NamedTuple):
    sky: tuple[float, ...]
    ground: tuple[float, ...]
    rule: tuple[float, ...]
    """With its opacity."""
    shadow: float


class Scene(NamedTuple):
    """Tables as in `solids`, over a floor at height 0."""

    solid: Array = NOTHING
    """These cast shadows."""
    faint: Array = NOTHING
    """Lines and dots, which may be see-through."""
    ghosts: Sequence[Array] = ()
    """See-through figures, of which only the nearest surface shows."""


class Renderer(QObject):
    """Its OpenGL objects die with `parent`: the garbage collector might free them on another thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._context = QOpenGLContext(self)
        self._context.setFormat(surface_format())
        if not self._context.create() or self._context.format().version() < (3, 3):
            raise NoOpenGL
        self._surface = QOffscreenSurface(None, self)
        self._surface.setFormat(self._context.format())
        self._surface.create()
        self._make_current()
        # Our own table: a wrapper of the context's would outlive it, and PySide would then hand that
        # wrapper out for whichever object next gets its address.
        self._gl = QOpenGLExtraFunctions(self._context)
        self._solids = _program(self, shaders.SOLID_VERTEX, shaders.SOLID_FRAGMENT)
        self._shadows = _program(self, shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._pool = _program(self, shaders.POOL_VERTEX, shaders.POOL_FRAGMENT)
        self._grid = _program(self, shaders.GRID_VERTEX, shaders.GRID_FRAGMENT)
        self._canvases: tuple[QOpenGLFramebufferObject, QOpenGLFramebufferObject] | None = None
        self._backdrop_shows: object = None
        self._layout = QOpenGLVertexArrayObject(self)
        self._layout.create()
        self._layout.bind()
        self._buffer = QOpenGLBuffer()
        self._buffer.create()
        self._buffer.setUsagePattern(QOpenGLBuffer.UsagePattern.StreamDraw)
        self._buffer.bind()
        self._buffer.allocate(4 * COLUMNS)
        for location in range(COLUMNS // 4):
            self._solids.enableAttributeArray(location)
            self._solids.setAttributeBuffer(location, GL_FLOAT, 16 * location, 4, 4 * COLUMNS)
            self._gl.glVertexAttribDivisor(location, 1)

    def _make_current(self) -> None:
        if not self._context.makeCurrent(self._surface):
            raise NoOpenGL

    def draw(self, scene: Scene, camera: Camera, floor: Floor, size: QSize) -> QImage:
        """A picture of `size` device pixels."""
        self._make_current()
        if self._canvases is None or self._canvases[0].size() != size:
            with_depth = QOpenGLFramebufferObject(size, QOpenGLFramebufferObject.Attachment.Depth)
            self._canvases, self._backdrop_shows = (with_depth, QOpenGLFramebufferObject(size)), None
        canvas, backdrop = self._canvases
        gl = self._gl
        gl.glViewport(0, 0, size.width(), size.height())
        gl.glDisable(GL_DEPTH_TEST)
        self._set_camera(camera, floor, size)
        self._renew_backdrop(backdrop, camera, floor)
        QOpenGLFramebufferObject.blitFramebuffer(canvas, backdrop)
        if not canvas.bind():
            raise NoOpenGL
        gl.glClear(GL_DEPTH_BUFFER_BIT)
        gl.glEnable(GL_BLEND)
        gl.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE)
        self._draw_floor(scene.solid, camera, floor, size)
        self._draw_solids(scene, camera)
        image = canvas.toImage(False)
        # The picture is opaque, and saying so spares the painter from blending it.
        image.reinterpretAsFormat(_OPAQUE.get(image.format(), image.format()))
        return image

    def _set_camera(self, camera: Camera, floor: Floor, size: QSize) -> None:
        matrix = np.eye(4)
        matrix[:3, :3] = camera.axes()
        matrix[:3, 3] = -matrix[:3, :3] @ camera.eye()
        eye_from_world = QMatrix4x4(matrix.ravel().tolist())
        for program in (self._pool, self._shadows, self._grid):
            pool = (*camera.target[:2], 1 / _pool_radius(camera))
            self._set(program, sky=floor.sky, ground=floor.ground, pool=pool)
        for program in (self._pool, self._shadows, self._grid, self._solids):
            program.bind()
            program.setUniformValue(program.uniformLocation("eye_from_world"), eye_from_world)
            self._set(program, lens=(size.width() / 2, size.height() / 2, focal_length(size.height())))

    def _set(self, program: QOpenGLShaderProgram, **uniforms: Array | Sequence[float]) -> None:
        program.bind()
        for name, values in uniforms.items():
            setter = getattr(self._gl, f"glUniform{len(values)}f")
            setter(program.uniformLocation(name), *map(float, values))

    def _renew_backdrop(self, backdrop: QOpenGLFramebufferObject, camera: Camera, floor: Floor) -> None:
        """The pool of light moves with the camera, so most pictures can copy it from the last."""
        shows = (round(camera.target[2], 4), camera.distance, camera.elevation, floor)
        if shows != self._backdrop_shows:
            self._backdrop_shows = shows
            backdrop.bind()
            self._gl.glDisable(GL_BLEND)
            self._gl.glClearColor(floor.sky[0], floor.sky[1], floor.sky[2], 1)
            self._gl.glClear(GL_COLOR_BUFFER_BIT)
            self._pool.bind()
            self._gl.glDrawArrays(GL_TRIANGLE_STRIP, 0, 4)

    def _draw_floor(self, casting: Array, camera: Camera, floor: Floor, size: QSize) -> None:
        gl = self._gl
        # The darkest shadow wins, so that they do not add up where limbs overlap.
        gl.glBlendEquation(GL_MIN)
        self._set(self._shadows, darkness=[floor.shadow])
        self._draw_table(casting)
        gl.glBlendEquation(GL_FUNC_ADD)
        side = SQUARE_M
        while (lines := 4 * int(_pool_radius(camera) / side) + 6) > MOST_LINES:
            side *= 2
        self._set(self._grid, rule=floor.rule, squares=(side, max(size.height() / 600, 1.1)))
        self._buffer.allocate(4 * COLUMNS * lines)
        gl.glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, lines)

    def _draw_solids(self, scene: Scene, camera: Camera) -> None:
        gl = self._gl
        gl.glEnable(GL_DEPTH_TEST)
        gl.glDepthFunc(GL_LEQUAL)
        self._set(self._solids, distance_away=[camera.distance])
        # Furthest first, so that each soft edge blends with what lies behind it.
        nearness = (scene.solid[:, START] + scene.solid[:, END]) @ -camera.axes()[2]
        self._draw_table(scene.solid[np.argsort(nearness)])
        gl.glDepthMask(False)
        self._draw_table(scene.faint)
        gl.glDepthMask(True)
        for ghost in scene.ghosts:
            for coloured in (False, True):
                gl.glColorMask(coloured, coloured, coloured, coloured)
                self._draw_table(ghost)

    def _draw_table(self, table: Array) -> None:
        data = table[np.isfinite(table).all(axis=1)].astype(np.float32, copy=False).tobytes()
        if data:
            self._buffer.allocate(data, len(data))
            self._gl.glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, len(data) // (4 * COLUMNS))


_OPAQUE = {
    QImage.Format.Format_ARGB32_Premultiplied: QImage.Format.Format_RGB32,
    QImage.Format.Format_RGBA8888_Premultiplied: QImage.Format.Format_RGBX8888,
}


def _pool_radius(camera: Camera) -> float:
    return max(0.9 * camera.distance, 4.0)


def _program(parent: QObject, vertex: str, fragment: str) -> QOpenGLShaderProgram:
    program = QOpenGLShaderProgram(parent)
    if not (
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, vertex)
        and program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, fragment)
        and program.link()
    ):
        raise NoOpenGL
    return program
