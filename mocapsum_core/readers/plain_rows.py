"""The quick way through a large file whose rows are all plain: straight from its bytes to pandas."""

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
    """A file as pandas reads it, refusing what pandas would silently misread: a NUL or a stray quote."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        super().__init__()
        self._read = read
        self.ends_line = True

    def read(self, size: int | None = -1) -> bytes:
        content = self._read(-1 if size is None else size)
        if b"\0" in content or b'"' in content or (len(content) > 2**17 and b"\n" not in content):
            raise NotPlain
        if content:
            self.ends_line = content.endswith(b"\n")
        return content

    read1 = read


def plain_tables(
    lines: Lines, delimiter: str, columns: Sequence[int], exact: Sequence[int], names: Collection[int]
) -> Iterator["pd.DataFrame"]:
    """The lines that are not taken yet, which stay so. Raises `ValueError` at anything irregular."""
    import pandas as pd

    if names and not lines.is_utf8:
        raise NotPlain
    kinds: Any = dict.fromkeys(columns, np.float32) | dict.fromkeys(exact, float)
    kinds |= dict.fromkeys(names, "category")
    with lines.path.open("rb") as raw:
        for _ in range(lines.number):
            raw.readline(MAX_LINE)
        start = raw.tell()
        following = (raw.readline(MAX_LINE).decode().rstrip("\r\n") for _ in range(2))
        if [line for line in following if not is_blank(line)][:1] != lines.peek(1):
            raise NotPlain  # another encoding, or other line endings
        raw.seek(start)
        source = _WatchedBytes(raw.read)
        is_last_whole = True
        with pd.read_csv(
            source,
            sep=r"\s+" if delimiter == SPACES else delimiter,
            header=None,
            usecols=list(kinds),
            dtype=kinds,
            chunksize=_CHUNK_CELLS // (max(kinds) + 1),
        ) as tables:
            for table in tables:
                lines.report(raw.tell())
                is_last_whole = not pd.isna(table.iloc[-1, -1])
                yield table
        if not (is_last_whole or source.ends_line):
            raise NotPlain
