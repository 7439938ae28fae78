"""The Compare panel: two lanes, and every metric with its chance level and its meaning."""

from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QLabel

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.comparing import Comparing
from mocapsum_app.session.naming import shown_name
from mocapsum_app.theme import colours, notifier
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.views.storyboard.pair import PosePair
from mocapsum_app.widgets.basic import (
    STRETCH,
    boxed,
    choice,
    column,
    configured,
    label,
    named_rows,
    offer,
    row,
)
from mocapsum_core.util.table import cell_text

if TYPE_CHECKING:
    from mocapsum_core.evaluation.metrics import Metric


class ComparePanel(Panel):
    def __init__(self, comparing: Comparing, actions: Actions) -> None:
        session = self._session = comparing.session
        super().__init__(
            session.project_changed, session.overlays.compared_changed, notifier.changed, delay_ms=30
        )
        self._comparing = comparing
        self.reference = choice(self.tr("Taken as right"))
        self.candidate = choice(self.tr("Checked against it"))
        self.tolerance = configured(
            QDoubleSpinBox(),
            maximum=60,
            singleStep=0.05,
            suffix=" s",
            accessibleName=self.tr("May be apart by"),
        )
        self.tolerance.setSpecialValueText(self.tr("automatic"))
        self.tolerance.setKeyboardTracking(False)
        form = named_rows(self.reference, self.candidate, self.tolerance)
        for signal in (self.reference.activated, self.candidate.activated, self.tolerance.valueChanged):
            signal.connect(self._choose)
        self.summary = label()
        self.warnings = label(tone="warning")
        self.poses = PosePair(session)
        self.poses.setFixedHeight(150)
        self.poses.hide()
        comparing.pair_shown.connect(self._show_poses)
        self.figures = configured(
            QLabel(), textFormat=Qt.TextFormat.RichText, wordWrap=True, accessibleName=self.tr("Scores")
        )
        self.figures.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.results = boxed(
            column(
                self.summary,
                self.warnings,
                row(actions.button("next_disagreement"), actions.button("comparison_tables")),
                self.poses,
                self.figures,
            )
        )
        self.stop = actions.button("clear_comparison", self.tr("Clear"))
        starts = row(actions.button("compare", self.tr("Compare"), primary=True), self.stop)
        self.setLayout(
            column(form, starts, self.results, actions.button("compare_methods"), STRETCH, margin=8)
        )

    def refresh(self) -> None:
        entries: list[tuple[str, object]] = [
            (shown_name(lane), lane.id) for lane in self._session.shown_lanes()
        ]
        pair = self._comparing.pair() or (None, None)
        for box, lane in zip((self.reference, self.candidate), pair, strict=True):
            offer(box, entries)
            box.setCurrentIndex(box.findData(lane.id) if lane else -1)
        compared = self._session.overlays.compared
        self.stop.setEnabled(compared is not None)
        self.results.setVisible(compared is not None)
        if compared is None:
            self.poses.hide()
            return
        comparison = compared.comparison
        headline = next(each for each in comparison.metrics if each.key in ("f1", "accuracy"))
        score = f"{headline.title} {cell_text(headline.value)} ({self._baselines(headline)})"
        self.summary.setText(f"{score}. {comparison.table().note}")
        self.warnings.setText("\n".join(comparison.warnings))
        self.warnings.setVisible(bool(comparison.warnings))
        self.figures.setText("".join(map(self._metric, comparison.metrics)))

    def _baselines(self, metric: "Metric") -> str:
        baselines = ((self.tr("evenly spaced"), metric.even), (self.tr("chance"), metric.chance))
        return " · ".join(f"{name} {cell_text(value)}" for name, value in baselines if value is not None)

    def _metric(self, metric: "Metric") -> str:
        lines = (
            f"<b>{escape(metric.title)}: {cell_text(metric.value)} {escape(metric.unit)}</b>",
            escape(self._baselines(metric)),
            f"<span style='color:{colours().muted}'>{escape(metric.meaning)}</span>",
        )
        return f"<p style='margin:0 0 8px 0'>{'<br>'.join(filter(None, lines))}</p>"

    def _choose(self) -> None:
        comparing = self._comparing
        comparing.reference_id = self.reference.currentData()
        comparing.candidate_id = self.candidate.currentData()
        comparing.tolerance = self.tolerance.value() or None
        if comparing.active:
            comparing.compare()

    def _show_poses(self, reference: int, candidate: int) -> None:
        self.poses.show_pair(reference, candidate, self.reference.currentText(), self.candidate.currentText())
        self.poses.show()
