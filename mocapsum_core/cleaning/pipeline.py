"""Mending a take for analysis. The recording itself is never changed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.body.heading import body_size
from mocapsum_core.body.model import Subject
from mocapsum_core.cleaning.corruption import absent_frames, empty_frames, jumping_frames, opening_length
from mocapsum_core.cleaning.filling import GapFiller, fill_straight
from mocapsum_core.cleaning.ghosts import find_ghosts
from mocapsum_core.cleaning.jumps import JumpFinder
from mocapsum_core.cleaning.links import Bodies, learn_links
from mocapsum_core.cleaning.swaps import SwapMender
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import Corrections
from mocapsum_core.readers.video_silhouettes import pictures_of
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, Span, column_runs, runs
from mocapsum_core.util.cache import Memory, content_key
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.threads import map_blocks

NO_CORRECTIONS = Corrections()
IMAGE_CELLS = 24
LONGEST_DROPOUT_S = 0.5
BLANK_CONTRAST = 1e-5
"""Of a picture's brightness: no more than the rounding of shrinking it."""


@dataclass(frozen=True, eq=False, repr=False)
class Cleaned(Shown):
    """A take mended for analysis, and what was wrong with it. Its arrays are read-only.

    Attributes
    ----------
    key : str
        Names the take's content together with its corrections, for caches.
    positions : ndarray of shape (frames, points, 3)
        In metres, on the take's own axes and columns. No dancer's point is NaN.
    values : ndarray of shape (frames, channels)
        `positions` flattened, or a take's features or shrunken images with their gaps filled.
    dancers : dict of str to ndarray
        The columns of each dancer's points that were ever seen. Empty for features and images.
    altered : bool ndarray of shape (frames, points)
        The point was filled, or taken from another column.
    corrupted : bool ndarray of shape (frames,)
        Over a fifth of the joints jump or are ghosts, or it is an opening rest pose, or was flagged by hand.
    usable : bool ndarray of shape (frames,)
        The frame may be a key frame, and lies in the analysed range.
    absent : dict of str to bool ndarray of shape (frames,)
        The dancer was not captured, so the values there are made up. Features and images count as one dancer
        without a name.
    gaps, swaps, ghosts : tuple of Span
        The rows (`start`, and `stop` excluded) and the columns (`points`) of each fault.
    """

    key: str
    positions: Array
    values: Array
    dancers: dict[str, Array]
    altered: Array
    corrupted: Array
    usable: Array
    absent: dict[str, Array]
    gaps: tuple[Span, ...] = ()
    swaps: tuple[Span, ...] = ()
    ghosts: tuple[Span, ...] = ()

    def __repr__(self) -> str:
        return (
            f"<Cleaned: {self.usable.sum()} of {len(self.usable)} frames usable; "
            f"gaps: {len(self.gaps)}, swaps: {len(self.swaps)}, ghosts: {len(self.ghosts)}>"
        )

    def uncaptured(self, dancer: str = "") -> Array:
        """(frames,): this dancer is absent; without a name, everyone is."""
        flags: Array = self.absent[dancer] if dancer else np.all(list(self.absent.values()), axis=0)
        return flags

    def lost(self, rate: float, dancer: str = "") -> Array:
        """`uncaptured`, less the dropouts that are brief enough for filling to bridge."""
        flags = self.uncaptured(dancer).copy()
        for start, stop in runs(flags):
            flags[start:stop] = stop - start > LONGEST_DROPOUT_S * rate
        return flags

    def usable_for(self, dancer: str) -> Array:
        """`usable`, where only this dancer is looked at. Without a name, all are."""
        flags: Array = self.usable & ~self.uncaptured(dancer)
        return flags

    @public_method
    def in_place_of(self, take: Recording) -> Array | None:
        """What to draw or export for the take's own positions or features. Images stay as they are."""
        return {"points": self.positions, "features": self.values}.get(take.kind)


_MEMORY: Memory[Cleaned] = Memory(500_000_000, lambda cleaned: cleaned.values.nbytes)


def make_room(needed: int) -> None:
    """Forget cleaned takes that would otherwise be kept beside a job that needs this many bytes."""
    _MEMORY.make_room(needed)


