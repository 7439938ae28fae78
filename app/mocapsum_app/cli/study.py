"""`mocapsum study`: a folder of takes, its annotators, and the table for the paper."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

import mocapsum_core as core
from mocapsum_app.cli.arguments import expand_wildcards
from mocapsum_app.cli.compare import comparison_options, given, tolerance_option
from mocapsum_app.cli.folder_options import (
    jobs_option,
    level_option,
    patterns_option,
    scheduler_option,
    study_argument,
    takes_option,
)
from mocapsum_app.cli.printing import (
    is_standard_output,
    json_option,
    list_problems,
    name_files,
    put_tables,
    show_outcome,
    show_paragraph,
    show_tables,
    table_option,
    table_output,
)
from mocapsum_app.cli.search import command as search_command
from mocapsum_app.cli.shared import PATH, force_option, parameter_options, progress_bar, warn
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.project.vocabulary import built_in_vocabularies, read_vocabulary
from mocapsum_core.study.folder import Study
from mocapsum_core.study.report import Report, check_report_output
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.table import Table

Result = TypeVar("Result")

report_option = click.option(
    "-o",
    "--output",
    "paths",
    type=PATH,
    multiple=True,
    help="A .csv, .xlsx, .tex or .html file, or a .pdf, .svg or .png figure; - prints CSV. Repeatable.",
)
annotator_option = click.option(
    "--annotator", metavar="NAME", help="Whose marking to learn; by default the consensus, or else anyone's."
)
learned_kind_option = click.option(
    "--kind", type=click.Choice(["marks", "segments"]), help="What to learn; by default what more takes have."
)
seed_option = click.option("--seed", type=int, default=0, help="Seeds every random choice.")


def _run(function: Callable[..., Result], *arguments: Any, **settings: Any) -> Result:
    with progress_bar() as progress:
        return function(*arguments, progress=progress, **settings)


def _report_outputs(
    command: str, study: Study, paths: tuple[Path, ...], force: bool, has_figure: bool = True
) -> list[Output]:
    outputs = [Output(path, command, [study.folder], study.input_files, force) for path in paths]
    for output in outputs:
        if not is_standard_output(output):
            check_report_output(output, has_figure)
    return outputs


def _show_report(report: Report, outputs: list[Output], as_json: bool) -> int:
    for output in outputs:
        if is_standard_output(output):
            put_tables(report.tables, output)
        else:
            name_files(report.save_to(output, warn))
    if as_json or not outputs:
        show_tables(report.tables, as_json)
    if not as_json and not any(map(is_standard_output, outputs)):
        show_paragraph(report.method)
    warn(*report.warnings)
    return list_problems(report.problems)


@click.group("study")
def command() -> None:
    """Work on a whole folder of takes."""


command.add_command(search_command)


@command.command()
@study_argument
@table_option
@json_option
def status(study: Study, output: Path | None, force: bool, as_json: bool) -> None:
    """List the takes with their states and tags."""
    put_tables([study.table()], table_output("study status", output, force, study), as_json)


@command.command()
@study_argument
@click.argument("files", nargs=-1, required=True, callback=expand_wildcards)
@click.option("--alike", is_flag=True, help="Also group all other files whose names differ in the same way.")
@click.option("--undo", is_flag=True, help="Make each file a take of its own again.")
def group(study: Study, files: tuple[str, ...], alike: bool, undo: bool) -> None:
    """Make the files of several dancers one take."""
    if undo:
        study.ungroup(files)
    else:
        click.echo("\n".join(" + ".join(names) for names in study.group(files, alike)))


@command.command()
@study_argument
@click.argument("tags", nargs=-1, metavar="NAME=VALUE...")
@takes_option
@click.option(
    "--from-names", metavar="TEMPLATE", help="Read tags from file names, as in '{dance}_{performer}_*'."
)
def tag(study: Study, tags: tuple[str, ...], takes: tuple[str, ...], from_names: str | None) -> None:
    """Tag takes; an empty value removes a tag."""
    if not (tags or from_names) or not all("=" in each for each in tags):
        raise MocapError("Give tags as in dance=Sirtos, or --from-names.")
    if from_names:
        study.tag_from_names(from_names, takes)
    if tags:
        study.tag(takes, dict(each.split("=", 1) for each in tags))
    show_tables([study.table()])


@command.command()
@study_argument
@click.argument("source", required=False)
def vocabulary(study: Study, source: str | None) -> None:
    """Show the folder's labels, or set them from a vocabulary file or a built-in dance."""
    if source:
        built_in = built_in_vocabularies()
        if source not in built_in and not Path(source).is_file():
            raise MocapError(f"There is no file {source}; the built-in dances are: {', '.join(built_in)}.")
        study.set_vocabulary(built_in.get(source) or read_vocabulary(Path(source)))
    labels = [(label.code, label.name, label.key) for label in study.record.vocabulary]
    show_tables([Table("", ("Code", "Name", "Key"), labels)])


