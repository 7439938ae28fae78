"""The takes that were opened lately."""

from collections.abc import Sequence
from pathlib import Path

from mocapsum_app import preferences

KEPT = 8


def recent_takes() -> list[list[Path]]:
    entries: list[str] = preferences.recall("recent", [])
    return [[Path(name) for name in entry.split("\n")] for entry in entries]


def note_opened(paths: Sequence[Path]) -> None:
    takes = [list(paths), *(take for take in recent_takes() if take[0] != paths[0])]
    preferences.remember("recent", ["\n".join(map(str, take)) for take in takes[:KEPT]])


def take_title(paths: Sequence[Path]) -> str:
    return f"{' + '.join(path.name for path in paths)}  —  {paths[0].parent.name}"
