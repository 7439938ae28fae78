"""The Review panel: find repetitions, loosen or tighten them, and go through them."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QProgressBar

from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.reviewing import Reviewing
from mocapsum_app.commands.suggesting import Suggesting
from mocapsum_app.session.describing import describe_item
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.selection import waiting
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.widgets.basic import (
    STRETCH,
    check_box,
    choice,
    column,
    configured,
    label,
    offer_dancers,
    row,
    slider,
)
from mocapsum_core.project.edits import SetLane


class ReviewPanel(Panel):
    def __init__(self, suggesting: Suggesting, reviewing: Reviewing, actions: Actions) -> None:
        session = self._session = suggesting.session
        super().__init__(
            session.project_changed,
            session.selection.changed,
            session.playback.range_changed,
            reviewing.started,
            reviewing.stopped,
            delay_ms=30,
        )
        self._suggesting = suggesting
        self._reviewing = reviewing
        self._actions = actions
        self._gesture = object()
        self.source = label(tone="muted")
        self.mirrored = check_box(self.tr("Mirrored too"))
        self.mirrored.toggled.connect(self._note_settings)
        self.dancer = choice(self.tr("Dancer to search"))
        self.dancer.activated.connect(self._note_settings)
        self.threshold = slider(self.tr("How sure a suggestion must be"), maximum=100)
        self.threshold.sliderPressed.connect(self._begin_gesture)
        self.threshold.valueChanged.connect(self._set_threshold)
        self.heading = label(tone="heading")
        self.least_sure = actions.check_box("least_sure_first", self.tr("Least sure first"))
        self.current = label()
        self.keys = label(tone="muted")
        self.progress = configured(QProgressBar(), textVisible=False, accessibleName=self.tr("Reviewed"))
        looser, tighter = (
            label(text, "muted", wrap=False) for text in (self.tr("looser"), self.tr("tighter"))
        )
        self.setLayout(
            column(
                actions.button("propagate", primary=True),
                self.source,
                row(self.mirrored, self.dancer),
                row(looser, self.threshold, tighter),
                self.heading,
                self.progress,
                row(
                    actions.button("review_next", self.tr("Next")),
                    actions.button("accept", self.tr("Accept")),
                    actions.button("reject", self.tr("Reject")),
                ),
                row(self.least_sure, actions.button("accept_rest", self.tr("Accept the rest"))),
                self.current,
                self.keys,
                row(actions.button("storyboard_page", self.tr("Storyboard")), actions.button("play_summary")),
                actions.button("learn_marking"),
                STRETCH,
                margin=8,
            )
        )

    def refresh(self) -> None:
        session = self._session
        lane = self._reviewing.reviewable()
        examples = self._suggesting.examples()
        count = len(examples)
        selected = examples == session.selection.items
        source = (
            self.tr("From the {0} selected.") if selected else self.tr("From the {0} that you have marked.")
        )
        self.source.setText(
            source.format(count) if count else self.tr("This needs a pose or a cycle that you have marked.")
        )
        offer_dancers(self.dancer, session.recording, self.tr("Same dancers"))
        self._note_settings()
        with QSignalBlocker(self.threshold):
            self.threshold.setEnabled(lane is not None and lane.role == "suggestions")
            self.threshold.setValue(round(100 * lane.threshold) if lane else 0)
        judged = sum(bool(item.verdict) for item in lane.items) if lane else 0
        left = len(waiting(lane)) if lane else 0
        self.progress.setRange(0, max(judged + left, 1))
        self.progress.setValue(judged)
        progress = self.tr("{0}: {1} of {2} reviewed") if judged + left else self.tr("{0}: nothing found")
        self.heading.setText(
            progress.format(shown_name(lane), judged, judged + left)
            if lane
            else self.tr("Nothing to review yet")
        )
        under_review = session.selection.items[:1] if self._reviewing.active else []
        self.current.setText(describe_item(under_review[0], session) if under_review else "")
        self.current.setVisible(bool(under_review))
        keys = map(
            self._actions.key_text, ("review_next", "accept", "reject", "nudge_earlier", "nudge_later")
        )
        self.keys.setText(
            self.tr("{0} next, {1} accepts, {2} rejects, 1–9 relabel, {3} and {4} nudge.").format(*keys)
        )

    def _note_settings(self) -> None:
        self._suggesting.mirrored = self.mirrored.isChecked()
        self._suggesting.target_dancer = self.dancer.currentData() or ""

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def _set_threshold(self, percent: int) -> None:
        if lane := self._reviewing.reviewable():
            edit = SetLane(lane.id, {"threshold": percent / 100})
            self._session.edit(edit, self.tr("Loosen or tighten"), self._gesture)
