"""Tables as LaTeX, ruled with booktabs, in which all text stays text."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from mocapsum_core.util.table import NARROWEST_TEXT, Cell, Table, cell_text
from mocapsum_core.util.text import one_line

ROOM = 76
"""The characters of small print across the text of LaTeX's article class, the narrowest in common use."""
MOST_LINES = 40
"""A longer table cannot float on one page, and runs over several."""
PREAMBLE = (
    "% Needs \\usepackage{array,booktabs,longtable}.\n"
    "% Text in other scripts than Latin needs a font that has them, as with fontspec in XeLaTeX or LuaLaTeX."
)
_SPELLINGS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After the end of a row, these would be read as its options.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    # pdfLaTeX knows these only as mathematics. A prime marks a mirrored pattern.
    "−": "$-$",
    "′": "$'$",
    "≈": r"$\approx$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "–": r"\textendash{}",
}
_ESCAPES = str.maketrans(_SPELLINGS)
_LIGATURE = re.compile(r"([-',])(?=\1)")


def escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", one_line(text).translate(_ESCAPES))


def as_latex(tables: Sequence[Table], remarks: Sequence[str] = ()) -> str:
    """A file for `\\input`. A wide table is cut into parts, and `remarks` become comments."""
    comments = [f"% {line}" for remark in remarks for line in textwrap.wrap(one_line(remark), 100)]
    blocks = ["\n".join([PREAMBLE, *comments]), *("\n".join(_table(table)) for table in tables)]
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> Iterator[str]:
    parts = table.parts(ROOM)
    floats = sum(map(_height, parts)) <= MOST_LINES
    caption = rf"\caption{{{escaped(table.title)}}}" if table.title else ""
    yield r"\begin{table}[htbp]\centering" if floats else r"\begingroup"
    yield r"\footnotesize\setlength{\tabcolsep}{3pt}"
    for place, part in enumerate(parts):
        if floats:
            yield r"\par\medskip" if place else caption + r"\smallskip"
            yield rf"\begin{{tabular}}{{{_alignment(part)}}}"
            yield from _heading(part)
        else:
            if place or not caption:
                yield r"\addtocounter{table}{-1}% longtable counts every part as a table"
            yield rf"\begin{{longtable}}{{{_alignment(part)}}}"
            if caption and not place:
                yield from (caption + r"\\", *_heading(part), r"\endfirsthead")
            yield from (*_heading(part), r"\endhead")
        yield from _rows(part)
        yield r"\bottomrule"
        yield r"\end{tabular}" if floats else r"\end{longtable}"
    if table.note:
        yield rf"\par\smallskip\noindent\parbox{{\linewidth}}{{{escaped(table.note)}}}\par"
    yield r"\end{table}" if floats else r"\endgroup"


def _height(table: Table) -> int:
    """In lines, with those of the heading."""
    widths = table.column_widths(ROOM)
    heights = (
        max(len(cell_text(cell)) // (width + 1) for cell, width in zip(row, widths, strict=True)) + 1
        for row in (table.columns, *table.rows)
    )
    return sum(heights) + 2


def _alignment(table: Table) -> str:
    columns = []
    for words, width in zip(table.word_columns(), table.column_widths(ROOM), strict=True):
        if words and width >= NARROWEST_TEXT:
            columns.append(rf">{{\raggedright\arraybackslash}}p{{{width / ROOM:.2f}\linewidth}}")
        else:
            columns.append("l" if words else "r")
    return "@{}" + "".join(columns) + "@{}"


def _heading(table: Table) -> list[str]:
    titles = []
    for title, words, width in zip(
        table.columns, table.word_columns(), table.column_widths(ROOM), strict=True
    ):
        lines = [escaped(line) for line in textwrap.wrap(title, width)]
        stacked = r"\\".join(lines)
        if len(lines) > 1:
            stacked = rf"\begin{{tabular}}[b]{{@{{}}{'l' if words else 'r'}@{{}}}}{stacked}\end{{tabular}}"
        titles.append(stacked)
    return [r"\toprule", " & ".join(titles) + r" \\", r"\midrule"]


def _rows(table: Table) -> Iterator[str]:
    for place, row in enumerate(table.rows):
        if place and (place in table.totals) != (place - 1 in table.totals):
            yield r"\midrule"
        # The braces keep a row that begins with a parenthesis from being read as a rule's option.
        yield "{}" + " & ".join(map(_cell, row)) + r" \\"


def _cell(cell: Cell) -> str:
    text = cell_text(cell)
    return escaped(text if isinstance(cell, str) else text.replace("-", "−"))
