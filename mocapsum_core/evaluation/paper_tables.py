"""Trials laid out as the summarization paper's Tables 2 to 5 and Figure 10, with what those leave out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocapsum_core.evaluation.metrics import number
from mocapsum_core.evaluation.pooling import Numbers, Pool, interval, pooled_coverage
from mocapsum_core.evaluation.timing import KEYS, MARKS, shift_p, timing_metrics
from mocapsum_core.evaluation.trials import WITH_SAE, WITHOUT_SAE, Trial, Variant
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Cell, Table

SHIFT = "key_to_mark_s"
FIGURE_10 = "Average shift by method and features (as Figure 10)"


@dataclass(frozen=True)
class VariantTrials:
    """One variant in one group of takes."""

    group: str
    variant: Variant
    trials: list[Trial]

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.trials)

    @property
    def heading(self) -> tuple[str, str, str]:
        return self.group, self.variant.title, self.variant.features


def paper_tables(groups: Mapping[str, Sequence[Trial]], group_title: str = "Group") -> list[Table]:
    """The tables for each named group of trials. Those that need marks are left out where there are none."""
    entries = [entry for group, trials in groups.items() for entry in _by_variant(group, trials)]
    heading = (group_title, "Method", "Features")
    marked = [entry for entry in entries if entry.pool.timing.found[MARKS]]
    tables = [
        _matching(heading, marked),
        _side_by_side(
            "Marks found",
            "Recall is the share of the marks that were found, and precision the share of the key frames "
            "that found one. The distance is from each mark to its nearest key frame.",
            {"Recall": "recall", "Precision": "precision", "Mark to key (s)": "mark_to_key_s"},
            heading,
            marked,
        ),
        _coverage(heading, entries),
        _shifts(heading, marked),
        _improvement(heading, groups),
        _side_by_side(
            "Smallest and largest shift, in seconds (as Table 5)",
            "The best and the worst key frame.",
            {"Smallest": "key_to_mark_min_s", "Largest": "key_to_mark_max_s"},
            heading,
            marked,
            "Extremes (Table 5)",
        ),
        _figure_10(heading, marked),
    ]
    # One take has no intervals, and one nameless group needs no column.
    return [table.without_empty_columns() for table in tables if table.rows]


def _by_variant(group: str, trials: Sequence[Trial]) -> list[VariantTrials]:
    by_variant: dict[Variant, list[Trial]] = {}
    for trial in trials:
        by_variant.setdefault(trial.variant, []).append(trial)
    entries = [VariantTrials(group, variant, own) for variant, own in by_variant.items()]
    return sorted(entries, key=lambda entry: not entry.variant.method)


def full_columns(name: str) -> tuple[str, ...]:
    """The titles for an `Estimate`."""
    return _columns(name, "95% from", "95% to", "even", "chance")


def _columns(name: str, *parts: str) -> tuple[str, ...]:
    return name, *(f"{name}: {part}" for part in parts)


def _matching(heading: Sequence[str], entries: Sequence[VariantTrials]) -> Table:
    def row(entry: VariantTrials) -> list[Cell]:
        pool = entry.pool
        found = pool.timing.found
        counts = (len(pool.by_take), int(found[MARKS]), int(found[KEYS]))
        left_out = sum(trial.left_out for trial in entry.trials)
        return [*entry.heading, *counts, *pool.in_full("f1"), shift_p(pool.timing)[0], left_out]

    return Table(
        "Agreement with the marks",
        [*heading, "Takes", "Marks", "Key frames", *full_columns("F1"), "Luck (p)", "Left out"],
        [row(entry) for entry in entries],
        "Read this first. Each mark is matched at most once, within the tolerance. “Even” is as many "
        "evenly spaced frames, and “chance” the same key frames slid round by a random time; Luck is how "
        "often that does as well. Only the key frames within the marked stretch are scored and counted; "
        "“left out” are those beyond it.",
        "Agreement",
    )


def _side_by_side(
    title: str,
    note: str,
    metrics: Mapping[str, str],
    heading: Sequence[str],
    entries: Sequence[VariantTrials],
    short_title: str = "",
) -> Table:
    """Each of `metrics`, by title, with its evenly spaced and its chance level."""
    columns = [column for name in metrics for column in _columns(name, "even", "chance")]
    rows = [
        [*entry.heading, *(value for key in metrics.values() for value in entry.pool.metric(key))]
        for entry in entries
    ]
    return Table(title, [*heading, *columns], rows, note, short_title)


def _coverage(heading: Sequence[str], entries: Sequence[VariantTrials]) -> Table:
    def row(entry: VariantTrials) -> list[Cell]:
        sound = pooled_coverage(entry.trials, "correlation")
        every = pooled_coverage(entry.trials, "correlation_with_corrupted")
        error = pooled_coverage(entry.trials, "rebuild_error")
        errors = error.value, error.low, error.high, error.chance
        return [*entry.heading, *sound, every.value, every.chance, *errors]

    return Table(
        "Best correlation with a key frame (as Table 2)",
        [
            *heading,
            *full_columns("Without corrupted"),
            *_columns("With corrupted", "chance"),
            *_columns("Rebuild error / even", "95% from", "95% to", "chance"),
        ],
        [row(entry) for entry in entries if entry.variant.method],
        "The mean over frames, without and with the corrupted ones; higher is better. The rebuild error "
        "is the mean distance of a joint from its real place, over that for evenly spaced frames: "
        "under 1, the key poses describe the motion better than evenly spaced ones.",
        "Correlation (Table 2)",
    )


def _with_and_without(
    entries: Sequence[VariantTrials],
) -> Iterator[tuple[VariantTrials, Pool | None, Pool | None]]:
    """For each method of each group, its pools with and without the auto-encoder."""
    methods: dict[tuple[str, str], dict[str, VariantTrials]] = {}
    for entry in entries:
        by_features = methods.setdefault((entry.group, entry.variant.title), {})
        by_features[entry.variant.features or WITHOUT_SAE] = entry
    for by_features in methods.values():
        pools = {features: entry.pool for features, entry in by_features.items()}
        either = by_features.get(WITH_SAE) or by_features.get(WITHOUT_SAE)
        if either:
            yield either, pools.get(WITH_SAE), pools.get(WITHOUT_SAE)


def _shifts(heading: Sequence[str], entries: Sequence[VariantTrials]) -> Table:
    def row(entry: VariantTrials, *pools: Pool | None) -> list[Cell]:
        means = [pool.metric(SHIFT)[0] if pool else None for pool in pools]
        spreads = [pool.metric("key_to_mark_sd_s")[0] if pool else None for pool in pools]
        _, even, chance = entry.pool.metric(SHIFT)
        return [entry.group, entry.variant.title, *means, *spreads, even, chance]

    return Table(
        "Average shift from the marks, in seconds (as Table 3)",
        [*heading[:2], "With SAE", "Without SAE", "SD with SAE", "SD without SAE", "Even", "Chance"],
        [row(*each) for each in _with_and_without(entries)],
        "From each key frame to its nearest mark. SAE is the auto-encoder. Never read this alone: random "
        "frames score a quarter of the gap between marks, and frames heaped on one mark score nearly 0.",
        "Shift (Table 3)",
    )


def _improvement(heading: Sequence[str], groups: Mapping[str, Sequence[Trial]]) -> Table:
    def percent(tallies: Array) -> Array:
        shifts = timing_metrics(tallies)[SHIFT]
        with np.errstate(invalid="ignore", divide="ignore"):
            return 100 * (1 - shifts[..., 0] / shifts[..., 1])

    def cells(using: Pool, without: Pool) -> Numbers:
        paired = np.stack([using.by_take, without.by_take], 1)
        shifts = without.metric(SHIFT)[0], using.metric(SHIFT)[0]
        improvement = number(percent(paired.sum(0))), *interval(paired, percent, -np.inf, 100)
        return *shifts, *improvement, without.metric("f1")[0], using.metric("f1")[0]

    rows: list[list[Cell]] = []
    for group, trials in groups.items():
        marked = [trial for trial in trials if trial.timing.found[MARKS]]
        for dancers in sorted({trial.dancers for trial in marked}):
            entries = _by_variant(group, [trial for trial in marked if trial.dancers == dancers])
            for entry, using, without in _with_and_without(entries):
                if using and without:
                    rows.append([group, entry.variant.title, dancers or None, *cells(using, without)])
    return Table(
        "Improvement from the auto-encoder (as Table 4)",
        [
            *heading[:2],
            *("Dancers", "Shift without SAE (s)", "Shift with SAE (s)"),
            *_columns("Improvement (%)", "95% from", "95% to"),
            *("F1 without SAE", "F1 with SAE"),
        ],
        rows,
        "The share of the average shift that the auto-encoder takes away; below 0, it made things worse.",
        "Auto-encoder (Table 4)",
    )


def _figure_10(heading: Sequence[str], entries: Sequence[VariantTrials]) -> Table:
    def row(entry: VariantTrials) -> list[Cell]:
        shift = entry.pool.in_full(SHIFT)
        rates = {trial.rate for trial in entry.trials}
        frames = shift.value * rates.pop() if len(rates) == 1 and shift.value is not None else None
        return [*entry.heading, *shift, frames]

    return Table(
        FIGURE_10,
        [*heading, *full_columns("Shift (s)"), "Shift (frames)"],
        [row(entry) for entry in entries],
        "From each key frame to its nearest mark; lower is better.",
        "Figure 10",
    )
