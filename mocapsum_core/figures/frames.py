"""One frame of any kind of take as shapes: a pose, a bar for each feature, or the image or still."""

from collections.abc import Mapping, Sequence

import numpy as np

from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.figures.colours import dancer_colour, is_light, mixed
from mocapsum_core.figures.pose import SAMPLED_FRAMES, PoseArtist, Shot, View
from mocapsum_core.figures.sheet import CARD, MUTED, Drawing, Picture, Shape, Text
from mocapsum_core.figures.stills import Skeletons, Stills, with_lines
from mocapsum_core.figures.strokes import Stroke
from mocapsum_core.readers.video_frames import still
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.contacts import Support
from mocapsum_core.util.arrays import Array

MOST_BARS = 96
BAR_MARGIN = 0.08


class FeatureArtist:
    """A frame of features as bars: how far each channel lies from its usual value. Like `PoseArtist`."""

    aspect = 1.25

    def __init__(self, features: Array, background: str) -> None:
        self._features = features
        self._channels = np.unique(np.linspace(0, features.shape[1] - 1, MOST_BARS).astype(int))
        sample = features[:: len(features) // (8 * SAMPLED_FRAMES) + 1, self._channels].astype(float)
        sample[:, np.isnan(sample).all(axis=0)] = 0
        self._usual = np.nanmedian(sample, axis=0)
        reach = np.nanmax(np.abs(sample - self._usual), axis=0)
        # A channel that hardly moves would otherwise show its noise at full height.
        self._reach = np.maximum(reach, max(0.1 * float(np.median(reach)), 1e-12))
        self._axis = mixed(background, "#808080", 0.5)

    def strokes(self, index: int) -> list[Stroke]:
        if not 0 <= index < len(self._features) or np.isnan(self._features[index]).all():
            return []
        span = self.aspect - 2 * BAR_MARGIN
        step = span / len(self._channels)
        values = np.clip((self._features[index, self._channels] - self._usual) / self._reach, -1, 1)
        strokes = [Stroke(BAR_MARGIN, 0.5, BAR_MARGIN + span, 0.5, 0.006, self._axis)]
        for place in np.flatnonzero(np.isfinite(values)).tolist():
            x = BAR_MARGIN + (place + 0.5) * step
            value = float(values[place])
            colour = dancer_colour(1 if value < 0 else 0)
            strokes.append(Stroke(x, 0.5, x, 0.5 - 0.38 * value, min(0.7 * step, 0.06), colour))
        return strokes


def _grey_range(images: Array, background: str) -> tuple[float, float]:
    """The values that are drawn black and white."""
    sample = images[:: len(images) // SAMPLED_FRAMES + 1].astype(float)
    finite = sample[np.isfinite(sample)]
    if not finite.size:
        return 0.0, 1.0
    low, high = float(finite.min()), float(finite.max())
    is_silhouette = len(np.unique(finite)) == 2 and finite.mean() < (low + high) / 2
    if is_silhouette and is_light(background):
        # Silhouettes go on paper as dark figures on the ground's own grey.
        ground = bytes.fromhex(background[1:])[1] / 255
        return high, high - (high - low) / ground
    return low, high


class FrameArtist:
    """`cleaned` is as for `PoseArtist`. Features and images are drawn as captured, with their gaps."""

    def __init__(
        self,
        take: Recording,
        view: View | None = None,
        cleaned: Cleaned | None = None,
        background: str = CARD,
        stills: Stills = still,
    ) -> None:
        self._take = take
        self._stills = stills
        self.view = view or View()
        self._altered = cleaned.altered if cleaned and take.kind == "points" else None
        self._artist: PoseArtist | FeatureArtist | None = None
        if take.video:
            self._altered = None
            self._skeletons = Skeletons(take, take.video)
            self.aspect = float(np.clip(take.video.aspect, 0.75, 1.8))
            return
        if take.images is not None:
            self._greys = _grey_range(take.images, background)
            self.aspect = float(np.clip(take.images.shape[2] / take.images.shape[1], 0.75, 1.6))
            return
        if take.features is not None:
            self._artist = FeatureArtist(take.features, background)
        else:
            self._artist = PoseArtist(take, view, cleaned=cleaned, background=background)
        self.aspect = self._artist.aspect

    def absent(self, index: int) -> list[str]:
        """The names of the dancers who are left out of row `index`, which shows only the others."""
        if not (isinstance(self._artist, PoseArtist) and self._take.clock.holds(index)):
            return []
        absent = self._artist.absent(index)
        return [dancer.name for dancer in absent] if len(absent) < len(self._artist.dancers) else []

    def is_mended(self, index: int) -> bool:
        """Whether parts of the pose at row `index` may be drawn hollow."""
        return (
            self._altered is not None and self._take.clock.holds(index) and bool(self._altered[index].any())
        )

    def steady_heading(self, rows: Sequence[int]) -> float:
        """The one viewpoint that shows these rows best."""
        return self._artist.steady_heading(rows) if isinstance(self._artist, PoseArtist) else 0.0

    def shot(self, rows: Sequence[int], heading: float | None = None) -> Shot:
        """One viewpoint and scale for all these rows."""
        return self._artist.shot(rows, heading) if isinstance(self._artist, PoseArtist) else Shot(self.aspect)

    def _strokes(self, index: int, shot: Shot | None, support: Mapping[str, Support] | None) -> list[Stroke]:
        if isinstance(self._artist, PoseArtist):
            return self._artist.strokes(index, shot, support)
        return self._artist.strokes(index) if self._artist else []

    def shape(
        self,
        index: int,
        x: float,
        y: float,
        height: float,
        shot: Shot | None = None,
        support: Mapping[str, Support] | None = None,
    ) -> Shape:
        """Row `index` in a box `aspect` times as wide as it is high: the shot's, or else the artist's."""
        inside = self._take.clock.holds(index)
        if strokes := self._strokes(index, shot, support):
            return Drawing(x, y, height, strokes)
        width = height * (shot.aspect if shot else self.aspect)
        if self._take.video and inside:
            pixels = self._stills(self._take.video, index)
            if pixels is None:
                return Text(x + width / 2, y + height / 2, "…", width / 14, MUTED, anchor="middle")
            lines = self._skeletons.lines(index, lambda dancer: self.view.dancer in ("", dancer))
            return _centred(with_lines(pixels, lines), x, y, width, height, 0.98)
        if self._take.images is None or not inside or np.isnan(self._take.images[index]).all():
            why = "nothing captured" if inside else "outside the take"
            return Text(x + width / 2, y + height / 2, why, width / 14, MUTED, anchor="middle")
        low, high = self._greys
        levels = np.nan_to_num((self._take.images[index].astype(float) - low) / ((high - low) or 1))
        return _centred((255 * levels.clip(0, 1)).astype(np.uint8), x, y, width, height, 0.9)


def _centred(pixels: Array, x: float, y: float, width: float, height: float, fill: float) -> Picture:
    rows, columns = pixels.shape[:2]
    zoom = fill * min(height / rows, width / columns)
    corner = x + (width - zoom * columns) / 2, y + (height - zoom * rows) / 2
    return Picture(*corner, zoom * columns, zoom * rows, pixels)
