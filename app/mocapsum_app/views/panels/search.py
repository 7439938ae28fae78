"""The Search panel: the best matches across the folder as a grid of poses, after what was searched for."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.searching import SEARCH_JOB, Searching
from mocapsum_app.session.describing import percent
from mocapsum_app.session.moments import Moment
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.views.storyboard.cards import GAP, Card, is_example
from mocapsum_app.views.storyboard.grid import CardGrid
from mocapsum_app.widgets.basic import STRETCH, check_box, column, label, row, tooltip
from mocapsum_core.body.names import dancer_title

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class MatchGrid(CardGrid):
    """The arrows move from card to card without opening anything; a click or Enter opens."""

    caption_lines = 2
    follows_marks = False
    heading_px = 0

    def __init__(self, searching: Searching) -> None:
        super().__init__(searching.session)
        self.setAccessibleName(self.tr("Matches"))
        self.picture_height = 96
        self._searching = searching
        self._cursor = 0
        searching.changed.connect(self._start_anew)
        self.session.jobs.changed.connect(self._update_advice)

    def _start_anew(self) -> None:
        self._cursor = 0
        self.verticalScrollBar().setValue(0)
        self.refresh()

    def _update_advice(self) -> None:
        if not self.items:
            self.redraw()

    def listed(self) -> list[Card]:
        found = self._searching.found
        moments = [found.example, *found.matches] if found else []
        self.other_takes.want(moments)
        return list(moments)

    def arrange(self, standing: list[Card]) -> None:
        self.show_groups({"": standing})

    def picture_aspect(self) -> float:
        """Not the open take's, so that the cards stay in place while one take after another opens."""
        return 1.1

    def place_at_row(self, index: int) -> None:
        """The grid does not follow the playhead."""

    def is_selected(self, place: int) -> bool:
        return place == self._cursor

    def advice(self) -> str:
        if self.session.jobs.is_running(SEARCH_JOB):
            return self.tr("Searching the folder…")
        return self.tr("Go to a pose, or set a range, and press Search.")

    def caption(self, item: Card, width: float) -> list[tuple[str, str]]:
        assert isinstance(item, Moment)
        assert item.file
        pose = self.other_takes.get(item)
        time = pose.time if pose else ""
        # Takes' names often differ only at their ends.
        name = self.fontMetrics().elidedText(item.file.stem, Qt.TextElideMode.ElideMiddle, int(width))
        if is_example(item):
            return [(self.tr("Searched for"), ""), (name, "")]
        return [(name, ""), (time, self.tr("mirrored") if item.mirrored else "")]

    def describe(self, item: Card) -> str:
        assert isinstance(item, Moment)
        likeness = self.tr("{0} alike").format(percent(item.confidence or 0))
        heading = self.tr("Searched for") if is_example(item) else likeness
        return "\n".join(
            filter(None, (heading, item.caption, *self.whereabouts(item), dancer_title(item.dancer)))
        )

    def click(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        # After a click, the arrows step through frames and Enter marks, as they do everywhere else.
        self.clearFocus()
        self._open(place)

    def _open(self, place: int) -> None:
        self._move_to(place)
        self.session.folder.moment_wanted.emit(self.items[place])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has opened the take."""

    def event(self, event: QEvent) -> bool:
        # Elsewhere, Enter places a mark.
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and event.key() in ENTER:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.items:
            return
        if event.key() in ENTER:
            self._open(self._cursor)
        elif (place := self.stepped(self._cursor, Qt.Key(event.key()))) is not None:
            self._move_to(min(max(place, 0), len(self.items) - 1))
        else:
            super().keyPressEvent(event)

    def _move_to(self, place: int) -> None:
        self._cursor = place
        self.reveal(place)
        self.redraw()
        self.setAccessibleDescription(self.describe(self.items[place]))


class SearchPanel(Panel):
    def __init__(self, searching: Searching, actions: Actions) -> None:
        super().__init__(searching.changed)
        self.setAccessibleName(self.tr("Search"))
        self._searching = searching
        self.heading = label(tone="muted")
        self.problems = label(tone="warning")
        self.mirrored = check_box(self.tr("Mirrored too"))
        self.mirrored.toggled.connect(searching.set_mirrored)
        self.grid = MatchGrid(searching)
        tools = row(actions.button("search", self.tr("Search")), self.mirrored, STRETCH)
        layout = column(column(tools, self.heading, self.problems, margin=GAP), self.grid, spacing=0)
        layout.setStretchFactor(self.grid, 1)
        self.setLayout(layout)

    def sizeHint(self) -> QSize:
        return QSize(370, 500)

    def refresh(self) -> None:
        found = self._searching.found
        problems = found.problems if found else {}
        self.heading.setText(self._summary())
        self.heading.setVisible(found is not None)
        text = self.tr("Takes that could not be searched: {0} (hover to see why).")
        self.problems.setText(text.format(len(problems)))
        self.problems.setToolTip(tooltip("\n".join(f"{name}: {why}" for name, why in problems.items())))
        self.problems.setVisible(bool(problems))

    def _summary(self) -> str:
        found = self._searching.found
        if found is None or not found.matches:
            return self.tr("Nothing like it was found.")
        return self.tr("The nearest first, by likeness in %. Click to go there.")
