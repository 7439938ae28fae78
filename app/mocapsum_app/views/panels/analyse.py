"""The Analyse panel: one button and two sliders, with the methods one click deeper."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from mocapsum_app.commands.analysing import CATALOGS, STEPS, Analysing, Kind, Run
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.views.panels.count_slider import CountSlider
from mocapsum_app.widgets.basic import STRETCH, button, choice, column, configured, folded, label, offer, row
from mocapsum_app.widgets.form import ParameterForm
from mocapsum_app.window.actions import Actions
from mocapsum_core.project.lanes import own_lane

SET_ELSEWHERE = {"start", "stop"}


class MethodForm(QWidget):
    def __init__(self, analysing: Analysing, kind: Kind) -> None:
        super().__init__()
        self._analysing, self._kind = analysing, kind
        self.method, self.help, self.form = choice(self.tr("Method")), label(tone="muted"), ParameterForm()
        offer(self.method, [(method.title, method.name) for method in CATALOGS[kind].values()])
        self.in_range = configured(
            QCheckBox(self.tr("Only between in and out")), focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self.keep = configured(
            QCheckBox(self.tr("Keep my marks and fill in")), focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self.run = button(self.tr("Run this method"), lambda: analysing.session.attempt(self._run))
        self.setLayout(column(self.method, self.help, self.form, self.in_range, self.keep, self.run))
        for check in (self.in_range, self.keep):
            check.setVisible(kind == "marks")
        self.method.currentIndexChanged.connect(self._show_method)
        analysing.session.take_changed.connect(self._show_method)
        self._show_method()

    def _show_method(self) -> None:
        method, take = CATALOGS[self._kind][self.method.currentData()], self._analysing.session.recording
        self.help.setText(method.help)
        self.form.show_parameters(
            (parameter for parameter in method.parameters if parameter.name not in SET_ELSEWHERE),
            {"dancer": [dancer.name for dancer in take.body.dancers] if take else []},
        )

    def _run(self) -> None:
        session = self._analysing.session
        settings: dict[str, Any] = self.form.values()
        if self.in_range.isChecked():
            settings["start"], settings["stop"] = self._analysing.range
        if self.keep.isChecked():
            mine = own_lane(session.project, session.author, "marks", "")
            settings["keep"] = [mark.index for mark in mine.marks if session.playback.clock.holds(mark.index)]
        self._analysing.start([Run(self._kind, self.method.currentData(), settings)])


class AnalysePanel(Panel):
    def __init__(self, analysing: Analysing, actions: Actions) -> None:
        session = analysing.session
        super().__init__(
            session.project_changed, session.results.changed, session.selection.lane_changed, delay_ms=30
        )
        self.analyse = actions.button("analyse", primary=True)
        self.analyse.setMinimumHeight(32)
        self.key_frames = CountSlider(
            analysing, "marks", self.tr("Key frames"), (self.tr("fewer"), self.tr("more"))
        )
        self.patterns = CountSlider(
            analysing, "segments", self.tr("Patterns"), (self.tr("coarser"), self.tr("finer"))
        )
        self.key_frame_form = MethodForm(analysing, "marks")
        self.pattern_form = MethodForm(analysing, "segments")
        self.steps = button(
            self.tr("Find the steps"), lambda: analysing.session.attempt(lambda: analysing.start([STEPS]))
        )
        self.steps.setToolTip(self.tr("The steps within each figure, as a lane of their own."))
        self.setLayout(
            column(
                self.analyse,
                self.key_frames,
                folded(self.tr("Methods and settings"), self.key_frame_form),
                self.patterns,
                row(self.steps),
                actions.button("learn_patterns"),
                actions.button("apply_elsewhere"),
                folded(self.tr("Methods and settings"), self.pattern_form),
                STRETCH,
                margin=8,
            )
        )

    def refresh(self) -> None:
        self.key_frames.refresh()
        self.patterns.refresh()
