"""Choosing what to measure by clicking the body."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.views.viewer.orbit_view import CLICK_PX
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_app.widgets.basic import menu_text, tooltip

if TYPE_CHECKING:
    from mocapsum_core.measures.catalog import Catalog
    from mocapsum_core.measures.measure import Measure
    from mocapsum_core.measures.places import Place


class BodyPicker(QObject):
    """It only watches the mouse, and acts on a release where the press was: any drag still orbits."""

    def __init__(self, stage: Stage, measuring: Measuring) -> None:
        super().__init__(stage)
        self.menu = QMenu(stage, toolTipsVisible=True)
        self._view = stage.figures
        self._measuring = measuring
        self._measures = measuring.measures
        self._pressed_at: QPointF | None = None
        self._pressed_point: int | None = None
        self._distance_from: Place | None = None
        self._view.installEventFilter(self)
        measuring.session.take_changed.connect(lambda: self._await_other_end(None))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position()
            # While the take plays, the joint will have moved on by the release.
            self._pressed_point = self._view.point_at(event.position())
        elif self._pressed_at is not None:
            if (event.position() - self._pressed_at).manhattanLength() > CLICK_PX:
                self._pressed_at = None
            elif event.type() == QEvent.Type.MouseButtonRelease:
                self._pressed_at = None
                self._clicked(self._pressed_point, event.globalPosition().toPoint())
        return False

    def _clicked(self, point: int | None, where: QPoint) -> None:
        first = self._distance_from
        self._await_other_end(None)
        if first is not None:
            self._measuring.notices.said.emit("")
        if point is not None:
            self._measures.with_catalog(partial(self._picked, point, first, where))

    def _picked(self, point: int, first: "Place | None", where: QPoint, catalog: "Catalog") -> None:
        place = catalog.place_at(point)
        if first is None:
            self._offer(catalog, place, where)
        elif place != first:
            self._measures.add([catalog.distance(first, place)])

    def _offer(self, catalog: "Catalog", place: "Place", where: QPoint) -> None:
        self.menu.clear()
        for measure in catalog.at(place):
            self._add_entry(measure)
        distance = self.tr("Distance from {0} to…").format(catalog.title_of(place))
        self.menu.addAction(menu_text(distance), partial(self._await_other_end, place))
        self.menu.addSeparator()
        for measure in catalog.near(place):
            self._add_entry(measure)
        self.menu.addAction(self.tr("All measures…"), self._measuring.show_measures)
        self.menu.popup(where)

    def _add_entry(self, measure: "Measure") -> None:
        entry = self.menu.addAction(menu_text(measure.title[:1].upper() + measure.title[1:]))
        entry.setToolTip(tooltip(measure.definition))
        entry.setCheckable(True)
        entry.setChecked(measure.name in self._measures.chosen)
        entry.toggled.connect(partial(self._measuring.set_shown, measure))

    def _await_other_end(self, first: "Place | None") -> None:
        self._distance_from = first
        if first is None:
            self._view.unsetCursor()
        else:
            self._view.setCursor(Qt.CursorShape.CrossCursor)
            self._measuring.notices.said.emit(self.tr("Click the other point, or the floor to cancel."))
