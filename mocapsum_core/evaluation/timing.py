"""How close key frames come to marks in time, as sums that can be pooled over takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.evaluation.matching import first_free_partners, nearest_distances
from mocapsum_core.evaluation.stretch import SHIFTS, Stretch
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, silent

MARKS, KEYS, HITS, KEY_SUM, KEY_SQUARES, MARK_SUM, KEYS_MEASURED, MARKS_MEASURED, KEY_MIN, KEY_MAX = range(10)
"""The columns of a tally. All but the last two add up over takes.

Distances are in seconds, and are measured only where there are both marks and key frames.
"""
MOMENTS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Timing:
    """The tallies of the key frames, of as many evenly spaced, and of their average circular shift."""

    found: Array
    even: Array
    chance: Array
    shifted_hits: Array
    """The matches of each shift, from the smallest; the first is no shift."""

    def metrics(self) -> dict[str, Array]:
        """For each metric: its value, the evenly spaced one, and chance."""
        return timing_metrics(np.stack([self.found, self.even, self.chance]))


def score_timing(
    marks: Array, keys: Array, even_keys: Array, stretch: Stretch, progress: Progress = silent
) -> Timing:
    """All are sorted rows inside the stretch."""
    shifts = stretch.shifts()
    at_once = max(1, MOMENTS_AT_ONCE // (len(marks) + len(keys) + 1))
    parts = blocks(len(shifts), progress, "Finding chance levels", at_once)
    shifted = np.concatenate(
        [_tallies(marks, stretch.shifted(keys, shifts[part]), stretch) for part in parts]
    )
    even = _tallies(marks, even_keys[None], stretch)[0]
    return Timing(shifted[0], even, shifted.mean(0), shifted[:, HITS])


def with_matches_of(whole: Timing, parts: Sequence[Timing]) -> Timing:
    """`whole`, where a mark matches only a key frame of its own part. All are over one stretch."""
    shifted_hits = np.sum([part.shifted_hits for part in parts], axis=0)
    found, chance = whole.found.copy(), whole.chance.copy()
    found[HITS], chance[HITS] = shifted_hits[0], shifted_hits.mean()
    return Timing(found, whole.even, chance, shifted_hits)


def pool(timings: Sequence[Timing], takes: Sequence[str]) -> Timing:
    """Several timings as one, in which every mark counts alike. `takes` names the take of each."""

    def added(tallies: list[Array]) -> Array:
        stacked = np.array(tallies)
        total: Array = stacked.sum(0)
        total[KEY_MIN], total[KEY_MAX] = stacked[:, KEY_MIN].min(), stacked[:, KEY_MAX].max()
        return total

    # Takes are shifted independently, but the references of one take together: they are not new evidence.
    random = np.random.default_rng(0)
    draws = {take: np.concatenate([[0], random.random(SHIFTS - 1)]) for take in takes}
    hits = [
        timing.shifted_hits[(draws[take] * len(timing.shifted_hits)).astype(int)]
        for timing, take in zip(timings, takes, strict=True)
    ]
    return Timing(
        added([timing.found for timing in timings]),
        added([timing.even for timing in timings]),
        added([timing.chance for timing in timings]),
        timings[0].shifted_hits if len(timings) == 1 else np.sum(hits, 0),
    )


def timing_metrics(tally: Array) -> dict[str, Array]:
    """Every metric of a tally, or of (..., columns) tallies; NaN where one does not exist."""
    marks, keys, hits = tally[..., MARKS], tally[..., KEYS], tally[..., HITS]
    measured = tally[..., KEYS_MEASURED]
    scored = np.where(marks > 0, 1.0, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = tally[..., KEY_SUM] / measured
        return {
            "f1": scored * 2 * hits / (marks + keys),
            "recall": hits / marks,
            "precision": scored * hits / keys,
            "mark_to_key_s": tally[..., MARK_SUM] / tally[..., MARKS_MEASURED],
            "key_to_mark_s": mean,
            "key_to_mark_sd_s": np.sqrt(np.maximum(tally[..., KEY_SQUARES] / measured - mean**2, 0)),
            "key_to_mark_min_s": np.where(np.isnan(mean), np.nan, tally[..., KEY_MIN]),
            "key_to_mark_max_s": np.where(np.isnan(mean), np.nan, tally[..., KEY_MAX]),
        }


def shift_p(timing: Timing) -> tuple[float, float, float]:
    """The share of shifts that match as many marks as the key frames, the even frames and a shift do."""
    if not timing.found[MARKS]:
        return np.nan, np.nan, np.nan
    hits = timing.shifted_hits
    found = np.mean(hits >= timing.found[HITS])
    even = np.mean(hits >= timing.even[HITS])
    chance = np.mean(hits >= hits[:, None])
    return float(found), float(even), float(chance)


def _tallies(marks: Array, key_sets: Array, stretch: Stretch) -> Array:
    """(sets, columns) for (sets, keys) sorted rows."""
    sets, count = key_sets.shape
    tallies = np.zeros((sets, KEY_MAX + 1))
    tallies[:, MARKS] = len(marks)
    tallies[:, KEYS] = count
    tallies[:, KEY_MIN] = np.inf
    if not count or not len(marks):
        return tallies
    # Laid end to end, far apart, all the sets are one matching problem.
    offsets = np.arange(sets)[:, None] * (2 * stretch.length + stretch.tolerance + 1)
    all_marks, all_keys = (marks + offsets).ravel(), (key_sets + offsets).ravel()
    partners = first_free_partners(all_marks, all_keys, stretch.tolerance).reshape(sets, -1)
    from_keys = nearest_distances(all_keys, all_marks).reshape(sets, -1) / stretch.rate
    tallies[:, HITS] = (partners >= 0).sum(1)
    tallies[:, KEY_SUM] = from_keys.sum(1)
    tallies[:, KEY_SQUARES] = (from_keys**2).sum(1)
    tallies[:, KEY_MIN], tallies[:, KEY_MAX] = from_keys.min(1), from_keys.max(1)
    tallies[:, MARK_SUM] = nearest_distances(all_marks, all_keys).reshape(sets, -1).sum(1) / stretch.rate
    tallies[:, KEYS_MEASURED] = count
    tallies[:, MARKS_MEASURED] = len(marks)
    return tallies
