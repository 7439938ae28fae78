"""The page of the Measures panel with a figure's mean and spread, and the lag between its dancers."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyqtgraph as pg

from mocapsum_app import theme
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.commands.saving_figures import Draw
from mocapsum_app.commands.tables import save_table
from mocapsum_app.session.naming import with_dancer_titles
from mocapsum_app.session.session import Session
from mocapsum_app.views.research.measure_table import MeasuresView
from mocapsum_app.views.research.panel import ResearchPanel
from mocapsum_app.views.research.plots import Plot
from mocapsum_app.views.research.spots import Spot
from mocapsum_app.widgets.basic import STRETCH, boxed, button, choice, column, label, offer, row
from mocapsum_core.measures.repetitions import Profile
from mocapsum_core.measures.result import LAG_NOTE, profile_table
from mocapsum_core.util.arrays import even_sample
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.table import Table

if TYPE_CHECKING:
    from mocapsum_core.figures.plots.paper import PaperFigure

MOST_COURSES = 40
"""Of the single repetitions that are drawn behind the mean."""
LAGS_HEIGHT = 130
"""Room for the headings, four rows and a scroll bar."""


class Summary(NamedTuple):
    figures: list[str]
    figure: str | None
    """None stands for the whole take, which has a lag but no repetitions."""
    profiles: list[Profile]
    lags: Table | None


def _for_reading(lags: Table) -> Table:
    """Each measure in words, with its lag next to it. A file keeps the names that scripts use."""
    order = ("Measure", "Lag (s)", "Correlation", "Sides", "Dancer", "Partner")
    table = lags.with_columns([lags.columns.index(heading) for heading in order])
    return replace(table, rows=[(str(name).replace("_", " "), *rest) for name, *rest in table.rows])


class ProfilePlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName(self.tr("Mean and spread over the repetitions"))
        self.profile: Profile | None = None
        self.showGrid(x=True, y=True, alpha=0.3)
        self.getAxis("bottom").setTicks([[(percent, f"{percent}%") for percent in range(0, 101, 25)]])

    def draw(self) -> None:
        profile = self.profile
        if profile is None or not len(profile.courses):
            return
        colours = theme.colours()
        percent, mean, sd = profile.percent, profile.mean, profile.sd
        courses = profile.courses[even_sample(len(profile.courses), MOST_COURSES)]
        for course in courses:
            self.addItem(
                pg.PlotCurveItem(percent, course, connect="finite", pen=theme.tinted(colours.muted, 0.3))
            )
        known = np.isfinite(sd)
        edges = [pg.PlotCurveItem(percent[known], (mean + sign * sd)[known]) for sign in (-1, 1)]
        self.addItem(pg.FillBetweenItem(*edges, brush=theme.tinted(colours.accent, 0.25)))
        pen = pg.mkPen(colours.accent, width=2)
        self.addItem(pg.PlotCurveItem(percent, mean, connect="finite", pen=pen, antialias=True))
        drawn = np.vstack([courses, mean - sd, mean + sd])
        self.box.setYRange(np.nanmin(drawn), np.nanmax(drawn), padding=0.04)
        # The axis drops a label that would reach past its end.
        self.box.setXRange(-3, 106, padding=0)

    def find_spots(self) -> list[Spot]:
        return []


class FigurePage(ResearchPanel):
    def __init__(self, measuring: Measuring) -> None:
        self.figures = choice(self.tr("Figure"))
        self.measure = choice(self.tr("Measure"))
        self.plot = ProfilePlot(measuring.session)
        self.lags = MeasuresView(self.tr("Lag between the dancers"))
        self.lags.setMinimumHeight(LAGS_HEIGHT)
        self.save_profiles = button(self.tr("Save mean and spread…"), self._save_profiles)
        self.save_lags = button(self.tr("Save lags…"), self._save_lags)
        self._lag_part = boxed(column(label(LAG_NOTE, "muted"), self.lags))
        content = column(
            row(self.figures, self.measure),
            self.plot,
            self._lag_part,
            row(STRETCH, self.save_profiles, self.save_lags),
        )
        content.setStretchFactor(self.plot, 3)
        content.setStretchFactor(self._lag_part, 2)
        super().__init__(measuring.session, boxed(content), measuring.measures.changed)
        self._measuring = measuring
        self._shown = Summary([], None, [], None)
        self._wants_whole_take = False
        self.figures.activated.connect(self._figure_chosen)
        self.measure.currentIndexChanged.connect(self._show_profile)

    def refresh(self) -> None:
        take = self.session.recording
        if take is None:
            return
        inputs, measure = self._measuring.measures.request(self.session.selection.lane)
        wanted = self.figures.currentData()
        is_group = len(take.body.dancers) > 1
        wants_whole_take = self._wants_whole_take and is_group

        def work(progress: Progress) -> Summary:
            found = measure(progress)
            figures = found.figures()
            most_danced = max(figures, key=lambda name: len(figures[name]), default=None)
            figure = wanted if wanted in figures else most_danced
            if figure is None or wants_whole_take:
                lags = replace(found, lane=None).lag_table() if is_group else None
                return Summary(list(figures), None, [], lags)
            lags = found.lag_table(figure) if is_group else None
            return Summary(list(figures), figure, found.profiles(figure), lags)

        self.compute((*inputs, wanted, wants_whole_take), self.tr("Measuring"), work, self._show)

    def figure(self) -> tuple[str, Draw]:
        profiles = self._shown.profiles

        def draw(progress: Progress) -> "PaperFigure":
            from mocapsum_core.figures.plots.repetitions import repetitions_figure

            return repetitions_figure(profiles)

        return "repetitions", draw

    def _figure_chosen(self) -> None:
        self._wants_whole_take = self.figures.currentData() is None
        self.invalidate()

    def _show(self, shown: Summary) -> None:
        self._shown = shown
        if not shown.profiles and shown.lags is None:
            self.advise(
                self.tr(
                    "Choose a lane of segments, or of marks whose labels recur, to see a measure's mean and "
                    "spread over the repetitions."
                )
            )
            return
        entries: list[tuple[str, object]] = [(name or self.tr("No label"), name) for name in shown.figures]
        offer(self.figures, entries + [(self.tr("The whole take"), None)] * (shown.lags is not None))
        self.figures.setCurrentIndex([*shown.figures, None].index(shown.figure))
        offer(
            self.measure,
            [(with_dancer_titles(each.measure.heading()), each.measure.name) for each in shown.profiles],
        )
        if shown.lags is not None:
            self.lags.show_table(_for_reading(shown.lags))
        for part in (self._lag_part, self.save_lags):
            part.setVisible(shown.lags is not None)
        self._show_profile()

    def _show_profile(self) -> None:
        profiles = self._shown.profiles
        profile = self.plot.profile = profiles[self.measure.currentIndex()] if profiles else None
        self.plot.redraw()
        self.present(self._caption(profile) if profile else self.tr("The lag over the whole take."))
        for part in (self.plot, self.measure, self.save_profiles, self.save_button):
            part.setVisible(profile is not None)

    def _caption(self, profile: Profile) -> str:
        sentences = [
            self.tr("Mean and one standard deviation. Repetitions: {0}.").format(len(profile.courses))
        ]
        if profile.mirrored:
            sentences.append(
                self.tr("Mirrored, with left and right exchanged: {0}.").format(profile.mirrored)
            )
        if profile.left_out:
            sentences.append(self.tr("Left out for want of values: {0}.").format(profile.left_out))
        return " ".join(sentences)

    def _save_profiles(self) -> None:
        save_table(self._measuring, profile_table(self._shown.profiles))

    def _save_lags(self) -> None:
        assert self._shown.lags
        save_table(self._measuring, self._shown.lags)
