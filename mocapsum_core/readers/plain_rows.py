"""The quick way through a large file whose rows are all regular: straight from its bytes to pandas."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mocapsum_core.readers.lines import MAX_LINE, Lines, is_blank
from mocapsum_core.util.cells import SPACES

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_CELLS = 2**21


class NotPlain(ValueError):
    """The rows need to be read with care, a line at a time."""


class _WatchedBytes(io.BytesIO):
    """A file as pandas reads it, refusing what pandas would silently misread."""

    def __init__(self, read: Callable[[int], bytes], is_quoted: bool, decimal: str) -> None:
        super().__init__()
        self._read = read
        self._is_quoted = is_quoted
        # pandas ends a cell at a NUL, and knows nothing of points between thousands.
        self._refused = b"\0" + (b"" if is_quoted else b'"') + (b"." if decimal == "," else b"")
        self.ends_line = True
        self.line_ends = 0
        """Counted only where there are quotes, of which a stray one would join lines."""

    def read(self, size: int | None = -1) -> bytes:
        content = self._read(-1 if size is None else size)
        if any(byte in content for byte in self._refused) or (len(content) > 2**17 and b"\n" not in content):
            raise NotPlain
        if content:
            self.ends_line = content.endswith(b"\n")
        if self._is_quoted:
            self.line_ends += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
        return content

    read1 = read


def plain_tables(
    lines: Lines,
    delimiter: str,
    decimal: str,
    columns: Sequence[int],
    exact: Sequence[int],
    names: Collection[int],
) -> Iterator["pd.DataFrame"]:
    """The lines that are not taken yet, which stay so. Raises `ValueError` at anything irregular."""
    import pandas as pd

    kinds: Any = dict.fromkeys(columns, np.float32) | dict.fromkeys(exact, float)
    kinds |= dict.fromkeys(names, "category")
    sample = "".join(lines.peek(20))
    is_quoted = '"' in sample
    with lines.path.open("rb") as raw:
        source = _WatchedBytes(_utf8_reader(lines, raw), is_quoted, decimal)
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


def _utf8_reader(lines: Lines, raw: io.BufferedReader) -> Callable[[int], bytes]:
    """What reads `raw` as UTF-8, from the first line that is not taken."""
    if not lines.encoding.startswith("utf-8"):
        text = io.TextIOWrapper(raw, lines.encoding, newline="")
        for _ in range(lines.number):
            text.readline(MAX_LINE)
        return lambda size: text.read(size).encode()
    for _ in range(lines.number):
        raw.readline(MAX_LINE)
    start = raw.tell()
    following = (raw.readline(MAX_LINE).decode().rstrip("\r\n") for _ in range(2))
    if [line for line in following if not is_blank(line)][:1] != lines.peek(1):
        raise NotPlain  # other line endings
    raw.seek(start)
    return raw.read
