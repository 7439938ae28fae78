"""Which markers to swap or ignore."""

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import choice, label, named_rows
from mocapsum_core.recording import Recording


class MarkersDialog(Dialog):
    """It stands beside the window, so that markers can be clicked and the range set while it is open."""

    changed = Signal()

    def __init__(self, parent: QWidget, session: Session, take: Recording, title: str, count: int) -> None:
        how, self.frames = label(), label(tone="muted")
        names = [
            QCoreApplication.translate("Markers", "Marker"),
            QCoreApplication.translate("Markers", "Swap with"),
        ]
        self.boxes = [choice(name) for name in names[:count]]
        super().__init__(parent, title, how, named_rows(*self.boxes), self.frames, accept=title)
        self._playback = session.playback
        self._turn = 0
        """The list that the next click fills."""
        if take.video:
            how.setText(self.tr("Choose from the list."))
        elif count == 1:
            how.setText(self.tr("Click the marker in the picture, or choose it from the list."))
        else:
            how.setText(self.tr("Click the two markers in the picture, or choose them from the lists."))
        for box in self.boxes:
            box.addItems(take.point_names)
            box.setCurrentIndex(-1)
            box.currentIndexChanged.connect(self._check)
        self._playback.range_changed.connect(self._check)
        session.take_changed.connect(self.reject)
        self._check()

    @property
    def points(self) -> list[int]:
        """Those chosen so far."""
        return [box.currentIndex() for box in self.boxes if box.currentIndex() >= 0]

    @property
    def span(self) -> tuple[int, int]:
        return self._playback.range or (0, self._playback.clock.length)

    def choose(self, point: int) -> None:
        self.boxes[self._turn].setCurrentIndex(point)
        self._turn = (self._turn + 1) % len(self.boxes)

    def _check(self) -> None:
        text = self.tr("In the whole take; Shift-drag on the ruler to repair only a part.")
        if self._playback.range:
            start, stop = self.span
            frame_at = self._playback.clock.frame_at
            text = self.tr("From frame {0} to {1}.").format(frame_at(start), frame_at(stop - 1))
        self.frames.setText(" ".join((text, self.tr("The take's own file is never changed."))))
        is_complete = len(set(self.points)) == len(self.boxes)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_complete)
        self.changed.emit()
