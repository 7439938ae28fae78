"""The Analyse panel: two buttons and two sliders, with the methods one click deeper."""

from typing import Any

from PySide6.QtWidgets import QPushButton, QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.analysing import CATALOGS, Analysing, Analysis
from mocapsum_app.session.session import Kind
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.views.panels.count_slider import CountSlider
from mocapsum_app.views.panels.distance_slider import KeyFrameSliders
from mocapsum_app.widgets.basic import STRETCH, check_box, choice, column, folded, label, offer, row
from mocapsum_app.widgets.form import Offer, ParameterForm
from mocapsum_core.body.names import dancer_title
from mocapsum_core.util.methods import Method

SET_ELSEWHERE = {"start", "stop"}


def _both_titles(method: Method) -> str:
    return f"{method.plain_title} ({method.title})" if method.plain_title else method.title


class MethodForm(QWidget):
    def __init__(self, analysing: Analysing, kind: Kind, run: QPushButton) -> None:
        super().__init__()
        self._analysing = analysing
        self._kind = kind
        self.method = choice(self.tr("Method"))
        self.help = label(tone="muted")
        self.form = ParameterForm()
        offer(self.method, [(_both_titles(method), method.name) for method in CATALOGS[kind].values()])
        self.in_range = check_box(self.tr("Only in the range"))
        self.keep = check_box(self.tr("Keep my marks and fill in"))
        self.run = run
        self.setLayout(column(self.method, self.help, self.form, self.in_range, self.keep, self.run))
        for check in (self.in_range, self.keep):
            check.setVisible(kind == "marks")
        self.method.currentIndexChanged.connect(self._show_method)
        analysing.session.take_changed.connect(self._show_method)
        self._show_method()

    def _show_method(self) -> None:
        method = CATALOGS[self._kind][self.method.currentData()]
        take = self._analysing.session.recording
        self.help.setText(method.help)
        dancers = [dancer.name for dancer in take.body.dancers] if take else []
        left_out = SET_ELSEWHERE if take and take.kind == "points" else {*SET_ELSEWHERE, "within"}
        self.form.show_parameters(
            (parameter for parameter in method.parameters if parameter.name not in left_out),
            {"dancer": Offer(dancers, unset=self.tr("all"), title_of=dancer_title)},
        )

    def start(self) -> None:
        settings: dict[str, Any] = self.form.values()
        if self.in_range.isChecked():
            settings["start"], settings["stop"] = self._analysing.range
        if self.keep.isChecked():
            settings["keep"] = self._analysing.own_marks()
        self._analysing.start([Analysis(self._kind, self.method.currentData(), settings)])


class AnalysePanel(Panel):
    def __init__(self, analysing: Analysing, actions: Actions) -> None:
        session = analysing.session
        super().__init__(
            session.project_changed, session.results.changed, session.selection.lane_changed, delay_ms=30
        )
        self.analyse = actions.button("analyse", primary=True)
        self.summary = actions.button("summary_page")
        for button in (self.analyse, self.summary):
            button.setMinimumHeight(32)
        self.key_frames = CountSlider(
            analysing, "marks", self.tr("Key frames"), (self.tr("fewer"), self.tr("more"))
        )
        self.patterns = CountSlider(
            analysing, "segments", self.tr("Patterns"), (self.tr("coarser"), self.tr("finer"))
        )
        run = self.tr("Run this method")
        self.key_frame_form = MethodForm(analysing, "marks", actions.button("run_key_frame_method", run))
        self.pattern_form = MethodForm(analysing, "segments", actions.button("run_pattern_method", run))
        self.sliders = KeyFrameSliders(analysing, self.key_frames, self.key_frame_form.keep.isChecked)
        self.steps = actions.button("find_steps")
        self.setLayout(
            column(
                row(self.analyse, self.summary),
                self.sliders,
                folded(self.tr("Methods and settings"), self.key_frame_form),
                self.patterns,
                label(self.tr("Each letter is a figure. The thin strip under it shows its steps."), "muted"),
                row(self.steps),
                actions.button("learn_patterns"),
                actions.button("apply_elsewhere"),
                folded(self.tr("Methods and settings"), self.pattern_form),
                STRETCH,
                margin=8,
            )
        )

    def refresh(self) -> None:
        self.sliders.refresh()
        self.patterns.refresh()
