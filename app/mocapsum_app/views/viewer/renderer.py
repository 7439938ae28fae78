"""Draws solids, their shadows and the floor through PyOpenGL, into an image.

Drawing off screen keeps the window an ordinary one that repaints only what changed. With a QOpenGLWidget in
it, Qt would compose the whole window through OpenGL for every picture, which software OpenGL does slowly.
"""

import ctypes
from functools import cache

import numpy as np
from OpenGL import GL, platform
from OpenGL.error import Error as OpenGLError
from OpenGL.GL.shaders import compileProgram, compileShader
from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from mocapsum_app.views.viewer import shaders
from mocapsum_app.views.viewer.camera import Camera, focal_length
from mocapsum_app.views.viewer.solids import COLUMNS, END, START, Floor, Scene
from mocapsum_app.views.viewer.surface import NoOpenGL, surface_format
from mocapsum_core.util.arrays import Array

SQUARE_M = 0.5
MOST_LINES = 120
VEC4_BYTES = 16
ROW_BYTES = COLUMNS // 4 * VEC4_BYTES
QUAD_CORNERS = 4

_OPAQUE = {
    QImage.Format.Format_ARGB32_Premultiplied: QImage.Format.Format_RGB32,
    QImage.Format.Format_RGBA8888_Premultiplied: QImage.Format.Format_RGBX8888,
}


class _Program:
    def __init__(self, vertex: str, fragment: str) -> None:
        stages = compileShader(vertex, GL.GL_VERTEX_SHADER), compileShader(fragment, GL.GL_FRAGMENT_SHADER)
        # Validation is of the state for drawing, and fails on macOS while no framebuffer is bound.
        handle = compileProgram(*stages, validate=False)
        self._handle = handle
        self.uniform = cache(lambda name: GL.glGetUniformLocation(handle, name))

    def use(self) -> None:
        GL.glUseProgram(self._handle)


