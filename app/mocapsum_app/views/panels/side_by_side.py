"""The panel of two aligned performances: their largest differences, and the pins."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.aligning import Aligning
from mocapsum_app.commands.contrasting import Contrasting
from mocapsum_app.session.side_by_side import Aligned
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import (
    boxed,
    choice,
    column,
    configured,
    label,
    offer_dancers,
    row,
    slider,
)
from mocapsum_core.recording import format_time

ROW = Qt.ItemDataRole.UserRole
PINS_HEIGHT = 64


def _list(name: str) -> QListWidget:
    made = configured(QListWidget(), accessibleName=name, wordWrap=True, focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setResizeMode(QListWidget.ResizeMode.Adjust)
    return made


class SideBySidePanel(Panel):
    def __init__(self, aligning: Aligning, contrasting: Contrasting, actions: Actions) -> None:
        session = self._session = aligning.session
        beside = self._beside = session.side_by_side
        super().__init__(beside.changed)
        self._aligning, self._contrasting = aligning, contrasting
        self._listed: Aligned | None = None
        self.warnings = label(tone="warning")
        self.dancer, self.to_dancer = choice(self.tr("This dancer")), choice(self.tr("The other"))
        self.dancer.activated.connect(lambda: self._choose_dancers(ours_leads=True))
        self.to_dancer.activated.connect(lambda: self._choose_dancers(ours_leads=False))
        self._dancers = boxed(row(self.dancer, label(self.tr("beside"), wrap=False), self.to_dancer))
        self.heading = label(tone="muted")
        self.differences = _list(self.tr("Largest differences"))
        self.differences.setSpacing(2)
        self.differences.setMinimumHeight(70)
        self.pins = _list(self.tr("Pins"))
        self.pins.setFixedHeight(PINS_HEIGHT)
        for signal in (self.differences.itemClicked, self.differences.itemActivated):
            signal.connect(self._visit_difference)
        for signal in (self.pins.itemClicked, self.pins.itemActivated):
            signal.connect(lambda item: session.playback.pause_at(item.data(ROW)))
        self.slider = slider(self.tr("The other performance's frame"))
        self.slider.valueChanged.connect(self._nudge)
        pinning = column(
            label(
                self.tr("Where the match is wrong, move the other to the right moment and pin it."), "muted"
            ),
            row(
                self._arrow(actions, "other_earlier", "‹"),
                self.slider,
                self._arrow(actions, "other_later", "›"),
            ),
            row(actions.button("pin", self.tr("Pin")), actions.button("unpin", self.tr("Remove the pin"))),
            self.pins,
        )
        buttons = row(
            actions.button("next_difference", self.tr("Next difference"), primary=True),
            actions.button("overlay", self.tr("Overlay")),
            actions.button("close_alignment", self.tr("Close")),
        )
        layout = column(
            buttons, self._dancers, self.warnings, self.heading, self.differences, pinning, margin=8
        )
        layout.setStretchFactor(self.differences, 1)
        self.setLayout(layout)
        for signal in (session.playback.moved, beside.look_changed):
            signal.connect(self._follow_playhead)

    @staticmethod
    def _arrow(actions: Actions, action_id: str, text: str) -> QPushButton:
        return configured(
            actions.button(action_id, text), autoRepeat=True, accessibleName=actions.title(action_id)
        )

    def refresh(self) -> None:
        shown = self._listed = self._beside.shown
        self.differences.clear()
        self.pins.clear()
        if shown is None:
            return
        self.warnings.setText("\n".join(shown.warnings))
        self.warnings.setVisible(bool(shown.warnings))
        self._offer_dancers(shown)
        largest = shown.differences.largest
        self.differences.addItems([each.sentence for each in largest])
        heading = (
            self.tr("How {0} differs, the largest first:")
            if largest
            else self.tr("No difference to mention.")
        )
        self.heading.setText(heading.format(shown.names[0]))
        self.heading.setVisible(bool(shown.alignment.parts))
        self._list_pins(shown)
        with QSignalBlocker(self.slider):
            theirs = shown.alignment.theirs
            self.slider.setRange(theirs.start, theirs.stop - 1)
            self.slider.setPageStep(max(round(theirs.take.rate / 4), 1))
        self._follow_playhead()

    def _offer_dancers(self, shown: Aligned) -> None:
        ours, theirs = shown.alignment.ours.take, shown.alignment.theirs.take
        choices = (self.dancer, ours, shown.pairing.dancer), (self.to_dancer, theirs, shown.pairing.to_dancer)
        for box, take, dancer in choices:
            offer_dancers(box, take, self.tr("Everyone"))
            box.setCurrentIndex(box.findData(dancer))
            box.setEnabled(box.count() > 1)
        self._dancers.setVisible(self.dancer.count() + self.to_dancer.count() > 2)

    def _choose_dancers(self, ours_leads: bool) -> None:
        """The box that was not touched follows, since everyone cannot be compared with one."""
        chosen, led = (self.dancer, self.to_dancer) if ours_leads else (self.to_dancer, self.dancer)
        name = chosen.currentData()
        shown = self._beside.shown
        is_one_moment = shown is not None and shown.other is None and shown.pairing.rows is None
        if not name:
            led.setCurrentIndex(0)
        elif is_one_moment and led.currentData() == name:
            led.setCurrentIndex(led.currentIndex() % (led.count() - 1) + 1)
        elif not led.currentData() and led.count() > 1:
            led.setCurrentIndex(max(led.findData(name), 1))
        self._session.attempt(
            lambda: self._aligning.choose_dancers(self.dancer.currentData(), self.to_dancer.currentData())
        )
        self.invalidate()

    def _list_pins(self, shown: Aligned) -> None:
        clock, their_clock = shown.alignment.ours.take.clock, shown.alignment.theirs.take.clock
        own, used = set(shown.pairing.pins), set(shown.alignment.pins)
        for pin in sorted(own | used):
            text = f"{format_time(clock.time_at(pin[0]))} = {format_time(their_clock.time_at(pin[1]))}"
            if pin not in own:
                text = self.tr("{0}, by a mark that both have").format(text)
            elif pin not in used:
                text = self.tr("{0}, left out").format(text)
            item = QListWidgetItem(text, self.pins)
            item.setData(ROW, pin[0])
        self.pins.setVisible(bool(own | used))

    def _is_current(self) -> bool:
        """The lists are filled a moment after the alignment changes."""
        return self._listed is not None and self._listed is self._beside.shown

    def _visit_difference(self, item: QListWidgetItem) -> None:
        if self._is_current():
            self._beside.visit(self.differences.row(item))

    def _nudge(self, to_index: int) -> None:
        if self._is_current():
            self._session.attempt(lambda: self._contrasting.move_other_to(to_index))

    def _follow_playhead(self) -> None:
        if not (self.isVisible() and self._is_current()):
            return
        beside = self._beside
        self.differences.setCurrentRow(-1 if beside.visited is None else beside.visited)
        with QSignalBlocker(self.slider):
            self.slider.setValue(beside.nearest_counterpart())
