"""A look into a file, to show beside the question that a `MissingOption` asks."""

from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.images import pictures_in
from mocapsum_core.util.text import open_text

_TEXT_SUFFIXES = (".bvh", ".amc", ".trc", ".csv", ".tsv", ".txt")
_CHARACTERS = 2**17


def preview(path: Path, lines: int = 20, width: int = 300) -> str:
    """The first lines of a text file, or the first names in a folder of pictures. Empty for anything else."""
    try:
        if path.is_dir():
            return "\n".join(picture.name for picture in pictures_in(path)[:lines])
        if path.suffix.lower() not in _TEXT_SUFFIXES or not path.is_file():
            return ""
        with open_text(path) as handle:
            return "\n".join(line[:width] for line in handle.read(_CHARACTERS).splitlines()[:lines])
    except (OSError, MocapError):
        return ""
