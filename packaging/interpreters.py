"""The Pythons and systems for which every pinned package has a wheel, and finding such a Python.

Python 2.7 must be able to run this file, so its types are in comments. Run as a program, it says whether
the Python that runs it is suitable.
"""

import glob
import os
import platform
import subprocess
import sys
import sysconfig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn  # noqa: F401 (used in a type comment)

# hmmlearn has no wheel for 3.14. The version that mocapsum is tested with comes first.
VERSIONS = ("3.11", "3.12", "3.13")
# PySide6 sets both limits. Darwin 23 is macOS 14, whose own number some Pythons report as 10.16.
OLDEST_GLIBC = (2, 34)
OLDEST_DARWIN = 23
CS_GNU_LIBC_VERSION = 2  # Python 2.7 does not know it by name

# Where Homebrew, python.org, pyenv and uv put a Python that need not be on the PATH.
PLACES = (
    "/opt/homebrew/bin/python{0}",
    "/Library/Frameworks/Python.framework/Versions/{0}/bin/python{0}",
    "~/.pyenv/versions/{0}.*/bin/python{0}",
    "~/.local/share/uv/python/cpython-{0}.*/bin/python{0}",
)


def _glibc():
    # type: () -> tuple[int, ...]
    """The version of the GNU C library; empty on a system that has another."""
    try:
        version = os.confstr(CS_GNU_LIBC_VERSION) or ""
    except (OSError, ValueError):
        return ()
    return tuple(int(number) for number in version.replace("glibc ", "").split(".")[:2] if number)


def _system_need():
    # type: () -> str | None
    """torch has no wheel for an Intel Mac, and ezc3d none for Arm under Linux or Windows."""
    system = platform.system()
    if system == "Darwin":
        if platform.machine() != "arm64":
            return "a Mac with Apple silicon and a Python built for it, but this Python is for an Intel Mac"
        if int(platform.release().split(".")[0]) < OLDEST_DARWIN:
            return "macOS 14 or later"
    elif system == "Linux":
        if platform.machine() != "x86_64":
            return "a 64-bit Intel or AMD processor under Linux, but this one is " + platform.machine()
        if _glibc() < OLDEST_GLIBC:
            return "a Linux with glibc 2.34 or later, such as Ubuntu 22.04, Debian 12 or RHEL 9"
    elif system == "Windows":
        if sysconfig.get_platform() != "win-amd64":
            return 'the "64-bit" Python for Windows, version 3.11 to 3.13, not the 32-bit or ARM64 one'
    else:
        return "Linux, macOS or Windows"
    return None


def _python_need():
    # type: () -> str | None
    version = "{0}.{1}".format(*sys.version_info)
    needed = "Python {0}, {1} or {2}".format(*VERSIONS)
    if version not in VERSIONS:
        return "{0}, but this is Python {1} and none of those was found".format(needed, version)
    is_usual = platform.python_implementation() == "CPython" and sys.maxsize > 2**32
    if not is_usual or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "the usual 64-bit build of {0}, not a 32-bit or free-threaded one, or PyPy".format(needed)
    return None


def unmet_need():
    # type: () -> str | None
    """One sentence on what this system or this Python lacks, if anything."""
    need = _system_need() or _python_need()
    return need and "mocapsum needs {0}.".format(need)


def is_suitable(python):
    # type: (list[str]) -> bool
    """Whether this command starts a Python that lacks nothing."""
    check = os.path.join(os.path.dirname(os.path.abspath(__file__)), "interpreters.py")
    with open(os.devnull, "r+") as nowhere:
        try:
            return subprocess.call(python + [check], stdin=nowhere, stdout=nowhere, stderr=nowhere) == 0
        except OSError:
            return False


def find_suitable():
    # type: () -> list[str] | None
    """The command that starts a suitable Python, if one is installed."""
    candidates = []
    for version in VERSIONS:
        candidates.append(["py", "-" + version] if os.name == "nt" else ["python" + version])
        for place in PLACES:
            candidates += [[path] for path in glob.glob(os.path.expanduser(place.format(version)))]
    return next((python for python in candidates if is_suitable(python)), None)


def hand_over(command):
    # type: (list[str]) -> NoReturn
    """Become this command. Windows cannot replace a process, so there this one waits for it."""
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execvp(command[0], command)


if __name__ == "__main__":
    sys.exit(unmet_need())
