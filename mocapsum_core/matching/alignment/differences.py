"""Where and by how much two aligned performances differ. Everything is said of our dancer, against theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.matching.alignment.contrast import BodyContrast, ChannelContrast
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.alignment.pairing import Pair
from mocapsum_core.project.beats import said_at
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import format_time
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.shown import Shown
from mocapsum_core.util.smoothing import smooth
from mocapsum_core.util.table import Table

MOST = 50
APART_S = 1.0
SETTING_OFF_S = 0.15
"""This soon after the first movement, or before the last, a dancer still stands as in the wait."""
SUBSIDED = 0.7
"""A difference lasts until it has fallen to this share of its peak."""
SMOOTHING_S = 0.07
"""A difference in a single frame is more likely the capture's than the dancer's."""
LEAST_LATE_S, LATE_ALONE_S = 0.08, 0.15
"""Lateness is mentioned from the first, and is a difference by itself from the second."""
LATE_WEIGHT = 2.0
"""A second of lateness ranks as this many times the least distance that is worth a word."""

Contrast = BodyContrast | ChannelContrast


@dataclass(frozen=True)
class Difference:
    """One moment at which our dancer differs from theirs.

    Attributes
    ----------
    index, to_index : int
        Our row, and its counterpart.
    dancer, joint : str
        Ours: in a mirror image, "left knee" is our left and their right. The joint is a key of `by_joint`,
        and both are empty where only the timing differs.
    sentence : str
        Such as "bar 2, count 3: left knee 25° straighter than in teacher.bvh, 0.1 s late".
    """

    index: int
    to_index: int
    dancer: str
    joint: str
    sentence: str


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Shown):
    """How our performance differs from theirs. Each array has a value for each of our rows, or NaN.

    Attributes
    ----------
    amount : ndarray
        The root mean square of `by_joint`, in `unit`.
    by_joint : dict of str to dict of str to ndarray
        For each of our dancers and main joints, how far it is from its counterpart, when their body has our
        build and facing and the pelvises coincide. For the pelvis it is the difference in height. Without
        main joints the keys are points or features, and without dancers the one dancer is "".
    unit : str
        "m" at our dancer's size, or "SD" (standard deviations) for features and images.
    lateness_s : ndarray
        How much later we reach a pose than the seconds around it predict; negative when early. A late start
        or a steadily slower tempo is no lateness.
    largest : list of Difference
        At most 50 separate moments after both have begun and before either has ended, the largest first.
    """

    ours: Excerpt
    theirs: Excerpt
    amount: Array
    by_joint: dict[str, dict[str, Array]]
    unit: str
    lateness_s: Array
    largest: list[Difference]

    def __repr__(self) -> str:
        return f"<Differences of {self.ours.take.name} from {self.theirs.take.name}: {len(self.largest)}>"

    def table(self) -> Table:
        """A row for each of the `largest`. As a file or a data frame it has further columns."""
        clock, their_clock = self.ours.take.clock, self.theirs.take.clock
        columns = ("rank", "frame", "index", "time_s", "to_frame", "to_index", "dancer", "joint")
        rows = [
            (
                rank,
                clock.frame_at(each.index),
                each.index,
                round(clock.time_at(each.index), 6),
                their_clock.frame_at(each.to_index),
                each.to_index,
                each.dancer,
                each.joint,
                round(float(self.amount[each.index]), 4),
                round(float(self.lateness_s[each.index]), 3) + 0.0,
                each.sentence,
            )
            for rank, each in enumerate(self.largest, 1)
        ]
        title = "Largest differences"
        in_full = Table(title, (*columns, f"amount_{self.unit.lower()}", "late_s", "sentence"), rows)
        shown = ("rank", "frame", "to_frame", "sentence")
        return Table(
            title, shown, [[row[name] for name in shown] for row in in_full.records()], as_data=in_full
        )


def find_differences(
    ours: Excerpt,
    theirs: Excerpt,
    pairs: Sequence[Pair],
    to_positions: Array,
    lateness: Array,
    dancing: tuple[Array, Array],
    beats: Beats | None,
) -> Differences:
    """`lateness` goes by our samples, `dancing` by ours and by theirs, and `to_positions` by our rows."""
    rows = _compared_rows(ours, theirs, to_positions)
    to_rows = to_positions[rows]
    contrasts: list[Contrast] = [BodyContrast(pair, rows, to_rows) for pair in pairs]
    contrasts = contrasts or [ChannelContrast(ours, theirs, rows, to_rows)]
    distances = np.hstack([each.distances() for each in contrasts])
    owners = [(each, joint) for each in contrasts for joint in range(len(each.joints))]
    seen = np.maximum(np.isfinite(distances).sum(axis=1), 1)
    amount = np.sqrt(np.nansum(distances**2, axis=1) / seen)
    late = ours.at_rows(lateness, rows)

    largest = []
    least = np.array([each.least for each, _ in owners])
    # How somebody stands while waiting to begin, or afterwards, is no part of the dance.
    under_way = ours.at_rows(_under_way(dancing[0]), rows) * theirs.at_rows(_under_way(dancing[1]), to_rows)
    for place, column in _largest(distances / least, late, under_way == 1, ours.take.clock.times_at(rows)):
        dancer = joint = ""
        clauses = []
        if column is not None:
            contrast, number = owners[column]
            dancer, (joint, words) = contrast.dancer, contrast.words(place, number)
            clauses.append(_compared(words, contrast, ours, theirs))
        if abs(late[place]) >= LEAST_LATE_S:
            clauses.append(f"{abs(late[place]):.1f} s {'late' if late[place] > 0 else 'early'}")
        row = int(rows[place])
        sentence = f"{_when(row, ours, beats)}: {', '.join(clauses)}"
        largest.append(Difference(row, round(float(to_rows[place])), dancer, joint, sentence))

    matched = np.flatnonzero(np.isfinite(to_positions))

    def by_row(values: Array) -> Array:
        spread = np.full(len(to_positions), np.nan, np.float32)
        if len(rows):
            spread[matched] = np.interp(matched, rows, values)
        return spread

    by_joint: dict[str, dict[str, Array]] = {each.dancer: {} for each in contrasts}
    for (contrast, number), values in zip(owners, distances.T, strict=True):
        by_joint[contrast.dancer][contrast.joints[number]] = by_row(values)
    return Differences(ours, theirs, by_row(amount), by_joint, contrasts[0].unit, by_row(late), largest)


def _compared_rows(ours: Excerpt, theirs: Excerpt, to_positions: Array) -> Array:
    """At most one row for each sample: those that have a counterpart, and are corrupted in neither take."""
    rows = np.unique(ours.performance.rows)
    rows = rows[np.isfinite(to_positions[rows]) & ours.performance.usable[rows]]
    neighbours = np.array([np.floor(to_positions[rows]), np.ceil(to_positions[rows])], np.intp)
    return np.asarray(rows[theirs.performance.usable[neighbours].all(axis=0)])


def _under_way(dancing: Array) -> Array:
    """1 from the first movement to the last, and 0 outside."""
    flags = np.zeros(len(dancing), np.float32)
    if len(moving := np.flatnonzero(dancing)):
        margin = round(SETTING_OFF_S * RATE)
        flags[moving[0] + margin : max(moving[-1] + 1 - margin, 0)] = 1
    return flags


def _largest(distances: Array, late: Array, may_name: Array, times: Array) -> list[tuple[int, int | None]]:
    """Places, each with the column that differs most, or None for timing alone. Distances count from 1."""
    if not len(times):
        return []
    distances = np.nan_to_num(distances)
    lasting = np.minimum(distances, smooth(distances, SMOOTHING_S * RATE))
    is_out_of_place = lasting.max(axis=1) >= 1
    of_pose = np.sqrt(np.mean(lasting**2, axis=1)) * is_out_of_place
    of_timing = LATE_WEIGHT * np.abs(late) * (np.abs(late) >= LATE_ALONE_S)
    scores = np.where(is_out_of_place, np.maximum(of_pose, of_timing), of_timing)
    places = _separate_peaks(scores, may_name, times)
    return [(place, int(lasting[place].argmax()) if is_out_of_place[place] else None) for place in places]


def _separate_peaks(scores: Array, may_name: Array, times: Array) -> list[int]:
    """The highest first. A peak claims its neighbourhood, and all the time until it has subsided."""
    from scipy.ndimage import maximum_filter1d

    peaks = np.flatnonzero(may_name & (scores > 0) & (scores == maximum_filter1d(scores, 3)))
    is_claimed = np.zeros(len(scores), bool)
    chosen: list[int] = []
    for peak in peaks[np.argsort(-scores[peaks], kind="stable")].tolist():
        if len(chosen) == MOST:
            break
        if is_claimed[peak]:
            continue
        low = np.flatnonzero(scores < SUBSIDED * scores[peak])
        start, stop = low[low < peak].max(initial=-1) + 1, low[low > peak].min(initial=len(scores))
        # What has not subsided since a higher peak is only that one's shoulder.
        if not any(start <= higher < stop for higher in chosen):
            chosen.append(peak)
            is_claimed[np.abs(times - times[peak]) < APART_S] = True
        is_claimed[start:stop] = True
    return chosen


def _when(row: int, ours: Excerpt, beats: Beats | None) -> str:
    if said := beats and said_at(beats, row):
        return f"bar {said[0]}, count {said[1]}"
    return format_time(ours.take.clock.time_at(row), 1)


def _compared(words: str, contrast: Contrast, ours: Excerpt, theirs: Excerpt) -> str:
    """Says whose joint it is, and against whom."""
    if len(ours.performance.everyone) > 1:
        words = f"{contrast.dancer}'s {words}"
    if ours.take.content_hash == theirs.take.content_hash:
        is_partner = contrast.dancer != contrast.to_dancer
        return f"{words} than {contrast.to_dancer}'s" if is_partner else f"{words} than in the other range"
    has_own_name = theirs.take.sources and theirs.take.name != ours.take.name
    return f"{words} than in {theirs.take.name if has_own_name else 'the other take'}"
