"""Frames of a video, decoded on a thread, so that the window never waits for them."""

import threading
from collections import OrderedDict, deque
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.video_frames import STILL_SIDE, Decoder
from mocapsum_core.recording import Video
from mocapsum_core.util.arrays import Array

KEPT_BYTES = 48_000_000
Request = tuple[Video, int, int]
"""A row, and the pixels along its longer side."""


class FrameFetcher(QObject):
    arrived = Signal(object, int, object)
    """The video, the row and its pixels."""
    failed = Signal(str)
    _decoded = Signal(object, object)

    def __init__(self, parent: QObject, most_waiting: int) -> None:
        """Beyond `most_waiting` requests, the oldest is dropped."""
        super().__init__(parent)
        self._kept: OrderedDict[Request, Array] = OrderedDict()
        self._failures: set[Request] = set()
        self._waiting: deque[Request] = deque(maxlen=most_waiting)
        self._under_way: set[Request] = set()
        self._is_working = False
        self._lock = threading.Lock()
        self._decoder: Decoder | None = None
        self._decoded.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        with self._lock:
            return bool(self._waiting or self._under_way)

    def get(self, video: Video, row: int, side: int = STILL_SIDE) -> Array | None:
        """None if it is not at hand; `arrived` or `failed` then follows."""
        request = video, row, side
        if request in self._kept:
            self._kept.move_to_end(request)
            return self._kept[request]
        with self._lock:
            if not (request in self._waiting or request in self._under_way or request in self._failures):
                self._waiting.append(request)
            if self._waiting and not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, name="video frames").start()
        return None

    def forget(self) -> None:
        """Let go of the pictures, and of the file."""
        self._kept.clear()
        self._failures.clear()
        with self._lock:
            self._waiting.clear()
            self._decoder = None

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._is_working = False
                    return
                request = self._waiting.popleft()
                self._under_way.add(request)
            result = self._decode(*request)
            with suppress(RuntimeError):  # the window has been closed
                self._decoded.emit(request, result)

    def _decode(self, video: Video, row: int, side: int) -> Array | MocapError:
        decoder = self._decoder
        try:
            if decoder is None or decoder.video is not video:
                decoder = self._decoder = Decoder(video)
            return decoder.picture(row, side)
        except MocapError as error:
            self._decoder = None
            return error

    def _receive(self, request: Request, result: Array | MocapError) -> None:
        with self._lock:
            self._under_way.discard(request)
        if isinstance(result, MocapError):
            self._failures.add(request)
            self.failed.emit(str(result))
            return
        self._kept[request] = result
        while len(self._kept) > 1 and sum(each.nbytes for each in self._kept.values()) > KEPT_BYTES:
            self._kept.popitem(last=False)
        self.arrived.emit(*request[:2], result)
