"""Streaming a text file of any length: header lines one by one, then the rest in blocks."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from mocapsum_core.errors import MocapError
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.text import open_text

MAX_LINE = 2**20
_BLOCK = 2**20
_CONTENT = re.compile(r'[^\s,;|"\x1a\x00]')


def is_blank(line: str) -> bool:
    """True also of the empty rows that a spreadsheet pads with delimiters."""
    return not _CONTENT.search(line)


def starts_with(line: str, start: str) -> bool:
    """Whatever the letter case and quotes."""
    return line.lstrip('" ')[: len(start)].lower() == start.lower()


class Lines:
    def __init__(self, path: Path, handle: TextIO, progress: Progress) -> None:
        self.path = path
        self.number = 0
        """Of the last line taken, counting from 1."""
        self.ends_mid_line = False
        self.encoding = handle.encoding.lower()
        self.warnings: list[str] = []
        self._handle = handle
        self._progress = progress
        self.size = max(os.fstat(handle.fileno()).st_size, 1)
        self._ahead: deque[str] = deque()
        self._reads_on = True

    def __iter__(self) -> Iterator[str]:
        """Takes lines, blank ones too."""
        while self._ahead or self._read_ahead():
            self.number += 1
            yield self._ahead.popleft()

    def take(self) -> str:
        """The next line that is not blank, or "" at the end."""
        return next((line for line in self if not is_blank(line)), "")

    def skip(self, count: int) -> None:
        for _ in range(count):
            self.take()

    def peek(self, count: int) -> list[str]:
        """Up to `count` lines that are not blank, from the next few megabytes, without taking them."""
        for _ in range(4):
            found = list(islice((line for line in self._ahead if not is_blank(line)), count))
            if len(found) == count or not self._read_ahead():
                break
        return found

    def blocks(self) -> Iterator[list[str]]:
        """Takes all the remaining lines, about a megabyte at a time."""
        while self._ahead or self._read_ahead():
            block = list(self._ahead)
            self._ahead.clear()
            yield block
            self.number += len(block)

    def keep_to_start(self) -> None:
        """End after the first block, as if the file did."""
        self._read_ahead()
        self._reads_on = False
        self.size = min(self.size, _BLOCK)

    def _read_ahead(self) -> bool:
        text = self._handle.read(_BLOCK) if self._reads_on else ""
        if not text:
            return False
        rest = self._handle.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise MocapError(f"{self.path.name} has a line longer than the limit of {MAX_LINE:,} characters.")
        text += rest
        self.ends_mid_line = not text.endswith("\n")
        if is_blank(text):  # a spreadsheet may save a million empty rows
            self.number += max(text.count("\n") - 1, 0)
            text = ""
        self._ahead.extend(text.removesuffix("\n").split("\n"))
        self.report()
        return True

    def report(self, bytes_read: int | None = None) -> None:
        done = self._handle.buffer.tell() if bytes_read is None else bytes_read
        self._progress(min(done / self.size, 1.0), f"Reading {self.path.name}")


def without_blanks(lines: list[str]) -> list[str]:
    return list(filter(_CONTENT.search, lines))


@contextmanager
def open_lines(path: Path, progress: Progress = silent, only_start: bool = False) -> Iterator[Lines]:
    with open_text(path) as handle:
        lines = Lines(path, handle, progress)
        if only_start:
            lines.keep_to_start()
        yield lines
