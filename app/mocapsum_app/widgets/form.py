"""A form made from declared parameters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from mocapsum_app.widgets.basic import check_box, choice, configured, label, offer, tooltip
from mocapsum_core.util.methods import Parameter, Value

LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Offer:
    """The choices of a parameter that depend on the take or the folder, such as the dancers."""

    names: Sequence[str] = ()
    """A number has none."""
    unset: str = ""
    """What it means to choose none of them, if not "automatic"."""
    title_of: Callable[[str], str] = str


class ParameterForm(QWidget):
    changed = Signal()

    def __init__(self, parameters: Iterable[Parameter] = (), explained: bool = False) -> None:
        """`explained` shows each parameter's help beneath it, where there is room for that."""
        super().__init__()
        self._explained = explained
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._readers: dict[str, Callable[[], Value]] = {}
        self.fields: dict[str, QWidget] = {}
        self.show_parameters(parameters)

    def show_parameters(
        self,
        parameters: Iterable[Parameter],
        offered: Mapping[str, Offer] | None = None,
        values: Mapping[str, Value] | None = None,
    ) -> None:
        """`values` are shown in place of the defaults."""
        offered = offered or {}
        values = values or {}
        while self._form.rowCount():
            self._form.removeRow(0)
        self._readers = {}
        self.fields = {}
        for parameter in parameters:
            field, read = self._field(
                parameter, offered.get(parameter.name), values.get(parameter.name, parameter.default)
            )
            self._readers[parameter.name] = read
            field.setAccessibleName(parameter.title)
            field.setToolTip(tooltip(parameter.help))
            self.fields[parameter.name] = field
            if parameter.type is bool:
                self._form.addRow(field)
            else:
                self._form.addRow(parameter.title, field)
            if self._explained:
                self._form.addRow(label(parameter.help, "muted"))

    def values(self) -> dict[str, Value]:
        return {name: read() for name, read in self._readers.items()}

    def _field(
        self, parameter: Parameter, offered: Offer | None, value: Value
    ) -> tuple[QWidget, Callable[[], Value]]:
        default = parameter.default
        if parameter.type is bool:
            check = configured(check_box(parameter.title), checked=bool(value))
            check.toggled.connect(self.changed)
            return check, lambda: default if check.isChecked() == bool(default) else check.isChecked()
        if parameter.choices or (offered is not None and parameter.type is str):
            box = choice(parameter.title)
            offered = offered or Offer(parameter.choices, title_of=parameter.title_of)
            entries: list[tuple[str, object]] = [(offered.title_of(name), name) for name in offered.names]
            if default not in offered.names:
                entries.insert(0, (offered.unset or self.tr("automatic"), default))
            offer(box, entries)
            box.setCurrentIndex(max(box.findData(value), 0))
            box.currentIndexChanged.connect(self.changed)
            return box, box.currentData
        if parameter.type is str:
            line = QLineEdit(str(value or ""))
            line.textChanged.connect(self.changed)
            return line, lambda: line.text() or default
        return self._number(parameter, value, offered.unset if offered else self.tr("automatic"))

    def _number(
        self, parameter: Parameter, shown: Value, if_unset: str
    ) -> tuple[QWidget, Callable[[], Value]]:
        low = parameter.minimum or 0
        decimals = 3 if 0 < low < 0.01 else 2
        spin = QSpinBox() if parameter.type is int else QDoubleSpinBox(decimals=decimals)
        unset = parameter.default is None
        if unset:
            # One step below the range stands for "let the method choose".
            low -= 1 if parameter.type is int else 10**-decimals
        high = LARGEST if parameter.maximum is None else parameter.maximum
        value = low if shown is None else float(shown)
        if isinstance(spin, QSpinBox):
            spin.setRange(int(low), int(high))
            spin.setValue(int(value))
        else:
            spin.setRange(low, high)
            spin.setValue(value)
            spin.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        spin.valueChanged.connect(self.changed)
        spin.setMinimumWidth(80)
        spin.setSpecialValueText(if_unset if unset else "")
        return spin, lambda: None if unset and spin.value() == spin.minimum() else spin.value()
