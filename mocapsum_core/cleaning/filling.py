"""Filling gaps from the rest of the limb as well as from time.

Around each gap, a point is fitted as a fixed blend of its steadiest neighbours and of their cross products,
which is exact on a rigid body however it turns. What the blend leaves over is carried across the gap as a
smooth random process. Both are estimated together (universal kriging), and bones then get their lengths back.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mocapsum_core.cleaning.links import NEIGHBOURS, Links, gather, lengths
from mocapsum_core.util.arrays import Array, column_runs, spread
from mocapsum_core.util.progress import Progress, blocks, portion, silent

STRAIGHT_S = 0.035
"""Across so short a time a path is a straight line."""
CONTEXT = 12
CONTEXT_S = 0.8
CORRELATION_S = 0.3
SWING = 0.02
"""In body sizes: how far a point strays from the blend of its neighbours."""
NOISE = 0.001
JITTER = 0.5
"""A point's own noise, as a share of the usual change from one of its steps to the next."""
BLEND_SPREAD = 0.5
CROSS = 4.0
"""Brings the cross product of two limbs to about the length of one."""
LASTING = 10.0
"""The variance of an offset that lasts through the gap, over that of the swing."""
ROUNDS = 5
BATCH_ROWS = 16384
STAGE = "Filling gaps"


def fill_straight(values: Array, missing: Array, progress: Progress = silent) -> None:
    """Fill (frames, columns, ...) `values` in place by straight lines in time; the ends are held."""
    columns, starts, stops = column_runs(missing)
    for batch in _batches(starts, stops, progress):
        rows, owners = spread(starts[batch], stops[batch])
        column = columns[batch][owners]
        before = starts[batch][owners] - 1
        after = stops[batch][owners]
        share = ((rows - before) / (after - before)).reshape(-1, *[1] * (values.ndim - 2))
        left = values[np.where(before < 0, after, before).clip(max=len(values) - 1), column]
        right = values[np.where(after == len(values), before, after), column]
        values[rows, column] = np.nan_to_num(left + share * (right - left))


