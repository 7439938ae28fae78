"""The model behind a lane of patterns."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.session.naming import shown_name
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.model_diagram import NO_STATE, ModelDiagram
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.space_plots import DendrogramPlot, TrajectoryPlot
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure
    from mocapsum_core.patterns.structure import Structure


class StructurePanel(ResearchPanel):
    def __init__(self, session: Session) -> None:
        self.tabs = QTabWidget(documentMode=True)
        super().__init__(session, self.tabs, session.results.changed)
        self.setAccessibleName(self.tr("Structure"))
        self.model = ModelDiagram(session)
        self.dendrogram = DendrogramPlot(session)
        self.trajectory = TrajectoryPlot(session)
        self.tabs.setAccessibleName(self.tr("Views of the model"))
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab(self.model.scroller, self.tr("Model"))
        self.tabs.addTab(self.dendrogram, self.tr("Family tree"))
        self.tabs.addTab(self.trajectory, self.tr("Map of poses"))
        self.tabs.currentChanged.connect(self._explain)
        self._name = ""

    def _explain(self) -> None:
        captions = (
            self.tr(
                "“{0}”, with each step as its average pose. Heavier arrows are likelier; → enters or leaves."
            ),
            self.tr("A dendrogram of “{0}”: what is alike joins low. The cut gives the patterns."),
            self.tr("The take's path (Isomap), coloured by “{0}”. Dots are steps. Drag to turn it."),
        )
        caption = captions[self.tabs.currentIndex()].format(self._name)
        self.present(self.tr("{0} Click to go there.").format(caption))

    def figure(self) -> tuple[str, Draw]:
        structure, vocabulary = self.dendrogram.structure, self.session.project.vocabulary
        assert structure
        azimuth, elevation = self.trajectory.camera.azimuth, self.trajectory.camera.elevation
        view = ("model", "dendrogram", "trajectory")[self.tabs.currentIndex()]

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.model_diagram import model_figure
            from mocapsum_core.figures.plots.pattern_space import dendrogram_figure, trajectory_figure

            if view == "model":
                return model_figure(structure, vocabulary, progress=progress)
            if view == "dendrogram":
                return dendrogram_figure(structure, vocabulary)
            return trajectory_figure(structure, vocabulary, azimuth=azimuth, elevation=elevation)

        return view, draw

    def refresh(self) -> None:
        lane = self.computed_lane(lambda lane: lane.kind == "segments")
        if lane is None:
            self.advise(self.tr("Press Analyse to find this take's patterns. Their model then appears here."))
            return
        if (found := self.session.results.get(lane)) is None:
            self.await_result(lane)
            return
        if not found.substates:
            self.advise(self.tr("None of the model's patterns was recognised in this take."))
            return
        name = shown_name(lane)

        def work(progress: Progress) -> tuple["Structure", Array, Array]:
            places = {state.label: place for place, state in enumerate(found.structure.substates)}
            # What the model did not recognise lies between the runs, and is in no sub-state.
            changes = {run.stop: NO_STATE for run in found.substates}
            changes.update({run.start: places[run.label] for run in found.substates})
            starts, states = np.array(sorted(changes.items())).T
            return found.structure, starts, states

        def done(result: tuple["Structure", Array, Array]) -> None:
            self.model.show_structure(*result)
            for plot in (self.dendrogram, self.trajectory):
                plot.structure = result[0]
                plot.redraw()
            self._name = name
            self._explain()

        vocabulary = self.session.project.vocabulary  # it gives the colours
        self.compute((found, name, vocabulary), self.tr("Drawing the model"), work, done)
