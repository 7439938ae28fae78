"""Working with two aligned performances: their differences, the pins, and carrying marks across."""

from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtWidgets import QWidget

from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.opening import Opening
from mocapsum_app.session.aligner import Aligner
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.session.side_by_side import Aligned
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.edits import SetProject, Together
from mocapsum_core.project.lanes import add_lane
from mocapsum_core.project.model import Lane, Pairing, Project
from mocapsum_core.project.pairings import Pin, contradicted
from mocapsum_core.project.vocabulary import Label, shared_vocabulary
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure
    from mocapsum_core.matching.alignment.result import Alignment


class Contrasting(Commands):
    def __init__(self, session: Session, window: QWidget, aligner: Aligner, opening: Opening) -> None:
        super().__init__(session, window)
        self._aligner = aligner
        self._opening = opening
        self._beside = session.side_by_side

    @property
    def shown(self) -> Aligned:
        if self._beside.shown is None:
            raise MocapError(self.tr("Choose another performance first: Compare › Side by side with."))
        return self._beside.shown

    def overlay(self, overlaid: bool) -> None:
        self._beside.set_overlaid(overlaid)
        if overlaid and not self.shown.has_figures:
            self.notices.said.emit(self.tr("Only dancers that are drawn as figures can be overlaid."))

    def mirror_other(self) -> None:
        shown = self.shown
        if not shown.alignment.theirs.has_sides:
            raise MocapError(self.tr("{0} has no left and right to exchange.").format(shown.names[1]))
        pairing = structs.replace(self._pairing, mirrored=not shown.is_mirrored)
        self._aligner.save(pairing, self.tr("Exchange the other's left and right"))

    def next_difference(self) -> None:
        self._step(1)

    def previous_difference(self) -> None:
        self._step(-1)

    def _step(self, step: int) -> None:
        shown, visited = self.shown, self._beside.visited
        largest = shown.differences.largest
        if not shown.alignment.parts:
            raise MocapError(self.tr("Nothing is matched, so there are no differences to show."))
        if not largest:
            raise MocapError(self.tr("No difference is large enough to mention."))
        place = 0 if visited is None else (visited + step) % len(largest)
        self._beside.visit(place)

    def save_differences(self) -> None:
        from mocapsum_app.commands.tables import save_table

        save_table(self, self.shown.differences.table())

    def plot_differences(self) -> None:
        from mocapsum_app.commands.saving_figures import save_figure_as

        shown = self.shown

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.alignment import alignment_figure

            return alignment_figure(shown.alignment, shown.differences)

        save_figure_as(self.window, self.session, "alignment", draw)

    def other_earlier(self) -> None:
        self._nudge(-1)

    def other_later(self) -> None:
        self._nudge(1)

    def _nudge(self, rows: int) -> None:
        self._check_playhead()
        self._beside.nudge_to(self._beside.nearest_counterpart() + rows)

    def move_other_to(self, to_index: int) -> None:
        self._check_playhead()
        self._beside.nudge_to(to_index)

    def _check_playhead(self) -> None:
        if not self.shown.alignment.ours.holds(self.playback.index):
            raise MocapError(self.tr("The playhead is outside the part that is aligned."))

    def pin(self) -> None:
        self._check_playhead()
        index, to_index = self.playback.index, self._beside.to_index
        if to_index is None:
            raise MocapError(self.tr("Move the other performance to the matching moment first."))
        others = [pin for pin in self._pairing.pins if pin[0] != index]
        if rival := contradicted(others, (index, to_index)):
            text = self.tr("That would reverse the order with the pin at frame {0}. Remove that pin first.")
            raise MocapError(text.format(self.recording.clock.frame_at(rival[0])))
        self._set_pins([*others, (index, to_index)], self.tr("Pin"))

    def unpin(self) -> None:
        index, pins = self.playback.index, self._pairing.pins
        if here := next((pin for pin in pins if pin[0] == index), None):
            self.remove_pin(here)
        elif any(pin[0] == index for pin in self.shown.alignment.pins):
            raise MocapError(self.tr("Marks of the same label make this pin: move or relabel the mark."))
        else:
            raise MocapError(self.tr("There is no pin at the playhead. Click one in the list to go there."))

    def remove_pin(self, pin: Pin) -> None:
        self._set_pins([each for each in self._pairing.pins if each != pin], self.tr("Remove the pin"))

    def clear_pins(self) -> None:
        self._set_pins([], self.tr("Remove the pins"))

    @property
    def _pairing(self) -> Pairing:
        return self._aligner.pairing or self.shown.pairing

    def _set_pins(self, pins: list[Pin], title: str) -> None:
        self._aligner.save(structs.replace(self._pairing, pins=tuple(pins)), title)

    def carry_here(self) -> None:
        shown = self.shown
        project = shown.other.project if shown.other else self.session.project
        if lane := self._carried(shown.alignment.reversed(), project, shown.names[1]):
            self._land(lane, project.vocabulary)

    def carry_there(self) -> None:
        """Another take is opened for that, so that the user sees its project change, and can undo it."""
        shown, labels = self.shown, self.session.project.vocabulary
        lane = self._carried(shown.alignment, self.session.project, shown.names[0])
        other = shown.other
        if lane is None:
            return
        if other is None:
            self._land(lane, labels)
            return

        def land_there() -> None:
            self.session.project.refuse_if_blind()
            if self.recording.content_hash != other.recording.content_hash:
                raise MocapError(
                    self.tr("That take has changed since it was aligned, so nothing is carried.")
                )
            self._land(lane, labels)

        question = self.tr("{0} opens in place of this take, with the marks as suggestions to review.")
        if asking.confirm(
            self.window, self._title, question.format(other.recording.name), self.tr("Open it")
        ):
            self._opening.open_paths(other.recording.sources, shown.pairing.options, land_there)

    @property
    def _title(self) -> str:
        return self.tr("Carry marks across")

    def _carried(self, alignment: "Alignment", project: Project, name: str) -> Lane | None:
        """One of the project's lanes on the other performance; None if the user chooses none."""
        source = alignment.ours
        lanes = [
            lane
            for lane in project.open_lanes()
            if not lane.hidden and any(map(lane.counts, lane.between(source.start, source.stop)))
        ]
        if not lanes:
            raise MocapError(self.tr("There are no marks or segments in {0}.").format(name))
        place: int | None = 0
        if len(lanes) > 1:
            question = self.tr("The lane of {0} to carry across").format(name)
            place = asking.pick(self.window, self._title, question, [shown_name(lane) for lane in lanes])
        if place is None:
            return None
        carried = alignment.carry(lanes[place])
        if not carried.items:
            raise MocapError(self.tr("Nothing in “{0}” has a counterpart.").format(lanes[place].name))
        return carried

    def _land(self, lane: Lane, labels: tuple[Label, ...]) -> None:
        project = self.session.project
        lane.author = self.session.author
        insertion, lane = add_lane(project, lane)
        labelling = SetProject({"vocabulary": shared_vocabulary(project.vocabulary, labels)})
        self.session.edit(Together([labelling, insertion]), self._title)
        self.selection.set_lane(lane)
        self.announce_suggestions(lane, [])
