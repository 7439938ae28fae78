"""The key frames' slider when it is set by distance, and the choice between that and a count."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QRadioButton, QWidget

from mocapsum_app.commands.analysing import Analysing, is_by_distance
from mocapsum_app.commands.reducing import Reducing
from mocapsum_app.views.panels.count_slider import CountSlider, show_name
from mocapsum_app.widgets.basic import STRETCH, check_box, column, configured, label, row, set_tone, slider
from mocapsum_core.body.names import dancer_title
from mocapsum_core.keyframes.catalog import LOOSEST_M, WITHIN
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.features.rebuild import ShownError

STOPS_CM = (0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20)
"""Each is about a quarter more than the last, so every step drops a like share of the keys."""
FIRST_CM = 3
ROUNDING_M = 1e-5
ERROR_JOB = "error of the animation"


class DistanceSlider(QWidget):
    def __init__(self, analysing: Analysing) -> None:
        super().__init__()
        self._analysing = analysing
        self._session = analysing.session
        self._reducing = Reducing(analysing, self)
        self._gesture = object()
        self._measured: object = None
        """What the shown error is of, or is being measured for."""
        name = self.tr("Distance")
        self.heading = label(tone="heading", wrap=False)
        self.slider = slider(name, maximum=len(STOPS_CM) - 1, pageStep=3)
        self.box = configured(QDoubleSpinBox(), accessibleName=name, keyboardTracking=False, singleStep=0.5)
        self.box.setSuffix(self.tr(" cm"))
        self.box.setRange(100 * (WITHIN.minimum or 0), 100 * LOOSEST_M)
        self.keep = check_box(self.tr("Keep my marks"))
        self.outcome = label()
        # Room for all its lines, so that nothing below jumps during a drag.
        self.outcome.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        purpose = self.tr(
            "For animation: the fewest key poses that keep every joint this close to the capture."
        )
        closer, looser = (label(text, "muted", wrap=False) for text in (self.tr("closer"), self.tr("looser")))
        self.setLayout(
            column(
                row(self.heading, STRETCH, self.box),
                row(closer, self.slider, looser),
                label(purpose, "muted"),
                self.keep,
                self.outcome,
            )
        )
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.slider.sliderReleased.connect(self._release)
        self.slider.valueChanged.connect(lambda stop: self._ask(STOPS_CM[stop], self._gesture))
        self.box.valueChanged.connect(lambda centimetres: self._ask(centimetres, self._gesture))
        self.keep.clicked.connect(lambda: self._ask(self.box.value(), None))
        self._reducing.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self._session.take_changed.connect(self._forget_error)

    def begin(self, keep_marks: bool) -> None:
        """Make its lane the current one, finding the keys if there is none yet."""
        if lane := self._reducing.lane:
            self._session.selection.set_lane(lane)
        else:
            self._reducing.ask(FIRST_CM / 100, keep_marks, None)

    def refresh(self) -> None:
        lane, settings = self._reducing.lane, self._reducing.settings
        show_name(self.heading, lane.name if lane else self.tr("Animation keys"))
        centimetres = 100 * settings.get("within", FIRST_CM / 100)
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.box.setValue(centimetres)
            if not self.slider.isSliderDown():
                self.slider.setValue(int(np.abs(np.log(np.divide(STOPS_CM, centimetres))).argmin()))
        self.keep.setChecked(bool(settings.get("keep")))
        self.keep.setEnabled(self.keep.isChecked() or bool(self._analysing.own_marks()))
        self._measure()

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def _release(self) -> None:
        self._reducing.hurry()
        self._begin_gesture()

    def _ask(self, centimetres: float, gesture: object) -> None:
        within = round(centimetres / 100, 6)
        self._reducing.ask(within, self.keep.isChecked(), gesture, patiently=self.slider.isSliderDown())
        self.refresh()

    def _forget_error(self) -> None:
        self._measured = None
        self.outcome.clear()

    def _measure(self) -> None:
        """Plays the lane's own marks, since they, the take or its repairs may have changed after the run."""
        session, lane = self._session, self._reducing.lane
        take, corrections = session.recording, session.project.corrections
        rows = (
            [mark.index for mark in lane.standing() if take and take.clock.holds(mark.index)] if lane else []
        )
        settings = lane.provenance.parameters if lane and lane.provenance else {}
        measured = (corrections, rows, settings)
        if measured == self._measured:
            return
        self._measured = measured
        if take is None or not rows:
            session.jobs.cancel(ERROR_JOB)
            self.outcome.clear()
            return
        keys, dancer, part = np.unique(rows), settings["dancer"], settings["part"]

        def work(progress: Progress) -> "ShownError":
            from mocapsum_core.cleaning.pipeline import clean
            from mocapsum_core.keyframes.within.playback import played_error, watched_points

            cleaned = clean(take, corrections, progress)
            return played_error(take, cleaned, watched_points(take, cleaned, dancer, part), keys, progress)

        def done(error: "ShownError") -> None:
            lines = self._lines(len(keys), error, take.is_flat)
            if scope := [each for each in (dancer_title(dancer), part) if each not in ("", "all")]:
                lines[0] += self.tr(", for {0} only").format(", ".join(scope))
            strays = error.worst > settings["within"] + ROUNDING_M
            if strays:
                lines.append(self.tr("The keys or the take have changed. Move the slider to find new keys."))
            self.outcome.setText("\n".join(lines))
            set_tone(self.outcome, "warning" if strays else "")

        session.jobs.start(
            self.tr("Playing the key poses"),
            work,
            done,
            key=ERROR_JOB,
            failed=lambda error: self.outcome.setText(str(error)),
            quiet=True,
        )

    def _lines(self, count: int, error: "ShownError", is_estimated: bool) -> list[str]:
        keys = self.tr("1 key pose") if count == 1 else self.tr("{0:,} key poses").format(count)
        off = self.tr("about {0:.1f} cm off") if is_estimated else self.tr("{0:.2f} cm off")
        return [
            keys,
            self.tr("average joint {0}").format(off.format(100 * error.mean)),
            self.tr("worst joint {0}").format(off.format(100 * error.worst)),
        ]


