"""Choosing what to measure by clicking the body."""

from PySide6.QtCore import QObject

from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.views.viewer.stage import Stage


class BodyPicker(QObject):
    def __init__(self, stage: Stage, measuring: Measuring) -> None:
        super().__init__(stage)
