"""Finding footfalls in the background, and landing their lane."""

from collections.abc import Callable

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.session.footwork import LaneFootwork
from mocapsum_core.project.lanes import replaceable
from mocapsum_core.rhythm.contacts import METHOD
from mocapsum_core.util.progress import Progress

FOOTFALLS_JOB = "footfalls"


class FindingFootfalls(Commands):
    def find_footfalls(self) -> None:
        self.land()

    def land(self, then: Callable[[], None] = lambda: None, *, quiet: bool = False) -> None:
        """Put the footfalls on the timeline, and call `then` unless the user cancels.

        `quiet` is for a step of Analyse: it says nothing where there are none, and finds no new ones
        beside footfalls that a person has corrected.
        """
        project = self.session.project
        project.refuse_if_blind()
        take = self.recording
        corrections = project.corrections
        title = self.tr("Footfalls")
        if quiet and any(lane.method == METHOD and not replaceable(lane) for lane in project.lanes):
            then()
            return

        def work(progress: Progress) -> tuple[LaneFootwork, tuple[str, ...]]:
            found = core.footfalls(take, corrections=corrections, progress=progress)
            return LaneFootwork(found.to_lane(), take), found.warnings

        def done(found: tuple[LaneFootwork, tuple[str, ...]]) -> None:
            footwork, warnings = found
            if footwork.lane.marks:
                self._put(footwork, title)
            if not quiet:
                self.notices.warn(*warnings)
            then()

        failed = self.report_failure(title, then)
        self.session.jobs.start(title, work, done, failed=failed, key=FOOTFALLS_JOB)

    def _put(self, footwork: LaneFootwork, title: str) -> None:
        """The current lane stays as it is, since the storyboard is for key frames."""
        self.session.footwork.expect(footwork)
        lane = self.put_computed(footwork.lane, title)
        strikes = sum(len(footing.landings) for footing in footwork.footings.values())
        self.notices.said.emit(self.tr("{0}: {1} steps.").format(lane.name, strikes))
