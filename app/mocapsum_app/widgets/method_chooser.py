"""Choosing the methods and features that a table compares."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout, QWidget

from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import column, label, tooltip
from mocapsum_core.evaluation.trials import WITH_SAE, WITHOUT_SAE, ComparisonSettings
from mocapsum_core.keyframes.catalog import METHODS, PAPER_METHODS

ACROSS = 3


class CheckBoxGrid(QWidget):
    """Boxes that start ticked, by name."""

    changed = Signal()

    def __init__(self, heading: str, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.boxes = {name: QCheckBox(title) for name, title in titles.items()}
        grid = QGridLayout()
        for place, box in enumerate(self.boxes.values()):
            box.setChecked(True)
            box.toggled.connect(self.changed)
            grid.addWidget(box, *divmod(place, ACROSS))
            grid.setColumnStretch(place % ACROSS, 1)
        self.setLayout(column(label(heading, "heading"), grid))

    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]


class MethodChooser(QWidget):
    """Its dialog cannot be accepted while the ticks leave a method with nothing to run on."""

    def __init__(self) -> None:
        super().__init__()
        self.methods = CheckBoxGrid(
            self.tr("Methods"), {each.method: each.title for each in ComparisonSettings().variants()}
        )
        for name, box in self.methods.boxes.items():
            if name in METHODS:
                box.setToolTip(tooltip(METHODS[name].help))
        self.features = CheckBoxGrid(
            self.tr("What the paper's methods compare poses by"),
            {
                WITH_SAE: self.tr("A learned description (sae)"),
                "pca": self.tr("Principal components (pca)"),
                WITHOUT_SAE: self.tr("The joints themselves (raw)"),
            },
        )
        self.setLayout(column(self.methods, self.features))
        for ticks in (self.methods, self.features):
            ticks.changed.connect(self._check)

    def settings(self) -> dict[str, Any]:
        """Fields of `ComparisonSettings`."""
        return {"methods": self.methods.ticked(), "features": self.features.ticked()}

    def _check(self) -> None:
        methods = self.methods.ticked()
        needed = any(name in PAPER_METHODS for name in methods)
        self.features.setEnabled(needed)
        dialog = self.window()
        if isinstance(dialog, asking.Dialog):
            complete = bool(methods) and (bool(self.features.ticked()) or not needed)
            dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(complete)
