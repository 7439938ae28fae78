"""Text files in whatever encoding people save them, and users' text made fit to show."""

import re
from pathlib import Path
from typing import TextIO

from mocapsum_core.errors import MocapError

MAX_WHOLE_BYTES = 64 * 2**20
_SAMPLE_BYTES = 2**17
_BLANK_NUMBERS = bytes.maketrans(b"0123456789+-.,;\t\r\n", b" " * 18)
"""Rows of numbers are alike in every encoding, and would outweigh the few names above them."""
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030",
)  # fmt: skip


def encoding_of(content: bytes) -> str | None:
    """The one call that decides how bytes become text. None where they are not text."""
    import chardet

    words = content.translate(_BLANK_NUMBERS)
    return chardet.detect(words, max_bytes=MAX_WHOLE_BYTES, include_encodings=_ENCODINGS)["encoding"]


def open_text(path: Path, sample_bytes: int = _SAMPLE_BYTES) -> TextIO:
    """Open a file of any size for reading, in the encoding of its start."""
    try:
        with path.open("rb") as raw:
            start = raw.read(sample_bytes) + raw.readline(_SAMPLE_BYTES)  # not to end inside a character
        encoding = encoding_of(start)
        if encoding is None:
            raise MocapError(f"{path.name} is not a text file.")
        return path.open(encoding="utf-8" if encoding == "ascii" else encoding, errors="replace")
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error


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
