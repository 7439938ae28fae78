"""What a file does not say, asked beside a preview of it."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import structs
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QPlainTextEdit,
    QWidget,
)

from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import button, choice, label, offer, row
from mocapsum_core.body.heading import UP_AXES
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.body.units import UNITS
from mocapsum_core.errors import MissingOption
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.bare_tables import COLUMN_CHOICES
from mocapsum_core.readers.capture import RATES
from mocapsum_core.readers.loading import is_table, preview
from mocapsum_core.recording import Recording


class LoadOptionsDialog(asking.Dialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        options: LoadOptions,
        missing: MissingOption | None = None,
        take: Recording | None = None,
    ) -> None:
        form = QFormLayout()
        start = preview(path)
        head = QPlainTextEdit(start, readOnly=True, tabChangesFocus=True)
        question = label(f"{missing.problem}." if missing else "")
        super().__init__(parent, "", question, head, form)
        self.setWindowTitle(self.tr("How to read {0}").format(path.name))
        self._before = options
        self._needed = missing.option if missing else ""
        head.setAccessibleName(self.tr("The start of the file"))
        head.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        head.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        head.setVisible(bool(start))
        question.setVisible(missing is not None)
        self.rate = QDoubleSpinBox(maximum=RATES[1], decimals=3, value=options.rate or 0, suffix=" Hz")
        self.rate.setAccessibleName(self.tr("Frames a second"))
        self.rate.setSpecialValueText(self._unset("rate", take and f"{take.rate:g} Hz"))
        self.rate.valueChanged.connect(self._check)
        self._boxes: dict[str, QComboBox] = {}
        units = {unit: unit for unit in UNITS}
        axes = {str(axis): str(axis) for axis in UP_AXES}
        skeletons = {name: each.title for name, each in marker_sets().items()}
        self.units = self._box("units", self.tr("Units"), units, take and take.units_text)
        self.up = self._box("up", self.tr("Up axis"), axes, take and take.up_axis)
        self.columns = self._box("columns", self.tr("Columns"), COLUMN_CHOICES)
        self.skeleton = self._box("skeleton", self.tr("Skeleton"), skeletons)
        for field in (self.rate, self.units, self.up, self.columns):
            form.addRow(field.accessibleName(), field)
        form.setRowVisible(self.columns, is_table(path) or options.columns is not None)
        skeleton = row(self.skeleton, button(self.tr("An .asf file…"), self._choose_skeleton))
        skeleton.setStretch(0, 1)
        form.addRow(self.skeleton.accessibleName(), skeleton)
        if self._needed:
            fields = {"rate": self.rate, **self._boxes}
            fields[self._needed].setFocus()
        self._check()
        self.resize(660, 440 if start else 0)

    @property
    def options(self) -> LoadOptions:
        chosen = {option: box.currentData() for option, box in self._boxes.items()}
        return structs.replace(self._before, rate=self.rate.value() or None, **chosen)

    def _unset(self, option: str, found: object) -> str:
        if option == self._needed:
            return self.tr("please say")
        overruled = getattr(self._before, option) is not None
        return self.tr("automatic") + (f" ({found})" if found and not overruled else "")

    def _box(self, option: str, title: str, usual: Mapping[str, str], found: object = None) -> QComboBox:
        box = choice(title)
        given = getattr(self._before, option)
        self._boxes[option] = box
        titles = usual if given in (None, *usual) else {**usual, given: given}
        offer(box, [(self._unset(option, found), None), *((text, value) for value, text in titles.items())])
        box.setCurrentIndex(max(box.findData(given), 0))
        box.currentIndexChanged.connect(self._check)
        return box

    def _choose_skeleton(self) -> None:
        if path := asking.file_to_open(self, self.tr("Skeleton"), "*.asf *.ASF"):
            self.skeleton.addItem(path.name, str(path))
            self.skeleton.setCurrentIndex(self.skeleton.count() - 1)

    def _check(self) -> None:
        answered = not self._needed or getattr(self.options, self._needed) is not None
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(answered)
