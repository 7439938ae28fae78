"""The study file: what a folder remembers beyond the projects of its takes."""

from pathlib import Path

import msgspec
from msgspec import Struct

from mocapsum_core.errors import MocapError
from mocapsum_core.project.encoding import as_text
from mocapsum_core.project.generations import place_key
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.files import is_writable, make_folder, write_bytes
from mocapsum_core.util.folders import data_folder
from mocapsum_core.util.format_versions import check_optional_version

STUDY_FILE = "mocapsum-study.json"
FORMAT_VERSION = 1


class Record(Struct, kw_only=True):
    """A take's name is the path of its first file within the folder, with forward slashes."""

    format_version: int = FORMAT_VERSION
    annotator: str = ""
    """Set in a pack."""
    vocabulary: tuple[Label, ...] = ()
    retired_labels: list[str] = []
    """Codes that were taken out of the vocabulary, which a take's own copy must not bring back."""
    groups: list[list[str]] = []
    tags: dict[str, dict[str, str]] = {}
    signatures: dict[str, str] = {}
    """Of each tagged take's first file, by which its tags are found after it is renamed."""


def record_path(folder: Path) -> Path:
    """In the folder, or in the user's data folder where that cannot be written."""
    stand_in = data_folder() / "studies" / place_key(folder) / STUDY_FILE
    return stand_in if stand_in.exists() or not is_writable(folder) else folder / STUDY_FILE


def read_record(folder: Path) -> Record:
    path = next((each for each in (record_path(folder), folder / STUDY_FILE) if each.exists()), None)
    if path is None:
        return Record()
    try:
        text = path.read_text(encoding="utf-8-sig")
        check_optional_version(text, FORMAT_VERSION, path.name)
        return msgspec.json.decode(text, type=Record)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise MocapError(f"The study file {path} cannot be read: {error}.") from error


def write_json(path: Path, content: Struct) -> None:
    make_folder(path.parent)
    write_bytes(path, as_text(content))
