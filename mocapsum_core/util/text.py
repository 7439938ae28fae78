"""Text files in whatever encoding people save them, and users' text made fit to show."""

import re
from pathlib import Path
from typing import TextIO

from mocapsum_core.errors import MocapError

MAX_WHOLE_BYTES = 64 * 2**20
_SAMPLE_BYTES = 2048
"""Enough for the names in a header. The rows of numbers beneath only blur the evidence."""
_HEADER_BYTES = 2**16
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030",
)  # fmt: skip


def encoding_of(content: bytes, examined: int = MAX_WHOLE_BYTES) -> str | None:
    """The one call that decides how bytes become text. None where they are not text."""
    import chardet

    return chardet.detect(content, max_bytes=examined, include_encodings=_ENCODINGS)["encoding"]


def open_text(path: Path, sample_bytes: int = _SAMPLE_BYTES) -> TextIO:
    """Open a file of any size for reading, in the encoding of its start, past any byte order mark."""
    try:
        with path.open("rb") as raw:
            head = raw.read(_HEADER_BYTES + sample_bytes + 1)
        # ASCII is alike in all encodings, so the sample is counted from where it ends.
        telling = _NOT_ASCII.search(head, 0, _HEADER_BYTES)
        encoding = encoding_of(head, (telling.start() if telling else 0) + sample_bytes)
        if encoding is None:
            raise MocapError(f"{path.name} is not a text file.")
        handle = path.open(encoding="utf-8" if encoding == "ascii" else encoding, errors="replace")
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    if handle.read(1) != "\ufeff":
        handle.seek(0)
    return handle


def read_text(path: Path) -> str:
    """A whole file, with every line ending as a line feed."""
    if path.is_file() and path.stat().st_size > MAX_WHOLE_BYTES:
        raise MocapError(f"{path.name} is larger than the limit of {MAX_WHOLE_BYTES // 2**20} MB.")
    with open_text(path, MAX_WHOLE_BYTES) as handle:
        return handle.read()


def printable(text: str) -> str:
    """`text` without the characters that XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
