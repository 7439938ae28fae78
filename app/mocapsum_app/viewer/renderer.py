"""Draws solids, their shadows and the floor with OpenGL, into an image.

Drawing off screen keeps the window an ordinary one that repaints only what changed. With a QOpenGLWidget in it,
Qt would compose the whole window through OpenGL for every picture, which software OpenGL does slowly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QMatrix4x4, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLFramebufferObject,
    QOpenGLShader,
    QOpenGLShaderProgram,
    QOpenGLVertexArrayObject,
)

from mocapsum_app.viewer import shaders
from mocapsum_app.viewer.camera import Camera, focal_length
from mocapsum_app.viewer.solids import COLUMNS, END, NOTHING, START
from mocapsum_app.viewer.surface import surface_format
from mocapsum_core.recording import Array

# From the OpenGL specification. PyOpenGL would supply them, but takes a fifth of the time to the first window.
GL_ZERO, GL_ONE, GL_TRIANGLE_STRIP = 0, 1, 5
GL_DEPTH_BUFFER_BIT, GL_COLOR_BUFFER_BIT = 0x0100, 0x4000
GL_LEQUAL, GL_DEPTH_TEST, GL_BLEND, GL_FLOAT = 0x0203, 0x0B71, 0x0BE2, 0x1406
GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE_MINUS_DST_ALPHA = 0x0302, 0x0303, 0x0305
GL_FUNC_ADD, GL_MAX = 0x8006, 0x8008

SQUARE_M = 0.5


class NoOpenGL(Exception):
    """This computer cannot draw with OpenGL 3.3."""


class Floor(NamedTuple):
    sky: Array
    ground: Array
    rule: Array
    shadow: float


class Scene(NamedTuple):
    """Tables as in `solids`, over a floor at height 0."""

    solid: Array = NOTHING
    """These cast shadows."""
    faint: Array = NOTHING
    """Lines and dots, which may be see-through."""
    ghosts: Sequence[Array] = ()
    """See-through figures, of which only the nearest surface shows."""


class Renderer:
    def __init__(self) -> None:
        self._context = QOpenGLContext()
        self._context.setFormat(surface_format())
        if not self._context.create() or self._context.format().version() < (3, 3):
            raise NoOpenGL
        self._surface = QOffscreenSurface()
        self._surface.setFormat(self._context.format())
        self._surface.create()
        self._make_current()
        self._gl = self._context.extraFunctions()
        self._solids = _program(shaders.SOLID_VERTEX, shaders.SOLID_FRAGMENT)
        self._shadows = _program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._floor = _program(shaders.FLOOR_VERTEX, shaders.FLOOR_FRAGMENT)
        self._canvas: QOpenGLFramebufferObject | None = None
        self._layout = QOpenGLVertexArrayObject()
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
        if self._canvas is None or self._canvas.size() != size:
            self._canvas = QOpenGLFramebufferObject(size, QOpenGLFramebufferObject.Attachment.Depth)
        if not self._canvas.bind():
            raise NoOpenGL
        gl = self._gl
        gl.glViewport(0, 0, size.width(), size.height())
        gl.glDepthMask(True)
        gl.glClearColor(0, 0, 0, 0)
        gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)
        gl.glEnable(GL_BLEND)
        self._set_camera(camera, size)
        self._draw_floor(scene.solid, camera, floor)
        self._draw_solids(scene, camera)
        image = self._canvas.toImage(False)
        # The picture is opaque, and saying so spares the painter from blending it.
        image.reinterpretAsFormat(_OPAQUE.get(image.format(), image.format()))
        return image

    def _set_camera(self, camera: Camera, size: QSize) -> None:
        matrix = np.eye(4)
        matrix[:3, :3] = camera.axes()
        matrix[:3, 3] = -matrix[:3, :3] @ camera.eye()
        eye_from_world = QMatrix4x4(matrix.ravel().tolist())
        for program in (self._solids, self._shadows, self._floor):
            program.bind()
            program.setUniformValue(program.uniformLocation("eye_from_world"), eye_from_world)
            self._set(program, lens=(size.width() / 2, size.height() / 2, focal_length(size.height())))

    def _set(self, program: QOpenGLShaderProgram, **uniforms: Array | Sequence[float]) -> None:
        program.bind()
        for name, values in uniforms.items():
            setter = getattr(self._gl, f"glUniform{len(values)}f")
            setter(program.uniformLocation(name), *map(float, values))

    def _draw_floor(self, casting: Array, camera: Camera, floor: Floor) -> None:
        """Shadows gather in the alpha channel, where they do not add up, and then darken the floor."""
        gl = self._gl
        gl.glDisable(GL_DEPTH_TEST)
        gl.glBlendEquation(GL_MAX)
        self._set(self._shadows, darkness=[floor.shadow])
        self._draw_table(casting)
        gl.glBlendEquation(GL_FUNC_ADD)
        gl.glBlendFuncSeparate(GL_ONE_MINUS_DST_ALPHA, GL_ZERO, GL_ONE, GL_ZERO)
        pool = (*camera.target[:2], 1 / max(0.9 * camera.distance, 4.0), 1 / SQUARE_M)
        self._set(
            self._floor, eye=camera.eye(), sky=floor.sky, ground=floor.ground, rule=floor.rule, pool=pool
        )
        gl.glDrawArrays(GL_TRIANGLE_STRIP, 0, 4)

    def _draw_solids(self, scene: Scene, camera: Camera) -> None:
        gl = self._gl
        gl.glEnable(GL_DEPTH_TEST)
        gl.glDepthFunc(GL_LEQUAL)
        gl.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE)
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


def _program(vertex: str, fragment: str) -> QOpenGLShaderProgram:
    program = QOpenGLShaderProgram()
    if not (
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, vertex)
        and program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, fragment)
        and program.link()
    ):
        raise NoOpenGL
    return program
