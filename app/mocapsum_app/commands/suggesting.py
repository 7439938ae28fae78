"""Finding marked moments in every repetition."""

from typing import Any

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Opening
from mocapsum_app.session.examples import example_records, name_from
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetLane
from mocapsum_core.project.lanes import land_result, replaceable
from mocapsum_core.project.model import LEARNED, Lane, Mark, Segment, item_order
from mocapsum_core.recording import Recording
from mocapsum_core.util.names import same_name

SAME_MOMENT_SECONDS = 0.15


def _example(lane: Lane, start: int, stop: int, label: str, dancer: str) -> Mark | Segment:
    if lane.kind == "marks":
        return Mark(start, label=label, dancer=dancer)
    return Segment(start, stop, label=label, dancer=dancer)


def _is_propagated(lane: Lane) -> bool:
    """Learned suggestions are not: only learning again may change them."""
    return lane.role == "suggestions" and lane.method != LEARNED


class Suggesting(Commands):
    found = Signal()

    def __init__(self, session: Session, window: QWidget, opening: Opening) -> None:
        super().__init__(session, window)
        self._opening = opening
        self.mirrored = False
        self.target_dancer = ""

    def examples(self) -> list[Any]:
        """The selection, or else what stands in the current lane: within the range, if there is one."""
        lane = self.selection.lane
        if lane is None or (self.selection.items and lane.role != "suggestions"):
            return self.selection.items
        if lane.role != "expert":
            mine = (
                each for each in self.session.shown_lanes() if same_name(each.author, self.session.author)
            )
            lane = next((each for each in mine if each.role == "expert" and each.items), lane)
        return [] if lane.role == "suggestions" else self.standing_in_range(lane)

    def propagate(self) -> None:
        self._search(self.recording, self._needed_examples(), self._settings())

    def propagate_elsewhere(self) -> None:
        source = self.recording
        examples = self._needed_examples()
        settings = self._settings()
        labels = self.session.project.vocabulary

        def search_there() -> None:
            self.bring_labels(labels)
            self._search(source, examples, settings)

        if paths := self._opening.ask_for_take(self.tr("Find these marks in another take")):
            self._opening.open_paths(paths, then=search_there)

    def refine(self, lane: Lane, step: object) -> None:
        """Search again with what was accepted and rejected, as part of that verdict's undo step."""
        if not _is_propagated(lane) or lane.provenance is None:
            return
        asked = lane.provenance.parameters.get("asked", {})
        given = [_example(lane, *stored) for stored in asked.get("examples", ())]
        accepted = [item for item in lane.items if item.verdict == "accepted"]
        rejected = [item for item in lane.items if item.verdict == "rejected"]
        # Examples from another take or dancer are not at hand: what was accepted must stand in for them.
        covered = {item.label for item in (*given, *accepted)}
        if not covered or any(item.label not in covered for item in lane.items if not item.verdict):
            return
        take = self.recording
        examples: list[Any] = sorted([*given, *accepted], key=item_order)
        settings = {
            "corrections": self.session.project.corrections,
            "rejected": rejected,
            **asked.get("settings", {}),
        }
        self.session.jobs.start(
            self.tr("Sharpening the suggestions"),
            lambda progress: core.propagate(take, examples, progress=progress, **settings),
            lambda fresh: self._refresh(lane.id, fresh, step),
            failed=lambda error: self.notices.said.emit(str(error)),
            key="refine",
            quiet=True,
        )

    def _needed_examples(self) -> list[Any]:
        if examples := self.examples():
            return examples
        raise MocapError(self.tr("Mark a pose first, or a whole cycle, or draw a segment."))

    def _settings(self) -> dict[str, Any]:
        dancers = {item.dancer for item in self.examples()}
        return {
            "corrections": self.session.project.corrections,
            "mirrored": self.mirrored,
            "dancer": dancers.pop() if len(dancers) == 1 else "",
            "target_dancer": self.target_dancer,
        }

    def _search(self, source: Recording, examples: list[Any], settings: dict[str, Any]) -> None:
        here = source is self.recording
        target = None if here else self.recording
        settings = settings | {"target_corrections": self.session.project.corrections}
        same_dancer = settings["target_dancer"] in ("", settings["dancer"])
        # What `refine` needs to repeat the search on this take alone.
        at_hand = examples if here and same_dancer else []
        own_dancer = settings["dancer"] if here else ""
        asked = {
            "examples": [[item.start, item.stop, item.label, item.dancer] for item in at_hand],
            "settings": {"mirrored": self.mirrored, "dancer": settings["target_dancer"] or own_dancer},
        }

        origin = "" if here else name_from(source.sources[0], self.recording.sources[0])
        recorded = {"asked": asked, "examples": example_records(examples, origin)}

        def done(found: Lane) -> None:
            from mocapsum_core.matching.propagation import nothing_found

            session = self.session
            absent = nothing_found(found, is_elsewhere=not at_hand)
            if not found.items:
                self.notices.warn(absent)
                return
            found.author = session.author
            if made := found.provenance:
                found.provenance = structs.replace(made, parameters=made.parameters | recorded)
            earlier = filter(_is_propagated, session.project.open_lanes())
            over = next((lane for lane in earlier if lane.kind == found.kind and replaceable(lane)), None)
            edit, landed = land_result(session.project, found, over)
            session.edit(edit, self.tr("Find in every repetition"))
            session.selection.set_lane(landed)
            self.found.emit()
            self.announce_suggestions(found, [] if found.standing() else [absent])

        self.session.jobs.start(
            self.tr("Finding repetitions"),
            lambda progress: core.propagate(source, examples, target=target, progress=progress, **settings),
            done,
            key="propagate",
        )

    def _refresh(self, lane_id: str, fresh: Lane, step: object) -> None:
        session = self.session
        lane = session.project.lane_by_id(lane_id)
        if lane is None or not session.history.continues(step):
            return
        # What was judged, changed by hand or is on the screen now stays as it is.
        kept = [
            item
            for item in lane.items
            if item.verdict or item.confidence is None or session.selection.holds(item)
        ]
        settled = Lane(name="", kind=lane.kind)
        settled.items.extend(kept)
        reach = self.playback.clock.index_at_time(SAME_MOMENT_SECONDS) if lane.kind == "marks" else 0
        others = [item for item in fresh.items if not settled.between(item.start - reach, item.stop + reach)]
        changes: dict[str, Any] = {lane.kind: sorted([*kept, *others], key=item_order)}
        session.edit(SetLane(lane_id, changes), gesture=step)
