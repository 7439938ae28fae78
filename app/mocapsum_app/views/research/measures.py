"""The Measures panel: the curves on the timeline, the current lane's table, and a figure's repetitions."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.views.research.measure_choice import ChoicePage
from mocapsum_app.views.research.measure_table import TablePage
from mocapsum_app.widgets.docks import Lazy

if TYPE_CHECKING:
    from mocapsum_app.views.research.measure_figure import FigurePage


def _figure_page(measuring: Measuring) -> "FigurePage":
    from mocapsum_app.views.research.measure_figure import FigurePage

    return FigurePage(measuring)


class MeasuresPanel(QTabWidget):
    def __init__(self, measuring: Measuring, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Measures"))
        self.tabBar().setAccessibleName(self.tr("Measures"))
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choice = ChoicePage(measuring, actions)
        self.table = TablePage(measuring, actions)
        self.figure = Lazy(lambda: _figure_page(measuring))
        self.addTab(self.choice, self.tr("Curves"))
        self.addTab(self.table, self.tr("Table"))
        self.addTab(self.figure, self.tr("Repetitions and lag"))
