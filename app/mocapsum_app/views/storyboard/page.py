"""A whole lane as a grid of poses, in groups that should look alike, so that a wrong one stands out."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard import grouping
from mocapsum_app.views.storyboard.cards import GAP, Card, Cards
from mocapsum_app.widgets.basic import STRETCH, check_box, choice, column, label, offer, row, slider
from mocapsum_app.widgets.painting import LEFT, paint_text
from mocapsum_core.figures.colours import label_colour

BY_LABEL, BY_TIME = "label", "time"
"""Any other grouping is the id of a lane of segments."""
HEADING_PX = 30
ODDNESS_JOB = "storyboard order"


class PoseGrid(Cards):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Poses of the current lane"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.grouped_by = BY_LABEL
        self.oddest_first = False
        self.picture_height = 120
        self.groups: grouping.Groups = {}
        self._oddness: dict[str, float] = {}
        self._firsts, self._tops = [0], [0]
        """For each group and then the end: its first place, and its top in pixels."""
        self._columns = 1
        self._pitch = QSize(1, 1)
        self._by_time = self._starts = np.zeros(0, int)
        session.cleaning.changed.connect(self.refresh)

    def arrange(self, standing: list[Card]) -> None:
        if segments := self.session.project.lane_by_id(self.grouped_by):
            self.groups = grouping.by_segment(standing, segments)
        else:
            self.groups = grouping.by_label(standing) if self.grouped_by == BY_LABEL else {"": standing}
        self._order()
        take = self.session.recording
        cleaned = self.session.cleaning.cleaned
        groups = self.groups
        if self.oddest_first and take is not None and cleaned:
            self.session.jobs.start(
                self.tr("Looking for unusual poses"),
                lambda progress: grouping.oddness(take, cleaned, groups, progress),
                self._use_oddness,
                key=ODDNESS_JOB,
                quiet=True,
            )

    def _use_oddness(self, oddness: dict[str, float]) -> None:
        self._oddness = oddness
        self._order()
        self.current = self.place_at_row(self.session.playback.index)
        self.redraw()

    def _order(self) -> None:
        self.items = []
        for items in self.groups.values():
            if self.oddest_first:
                items = sorted(items, key=lambda item: -self._oddness.get(item.id, 0))
            self.items += items
        starts = np.array([item.start for item in self.items], int)
        self._by_time = np.argsort(starts, kind="stable")
        self._starts = starts[self._by_time]
        self._lay_out()

    def _lay_out(self) -> None:
        caption_width = self.fontMetrics().horizontalAdvance("MMM 0:00.0")
        width = max(self.picture_height * self.picture_aspect(), caption_width)
        self._pitch = QSize(round(width) + GAP, self.picture_height + self.caption_height() + GAP)
        self._columns = max((self.viewport().width() - GAP) // self._pitch.width(), 1)
        counts = [len(items) for items in self.groups.values()]
        heights = (HEADING_PX + math.ceil(count / self._columns) * self._pitch.height() for count in counts)
        self._firsts = [0, *accumulate(counts)]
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
        top = self._tops[group] + HEADING_PX + line * self._pitch.height() - self.verticalScrollBar().value()
        return QRect(left, top, self._pitch.width() - GAP, self._pitch.height() - GAP)

    def _groups_in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        first, last = (bisect_right(self._tops, y) for y in (top, top + self.viewport().height()))
        return range(first - 1, min(last, len(self.groups)))

    def places_in_sight(self) -> Iterator[int]:
        for group in self._groups_in_sight():
            top = self.verticalScrollBar().value() - self._tops[group] - HEADING_PX
            first_line = max(top // self._pitch.height(), 0)
            last_line = (top + self.viewport().height()) // self._pitch.height()
            start = self._firsts[group] + first_line * self._columns
            stop = self._firsts[group] + (last_line + 1) * self._columns
            yield from range(start, min(stop, self._firsts[group + 1]))

    def place_at_row(self, index: int) -> int | None:
        """The card that holds the playhead. Between cards, the page stays where it is."""
        at = int(np.searchsorted(self._starts, index, side="right")) - 1
        if at >= 0 and index < self.items[self._by_time[at]].stop:
            return int(self._by_time[at])
        return None

    def reveal(self, place: int) -> None:
        if self.session.playback.playing:
            return
        card = self.card_rect(place)
        bar = self.verticalScrollBar()
        if card.top() < 0:
            bar.setValue(bar.value() + card.top() - HEADING_PX)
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
        if not 0 <= group < len(self.groups):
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

    def paint_headings(self, painter: QPainter) -> None:
        vocabulary = self.session.project.vocabulary
        meanings = {entry.code: entry.name for entry in vocabulary}
        stand_ins = {BY_LABEL: self.tr("No label"), BY_TIME: self.tr("All")}
        nameless = stand_ins.get(self.grouped_by, self.tr("In no pattern"))
        names = list(self.groups)
        for group in self._groups_in_sight():
            name = names[group]
            top = self._tops[group] - self.verticalScrollBar().value()
            painter.fillRect(GAP, top + 11, 10, 10, QColor(label_colour(name, vocabulary)))
            words = (name or nameless, meanings.get(name, ""), str(len(self.groups[name])))
            area = QRectF(GAP + 16, top + 2, self.viewport().width() - 30, HEADING_PX - 2)
            paint_text(painter, area, " · ".join(filter(None, words)), theme.colours().text, LEFT)


class StoryboardPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Storyboard page"))
        self._session = session
        self.grouping = choice(self.tr("Group by"))
        self.grouping.setMinimumContentsLength(16)
        self.oddest_first = check_box(self.tr("Unusual poses first"))
        self.zoom = slider(self.tr("Size of the poses"), minimum=3, maximum=14, value=6, maximumWidth=120)
        self._offer_groupings()
        session.project_changed.connect(self._offer_groupings)
        self.grid = PoseGrid(session)
        tools = row(
            label(self.tr("Group by"), wrap=False), self.grouping, self.oddest_first, STRETCH,
            label(self.tr("Size"), wrap=False), self.zoom, margin=GAP,
        )  # fmt: skip
        self.setLayout(column(tools, self.grid, spacing=0))
        for signal in (self.grouping.currentIndexChanged, self.oddest_first.toggled, self.zoom.valueChanged):
            signal.connect(self._apply)

    def sizeHint(self) -> QSize:
        return QSize(820, 560)

    def _offer_groupings(self) -> None:
        entries: list[tuple[str, object]] = [(self.tr("Label"), BY_LABEL)]
        entries += [
            (lane.name, lane.id) for lane in self._session.project.open_lanes() if lane.kind == "segments"
        ]
        chosen = self.grouping.currentData()
        offer(self.grouping, [*entries, (self.tr("Nothing"), BY_TIME)])
        if chosen not in (None, self.grouping.currentData()):
            self._apply()

    def _apply(self) -> None:
        self.grid.grouped_by = self.grouping.currentData()
        self.grid.oddest_first = self.oddest_first.isChecked()
        self.grid.picture_height = 20 * self.zoom.value()
        self.grid.refresh()
