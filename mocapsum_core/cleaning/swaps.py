"""Finding and undoing swapped labels, brief or lasting, within a dancer or between two.

A swap is proposed where two points exchange places, or where each fits the other's bones. It reaches as far,
each way, as exchanging the two makes bone lengths fit better and their paths join up. A seam is
the evidence, at one boundary between frames, that the paths join better if the labels are exchanged there.
"""

import numpy as np

from mocapsum_core.cleaning.jumps import Jumps
from mocapsum_core.cleaning.links import Bodies, gather, learn_links, lengths, misfit
from mocapsum_core.cleaning.swap_events import STAGE, find_swap_events, lasting_swaps
from mocapsum_core.util.arrays import Array, Span, column_runs, runs
from mocapsum_core.util.progress import Progress, blocks, paced, portion

# Evidence is in units of log odds, roughly.
BROKEN_LINK_PER_S = 20.0
EXCHANGE_PER_S = 1.5
"""The cost of a swap's length, so that without evidence the labels stay."""
SEAM_BESIDE_GAP = 1.5
CONVINCING = 4.0
SCAN_S = 0.1
FIRST_REACH_S = 0.4


class SwapMender:
    """Changes `positions` in place, except where `locked` (frames, points)."""

    def __init__(self, positions: Array, bodies: Bodies, jumps: Jumps, locked: Array, rate: float) -> None:
        self._positions = positions
        self._bodies = bodies
        self._jumps = jumps
        self._locked = locked
        self._rate = rate
        self._jumped = np.zeros(positions.shape[:2], bool)
        self._jumped[jumps.rows, jumps.points] = True
        self._spans: list[Span] = []
        self._links = learn_links(positions, bodies)

    def mend(self, progress: Progress) -> list[Span]:
        events = find_swap_events(self._positions, self._jumps, portion(progress, 0, 0.03))
        lasting = lasting_swaps(self._positions, events, self._bodies, portion(progress, 0.03, 0.1))
        for pairs, start, stop in lasting:
            self._exchange(pairs, start, stop)
        if self._spans:
            self._links = learn_links(self._positions, self._bodies)
        for row, pairs in paced(events, portion(progress, 0.1, 0.7), STAGE):
            # A limb or a whole dancer holds together only if all of it is exchanged at once.
            groups = [pairs]
            if len(pairs) > 1:
                groups.extend(pairs[:, None])
            for group in groups:
                if self._jumped[row, group].all() and not self._try_exchange(group, row, (1,)):
                    self._try_exchange(group, row, (-1,))
        suspects = self._misfits(portion(progress, 0.7, 0.9))
        for row, *pair in paced(suspects, portion(progress, 0.9, 1), STAGE):
            # An earlier repair may have mended this pair too.
            strain = self._links.strain(self._positions, np.array([row]), np.array(pair))
            if misfit(strain).min() >= 0.5:
                self._try_exchange(np.array([pair]), row, (-1, 1))
        return sorted(self._spans)

    def _misfits(self, progress: Progress) -> list[list[int]]:
        """(row, point, point) where two points break their own links and would fit each other's."""
        positions, links = self._positions, self._links
        scanned = np.arange(0, len(positions), max(1, round(SCAN_S * self._rate)))
        columns = np.arange(positions.shape[1])
        costs = np.empty((len(scanned), len(columns)), np.float32)
        for block in blocks(len(scanned), progress, STAGE, 256):
            costs[block] = misfit(links.strain(positions, scanned[block, None], columns))
        broken = costs >= 1
        points, starts, stops = column_runs(broken)
        quartiles = [starts + (stops - starts) * quarter // 4 for quarter in (1, 2, 3)]
        places = np.unique([samples * len(columns) + points for samples in quartiles])
        # In a frame where most links are broken there is nothing to judge by.
        mostly_whole = broken.mean(1) <= 0.5
        places = places[mostly_whole[places // len(columns)]]
        found = []
        for block in blocks(len(places), portion(progress, 1, 1), STAGE, 1024):
            samples, suspects = np.divmod(places[block], len(columns))
            owners, second = np.nonzero(broken[samples])
            rows = scanned[samples[owners]]
            first = suspects[owners]
            before = costs[samples[owners], first] + costs[samples[owners], second]
            after = np.zeros(len(rows))
            for one, other in ((first, second), (second, first)):
                ends = np.where(links.partners[one] == other[:, None], one[:, None], links.partners[one])
                after += misfit(links.strain(positions, rows, one, other, ends))
            order = np.argsort(after - before, kind="stable")
            order = order[after[order] < 0.3 * before[order]]
            best = order[np.unique(owners[order], return_index=True)[1]]
            found += np.stack([rows[best], first[best], second[best]], 1).tolist()
        return found

    def _try_exchange(self, pairs: Array, row: int, directions: tuple[int, ...]) -> bool:
        """Exchange `pairs` around the boundary just before `row`, if the evidence is convincing."""
        edges = [row]
        totals = np.zeros(3)
        for direction in directions:
            edge, evidence, seam = self._extend(pairs, row, direction)
            edges.append(edge)
            totals += evidence
        start, stop = min(edges), max(edges)
        score, before, after = totals
        if len(directions) == 1:
            score += seam
        # Paths that join at both ends need only be no worse for the bones; otherwise the bones must decide.
        joined = score - BROKEN_LINK_PER_S / self._rate * (before - after) > CONVINCING * len(pairs)
        fits = after <= 0.5 * before or (joined and after <= before + 0.1 * (stop - start))
        if start == stop or score < CONVINCING or not fits:
            return False
        self._exchange(pairs, start, stop)
        return True

    def _exchange(self, pairs: Array, start: int, stop: int) -> None:
        for pair in pairs:
            free = np.asarray(~self._locked[start:stop, pair].any(1))
            for first, last in (start + runs(free)).tolist():
                self._positions[first:last, pair] = self._positions[first:last, pair[::-1]]
                self._jumped[first:last, pair] = self._jumped[first:last, pair[::-1]]
                self._jumped[first, pair] = self._jumped[last : last + 1, pair] = False
                self._spans.append(Span(first, last, tuple(pair.tolist())))

    def _extend(self, pairs: Array, row: int, direction: int) -> tuple[int, Array, float]:
        """The best boundary from `row` one way; its score, misfit before and after; and the seam at `row`."""
        positions, links = self._positions, self._links
        points = pairs.ravel()
        exchanged = np.arange(positions.shape[1])
        exchanged[points] = pairs[:, ::-1].ravel()
        ends = exchanged[links.partners[points]]
        last = len(positions) if direction > 0 else 0
        # `best`, `running` and `steps` each hold a score, the misfit as labelled, and the misfit exchanged.
        best = np.array([-np.inf, 0, 0])
        running = np.zeros((3, 1))
        best_edge = edge = row
        length = max(4, round(FIRST_REACH_S * self._rate))
        first_seam = None
        while True:
            edges = edge + direction * np.arange(min(length, abs(last - edge)) + 1)
            rows = np.minimum(edges[:-1], edges[1:])[:, None]
            steps = np.zeros((3, len(edges)))
            steps[1, 1:] = misfit(links.strain(positions, rows, points)).sum(1)
            steps[2, 1:] = misfit(links.strain(positions, rows, points, exchanged[points], ends)).sum(1)
            steps[0, 1:] = (BROKEN_LINK_PER_S * (steps[1, 1:] - steps[2, 1:]) - EXCHANGE_PER_S) / self._rate
            running = running[:, -1:] + steps.cumsum(1)
            seams = self._seams(pairs, edges)
            scores = running[0] + seams
            if first_seam is None:
                first_seam = float(seams[0])
                # Ending where it starts is no swap, however well that seam joins.
                scores[0] = min(scores[0], -abs(first_seam))
            place = int(scores.argmax())
            if scores[place] > best[0]:
                best_edge = int(edges[place])
                best = np.array([scores[place], *running[1:, place]])
            edge = int(edges[-1])
            length = min(4 * length, 16384 // len(points) + 1)
            if edge == last or running[0, -1] < best[0] - 1:
                return best_edge, best, first_seam

    def _seams(self, pairs: Array, edges: Array) -> Array:
        """How much better the paths join at each boundary if the labels are exchanged on one side of it."""
        frames = len(self._positions)
        rows = np.stack([edges - 1, edges]).clip(0, frames - 1)
        places = gather(self._positions, rows[..., None, None], pairs)
        before, after = places[..., 0, :] - places[..., 1, :]
        noise = 0.003 * self._links.size[pairs[:, 0]]
        seams = np.log((lengths(after - before) + noise) / (lengths(after + before) + noise))
        seen = np.isfinite(places[..., 0]).all(0)
        # Where one of a pair is hidden, the other speaks for a swap if it jumps, and against if it does not.
        votes = np.where(self._jumped[rows[1][:, None, None], pairs], 1, -1)
        beside_gap = SEAM_BESIDE_GAP * np.where(seen, votes, 0).sum(-1)
        total = np.where(np.isnan(seams), beside_gap, seams).sum(1)
        return np.where((edges > 0) & (edges < frames), total, 0)
