"""One quantity that can be measured in every frame of a take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mocapsum_core.measures.places import plain_name
from mocapsum_core.measures.tracks import Tracks
from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Measure:
    """One quantity, such as a knee's angle.

    Attributes
    ----------
    name : str
        Such as ``left_knee_angle``, or ``a_left_knee_angle`` for dancer A of a couple.
    title, unit, definition : str
        For people. The definition is one sentence.
    dancer : str
        Whose it is, where the take has several and it is of one alone.
    """

    title: str
    unit: str
    definition: str
    compute: Callable[[Tracks], Array]
    dancer: str = ""
    words: str = ""
    """The title without any dancer, which stands for this measure of them all."""
    opposite: str = ""
    """The title of the measure that plays its part when a figure is mirrored. Empty if unknown."""
    is_signed_by_side: bool = False
    """Left is positive, so mirroring changes its sign."""
    accumulates: bool = False
    """Only its change means anything."""

    def __repr__(self) -> str:
        return f"<Measure {self.name}>"

    @cached_property
    def name(self) -> str:
        return plain_name(self.title)

    def heading(self, statistic: str = "") -> str:
        """For a table's column, as in "left knee angle, mean (°)"."""
        title = f"{self.title}, {statistic}" if statistic else self.title
        return f"{title} ({self.unit})" if self.unit else title
