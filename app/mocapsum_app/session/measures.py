"""The measures that the user has chosen. Their curves follow the repairs and footfalls of the project."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mocapsum_app.session.curves import ShownCurve
from mocapsum_app.session.naming import with_dancer_titles
from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import Lane
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn

if TYPE_CHECKING:
    from mocapsum_core.measures.catalog import Catalog
    from mocapsum_core.measures.measure import Measure
    from mocapsum_core.measures.measurer import Measurer
    from mocapsum_core.measures.result import Measurements

CURVES_JOB = "measures"
CATALOG_JOB = "catalog of measures"
KEY = "measure:"
"""Before a measure's name, in the key of its curve."""


class ChosenMeasures(QObject):
    """The core's measures need SciPy, and so are imported only once the user measures."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen: dict[str, Measure] = {}
        """By name."""
        self._session = session
        self._catalog: Catalog | None = None
        self._measurer: Measurer | None = None
        self._drawing: Measurer | None = None
        """What the latest job for the curves was given."""
        self._drawn: dict[str, Measurer] = {}
        """What gave each curve that is on the timeline."""
        session.take_changed.connect(self._reset)
        session.project_changed.connect(self._follow_project)
        session.selection.lane_changed.connect(self._follow_project)
        session.curves.changed.connect(self._forget_removed)

    @property
    def catalog(self) -> "Catalog":
        from mocapsum_core.measures.catalog import Catalog

        take = self._session.recording
        assert take is not None
        if self._catalog is None or self._catalog.take is not take:
            self._catalog = Catalog(take)
        return self._catalog

    def with_catalog(self, use: Callable[["Catalog"], None]) -> None:
        """The first one of a take is made by a job, since the imports alone would hold up the window."""
        take = self._session.recording
        assert take is not None
        if self._catalog is not None and self._catalog.take is take:
            use(self._catalog)
            return

        def work(progress: Progress) -> "Catalog":
            # This module brings all else that measuring needs.
            import_module("mocapsum_core.measures.tabulating")
            from mocapsum_core.measures.catalog import Catalog

            catalog = Catalog(take)
            # It keeps this list, which the panel would otherwise wait for.
            catalog.listed()
            return catalog

        def done(catalog: "Catalog") -> None:
            self._catalog = self._catalog or catalog
            use(self.catalog)

        self._session.jobs.start(self.tr("Finding the joints"), work, done, key=CATALOG_JOB, exclusive=True)

    @property
    def measurer(self) -> "Measurer":
        """The same one for as long as its curves hold."""
        from mocapsum_core.measures.measurer import Measurer, marked_steps

        project = self._session.project
        basis = (self.catalog, project.corrections, marked_steps(self._session.selection.lane, project))
        if self._measurer is None or self._measurer.basis != basis:
            self._measurer = Measurer(*basis)
        return self._measurer

    def add(self, measures: Sequence["Measure"]) -> None:
        from mocapsum_core.measures.tabulating import refuse_steps_if_blind

        refuse_steps_if_blind(measures, self._session.project)
        self.chosen |= {measure.name: measure for measure in measures}
        self.changed.emit()
        self._draw()

    def remove(self, names: Sequence[str]) -> None:
        for name in names:
            self.chosen.pop(name, None)
            self._drawn.pop(name, None)
            self._session.curves.remove(KEY + name)
        self.changed.emit()

    def request(self, lane: Lane | None) -> tuple[tuple[object, ...], Callable[[Progress], "Measurements"]]:
        """What a result depends on, and a job's work for it. With none chosen, it has the usual ones."""
        from mocapsum_core.measures.tabulating import measured, usual_measures

        project = self._session.project
        measures = list(self.chosen.values()) or usual_measures(self.catalog, lane)
        inputs = (self.measurer, measures, lane.with_items(lane.items) if lane else None, project.beats)
        return inputs, lambda progress: measured(*inputs, progress)

    def _reset(self) -> None:
        self.chosen = {}
        self._drawn = {}
        self._catalog = self._measurer = self._drawing = None
        self.changed.emit()

    def _follow_project(self) -> None:
        if self.chosen and self.measurer is not self._drawing:
            self._draw()

    def _forget_removed(self) -> None:
        if removed := [name for name in self._drawn if KEY + name not in self._session.curves.shown]:
            self.remove(removed)

    def _draw(self) -> None:
        measurer = self._drawing = self.measurer
        measures = list(self.chosen.values())

        def work(progress: Progress) -> list[Array]:
            return [measurer.curve(measure, stage) for measure, stage in in_turn(measures, progress)]

        def done(curves: list[Array]) -> None:
            for measure, values in zip(measures, curves, strict=True):
                if measure.name in self.chosen and self._drawn.get(measure.name) is not measurer:
                    key = KEY + measure.name
                    title = with_dancer_titles(measure.title)
                    curve = ShownCurve(key, title, measure.unit, values, measure.definition)
                    self._session.curves.show(curve)
                    self._drawn[measure.name] = measurer

        def give_up() -> None:
            """Unless a later job has taken over, no curve may stay that is missing or out of date."""
            if not self._session.jobs.is_running(CURVES_JOB):
                self.remove([name for name in self.chosen if self._drawn.get(name) is not self._drawing])

        def failed(error: MocapError) -> None:
            give_up()
            raise error

        jobs = self._session.jobs
        jobs.start(self.tr("Measuring"), work, done, key=CURVES_JOB, failed=failed, cancelled=give_up)