def clean(
    take: Recording, corrections: Corrections = NO_CORRECTIONS, progress: Progress = silent, mend: bool = True
) -> Cleaned:
    """Drop ghost markers, mend swapped ones, fill gaps and flag corrupted frames.

    Parameters
    ----------
    take : Recording
        It is not changed. A take of features or images only has its gaps filled, and 2D keypoints are
        never swapped.
    corrections : Corrections, optional
        A project's corrections, which overrule what is found, and its analysed range.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.
    mend : bool, default True
        Without it, as in the paper, swaps stay and gaps are bridged by straight lines.

    Returns
    -------
    Cleaned
        Callers share one read-only result, so a second call costs nothing.

    Raises
    ------
    MocapError
        If no point of a dancer is ever seen, or the take holds no numbers.
    """
    # The range and the frames flagged by hand change no position, so they need no new run.
    repairs = Corrections(swaps=corrections.swaps, ignored=corrections.ignored, trusted=corrections.trusted)
    # The hash covers the bytes of features and images, but not how they are laid out.
    layouts = [(each.shape, each.dtype.str) for each in (take.features, take.images) if each is not None]
    key = content_key(take.content_hash, layouts, take.body, take.up_axis, repairs, mend)

    def compute() -> Cleaned:
        make_room(take.positions.nbytes)
        if take.kind == "points":
            cleaned = _clean_points(take, repairs, mend, key, progress)
        else:
            cleaned = _clean_channels(take, repairs, key, progress)
        flags = (cleaned.altered, cleaned.corrupted, cleaned.usable, *cleaned.absent.values())
        for array in (cleaned.positions, cleaned.values, *flags):
            array.flags.writeable = False
        return cleaned

    cleaned = _MEMORY.get(key, compute, progress)
    if corrections == repairs:
        return cleaned
    flagged = _within(corrections.corrupted, len(take))
    analysed = _within([corrections.analysed or (0, len(take))], len(take))
    return replace(
        cleaned,
        key=content_key(key, corrections),
        corrupted=cleaned.corrupted | flagged,
        usable=cleaned.usable & analysed & ~flagged,
    )


def analysed_rows(take: Recording, corrections: Corrections) -> tuple[int, int]:
    """The start and stop of the range to analyse, as far as it lies in the take."""
    start, stop = corrections.analysed or (0, len(take))
    start, stop = max(start, 0), min(stop, len(take))
    if stop <= start:
        raise MocapError(f"The range to analyse holds no frame of {take.name}.")
    return start, stop


def _clean_points(
    take: Recording, corrections: Corrections, mend: bool, key: str, progress: Progress
) -> Cleaned:
    subjects = take.body.dancers or (Subject("", tuple(range(take.positions.shape[1]))),)
    own = np.zeros(take.positions.shape[1], bool)
    own[[point for subject in subjects for point in subject.points]] = True
    positions, gaps = _copy(take.positions, portion(progress, 0, 0.1))
    altered = _apply_corrections(positions, gaps, take.point_names, corrections)
    # Props and unlabelled points sit out the cleaning, but only now: the user may have swapped one in.
    others = positions[:, ~own]
    positions[:, ~own] = np.nan
    gaps[:, ~own] = True
    trusted = _within(corrections.trusted, len(take))
    locked = altered | trusted[:, None]
    seen = np.asarray(~gaps.all(0))
    bodies = _bodies(take, positions, subjects, seen)
    opening = (np.arange(len(take)) < opening_length(positions, bodies, take.rate)) & ~trusted
    # A point that the first good frame lacks keeps its own place, which may be the only one it has.
    held = positions[opening.argmin()]
    positions[opening] = np.where(np.isnan(held), positions[opening], held)
    altered[opening] = True

    finder = JumpFinder(positions, bodies.size, take.rate, portion(progress, 0.1, 0.25))
    jumps = finder.find(portion(progress, 0.25, 0.3))
    swaps: list[Span] = []
    # Swaps are told by bone lengths and by paths that meet. In a picture, every turn of the body gives both.
    if mend and not take.is_flat:
        swaps = SwapMender(positions, bodies, jumps, locked, take.rate).mend(portion(progress, 0.3, 0.6))
    if swaps:
        for swap in swaps:
            altered[swap.start : swap.stop, list(swap.points)] = True
        finder.follow(swaps)
        jumps = finder.find(portion(progress, 0.6, 0.65))
    links = learn_links(positions, bodies)
    ghosts = find_ghosts(positions, links, jumps, take.rate, portion(progress, 0.65, 0.7)) & ~locked
    missing = (np.isnan(positions[..., 0]) | ghosts) & seen

    progress(0.7, "Finding faulty frames")
    parts = np.array(take.body.parts or ("unknown",) * len(own))
    major = seen & (parts != "detail")
    joints = np.flatnonzero(major if major.any() else seen)
    corrupted = (jumping_frames(jumps, ghosts, bodies.size, joints) | opening) & ~trusted
    absent = {name: absent_frames(gaps, points) for name, points in bodies.dancers.items()}
    empty = empty_frames(absent.values(), take.rate) & ~trusted

    fill_straight(positions, missing, portion(progress, 0.72, 0.76))
    if mend:
        filler = GapFiller(positions, missing, corrupted, links, finder.noise, take.rate)
        filler.fill(portion(progress, 0.76, 0.97))
    positions[:, ~own] = others
    for subject in subjects:
        # A point that is never seen sits on one that is.
        never_seen = [point for point in subject.points if not seen[point]]
        columns = bodies.dancers.get(subject.name)
        positions[:, never_seen] = 0 if columns is None else positions[:, columns[:1]]
    gap_spans = _spans(gaps & seen)
    progress(0.99, "Listing repairs")
    return Cleaned(
        key=key,
        positions=positions,
        values=positions.reshape(len(take), -1),
        dancers=bodies.dancers,
        altered=(altered | missing | ~seen) & own,
        corrupted=corrupted,
        usable=~(corrupted | empty),
        absent={name: flags & ~trusted for name, flags in absent.items()},
        gaps=gap_spans,
        swaps=tuple(swaps),
        ghosts=_spans(ghosts),
    )


