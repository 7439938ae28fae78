"""Running one function in a child process that can be cancelled and capped.

`multiprocessing` is no use here: it refuses to start from a pool's worker, and runs a user's unguarded
script a second time. The child is this program again, with messages over its standard streams. Arrays
travel outside the pickle, straight into their memory, so receiving them never holds the GIL.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from mocapsum_core.errors import MocapError
from mocapsum_core.util.process import thread_variables
from mocapsum_core.util.progress import Progress

CHILD_FLAG = "--mocapsum-child"
_POLL_SECONDS = 0.02
_CHUNK = 2**24
T = TypeVar("T")


class ChildFailed(Exception):
    """The child crashed, raised something unexpected, or went over a cap."""


def run_in_child(
    function: Callable[..., T],
    *arguments: object,
    progress: Progress,
    stage: str,
    seconds: int | None = None,
    memory: int | None = None,
) -> T:
    """Return `function(*arguments, progress)`, or raise its `MocapError`. Caps: CPU seconds and bytes."""
    try:
        child = _start()
    except OSError as error:
        raise ChildFailed(f"it could not start ({error})") from error
    assert child.stdin and child.stdout
    messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
    listener = threading.Thread(target=_listen, args=(child.stdout, messages), daemon=True)
    listener.start()
    try:
        with suppress(OSError):
            _send(child.stdin, (function, arguments, seconds))
        done = 0.0
        started = time.monotonic()
        while True:
            progress(done, stage)
            try:
                kind, content = messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                _enforce(child.pid, time.monotonic() - started, seconds, memory)
                continue
            if kind == "error":
                raise content
            if kind == "result":
                result: T = content
                return result
            done, stage = content
    finally:
        _stop(child)
        listener.join()
        with suppress(OSError):
            child.stdin.close()
        child.stdout.close()


def serve_if_child() -> None:
    """A bundled program calls this first, since it has no Python to start but itself."""
    if sys.argv[1:] == [CHILD_FLAG]:
        _serve()


def _start() -> subprocess.Popen[bytes]:
    environment = {**os.environ, **thread_variables(1)}
    command = [sys.executable, CHILD_FLAG]
    if not getattr(sys, "frozen", False):
        command[1:1] = ["-P", "-c", f"from {__name__} import serve_if_child; serve_if_child()"]
        environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, sys.path)))
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _family(pid: int) -> list[Any]:
    """A launcher, such as a virtual environment's on Windows, puts the real work in a grandchild."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def _enforce(pid: int, elapsed: float, seconds: int | None, memory: int | None) -> None:
    if seconds is None and memory is None:
        return
    import psutil

    for process in _family(pid):
        with suppress(psutil.Error):
            if memory is not None and process.memory_info().rss > memory:
                raise ChildFailed("it took too much memory")
            if seconds is not None and (sum(process.cpu_times()[:2]) > seconds or elapsed > 10 * seconds):
                raise ChildFailed("it took too long")


def _stop(child: subprocess.Popen[bytes]) -> None:
    import psutil

    for process in _family(child.pid):
        with suppress(psutil.Error):
            process.kill()
    child.wait()


def _send(stream: IO[bytes], message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []
    content = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    parts = [memoryview(content), *(buffer.raw() for buffer in buffers)]
    stream.write(b"".join(size.to_bytes(8, "little") for size in (len(parts), *map(len, parts))))
    for part in parts:
        for start in range(0, len(part), _CHUNK):
            stream.write(part[start : start + _CHUNK])
    stream.flush()


def _receive(stream: Any) -> Any:
    import numpy as np

    def read(size: int) -> Any:
        part = np.empty(size, np.uint8)
        if size and stream.readinto(part.data) != size:
            raise EOFError
        return part

    count = int.from_bytes(read(8), "little")
    sizes = read(8 * count).view("<u8")
    content, *buffers = (read(int(size)) for size in sizes)
    return pickle.loads(content, buffers=buffers)


def _listen(stream: IO[bytes], messages: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    try:
        if not any(line.endswith(f"{CHILD_FLAG}\n".encode()) for line in stream):  # past any start-up noise
            raise EOFError
        while True:
            messages.put(_receive(stream))
    except MemoryError:
        messages.put(("error", ChildFailed("there is not enough memory")))
    except Exception:
        messages.put(("error", ChildFailed("it stopped unexpectedly")))


def _serve() -> None:
    """A parent that has gone breaks the pipe, which ends this at its next report."""
    requests = os.fdopen(0, "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what a library prints must not reach the pipe
    replies.write(f"{CHILD_FLAG}\n".encode())
    function, arguments, seconds = _receive(requests)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if seconds is not None:  # holds even if the parent is killed
                resource.setrlimit(resource.RLIMIT_CPU, (2 * seconds, 2 * seconds))
    try:
        result = function(*arguments, lambda done, stage: _send(replies, ("progress", (done, stage))))
        _send(replies, ("result", result))
    except MocapError as error:
        _send(replies, ("error", error))
    except Exception as error:
        _send(replies, ("error", ChildFailed(repr(error))))
    finally:
        os._exit(0)
