"""The folder of takes that is open, if one is, and the takes selected in it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mocapsum_core.takes import OpenTake

if TYPE_CHECKING:
    from mocapsum_core.study.entry import Entry
    from mocapsum_core.study.folder import Study


class OpenFolder(QObject):
    changed = Signal()
    """Its takes, their tags or their states."""
    moment_wanted = Signal(object)
    """A `Moment` whose take the user wants to see."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.study: Study | None = None
        self.chosen: list[str] = []
        """The names of the selected takes."""

    @property
    def is_blind(self) -> bool:
        return self.study is not None and any(entry.state.blind for entry in self.study.entries)

    @property
    def scope(self) -> list[str]:
        """The takes to work on; empty for all. One selected take is only where the cursor happens to be."""
        return self.chosen if len(self.chosen) > 1 else []

    @property
    def most_doubtful(self) -> "Entry | None":
        """The take whose review would teach a model of the user's marking most."""
        return self.study.most_doubtful if self.study and not self.is_blind else None

    def entry_of(self, take: OpenTake | None) -> "Entry | None":
        return self.study.entry_of(take.file.path) if self.study and take else None
