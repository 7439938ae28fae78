"""What the window remembers about its user, in an INI file in their data folder."""

import getpass
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from PySide6.QtCore import QSettings

from mocapsum_core.util.folders import data_folder

Stored = TypeVar("Stored")
MOST_RECENT_TAKES = 8


@cache
def _settings_in(folder: Path) -> QSettings:
    """Kept, since a QSettings writes its file when it is destroyed, and otherwise at an idle moment."""
    return QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)


def _settings() -> QSettings:
    return _settings_in(data_folder())


def flush() -> None:
    _settings().sync()


def recall(key: str, default: Stored) -> Stored:
    """The remembered value, as the type of `default`."""
    settings = _settings()
    return cast(Stored, settings.value(key, default, type(default))) if settings.contains(key) else default


def remember(key: str, value: object) -> None:
    _settings().setValue(key, value)


def forget(key: str) -> None:
    _settings().remove(key)


def annotator() -> str:
    try:
        login = getpass.getuser()
    except (KeyError, OSError):
        login = "me"
    return recall("annotator", login)


def recent_takes() -> list[list[Path]]:
    """The files of each, the latest first."""
    entries: list[str] = recall("recent", [])
    return [[Path(name) for name in entry.split("\n")] for entry in entries]


def note_opened(paths: Sequence[Path]) -> None:
    others = [take for take in recent_takes() if take[0] != paths[0]]
    takes = [paths, *others][:MOST_RECENT_TAKES]
    remember("recent", ["\n".join(map(str, take)) for take in takes])
