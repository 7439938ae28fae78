"""A new bar for the counts that are there, or new counts from a tempo."""

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import configured, label
from mocapsum_core.errors import MocapError
from mocapsum_core.project.beats import beats_from_tempo, format_grouping, parse_grouping, with_bar


class TempoDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        form = QFormLayout()
        self.problem = label(tone="bad")
        super().__init__(parent, "", form, self.problem)
        self.setWindowTitle(self.tr("Bar and tempo"))
        self._playback = session.playback
        self._before = session.project.beats
        self.beats = self._before
        self.bar = configured(
            QLineEdit(format_grouping(self._before.grouping)), accessibleName=self.tr("Bar")
        )
        self.tempo = configured(
            QDoubleSpinBox(), minimum=10, maximum=1000, value=120, accessibleName=self.tr("Tempo")
        )
        self.tempo.setSuffix(self.tr(" pulses a minute"))
        self.keep = QCheckBox(self.tr("Keep the beats that are there, and change only the bar"))
        self.keep.setEnabled(bool(self._before.indices))
        self.keep.toggled.connect(self.tempo.setDisabled)
        frame = self._playback.clock.frame_at(self._playback.index)
        start = label(self.tr("Bar 1 starts at the playhead, frame {0}.").format(frame), "muted")
        self.keep.toggled.connect(start.setHidden)
        form.addRow(self.tr("Bar"), self.bar)
        form.addRow("", label(self.tr("4 or 8 for even counts, or uneven ones such as 3+2+2."), "muted"))
        form.addRow(self.keep)
        form.addRow(self.tr("Tempo"), self.tempo)
        form.addRow("", start)
        self.keep.setChecked(len(self._before.indices) > 1)

    def accept(self) -> None:
        try:
            grouping = parse_grouping(self.bar.text())
            if self.keep.isChecked():
                self.beats = with_bar(self._before, grouping)
            else:
                self.beats = beats_from_tempo(
                    self._playback.clock, self._playback.index, self.tempo.value(), grouping
                )
        except MocapError as error:
            self.problem.setText(str(error))
        else:
            super().accept()
