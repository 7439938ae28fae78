"""The index of a batch, as a page and as tables."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mocapsum_core.exchange.page import Link, Notice, Section, render_page
from mocapsum_core.recording import format_time
from mocapsum_core.study.batch_take import KEY_FRAMES, PATTERNS, BatchPlan, Receipt, batch_output
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.scanning import OUTPUT_MARK
from mocapsum_core.util.outputs import Force, Output
from mocapsum_core.util.table import Cell, Table

INDEX = "index.html"
INDEX_FILES = ("index.csv", "index-patterns.csv")
"""What `index_tables` are written to."""


def index_output(study: Study, out_dir: Path, force: Force) -> Output:
    """Raises if another page is in the way."""
    output = batch_output(out_dir, out_dir / INDEX, study.input_files, force)
    # Results of 0.1.0 have no digests. There, the index is known by its own words.
    with suppress(OSError):
        is_results_folder = (out_dir / OUTPUT_MARK).is_dir()
        if is_results_folder and re.search(rb"\d+ takes analysed, \d+ failed", output.path.read_bytes()):
            output.adopt([output.path])
    output.check()
    return output


def index_tables_output(study: Study, out_dir: Path, force: Force) -> Output:
    """Raises if other tables are in the way."""
    output = batch_output(out_dir, out_dir / INDEX_FILES[0], study.input_files, force)
    output.check(out_dir / name for name in INDEX_FILES)
    return output


def index_page(
    study: Study, plan: BatchPlan, receipts: Mapping[str, Receipt], problems: Mapping[str, str]
) -> str:
    entries = [entry for entry in study.entries if entry.name in receipts]
    tags = study.tag_names
    rows = [_take_row(entry, plan, receipts[entry.name], tags) for entry in entries]
    takes = Table(
        "",
        ["Take", *tags, "Length", "Storyboard", "Key frames", "Patterns"],
        rows,
        "A take's name leads to its project, which opens in mocapsum.",
    )
    remarks = [(entry.name, note) for entry in entries for note in receipts[entry.name].notes]
    # Only under one model does a pattern mean the same in every take.
    has_shared_patterns = plan.model and not plan.model_gives_marks and rows
    sections = [
        Section("Failed", [Notice(f"{name}: {why}") for name, why in problems.items()]),
        Section("Takes", [takes] if rows else []),
        Section("Patterns of the model", [_pattern_table(receipts)] if has_shared_patterns else []),
        Section("Remarks", [Table("", ("Take", "Remark"), remarks)] if remarks else []),
    ]
    return render_page(study.folder.name, sections, f"{len(rows)} takes analysed, {len(problems)} failed")


def _take_row(entry: Entry, plan: BatchPlan, receipt: Receipt, tags: Sequence[str]) -> list[Cell]:
    def link(text: object, ending: str) -> Link | None:
        files = [file for file in receipt.files if file.endswith(ending)]
        return Link(str(text), PurePosixPath(files[0])) if files else None

    project = plan.project_of(entry)
    lies_with_results = project.is_relative_to(plan.out_dir)
    pages = sum(file.endswith(".png") for file in receipt.files)
    return [
        Link(entry.name, project.relative_to(plan.out_dir)) if lies_with_results else entry.name,
        *(entry.tags.get(tag, "") for tag in tags),
        format_time(receipt.seconds, 0),
        link(f"{pages} pages" if pages > 1 else "picture", ".png"),
        link(receipt.key_frames, KEY_FRAMES),
        link(len(receipt.patterns), PATTERNS),
    ]


def _pattern_table(receipts: Mapping[str, Receipt]) -> Table:
    labels = sorted({label for made in receipts.values() for label in made.patterns})
    rows: list[list[Cell]] = [
        [name, *(made.patterns.get(label) for label in labels)] for name, made in sorted(receipts.items())
    ]
    return Table("", ["Take", *labels], rows, "Seconds of each pattern.")


def index_tables(study: Study, receipts: Mapping[str, Receipt], problems: Mapping[str, str]) -> list[Table]:
    """What the index shows, as data: a row for each take, and one for each pattern of each take."""
    tags = study.tag_names
    takes: list[list[Cell]] = []
    for entry in study.entries:
        names = [entry.name, *(entry.tags.get(tag) for tag in tags)]
        if made := receipts.get(entry.name):
            takes.append(
                [*names, made.seconds, made.key_frames, len(made.patterns), " ".join(made.notes), None]
            )
        elif entry.name in problems:
            takes.append([*names, None, None, None, None, problems[entry.name]])
    patterns = [(name, *each) for name, made in sorted(receipts.items()) for each in made.patterns.items()]
    return [
        Table("Takes", ["Take", *tags, "Length (s)", "Key frames", "Patterns", "Remarks", "Problem"], takes),
        Table("Patterns", ["Take", "Pattern", "Total (s)"], patterns),
    ]
