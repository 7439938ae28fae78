"""Summarizing and segmenting every take of a study."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.patterns.model import load_model
from mocapsum_core.study.batch_take import Plan, file_digest, process_take, valid_receipt
from mocapsum_core.study.fitting import encoder_path
from mocapsum_core.study.folder import Study
from mocapsum_core.study.pages import index_output, index_page
from mocapsum_core.study.workers import Workers, WritingOutcome, as_sentences, files_in_the_way
from mocapsum_core.takes import StrPath
from mocapsum_core.util.methods import Value, find_method
from mocapsum_core.util.outputs import Force
from mocapsum_core.util.progress import Progress, silent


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
) -> WritingOutcome:
    """Write a project, two tables and a storyboard for each take, and `index.html`, into `out_dir`.

    Takes that are up to date are passed over, and a project that a person has edited is never replaced.
    With `in_place`, the lanes join the takes' own projects instead. `method` and `settings` are those of
    `summarize`, and `patterns` and `level` those of `discover`. `model` is applied in place of discovery;
    if an auto-encoder was fitted with it, the paper's method on that one is run too. A take fails where it
    would replace any file but a batch's own untouched table or storyboard, unless `force` is given.
    """
    workers, entries = Workers(jobs, scheduler), study.select(takes)
    find_method(KEY_FRAME_METHODS, method).settings(settings)
    pattern_settings: dict[str, Value] = {"patterns": patterns, "level": level, "seed": settings.get("seed")}
    PATTERN_METHODS["auto"].settings(pattern_settings)
    given: dict[str, Value] = {name: value for name, value in sorted(settings.items()) if value is not None}
    summaries = {method: given}
    model_file, digest = None if model is None else Path(model).absolute(), ""
    if model_file:
        load_model(model_file)
        if patterns or level:
            raise MocapError("A model has its own patterns and level, so neither can be set.")
        digest = file_digest(model_file) + file_digest(encoder := encoder_path(model_file))
        if encoder.exists():
            takes_encoder = "encoder" in KEY_FRAME_METHODS[method].settings({})
            shared = {name: settings.get(name) for name in ("count", "seed")}
            summaries.setdefault(method if takes_encoder else "hsmrs", shared).setdefault(
                "encoder", str(encoder)
            )
    index = index_output(study, Path(os.path.abspath(out_dir)), force)  # noqa: PTH100 (keeps links)
    folder = study.output_folder(out_dir)
    plan = Plan(folder, in_place, (*summaries.items(),), pattern_settings, model_file, digest, force)

    earlier = {entry.name: receipt for entry in entries if (receipt := valid_receipt(plan, entry))}
    waiting = [entry for entry in entries if entry.name not in earlier]
    receipts, errors = workers.attempt(partial(process_take, plan), waiting, progress)
    problems = as_sentences(errors)
    results = {
        entry.name: "Up to date."
        if entry.name in earlier
        else " ".join([f"{made.key_frames} key frames, {len(made.patterns)} patterns.", *made.notes])
        for entry in entries
        if (made := earlier.get(entry.name) or receipts.get(entry.name))
    }
    # A run over some takes must not drop the others from the page.
    others = (entry for entry in study.entries if entry.name not in results and entry.name not in problems)
    receipts |= earlier | {entry.name: made for entry in others if (made := valid_receipt(plan, entry))}
    index.write(index_page(study, plan, receipts, problems).encode())
    study.refresh()
    return WritingOutcome("Batch", results, problems, index.path, files_in_the_way(errors))
