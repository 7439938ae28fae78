"""The Measures panel."""

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.measuring import Measuring


class MeasuresPanel(QWidget):
    def __init__(self, measuring: Measuring, actions: Actions) -> None:
        super().__init__()
