"""The current lane as one row of poses that keeps up with the playhead.

Before suggestions stands the user's example of the label at hand. It stays there while the others scroll.
"""

from bisect import bisect_right

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.cards import CAPTION_MARGIN, GAP, Card, Cards
from mocapsum_core.project.model import caption_of, item_start

SAMPLED_LABELS = 200
LONGEST_LABEL = 16
"""Cards widen for this many letters beside the time; a longer label is shortened."""


class StoryboardStrip(Cards):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Storyboard"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The timeline below is its scroll bar.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._pitch = 100
        self._pinned = 0
        """The number of cards that do not scroll: 1 with an example, or else 0."""
        session.selection.changed.connect(self._match_example)

    def sizeHint(self) -> QSize:
        return QSize(600, 116)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 84)

    def arrange(self, standing: list[Card]) -> None:
        examples = list(self.examples.values())[:1] if standing else []
        self.items = [*examples, *standing]
        self._pinned = len(examples)
        picture = (self.viewport().height() - GAP - self.caption_height()) * self.picture_aspect()
        width_of = self.fontMetrics().horizontalAdvance
        sample = standing[:: len(standing) // SAMPLED_LABELS + 1]
        longest = max(map(caption_of, sample), key=len, default="")[:LONGEST_LABEL]
        moment = self.tr("count {0}").format("8 &") if self.session.project.beats.indices else "0:00.0"
        caption = max(width_of("MMMM 0:00.0"), width_of(f"{longest}  {moment}") + 2 * CAPTION_MARGIN)
        self._pitch = max(round(picture), caption, self._pinned * self.example_width()) + GAP
        self.horizontalScrollBar().setRange(0, len(self.items) * self._pitch + GAP - self.viewport().width())
        self._match_example()

    def _match_example(self) -> None:
        """Show the example of the selected card, or else of the one at the playhead."""
        if not self._pinned:
            return
        selected = self.session.selection.items
        at_playhead = min(self.current or 1, len(self.items) - 1)
        item = selected[0] if selected else self.items[at_playhead]
        self.items[0] = self.examples.get(item.label, self.items[0])
        self.viewport().update(self.card_rect(0))

    def card_rect(self, place: int) -> QRect:
        scrolled = 0 if place < self._pinned else self.horizontalScrollBar().value()
        left = GAP + place * self._pitch - scrolled
        return QRect(left, GAP // 2, self._pitch - GAP, self.viewport().height() - GAP)

    def places_in_sight(self) -> list[int]:
        left = self.horizontalScrollBar().value()
        last = (left + self.viewport().width()) // self._pitch
        scrolling = range(left // self._pitch + self._pinned, min(last + 1, len(self.items)))
        return [*scrolling, *range(self._pinned)]

    def place_at_row(self, index: int) -> int | None:
        """The last card that the playhead has reached."""
        place = bisect_right(self.items, index, lo=self._pinned, key=item_start) - 1
        if place < self._pinned:
            self.horizontalScrollBar().setValue(0)
            return None
        return place

    def reveal(self, place: int) -> None:
        """Turns a page at a time: a strip that slid with every card could be neither read nor clicked."""
        card = self.card_rect(place)
        bar = self.horizontalScrollBar()
        width = self.viewport().width()
        covered = self._pinned * self._pitch
        before = self._pitch if width - covered > 3 * self._pitch else 0
        if card.right() > width:
            bar.setValue(place * self._pitch - before - covered)
        elif card.left() < covered:
            bar.setValue((place + 1) * self._pitch + GAP + before - width)
        self._match_example()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        turn = event.angleDelta()
        bar.setValue(bar.value() - (turn.x() or turn.y()) * self._pitch // 120)
