"""What to export, in which format, and where."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from mocapsum_app import preferences
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import (
    STRETCH,
    boxed,
    choice,
    column,
    configured,
    label,
    offer,
    row,
    scrolling,
    set_tone,
)
from mocapsum_app.widgets.form import Offer, ParameterForm
from mocapsum_core.exchange.exporting import usual_format
from mocapsum_core.exchange.formats import FORMATS, Format
from mocapsum_core.project.model import Lane
from mocapsum_core.util.files import is_writable


@dataclass(frozen=True)
class ExportChoice:
    lane_ids: set[str]
    format: str
    options: dict[str, Any]
    path: Path


class ExportDialog(asking.Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        body = row(spacing=16)
        super().__init__(parent, "", body)
        self.setWindowTitle(self.tr("Export"))
        self._ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._ok.setText(self.tr("Export…"))
        assert session.recording
        self._take = session.recording
        self._lanes = [lane for lane in session.project.open_lanes() if lane.items]
        self._offered = {
            "dancer": Offer([dancer.name for dancer in self._take.body.dancers], unset=self.tr("all")),
            "media": Offer([*(Path(link.path).name for link in session.project.media), "none"]),
            "reference": Offer([lane.name for lane in self._lanes]),
        }
        current = session.selection.lane
        self.lanes = configured(QListWidget(), accessibleName=self.tr("Lanes"))
        for lane in self._lanes:
            item = QListWidgetItem(f"{lane.name} ({len(lane.standing())})", self.lanes)
            wanted = lane is current if current in self._lanes else not lane.hidden
            item.setCheckState(Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
        self.format = choice(self.tr("Format"))
        self.suffix = choice(self.tr("File type"))
        offer(self.format, [(f"{each.purpose.value}: {each.title}", each.name) for each in FORMATS.values()])
        self.format.setMaxVisibleItems(len(FORMATS))
        self.format.setCurrentIndex(max(self.format.findData(self._likely_format()), 0))
        self.help = label(tone="muted")
        self.form = ParameterForm(explained=True)
        body.addLayout(column(label(self.tr("Lanes"), "heading"), self.lanes), 2)
        right = column(
            label(self.tr("Format"), "heading"),
            self.format,
            self.suffix,
            self.help,
            scrolling(boxed(column(self.form, STRETCH))),
        )
        body.addLayout(right, 3)
        self.format.currentIndexChanged.connect(self._show_format)
        self.suffix.currentIndexChanged.connect(self._check)
        self.lanes.itemChanged.connect(self._check)
        self._show_format()
        self.resize(780, 600)

    @property
    def chosen_format(self) -> Format:
        return FORMATS[self.format.currentData()]

    @property
    def chosen_lanes(self) -> list[Lane]:
        checked = Qt.CheckState.Checked
        return [
            lane for place, lane in enumerate(self._lanes) if self.lanes.item(place).checkState() == checked
        ]

    def _likely_format(self) -> str:
        """The last one used. Footfalls are wanted as events, unless that was a table or the like."""
        last = preferences.recall("export_format", "")
        if last in FORMATS and FORMATS[last].holds == "annotations":
            return last
        return usual_format(".c3d", self.chosen_lanes) or last

    def _show_format(self) -> None:
        chosen = self.chosen_format
        offer(self.suffix, [(suffix, suffix) for suffix in chosen.suffixes])
        self.suffix.setVisible(len(chosen.suffixes) > 1)
        self.form.show_parameters(chosen.parameters, self._offered)
        self._check()

    def _check(self) -> None:
        problem = self.chosen_format.unavailable(self._take, self.suffix.currentData())
        if not self._lanes:
            problem = self.tr("There is nothing to export yet.")
        elif not self.chosen_lanes:
            problem = self.tr("Tick at least one lane.")
        self.help.setText(problem or self.chosen_format.help)
        set_tone(self.help, "warning" if problem else "muted")
        self._ok.setEnabled(not problem)


def suggested_path(session: Session, what: str, suffix: str) -> Path:
    """Beside the take and named after it, where its folder can be written to."""
    source = Path(session.project.take.paths[0])
    folder = source.parent if is_writable(source.parent) else Path.home()
    name = sanitize_filename(f"{source.stem} {what}")
    return folder / f"{name}{suffix}"


def ask_export(parent: QWidget, session: Session) -> ExportChoice | None:
    dialog = ExportDialog(parent, session)
    if not dialog.ask():
        return None
    chosen = dialog.chosen_format
    lanes = dialog.chosen_lanes
    suffix = dialog.suffix.currentData()
    options = dialog.form.values()
    preferences.remember("export_format", chosen.name)
    suggestion = suggested_path(session, lanes[0].name if len(lanes) == 1 else "lanes", suffix)
    path = asking.file_to_save(parent, chosen.title, suggestion, f"{chosen.title} (*{suffix})")
    return ExportChoice({lane.id for lane in lanes}, chosen.name, options, path) if path else None
