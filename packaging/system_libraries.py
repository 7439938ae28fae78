"""What Qt, PyOpenGL and the tests need from a Linux system, and installing it on Debian and Ubuntu."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

LIBRARIES = {
    # PyOpenGL loads these two by name, for GLX and for EGL.
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libGLX_mesa.so.0": "libglx-mesa0 libgl1-mesa-dri",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    # Video and sound.
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libpulse.so.0": "libpulse0",
    "libva-drm.so.2": "libva-drm2",
    "libva-x11.so.2": "libva-x11-2",
    "libXrandr.so.2": "libxrandr2",
}
TEST_PROGRAMS = {"Xvfb": "xvfb xauth", "xdotool": "xdotool"}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing(for_tests: bool) -> dict[str, str]:
    """What is lacking, with the Debian packages that hold it."""
    lacking = {library: packages for library, packages in LIBRARIES.items() if not _loads(library)}
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        lacking["a font"] = "fonts-dejavu-core"
    if importlib.util.find_spec("ensurepip") is None:
        lacking["Python's venv module"] = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
    if for_tests:
        lacking |= {name: packages for name, packages in TEST_PROGRAMS.items() if not shutil.which(name)}
    return lacking


def provide(for_tests: bool) -> bool:
    """Install what is lacking, or name it. Returns whether all is there now."""
    if sys.platform != "linux" or not (lacking := missing(for_tests)):
        return True
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    packages = " ".join(lacking.values()).split()
    if all(map(shutil.which, ("apt-get", "dpkg", *sudo))):
        through = ", through sudo" if sudo else ""
        print(f"Installing system packages with apt-get{through}: {' '.join(packages)}", file=sys.stderr)
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        for command in ([*apt, "update"], [*apt, "install", "--yes", "--no-install-recommends", *packages]):
            subprocess.run(command, stdout=sys.stderr, check=False)
        lacking = missing(for_tests)
    if lacking:
        names = ", ".join(f"{name} (on Debian: {packages})" for name, packages in lacking.items())
        print(f"The window needs these from your system's package manager: {names}", file=sys.stderr)
    return not lacking
