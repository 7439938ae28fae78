"""What goes into an export: which lanes, and the whole take, the range or the selection."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QRadioButton, QWidget

from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import column, configured, label
from mocapsum_core.exchange.limits import lane_of_selection, rows_of_selection
from mocapsum_core.project.model import Lane
from mocapsum_core.recording import Rows, format_time

LANES_IN_SIGHT = 5
SPACING = 2


class ExportScope(QWidget):
    changed = Signal()

    def __init__(self, session: Session, preset: Rows | None = None) -> None:
        """With `preset`, those rows are offered in place of the range, and are chosen."""
        super().__init__()
        assert session.recording
        self._take = session.recording
        self._range = preset or session.playback.range
        self._selected = session.selection.items
        self._current = session.selection.lane
        self.all_lanes = [lane for lane in session.project.open_lanes() if lane.items]

        self.whole = QRadioButton(self.tr("The whole take"))
        self.range = QRadioButton(self._range_text())
        self.range.setEnabled(self._range is not None)
        self.selection = QRadioButton(self._selection_text())
        self.selection.setEnabled(bool(self._selected))
        (self.range if preset else self.whole).setChecked(True)
        self.heading = label(self.tr("Lanes"), "heading")
        self.lanes = self._lane_list()
        how_much = label(self.tr("How much"), "heading")
        self.setLayout(column(how_much, self.whole, self.range, self.selection, self.heading, self.lanes))

        self.selection.toggled.connect(self._tick_selected_lane)
        for button in (self.whole, self.range, self.selection):
            button.toggled.connect(self.changed)
        self.lanes.itemChanged.connect(self.changed)

    @property
    def rows(self) -> Rows | None:
        if self.selection.isChecked():
            return rows_of_selection(self._take, self._selected)
        return self._range if self.range.isChecked() else None

    @property
    def ticked(self) -> list[Lane]:
        checked = Qt.CheckState.Checked
        return [lane for at, lane in enumerate(self.all_lanes) if self.lanes.item(at).checkState() == checked]

    @property
    def selected(self) -> Lane | None:
        """The current lane with only its selected items, if the selection is what is wanted."""
        if self._current is None or not self.selection.isChecked():
            return None
        return lane_of_selection(self._current, self._selected)

    def show_lanes_as_needed(self, are_needed: bool) -> None:
        self.heading.setText(self.tr("Lanes") if are_needed else self.tr("Lanes (optional)"))
        for part in (self.heading, self.lanes):
            part.setVisible(bool(self.all_lanes))

    def _lane_list(self) -> QListWidget:
        listed = configured(QListWidget(), accessibleName=self.tr("Lanes"), spacing=SPACING)
        listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for lane in self.all_lanes:
            item = QListWidgetItem(f"{shown_name(lane)} ({len(lane.standing())})", listed)
            wanted = lane is self._current if self._current in self.all_lanes else not lane.hidden
            item.setCheckState(Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
        listed.ensurePolished()
        # Half a row shows that there are more.
        in_sight = min(len(self.all_lanes), LANES_IN_SIGHT) + 0.5
        row_height = listed.sizeHintForRow(0) + 2 * SPACING
        listed.setFixedHeight(round(in_sight * row_height) + 2 * listed.frameWidth())
        return listed

    def _range_text(self) -> str:
        if self._range is None:
            return self.tr("The range (none is set)")
        times = (format_time(self._take.clock.time_at(row), 1) for row in self._range)
        return self.tr("The range, {0} to {1}").format(*times)

    def _selection_text(self) -> str:
        if not self._selected or self._current is None:
            return self.tr("The selection (nothing is selected)")
        are_marks = self._current.kind == "marks"
        if len(self._selected) == 1:
            return self.tr("The selected mark") if are_marks else self.tr("The selected segment")
        text = self.tr("The {0} selected marks") if are_marks else self.tr("The {0} selected segments")
        return text.format(len(self._selected))

    def _tick_selected_lane(self, is_wanted: bool) -> None:
        if is_wanted and self._current in self.all_lanes:
            self.lanes.item(self.all_lanes.index(self._current)).setCheckState(Qt.CheckState.Checked)
