"""The quick way through a large file whose rows are all regular: straight from its bytes to pandas."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mocapsum_core.readers.lines import MAX_LINE, Lines, is_blank
from mocapsum_core.readers.table_end import TableEnd
from mocapsum_core.util.cells import SPACES

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_CELLS = 2**21
_PIECE = 2**18


class NotPlain(ValueError):
    """The rows need to be read with care, a line at a time."""


class _WatchedBytes(io.BytesIO):
    """A file as pandas reads it, refusing what pandas would silently misread."""

    def __init__(self, pieces: Iterator[bytes], is_quoted: bool, decimal: str) -> None:
        super().__init__()
        self._pieces = pieces
        self._is_quoted = is_quoted
        # pandas ends a cell at a NUL, and knows nothing of points between thousands.
        self._refused = b"\0" + (b"" if is_quoted else b'"') + (b"." if decimal == "," else b"")
        self.ends_line = True
        self.line_ends = 0
        """Counted only where there are quotes, of which a stray one would join lines."""

    def read(self, size: int | None = -1) -> bytes:
        content = next(self._pieces, b"")
        if any(byte in content for byte in self._refused):
            raise NotPlain
        if content:
            self.ends_line = content.endswith(b"\n")
        if self._is_quoted:
            self.line_ends += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
        return content

    read1 = read


def plain_tables(
    lines: Lines,
    end: TableEnd,
    decimal: str,
    columns: Sequence[int],
    exact: Sequence[int],
    names: Collection[int],
) -> Iterator["pd.DataFrame"]:
    """The lines that are not taken yet, which stay so. Raises `ValueError` at anything irregular."""
    import pandas as pd

    delimiter = end.delimiter
    kinds: Any = dict.fromkeys(columns, np.float32) | dict.fromkeys(exact, float)
    kinds |= dict.fromkeys(names, "category")
    sample = "".join(lines.peek(20))
    is_quoted = '"' in sample
    with lines.path.open("rb") as raw:
        read = _utf8_reader(lines, raw)  # kept here, because a text reader closes its file when it is dropped
        source = _WatchedBytes(_up_to(end, read), is_quoted, decimal)
        count, is_last_whole = 0, True
        with pd.read_csv(
            source,
            sep=r"\s+" if delimiter == SPACES else delimiter,
            decimal=decimal,
            header=None,
            usecols=list(kinds),
            dtype=kinds,
            skipinitialspace=f'{delimiter} "' in sample,  # it slows pandas by a fifth
            chunksize=_CHUNK_CELLS // (max(kinds) + 1),
        ) as tables:
            for table in tables:
                lines.report(raw.tell())
                count += len(table)
                is_last_whole = not pd.isna(table.iloc[-1, -1])
                yield table
    if not (is_last_whole or source.ends_line):
        raise NotPlain
    if is_quoted and count != source.line_ends + (not source.ends_line):
        raise NotPlain


def _up_to(end: TableEnd, read: Callable[[], bytes]) -> Iterator[bytes]:
    """The pieces of a file, as far as its table goes."""
    piece = read()
    while piece:
        following = read()
        if len(following) < _PIECE:  # the last piece must be long enough for a whole footer
            piece, following = piece + following, b""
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
