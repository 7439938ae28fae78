"""Choosing what to measure or repair by clicking the body."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from mocapsum_app.commands.correcting import Correcting
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.dialogs.markers import MarkersDialog
from mocapsum_app.session.naming import with_dancer_titles
from mocapsum_app.views.viewer.orbit_view import CLICK_PX
from mocapsum_app.views.viewer.stage import Stage
from mocapsum_app.widgets.basic import menu_text, tooltip

if TYPE_CHECKING:
    from mocapsum_core.measures.catalog import Catalog
    from mocapsum_core.measures.measure import Measure
    from mocapsum_core.measures.places import Place


class BodyPicker(QObject):
    """It only watches the mouse, and acts on a release where the press was: any drag still orbits."""

    choosing_began = Signal()

    def __init__(self, stage: Stage, measuring: Measuring, correcting: Correcting) -> None:
        super().__init__(stage)
        self.menu = QMenu(stage, toolTipsVisible=True)
        self._view = stage.figures
        self._measuring = measuring
        self._measures = measuring.measures
        self._pressed_at: QPointF | None = None
        self._pressed_point: int | None = None
        self._distance_from: Place | None = None
        self._correcting = correcting
        self._choosing: MarkersDialog | None = None
        self._view.installEventFilter(self)
        correcting.markers_wanted.connect(self._choose_for)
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

    def _choose_for(self, dialog: MarkersDialog) -> None:
        self._await_other_end(None)
        self._choosing = dialog
        dialog.changed.connect(self._show_chosen)
        dialog.finished.connect(self._stop_choosing)
        self._show_chosen()
        self.choosing_began.emit()
        # Over the side panel, where it hides no marker.
        dialog.adjustSize()
        window = self._view.window()
        dialog.move(window.mapToGlobal(QPoint(window.width() - dialog.width() - 12, 72)))

    def _stop_choosing(self) -> None:
        self._choosing = None
        self._show_chosen()

    def _show_chosen(self) -> None:
        self._view.chosen_markers = self._choosing.points if self._choosing else None
        self._view.redraw()

    def _clicked(self, point: int | None, where: QPoint) -> None:
        if self._choosing:
            if point is not None:
                self._choosing.choose(point)
            return
        first = self._distance_from
        self._await_other_end(None)
        if first is not None:
            self._measuring.notices.said.emit("")
        if point is not None:
            self._measures.with_catalog(partial(self._picked, point, first, where))

    def _picked(self, point: int, first: "Place | None", where: QPoint, catalog: "Catalog") -> None:
        place = catalog.place_at(point)
        if first is None:
            self._offer(catalog, place)
            self._offer_repairs(point)
            self.menu.popup(where)
        elif place != first:
            self._measures.add([catalog.distance(first, place)])

    def _offer(self, catalog: "Catalog", place: "Place") -> None:
        self.menu.clear()
        for measure in catalog.at(place):
            self._add_entry(measure)
        distance = self.tr("Distance from {0} to…").format(with_dancer_titles(catalog.title_of(place)))
        self.menu.addAction(menu_text(distance), partial(self._await_other_end, place))
        self.menu.addSeparator()
        for measure in catalog.near(place):
            self._add_entry(measure)
        self.menu.addAction(self.tr("All measures…"), self._measuring.show_measures)

    def _offer_repairs(self, point: int) -> None:
        assert self._view.model
        name = menu_text(self._view.model.name_of(point))
        self.menu.addSeparator()
        self.menu.addAction(
            self.tr("Swap {0} with another marker…").format(name),
            partial(self._repair, self._correcting.swap_markers, point),
        )
        self.menu.addAction(
            self.tr("Ignore {0}…").format(name), partial(self._repair, self._correcting.ignore_marker, point)
        )

    def _repair(self, command: Callable[[int], None], point: int) -> None:
        self._correcting.session.attempt(partial(command, point))

    def _add_entry(self, measure: "Measure") -> None:
        title = with_dancer_titles(measure.title)
        entry = self.menu.addAction(menu_text(title[:1].upper() + title[1:]))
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
