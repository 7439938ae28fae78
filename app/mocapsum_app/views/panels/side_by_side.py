"""The panel of two aligned performances: their largest differences, and the pins."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QPushButton

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.aligning import Aligning
from mocapsum_app.commands.contrasting import Contrasting
from mocapsum_app.session.naming import with_dancer_titles
from mocapsum_app.session.side_by_side import Aligned
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import (
    boxed,
    choice,
    column,
    configured,
    label,
    offer,
    row,
    slider,
)
from mocapsum_core.body.names import dancer_title
from mocapsum_core.recording import format_time

ROW = Qt.ItemDataRole.UserRole
PINS_HEIGHT = 64


def _list(name: str) -> QListWidget:
    made = configured(QListWidget(), accessibleName=name, wordWrap=True, focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setResizeMode(QListWidget.ResizeMode.Adjust)
    return made


def _is_with_partner(shown: Aligned) -> bool:
    return shown.other is None and shown.pairing.rows is None


class SideBySidePanel(Panel):
    def __init__(self, aligning: Aligning, contrasting: Contrasting, actions: Actions) -> None:
        session = self._session = aligning.session
        beside = self._beside = session.side_by_side
        super().__init__(beside.changed)
        self._aligning, self._contrasting = aligning, contrasting
        self._listed: Aligned | None = None
        self.warnings = label(tone="warning")
        self.dancer, self.to_dancer = choice(self.tr("This dancer")), choice(self.tr("The other"))
        self.dancer.activated.connect(lambda: self._choose_dancers(self.dancer, self.to_dancer))
        self.to_dancer.activated.connect(lambda: self._choose_dancers(self.to_dancer, self.dancer))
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
        self.shared = label(tone="muted")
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
            row(
                actions.button("pin", self.tr("Pin")),
                actions.button("unpin", self.tr("Remove the pin")),
                actions.button("mirror_other", self.tr("Mirror")),
            ),
            self.pins,
            self.shared,
        )
        buttons = row(
            actions.button("next_difference", self.tr("Next difference"), primary=True),
            actions.check_box("overlay", self.tr("Overlay")),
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
        self.differences.addItems([with_dancer_titles(each.sentence) for each in largest])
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
        takes = shown.alignment.ours.take, shown.alignment.theirs.take
        names = [[dancer.name for dancer in take.body.dancers] for take in takes]
        may_be_all = len(names[0]) == len(names[1]) and not _is_with_partner(shown)
        chosen = shown.pairing.dancer, shown.pairing.to_dancer
        for box, own, dancer in zip((self.dancer, self.to_dancer), names, chosen, strict=True):
            entries: list[tuple[str, object]] = [(self.tr("Everyone"), "")] if may_be_all else []
            entries += [(dancer_title(name), name) for name in own]
            offer(box, entries if len(own) > 1 else [(self.tr("The dancer"), "")])
            box.setCurrentIndex(box.findData(dancer))
        self._dancers.setVisible(max(map(len, names)) > 1)

    def _choose_dancers(self, chosen: QComboBox, following: QComboBox) -> None:
        """The other box follows: everyone cannot stand beside one, nor a dancer beside themselves."""
        shown, name = self._beside.shown, chosen.currentData()
        if shown is None:
            return
        if _is_with_partner(shown) and following.currentData() == name:
            following.setCurrentIndex((following.currentIndex() + 1) % following.count())
        elif min(chosen.count(), following.count()) > 1 and bool(name) != bool(following.currentData()):
            following.setCurrentIndex(chosen.currentIndex())
        self._aligning.choose_dancers(self.dancer.currentData(), self.to_dancer.currentData())

    def _list_pins(self, shown: Aligned) -> None:
        clock, their_clock = shown.alignment.ours.take.clock, shown.alignment.theirs.take.clock
        own, used = set(shown.pairing.pins), set(shown.alignment.pins)
        for pin in sorted(own):
            text = f"{format_time(clock.time_at(pin[0]))} = {format_time(their_clock.time_at(pin[1]))}"
            item = QListWidgetItem(text if pin in used else self.tr("{0}, left out").format(text), self.pins)
            item.setData(ROW, pin[0])
        self.pins.setVisible(bool(own))
        self.shared.setText(self.tr("Pins by marks that both have: {0}").format(len(used - own)))
        self.shared.setVisible(bool(used - own))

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
