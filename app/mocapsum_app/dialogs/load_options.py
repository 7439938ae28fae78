"""What a file does not say, asked beside a preview of it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import shorten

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

from mocapsum_app.dialogs.table_layout import LayoutEditor
from mocapsum_app.dialogs.trial_figure import TrialFigure
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import button, choice, column, label, offer, row, set_tone, tooltip
from mocapsum_core.body.heading import UP_AXES
from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.own_video import is_video
from mocapsum_core.project.settings import AS_STORED, LoadOptions
from mocapsum_core.readers.capture import RATES
from mocapsum_core.readers.known_layouts import known_layouts
from mocapsum_core.readers.loading import is_table, preview
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import COLUMN_CHOICES, remember_columns, text_of
from mocapsum_core.readers.table_trial import proposed_columns, proposed_roles, trial_take
from mocapsum_core.readers.tables import head_of
from mocapsum_core.recording import Recording

_LONGEST_REMARK = 260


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
        table = _table_head(path)
        editor = LayoutEditor(table) if table else None
        figure, outcome, remarks = TrialFigure(), label(tone="heading"), label()
        settings = row(column(form, outcome, remarks, None), figure, spacing=14)
        super().__init__(parent, "", question, editor or head, settings)
        self.editor, self.figure, self.outcome, self._remarks = editor, figure, outcome, remarks
        self._path, self._table, self._is_table = path, table, is_table(path)
        self._is_refused = False
        settings.setStretch(0, 2)
        settings.setStretch(1, 1)
        for part in (figure, outcome, remarks):
            part.setVisible(self._is_table)
        self.setWindowTitle(self.tr("How to read {0}").format(path.name))
        self._before = options
        self._needed = missing.option if missing else ""
        head.setAccessibleName(self.tr("The start of the file"))
        head.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        head.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        if editor is None:
            head.setVisible(bool(start))
        question.setVisible(missing is not None)
        self.rate = QDoubleSpinBox(maximum=RATES[1], decimals=3, value=options.rate or 0)
        self.rate.setAccessibleName(self.tr("Frames a second"))
        self.rate.setSpecialValueText(self._unset("rate", take and f"{take.rate:g}"))
        self.rate.valueChanged.connect(self._check)
        self._boxes: dict[str, QComboBox] = {}
        units = {
            "mm": self.tr("millimetres"),
            "cm": self.tr("centimetres"),
            "dm": self.tr("decimetres"),
            "m": self.tr("metres"),
            "in": self.tr("inches"),
            "ft": self.tr("feet"),
            "cmu": self.tr("5.6 cm, as in Carnegie Mellon's files"),
        }
        axes = {str(axis): str(axis) for axis in UP_AXES}
        skeletons = {name: each.title for name, each in marker_sets().items()}
        self.units = self._box(
            "units", self.tr("Lengths are in"), units, take and units.get(take.units_text, take.units_text)
        )
        self.up = self._box("up", self.tr("Which way is up"), axes, take and take.up_axis)
        self.up.setToolTip(self.tr("If the dancers lie down or stand on their heads, try another."))
        self.units.setToolTip(self.tr("If the dancers are giants or tiny, try another."))
        programs = {name: known.title for name, known in known_layouts().items() if table and known.needs}
        as_stored = {AS_STORED: self.tr("As stored, even if that makes no body")}
        layouts = COLUMN_CHOICES | programs if self._is_table else as_stored
        self.columns = self._box("columns", self.tr("Columns"), layouts)
        self.skeleton = self._box("skeleton", self.tr("Skeleton"), skeletons)
        for field in (self.rate, self.units, self.up, self.columns):
            form.addRow(field.accessibleName(), field)
        form.setRowVisible(self.columns, bool(table or options.columns or self._needed == "columns"))
        skeleton = row(self.skeleton, button(self.tr("An .asf file…"), self._choose_skeleton))
        skeleton.setStretch(0, 1)
        form.addRow(self.skeleton.accessibleName(), skeleton)
        if is_video(path):
            for place in range(1, form.rowCount()):
                form.setRowVisible(place, False)
        if self._needed:
            fields = {"rate": self.rate, **self._boxes}
            fields[self._needed].setFocus()
        if editor:
            editor.edited.connect(lambda: self._choose_columns(text_of(editor.roles)))
            self.accepted.connect(self._remember)
        if table and self._needed == "columns" and (proposal := proposed_columns(table)):
            self._choose_columns(proposal)
        self._try()
        self.resize(*((980, 620) if self._is_table else (660, 440 if start else 0)))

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
        box.currentIndexChanged.connect(self._try)
        return box

    def _choose_skeleton(self) -> None:
        if path := asking.file_to_open(self, self.tr("Skeleton"), "*.asf *.ASF"):
            self.skeleton.addItem(path.name, str(path))
            self.skeleton.setCurrentIndex(self.skeleton.count() - 1)

    def _choose_columns(self, text: str) -> None:
        title = self.tr("As shown above")
        if self.columns.findText(title) < 0:
            self.columns.addItem(title)
        place = self.columns.findText(title)
        self.columns.setItemData(place, text)
        if place == self.columns.currentIndex():
            self._try()
        self.columns.setCurrentIndex(place)

    def _remember(self) -> None:
        assert self._table and self.editor
        with suppress(OSError, MocapError):  # this take opens all the same
            if not self.editor.remember.isChecked():
                remember_columns(self._table, None)
            elif self.options.columns != self._before.columns:
                remember_columns(self._table, self.options.columns)

    def _try(self) -> None:
        """Show what the start of a table becomes with the present options."""
        if self._table and self.editor:
            self.editor.show_roles(proposed_roles(self._table, self.options.columns))
        if self._is_table:
            try:
                take = trial_take(self._path, self.options)
            except MissingOption as error:
                self._show_trial(None, f"{error.problem}.", is_refused=True)
            except MocapError as error:  # the rest of the file may hold what its start lacks
                self._show_trial(None, str(error))
            else:
                self._show_trial(take, " ".join(take.warnings))
        self._check()

    def _show_trial(self, take: Recording | None, remark: str, is_refused: bool = False) -> None:
        self._is_refused = is_refused
        self.figure.show_take(take)
        if take is None:
            self.outcome.setText(self.tr("It cannot be read this way"))
        elif take.features is not None:
            self.outcome.setText(self.tr("Measurements: {0}, with no body").format(len(take.feature_names)))
        else:
            text = self.tr("Dancers: {0} · Points: {1}")
            self.outcome.setText(text.format(len(take.body.dancers), len(take.point_names)))
        self._remarks.setText(shorten(remark, _LONGEST_REMARK, placeholder=" …"))
        self._remarks.setToolTip(tooltip(remark) if remark else "")
        set_tone(self._remarks, "bad" if take is None else "muted")

    def _check(self) -> None:
        answered = not self._needed or getattr(self.options, self._needed) is not None
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(answered and not self._is_refused)


def _table_head(path: Path) -> Head | None:
    """None unless the file is a table whose columns can be given roles."""
    try:
        return head_of(path) if is_table(path) else None
    except MocapError:
        return None
