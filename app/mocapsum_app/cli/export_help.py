"""The help of `mocapsum export`, with its formats and their many options sorted by what they are for."""

from collections import Counter

import click

from mocapsum_core.exchange.formats import FORMATS, Format, Purpose, formats_by_purpose

OWN_OPTIONS = ("names", "mark_files", "poses", "frames", "output", "force", "format")
NAMES_WIDTH = 26
"""An option that is longer has its help on the next line."""


class ExportCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        records = {str(each.name): each.get_help_record(ctx) for each in options}
        left = {name: record for name, record in records.items() if record}

        def section(title: str, rows: list[tuple[str, str]]) -> None:
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=NAMES_WIDTH)

        section("What to write, and where", [left.pop(name) for name in OWN_OPTIONS])
        for purpose, formats in formats_by_purpose().items():
            section(f"Formats {_lowered(purpose)}", [_format_record(each) for each in formats])
        for purpose in Purpose:
            names = [name for name in left if _purpose_of(name) is purpose]
            rows = [_option_record(name, *left.pop(name)) for name in names]
            section(f"Options of the formats {_lowered(purpose)}", rows)
        section("Reading the take, and help", list(left.values()))


def _lowered(purpose: Purpose) -> str:
    return purpose.value[0].lower() + purpose.value[1:]


def _format_record(format: Format) -> tuple[str, str]:
    return format.name, f"{' '.join(format.suffixes)}: {format.help}"


def _option_record(name: str, flags: str, help: str) -> tuple[str, str]:
    return flags, f"{help} [{', '.join(each.name for each in _formats_with(name))}]"


def _formats_with(option: str) -> list[Format]:
    return [each for each in FORMATS.values() if any(option == known.name for known in each.parameters)]


def _purpose_of(option: str) -> Purpose | None:
    """That of most of the formats that have the option."""
    purposes = Counter(each.purpose for each in _formats_with(option))
    return max(purposes, key=purposes.__getitem__, default=None)
