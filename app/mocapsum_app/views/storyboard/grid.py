"""Cards in lines and columns, in groups under headings."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent

from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.cards import GAP, Cards
from mocapsum_app.views.storyboard.grouping import Groups


class CardGrid(Cards):
    """Subclasses give their cards to `show_groups`."""

    heading_px = 30

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.picture_height = 120
        self._firsts, self._tops = [0], [0]
        """For each group and then the end: its first place, and its top in pixels."""
        self._counts: list[int] = []
        self._columns = 1
        self._pitch = QSize(1, 1)

    def show_groups(self, groups: Groups) -> None:
        self.items = [item for items in groups.values() for item in items]
        self._counts = [len(items) for items in groups.values()]
        self._lay_out()

    def headings_in_sight(self) -> Iterator[tuple[int, int]]:
        """Each group's number, and the top of its heading in the viewport."""
        for group in self._groups_in_sight():
            yield group, self._tops[group] - self.verticalScrollBar().value()

    def _lay_out(self) -> None:
        caption_width = self.fontMetrics().horizontalAdvance("MMM 0:00.0")
        if self.examples:
            caption_width = max(caption_width, self.example_width())
        width = max(self.picture_height * self.picture_aspect(), caption_width)
        self._pitch = QSize(round(width) + GAP, self.picture_height + self.caption_height() + GAP)
        self._columns = max((self.viewport().width() - GAP) // self._pitch.width(), 1)
        lines = (math.ceil(count / self._columns) for count in self._counts)
        heights = (self.heading_px + each * self._pitch.height() for each in lines)
        self._firsts = [0, *accumulate(self._counts)]
        self._tops = [0, *accumulate(heights)]
        bar = self.verticalScrollBar()
        bar.setRange(0, self._tops[-1] - self.viewport().height())
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self._pitch.height() // 3)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self._lay_out()

    def _cell_of(self, place: int) -> tuple[int, int, int]:
        """A card's group, its line in that group, and its column."""
        group = bisect_right(self._firsts, place) - 1
        return group, *divmod(place - self._firsts[group], self._columns)

    def card_rect(self, place: int) -> QRect:
        group, line, across = self._cell_of(place)
        left = GAP + across * self._pitch.width()
        top = (
            self._tops[group]
            + self.heading_px
            + line * self._pitch.height()
            - self.verticalScrollBar().value()
        )
        return QRect(left, top, self._pitch.width() - GAP, self._pitch.height() - GAP)

    def _groups_in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        first, last = (bisect_right(self._tops, y) for y in (top, top + self.viewport().height()))
        return range(first - 1, min(last, len(self._counts)))

    def places_in_sight(self) -> Iterator[int]:
        for group in self._groups_in_sight():
            top = self.verticalScrollBar().value() - self._tops[group] - self.heading_px
            first_line = max(top // self._pitch.height(), 0)
            last_line = (top + self.viewport().height()) // self._pitch.height()
            start = self._firsts[group] + first_line * self._columns
            stop = self._firsts[group] + (last_line + 1) * self._columns
            yield from range(start, min(stop, self._firsts[group + 1]))

    def reveal(self, place: int) -> None:
        card = self.card_rect(place)
        bar = self.verticalScrollBar()
        if card.top() < 0:
            bar.setValue(bar.value() + card.top() - self.heading_px)
        elif card.bottom() > self.viewport().height():
            bar.setValue(bar.value() + card.bottom() + GAP - self.viewport().height())

    def stepped(self, place: int, key: Qt.Key) -> int | None:
        if key not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return super().stepped(place, key)
        group, line, across = self._cell_of(place)
        line += 1 if key == Qt.Key.Key_Down else -1
        if line > self._last_line(group):
            group, line = group + 1, 0
        elif line < 0:
            group -= 1
            line = self._last_line(group)
        if not 0 <= group < len(self._counts):
            return place
        return min(self._firsts[group] + line * self._columns + across, self._firsts[group + 1] - 1)

    def _last_line(self, group: int) -> int:
        return (self._firsts[group + 1] - self._firsts[group] - 1) // self._columns

    def event(self, event: QEvent) -> bool:
        # Here the arrows move between cards, not between frames.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self.items:
            reserved = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier
            if not event.modifiers() & reserved and self.stepped(0, Qt.Key(event.key())) is not None:
                event.accept()
                return True
        return super().event(event)
