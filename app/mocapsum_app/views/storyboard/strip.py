"""The current lane as one row of poses that keeps up with the playhead."""

from bisect import bisect_right

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.cards import CAPTION_MARGIN, GAP, Card, Cards
from mocapsum_core.project.model import caption_of, item_start

SAMPLED_LABELS = 200
LONGEST_LABEL = 10
"""Cards widen for this many letters beside the time; a longer label takes the time's place."""


class StoryboardStrip(Cards):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Storyboard"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The timeline below is its scroll bar.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._pitch = 100

    def sizeHint(self) -> QSize:
        return QSize(600, 116)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 84)

    def arrange(self, standing: list[Card]) -> None:
        self.items = standing
        picture = (self.viewport().height() - GAP - self.caption_height()) * self.picture_aspect()
        width_of = self.fontMetrics().horizontalAdvance
        sample = standing[:: len(standing) // SAMPLED_LABELS + 1]
        longest = max(map(caption_of, sample), key=len, default="")[:LONGEST_LABEL]
        moment = self.tr("count {0}").format("8 &") if self.session.project.beats.indices else "0:00.0"
        caption = max(width_of("MMMM 0:00.0"), width_of(f"{longest}  {moment}") + 2 * CAPTION_MARGIN)
        self._pitch = max(round(picture), caption) + GAP
        self.horizontalScrollBar().setRange(0, len(standing) * self._pitch + GAP - self.viewport().width())

    def card_rect(self, place: int) -> QRect:
        left = GAP + place * self._pitch - self.horizontalScrollBar().value()
        return QRect(left, GAP // 2, self._pitch - GAP, self.viewport().height() - GAP)

    def places_in_sight(self) -> range:
        left = self.horizontalScrollBar().value()
        last = (left + self.viewport().width()) // self._pitch
        return range(left // self._pitch, min(last + 1, len(self.items)))

    def place_at_row(self, index: int) -> int | None:
        """The last card that the playhead has reached."""
        place = bisect_right(self.items, index, key=item_start) - 1
        if place < 0:
            self.horizontalScrollBar().setValue(0)
            return None
        return place

    def reveal(self, place: int) -> None:
        """Turns a page at a time: a strip that slid with every card could be neither read nor clicked."""
        card = self.card_rect(place)
        bar = self.horizontalScrollBar()
        width = self.viewport().width()
        before = self._pitch if width > 3 * self._pitch else 0
        if card.right() > width:
            bar.setValue(place * self._pitch - before)
        elif card.left() < 0:
            bar.setValue((place + 1) * self._pitch + GAP + before - width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        turn = event.angleDelta()
        bar.setValue(bar.value() - (turn.x() or turn.y()) * self._pitch // 120)
