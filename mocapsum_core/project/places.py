"""Where a file's project is kept: beside it, in the user's data folder, or where it was moved to."""

from contextlib import suppress
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.encoding import SUFFIX
from mocapsum_core.project.generations import Generations, place_key
from mocapsum_core.util.files import is_writable, write_bytes
from mocapsum_core.util.folders import data_folder

MOVED_NOTE = "moved-to.txt"
PARTNER_NOTE = "partner-in.txt"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def project_beside(file: Path) -> Path:
    file = file.absolute()
    return file if is_project(file) else file.with_name(file.name + SUFFIX)


def project_path(first_file: Path) -> Path:
    """The project that bears a file's name, wherever it is kept now. It need not exist yet."""
    return places_of(first_file)[-1]


def places_of(first_file: Path) -> list[Path]:
    """Where that project has been kept, in order. The last is where it is kept now."""
    beside = project_beside(first_file)
    stand_in = stand_in_folder(beside.parent) / beside.name
    stands_in = stand_in.exists() or not (beside.exists() or is_writable(beside.parent))
    homes = [beside, stand_in] if stands_in else [beside]
    moves: list[Path] = []
    for place in homes[::-1]:
        while (moved := _read_note(_note(place))) and moved not in moves:
            moves.append(place := moved)
    return [*homes, *filter(Path.exists, moves)]


def stand_in_folder(folder: Path) -> Path:
    """Where the projects of a read-only folder go."""
    return data_folder() / "projects" / place_key(folder)


def note_move(origin: Path, project: Path) -> None:
    """Lead whoever looks for a project at `origin` to `project`."""
    _write_note(_note(origin), project)
    _note(project).unlink(missing_ok=True)


def note_partner(file: Path, project: Path) -> None:
    """Lead a dancer's file to the project of a group that is kept in another folder."""
    _write_note(_note(project_beside(file), PARTNER_NOTE), project)


def noted_group(file: Path) -> Path | None:
    return _read_note(_note(project_beside(file), PARTNER_NOTE))


def clear_notes_to(vacant: Path) -> None:
    """A take whose project once lay there must not be led to the next one that does."""
    onward = _read_note(_note(vacant))
    with suppress(OSError):
        for note in _note(vacant).parents[1].glob(f"*/{MOVED_NOTE}"):
            if _read_note(note) != vacant:
                continue
            if onward:
                _write_note(note, onward)
            else:
                note.unlink()


def _note(path: Path, name: str = MOVED_NOTE) -> Path:
    return Generations(path).folder / name


def _read_note(note: Path) -> Path | None:
    try:
        return Path(note.read_text(encoding="utf-8"))
    except OSError:
        return None


def _write_note(note: Path, project: Path) -> None:
    if _read_note(note) != project:
        with suppress(OSError, MocapError):
            note.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(note, str(project).encode())
