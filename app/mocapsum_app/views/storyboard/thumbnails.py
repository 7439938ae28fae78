"""Small pictures of single frames, painted from the same strokes as the exported storyboard."""

import math
import time
from collections import OrderedDict
from dataclasses import replace

from PySide6.QtCore import QObject, QRectF, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.frame_fetcher import FrameFetcher
from mocapsum_app.widgets.painting import CENTRED, fitted
from mocapsum_app.widgets.shapes import paint_shape
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import Text
from mocapsum_core.figures.stills import Stills
from mocapsum_core.readers.video_frames import still
from mocapsum_core.recording import Recording

KEPT_BYTES = 48_000_000
MOST_STILLS_WAITING = 64
TURN_S = 0.010
"""How long one repaint may spend on new thumbnails. The rest follow in the next."""
MOVING_S = 0.1
"""While the playhead moves, the viewer comes first: one new thumbnail in this long."""
VIEWS = {
    "reset": View(),
    "front": View(turn=0),
    "side": View(turn=90),
    "top": View(turn=0, elevation=math.pi / 2),
}
"""For each of the viewer's."""


def paint_absence(painter: QPainter, area: QRectF, why: str) -> None:
    """A few words in place of a pose."""
    painter.save()
    painter.setPen(QColor(theme.colours().muted))
    painter.drawText(area, CENTRED | Qt.TextFlag.TextWordWrap, why)
    painter.restore()


def paint_frame(painter: QPainter, artist: FrameArtist, index: int, area: QRectF) -> None:
    """Row `index`, as large as fits in the middle of `area`."""
    box = fitted(QSizeF(artist.aspect, 1), area)
    shape = artist.shape(index, box.left(), box.top(), box.height())
    if isinstance(shape, Text):
        paint_absence(painter, area, shape.text)
    else:
        paint_shape(painter, shape)


def artist_for(
    recording: Recording, cleaned: Cleaned | None, view: View | None = None, stills: Stills = still
) -> FrameArtist:
    # Images are painted as amounts of colour, as in the viewer, so they must not be inverted for paper.
    background = theme.colours().base if recording.images is None else "#000000"
    return FrameArtist(recording, view, cleaned, background, stills)


def chosen_view(session: Session) -> View:
    """As the viewer shows the take: from that side, in those colours, and a dancer who is shown alone."""
    dancers = session.recording.body.dancers if session.recording else ()
    shown = [dancer.name for dancer in dancers if dancer.name not in session.overlays.hidden_dancers]
    alone = shown[0] if len(shown) == 1 < len(dancers) else ""
    return replace(VIEWS[session.overlays.view], dancer=alone, colour=session.plain_colour)


class Thumbnails(QObject):
    """A bounded cache, for the theme's base colour as background. Call `begin` before each repaint."""

    changed = Signal()
    """Paint again: the pictures are different, or more of them can be had."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._artists: dict[str, FrameArtist] = {}
        self._kept: OrderedDict[tuple[int, str, int, int, float], QImage] = OrderedDict()
        self._bytes = 0
        self._view = chosen_view(session)
        self._moved_at = self._drawn_at = self._deadline = -MOVING_S
        self._again = QTimer(self, singleShot=True)
        self._again.timeout.connect(self.changed)
        self._stills = FrameFetcher(self, MOST_STILLS_WAITING)
        self._stills.arrived.connect(self.changed)
        session.take_changed.connect(self._stills.forget)
        session.closing.connect(self._stills.forget)
        session.playback.moved.connect(self._note_move)
        for signal in (session.take_changed, session.cleaning.changed, theme.notifier.changed):
            signal.connect(self._forget)
        for signal in (
            session.overlays.view_changed,
            session.overlays.poses_changed,
            session.side_by_side.changed,
        ):
            signal.connect(self._follow_view)

    @property
    def complete(self) -> bool:
        """Whether every thumbnail that was asked for has been given."""
        return not (self._again.isActive() or self._stills.is_busy)

    def artist(self, dancer: str = "") -> FrameArtist:
        """For one dancer, or for those in the viewer if the take has none of that name."""
        recording = self._session.recording
        assert recording is not None
        if all(dancer != each.name for each in recording.body.dancers):
            dancer = ""
        if dancer not in self._artists:
            cleaned = self._session.cleaning.cleaned
            view = replace(self._view, dancer=dancer or self._view.dancer)
            self._artists[dancer] = artist_for(recording, cleaned, view, self._stills.get)
        return self._artists[dancer]

    def begin(self) -> None:
        self._deadline = time.perf_counter() + TURN_S

    def get(self, index: int, dancer: str, size: QSize, ratio: float) -> QImage | None:
        """None if there is no time for it now; `changed` then follows."""
        key = (index, dancer, size.width(), size.height(), ratio)
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        video = self._session.recording.video if self._session.recording else None
        if video and 0 <= index < len(video) and self._stills.get(video, index) is None:
            return None
        now = time.perf_counter()
        wait = min(self._moved_at, self._drawn_at) + MOVING_S - now
        if wait > 0 or now > self._deadline:
            if not self._again.isActive():
                self._again.start(max(round(1000 * wait), 0))
            return None
        image = QImage(size * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(theme.colours().base))
        with QPainter(image) as painter:
            paint_frame(painter, self.artist(dancer), index, QRectF(0, 0, size.width(), size.height()))
        self._kept[key] = image
        self._drawn_at = now
        self._bytes += image.sizeInBytes()
        while self._bytes > KEPT_BYTES:
            _, oldest = self._kept.popitem(last=False)
            self._bytes -= oldest.sizeInBytes()
        return image

    def _note_move(self) -> None:
        self._moved_at = time.perf_counter()

    def _follow_view(self) -> None:
        if chosen_view(self._session) != self._view:
            self._forget()

    def _forget(self) -> None:
        self._view = chosen_view(self._session)
        self._artists.clear()
        self._kept.clear()
        self._bytes = 0
        self.changed.emit()
