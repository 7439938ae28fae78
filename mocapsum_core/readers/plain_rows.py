"""The quick way through a large file whose rows are all regular: straight from its bytes to pandas."""

import io
import os
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mocapsum_core.readers.lines import MAX_LINE, Lines, is_blank
from mocapsum_core.readers.table_end import TableEnd
from mocapsum_core.util.cells import SPACES

if TYPE_CHECKING:
    import pandas as pd

_PIECE = 2**23
_FOOTER = 2**18
_MOST_THREADS = 4


class NotPlain(ValueError):
    """The rows need to be read with care, a line at a time."""


def plain_tables(
    lines: Lines,
    end: TableEnd,
    decimal: str,
    columns: Sequence[int],
    exact: Sequence[int],
    names: Collection[int],
) -> Iterator["pd.DataFrame"]:
    """The lines that are not taken yet, which stay so. Raises `ValueError` at anything irregular.

    pandas parses on several cores only a whole file of which every column is wanted, so the threads are ours.
    """
    kinds: dict[int, Any] = dict.fromkeys(columns, np.float32) | dict.fromkeys(exact, float)
    kinds |= dict.fromkeys(names, "category")
    parse = partial(_parse, delimiter=end.delimiter, decimal=decimal, kinds=kinds)
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with lines.path.open("rb") as raw, ThreadPoolExecutor(threads) as pool:
        read = _utf8_reader(lines, raw)  # kept here, because a text reader closes its file when it is dropped
        waiting: deque[Future[pd.DataFrame]] = deque()
        for piece in filter(None, _up_to(end, read)):
            waiting.append(pool.submit(parse, piece))
            if len(waiting) > threads:
                lines.report(raw.tell())
                yield waiting.popleft().result()
        yield from (table.result() for table in waiting)


def _parse(piece: bytes, delimiter: str, decimal: str, kinds: dict[int, Any]) -> "pd.DataFrame":
    """Some whole lines, refusing what pandas would silently misread."""
    import pandas as pd

    # pandas ends a cell at a NUL, and knows nothing of points between thousands.
    if b"\0" in piece or (decimal == "," and b"." in piece):
        raise NotPlain
    is_quoted = b'"' in piece
    table: pd.DataFrame = pd.read_csv(
        io.BytesIO(piece),
        sep=r"\s+" if delimiter == SPACES else delimiter,
        decimal=decimal,
        header=None,
        usecols=list(kinds),
        dtype=kinds,
        skipinitialspace=is_quoted and f'{delimiter} "'.encode() in piece,  # it slows pandas by a fifth
    )
    ends_line = piece.endswith(b"\n")
    if not ends_line and pd.isna(table.iloc[-1, -1]):
        raise NotPlain  # perhaps the file was cut short
    if is_quoted and len(table) != piece.count(b"\n") + (not ends_line):
        raise NotPlain  # a stray quote has joined lines
    return table


def _up_to(end: TableEnd, read: Callable[[], bytes]) -> Iterator[bytes]:
    """The pieces of a file, as far as its table goes."""
    piece = read()
    while piece:
        following = read()
        if len(following) < _PIECE:  # the last piece, which is searched line by line, holds any whole footer
            rest = piece + following
            cut = rest.rfind(b"\n", 0, max(len(rest) - _FOOTER, 0)) + 1
            piece, following = (rest[:cut], rest[cut:]) if cut and len(rest) > 2 * _FOOTER else (rest, b"")
        if following and not piece.endswith(b"\n"):
            raise NotPlain
        if not following or (end.has_title and _starts_a_line_with_a_letter(piece)):
            block = piece.decode().split("\n")
            stop = end.title_in(block)
            if stop is None and not following:
                stop = end.footer_in(block)
            if stop is not None:
                yield "".join(f"{line}\n" for line in block[:stop] if not is_blank(line)).encode()
                return
        yield piece
        piece = following


def _starts_a_line_with_a_letter(piece: bytes) -> bool:
    codes = np.frombuffer(piece, np.uint8)
    starts = np.append(0, np.flatnonzero(codes[:-2] == ord("\n")) + 1)
    starts += codes[starts] == ord('"')
    return bool((codes[starts] >= ord("A")).any())


def _utf8_reader(lines: Lines, raw: io.BufferedReader) -> Callable[[], bytes]:
    """What reads `raw` as UTF-8 in pieces of whole lines, from the first line that is not taken."""
    if not lines.encoding.startswith("utf-8"):
        text = io.TextIOWrapper(raw, lines.encoding, newline="")
        for _ in range(lines.number):
            text.readline(MAX_LINE)
        return lambda: (text.read(_PIECE) + text.readline(MAX_LINE)).encode()
    for _ in range(lines.number):
        raw.readline(MAX_LINE)
    start = raw.tell()
    following = (raw.readline(MAX_LINE).decode().rstrip("\r\n") for _ in range(2))
    if [line for line in following if not is_blank(line)][:1] != lines.peek(1):
        raise NotPlain  # other line endings
    raw.seek(start)
    return lambda: raw.read(_PIECE) + raw.readline(MAX_LINE)
