"""A whole lane as a grid of poses, in groups that should look alike, so that a wrong one stands out."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from mocapsum_app import theme
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard import grouping
from mocapsum_app.views.storyboard.cards import GAP, Card, is_example
from mocapsum_app.views.storyboard.grid import CardGrid
from mocapsum_app.widgets.basic import STRETCH, check_box, choice, column, label, offer, row, slider
from mocapsum_app.widgets.painting import LEFT, paint_text
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.project.model import caption_of

BY_LABEL, BY_TIME = "label", "time"
"""Any other grouping is the id of a lane of segments."""
ODDNESS_JOB = "storyboard order"


class PoseGrid(CardGrid):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Poses of the current lane"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.grouped_by = BY_LABEL
        self.oddest_first = False
        self.groups: grouping.Groups = {}
        self._oddness: dict[str, float] = {}
        self._by_time = self._starts = np.zeros(0, int)
        session.cleaning.changed.connect(self.refresh)

    def arrange(self, standing: list[Card]) -> None:
        # The cards are too narrow for a label and a time on one line.
        self.caption_lines = 2 if any(map(caption_of, standing)) else 1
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
        """Each group begins with the user's examples of the labels that it holds."""
        ordered: grouping.Groups = {}
        for name, items in self.groups.items():
            if self.oddest_first:
                items = sorted(items, key=lambda item: -self._oddness.get(item.id, 0))
            labels = {item.label for item in items}
            examples = [example for example in self.examples.values() if example.label in labels]
            ordered[name] = [*examples, *items]
        self.show_groups(ordered)
        places = np.flatnonzero([not is_example(item) for item in self.items])
        starts = np.array([item.start for item in self.items], int)
        self._by_time = places[np.argsort(starts[places], kind="stable")]
        self._starts = starts[self._by_time]

    def place_at_row(self, index: int) -> int | None:
        """The card that holds the playhead. Between cards, the page stays where it is."""
        at = int(np.searchsorted(self._starts, index, side="right")) - 1
        if at >= 0 and index < self.items[self._by_time[at]].stop:
            return int(self._by_time[at])
        return None

    def reveal(self, place: int) -> None:
        if not self.session.playback.playing:
            super().reveal(place)

    def paint_headings(self, painter: QPainter) -> None:
        vocabulary = self.session.project.vocabulary
        meanings = {entry.code: entry.name for entry in vocabulary}
        stand_ins = {BY_LABEL: self.tr("No label"), BY_TIME: self.tr("All")}
        nameless = stand_ins.get(self.grouped_by, self.tr("In no pattern"))
        names = list(self.groups)
        for group, top in self.headings_in_sight():
            name = names[group]
            painter.fillRect(GAP, top + 11, 10, 10, QColor(label_colour(name, vocabulary)))
            words = (name or nameless, meanings.get(name, ""), str(len(self.groups[name])))
            area = QRectF(GAP + 16, top + 2, self.viewport().width() - 30, self.heading_px - 2)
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
            (shown_name(lane), lane.id)
            for lane in self._session.project.open_lanes()
            if lane.kind == "segments"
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
