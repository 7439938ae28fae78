"""Summarizing and segmenting every take of a study."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.table_files import write_tables
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.keyframes.catalog import checked_settings
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.learning.applying import load_model
from mocapsum_core.learning.model import MarkingModel
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.study.batch_take import BatchPlan, Receipt, process_take, valid_receipt
from mocapsum_core.study.checksums import file_digest
from mocapsum_core.study.fitting import encoder_path
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.pages import index_output, index_page, index_tables, index_tables_output
from mocapsum_core.study.workers import Workers
from mocapsum_core.takes import StrPath
from mocapsum_core.util.methods import Value, passes_settings_to
from mocapsum_core.util.outputs import Force
from mocapsum_core.util.progress import Progress, silent


@passes_settings_to(summarize, KEY_FRAME_METHODS.values())
def run_batch(
    study: Study,
    out_dir: StrPath,
    takes: Iterable[str] = (),
    *,
    model: StrPath | None = None,
    in_place: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    method: str = "auto",
    patterns: int | None = None,
    level: str | None = None,
    force: Force = False,
    progress: Progress = silent,
    **settings: Value,
) -> Outcome:
    """Summarize and segment every take, passing over those that are up to date.

    Parameters
    ----------
    out_dir
        Gets a project, two tables and a storyboard for each take, and `index.html` with its figures as
        CSV. A project there that a person has edited is never replaced.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    model
        A saved model. One of patterns or segments is applied in place of discovery, and one of marks in place
        of the default key frames. If an auto-encoder was fitted with it, H-SMRS is run on that too.
    in_place
        Add the lanes to the takes' own projects instead.
    jobs
        How many takes to work on at once; by default one a core.
    scheduler
        The address of a Dask scheduler to run on.
    method, **settings
        As for `summarize`, such as `count` and `seed`.
    patterns, level
        As for `discover`.
    force
        Replace files other than a batch's own untouched tables and storyboards.

    Returns
    -------
    Outcome
        What was made of each take, or why it failed. Its `path` is that of `index.html`.
    """
    workers = Workers(jobs, scheduler)
    entries = study.select(takes)
    checked_settings(method, settings)
    pattern_settings: dict[str, Value] = {"patterns": patterns, "level": level, "seed": settings.get("seed")}
    PATTERN_METHODS["auto"].settings(pattern_settings)
    model_file = None if model is None else Path(model).absolute()
    loaded = load_model(model_file) if model_file else None
    gives_marks = isinstance(loaded, MarkingModel) and loaded.kind == "marks"
    if loaded and not gives_marks and (patterns or level):
        raise MocapError("A model has its own patterns and level, so neither can be set.")
    index = index_output(study, Path(os.path.abspath(out_dir)), force)  # noqa: PTH100 (keeps links)
    tables = index_tables_output(study, index.path.parent, force)
    plan = BatchPlan(
        out_dir=study.output_folder(out_dir),
        in_place=in_place,
        summaries=_summaries(method, settings, model_file, gives_marks),
        pattern_settings=pattern_settings,
        model=model_file,
        model_gives_marks=gives_marks,
        model_digest=file_digest(model_file) + file_digest(encoder_path(model_file)) if model_file else "",
        force=force,
    )

    # Of all the takes, so that a run over some does not drop the others from the page.
    up_to_date = {entry.name: receipt for entry in study.entries if (receipt := valid_receipt(plan, entry))}
    waiting = [entry for entry in entries if entry.name not in up_to_date]
    receipts, errors = workers.run(partial(process_take, plan), waiting, progress)
    outcome = Outcome("Batch", path=index.path)
    outcome.note_failures(errors)
    for entry in entries:
        if entry.name in up_to_date:
            outcome.results[entry.name] = "Up to date."
        elif entry.name in receipts:
            outcome.results[entry.name] = _sentence(receipts[entry.name])
    index.write(index_page(study, plan, up_to_date | receipts, outcome.problems).encode())
    write_tables(index_tables(study, up_to_date | receipts, outcome.problems), tables)
    study.refresh()
    return outcome


def _summaries(
    method: str, settings: dict[str, Value], model: Path | None, model_gives_marks: bool
) -> dict[str, dict[str, Value]]:
    """The settings of each key-frame method to run. A model's auto-encoder goes to one that uses it."""
    given: dict[str, Value] = {name: value for name, value in sorted(settings.items()) if value is not None}
    is_asked_for = method != "auto" or bool(given.keys() - {"seed"})
    summaries = {method: given} if is_asked_for or not model_gives_marks else {}
    if model and encoder_path(model).exists():
        uses_encoder = "encoder" in KEY_FRAME_METHODS[method].settings({})
        if not uses_encoder:
            method = "hsmrs"
            summaries[method] = {name: settings.get(name) for name in ("count", "seed")}
        summaries[method].setdefault("encoder", str(encoder_path(model)))
    return summaries


def _sentence(receipt: Receipt) -> str:
    patterns = f"{len(receipt.patterns)} pattern{'s' * (len(receipt.patterns) != 1)}"
    return " ".join([f"{receipt.key_frames} key frames, {patterns}.", *receipt.notes])
