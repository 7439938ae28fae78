"""Opening many takes of a study at once, for one model to be fitted on them all."""

from collections.abc import Sequence

from mocapsum_core.errors import MocapError
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.progress import Progress

MOST_BYTES = 2_000_000_000
"""Of motion: about five hours of two dancers."""


def open_together(
    study: Study, entries: Sequence[Entry], progress: Progress
) -> tuple[dict[str, OpenTake], Outcome]:
    """The takes by name, and an outcome whose problems are those that had to be left out."""
    opened: dict[str, OpenTake] = {}
    held_bytes = 0

    def read(entry: Entry, share: Progress) -> str:
        nonlocal held_bytes
        if held_bytes > MOST_BYTES:
            raise MocapError("It is left out: the takes before it are all that one fit can hold.")
        take = study.open(entry, share)
        take.project.refuse_if_blind()
        opened[entry.name] = take
        held_bytes += take.recording.positions.nbytes
        return ""

    outcome = for_each("One model", entries, read, progress)
    if not opened:
        raise MocapError(f"No take could be used. {next(iter(outcome.problems.values()))}")
    return opened, outcome
