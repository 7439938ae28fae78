"""What the strip and the grids share: poses as cards, of which only those in sight cost anything."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeGuard

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from mocapsum_app import theme
from mocapsum_app.session.describing import describe_confidence, describe_count, percent
from mocapsum_app.session.examples import examples_of
from mocapsum_app.session.moments import Moment
from mocapsum_app.session.naming import shown_name, shown_note
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.other_takes import OtherTakes
from mocapsum_app.views.storyboard.thumbnails import Thumbnails
from mocapsum_app.widgets.basic import configured, tooltip
from mocapsum_app.widgets.painting import LEFT, RIGHT, moment_text, paint_message, paint_text
from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.beats import count_text
from mocapsum_core.project.model import Mark, Segment, caption_of, shown_row
from mocapsum_core.recording import format_time

GAP, CAPTION_MARGIN = 6, 5
FOLLOW_MS = 60
"""Cards follow the playhead no oftener than this, which leaves a scrub to the viewer."""
LONG_LANE, LONG_LANE_MS = 10_000, 40
Card = Mark | Segment


def is_example(item: Card) -> TypeGuard[Moment]:
    return isinstance(item, Moment) and item.is_example


def lies_elsewhere(item: Card) -> TypeGuard[Moment]:
    """Whether its pose is read from a file, and not from the open take."""
    return isinstance(item, Moment) and item.file is not None


class Cards(QAbstractScrollArea):
    """Subclasses arrange `items`. A card's place is its position in that list.

    The items are the current lane's, and among suggestions the user's examples, which cannot be selected.
    """

    caption_lines = 1
    follows_marks = True
    """As for `OtherTakes`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        configured(self, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.items: list[Card] = []
        self.current: int | None = None
        """The card at the playhead."""
        self.examples: dict[str, Moment] = {}
        """By label."""
        self.thumbnails = Thumbnails(session, self)
        self.other_takes = OtherTakes(session, self, self.follows_marks)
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
        self.other_takes.changed.connect(self.redraw)

    def listed(self) -> list[Card]:
        """What there is to show. It sets `examples`, and asks for the poses that lie in other takes."""
        lane = self.session.selection.lane if self.session.recording is not None else None
        self.examples = examples_of(lane, self.session)
        self.other_takes.want(self.examples.values())
        return lane.standing() if lane else []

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
        self.arrange(self.listed())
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

    def example_width(self) -> int:
        """The least at which an example's card can say what it is."""
        return self.fontMetrics().horizontalAdvance(self.tr("Your example")) + 2 * CAPTION_MARGIN

    def caption_height(self) -> int:
        return self.caption_lines * self.fontMetrics().height() + 4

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
                paint_message(painter, self.viewport().rect(), self.advice(), theme.colours().window)
                return
            painter.fillRect(event.rect(), QColor(theme.colours().window))
            self.paint_headings(painter)
            self.thumbnails.begin()
            for place in self.places_in_sight():
                if (area := self.card_rect(place)).intersects(event.rect()):
                    self._paint_card(painter, place, area)

    def advice(self) -> str:
        lane = self.session.selection.lane
        if self.session.recording is None or lane is None:
            return self.tr("The poses of the current lane appear here.")
        if lane.role == "expert":
            return self.tr("“{0}” is empty. Each pose that you mark appears here.").format(shown_name(lane))
        if lane.role == "suggestions" and not any(item.verdict for item in lane.items):
            return self.tr("Nothing like your examples was found in this take.")
        return self.tr("“{0}” has no poses to show.").format(shown_name(lane))

    def is_selected(self, place: int) -> bool:
        return self.session.selection.holds(self.items[place])

    def _paint_card(self, painter: QPainter, place: int, area: QRect) -> None:
        item = self.items[place]
        colours = theme.colours()
        selected = self.is_selected(place)
        # In the strip, other cards slide under the example.
        if is_example(item):
            painter.fillRect(area.adjusted(-GAP, 0, GAP, 0), QColor(colours.window))
        painter.fillRect(area, QColor(colours.base))
        picture = area.adjusted(0, 3, 0, -self.caption_height())
        self._paint_pose(painter, item, picture)
        if item.label:
            colour = label_colour(item.label, self.session.project.vocabulary)
            painter.fillRect(area.x(), area.y(), area.width(), 3, QColor(colour))
        if item.confidence is not None:
            # Beside the feet, since raised hands reach the upper corners.
            corner = QRectF(picture.adjusted(0, picture.height() - self.fontMetrics().height(), -3, 0))
            text = percent(item.confidence)
            # A foot behind the first digit would turn 93% into 3%.
            behind = corner.adjusted(corner.width() - self.fontMetrics().horizontalAdvance(text) - 2, 0, 0, 0)
            painter.fillRect(behind, QColor(colours.base))
            paint_text(painter, corner, text, colours.muted, RIGHT)
        plate = colours.good if is_example(item) else colours.accent if selected else ""
        self._paint_caption(
            painter, item, area.adjusted(0, area.height() - self.caption_height(), 0, 0), plate
        )
        if border := colours.playhead if place == self.current else plate:
            painter.setPen(QPen(QColor(border), 0))
            painter.drawRect(area.adjusted(0, 0, -1, -1))

    def _paint_pose(self, painter: QPainter, item: Card, area: QRect) -> None:
        if lies_elsewhere(item):
            if pose := self.other_takes.get(item):
                pose.paint(painter, QRectF(area))
            return
        image = self.thumbnails.get(shown_row(item), item.dancer, area.size(), self.devicePixelRatioF())
        if image is not None:
            painter.drawImage(area.topLeft(), image)

    def _paint_caption(self, painter: QPainter, item: Card, area: QRect, plate: str) -> None:
        """`plate` is the colour behind the words, if they have one."""
        colours = theme.colours()
        if plate:
            painter.fillRect(area, QColor(plate))
        height = self.fontMetrics().height()
        words = QRectF(area.x() + CAPTION_MARGIN, area.y() + 1, area.width() - 2 * CAPTION_MARGIN, height + 1)
        for left, right in self.caption(item, words.width()):
            paint_text(painter, words, right, colours.on_accent if plate else colours.muted, RIGHT)
            taken = self.fontMetrics().horizontalAdvance(f" {right}") if right else 0
            room = words.adjusted(0, 0, -taken, 0)
            paint_text(painter, room, left, colours.on_accent if plate else colours.text, LEFT)
            words.translate(0, height)

    def caption(self, item: Card, width: float) -> list[tuple[str, str]]:
        """The words at the left and at the right of each line under a pose."""
        if not is_example(item):
            if self.caption_lines == 1:
                return [(caption_of(item), self.moment_shown(item, width))]
            return [(caption_of(item), ""), ("", self.moment_shown(item, width))]
        words = self.tr("Your example")
        fits = self.fontMetrics().horizontalAdvance(f"{words}  {item.label}") <= width
        return [(words, item.label if fits else "")]

    def moment_shown(self, item: Card, width: float) -> str:
        """The fullest that fits on its line. If none does, the shortest, and the label gives way."""
        before = f"{caption_of(item)}  " if self.caption_lines == 1 else ""
        moments = self.moments(item)
        fitting = (each for each in moments if self.fontMetrics().horizontalAdvance(before + each) <= width)
        return next(fitting, moments[-1])

    def moments(self, item: Card) -> list[str]:
        """Ways to say when a card is, the fullest first. Where there are counts, each gives the count."""
        time = format_time(self.session.playback.clock.time_at(item.start), 1)
        count = count_text(self.session.project.beats, item.start)
        if not count:
            return [time]
        named = self.tr("count {0}").format(count)
        # A bare number would read as part of a label such as "pose 4".
        brief = self.tr("on {0}").format(count)
        return [f"{named} · {time}", f"{brief} · {time}", named, brief]

    def describe(self, item: Card) -> str:
        heading = self.tr("Your example") if is_example(item) else ""
        if lies_elsewhere(item):
            facts = [*self.whereabouts(item), self.tr("Double-click to open that take.")]
        else:
            facts = self._facts(item)
        return "\n".join(filter(None, (heading, caption_of(item), *facts)))

    def whereabouts(self, item: Moment) -> list[str]:
        """Its take, and its time there or why that is not known."""
        pose = self.other_takes.get(item)
        return [item.file.name if item.file else "", (pose.time or pose.problem) if pose else ""]

    def _facts(self, item: Card) -> list[str]:
        moment = moment_text(self.session.playback.clock, item.start)
        count = describe_count(item.start, self.session)
        absent = ", ".join(map(dancer_title, self.thumbnails.artist(item.dancer).absent(shown_row(item))))
        absence = self.tr("{0} not captured").format(absent) if absent else ""
        return [
            moment,
            count,
            describe_confidence(item),
            dancer_title(item.dancer),
            absence,
            shown_note(item),
        ]

    def place_at(self, point: QPoint) -> int | None:
        """The card that is painted last lies on top."""
        under = [place for place in self.places_in_sight() if self.card_rect(place).contains(point)]
        return under[-1] if under else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.place_at(event.pos())) is not None:
            QToolTip.showText(event.globalPos(), tooltip(self.describe(self.items[place])), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().toPoint())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.click(place, event.modifiers())

    def click(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        item = self.items[place]
        if not is_example(item):
            self.choose(place, modifiers)
        elif item.file:
            # A stray click must not take the user out of the take that they are reviewing.
            text = self.tr("Your example is in {0}. Double-click it to open that take.")
            self.session.notices.said.emit(text.format(item.file.name))
        else:
            self.session.selection.select(self.session.selection.lane)
            self.session.playback.pause_at(item.start)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().toPoint())
        if place is not None and lies_elsewhere(self.items[place]):
            self.session.folder.moment_wanted.emit(self.items[place])
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        place = self.stepped(self.current or 0, key) if self.items else None
        if place is None:
            super().keyPressEvent(event)
        elif self.current is None and key != Qt.Key.Key_End:
            self.choose(self._past_examples(0), event.modifiers())
        else:
            place = min(max(place, 0), len(self.items) - 1)
            self.choose(self._past_examples(place, backwards=key == Qt.Key.Key_Left), event.modifiers())

    def _past_examples(self, place: int, backwards: bool = False) -> int:
        """The nearest card that can be selected. If that is none, `place`."""
        earlier = range(place, -1, -1) if backwards else ()
        places = chain(earlier, range(place, len(self.items)))
        return next((each for each in places if not is_example(self.items[each])), place)

    def choose(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        """Go to a card and select it. Shift extends the selection, and Ctrl adds or removes."""
        session = self.session
        item = self.items[place]
        anchor = place
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            ids = [each.id for each in self.items]
            anchor = ids.index(self._anchor_id) if self._anchor_id in ids else self.current or 0
            spanned = self.items[min(place, anchor) : max(place, anchor) + 1]
            chosen = [each for each in spanned if not is_example(each)]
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
        self.setAccessibleDescription(self.describe(item))
