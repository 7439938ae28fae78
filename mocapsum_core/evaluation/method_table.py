"""All key-frame methods on one take, at equal counts, with and without the auto-encoder."""

from collections.abc import Sequence
from dataclasses import replace

from mocapsum_core.cleaning.damage import damaged
from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.evaluation.cautions import estimated_lengths, lane_cautions, own_output
from mocapsum_core.evaluation.matching import first_free_partners
from mocapsum_core.evaluation.own_selectors import Methods
from mocapsum_core.evaluation.paper_tables import paper_tables
from mocapsum_core.evaluation.pooling import Pool, pooled_coverage
from mocapsum_core.evaluation.trials import ComparisonSettings, Trial, references_of, run_trials
from mocapsum_core.keyframes.catalog import FEATURES
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.table import Cell, Table, Tables

STABLE_WITHIN_S = 0.1


def compare_methods(
    take: Recording,
    reference: Lane | None = None,
    *,
    methods: Methods = (),
    features: Sequence[str] = FEATURES.choices,
    count: int | None = None,
    keys_per_mark: float = 1.0,
    tolerance: float | None = None,
    as_published: bool = False,
    seed: int = 0,
    damage: bool = False,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Tables:
    """Run every key-frame method at one count, and lay out the paper's Tables 2 to 5 and Figure 10.

    Parameters
    ----------
    take : Recording
    reference : Lane, optional
        The marks to score against. Without them, only the tables that need no marks are made.
    methods : list, optional
        Only these methods: names as in `summarize`, and functions of your own, alone or as
        ``(title, function)``. ``function(take, count)`` returns `count` different rows of the take. If it
        has parameters named ``usable`` and ``seed``, it gets a flag for each row that is sound and in the
        analysed range, and the seed.
    features : sequence of {"sae", "pca", "raw"}
        Each of the paper's methods runs on each of these.
    count : int, optional
        How many key frames every method picks. Without it, `keys_per_mark` for each mark, or two a second
        where there are no marks.
    keys_per_mark : float
    tolerance : float, optional
        How many seconds apart a match may be, as in `compare`.
    as_published : bool
        Run the paper's methods without mocapsum's additions.
    seed : int
        Seeds every random choice.
    damage : bool
        Run every method again on the take with simulated gaps, swaps and ghosts, for one more table.
    corrections : Corrections, optional
        A project's corrections to the cleaning of the take, and its analysed range.
    progress : callable, optional
        Called with the share done and the stage.

    Returns
    -------
    list of Table
        The note of the first has the count, the tolerance and any warnings.
    """
    settings = ComparisonSettings(methods, features, count, keys_per_mark, tolerance, as_published, seed)
    references, unscored = references_of(take, [reference] if reference else [], corrections, tolerance)
    share = 0.5 if damage else 1
    trials = run_trials(take, take.name, references, settings, corrections, portion(progress, 0, share))
    tables = paper_tables({"": trials})
    notes = [tables[0].note, f"Every method picked {len(trials[0].keys)} key frames."]
    if len(references[0].marks):
        notes.append(f"The tolerance is {references[0].stretch.tolerance_s:.2f} s.")
    if reference:
        notes += own_output(reference, {trial.variant.method for trial in trials})
        notes += lane_cautions(take, reference)
    tables[0] = replace(tables[0], note=" ".join([*notes, *unscored, *estimated_lengths(take)]))
    if damage:
        rest = portion(progress, share, 1)
        again = run_trials(take, take.name, references, settings, corrections, rest, damaged(take, seed))
        tables.append(_under_damage(trials, again))
    return Tables(tables)


def _under_damage(before: list[Trial], after: list[Trial]) -> Table:
    def row(clean: Trial, shaken: Trial) -> list[Cell]:
        partners = first_free_partners(clean.keys, shaken.keys, round(STABLE_WITHIN_S * clean.rate))
        cells: list[Cell] = [clean.variant.title, clean.variant.features, float((partners >= 0).mean())]
        cells += [pooled_coverage([trial], "rebuild_error").value for trial in (clean, shaken)]
        for key in ("f1", "key_to_mark_s"):
            cells += [Pool.of([trial]).metric(key)[0] for trial in (clean, shaken)]
        return cells

    names = ("Rebuild error / even", "F1", "Shift (s)")
    columns = [f"{name}: {take}" for name in names for take in ("clean", "damaged")]
    return Table(
        "Under simulated damage",
        ["Method", "Features", "Stability", *columns],
        [row(*pair) for pair in zip(before, after, strict=True)],
        f"The same take with simulated gaps, swapped markers and ghosts. Stability is the share of the key "
        f"frames that stay within {STABLE_WITHIN_S} s.",
        "Damage",
    ).without_empty_columns()