class Renderer(QObject):
    """Its context, and all that it holds, dies with `parent` and so on the window's thread."""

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
        # Windows without a driver: Qt falls back on a library of its own, in which PyOpenGL does not look.
        if not platform.GetCurrentContext():
            raise NoOpenGL
        try:
            self._solids = _Program(shaders.SOLID_VERTEX, shaders.SOLID_FRAGMENT)
            self._shadows = _Program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
            self._pool = _Program(shaders.POOL_VERTEX, shaders.POOL_FRAGMENT)
            self._grid = _Program(shaders.GRID_VERTEX, shaders.GRID_FRAGMENT)
            _bind_instance_buffer()
        except (OpenGLError, RuntimeError) as error:
            raise NoOpenGL from error
        self._framebuffers: tuple[QOpenGLFramebufferObject, QOpenGLFramebufferObject] | None = None
        self._backdrop_shows: object = None

    def _make_current(self) -> None:
        if not self._context.makeCurrent(self._surface):
            raise NoOpenGL

    def draw(self, scene: Scene, camera: Camera, floor: Floor, size: QSize) -> QImage:
        """A picture of `size` device pixels."""
        self._make_current()
        if self._framebuffers is None or self._framebuffers[0].size() != size:
            with_depth = QOpenGLFramebufferObject(size, QOpenGLFramebufferObject.Attachment.Depth)
            self._framebuffers = with_depth, QOpenGLFramebufferObject(size)
            self._backdrop_shows = None
        canvas, backdrop = self._framebuffers
        if not (canvas.isValid() and backdrop.isValid()):
            raise NoOpenGL
        try:
            self._set_camera(camera, floor, size)
            self._renew_backdrop(backdrop, camera, floor)
            QOpenGLFramebufferObject.blitFramebuffer(canvas, backdrop)
            canvas.bind()
            self._draw_floor(scene.solid, camera, floor, size)
            self._draw_solids(scene, camera)
        except OpenGLError as error:
            raise NoOpenGL from error
        image = canvas.toImage(False)
        # The picture is opaque, and saying so spares the painter from blending it.
        image.reinterpretAsFormat(_OPAQUE.get(image.format(), image.format()))
        return image

    def _set_camera(self, camera: Camera, floor: Floor, size: QSize) -> None:
        width, height = size.width(), size.height()
        GL.glViewport(0, 0, width, height)
        eye_from_world = np.eye(4, dtype=np.float32)
        eye_from_world[:3, :3] = camera.axes()
        eye_from_world[:3, 3] = -camera.axes() @ camera.eye()
        x, y, _ = camera.target
        for program in (self._pool, self._shadows, self._grid, self._solids):
            program.use()
            GL.glUniformMatrix4fv(program.uniform("eye_from_world"), 1, GL.GL_TRUE, eye_from_world)
            GL.glUniform3f(program.uniform("lens"), width / 2, height / 2, focal_length(height))
            if program is not self._solids:
                GL.glUniform3f(program.uniform("sky"), *floor.sky)
                GL.glUniform3f(program.uniform("ground"), *floor.ground)
                GL.glUniform3f(program.uniform("pool"), x, y, 1 / _pool_radius(camera))

    def _renew_backdrop(self, backdrop: QOpenGLFramebufferObject, camera: Camera, floor: Floor) -> None:
        """The pool of light moves with the camera, so most pictures can copy it from the last."""
        shows = (round(camera.target[2], 4), camera.distance, camera.elevation, floor)
        if shows == self._backdrop_shows:
            return
        self._backdrop_shows = shows
        backdrop.bind()
        GL.glDisable(GL.GL_BLEND)
        red, green, blue = floor.sky
        GL.glClearColor(red, green, blue, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        self._pool.use()
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, QUAD_CORNERS)

    def _draw_floor(self, casting_shadows: Array, camera: Camera, floor: Floor, size: QSize) -> None:
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        # The darkest shadow wins, so that they do not add up where limbs overlap.
        GL.glBlendEquation(GL.GL_MIN)
        self._shadows.use()
        GL.glUniform1f(self._shadows.uniform("darkness"), floor.shadow)
        _draw_table(casting_shadows)
        GL.glBlendEquation(GL.GL_FUNC_ADD)

        side = SQUARE_M
        while _line_count(camera, side) > MOST_LINES:
            side *= 2
        half_line_width = max(size.height() / 600, 1.1)
        self._grid.use()
        GL.glUniform4f(self._grid.uniform("rule"), *floor.rule)
        GL.glUniform2f(self._grid.uniform("squares"), side, half_line_width)
        # The shader places each line by its number alone.
        _draw_table(np.zeros((_line_count(camera, side), COLUMNS), np.float32))

    def _draw_solids(self, scene: Scene, camera: Camera) -> None:
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        self._solids.use()
        GL.glUniform1f(self._solids.uniform("distance_away"), camera.distance)
        # Furthest first, so that each soft edge blends with what lies behind it.
        nearness = (scene.solid[:, START] + scene.solid[:, END]) @ -camera.axes()[2]
        _draw_table(scene.solid[np.argsort(nearness)])
        GL.glDepthMask(False)
        _draw_table(scene.faint)
        GL.glDepthMask(True)
        for figure in scene.translucent:
            # A first pass for depth alone leaves only the nearest surface to the second.
            for coloured in (False, True):
                GL.glColorMask(coloured, coloured, coloured, coloured)
                _draw_table(figure)


def _bind_instance_buffer() -> None:
    """The one buffer, in which each row of a table is an instance and every four columns an attribute."""
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
    GL.glBufferData(GL.GL_ARRAY_BUFFER, np.zeros(COLUMNS, np.float32), GL.GL_STREAM_DRAW)
    for location in range(COLUMNS // 4):
        offset = ctypes.c_void_p(location * VEC4_BYTES)
        GL.glEnableVertexAttribArray(location)
        GL.glVertexAttribPointer(location, 4, GL.GL_FLOAT, GL.GL_FALSE, ROW_BYTES, offset)
        GL.glVertexAttribDivisor(location, 1)


def _draw_table(table: Array) -> None:
    rows = table[np.isfinite(table).all(axis=1)].astype(np.float32, copy=False)
    if len(rows):
        GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows, GL.GL_STREAM_DRAW)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, QUAD_CORNERS, len(rows))


def _pool_radius(camera: Camera) -> float:
    return max(0.9 * camera.distance, 4.0)


def _line_count(camera: Camera, side: float) -> int:
    """Enough lines, both ways, for squares of that side to fill the pool of light."""
    return 4 * int(_pool_radius(camera) / side) + 6
