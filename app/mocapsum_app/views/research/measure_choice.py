"""The page of the Measures panel on which curves are chosen from a list, as a click on the body does."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.session.naming import with_dancer_titles
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import boxed, button, choice, column, configured, label, offer, row
from mocapsum_core.measures.catalog import Catalog
from mocapsum_core.measures.measure import Measure


class ChoicePage(Panel):
    def __init__(self, measuring: Measuring, actions: Actions) -> None:
        super().__init__(measuring.measures.changed)
        self._measuring = measuring
        self._measures = measuring.measures
        self._catalog: Catalog | None = None
        self._listed: list[Measure] = []
        self.search = QLineEdit(placeholderText=self.tr("Search the measures"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.tr("Search the measures"))
        self.search.textChanged.connect(self._filter)
        self.list = configured(QListWidget(), accessibleName=self.tr("Measures"), uniformItemSizes=True)
        self.list.setSpacing(2)
        self.list.itemChanged.connect(self._ticked)
        self.list.itemActivated.connect(self._toggle)
        self.list.currentRowChanged.connect(self._explain)
        self.about = label(tone="muted")
        self.ends = (choice(self.tr("Distance from")), choice(self.tr("Distance to")))
        self.add_distance = button(self.tr("Add"), self._add_distance)
        # One above the other, since a dancer's name and a joint's need the whole width.
        between = row(
            label(self.tr("Distance"), wrap=False), column(*self.ends, spacing=2), self.add_distance
        )
        between.setStretch(1, 1)
        self._distance = boxed(between)
        top = row(self.search, actions.button("clear_measures", self.tr("Remove all")))
        self.setLayout(column(top, self.list, self.about, self._distance, margin=8))

    def refresh(self) -> None:
        if self._measuring.session.recording is None:
            return
        catalog = self._measures.catalog
        if catalog is not self._catalog:
            self._list_anew(catalog)
        listed = {measure.name for measure in self._listed}
        with QSignalBlocker(self.list):
            # Distances are listed once they have been chosen.
            for measure in self._measures.chosen.values():
                if measure.name not in listed:
                    self._insert(0, measure)
            for line, measure in enumerate(self._listed):
                is_chosen = measure.name in self._measures.chosen
                self.list.item(line).setCheckState(
                    Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked
                )
        self._filter()
        self._explain()

    def _list_anew(self, catalog: Catalog) -> None:
        self._catalog = catalog
        with QSignalBlocker(self.list):
            self.list.clear()
            self._listed = []
            for line, measure in enumerate(catalog.listed()):
                self._insert(line, measure)
        for number, end in enumerate(self.ends):
            offer(
                end,
                [
                    (with_dancer_titles(catalog.title_of(place)), at)
                    for at, place in enumerate(catalog.places)
                ],
            )
            end.setCurrentIndex(number)
        self._distance.setVisible(len(catalog.places) > 1)

    def _insert(self, line: int, measure: Measure) -> None:
        self._listed.insert(line, measure)
        self.list.insertItem(line, with_dancer_titles(measure.heading()))

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for line, measure in enumerate(self._listed):
            self.list.setRowHidden(
                line, not all(word in with_dancer_titles(measure.title).casefold() for word in words)
            )

    def _explain(self) -> None:
        if self.list.currentRow() >= 0:
            measure = self._listed[self.list.currentRow()]
            self.about.setText(f"{measure.name}: {with_dancer_titles(measure.definition)}")
        elif not self._listed:
            self.about.setText(
                self.tr("Pictures have no points to measure. The table still gives the timing.")
            )
        else:
            self.about.setText(
                self.tr(
                    "Tick a measure, or click a joint in the viewer, to see its curve on the timeline. "
                    "Angles are between straight segments, and are not those of a clinical model."
                )
            )

    def _ticked(self, item: QListWidgetItem) -> None:
        self.list.setCurrentItem(item)
        self._measuring.set_shown(
            self._listed[self.list.row(item)], item.checkState() == Qt.CheckState.Checked
        )
        self.invalidate()

    def _toggle(self, item: QListWidgetItem) -> None:
        measure = self._listed[self.list.row(item)]
        self._measuring.set_shown(measure, measure.name not in self._measures.chosen)

    def _add_distance(self) -> None:
        catalog = self._measures.catalog
        one, other = (catalog.places[end.currentData()] for end in self.ends)
        self._measures.add([catalog.distance(one, other)])