class KeyFrameSliders(QWidget):
    """Shows the slider that suits the current lane of key frames."""

    def __init__(self, analysing: Analysing, count: CountSlider, keeps_marks: Callable[[], bool]) -> None:
        super().__init__()
        self._analysing = analysing
        self._session = session = analysing.session
        self._keeps_marks = keeps_marks
        self._count = count
        self.distance = DistanceSlider(analysing)
        self.by_count, self.by_distance = (
            configured(QRadioButton(text), focusPolicy=Qt.FocusPolicy.TabFocus)
            for text in (self.tr("By count"), self.tr("By distance"))
        )
        self.setLayout(
            column(row(self.by_count, self.by_distance, STRETCH, spacing=16), count, self.distance)
        )
        self.by_count.clicked.connect(self._choose_count)
        self.by_distance.clicked.connect(self._choose_distance)
        session.take_changed.connect(self._follow_take)
        session.selection.lane_changed.connect(self._follow_lane)
        self._follow_take()

    def refresh(self) -> None:
        take = self._session.recording
        is_offered = take is not None and take.kind == "points" and not self._session.project.is_blind
        for button in (self.by_count, self.by_distance):
            button.setVisible(is_offered)
        by_distance = is_offered and self.by_distance.isChecked()
        shown, other = (self.distance, self._count) if by_distance else (self._count, self.distance)
        other.hide()
        shown.show()
        shown.refresh()

    def _tick(self, by_distance: bool) -> None:
        (self.by_distance if by_distance else self.by_count).setChecked(True)

    def _follow_take(self) -> None:
        self._tick(self._analysing.adjustable("marks", by_distance=True) is not None)

    def _follow_lane(self) -> None:
        """Other lanes, such as the user's own, leave the choice as it is."""
        lane = self._session.selection.lane
        if lane and lane is self._analysing.adjustable("marks", is_by_distance(lane)):
            self._tick(is_by_distance(lane))

    def _choose_count(self) -> None:
        if lane := self._analysing.adjustable("marks"):
            self._session.selection.set_lane(lane)
        self.refresh()

    def _choose_distance(self) -> None:
        counted = self._analysing.adjustable("marks")
        were_kept = bool(counted and counted.provenance and counted.provenance.parameters.get("keep"))
        self.distance.begin(were_kept or self._keeps_marks())
        self.refresh()