def _bodies(take: Recording, positions: Array, subjects: Iterable[Subject], seen: Array) -> Bodies:
    dancers = {}
    size = np.ones(len(seen), np.float32)
    for subject in subjects:
        if points := [point for point in subject.points if seen[point]]:
            dancers[subject.name] = np.array(points)
            size[points] = body_size(positions, subject)
    if not dancers:
        raise MocapError("No point of a dancer is ever seen in this take.")
    return Bodies(dancers, size, take.body.bones, take.is_flat)


def _copy(source: Array, progress: Progress) -> tuple[Array, Array]:
    """The points, all NaN where a coordinate is not finite, and (frames, points) flags of that."""
    positions = np.empty(source.shape, np.float32)
    gaps = np.empty(source.shape[:2], bool)

    def copy(rows: slice) -> None:
        block = positions[rows]
        block[:] = source[rows]
        finite = np.isfinite(block)
        gaps[rows] = ~(finite[..., 0] & finite[..., 1] & finite[..., 2])
        block[gaps[rows]] = np.nan

    map_blocks(copy, len(source), progress, "Reading the points", 1024)
    return positions, gaps


def _apply_corrections(
    positions: Array, gaps: Array, names: tuple[str, ...], corrections: Corrections
) -> Array:
    """Make the user's swaps and ignore their points, in place. Returns (frames, points) flags of both."""
    columns = {name: column for column, name in enumerate(names)}
    touched = np.zeros(gaps.shape, bool)
    for swap in corrections.swaps:
        if swap.first in columns and swap.second in columns:
            rows = _rows(swap.start, swap.stop)
            pair = [columns[swap.first], columns[swap.second]]
            positions[rows, pair] = positions[rows, pair[::-1]]
            gaps[rows, pair] = gaps[rows, pair[::-1]]
            touched[rows, pair] = True
    for ignored in corrections.ignored:
        if ignored.point in columns:
            place = _rows(ignored.start, ignored.stop), columns[ignored.point]
            positions[place] = np.nan
            gaps[place] = touched[place] = True
    return touched


def _clean_channels(take: Recording, corrections: Corrections, key: str, progress: Progress) -> Cleaned:
    if take.kind == "images":
        decoding = 0.9 if take.video else 0
        pictures = pictures_of(take, portion(progress, 0, decoding))
        progress = portion(progress, decoding, 1)
        values = _shrunk(pictures, progress)
    else:
        values = np.array(take.features, np.float32)
    missing = ~np.isfinite(values)
    if take.images is not None:
        # A picture of one shade throughout shows nobody.
        blank = np.ptp(values, axis=1) <= BLANK_CONTRAST * np.abs(values).max(axis=1)
        if not blank.all():
            missing[blank] = True
    values[missing] = np.nan
    seen = ~missing.all(0)
    if not seen.any():
        raise MocapError("This take holds no numbers.")
    absent = absent_frames(missing, np.flatnonzero(seen)) & ~_within(corrections.trusted, len(take))
    fill_straight(values, missing, progress)
    incomplete = np.asarray((missing & seen).any(1))
    return Cleaned(
        key=key,
        positions=take.positions.view(),
        values=values,
        dancers={},
        altered=np.zeros(take.positions.shape[:2], bool),
        corrupted=np.zeros(len(take), bool),
        usable=~absent,
        absent={"": absent},
        gaps=tuple(Span(start, stop, ()) for start, stop in runs(incomplete).tolist()),
    )


def _shrunk(images: Array, progress: Progress) -> Array:
    """(frames, cells): the mean brightness over a grid of at most `IMAGE_CELLS` a side."""
    down, across = map(_averaging, images.shape[1:])
    shrunk = np.empty((len(images), down.shape[1], across.shape[1]), np.float32)
    for rows in blocks(len(images), progress, "Shrinking images", 256):
        shrunk[rows] = down.T @ images[rows].astype(np.float32) @ across
    return shrunk.reshape(len(images), -1)


def _averaging(pixels: int) -> Array:
    """The (pixels, cells) matrix that averages a line of pixels into cells."""
    cells = min(pixels, IMAGE_CELLS)
    members = np.eye(cells, dtype=np.float32)[np.arange(pixels) * cells // pixels]
    weights: Array = members / members.sum(0)
    return weights


def _rows(start: int, stop: int) -> slice:
    """A saved range may reach outside a take that was cropped since."""
    return slice(max(start, 0), max(stop, 0))


def _within(ranges: Iterable[tuple[int, int]], length: int) -> Array:
    flags = np.zeros(length, bool)
    for start, stop in ranges:
        flags[_rows(start, stop)] = True
    return flags


def _spans(flags: Array) -> tuple[Span, ...]:
    points, starts, stops = column_runs(flags)
    order = np.argsort(starts, kind="stable")
    return tuple(map(Span, starts[order].tolist(), stops[order].tolist(), zip(points[order].tolist())))
