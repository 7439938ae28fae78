"""All key-frame methods on one take, at equal counts, with and without the auto-encoder."""

from dataclasses import replace
from typing import Any

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.evaluation.cautions import lane_cautions, own_output
from mocapsum_core.evaluation.matching import first_free_partners
from mocapsum_core.evaluation.paper_tables import paper_tables
from mocapsum_core.evaluation.pooling import Pool, pooled_coverage
from mocapsum_core.evaluation.table import Cell, Table
from mocapsum_core.evaluation.trials import (
    ComparisonSettings,
    Trial,
    Variant,
    marks_not_analysed,
    pick_keys,
    references_of,
    score_keys,
)
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent

STABLE_WITHIN_S = 0.1


def compare_methods(
    take: Recording,
    reference: Lane | None = None,
    *,
    damage: bool = False,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
    **settings: Any,
) -> list[Table]:
    """The paper's Tables 2 to 5 and Figure 10 for one take. Without a reference, only what needs no marks.

    `settings` are the fields of `ComparisonSettings`, such as `count` and `tolerance`. With `damage`, every method
    runs again on the take with simulated gaps, swaps and ghosts, for one more table.
    """
    contest = ComparisonSettings(**settings)
    references = references_of(take, [reference] if reference else [], corrections, contest.tolerance)
    first = portion(progress, 0, 0.5 if damage else 1)
    keys = pick_keys(take, references, contest, corrections, portion(first, 0, 0.8))
    trials = score_keys(take, take.name, references, keys, corrections, portion(first, 0.8, 1))
    tables = paper_tables({"": trials})
    count = len(next(iter(keys.values())))
    notes = [tables[0].note, f"Every method picked {count} key frames."]
    if len(references[0].marks):
        notes.append(f"The tolerance is {references[0].stretch.tolerance / take.rate:.2f} s.")
    if reference:
        notes += [*own_output(reference, {each.method for each in keys}), *lane_cautions(take, reference)]
        notes += marks_not_analysed(take, [reference], corrections)
    tables[0] = replace(tables[0], note=" ".join(notes))
    if damage:
        from mocapsum_core.cleaning.damage import damaged

        worse, again = damaged(take, contest.seed), replace(contest, count=count)
        shaken = pick_keys(worse, references, again, corrections, portion(progress, 0.5, 0.9))
        # Scored on the motion as it really was.
        later = score_keys(take, take.name, references, shaken, corrections, portion(progress, 0.9, 1))
        tables.append(_under_damage(trials, later, keys, shaken, round(STABLE_WITHIN_S * take.rate)))
    return tables


def _under_damage(
    before: list[Trial],
    after: list[Trial],
    keys: dict[Variant, Array],
    shaken: dict[Variant, Array],
    tolerance: int,
) -> Table:
    def row(*trials: Trial) -> list[Cell]:
        variant = trials[0].variant
        return [
            variant.title,
            variant.features,
            float((first_free_partners(keys[variant], shaken[variant], tolerance) >= 0).mean()),
            *(pooled_coverage([trial], "rebuild_error")[0] for trial in trials),
            *(Pool.of([trial]).figure(key)[0] for key in ("f1", "key_to_mark_s") for trial in trials),
        ]

    names = ("Rebuild error / even", "F1", "Shift (s)")
    return Table(
        "Under simulated damage",
        [
            "Method",
            "Features",
            "Stability",
            *(f"{name}: {take}" for name in names for take in ("clean", "damaged")),
        ],
        [row(*pair) for pair in zip(before, after, strict=True)],
        f"The same take with simulated gaps, swapped markers and ghosts. Stability is the share of the key "
        f"frames that stay within {STABLE_WITHIN_S} s.",
    ).without_empty_columns()
