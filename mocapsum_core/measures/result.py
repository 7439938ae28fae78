"""What `measure` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from mocapsum_core.body.names import listed
from mocapsum_core.errors import MocapError
from mocapsum_core.measures.item_table import cells_of, frame_table, lane_table
from mocapsum_core.measures.lag import Lag, Sides, Window, clear_peak
from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.measurer import Measurer
from mocapsum_core.measures.places import plain_name
from mocapsum_core.measures.repetitions import Profile, Repetition, figures_of, profile_of
from mocapsum_core.project.model import Lane
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.shown import Shown, public_method
from mocapsum_core.util.table import Cell, Table

LAG_NOTE = (
    "A positive lag means that the partner is later. There is none where the correlation has no clear peak."
)


@dataclass(frozen=True, eq=False, repr=False)
class Measurements(Shown):
    """Measures of a take, as curves, at the items of a lane, and over the repetitions of its figures.

    Attributes
    ----------
    measures : tuple of Measure
        Each with its `name`, `unit` and `definition`.
    curves : dict of str to ndarray of shape (frames,)
        By name, with NaN where there is no value.
    lane : Lane or None
    warnings : tuple of str
        Why some columns are empty.
    """

    measures: tuple[Measure, ...]
    curves: dict[str, Array]
    lane: Lane | None
    beats: Beats
    warnings: tuple[str, ...]
    _measurer: Measurer = field(repr=False)

    def __repr__(self) -> str:
        where = f"{len(self.lane.standing())} {self.lane.kind}" if self.lane else "every frame"
        return f"<Measurements: {len(self.measures)} measures at {where}>"

    @property
    def take(self) -> Recording:
        """The recording that was measured."""
        return self._measurer.catalog.take

    def table(self) -> Table:
        """A row for each mark or segment, or without a lane for each frame."""
        curves = {measure: self.curves[measure.name] for measure in self.measures}
        if self.lane is None:
            return frame_table(curves, self.take.clock)
        return lane_table(self.lane, curves, self.take.clock, self.beats)

    def figures(self) -> dict[str, list[Repetition]]:
        """The repetitions of each label: its segments, or the cycles from each of its marks to the next."""
        return figures_of(self.lane, self.take.clock) if self.lane else {}

    @public_method
    def profiles(self, figure: str | None = None) -> list[Profile]:
        """Each measure's mean and spread over the repetitions of the figure with this label, or of each."""
        if self.lane is None:
            raise MocapError("Repetitions need a lane of segments or marks.")
        profiles = []
        for label, repetitions in self._chosen(figure).items():
            has_mirrored = any(each.mirrored for each in repetitions)
            for measure in self.measures:
                values = self.curves[measure.name]
                mirrored = self._measurer.mirrored(measure) if has_mirrored else None
                profiles.append(profile_of(label, repetitions, measure, values, mirrored, self.take.clock))
        return [profile for profile in profiles if len(profile.courses) or profile.left_out]

    @public_method
    def profile_table(self, figure: str | None = None) -> Table:
        """`profiles`, with a row for each figure, measure and percent of the figure's time."""
        return profile_table(self.profiles(figure))

    @public_method
    def lags(self, figure: str | None = None) -> list[Lag]:
        """For each measure and pair of dancers, in this figure or each; without a lane, in the take."""
        if len(self.take.body.dancers) < 2:
            raise MocapError(f"A lag needs two dancers, which {self.take.name} does not have.")
        whole = {"": [Repetition(0, len(self.take))]}
        figures = whole if self.lane is None and figure is None else self._chosen(figure)
        # One dancer's measure brings the same measure of the others.
        shared = dict.fromkeys(each.words for each in self.measures if each.dancer)
        pairs = [pair for words in shared for pair in combinations(self._measurer.catalog.find(words), 2)]
        windows = {label: Window(repetitions, self.take.clock) for label, repetitions in figures.items()}
        return [self._lag(label, window, *pair) for label, window in windows.items() for pair in pairs]

    @public_method
    def lag_table(self, figure: str | None = None) -> Table:
        """`lags`, with a row for each."""
        return _lag_table(self.lags(figure))

    def _lag(self, figure: str, window: Window, ours: Measure, theirs: Measure) -> Lag:
        partner: dict[Sides, Array] = {"same": self._measurer.curve(theirs)}
        is_sided = theirs.opposite != theirs.title or theirs.is_signed_by_side
        if is_sided and (mirrored := self._measurer.mirrored(theirs)) is not None:
            partner["opposite"] = mirrored
        own = self._measurer.curve(ours)
        if ours.accumulates:
            own = np.diff(own, prepend=np.nan)
            partner = {sides: np.diff(values, prepend=np.nan) for sides, values in partner.items()}
        lag = Lag(figure, plain_name(ours.words), ours.dancer, theirs.dancer)
        if peak := clear_peak(window, own, partner):
            return replace(lag, lag_s=peak.lag_s, correlation=peak.correlation, sides=peak.sides)
        return lag

    def _chosen(self, figure: str | None) -> Mapping[str, list[Repetition]]:
        figures = self.figures()
        if figure is None:
            return figures
        if figure not in figures:
            known = listed([repr(label) for label in figures]) or "none"
            raise MocapError(f"There is no figure {figure!r}; the figures are: {known}.")
        return {figure: figures[figure]}


def profile_table(profiles: Iterable[Profile]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for profile in profiles:
        about = (profile.figure, profile.measure.name, profile.measure.unit)
        columns = (profile.percent.tolist(), cells_of(profile.mean), cells_of(profile.sd))
        rows += [(*about, *cells) for cells in zip(*columns, profile.count.tolist(), strict=True)]
    headings = ("Figure", "Measure", "Unit", "Percent", "Mean", "SD", "Repetitions")
    return Table("Mean and spread over repetitions", headings, rows, short_title="Repetitions")


def _lag_table(lags: Iterable[Lag]) -> Table:
    def short(value: float | None) -> Cell:
        return None if value is None else round(value, 3) + 0.0

    rows = [
        (
            lag.figure,
            lag.measure,
            lag.dancer,
            lag.partner,
            short(lag.lag_s),
            short(lag.correlation),
            lag.sides,
        )
        for lag in lags
    ]
    headings = ("Figure", "Measure", "Dancer", "Partner", "Lag (s)", "Correlation", "Sides")
    return Table("Lag between dancers", headings, rows, LAG_NOTE, "Lag")
