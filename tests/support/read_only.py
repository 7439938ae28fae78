"""A folder that refuses writes, even to root and on Windows, where mode bits do not."""

import errno
import os
import sys
from contextlib import contextmanager
from pathlib import Path

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_locked = []


def _refuse_writes(event, arguments):
    if not _locked:
        return
    if (
        (event == "open" and arguments[2] & _WRITING)
        or event in ("os.remove", "os.rmdir")
        or (event == "os.mkdir" and not Path(arguments[0]).exists())
    ):
        paths = arguments[:1]
    elif event == "os.rename":
        paths = arguments[:2]
    else:
        return
    for path in paths:
        if not isinstance(path, int) and Path(os.fsdecode(path)).absolute().parent in _locked:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)


# Python tells an audit hook of every file operation, and what the hook raises stops that operation.
sys.addaudithook(_refuse_writes)


@contextmanager
def read_only(folder):
    """Within the block, this process can write, rename and remove nothing directly in `folder`."""
    folder = Path(folder).absolute()
    mode = folder.stat().st_mode
    folder.chmod(0o555)
    _locked.append(folder)
    try:
        yield
    finally:
        _locked.remove(folder)
        folder.chmod(mode)
