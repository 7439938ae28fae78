"""What the strip and the page share: a lane's items as cards, of which only those in sight cost anything."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from mocapsum_app import theme
from mocapsum_app.session.describing import describe_count
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.thumbnails import Thumbnails
from mocapsum_app.widgets.basic import configured, tooltip
from mocapsum_app.widgets.painting import LEFT, RIGHT, moment_text, paint_message, paint_text
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.beats import count_text
from mocapsum_core.project.model import Mark, Segment, caption_of, shown_row
from mocapsum_core.recording import format_time

GAP, CAPTION_MARGIN = 6, 5
FOLLOW_MS = 60
"""Cards follow the playhead no oftener than this, which leaves a scrub to the viewer."""
LONG_LANE, LONG_LANE_MS = 10_000, 40
Card = Mark | Segment


class Cards(QAbstractScrollArea):
    """Subclasses arrange `items`. A card's place is its position in that list."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        configured(self, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.items: list[Card] = []
        self.current: int | None = None
        """The card at the playhead."""
        self.thumbnails = Thumbnails(session, self)
        self._anchor_id = ""
        """The item from which Shift extends the selection."""
        self._behind = False
        self._resting = QTimer(self, interval=FOLLOW_MS, singleShot=True)
        self._resting.timeout.connect(self._catch_up)
        self._soon = QTimer(self, interval=LONG_LANE_MS, singleShot=True)
        self._soon.timeout.connect(self.refresh)
        session.project_changed.connect(self._project_changed)
        session.selection.lane_changed.connect(self.refresh)
        session.selection.changed.connect(self.redraw)
        session.playback.moved.connect(self._note_move)
        self.thumbnails.changed.connect(self.redraw)

    def arrange(self, standing: list[Card]) -> None:
        """Set `items` and the scroll bars."""
        raise NotImplementedError

    def card_rect(self, place: int) -> QRect:
        """In the viewport."""
        raise NotImplementedError

    def places_in_sight(self) -> Iterable[int]:
        raise NotImplementedError

    def place_at_row(self, index: int) -> int | None:
        raise NotImplementedError

    def reveal(self, place: int) -> None:
        raise NotImplementedError

    def stepped(self, place: int, key: Qt.Key) -> int | None:
        """The card that a key leads to."""
        places = {
            Qt.Key.Key_Left: place - 1,
            Qt.Key.Key_Right: place + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(self.items),
        }
        return places.get(key)

    def paint_headings(self, painter: QPainter) -> None:
        """Whatever stands between the cards."""

    def refresh(self) -> None:
        if not self.isVisible():
            return
        lane = self.session.selection.lane if self.session.recording is not None else None
        self.arrange(lane.standing() if lane else [])
        self.current = None
        self._follow()
        self.redraw()

    def _project_changed(self) -> None:
        """Listing a very long lane again for every step of a drag would slow the drag."""
        if len(self.items) < LONG_LANE:
            self.refresh()
        elif not self._soon.isActive():
            self._soon.start()

    def redraw(self) -> None:
        self.viewport().update()

    def picture_aspect(self) -> float:
        return self.thumbnails.artist().aspect if self.items else 1.0

    def caption_height(self) -> int:
        return self.fontMetrics().height() + 4

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.redraw()

    def _note_move(self) -> None:
        self._behind = True
        if not self._resting.isActive():
            self._catch_up()

    def _catch_up(self) -> None:
        if self._behind and self.isVisible():
            self._follow()

    def _follow(self) -> None:
        self._behind = False
        place = self.place_at_row(self.session.playback.index)
        if place != self.current:
            before = self.current
            self.current = place
            self._resting.start()
            for each in (before, place):
                if each is not None:
                    self.viewport().update(self.card_rect(each))
            if place is not None:
                self.reveal(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if not self.items:
                paint_message(painter, self.viewport().rect(), self._advice(), theme.colours().window)
                return
            painter.fillRect(event.rect(), QColor(theme.colours().window))
            self.paint_headings(painter)
            self.thumbnails.begin()
            for place in self.places_in_sight():
                if (area := self.card_rect(place)).intersects(event.rect()):
                    self._paint_card(painter, place, area)

    def _advice(self) -> str:
        lane = self.session.selection.lane
        if self.session.recording is None or lane is None:
            return self.tr("The poses of the current lane appear here.")
        if lane.role == "expert":
            return self.tr("“{0}” is empty. Each pose that you mark appears here.").format(lane.name)
        return self.tr("“{0}” has no poses to show.").format(lane.name)

    def _paint_card(self, painter: QPainter, place: int, area: QRect) -> None:
        item = self.items[place]
        colours = theme.colours()
        caption = self.caption_height()
        selected = self.session.selection.holds(item)
        painter.fillRect(area, QColor(colours.base))
        picture = area.adjusted(0, 3, 0, -caption)
        image = self.thumbnails.get(shown_row(item), item.dancer, picture.size(), self.devicePixelRatioF())
        if image is not None:
            painter.drawImage(picture.topLeft(), image)
        if selected:
            painter.fillRect(area.adjusted(0, area.height() - caption, 0, 0), QColor(colours.accent))
        if item.label:
            colour = label_colour(item.label, self.session.project.vocabulary)
            painter.fillRect(area.x(), area.y(), area.width(), 3, QColor(colour))
        words = QRectF(area.adjusted(CAPTION_MARGIN, area.height() - caption, -CAPTION_MARGIN, -1))
        moment = self.moment_shown(item, words.width())
        paint_text(painter, words, moment, colours.on_accent if selected else colours.muted, RIGHT)
        paint_text(painter, words, caption_of(item), colours.on_accent if selected else colours.text, LEFT)
        if selected or place == self.current:
            painter.setPen(QPen(QColor(colours.playhead if place == self.current else colours.accent), 0))
            painter.drawRect(area.adjusted(0, 0, -1, -1))

    def moment_shown(self, item: Card, width: float) -> str:
        """The fullest that fits beside the card's caption; empty if none does."""
        for moment in self.moments(item):
            if self.fontMetrics().horizontalAdvance(f"{caption_of(item)}  {moment}") <= width:
                return moment
        return ""

    def moments(self, item: Card) -> list[str]:
        """Ways to say when a card is, the fullest first. Where there are counts, each gives the count."""
        time = format_time(self.session.playback.clock.time_at(item.start), 1)
        count = count_text(self.session.project.beats, item.start)
        if not count:
            return [time]
        named = self.tr("count {0}").format(count)
        # A bare number would read as part of a label such as "pose 4".
        return [f"{named} · {time}", named, self.tr("on {0}").format(count)]

    def _describe(self, item: Card) -> str:
        moment = moment_text(self.session.playback.clock, item.start)
        count = describe_count(item.start, self.session)
        absent = ", ".join(self.thumbnails.artist(item.dancer).absent(shown_row(item)))
        absence = self.tr("{0} not captured").format(absent) if absent else ""
        return "\n".join(filter(None, (caption_of(item), moment, count, item.dancer, absence, item.note)))

    def place_at(self, point: QPoint) -> int | None:
        under = (place for place in self.places_in_sight() if self.card_rect(place).contains(point))
        return next(under, None)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.place_at(event.pos())) is not None:
            QToolTip.showText(event.globalPos(), tooltip(self._describe(self.items[place])), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().toPoint())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.choose(place, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        place = self.stepped(self.current or 0, key) if self.items else None
        if place is None:
            super().keyPressEvent(event)
        elif self.current is None and key != Qt.Key.Key_End:
            self.choose(0, event.modifiers())
        else:
            self.choose(min(max(place, 0), len(self.items) - 1), event.modifiers())

    def choose(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        """Go to a card and select it. Shift extends the selection, and Ctrl adds or removes."""
        session = self.session
        item = self.items[place]
        anchor = place
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            ids = [each.id for each in self.items]
            anchor = ids.index(self._anchor_id) if self._anchor_id in ids else self.current or 0
            chosen = self.items[min(place, anchor) : max(place, anchor) + 1]
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            others = [each for each in session.selection.items if each.id != item.id]
            chosen = others if session.selection.holds(item) else [*others, item]
        else:
            chosen = [item]
        self._anchor_id = self.items[anchor].id
        self._resting.start()
        session.playback.seek(item.start)
        # Several cards may share a row, so the playhead alone could not tell which one was meant.
        self.current = place
        self._behind = False
        session.selection.select(session.selection.lane, chosen)
        self.reveal(place)
        self.setAccessibleDescription(self._describe(item))
