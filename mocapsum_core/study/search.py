"""Searching a study for the best matches of one pose or stretch."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mocapsum_core.errors import MocapError
from mocapsum_core.matching.performance import Performance
from mocapsum_core.matching.ranking import Hit, Query
from mocapsum_core.recording import Clock
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import for_each
from mocapsum_core.study.performances import performance_of
from mocapsum_core.takes import StrPath
from mocapsum_core.util.progress import Progress, portion, silent
from mocapsum_core.util.shown import Shown
from mocapsum_core.util.table import Table

COUNT = 24


@dataclass(frozen=True)
class Match:
    """A pose or a stretch in one take of a study.

    Attributes
    ----------
    take : str
        The `name` of the study's entry.
    start, stop : int
        Rows of that take, with `stop` excluded. For a pose, `stop` is `start + 1`.
    mirrored : bool
        It matches with left and right exchanged.
    similarity : float
        1 for a copy of the example, and about 0.5 for an ordinary moment of the example's own take. It is on
        one scale for all takes, and is not a probability.
    dancer : str
        Who makes the movement; empty for everyone in the take.
    clock : Clock
        The take's, which gives the frame numbers and seconds of rows.
    """

    take: str
    start: int
    stop: int
    mirrored: bool
    similarity: float
    dancer: str
    clock: Clock = field(repr=False)


@dataclass(frozen=True)
class Matches(Shown):
    """What a search found. `table()` gives a row for each match.

    Attributes
    ----------
    example : Match
        What was sought.
    matches : list of Match
        Best first, without the example.
    problems : dict of str to str
        By take name, why it could not be searched.
    """

    example: Match
    matches: list[Match]
    problems: dict[str, str]

    def __repr__(self) -> str:
        takes = len({match.take for match in self.matches})
        return f"<Matches: {len(self.matches)} in {takes} takes, {len(self.problems)} takes not searched>"

    def table(self) -> Table:
        """A row for each match. That of a stretch also says where it ends."""
        columns = ["take", "frame", "index", "time_s", "similarity", "rank", "mirrored", "dancer"]
        if self.example.stop - self.example.start > 1:
            columns += ["end_frame", "stop_index", "end_s"]
        rows = [_row(match, rank)[: len(columns)] for rank, match in enumerate(self.matches, 1)]
        frame = self.example.clock.frame_at(self.example.start)
        return Table(f"Matches of {self.example.take} at frame {frame}", columns, rows)


def search_study(
    study: Study,
    source: StrPath,
    start: int,
    stop: int | None = None,
    takes: Iterable[str] = (),
    *,
    count: int = COUNT,
    mirrored: bool = False,
    dancer: str = "",
    progress: Progress = silent,
) -> Matches:
    """Rank the best matches of a pose or a stretch across a study, by subsequence dynamic time warping.

    Takes are read as they are saved, with their corrections, and nothing is written beside them.

    Parameters
    ----------
    study : Study
        The folder to search.
    source : str or path
        The take that has the example.
    start, stop : int
        The example's rows, with `stop` excluded. Without `stop`, it is the pose at `start`.
    takes : iterable of str, optional
        Names, wildcards or `tag=value`; all the takes without any.
    count : int, default 24
        The most matches to give.
    mirrored : bool, default False
        Also search with left and right exchanged.
    dancer : str, optional
        Read the example from this dancer alone. In a take that has no dancer of that name, each is searched.
    progress : callable, optional
        Called with the share done, from 0 to 1, and the stage.

    Returns
    -------
    Matches
        The best there are, however poor. A take that cannot be read, lacks the example's points or is being
        annotated blind is among its `problems`.
    """
    if count < 1:
        raise MocapError(f"The count must be at least 1, not {count}.")
    origin = source_entry(study, source)
    targets = study.select(takes)
    own = performance_of(study, origin, portion(progress, 0, 0.05))
    stop = start + 1 if stop is None else stop
    _check_rows(origin, own.clock, start, stop)
    query = Query(own.only(dancer), start, stop, mirrored)
    matches: list[Match] = []

    def search(entry: Entry, share: Progress) -> str:
        is_own = entry.name == origin.name
        take = own if is_own else performance_of(study, entry, portion(share, 0, 0.8))
        hits = query.best_in(take, count, is_own, portion(share, 0.8, 1))
        matches.extend(_match(entry, take, hit) for hit in hits)
        return ""

    problems = for_each("Search", targets, search, portion(progress, 0.05, 1)).problems
    matches.sort(key=lambda match: -match.similarity)
    return Matches(_match(origin, own, query.example), matches[:count], problems)


def source_entry(study: Study, source: StrPath) -> Entry:
    """The one take that holds what is to be looked for."""
    origin, *more = study.select([source])
    if more:
        raise MocapError(f"{source} names {len(more) + 1} takes: choose the one that has the example.")
    return origin


def _check_rows(entry: Entry, clock: Clock, start: int, stop: int) -> None:
    if stop <= start:
        raise MocapError("The stretch to look for ends before it starts.")
    if not (clock.holds(start) and clock.holds(stop - 1)):
        frames = f"frames {clock.first_frame} to {clock.frame_at(clock.length - 1)}"
        raise MocapError(
            f"The example lies outside {entry.name}, which has {frames} (rows 0 to {clock.length - 1})."
        )


def _match(entry: Entry, take: Performance, hit: Hit) -> Match:
    similarity = round(hit.similarity, 4)
    return Match(entry.name, hit.start, hit.stop, hit.mirrored, similarity, hit.dancer, take.clock)


def _row(match: Match, rank: int) -> list[str | int | float]:
    clock = match.clock
    start = [clock.frame_at(match.start), match.start, round(clock.time_at(match.start), 6)]
    end = [clock.frame_at(match.stop - 1), match.stop, round(clock.time_at(match.stop), 6)]
    return [match.take, *start, match.similarity, rank, "yes" if match.mirrored else "no", match.dancer, *end]
