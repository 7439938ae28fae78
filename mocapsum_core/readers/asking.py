"""What a dialog needs to ask for a `MissingOption`: the values on offer, and a look into the file."""

from pathlib import Path

from mocapsum_core.body.heading import UP_AXES
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MocapError
from mocapsum_core.readers.bare_tables import COLUMN_CHOICES
from mocapsum_core.readers.images import pictures_in
from mocapsum_core.readers.tables import table_delimiter
from mocapsum_core.text import open_text, split_line

_TEXT_SUFFIXES = (".bvh", ".amc", ".trc", ".csv", ".tsv", ".txt")
_PREVIEW_CHARACTERS = 2**16
_UNIT_TITLES = {
    "mm": "Millimetres",
    "cm": "Centimetres",
    "dm": "Decimetres",
    "m": "Metres",
    "in": "Inches",
    "ft": "Feet",
    "cmu": "CMU units (0.0564 m)",
}


def choices(option: str) -> dict[str, str]:
    """The usual values of a field of `LoadOptions`, each with a title.

    `rate` and `units` also take any number, and `skeleton` the path of an `.asf` file.
    """
    if option == "skeleton":
        return {name: each.title for name, each in marker_sets().items()}
    return {
        "rate": {rate: f"{rate} Hz" for rate in ("24", "25", "29.97", "30", "50", "60", "100", "120", "240")},
        "units": _UNIT_TITLES,
        "up": {str(axis): f"{axis} points up" for axis in UP_AXES},
        "columns": COLUMN_CHOICES,
    }[option]


def preview(path: Path, rows: int = 12, columns: int = 40) -> list[list[str]]:
    """The first cells of a text file, or the first names in a folder of pictures. Empty for anything else."""
    try:
        if path.is_dir():
            return [[picture.name] for picture in pictures_in(path)[:rows]]
        if path.suffix.lower() not in _TEXT_SUFFIXES or not path.is_file():
            return []
        with open_text(path, _PREVIEW_CHARACTERS) as handle:
            lines = [line for line in handle.read(_PREVIEW_CHARACTERS).split("\n") if line.strip()][:rows]
        delimiter = table_delimiter(lines)
        return [[cell[:80] for cell in split_line(line, delimiter)[:columns]] for line in lines]
    except (OSError, MocapError):
        return []
