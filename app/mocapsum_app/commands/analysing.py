"""Running the methods in the background, and landing their lanes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.counting import COUNTS_JOB, Counting
from mocapsum_app.commands.footfalls import FOOTFALLS_JOB, FindingFootfalls
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Kind, Session
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.keyframes.catalog import lane_title
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.project.beats import beat_carrier, counted_by_figures
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.lanes import earlier_run, land_result, replaceable, run_key
from mocapsum_core.project.model import Lane, Mark, Project, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress

CATALOGS = {"marks": KEY_FRAME_METHODS, "segments": PATTERN_METHODS}


@dataclass(frozen=True)
class Analysis:
    """A method with its settings."""

    kind: Kind
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        if self.kind == "marks":
            return lane_title(self.method, self.settings)
        title = PATTERN_METHODS[self.method].title
        return f"{title} (steps)" if self.settings.get("level") == "steps" else title

    @property
    def job_key(self) -> Hashable:
        """Starting an analysis cancels a running one that would fill the same lane."""
        return self.kind, self.method, self.title

    def on(self, take: Recording, project: Project) -> Callable[[Progress], Any]:
        """The work, with the project's corrections and counts as they are now."""
        settings = {**self.settings, "corrections": project.corrections}
        if self.kind == "marks":
            return lambda progress: core.summarize(take, self.method, progress=progress, **settings)
        settings["counts"] = project.beats
        return lambda progress: core.discover(take, self.method, progress=progress, **settings)


KEY_FRAMES = Analysis("marks", "auto")
FIGURES = Analysis("segments", "auto")
STEPS = Analysis("segments", "auto", {"level": "steps"})
HSMRS = Analysis("marks", "hsmrs")


def is_by_distance(lane: Lane) -> bool:
    return lane.provenance is not None and bool(lane.provenance.parameters.get("within"))


def analysis_behind(lane: Lane) -> Analysis | None:
    """The analysis that gives a computed lane again."""
    made = lane.provenance
    if made is None or made.method not in CATALOGS[lane.kind]:
        return None
    names = {parameter.name for parameter in CATALOGS[lane.kind][made.method].parameters} | {"keep"}
    settings = {name: value for name, value in made.parameters.items() if name in names}
    if "keep" in settings:
        # As marks, so that they keep their labels at any count.
        marks = {mark.index: mark for mark in lane.marks}
        settings["keep"] = [marks.get(row, row) for row in settings["keep"]]
    if made.parameters.get("labelled") or made.parameters.get("classified"):
        settings |= {"labels": lane.standing(), "patterns": None}
    return Analysis(lane.kind, made.method, settings)


