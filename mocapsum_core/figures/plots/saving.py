"""A figure as a PDF, SVG or PNG file: the same bytes for the same figure."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.errors import MocapError
from mocapsum_core.util.outputs import Output

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

METADATA: dict[str, dict[str, str | None]] = {
    ".pdf": {"Creator": "mocapsum", "CreationDate": None},
    ".svg": {"Creator": "mocapsum", "Date": None},
    ".png": {"Software": "mocapsum"},
}
"""By suffix. Without a date, a figure that is made again is the same file."""
SUFFIXES = tuple(METADATA)


def figure_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise MocapError(f"Cannot write {path}: a figure's name ends in .pdf, .svg or .png.")
    return path.suffix.lower()


def check_figure_output(output: Output) -> None:
    """Raise where `save_figure` would. Call it before long work."""
    figure_suffix(output.path)
    output.check_folder()
    output.check()


def figure_bytes(figure: "PaperFigure", suffix: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=suffix.lstrip("."), metadata=METADATA[suffix])
    return content.getvalue()


def save_figure(figure: "PaperFigure", output: Output) -> list[str]:
    """Write the format that the suffix names. Returns the warnings."""
    from mocapsum_core.figures.fonts import missing_letters_warning
    from mocapsum_core.figures.shaping import clusters_of

    suffix = figure_suffix(output.path)
    output.write(figure_bytes(figure, suffix))
    lines = {line for text in figure.texts_shown() for line in text.get_text().splitlines()}
    missing = {cluster.text for line in lines for cluster in clusters_of(line, False) if cluster.missing}
    # An SVG is drawn with the fonts of whoever views it.
    if missing and suffix != ".svg":
        return [*figure.cautions, missing_letters_warning(missing)]
    return list(figure.cautions)
