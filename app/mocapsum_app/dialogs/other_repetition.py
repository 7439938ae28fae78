"""Which stretch of the take to play beside one repetition."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QWidget

from mocapsum_app.session.side_by_side import span_text
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import choice, column, configured, label, named_rows
from mocapsum_core.project.model import Segment
from mocapsum_core.recording import Clock, Rows


class OtherRepetitionDialog(asking.Dialog):
    """A segment, or any two times. The segments with our own label come first, from the next one on."""

    def __init__(
        self, parent: QWidget, clock: Clock, own_rows: Rows, own_label: str, segments: Sequence[Segment]
    ) -> None:
        content = column(spacing=10)
        super().__init__(parent, "", content)
        self.setWindowTitle(self.tr("Another repetition"))
        self._clock, self._own_rows = clock, own_rows
        start, stop = own_rows
        self._segments = sorted(
            (each for each in segments if each.stop <= start or stop <= each.start < clock.length),
            key=lambda each: (each.label != own_label, each.start < stop, each.start),
        )
        self.segment = choice(self.tr("Segment"))
        self.segment.addItems(
            [f"{each.caption}  {span_text(clock, (each.start, each.stop))}" for each in self._segments]
        )
        self.segment.setEnabled(bool(self._segments))
        self.start, self.stop = self._seconds(self.tr("From")), self._seconds(self.tr("To"))
        content.addWidget(label(self.tr("What should play beside {0}?").format(span_text(clock, own_rows))))
        content.addLayout(named_rows(self.segment, self.start, self.stop))
        self.segment.currentIndexChanged.connect(self._fill_in_segment)
        if self._segments:
            self._fill_in_segment(0)
        else:
            self._fill_in(*((stop, 2 * stop - start) if stop < clock.length else (2 * start - stop, start)))
        self._check()

    @property
    def rows(self) -> Rows:
        start, stop = (self._clock.index_at_time(box.value()) for box in (self.start, self.stop))
        return start, min(stop, self._clock.length)

    def _seconds(self, name: str) -> QDoubleSpinBox:
        longest = self._clock.time_at(self._clock.length)
        box = configured(QDoubleSpinBox(), accessibleName=name, suffix=" s", decimals=3, maximum=longest)
        box.setSingleStep(0.1)
        box.valueChanged.connect(self._check)
        return box

    def _fill_in_segment(self, place: int) -> None:
        self._fill_in(self._segments[place].start, self._segments[place].stop)

    def _fill_in(self, start: int, stop: int) -> None:
        self.start.setValue(self._clock.time_at(start))
        self.stop.setValue(self._clock.time_at(stop))

    def _check(self) -> None:
        start, stop = self.rows
        is_another = start < stop and self.rows != self._own_rows
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_another)