@command.command()
@study_argument
@click.option("--annotator", required=True, help="Whose pack it is.")
@click.option("-o", "--output", "destination", type=PATH, required=True, help="A new folder.")
@click.option(
    "--blind/--no-blind", default=True, help="Hide computed lanes until they are done (the default)."
)
@takes_option
def pack(study: Study, **settings: Any) -> int:
    """Make an annotator's folder: takes, media and vocabulary, and no one else's lanes."""
    return show_outcome(_run(core.make_pack, study, **settings))


@command.command()
@study_argument
@click.argument("returned", nargs=-1, required=True, type=PATH, callback=expand_wildcards)
def collect(study: Study, returned: tuple[Path, ...]) -> int:
    """Bring back the marks of returned packs. Safe to repeat."""
    return max(show_outcome(_run(core.collect, study, each)) for each in returned)


@command.command()
@study_argument
@takes_option
@tolerance_option
@click.option(
    "--kind", type=click.Choice(["marks", "segments"]), default="marks", help="Which lanes to compare."
)
@report_option
@force_option
@json_option
def agreement(study: Study, paths: tuple[Path, ...], force: bool, as_json: bool, **settings: Any) -> int:
    """How well the annotators agree, on time and on label."""
    outputs = _report_outputs("study agreement", study, paths, force)
    return _show_report(_run(core.agreement, study, **settings), outputs, as_json)


@command.command()
@study_argument
@takes_option
@tolerance_option
@table_option
def consensus(
    study: Study, takes: tuple[str, ...], tolerance: float | None, output: Path | None, force: bool
) -> int:
    """Give each take a consensus lane, and list the disputes."""
    from mocapsum_core.study.consensus import dispute_table

    destination = table_output("study consensus", output, force, study)
    outcome = _run(core.build_consensus, study, takes, tolerance=tolerance)
    disputes = dispute_table(study, takes)
    if destination:
        put_tables([disputes], destination)
        warn(*outcome.warnings)
        return list_problems(outcome.problems)
    if disputes.rows:
        show_tables([disputes])
        click.echo()
    return show_outcome(outcome)


@command.command()
@study_argument
@click.option("--by", metavar="TAG", help="Group the takes by this tag.")
@click.option("--reference", metavar="NAME", help="Score against this annotator, or Consensus, alone.")
@takes_option
@tolerance_option
@comparison_options
@jobs_option
@scheduler_option
@report_option
@force_option
@json_option
def table(study: Study, paths: tuple[Path, ...], force: bool, as_json: bool, **settings: Any) -> int:
    """Methods against the experts, and the experts against each other, pooled over the takes."""
    outputs = _report_outputs("study table", study, paths, force)
    return _show_report(_run(core.study_table, study, **given(settings)), outputs, as_json)


@command.command()
@study_argument
@click.option("--out-dir", type=PATH, required=True, help="Where the files go.")
@click.option(
    "--format", default="csv", show_default=True, help="A format of `mocapsum export`, or its suffix."
)
@click.option("--suffix", help="Where the format has several.")
@click.option("--lane", "lanes", multiple=True, metavar="NAME", help="Only these lanes or annotators.")
@takes_option
@force_option
@jobs_option
@parameter_options(FORMATS.values())
def export(study: Study, **settings: Any) -> int:
    """Export every take."""
    settings = {name: value for name, value in settings.items() if value is not None}
    return show_outcome(_run(core.export_all, study, **settings))


@command.command()
@study_argument
@click.option("--from", "source", required=True, metavar="TAKE", help="The take that has the marks.")
@click.option("--lane", metavar="NAME", help="Its lane; without it, the first annotated one.")
@click.option("--mirrored", is_flag=True, help="Also find the marks with left and right exchanged.")
@takes_option
def propose(study: Study, **settings: Any) -> int:
    """Suggest one take's marks in all the others."""
    return show_outcome(_run(core.propose_marks, study, **settings))


@command.command()
@study_argument
@annotator_option
@learned_kind_option
@seed_option
@takes_option
@report_option
@force_option
@json_option
def learn(study: Study, paths: tuple[Path, ...], force: bool, as_json: bool, **settings: Any) -> int:
    """Learn from the annotated takes, and leave suggestions in the others."""
    outputs = _report_outputs("study learn", study, paths, force, has_figure=False)
    return _show_report(_run(core.learn_marking, study, **settings), outputs, as_json)


@command.command()
@study_argument
@click.option(
    "-o", "--output", "path", type=PATH, required=True, help="The model, for `classify` and `batch`."
)
@click.option(
    "--labelled", is_flag=True, help="Learn the annotators' marks or segments, in place of patterns."
)
@annotator_option
@learned_kind_option
@click.option(
    "--encoder/--no-encoder", default=None, help="Also fit one auto-encoder: the default without --labelled."
)
@seed_option
@force_option
@patterns_option
@level_option
@takes_option
def fit(study: Study, **settings: Any) -> int:
    """Fit one model on all the takes, and save it."""
    return show_outcome(_run(core.fit_model, study, **settings))
