"""Running the methods in the background, and landing their lanes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.base import Commands
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.lanes import land_result, replaceable, run_key
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress

Kind = Literal["marks", "segments"]
CATALOGS = {"marks": KEY_FRAME_METHODS, "segments": PATTERN_METHODS}


@dataclass(frozen=True)
class Run:
    kind: Kind
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        title = CATALOGS[self.kind][self.method].title
        return f"{title} (steps)" if self.settings.get("level") == "steps" else title

    def compute(self, take: Recording, corrections: Corrections, progress: Progress) -> Any:
        if self.kind == "segments":
            from mocapsum_core.patterns.discovery import discover

            return discover(take, self.method, corrections=corrections, progress=progress, **self.settings)
        from mocapsum_core.keyframes.summary import summarize

        return summarize(take, self.method, corrections=corrections, progress=progress, **self.settings)


FIGURES, STEPS = Run("segments", "auto"), Run("segments", "auto", {"level": "steps"})


def run_behind(lane: Lane) -> Run | None:
    """The run that gives a computed lane again."""
    made = lane.provenance
    if made is None or made.method not in CATALOGS[lane.kind]:
        return None
    names = {parameter.name for parameter in CATALOGS[lane.kind][made.method].parameters} | {"keep"}
    settings = {name: value for name, value in made.parameters.items() if name in names}
    if made.parameters.get("labelled") or made.parameters.get("classified"):
        settings |= {"labels": lane.standing(), "patterns": None}
    return Run(lane.kind, made.method, settings)


class Analysing(Commands):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(session, window)
        self._unrestorable: set[tuple[str, bytes]] = set()
        # Queued, since views ask between a lane's arrival and that of its result.
        session.results.wanted.connect(self._restore, Qt.ConnectionType.QueuedConnection)
        session.take_changed.connect(self._unrestorable.clear)

    def analyse(self) -> None:
        self.start([Run("marks", "auto"), FIGURES, Run("marks", "hsmrs")])

    def cancel_jobs(self) -> None:
        self.session.jobs.cancel_where(lambda job: not job.quiet)

    def start(self, runs: Sequence[Run]) -> None:
        """Run one after another, so that the first lane arrives soonest. Cancelling one drops the rest."""
        if runs:
            take, corrections, run = self.recording, self.session.project.corrections, runs[0]

            def go_on(result: Any) -> None:
                # One figure throughout is a single block, which tells the user nothing.
                one_figure = run == FIGURES and result is not None and result.pattern_count == 1
                self.start([STEPS, *runs[1:]] if one_figure else runs[1:])

            self.land(run.title, lambda progress: run.compute(take, corrections, progress), go_on)

    def land(
        self,
        title: str,
        compute: Callable[[Progress], Any],
        then: Callable[[Any], None] | None = None,
        name: str = "",
    ) -> None:
        """Compute key frames or patterns, and put their lane on the timeline. `then` gets them, or None."""
        self.refuse_if_blind()

        def work(progress: Progress) -> tuple[Any, Lane]:
            result = compute(progress)
            return result, result.to_lane(name or None)

        def done(outcome: tuple[Any, Lane]) -> None:
            result, lane = outcome
            self._put(result, lane, self._earlier_run(lane), title, None)
            found = self.tr("{0}: {1} found.") if lane.kind == "marks" else self.tr("{0}: {1} segments.")
            self.session.notices.said.emit(found.format(lane.name, len(lane.items)))
            if warnings := getattr(result, "warnings", ()):
                self.session.notices.warned.emit("\n".join(warnings))
            if then:
                then(result)

        def failed(error: MocapError) -> None:
            self.session.notices.failed.emit(f"{title}: {error}")
            if then:
                then(None)

        self.session.jobs.start(title, work, done, failed=failed, key=f"analyse {title}")

    def adjustable(self, kind: Kind) -> Lane | None:
        """The computed lane that the sliders act on: the current one, or else the first of its kind."""
        lanes = [lane for lane in self.session.shown_lanes() if lane.kind == kind and lane.role == "computed"]
        fresh = [lane for lane in lanes if replaceable(lane)]
        return (
            self.session.selection.lane
            if self.session.selection.lane in lanes
            else next(iter(fresh or lanes), None)
        )

    def recount(self, lane: Lane, count: int, gesture: object) -> None:
        """Show a lane's result at another count. An edited lane is kept, and a new one made beside it."""
        found = self.session.results.get(lane)
        result = found.with_count(count) if lane.kind == "marks" else found.regrouped(count)
        self.session.selection.set_lane(
            self._put(result, result.to_lane(), lane, self.tr("Change the count"), gesture)
        )

    def _put(self, result: Any, made: Lane, over: Lane | None, title: str, gesture: object) -> Lane:
        edit, lane = land_result(self.session.project, made, over)
        self.session.edit(edit, title, gesture)
        self.session.results.put(lane, result)
        if not (self.session.selection.lane and self.session.selection.lane.items):
            # An empty lane has no storyboard to show, and marks still go to the user's own lane.
            self.session.selection.set_lane(lane)
        return lane

    def _earlier_run(self, result: Lane) -> Lane | None:
        for lane in self.session.project.lanes:
            named = re.fullmatch(rf"{re.escape(result.name)}( \d+)?", lane.name)
            if named and lane.kind == result.kind and lane.role == "computed" and replaceable(lane):
                return lane
        return None

    def _restore(self, lane_id: str) -> None:
        """Run a saved lane's method again, for its slider and its panels. The lane itself stays as it is."""
        session, lane = self.session, self.session.project.lane_by_id(lane_id)
        if (
            lane is None
            or (lane_id, run_key(lane)) in self._unrestorable
            or is_stale(lane, session.project.take)
        ):
            return
        if (run := run_behind(lane)) is None or session.results.get(lane, fetch=False) is not None:
            return
        # Asked for once: a run that fails or is cancelled must not start again with every repaint.
        self._unrestorable.add(key := (lane_id, run_key(lane)))
        take, corrections = self.recording, session.project.corrections

        def done(result: Any) -> None:
            self._unrestorable.discard(key)
            if run_key(lane) == key[1] and session.results.get(lane, fetch=False) is None:
                session.results.put(lane, result)

        session.jobs.start(
            self.tr("Preparing {0}").format(lane.name),
            lambda progress: run.compute(take, corrections, progress),
            done,
            failed=lambda error: session.notices.said.emit(str(error)),
        )
