"""What the user can do about where the project is saved."""

from pathlib import Path

from mocapsum_app.commands.base import Commands
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.encoding import SUFFIX


class Saving(Commands):
    def save_now(self) -> None:
        self.session.autosave.touch()
        self.session.autosave.flush()

    def save_elsewhere(self) -> None:
        assert self.session.take
        suggestion = Path.home() / self.session.take.file.path.name
        title = self.tr("Keep the project in another place")
        filters = self.tr("Projects (*{0})").format(SUFFIX)
        if path := asking.file_to_save(self.window, title, suggestion, filters):
            if path.suffix != SUFFIX:
                path = path.with_name(path.name + SUFFIX)
            self.session.autosave.move_to(path)
            text = self.tr("The project is now kept in {0}.")
            self.notices.said.emit(text.format(self.session.take.file.path))

    def failure_text(self) -> str:
        autosave = self.session.autosave
        if autosave.at_risk:
            fate = self.tr("Your work is still in this window, and saving is tried again every few seconds.")
        else:
            fate = self.tr("Your work is safe in your data folder, and comes back when you open this take.")
        return f"{autosave.failure} {fate}"

    def may_leave(self) -> bool:
        """Save, and if the work is then nowhere but in this window, ask what to do."""
        autosave = self.session.autosave
        autosave.flush()
        while autosave.at_risk:
            question = self.tr("{0}\n\nYour latest changes are not saved anywhere.").format(autosave.failure)
            answers = [self.tr("Save in another place…"), self.tr("Discard them")]
            answer = asking.choose(self.window, self.tr("Not saved"), question, answers)
            if answer != 0:
                return answer == 1
            try:
                self.save_elsewhere()
            except MocapError as error:
                self.notices.failed.emit(str(error))
            autosave.flush()
        return True
