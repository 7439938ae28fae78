"""How often a segment's figure is danced, and to which side."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from mocapsum_app.widgets.asking import Dialog
from mocapsum_core.project.model import Segment


class RepetitionsDialog(Dialog):
    def __init__(self, parent: QWidget, segment: Segment) -> None:
        form = QFormLayout()
        super().__init__(parent, "", form)
        self.setWindowTitle(self.tr("Repetitions and side"))
        self.times = QSpinBox(minimum=1, maximum=9999)
        self.times.setValue(min(segment.repeats or 1, self.times.maximum()))
        self.times.setAccessibleName(self.tr("Times in a row"))
        self.mirrored = QCheckBox(self.tr("Mirrored: danced to the other side"))
        self.mirrored.setChecked(bool(segment.mirrored))
        form.addRow(self.times.accessibleName(), self.times)
        form.addRow(self.mirrored)

    def changes_to(self, segment: Segment) -> dict[str, int | bool | None]:
        """The fields that were changed from those of `segment`, so that others selected keep the rest."""
        times = self.times.value()
        fields = {"repeats": times if times > 1 else None, "mirrored": self.mirrored.isChecked() or None}
        return {name: value for name, value in fields.items() if value != (getattr(segment, name) or None)}