class Analysing(Commands):
    def __init__(
        self, session: Session, window: QWidget, footfalls: FindingFootfalls, counting: Counting
    ) -> None:
        super().__init__(session, window)
        self._footfalls = footfalls
        self._counting = counting
        self._figures_follow = False
        """Analyse has begun, and has not come to the figures yet. It may have been cancelled since."""
        self._tried: set[tuple[str, bytes]] = set()
        # Queued, since views ask between a lane's arrival and that of its result.
        session.results.wanted.connect(self._restore, Qt.ConnectionType.QueuedConnection)
        session.take_changed.connect(self._tried.clear)

    def analyse(self) -> None:
        """One level after another. Key frames come first, to work on, and the slow H-SMRS last."""
        self._figures_follow = True
        had_counts = self.session.project.beats != Beats()

        def find_figures() -> None:
            self._figures_follow = False
            found = self.session.project.beats

            def go_on(figures: Any) -> None:
                if figures and not had_counts and self.session.project.beats == found:
                    self._count_by(figures.segments)
                self.start([HSMRS])

            self._run(FIGURES, go_on)

        find_counts = partial(self._counting.land, find_figures, quiet=True)
        self._run(KEY_FRAMES, lambda _: self._footfalls.land(find_counts, quiet=True))

    @property
    def figures_are_coming(self) -> bool:
        is_running = self.session.jobs.is_running
        earlier_steps = (KEY_FRAMES.job_key, FOOTFALLS_JOB, COUNTS_JOB)
        return is_running(FIGURES.job_key) or (self._figures_follow and any(map(is_running, earlier_steps)))

    def _count_by(self, figures: Sequence[Segment]) -> None:
        """Music says itself where count 1 is, and the motion does not."""
        project = self.session.project
        counted = counted_by_figures(project.beats, figures)
        if counted != project.beats and beat_carrier(project.media) is None:
            self.session.edit(SetProject({"beats": counted}), self.tr("Count from the figures"))

    def find_steps(self) -> None:
        self.start([STEPS])

    def cancel_jobs(self) -> None:
        self.session.jobs.cancel_where(lambda job: not job.quiet)

    def start(self, analyses: Sequence[Analysis]) -> None:
        """Run one after another, so that the first lane arrives soonest. Cancelling one drops the rest."""
        if analyses:
            self._run(analyses[0], lambda _: self.start(analyses[1:]))

    def _run(self, analysis: Analysis, then: Callable[[Any], None]) -> None:
        compute = analysis.on(self.recording, self.session.project)
        title = CATALOGS[analysis.kind][analysis.method].plain_title or analysis.title
        self.land(title, compute, key=analysis.job_key, then=then)

    def land(
        self,
        title: str,
        compute: Callable[[Progress], Any],
        *,
        key: Hashable = None,
        then: Callable[[Any], None] = lambda result: None,
        name: str | None = None,
    ) -> None:
        """Compute key frames or patterns, and put their lane on the timeline. `then` gets them, or None."""
        self.session.project.refuse_if_blind()

        def work(progress: Progress) -> tuple[Any, Lane]:
            result = compute(progress)
            return result, result.to_lane(name)

        def done(outcome: tuple[Any, Lane]) -> None:
            result, lane = outcome
            self.show_result(result, lane, title)
            then(result)

        failed = self.report_failure(title, partial(then, None))
        self.session.jobs.start(title, work, done, failed=failed, key=key)

    def show_result(self, result: Any, lane: Lane, title: str) -> None:
        """Put the lane of key frames or patterns on the timeline, and say what it holds."""
        self._put(result, lane, earlier_run(self.session.project, lane), title, None)
        segments = self.tr("{0}: {1} segment.") if len(lane.items) == 1 else self.tr("{0}: {1} segments.")
        found = self.tr("{0}: {1} found.") if lane.kind == "marks" else segments
        self.notices.said.emit(found.format(shown_name(lane), len(lane.items)))
        if lane.kind == "segments":
            self.notices.warn(*result.warnings)

    def own_marks(self) -> list[Mark]:
        """Those that a method can keep and fill in around."""
        marks = self.session.own_lane("marks").marks
        return [mark for mark in marks if self.playback.clock.holds(mark.index)]

    def adjustable(self, kind: Kind, by_distance: bool = False) -> Lane | None:
        """The computed lane that a slider acts on: the current one, or else the first of its kind."""
        lanes = [lane for lane in self.session.shown_lanes() if lane.kind == kind and lane.role == "computed"]
        lanes = [
            lane for lane in lanes if lane.method in CATALOGS[kind] and is_by_distance(lane) == by_distance
        ]
        if self.selection.lane in lanes:
            return self.selection.lane
        untouched = [lane for lane in lanes if replaceable(lane)]
        return next(iter(untouched or lanes), None)

    def recount(self, lane: Lane, count: int, gesture: object) -> None:
        """Show a lane's result at another count."""
        found = self.session.results.get(lane)
        result = found.with_count(count) if lane.kind == "marks" else found.regrouped(count)
        self.adjust(result, result.to_lane(), lane, self.tr("Change the count"), gesture)

    def adjust(self, result: Any, made: Lane, over: Lane | None, title: str, gesture: object) -> None:
        """Land what a slider gives. An edited lane is kept, and a new one made beside it."""
        self.selection.set_lane(self._put(result, made, over, title, gesture))

    def _put(self, result: Any, made: Lane, over: Lane | None, title: str, gesture: object) -> Lane:
        edit, lane = land_result(self.session.project, made, over)
        self.session.edit(edit, title, gesture)
        self.session.results.put(lane, result)
        if not (self.selection.lane and self.selection.lane.items):
            # An empty lane has no storyboard to show, and marks still go to the user's own lane.
            self.selection.set_lane(lane)
        return lane

    def _restore(self, lane_id: str) -> None:
        """Run a saved lane's method again, for its slider and its panels. The lane itself stays as it is."""
        results = self.session.results
        project = self.session.project
        lane = project.lane_by_id(lane_id)
        if lane is None or is_stale(lane, project.take) or results.get(lane, fetch=False) is not None:
            return
        analysis = analysis_behind(lane)
        run = run_key(lane)
        if analysis is None or (lane_id, run) in self._tried:
            return
        # Asked for once: a run that fails or is cancelled must not start again with every repaint.
        self._tried.add((lane_id, run))

        def done(result: Any) -> None:
            self._tried.discard((lane_id, run))
            if run_key(lane) == run and results.get(lane, fetch=False) is None:
                results.put(lane, result)

        self.session.jobs.start(
            self.tr("Preparing {0}").format(shown_name(lane)),
            analysis.on(self.recording, project),
            done,
            failed=lambda error: self.notices.said.emit(str(error)),
        )
