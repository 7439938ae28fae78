"""What to export, in which format, and where."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from mocapsum_app import preferences
from mocapsum_app.dialogs.export_formats import FormatList
from mocapsum_app.dialogs.export_preview import PreviewPane
from mocapsum_app.dialogs.export_scope import ExportScope
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import STRETCH, boxed, choice, column, label, offer, row, scrolling
from mocapsum_app.widgets.form import Offer, ParameterForm
from mocapsum_core.body.names import dancer_title
from mocapsum_core.exchange.exporting import usual_format
from mocapsum_core.exchange.formats import FORMATS, Format
from mocapsum_core.exchange.previews import Preview, preview
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Rows
from mocapsum_core.util.progress import Progress

PREVIEW_JOB = "export preview"
PAUSE_MS = 120
"""A preview waits this long for the next key or click."""
SIZE = QSize(1240, 680)
SETTINGS_WIDTH = 330


@dataclass(frozen=True)
class ExportChoice:
    lane_ids: set[str]
    format: str
    options: dict[str, Any]
    path: Path
    rows: Rows | None = None
    selected: Lane | None = None
    """Only the selected items of a lane, which stand in its place."""

    def lanes(self, project: Project) -> list[Lane]:
        chosen = [lane for lane in project.lanes if lane.id in self.lane_ids]
        return [self.selected if self.selected and self.selected.id == lane.id else lane for lane in chosen]

    @property
    def keywords(self) -> dict[str, Any]:
        """For `export`, and for its preview."""
        start, stop = self.rows or (None, None)
        return {"format": self.format, "start": start, "stop": stop, **self.options}


@dataclass(frozen=True)
class ExportPreset:
    """What the dialog opens with, for a command that knows what is wanted."""

    format: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    rows: Rows | None = None


class ExportDialog(asking.Dialog):
    def __init__(self, parent: QWidget, session: Session, preset: ExportPreset | None = None) -> None:
        body = row(spacing=16)
        super().__init__(parent, "", body)
        self.setWindowTitle(self.tr("Export"))
        self._ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._ok.setText(self.tr("Export…"))
        assert session.recording
        self._session = session
        self._take = session.recording
        self._preset = preset or ExportPreset()
        self._pause = QTimer(self, interval=PAUSE_MS, singleShot=True)

        self.formats = FormatList(self._take)
        self.title = label(tone="heading")
        self.help = label(tone="muted")
        self.suffix = choice(self.tr("File type"))
        self.scope = ExportScope(session, self._preset.rows)
        self._options_heading = label(self.tr("Options"), "heading")
        self.form = ParameterForm(explained=True)
        self.preview = PreviewPane()
        parts = (self.title, self.help, self.suffix, self.scope, self._options_heading, self.form, STRETCH)
        stack = column(*parts)
        stack.setContentsMargins(0, 0, 6, 0)  # clear of the scroll bar
        settings = scrolling(boxed(stack))
        settings.setFixedWidth(SETTINGS_WIDTH)
        body.addWidget(self.formats)
        body.addWidget(settings)
        body.addWidget(self.preview, 1)

        self.formats.choose(self._preset.format or self._likely_format())
        self.formats.currentItemChanged.connect(self._show_format)
        for changed in (self.suffix.currentIndexChanged, self.scope.changed, self.form.changed):
            changed.connect(self._check)
        self._pause.timeout.connect(self._make_preview)
        self._show_format()
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.95))

    @property
    def chosen_format(self) -> Format:
        return self.formats.chosen

    def choice(self) -> ExportChoice:
        """With a suggestion as its path."""
        lanes = self.scope.ticked
        rows = self.scope.rows
        if self.chosen_format.needs_lanes:
            words = [lanes[0].name if len(lanes) == 1 else "lanes"]
        elif self.chosen_format.name == "film":
            words = ["clip"]
        else:
            words = [self.chosen_format.name]
        if rows:
            words.append("{}-{}".format(*map(self._take.clock.frame_at, (rows[0], rows[1] - 1))))
        source = Path(self._session.project.take.paths[0])
        path = asking.suggested_path(source, " ".join(words), self.suffix.currentData())
        lane_ids = {lane.id for lane in lanes}
        return ExportChoice(
            lane_ids, self.chosen_format.name, self.form.values(), path, rows, self.scope.selected
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._check()

    def hideEvent(self, event: QHideEvent) -> None:
        self._drop_preview()
        super().hideEvent(event)

    def _likely_format(self) -> str:
        """The last one used. Footfalls are wanted as events, unless that was a table or the like."""
        last = preferences.recall("export_format", "")
        if last in FORMATS and FORMATS[last].holds == "annotations":
            return last
        return usual_format(".c3d", self.scope.ticked) or (last if last in FORMATS else "csv")

    def _offered(self) -> dict[str, Offer]:
        """The choices of the options that name something of this take."""
        lanes = self.scope.all_lanes
        media = Offer([*(Path(link.path).name for link in self._session.project.media), "none"])
        figures = dict.fromkeys(segment.label for lane in lanes for segment in lane.segments if segment.label)
        return {
            "dancer": Offer(
                [dancer.name for dancer in self._take.body.dancers],
                unset=self.tr("all"),
                title_of=dancer_title,
            ),
            "media": media,
            "music": media,
            "reference": Offer([lane.name for lane in lanes]),
            "figure": Offer(list(figures), unset=self.tr("no")),
            "segment": Offer(unset=self.tr("no")),
            "beside": Offer(["video", "other"], unset=self.tr("nothing")),
        }

    def _show_format(self) -> None:
        chosen = self.chosen_format
        self.title.setText(chosen.title)
        self.help.setText(chosen.help)
        # A file type that can hold the take comes first.
        suffixes = sorted(chosen.suffixes, key=lambda suffix: bool(chosen.unavailable(self._take, suffix)))
        offer(self.suffix, [(suffix, suffix) for suffix in suffixes])
        self.suffix.setVisible(len(suffixes) > 1)
        self.scope.show_lanes_as_needed(chosen.needs_lanes)
        self._options_heading.setVisible(bool(chosen.parameters))
        values = self._preset.options if chosen.name == self._preset.format else {}
        self.form.show_parameters(chosen.parameters, self._offered(), values)
        self._check()

    def _problem(self) -> str:
        if reason := self.chosen_format.unavailable(self._take, self.suffix.currentData()):
            return reason
        if self.scope.ticked or not self.chosen_format.needs_lanes:
            return ""
        if self.scope.all_lanes:
            return self.tr("Tick at least one lane.")
        return self.tr("This format is made from marks or segments, and there are none yet.")

    def _check(self) -> None:
        self._drop_preview()
        problem = self._problem()
        self._ok.setEnabled(not problem)
        if problem:
            self.preview.say(problem, "warning")
        elif self.isVisible():
            self.preview.wait()
            self._pause.start()

    def _drop_preview(self) -> None:
        self._pause.stop()
        self._session.jobs.cancel(PREVIEW_JOB)

    def _make_preview(self) -> None:
        take = self._take
        project = self._session.project.snapshot()
        chosen = self.choice()

        def work(progress: Progress) -> Preview:
            lanes = chosen.lanes(project)
            name = chosen.path.name
            return preview(take, lanes, name, project=project, progress=progress, **chosen.keywords)

        job = self._session.jobs.start(
            self.tr("Preview"),
            work,
            self._show_preview,
            key=PREVIEW_JOB,
            failed=lambda error: self.preview.say(str(error), "warning"),
            quiet=True,
            for_dialog=True,
        )
        self.preview.follow(job)

    def _show_preview(self, made: Preview) -> None:
        if made.refusal:
            self.preview.say(made.refusal, "warning")
            self._ok.setEnabled(False)
        else:
            self.preview.present(made)


def ask_export(parent: QWidget, session: Session, preset: ExportPreset | None = None) -> ExportChoice | None:
    dialog = ExportDialog(parent, session, preset)
    if not dialog.ask():
        return None
    chosen = dialog.choice()
    preferences.remember("export_format", chosen.format)
    title = FORMATS[chosen.format].title
    path = asking.file_to_save(parent, title, chosen.path, f"{title} (*{chosen.path.suffix})")
    return replace(chosen, path=path) if path else None
