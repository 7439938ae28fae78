"""Telling annotations and results, which lie beside takes under the same suffixes, from tables of motion."""

import re
from collections.abc import Sequence

from mocapsum_core.project.columns import MARK_POSITION
from mocapsum_core.readers.headings import plain
from mocapsum_core.util.cells import parse_number

_HEADING = re.compile(
    r"labels?|(start|stop|end|begin)(frame|index|s|time)?|note|lane|annotator|rank|onset|offset|duration"
)
_ELAN_TIME = re.compile(r".+ - (hh:mm:ss\.ms|ss\.msec|msec|pal.*|ntsc.*)")
_WIDEST_EXPORT = 18
"""ELAN without a header: a tier, a participant, three times in five forms, and a label."""
_SUBJECTS = {"take", "takes", "method", "annotator", "figure", "candidate", "confidence_from"}
"""What a row of mocapsum's results is about, where it is not about a moment of one take."""


def is_table_of_results(headings: Sequence[str], has_clock: bool) -> bool:
    """Whether mocapsum wrote it. People save such tables in the folder of their takes.

    It either gives each row's position in all three ways, as no capture does, or its rows are no moments.
    """
    return set(headings) >= set(MARK_POSITION) or not (has_clock or _SUBJECTS.isdisjoint(headings))


def names_annotations(headings: Sequence[str]) -> bool:
    return any(_HEADING.fullmatch(plain(heading)) for heading in headings)


def is_annotation_export(rows: list[list[str]]) -> bool:
    """From the first rows: ELAN's or BORIS's table, or a list of times as pandas saves it."""
    if not rows:
        return False
    first = [cell[:200].lower() for cell in rows[0]]
    is_boris = first[:1] == ["observation id"] or {"behavior", "status"} <= set(first)
    is_elan = any(map(_ELAN_TIME.fullmatch, first)) or all(map(_is_labelled_interval, rows))
    return is_boris or is_elan or first == ["", "0"]


def _is_labelled_interval(cells: list[str]) -> bool:
    """Text at one end, beside numbers among which are a start, an end, and the time between them."""
    if not 0 < len(cells) <= _WIDEST_EXPORT or None not in (parse_number(cells[0]), parse_number(cells[-1])):
        return False
    numbers = [number for number in map(parse_number, cells) if number is not None]
    forms = len(numbers) // 3
    return bool(forms) and abs(numbers[forms] - numbers[0] - numbers[2 * forms]) < 0.002
