"""The OpenGL version that the viewer asks for."""

from PySide6.QtGui import QSurfaceFormat


class NoOpenGL(Exception):
    """This computer cannot draw with OpenGL 3.3."""


def surface_format() -> QSurfaceFormat:
    """3.3 core, since macOS gives anything past 2.1 only as a core profile."""
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    return wanted


def configure_surface() -> None:
    """Call before the QApplication is made: on macOS, contexts of unlike profiles cannot work together."""
    QSurfaceFormat.setDefaultFormat(surface_format())
