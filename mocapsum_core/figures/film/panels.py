"""The parts of a clip's picture. Each shows one take or video, at any position among the clip's rows."""

from typing import Protocol

import numpy as np
from PIL import Image, ImageOps

from mocapsum_core.figures.frames import FrameArtist
from mocapsum_core.figures.png import pixels_of
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import CARD, INK, Box, Sheet
from mocapsum_core.figures.stills import Skeletons, with_lines
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.recording import Clock, Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

Size = tuple[int, int]
"""Width and height in pixels."""


class Panel(Protocol):
    def aim(self, first: float, last: float, progress: Progress) -> None:
        """Get ready for a passage between these positions."""

    def picture(self, position: float) -> Array | None:
        """(height, width, 3) RGB bytes, or None if there is nothing to show."""


class Plain:
    """Features as bars, or a take's images."""

    def __init__(self, take: Recording, view: View, size: Size) -> None:
        self._artist = FrameArtist(take)
        self._size = size
        self._flipped = view.mirrored and take.kind == "images"

    def aim(self, first: float, last: float, progress: Progress) -> None:
        """It has no camera."""

    def picture(self, position: float) -> Array:
        width, height = self._size
        box = min(height, width / self._artist.aspect)
        shape = self._artist.shape(
            int(position), (width - box * self._artist.aspect) / 2, (height - box) / 2, box
        )
        pixels = pixels_of(Sheet(width, height, [Box(0, 0, width, height, CARD), shape]))
        return pixels[:, ::-1] if self._flipped else pixels


class Screen:
    """The take's own video, with its keypoints over it."""

    def __init__(self, decoder: Decoder, view: View, size: Size, keypoints: Recording | None = None) -> None:
        self._decoder = decoder
        self._view = view
        self._size = size
        self._skeletons = None if keypoints is None else Skeletons(keypoints, decoder.video)
        width, height = size
        aspect = decoder.video.aspect
        self._fitted = max(min(width, round(height * aspect)), 1), max(min(height, round(width / aspect)), 1)

    def aim(self, first: float, last: float, progress: Progress) -> None:
        """It was aimed when it was filmed."""

    def picture(self, position: float) -> Array | None:
        row = int(position)
        pixels = self._decoder.picture(row, max(self._fitted))
        pixels = np.asarray(Image.fromarray(pixels).resize(self._fitted, Image.Resampling.BILINEAR))
        if self._skeletons:
            lines = self._skeletons.lines(row, lambda dancer: self._view.dancer in ("", dancer))
            pixels = with_lines(pixels, lines)
        if self._view.mirrored:
            pixels = pixels[:, ::-1]
        return np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size, color=INK))


class LinkedScreen(Screen):
    """A video that is attached to the take, and has a clock of its own."""

    def __init__(self, decoder: Decoder, view: View, size: Size, link: MediaLink, clock: Clock) -> None:
        super().__init__(decoder, view, size)
        self._link = link
        self._clock = clock

    def picture(self, position: float) -> Array | None:
        video = self._decoder.video
        seconds = self._link.media_time(self._clock.time_at(position)) + 1e-6
        span_s = float(video.stamps[-1] - video.stamps[0]) * video.tick_s
        if not 0 <= seconds - video.start_s <= span_s * len(video) / (len(video) - 1):
            return None
        return super().picture(video.row_at(seconds))


class InStep:
    """Another performance's panel, played in the time of ours."""

    def __init__(self, panel: Panel, to_positions: Array) -> None:
        self._panel = panel
        self._to_positions = to_positions

    def aim(self, first: float, last: float, progress: Progress) -> None:
        theirs = self._to_positions[int(first) : int(last) + 2]
        if np.isfinite(theirs).any():
            self._panel.aim(float(np.nanmin(theirs)), float(np.nanmax(theirs)), progress)

    def picture(self, position: float) -> Array | None:
        row, share = divmod(position, 1)
        around = self._to_positions[int(row) : int(row) + 2]
        if np.isnan(around[0]):
            return None
        return self._panel.picture(float(around[0] + share * np.nan_to_num(around[-1] - around[0])))