@dataclass(frozen=True, eq=False)
class GapFiller:
    """Improves, in place, on the straight lines that `fill_straight` drew where `missing`.

    Nothing is learnt from `corrupted` frames, and little from a point with much `noise` (points,).
    """

    positions: Array
    missing: Array
    corrupted: Array
    links: Links
    noise: Array
    rate: float

    def fill(self, progress: Progress) -> None:
        points, starts, stops = column_runs(self.missing)
        wanted = ((stops - starts + 1) / self.rate > STRAIGHT_S) & (stops - starts < len(self.positions))
        points, starts, stops = points[wanted], starts[wanted], stops[wanted]
        for batch in _batches(starts, stops, portion(progress, 0, 0.8)):
            self._krige(points[batch], starts[batch], stops[batch])
        for batch in _batches(starts, stops, portion(progress, 0.8, 1)):
            rows, owners = spread(starts[batch], stops[batch])
            self._restore_lengths(rows, points[batch][owners])

    def _krige(self, points: Array, starts: Array, stops: Array) -> None:
        """Fill one batch of gaps."""
        positions, missing, rate = self.positions, self.missing, self.rate
        frames = len(positions)
        # The frames to learn from lie on both sides of each gap, closest together next to it.
        reach = np.maximum(np.clip(stops - starts, CONTEXT_S * rate, 5 * rate), CONTEXT)
        steps = np.maximum(np.rint(reach[:, None] ** np.linspace(0, 1, CONTEXT)), np.arange(1, CONTEXT + 1))
        context = np.hstack([starts[:, None] - steps, stops[:, None] - 1 + steps]).astype(int)
        inside = (context >= 0) & (context < frames)
        context = context.clip(0, frames - 1)
        known = inside & ~missing[context, points[:, None]]
        neighbours, present = self._neighbours(points, starts, stops)
        size = self.links.size[points]
        guessed = (missing[context[..., None], neighbours[:, None]] & present[:, None]).any(2)

        anchors, terms = self._terms(context, neighbours[:, None], present[:, None], size[:, None])
        offsets = (gather(positions, context, points[:, None]) - anchors).astype(float)
        usual = (offsets * known[..., None]).sum(1, keepdims=True) / known.sum(1)[:, None, None]
        # Alone, a point has only its own path to go by, which wanders much farther than a limb swings.
        usual *= ~present[:, :1, None]
        offsets = (offsets - usual) / size[:, None, None]
        swing = np.where(present[:, 0], SWING, 10 * SWING) ** 2
        time_scale = np.where(present[:, 0], CORRELATION_S, 2 * CORRELATION_S) * rate
        lags = (context[:, :, None] - context[:, None]) / time_scale[:, None, None]
        covariance = swing[:, None, None] * _kernel(lags)
        jitter = np.maximum(NOISE, JITTER * self.noise[points] / size)[:, None]
        diagonal = np.arange(2 * CONTEXT)
        uncertainty = jitter * np.where(guessed, 5, 1) + self.corrupted[context]
        covariance[:, diagonal, diagonal] += np.where(known, uncertainty**2, 1e6)
        precision = np.linalg.inv(covariance)

        # Generalised least squares, with a ridge, gives the blend; its residuals weight the kernel.
        count = len(points)
        width = terms.shape[2]
        design = np.concatenate([terms, offsets[:, :, None]], 2).swapaxes(2, 3)
        weighted = (precision @ design.reshape(count, 2 * CONTEXT, -1)).reshape(design.shape)
        normal = design.reshape(count, -1, width + 1).swapaxes(1, 2) @ weighted.reshape(count, -1, width + 1)
        blend = np.linalg.solve(normal[:, :-1, :-1] + np.eye(width) / BLEND_SPREAD**2, normal[:, :-1, -1:])
        residuals = weighted[..., -1] - (weighted[..., :-1] @ blend[:, None])[..., 0]
        kernel_weights = (residuals * swing[:, None, None]).astype(np.float32)
        blend = blend.swapaxes(1, 2).astype(np.float32)

        every_row, every_owner = spread(starts, stops)
        for block in blocks(len(every_row), size=BATCH_ROWS):
            rows, gap = every_row[block], every_owner[block]
            anchors, terms = self._terms(rows, neighbours[gap], present[gap], size[gap])
            correlation = _kernel(((rows[:, None] - context[gap]) / time_scale[gap, None]).astype(np.float32))
            offset = (blend[gap] @ terms + correlation[:, None] @ kernel_weights[gap])[:, 0]
            positions[rows, points[gap]] = anchors + usual[gap, 0] + offset * size[gap, None]

    def _neighbours(self, points: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
        """(gaps, NEIGHBOURS): the steadiest points seen through each gap, and whether there is one."""
        probes = starts[:, None] + np.rint(np.linspace(0, 1, 7) * (stops - starts - 1)[:, None]).astype(int)
        candidates = self.links.nearest[points]
        hidden = np.take_along_axis(self.missing[probes].any(1), candidates, 1)
        order = np.argsort(hidden, axis=1, kind="stable")[:, :NEIGHBOURS]
        return np.take_along_axis(candidates, order, 1), ~np.take_along_axis(hidden, order, 1)

    def _terms(self, rows: Array, neighbours: Array, present: Array, size: Array) -> tuple[Array, Array]:
        """The steadiest neighbour (..., 3), and vectors (..., terms, 3) that turn with the limb."""
        near = gather(self.positions, rows[..., None], neighbours) * present[..., None]
        # In body sizes, so that one ridge suits every dancer.
        spokes = (near[..., 1:, :] - near[..., :1, :]) * (present[..., 1:] / size[..., None])[..., None]
        normals = np.cross(spokes[..., [0, 0, 1, 2], :], spokes[..., [1, 2, 2, 3], :])
        return near[..., 0, :], np.concatenate([spokes, normals * np.float32(CROSS)], -2)

    def _restore_lengths(self, rows: Array, points: Array) -> None:
        """Move the filled points until their links have their usual lengths, by iterated projection."""
        positions, links = self.positions, self.links
        partners = links.partners[points]
        there = gather(positions, rows[:, None], partners)
        here = gather(positions, rows, points)
        seen = ~self.missing[rows[:, None], partners] & np.isfinite(links.low[points])
        low, high = links.low[points], links.high[points]
        # The steadier a link, the more it counts.
        trust = np.where(seen, (1 - (high - low) / (2 * links.slack[points])) ** 2, 0)
        for _ in range(ROUNDS):
            spokes = here[:, None] - there
            length = np.maximum(lengths(spokes), 1e-6)
            pull = np.nan_to_num(length.clip(low, high) / length - 1) * trust
            total_trust = np.where(pull != 0, trust, 0).sum(1)
            here += (pull[:, None] @ spokes)[:, 0] / np.maximum(total_trust, 1)[:, None]
        positions[rows, points] = here


def _batches(starts: Array, stops: Array, progress: Progress) -> Iterator[slice]:
    work = np.cumsum(stops - starts + 2 * CONTEXT)
    for share in blocks(int(work[-1]) if len(work) else 0, progress, STAGE, BATCH_ROWS):
        first, last = np.searchsorted(work, [share.start, share.stop], "right")
        if last > first:
            yield slice(first, last)


def _kernel(lag: Array) -> Array:
    """A constant plus the Matérn 5/2 correlation, whose paths have a continuous acceleration."""
    scaled = np.abs(lag) * 5**0.5
    correlation: Array = (1 + scaled + scaled * scaled / 3) * np.exp(-scaled) + LASTING
    return correlation
