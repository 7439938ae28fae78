"""Annotations in, and everything out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.replacing import may_replace
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.lanes import add_lane
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import with_names
from mocapsum_core.util.outputs import InTheWay
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_app.dialogs.export import ExportChoice
    from mocapsum_core.exchange.importing import Imported


class Exchanging(Commands):
    def import_lanes(self) -> None:
        from mocapsum_core.exchange.importing import SUFFIXES

        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        filters = self.tr("Annotations ({0});;All files (*)").format(patterns)
        for path in asking.files_to_open(self.window, self.tr("Import annotations"), filters):
            self.import_file(path)

    def import_file(self, path: Path) -> None:
        take = self.recording
        project = self.session.project.snapshot()

        def work(progress: Progress) -> "Imported":
            return core.import_lanes(path, take, project, progress)

        def done(imported: "Imported") -> None:
            self._add(imported.lanes, self.tr("Import {0}").format(path.name), imported.label_names)
            self.notices.warn(*imported.warnings)

        self.session.jobs.start(self.tr("Importing {0}").format(path.name), work, done)

    def import_events(self) -> None:
        from mocapsum_core.exchange.transfer import events_lane

        if not self.recording.events:
            raise MocapError(self.tr("This take's file holds no events."))
        self._add([events_lane(self.recording)], self.tr("Import the events"), {})

    def export(self) -> None:
        from mocapsum_app.dialogs.export import ask_export

        if chosen := ask_export(self.window, self.session):
            self.write(chosen)

    def write(self, chosen: "ExportChoice") -> None:
        take = self.recording
        session = self.session
        assert session.take
        project = session.project.snapshot()
        inputs = [session.take.file.path]
        lanes = chosen.lanes(project)
        warnings: list[str] = []
        # The save dialog has asked about the named file, but not about the others that go with it.
        agreed = [chosen.path]

        def work(progress: Progress) -> list[Path]:
            warnings.clear()
            return core.export(
                take,
                lanes,
                chosen.path,
                project=project,
                inputs=inputs,
                progress=progress,
                force=agreed,
                warn=warnings.append,
                **chosen.keywords,
            )

        def done(written: list[Path]) -> None:
            if len(written) == 1:
                place = written[0]
                what = str(place)
            else:
                place = chosen.path.parent
                what = self.tr("{0} files to {1}").format(len(written), place)
            self.notices.exported.emit(self.tr("Exported {0}").format(what), place)
            self.notices.warn(*warnings)

        def failed(error: MocapError) -> None:
            if not isinstance(error, InTheWay):
                raise error
            if may_replace(self.window, error.paths):
                agreed.extend(error.paths)
                start()

        def start() -> None:
            title = self.tr("Exporting {0}").format(chosen.path.name)
            # It has its own copy of everything, so it can finish after another take has opened.
            session.jobs.start(title, work, done, failed=failed, for_take=False)

        start()

    def _add(self, lanes: Sequence[Lane], title: str, label_names: Mapping[str, str]) -> None:
        step = object()
        vocabulary = with_names(self.session.project.vocabulary, label_names)
        if vocabulary != self.session.project.vocabulary:
            self.session.edit(SetProject({"vocabulary": vocabulary}), title, step)
        for found in lanes:
            edit, lane = add_lane(self.session.project, found)
            self.session.edit(edit, title, step)
            self.selection.set_lane(lane)
        if self.session.project.is_blind:
            self.notices.warn(self.tr("Lanes that are not yours stay out of sight until blind mode ends."))
